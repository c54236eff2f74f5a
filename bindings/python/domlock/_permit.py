# SPDX-License-Identifier: MIT
"""The permit as callers see it."""

from __future__ import annotations

import ctypes
import enum
import errno
from typing import TYPE_CHECKING, NoReturn

from . import _errors, _native
from ._answer import Headers, make_answer
from ._claim import Claim
from ._convert import to_cost, to_ns, to_seconds
from ._request import granted_part, make_request
from ._targets import Target

if TYPE_CHECKING:
    from _domlock import QuickClaim

# The codes after which a permit is no longer held. With no room to pause, it is still released.
_RELEASED = 0, -errno.ESTALE, -errno.ENOSPC


class Ending(enum.Enum):
    """How a permit's previous holder lost it."""

    RELEASED = 0  # or there was none
    DIED = 1
    EXPIRED = 2
    REVOKED = 3


class Permit:
    """The right to work on its keys. Any thread may release it; leaving a `with` block does."""

    __slots__ = ("_claim", "__weakref__")

    def __init__(self, claim: Claim | QuickClaim) -> None:
        self._claim = claim

    @property
    def index(self) -> int:
        """Which of acquire_any()'s targets it is for, or of acquire_all()'s `previous` is about."""
        return int(self._claim.result.index)

    @property
    def target(self) -> Target:
        return self._claim.targets[self.index]

    @property
    def targets(self) -> tuple[Target, ...]:
        """All that it is for."""
        targets, request = self._claim.targets, self._claim.request
        return tuple(targets) if request and request.flags & _native.ALL else (self.target,)

    @property
    def waited(self) -> float:
        """Seconds spent in line."""
        return float(self._claim.result.waited_ns / 1e9)

    @property
    def token(self) -> int | None:
        """The fencing token, if one was asked for. It rises with each such grant of the key."""
        return self._claim.result.token or None

    @property
    def previous(self) -> Ending:
        return Ending(self._claim.result.previous)

    @property
    def held(self) -> bool:
        """False once it is released, expired or revoked, and in a forked child."""
        try:
            self.time_left()
        except (_errors.Stale, _errors.Closed):
            return False
        return True

    def time_left(self) -> float | None:
        """Seconds until it expires, or None if it has no ttl."""
        member, left = self._claim.member, ctypes.c_int64()
        permit = self._id()
        _errors.check(member.lib.domlock_holds(member.handle, permit, left))
        return to_seconds(left.value)

    def renew(self, ttl: float) -> None:
        """Moves its expiry to `ttl` seconds from now."""
        member = self._claim.member
        permit, ttl_ns = self._id(), to_ns(ttl, "ttl")
        _errors.check(member.lib.domlock_renew(member.handle, permit, ttl_ns))

    def charge(self, cost: int) -> None:
        """Adds to each quota that it needed, for work that cost more than it asked for.

        This is never refused, so it may overdraw. It still counts after a release or an expiry.
        """
        member, extra = self._claim.member, to_cost(cost, least=0)
        granted = granted_part(self._claim.request or make_request(self.targets), self.index)
        _errors.check(member.lib.domlock_charge(member.handle, granted, extra))

    def report(self, status: int | None = None, headers: Headers | None = None, *,
               error: BaseException | None = None, target: Target | None = None) -> None:
        """Tells the table what the site answered, so that every process backs off as it asks.

        Give the status and headers, or the `error` that the client raised. Do so before the
        release; it still counts after an expiry. `target` says who answered, if not the first.
        """
        member = self._claim.member
        answer = make_answer(self.targets[0] if target is None else target, status, headers, error)
        _errors.check(member.lib.domlock_report(member.handle, self._claim.result.permit, answer))

    def release(self, *, pause: float = 0) -> None:
        """Gives it back. `pause` holds everyone off its first target, with no grant between."""
        claim, permit = self._claim, self._id()
        if pause:
            pause_ns, member = to_ns(pause, "pause"), claim.member
            self._after_release(
                member.lib.domlock_release_and_pause(member.handle, permit, pause_ns))
        elif code := claim.release():
            self._after_release(code)

    def _after_release(self, code: int) -> None:
        claim = self._claim
        if code in _RELEASED:
            claim.forget()
        if code < 0:
            raise _errors.failure(code) if claim.member.handle_or_none else _errors.closed()

    def _id(self) -> int:
        if not self._claim.live:
            raise _errors.Stale(errno.ESTALE, "the permit is not held: it was released, its table "
                                              "was closed, or it is the parent process's")
        return int(self._claim.result.permit)

    def __enter__(self) -> Permit:
        return self

    def __exit__(self, raised: type[BaseException] | None, _error: object = None,
                 _traceback: object = None) -> None:
        """Raises Stale if the permit expired or was revoked under a block that ended well."""
        claim = self._claim
        if claim.live and (code := claim.release()):
            try:
                self._after_release(code)
            except (_errors.Stale, _errors.Closed):
                if not raised and not claim.member.closing:
                    raise

    def __reduce__(self) -> NoReturn:
        raise TypeError("a permit cannot be copied or sent to another process")

    def __repr__(self) -> str:
        return f"<domlock.Permit for {', '.join(map(repr, self.targets))}>"
