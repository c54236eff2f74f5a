# SPDX-License-Identifier: MIT
"""The library's error codes as exceptions."""

from __future__ import annotations

import enum
import errno
import functools
from typing import TYPE_CHECKING, Any

from . import _library, _native

if TYPE_CHECKING:
    from ._targets import Target


class Reason(enum.Enum):
    """What stands in the way of a grant."""

    READY = 0
    BUSY = 1  # at its limit, or it is another's turn
    RESTING = 2  # a gap, an interval, something learnt or a quota
    PAUSED = 3
    BLOCKED = 4  # limit=0
    FULL = 5  # the table had no room; only a request with wait_for_room is told this

    @classmethod
    def _missing_(cls, value: object) -> Reason | None:
        """One that a later library adds reads as BUSY."""
        return cls.BUSY if isinstance(value, int) else None


class Scope(enum.Enum):
    """A key that the rules add to a request for a site."""

    HOST = _native.HOST
    ADDRESS = _native.ADDRESS
    TOTAL = _native.TOTAL


class Error(OSError):
    """A failure: `errno` has the library's code and `strerror` its explanation."""


class Refused(Error):
    """No permit could be had. Trying sooner than `retry_after` seconds, if known, is no use."""

    reason: Reason
    retry_after: float | None = None
    target: Target | None = None  # the one that was refused
    scope: Scope | None = None  # which of that target's keys refused, unless its own
    window: float | None = None  # the span of the quota's window that refused, if one did

    def __str__(self) -> str:
        if self.target is None:
            return super().__str__()
        key = f"the {self.scope.name.lower()} of " if self.scope else ""
        cause = f"quota for {self.window:.12g} s" if self.window else self.reason.name.lower()
        return f"{super().__str__()}: {key}{self.target!r} ({cause})"


class Timeout(Refused, TimeoutError):
    """The wait ran out."""


class Stale(Error):
    """The permit is not held."""


class Closed(Error):
    """The table was closed, before the call or while it waited."""


class Removed(Error):
    """The table was removed or replaced."""


class Full(Error):
    """There is no room in the table, or for it."""


class Invalid(Error, ValueError):
    """Not a usable target, rule or argument."""


class NotFound(Error, FileNotFoundError):
    """No such table, rule or value."""


class Conflict(Error):
    """The table exists already, or the value is at another version."""


class Disallowed(Error):
    """robots.txt forbids the URL. If only because it is out of reach, `retry_after` is set."""

    url: str
    retry_after: float | None = None


_BY_ERRNO: dict[int, type[Error]] = {
    errno.EAGAIN: Refused,
    errno.ETIMEDOUT: Timeout,
    errno.ESTALE: Stale,
    errno.EIDRM: Removed,
    errno.ENOSPC: Full,
    errno.EINVAL: Invalid,
    errno.EBADMSG: Invalid,
    errno.EFBIG: Invalid,
    errno.EMSGSIZE: Invalid,
    errno.ENAMETOOLONG: Invalid,
    errno.ENOENT: NotFound,
    errno.EEXIST: Conflict,
}


def closed() -> Closed:
    return Closed(errno.ECANCELED, "the table is closed")


def invalid(message: str) -> Invalid:
    return Invalid(errno.EINVAL, message)


def failure(code: int) -> Error:
    """The exception for the code that this thread's latest call returned."""
    if code == -errno.ECANCELED:
        return closed()
    explanation = _library.load().domlock_explain(code).decode(errors="replace")
    return _BY_ERRNO.get(-code, Error)(-code, explanation)


def check(code: int) -> int:
    if code < 0:
        raise failure(code)
    return code


@functools.cache
def _both(ours: type[Error], theirs: type[Exception]) -> type[Error]:
    def reduce(error: Error) -> tuple[Any, ...]:
        """As ours alone, since pickle cannot find this class by its name."""
        state = {name: value for name, value in vars(error).items() if "request" not in name}
        return ours, error.args, state

    return type(ours.__name__, (ours, theirs), {"__module__": "domlock", "__reduce__": reduce})


def also(theirs: type[Exception], error: Error, **attributes: object) -> Error:
    """The error as one of a client's too, so that code written for that client handles it."""
    bases: tuple[Any, Any] = type(error), theirs
    both = _both(*bases)(*error.args)
    vars(both).update(vars(error), **attributes)
    return both
