# SPDX-License-Identifier: MIT
"""What an HTTP client gave its caller, as the library's answer. Only the library reads headers."""

from __future__ import annotations

import ctypes
import re
from collections.abc import Iterable, Iterator
from typing import Any, Protocol, Union

from . import _native
from ._convert import to_int, to_unsigned
from ._targets import Target, to_target


class _HasItems(Protocol):
    """A mapping, or an email.message.Message, which is not one."""

    def items(self) -> Iterable[tuple[Any, Any]]: ...


Headers = Union[_HasItems, Iterable[tuple[Any, Any]], str, bytes]

_NAME = re.compile(rb"[-!#$%&'*+.^_`|~0-9A-Za-z]+")  # a token of RFC 9110
_BREAKS_AS_SPACES = bytes.maketrans(b"\r\n\0", b"   ")


def _to_octets(text: object) -> bytes:
    """A byte for each character, as clients read them off the wire."""
    if isinstance(text, (bytes, bytearray, memoryview)):
        return bytes(text)
    return str(text).encode("latin-1", "replace")


def _pairs(headers: Any) -> Iterator[tuple[object, object]]:
    """A name and a value for each time that a header came."""
    if hasattr(headers, "multi_items"):  # httpx, whose items() joins repeats
        headers = headers.multi_items()
    elif hasattr(headers, "items"):
        headers = headers.items()
    for name, values in headers:
        for value in values if isinstance(values, (list, tuple)) else (values,):
            if value is not None:
                yield name, value


def _to_lines(headers: Headers | None) -> bytes:
    """Headers are a stranger's, so no name or value may raise, or pass for another header."""
    if headers is None:
        return b""
    if isinstance(headers, (str, bytes, bytearray, memoryview)):
        return _to_octets(headers)
    pairs = ((_to_octets(name), _to_octets(value)) for name, value in _pairs(headers))
    return b"".join(b"%b: %b\n" % (name, value.translate(_BREAKS_AS_SPACES))
                    for name, value in pairs if _NAME.fullmatch(name))


def _answer_in(error: BaseException) -> tuple[int, Headers | None]:
    """Clients raise for a status too, and a 404 or a 429 must not count as a dead site.

    The errors of requests, httpx and Scrapy have a response. Those of urllib and aiohttp are one.
    """
    for response in vars(error).get("response"), error:
        status = getattr(response, "status", None) or getattr(response, "status_code", None)
        if isinstance(status, int) and 100 <= status <= 999:
            return status, getattr(response, "headers", None)
    return 0, None


def make_answer(target: Target, status: int | None, headers: Headers | None,
                error: BaseException | None) -> _native.Answer:
    if error is not None:
        if status is not None or headers is not None:
            raise TypeError("report a status and headers, or an error, but not both")
        if not isinstance(error, BaseException):
            raise TypeError(f"error must be an exception, not {type(error).__name__}")
        status, headers = _answer_in(error)
    elif status is None:
        raise TypeError("report needs a status, or error= if no answer came")
    lines = _to_lines(headers)
    return _native.Answer(
        ctypes.sizeof(_native.Answer), to_unsigned(to_int(status, "status"), 64, "status"),
        lines, len(lines), ctypes.pointer(to_target(target)))
