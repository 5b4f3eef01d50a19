"""Certificates, for clients and servers alike."""

import os
from dataclasses import dataclass
from typing import Self


@dataclass(frozen=True, kw_only=True)
class Tls:
    """PEM files. Without `ca`, a client trusts the public authorities."""

    ca: str | os.PathLike[str] = ""
    #: One's own certificate and key: a server always needs them, and a client for mutual TLS.
    cert: str | os.PathLike[str] = ""
    key: str | os.PathLike[str] = ""

    @classmethod
    def from_environment(cls) -> Self | None:
        files = {
            name: os.environ.get(f"DAS_TLS_{name.upper()}", "") for name in ("ca", "cert", "key")
        }
        return cls(**files) if any(files.values()) else None
