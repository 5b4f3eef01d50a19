"""Certificates, for clients and servers alike."""

import os
from dataclasses import dataclass
from typing import Self


@dataclass(frozen=True, kw_only=True)
class Tls:
    """The PEM files for a TLS connection. Without `ca`, a client trusts the public authorities."""

    ca: str | os.PathLike[str] = ""
    #: One's own certificate and key: a server always needs them, and a client for mutual TLS.
    cert: str | os.PathLike[str] = ""
    key: str | os.PathLike[str] = ""

    @classmethod
    def from_environment(cls) -> Self | None:
        ca = os.environ.get("DAS_TLS_CA", "")
        cert = os.environ.get("DAS_TLS_CERT", "")
        key = os.environ.get("DAS_TLS_KEY", "")
        if not (ca or cert or key):
            return None
        return cls(ca=ca, cert=cert, key=key)
