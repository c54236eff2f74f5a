# SPDX-License-Identifier: MIT
"""What a permit can be for. A plain string is a site: a URL, a host name or an address."""

from __future__ import annotations

from dataclasses import dataclass
from ipaddress import IPv4Address, IPv6Address
from typing import Protocol, Union

from . import _convert, _native
from ._convert import to_bytes, to_string, to_text

IPAddress = Union[str, IPv4Address, IPv6Address]


class URL(Protocol):
    """That of httpx, or of yarl and so of aiohttp."""

    @property
    def raw_host(self) -> str | bytes | None: ...


Site = Union[str, URL, IPv4Address, IPv6Address]


def _is_site(target: object) -> bool:
    return isinstance(target, (IPv4Address, IPv6Address)) or hasattr(target, "raw_host")


@dataclass(frozen=True)
class Raw:
    """A key taken as given, in a namespace of its own. Text stands for its UTF-8."""

    key: str | bytes


@dataclass(frozen=True)
class Group:
    """The permits that the sites of a rule group share."""

    name: str


@dataclass(frozen=True)
class Host:
    """The exact host of a URL or a name, which `host:` rules and a learnt delay can bind."""

    name: str

    def __init__(self, name: Site) -> None:
        object.__setattr__(self, "name", str(name) if _is_site(name) else name)


@dataclass(frozen=True)
class Address:
    """The key that `ip:` rules give an address."""

    ip: str

    def __init__(self, ip: IPAddress) -> None:
        object.__setattr__(self, "ip", _address_text(ip))


@dataclass(frozen=True)
class Total:
    """The key of the `total:*` rule, which all sites share."""


Target = Union[Site, Raw, Group, Host, Address, Total]

# Pickles made with release 1.0, such as those in a Scrapy job's queue, look for these two there.
vars(_convert).update(Raw=Raw, Group=Group)


def _address_text(address: IPAddress) -> str:
    if not isinstance(address, (str, IPv4Address, IPv6Address)):
        raise TypeError(
            f"an address is a str, IPv4Address or IPv6Address, not {type(address).__name__}")
    return str(address)


def to_address(address: IPAddress | None) -> bytes | None:
    return None if address is None else to_string(_address_text(address), "the address")


def encode(target: Target) -> tuple[bytes, int]:
    """Its data and its kind."""
    if isinstance(target, str):
        return target.encode("utf-8", "surrogateescape"), _native.SITE
    if isinstance(target, Raw):
        return to_bytes(target.key), _native.RAW
    if isinstance(target, Group):
        return to_bytes(target.name), _native.GROUP
    if isinstance(target, Host):
        return to_bytes(target.name), _native.HOST
    if isinstance(target, Address):
        return to_string(target.ip, "the address"), _native.ADDRESS
    if isinstance(target, Total):
        return b"*", _native.TOTAL
    if _is_site(target):
        return encode(str(target))
    raise TypeError("a target is a str, a URL of httpx or yarl, an IP address, or a Raw, Group, "
                    f"Host, Address or Total, not {type(target).__name__}")


def to_target(target: Target) -> _native.Target:
    data, kind = encode(target)
    return _native.Target(data, len(data), kind)


def from_key(name: bytes, kind: int) -> Target:
    if kind == _native.RAW:
        return Raw(name)
    if kind == _native.GROUP:
        return Group(to_text(name))
    if kind == _native.HOST:
        return Host(to_text(name))
    if kind == _native.ADDRESS:
        return Address(to_text(name))
    return Total() if kind == _native.TOTAL else to_text(name)
