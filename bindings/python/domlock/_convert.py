# SPDX-License-Identifier: MIT
"""Python's values as C's and back. ctypes would wrap a number or cut a string without a word."""

from __future__ import annotations

import operator
import os
from collections.abc import Iterable
from typing import Literal, TypeVar, Union

from . import _native
from ._errors import invalid

T = TypeVar("T")

_INT64_MAX = 2**63 - 1

Path = Union[str, "os.PathLike[str]"]
Priority = Literal["low", "normal", "high"]

_PRIORITIES: dict[Priority | None, int] = {
    None: _native.PRIORITY_DEFAULT,
    "low": _native.PRIORITY_LOW,
    "normal": _native.PRIORITY_NORMAL,
    "high": _native.PRIORITY_HIGH,
}


def to_bytes(data: str | bytes) -> bytes:
    if isinstance(data, str):
        return data.encode("utf-8", "surrogateescape")
    return bytes(memoryview(data))


def to_text(data: bytes) -> str:
    return data.decode(errors="surrogateescape")


def to_string(text: str, what: str) -> bytes:
    data = to_bytes(text)
    if b"\0" in data:
        raise invalid(f"{what} has a NUL in it: {text!r}")
    return data


def to_path(path: Path, what: str) -> bytes:
    return to_string(os.fspath(path), what)


def to_tuple(items: Iterable[T], what: str) -> tuple[T, ...]:
    if isinstance(items, (str, bytes)):
        raise TypeError(f"{what} must be a list, not one string")
    return tuple(items)


def to_unsigned(number: int, bits: int, what: str) -> int:
    if not 0 <= number < 1 << bits:
        raise invalid(f"{what} is out of range: {number}")
    return number


def to_int(number: int, what: str) -> int:
    if type(number) is bool or not hasattr(number, "__index__"):
        raise TypeError(f"{what} must be an int, not {type(number).__name__}")
    return operator.index(number)


def to_cost(cost: int, least: int) -> int:
    number = to_int(cost, "cost")
    if not least <= number <= _native.COST_MAX:
        raise invalid(f"cost must be from {least} to {_native.COST_MAX:,}, not {number}")
    return number


def to_ns(seconds: float, what: str) -> int:
    """Huge times saturate, and tiny ones stay above 0, which has meanings of its own."""
    if not seconds >= 0:
        raise invalid(f"{what} must be 0 or more seconds, not {seconds}")
    if seconds >= _INT64_MAX // 10**9:
        return _INT64_MAX
    return max(round(seconds * 1e9), 1) if seconds else 0


def to_timeout(seconds: float | None, what: str) -> int:
    return _native.FOREVER if seconds is None else to_ns(seconds, what)


def to_seconds(ns: int) -> float | None:
    """None for the library's -1: never, or unknown."""
    return ns / 1e9 if ns >= 0 else None


def to_priority(priority: Priority | None) -> int:
    try:
        return _PRIORITIES[priority]
    except (KeyError, TypeError):
        raise invalid(f"priority must be 'low', 'normal' or 'high', not {priority!r}") from None
