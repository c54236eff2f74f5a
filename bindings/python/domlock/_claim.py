# SPDX-License-Identifier: MIT
"""A request for a permit, from before it is made until the permit is given back.

A KeyboardInterrupt can land between any two instructions, so the library never returns a permit
or a ticket into a variable. It writes them into a claim that is already on record, and whatever
happens next, abandon() finds them there. Giving a permit back twice is harmless, which lets each
step here be repeated, or raced by another thread, with no lock.
"""

from __future__ import annotations

import contextlib
import errno
import itertools
import os
import warnings
import weakref
from collections.abc import Callable, Sequence
from ctypes import byref, c_uint64, sizeof

from . import _errors, _native
from ._convert import to_ns
from ._member import Membership, longest_call_ns
from ._status import refusal
from ._targets import Target

_RESULT_SIZE = sizeof(_native.Result)

_numbers = itertools.count(1)

# Each live claim, with the weak reference that watches its owner. A __del__ on the owner would
# run for every permit and swallow any Ctrl-C that landed in it; this runs only for a leak.
_live: dict[int, tuple[Claim, object]] = {}
os.register_at_fork(after_in_child=_live.clear)


class Claim:
    __slots__ = ("member", "targets", "request", "result", "_number", "_timeout_ns", "_ticket",
                 "_wake", "_abandoned")

    def __init__(self, member: Membership, targets: Sequence[Target], timeout: float | None,
                 request: _native.Request) -> None:
        self.member = member
        self.targets = targets
        self.request = request
        self.result = _native.Result(_RESULT_SIZE)
        self._number = next(_numbers)
        self._timeout_ns = _native.FOREVER if timeout is None else to_ns(timeout, "timeout")
        self._ticket: c_uint64 | None = None
        self._wake: Callable[[], object] | None = None
        self._abandoned = False

    @property
    def live(self) -> bool:
        return self._number in _live

    def record(self, owner: object) -> None:
        """Comes before any request. The claim is abandoned if `owner` is garbage-collected."""
        _live[self._number] = self, weakref.ref(owner, self._leaked)

    def forget(self) -> None:
        _live.pop(self._number, None)

    def take(self, tried: bytes | None = None) -> None:
        """Tries, and then waits if need be. Raises unless that gives a permit.

        `tried` is the result of a QuickClaim's try, which failed and stands for this one's.
        """
        member = self.member
        if tried:
            self.result = _native.Result.from_buffer_copy(tried)
            code = self.result.status
        else:
            code = member.quick_try(member.handle_or_none, byref(self.request), byref(self.result))
        if code or member.closing:
            if not self._is_settled_by(code):
                self.wait()
            self.conclude()

    def settle_at_once(self) -> bool:
        """Tries. False means that it got no permit, for a cause that it is willing to wait out."""
        return self._is_settled_by(
            self.member.quick_try(self.member.handle, byref(self.request), byref(self.result)))

    def _is_settled_by(self, code: int) -> bool:
        self.result.status = code
        if code == 0 or self._timeout_ns == 0:
            return True
        if code == -errno.ENOSPC:
            return not self.request.flags & _native.WAIT_FOR_ROOM
        return code != -errno.EAGAIN

    def wait(self) -> None:
        """Joins the line and blocks until there is a result."""
        self.request.flags |= _native.BY_TICKET
        self._submit()
        longest_ns = longest_call_ns()
        code = -errno.EINPROGRESS
        while code == -errno.EINPROGRESS:
            code = self.member.lib.domlock_wait(
                self.member.handle, self._ticket, longest_ns, self.result)
        self.result.status = code

    def submit(self, wake: Callable[[], object]) -> None:
        """Joins the line. collect() calls `wake`, from any thread and perhaps more than once."""
        self._wake = wake
        self._submit()

    def _submit(self) -> None:
        self.request.timeout_ns = self._timeout_ns
        self.request.user_data = self._number
        self._ticket = c_uint64()
        _errors.check(
            self.member.lib.domlock_submit(self.member.handle, self.request, self._ticket))

    def conclude(self) -> None:
        """Raises unless the result is a permit."""
        if self.member.closing or not self.member.handle_or_none:
            raise _errors.closed()
        if self.result.status < 0:
            error = _errors.failure(self.result.status)
            if isinstance(error, _errors.Refused):
                error.reason, error.retry_after, error.scope, error.window = refusal(self.result)
                error.target = self.targets[self.result.index]
            raise error
        self._ticket = None
        self._wake = None

    def release(self) -> int:
        """Returns the library's code. The claim stays on record unless that is 0."""
        member = self.member
        code: int = member.quick_release(member.handle_or_none, c_uint64(self.result.permit))
        if code == 0:
            _live.pop(self._number, None)
        return code

    def abandon(self) -> None:
        """Leaves the line and gives the permit back, whichever applies."""
        member, lib, ticket = self.member, self.member.lib, self._ticket
        # Mark, then look for a permit. _deliver() does the reverse, so one of the two sees it.
        self._abandoned = True
        with contextlib.suppress(_errors.Closed):  # the close has done it all
            if ticket and lib.domlock_cancel(member.handle, ticket) == 0:
                if self._wake:
                    collect(member)
                else:
                    lib.domlock_wait(member.handle, ticket, _native.FOREVER,
                                     _native.Result(_RESULT_SIZE))
            if self.result.permit:
                lib.domlock_release(member.handle, self.result.permit)
        self.forget()

    def _leaked(self, _owner: object) -> None:
        if not self.live:  # another thread was looking at the record as it was forgotten
            return
        was_held = self.result.permit and not self._ticket
        self.abandon()
        if was_held:
            warnings.warn(
                f"the permit for {self.targets[self.result.index]!r} was garbage-collected while "
                "held, and has been released; use it in a `with` block", RuntimeWarning, 2)


def _deliver(member: Membership, result: _native.Result) -> None:
    claim, _ = _live.get(result.user_data, (None, None))
    if claim:
        claim.result = result
        if wake := claim._wake:
            wake()
    if result.permit and (claim is None or claim._abandoned):
        member.lib.domlock_release(member.handle, result.permit)


def collect(member: Membership) -> None:
    """Hands each waiting result to its claim, whichever thread or event loop that belongs to."""
    result = _native.Result(_RESULT_SIZE)
    with contextlib.suppress(_errors.Closed):
        try:
            while member.lib.domlock_next_result(member.handle, result) == 0:
                _deliver(member, result)
                result = _native.Result(_RESULT_SIZE)
        except BaseException:
            _deliver(member, result)  # the library will not hand it out again
            raise


def close(member: Membership) -> None:
    """Ends the member's waits, gives back its permits and lets its handle go."""
    member.closing = True
    with contextlib.suppress(_errors.Closed):
        member.lib.domlock_shutdown(member.handle)
        if member.extension:
            member.extension.abandon_all(member)
        for claim, _ in _live.copy().values():
            if claim.member is member:
                claim.forget()
                # Freeing the handle would do this, but another thread's call can put that off.
                if claim.result.permit:
                    member.lib.domlock_release(member.handle, claim.result.permit)
                if wake := claim._wake:
                    wake()
    member.drop_handle()
