# SPDX-License-Identifier: MIT
"""One request on the wire, from the grant of its permit to the end of its body.

Every request runs this code with cold caches, where each Python call or new ctypes object costs
about a microsecond. So a visit has the library's bare permit, and calls the library itself.
"""

from __future__ import annotations

import contextlib
import errno
import warnings
from collections.abc import Iterator
from ctypes import byref, c_uint64, pointer, sizeof
from typing import TypeVar

from . import _native
from ._claim import Claim
from ._convert import Priority
from ._member import Membership
from ._request import make_request

_ANSWER_SIZE = sizeof(_native.Answer)
_LONGEST_HEADER = 1024  # of those that are kept from a head that is too long

V = TypeVar("V", bound="Visit")


class Visit:
    """No call here raises on the table's account: the caller has its answer, or its own error.

    If the table is gone, the next request is told. Only the first answer and failure count.
    """

    _has_ended = True  # until it is whole
    _was_answered = _has_failed = _is_kept = False

    def __init__(self, member: Membership, site: bytes, permit: int) -> None:
        self._member = member
        self._site = site
        self._permit = c_uint64(permit)
        self._has_ended = False

    @classmethod
    def taking_over(cls: type[V], claim: Claim) -> V:
        """From a claim that was granted."""
        visit = cls(claim.member, claim.request.targets[0].data, claim.result.permit)
        claim.forget()
        return visit

    def answered(self, status: int, head: str | bytes) -> None:
        """`head` has a line for each header. Call it before the body, so that a 429 acts now."""
        if self._was_answered:
            return
        self._was_answered = True
        if isinstance(head, str):
            head = head.encode("latin-1", "replace")
        if len(head) > _native.HEADERS_MAX:
            lines = (line for line in head.split(b"\n") if len(line) <= _LONGEST_HEADER)
            head = b"\n".join(lines)[:_native.HEADERS_MAX]
        self._report(
            _native.Answer(_ANSWER_SIZE, status if 100 <= status <= 999 else 0, head, len(head)))

    def failed(self) -> None:
        """No answer came, or its body broke off, and not by the caller's own doing."""
        if not self._has_failed:
            self._has_failed = True
            self._report(_native.Answer(_ANSWER_SIZE))

    def _report(self, answer: _native.Answer) -> None:
        member = self._member
        if member.quick_report(member.handle_or_none, self._permit, byref(answer)) == -errno.ESTALE:
            answer.target = pointer(_native.Target(self._site, len(self._site), _native.SITE))
            member.quick_report(member.handle_or_none, self._permit, byref(answer))

    @property
    def is_reported(self) -> bool:
        return self._was_answered or self._has_failed

    def end(self) -> int:
        """Gives the permit back, if that is still to do. Returns the library's code."""
        if self._has_ended or self._is_kept:
            return 0
        code: int = self._member.quick_release(self._member.handle_or_none, self._permit)
        self._has_ended = True
        return code

    @contextlib.contextmanager
    def kept(self) -> Iterator[None]:
        """Ends it when the block ends, and no sooner."""
        try:
            self._is_kept = True
            yield
        finally:
            self._is_kept = False
            self.end()

    def __del__(self) -> None:
        if not self._has_ended and self.end() == 0:
            warnings.warn(f"a response from {self._site.decode(errors='replace')} was dropped "
                          "while open; its permit has been released", RuntimeWarning, 2)


class Trier:
    """A request and a result to use again, by one caller at a time."""

    def __init__(self, priority: Priority | None, cost: int) -> None:
        self._request = make_request(("",), priority=priority, cost=cost)
        self._result = _native.Result(sizeof(_native.Result))
        self._request_at, self._result_at = byref(self._request), byref(self._result)

    def visit(self, member: Membership, site: bytes) -> Visit | None:
        """None unless a permit can be had now. To wait for one would also say what is wrong."""
        request, result = self._request, self._result
        request.data, request.length, result.permit = site, len(site), 0
        try:
            if member.quick_try(member.handle_or_none, self._request_at, self._result_at):
                return None
            return Visit(member, site, result.permit)
        except BaseException:  # a Ctrl-C, just as the permit came
            member.quick_release(member.handle_or_none, c_uint64(result.permit))
            raise
