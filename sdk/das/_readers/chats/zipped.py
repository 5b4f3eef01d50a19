"""Reads the zip file in which WhatsApp hands over a chat, beside its pictures."""

import zipfile
from collections.abc import Iterator
from pathlib import Path

from das._readers.chats import whatsapp
from das._readers.files import naming_damage, open_bytes, read_rest
from das._readers.options import ReadOptions
from das._readers.source import Tally
from das._readers.table import Table
from das._readers.text import Encoding, decode_prose
from das.errors import InvalidInput
from das.limits import MAX_RECORD_BYTES


def holds_chat(path: Path) -> bool:
    try:
        with open_bytes(path) as file, naming_damage(str(path), "a zip file"):
            return _chat_in(zipfile.ZipFile(file)) is not None
    except InvalidInput:
        return False


def read_zipped_chat(path: Path, options: ReadOptions, tally: Tally) -> Iterator[Table]:
    with open_bytes(path) as file, naming_damage(str(path), "a zip file"):
        archive = zipfile.ZipFile(file)
        name = _chat_in(archive) or ""
        data = read_rest(archive.open(name), str(path), MAX_RECORD_BYTES, "a chat")
    text = decode_prose(data, Encoding(options.encoding, tally.encodings), str(path))
    yield whatsapp.read_chat(path / name, text, options.sender, tally) or Table(str(path), [], [])


def _chat_in(archive: zipfile.ZipFile) -> str | None:
    """Name the archive's chat. With several, it is no export of WhatsApp's, and must be unpacked."""
    chats = [
        name
        for name in archive.namelist()
        if name.lower().endswith(".txt")
        and whatsapp.may_be_chat(
            archive.open(name).read(whatsapp.OPENING_BYTES).decode(errors="ignore")
        )
    ]
    return chats[0] if len(chats) == 1 else None
