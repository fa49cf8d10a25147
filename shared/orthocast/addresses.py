"""Network addresses, written host:port."""

import ipaddress

from orthocast.errors import InputError


def host_of(address: str) -> str:
    host, _, port = address.removeprefix("dns:///").rpartition(":")
    if not host or "/" in host or not port.isdecimal() or int(port) > 65535:
        raise InputError("BAD_ADDRESS", f"An address is host:port, not {address!r}.")
    return host.strip("[]")


def is_loopback(address: str) -> bool:
    return is_loopback_host(host_of(address))


def is_loopback_host(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
