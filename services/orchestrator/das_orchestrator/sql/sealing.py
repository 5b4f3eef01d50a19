"""Encrypts a cached rewrite with a key made from its passage, which is stored nowhere.

So the cache shows a rewrite only to someone who has the passage already, and erasing a text leaves
nothing readable of it there.
"""

import base64
import hashlib
import os

from cryptography.hazmat.primitives.ciphers.aead import AESGCM

_NONCE_BYTES = 12


def name_of(passage: str) -> str:
    """Give the hash to file a passage's rewrite under. The key does not follow from it."""
    return _hash("name", passage).hex()


def seal(text: str, passage: str) -> str:
    nonce = os.urandom(_NONCE_BYTES)
    sealed = AESGCM(_hash("key", passage)).encrypt(nonce, text.encode(), None)
    return base64.b64encode(nonce + sealed).decode()


def unseal(sealed: str, passage: str) -> str:
    data = base64.b64decode(sealed)
    cipher = AESGCM(_hash("key", passage))
    return cipher.decrypt(data[:_NONCE_BYTES], data[_NONCE_BYTES:], None).decode()


def _hash(purpose: str, passage: str) -> bytes:
    return hashlib.sha256(f"{purpose}/{passage}".encode()).digest()
