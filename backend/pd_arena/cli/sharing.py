"""What `pd-arena serve --share` adds: an address for the local network, a token, and the owner's link."""

import ipaddress
import secrets
import sys

import ifaddr
from pydantic import SecretStr

from pd_arena.settings import Settings

EVERY_NETWORK = "0.0.0.0"
_CONNECTIONS = 8192

# Networks of containers, virtual machines and VPNs, which no phone in the room is on.
_VIRTUAL = (
    "docker",
    "br-",
    "veth",
    "virbr",
    "vmnet",
    "vbox",
    "bridge",
    "utun",
    "tun",
    "tailscale",
    "wg",
    "hyper-v",
)


def local_addresses(adapters: list[ifaddr.Adapter]) -> list[str]:
    """This machine's addresses on its networks, the likeliest for a class first."""
    found = [
        (adapter.nice_name.lower().startswith(_VIRTUAL), each.ip)
        for adapter in adapters
        for each in adapter.ips
        if isinstance(each.ip, str)
        if not ((address := ipaddress.ip_address(each.ip)).is_loopback or address.is_link_local)
    ]
    return [address for _, address in sorted(found, key=lambda each: each[0])]


def allow_many_connections() -> None:
    """Raise the limit on open files.

    Each phone holds two, and macOS allows a process 256 files unless it asks for more.
    """
    if sys.platform != "win32":
        import resource

        usual, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= usual < _CONNECTIONS:
            resource.setrlimit(
                resource.RLIMIT_NOFILE, (_CONNECTIONS if most < 0 else min(_CONNECTIONS, most), most)
            )


def shared(settings: Settings, host: str, port: int) -> tuple[Settings, list[str]]:
    """The settings to serve a class with, and the lines that tell its owner how to get in."""
    hosts = local_addresses(list(ifaddr.get_adapters())) if host == EVERY_NETWORK else [host]
    sites = [f"http://{f'[{each}]' if ':' in each else each}:{port}" for each in hosts or ["127.0.0.1"]]
    site = settings.public_url or sites[0]
    made = None if settings.token else secrets.token_urlsafe(24)
    lines = [
        f"Your link, which signs you in. Do not show it to the class: {site}/sign-in?next=/rooms#token={made}"
        if made
        else f"Your link, where you sign in with PD_ARENA_TOKEN: {site}/sign-in?next=/rooms",
        f"Students join at {site}/join",
    ]
    if sites[1:] and not settings.public_url:
        lines.append(f"If phones cannot reach that, open your link at one of these: {', '.join(sites[1:])}")
    if not hosts:
        lines.append("This machine is on no network, so no phone can reach it. Connect it, and start again.")
    changes = {"public_url": site, "token": SecretStr(made) if made else settings.token}
    return settings.model_copy(update=changes), lines
