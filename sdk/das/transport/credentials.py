"""From certificate files to gRPC's credentials."""

import ssl
from pathlib import Path

import grpc

from das._tls import Tls
from das.errors import SetupError


def channel_credentials(tls: Tls) -> grpc.ChannelCredentials:
    return grpc.ssl_channel_credentials(*_read(tls))


def server_credentials(tls: Tls, *, mutual: bool) -> grpc.ServerCredentials:
    ca, key, cert = _read(tls)
    assert key
    assert cert
    return grpc.ssl_server_credentials([(key, cert)], ca if mutual else None, mutual)


def _read(tls: Tls) -> tuple[bytes | None, bytes | None, bytes | None]:
    """Checked first, since gRPC would only say that it cannot connect or listen."""
    if bool(tls.cert) != bool(tls.key):
        raise SetupError(
            "A TLS certificate and its key go together. Give both --tls-cert and --tls-key."
        )
    try:
        ca = Path(tls.ca).read_bytes() if tls.ca else None
        key = Path(tls.key).read_bytes() if tls.key else None
        cert = Path(tls.cert).read_bytes() if tls.cert else None
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        if ca is not None:
            context.load_verify_locations(tls.ca)
        if cert is not None:
            context.load_cert_chain(tls.cert, tls.key, password="")
    except ssl.SSLError:
        raise SetupError(
            "A TLS file is not PEM, or the key has a password or is not the certificate's."
        ) from None
    except OSError as error:
        raise SetupError(f"{error.filename}: {error.strerror}.") from None
    return ca, key, cert
