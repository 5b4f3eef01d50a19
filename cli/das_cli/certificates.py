"""A deployment's private authority, and the certificates that it signs."""

import ipaddress
import re
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from das.errors import InvalidInput

#: The longest that macOS accepts of a server's certificate.
DAYS = 825

_AUTHORITY = "das-authority"
# A node's clock may be behind that of the machine that signs.
_CLOCK_SLACK = timedelta(hours=1)
_HOST_NAME = re.compile(r"(\*\.)?([a-z0-9_-]{1,63}\.)*[a-z0-9_-]{1,63}", re.IGNORECASE | re.ASCII)

Key = ec.EllipticCurvePrivateKey


def new_key() -> bytes:
    return ec.generate_private_key(ec.SECP256R1()).private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )


def read_key(pem: bytes) -> Key:
    key = serialization.load_pem_private_key(pem, password=None)
    if not isinstance(key, Key):
        raise ValueError("The key is of another kind.")
    return key


def authority_certificate(authority: Key) -> bytes:
    """Make the authority's self-signed certificate.

    One for the same key vouches for all that an earlier one did.
    """
    usage = x509.KeyUsage(
        digital_signature=False,
        content_commitment=False,
        key_encipherment=False,
        data_encipherment=False,
        key_agreement=False,
        key_cert_sign=True,
        crl_sign=False,
        encipher_only=False,
        decipher_only=False,
    )
    builder = (
        _builder(_AUTHORITY, authority, authority)
        .add_extension(x509.BasicConstraints(ca=True, path_length=None), critical=True)
        .add_extension(usage, critical=True)
    )
    return builder.sign(authority, hashes.SHA256()).public_bytes(serialization.Encoding.PEM)


def certificate(name: str, key: Key, hosts: Iterable[str], authority: Key) -> bytes:
    names = x509.SubjectAlternativeName(map(_general_name, dict.fromkeys(hosts)))
    # The orchestrator and Qdrant's peers present theirs as clients too.
    uses = x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH, ExtendedKeyUsageOID.CLIENT_AUTH])
    builder = (
        _builder(name, key, authority)
        .add_extension(x509.BasicConstraints(ca=False, path_length=None), critical=True)
        .add_extension(names, critical=False)
        .add_extension(uses, critical=False)
    )
    return builder.sign(authority, hashes.SHA256()).public_bytes(serialization.Encoding.PEM)


def hosts_of(pem: bytes) -> list[str]:
    extensions = x509.load_pem_x509_certificate(pem).extensions
    names = (one.value for one in extensions if isinstance(one.value, x509.SubjectAlternativeName))
    return [str(name.value) for listed in names for name in listed]


def _builder(name: str, key: Key, authority: Key) -> x509.CertificateBuilder:
    start = datetime.now(UTC) - _CLOCK_SLACK
    own_id = x509.SubjectKeyIdentifier.from_public_key(key.public_key())
    signers_id = x509.AuthorityKeyIdentifier.from_issuer_public_key(authority.public_key())
    return (
        x509.CertificateBuilder()
        .subject_name(x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, name)]))
        .issuer_name(x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, _AUTHORITY)]))
        .public_key(key.public_key())
        .serial_number(x509.random_serial_number())
        .not_valid_before(start)
        .not_valid_after(start + timedelta(days=DAYS))
        # From version 3.13, Python refuses a certificate without these two.
        .add_extension(own_id, critical=False)
        .add_extension(signers_id, critical=False)
    )


def _general_name(host: str) -> x509.GeneralName:
    try:
        return x509.IPAddress(ipaddress.ip_address(host))
    except ValueError:
        if _HOST_NAME.fullmatch(host):
            return x509.DNSName(host)
    raise InvalidInput(
        f"{host!r} is no host. Give an IP address, or an ASCII name such as das.example.org, "
        "without a port or https://."
    )
