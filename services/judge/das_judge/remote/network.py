"""The proxy and the certificate authorities that the environment names for an endpoint."""

import os
import ssl
import sys
from ipaddress import ip_address, ip_network
from urllib.parse import SplitResult, urlsplit
from urllib.request import getproxies

from das.errors import SetupError

_DEFAULT_PORTS = {"http": 80, "https": 443}


def proxy_for(url: str) -> str | None:
    """The proxy that HTTP_PROXY, HTTPS_PROXY or ALL_PROXY names, unless NO_PROXY exempts the URL.

    aiohttp's `trust_env` is no substitute: it ignores ALL_PROXY, and reads logins from ~/.netrc.
    """
    address = urlsplit(url)
    proxies = getproxies()
    proxy = proxies.get(address.scheme) or proxies.get("all")
    exemptions = proxies.get("no", "").lower().replace(",", " ").split()
    if not proxy or any(_exempts(entry, address) for entry in exemptions):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"


def _exempts(entry: str, address: SplitResult) -> bool:
    """Whether an entry of NO_PROXY covers the address. It names a network, a domain or a host."""
    if entry == "*":
        return True
    host = address.hostname or ""
    try:
        return ip_address(host) in ip_network(entry, strict=False)
    except ValueError:
        pass  # One of the two is a name, or the entry has a scheme or a port.
    try:
        exempt = urlsplit(entry if "://" in entry else f"all://{entry}")
        port = exempt.port
    except ValueError:
        return False
    if exempt.scheme not in ("all", address.scheme):
        return False
    if port not in (None, address.port or _DEFAULT_PORTS[address.scheme]):
        return False
    domain = (exempt.hostname or "").removeprefix("*")
    if domain.startswith("."):
        return host.endswith(domain)
    return host == domain or host.endswith(f".{domain}")


def tls_context() -> ssl.SSLContext:
    """Trusts the authorities in SSL_CERT_FILE or SSL_CERT_DIR alone, or else the system's."""
    if file := os.environ.get("SSL_CERT_FILE"):
        try:
            return ssl.create_default_context(cafile=file)
        except OSError:
            raise SetupError(f"SSL_CERT_FILE: {file} is not a readable PEM file.") from None
    if folder := os.environ.get("SSL_CERT_DIR"):
        return ssl.create_default_context(capath=folder)
    if sys.platform == "darwin":
        # OpenSSL cannot read the keychain. The package is installed on macOS alone.
        import truststore

        return truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    return ssl.create_default_context()
