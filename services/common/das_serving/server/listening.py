"""Sets where a server listens, and whom it lets in."""

import ipaddress
import re
from dataclasses import dataclass, field
from pathlib import Path

from das import Tls
from das.errors import InvalidInput, SetupError

_MIN_SECRET_CHARACTERS = 16


@dataclass(frozen=True)
class Listening:
    """Holds a server's address, credentials and limits."""

    address: str
    tls: Tls | None = None
    mutual_tls: bool = False
    #: For the orchestrator, the clients' tokens. For the others, the secret that it presents.
    tokens: Path | None = None
    service_token: str = field(default="", repr=False)
    insecure: bool = False
    #: Plain HTTP for /live, /ready and /metrics.
    status_address: str = ""
    max_active: int | None = None
    max_queued: int | None = None
    drain_seconds: float = 0.0
    #: Whether to load models at once, and keep the health service true.
    monitored: bool = False

    def __post_init__(self) -> None:
        if self.status_address:
            split_address(self.status_address)
        if self.mutual_tls and not (self.tls and self.tls.ca and self.tls.cert):
            raise SetupError("Mutual TLS needs --tls-ca, --tls-cert and --tls-key.")
        if self.service_token and len(self.service_token.strip()) < _MIN_SECRET_CHARACTERS:
            raise SetupError(
                f"DAS_SERVICE_TOKEN needs {_MIN_SECRET_CHARACTERS} characters or more."
            )
        if not (
            is_loopback(self.address)
            or self.tokens
            or self.service_token
            or self.mutual_tls
            or self.insecure
        ):
            raise SetupError(
                f"Anyone who can reach {self.address} could read every text. "
                "Give --tokens (the orchestrator), "
                "DAS_SERVICE_TOKEN (the others) or --mutual-tls, or accept that with --insecure."
            )


def split_address(address: str) -> tuple[str, int]:
    found = re.fullmatch(r"(?:\[([0-9a-fA-F:.]+)\]|([\w.-]+)):(\d{1,5})", address, re.ASCII)
    if not found or int(found[3]) > 65_535:
        raise InvalidInput(
            f"{address!r} is no address to listen on. Write HOST:PORT, as in 127.0.0.1:7700."
        )
    return found[1] or found[2], int(found[3])


def is_loopback(address: str) -> bool:
    if address.startswith("unix:"):
        return True
    host, _ = split_address(address)
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def cannot_listen(address: str) -> SetupError:
    return SetupError(
        f"Cannot listen on {address}: the port is in use, or the address is not this machine's."
    )
