# SPDX-License-Identifier: MIT
"""The library's error codes as exceptions."""

from __future__ import annotations

import enum
import errno

from . import _native


class Reason(enum.Enum):
    """What stands in the way of a grant."""

    READY = 0
    BUSY = 1  # at its limit, or it is another's turn
    RESTING = 2  # a gap, an interval or a learnt delay
    PAUSED = 3
    BLOCKED = 4  # limit=0
    FULL = 5  # the table had no room; only a request with wait_for_room is told this

    @classmethod
    def _missing_(cls, value: object) -> Reason | None:
        """One that a later library adds reads as BUSY."""
        return cls.BUSY if isinstance(value, int) else None


class Error(OSError):
    """A failure: `errno` has the library's code and `strerror` its explanation."""


class Refused(Error):
    """No permit could be had. Trying sooner than `retry_after` seconds, if known, is no use."""

    reason: Reason
    retry_after: float | None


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


_BY_ERRNO: dict[int, type[Error]] = {
    errno.EAGAIN: Refused,
    errno.ETIMEDOUT: Timeout,
    errno.ESTALE: Stale,
    errno.EIDRM: Removed,
    errno.ENOSPC: Full,
    errno.EINVAL: Invalid,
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
    explanation = _native.library().domlock_explain(code).decode(errors="replace")
    return _BY_ERRNO.get(-code, Error)(-code, explanation)


def check(code: int) -> int:
    if code < 0:
        raise failure(code)
    return code
