"""Where a request comes from. Any page that the owner opens can make their browser call this server."""

import ipaddress
import re

from starlette.requests import HTTPConnection

from pd_arena.settings import Settings

_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([a-z0-9_.-]+))(?::[0-9]{1,5})?")


def host_of(connection: HTTPConnection) -> str | None:
    """The Host header, if it is a name or address with at most a port."""
    host = connection.headers.get("host", "").lower()
    return host if _HOST.fullmatch(host) else None


def is_loopback(name: str) -> bool:
    address = _address(name)
    return address.is_loopback if address else name.lower() in ("localhost", "localhost.")


def is_local(connection: HTTPConnection) -> bool:
    """Whether a request is from and for this machine. A page's own name can be made to resolve to 127.0.0.1."""
    host = _HOST.fullmatch(host_of(connection) or "")
    client = _address(connection.client.host) if connection.client else None
    return host is not None and is_loopback(host[1] or host[2]) and (client is None or client.is_loopback)


def is_foreign(connection: HTTPConnection) -> bool:
    """Whether a page of another origin sent it. Clients other than browsers send neither header."""
    headers = connection.headers
    if (origin := headers.get("origin")) is not None:
        scheme, _, host = origin.lower().partition("://")
        # A proxy may hide that the browser uses https, but we are never wrongly told that it does.
        if scheme != "https" and (scheme != "http" or _arrived_securely(connection)):
            return True
        usual_port = ":443" if scheme == "https" else ":80"
        if host_of(connection) not in (host, host + usual_port):
            return True
    follows_link = connection.scope.get("method") == "GET" and headers.get("sec-fetch-mode") == "navigate"
    return headers.get("sec-fetch-site", "none") not in ("same-origin", "none") and not follows_link


def is_https(connection: HTTPConnection) -> bool:
    return _arrived_securely(connection) or connection.headers.get("origin", "").startswith("https:")


def site_of(connection: HTTPConnection, settings: Settings) -> str:
    """The address to give to others. It is the one that was asked, unless that works only on this machine."""
    host = _HOST.fullmatch(host_of(connection) or "")
    if settings.public_url and (host is None or is_loopback(host[1] or host[2])):
        return settings.public_url
    return f"{'https' if is_https(connection) else 'http'}://{host[0] if host else 'localhost'}"


def _arrived_securely(connection: HTTPConnection) -> bool:
    return bool({connection.scope["scheme"], connection.headers.get("x-forwarded-proto")} & {"https", "wss"})


def _address(text: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        address = ipaddress.ip_address(text)
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address
