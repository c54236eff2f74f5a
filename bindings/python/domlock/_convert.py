# SPDX-License-Identifier: MIT
"""Python's values as C's and back. ctypes would wrap a number or cut a string without a word."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, Union

from . import _native
from ._errors import invalid

_INT64_MAX = 2**63 - 1


@dataclass(frozen=True)
class Raw:
    """A key taken as given, in a namespace of its own. Text stands for its UTF-8."""

    key: str | bytes


@dataclass(frozen=True)
class Group:
    """The permits that the sites of a rule group share."""

    name: str


Target = Union[str, Raw, Group]
Priority = Literal["low", "normal", "high"]

_PRIORITIES: dict[Priority | None, int] = {
    None: _native.PRIORITY_DEFAULT,
    "low": _native.PRIORITY_LOW,
    "normal": _native.PRIORITY_NORMAL,
    "high": _native.PRIORITY_HIGH,
}


def to_bytes(data: str | bytes) -> bytes:
    if isinstance(data, str):
        return data.encode(errors="surrogateescape")
    return bytes(memoryview(data))


def to_text(data: bytes) -> str:
    return data.decode(errors="surrogateescape")


def to_string(text: str, what: str) -> bytes:
    data = to_bytes(text)
    if b"\0" in data:
        raise invalid(f"{what} has a NUL in it: {text!r}")
    return data


def to_unsigned(number: int, bits: int, what: str) -> int:
    if not 0 <= number < 1 << bits:
        raise invalid(f"{what} is out of range: {number}")
    return number


def to_ns(seconds: float, what: str) -> int:
    """Huge times saturate, and tiny ones stay above 0, which has meanings of its own."""
    if not seconds >= 0:
        raise invalid(f"{what} must be 0 or more seconds, not {seconds}")
    if seconds >= _INT64_MAX // 10**9:
        return _INT64_MAX
    return max(round(seconds * 1e9), 1) if seconds else 0


def to_seconds(ns: int) -> float | None:
    """None for the library's -1: never, or unknown."""
    return ns / 1e9 if ns >= 0 else None


def to_priority(priority: Priority | None) -> int:
    try:
        return _PRIORITIES[priority]
    except (KeyError, TypeError):
        raise invalid(f"priority must be 'low', 'normal' or 'high', not {priority!r}") from None


def to_target(target: Target) -> _native.Target:
    if isinstance(target, str):
        data, kind = to_bytes(target), _native.SITE
    elif isinstance(target, Raw):
        data, kind = to_bytes(target.key), _native.RAW
    elif isinstance(target, Group):
        data, kind = to_bytes(target.name), _native.GROUP
    else:
        raise TypeError(f"a target is a str, Raw or Group, not {type(target).__name__}")
    return _native.Target(data, len(data), kind)
