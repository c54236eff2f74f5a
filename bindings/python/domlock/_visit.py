# SPDX-License-Identifier: MIT
"""One request on the wire, from asking for its permit to the end of its body.

Every request runs this code, with cold caches, so it works on the claim and makes no Permit.
"""

from __future__ import annotations

import asyncio
import contextlib
import ctypes
from collections.abc import Iterator, Sequence

from . import _native
from ._asyncio import wait_in_line
from ._claim import Claim
from ._convert import Priority
from ._errors import Error
from ._member import Membership
from ._request import make_request

_ANSWER_SIZE = ctypes.sizeof(_native.Answer)
_LONGEST_HEADER = 1024  # of those that are kept from a head that is too long


class Visit:
    """No call here raises on the table's account: the caller has its answer, or its own error.

    If the table is gone, the next request is told. Only the first answer and failure count.
    """

    __slots__ = ("_claim", "_was_answered", "_has_failed", "_is_kept", "__weakref__")

    def __init__(self, member: Membership, url: str, addresses: Sequence[str] | None,
                 priority: Priority | None, cost: int, timeout: float | None) -> None:
        """It has no permit until take() or take_async() returns."""
        urls = (url,) * len(addresses) if addresses else (url,)
        self._claim = Claim(member, urls, timeout, make_request(
            urls, None, False, priority, True, cost, addresses, bool(addresses)))
        self._was_answered = self._has_failed = self._is_kept = False
        self._claim.record(self)

    def take(self) -> Visit:
        try:
            self._claim.take()
            return self
        except BaseException:
            self._claim.abandon()
            raise

    async def take_async(self) -> Visit:
        try:
            asyncio.get_running_loop()  # so that another kind of loop fails now, not under load
            if not self._claim.settle_at_once():
                await wait_in_line(self._claim)
            self._claim.conclude()
            return self
        except BaseException:
            self._claim.abandon()
            raise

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
        self._claim.report(
            _native.Answer(_ANSWER_SIZE, status if 100 <= status <= 999 else 0, head, len(head)))

    def failed(self) -> None:
        """No answer came, or its body broke off, and not by the caller's own doing."""
        if not self._has_failed:
            self._has_failed = True
            self._claim.report(_native.Answer(_ANSWER_SIZE))

    @property
    def is_reported(self) -> bool:
        return self._was_answered or self._has_failed

    def end(self) -> None:
        """Gives the permit back, if that is still to do."""
        if self._claim.live and not self._is_kept:
            try:
                self._claim.give_back()
            except Error:
                self._claim.abandon()

    @contextlib.contextmanager
    def kept(self) -> Iterator[None]:
        """Ends it when the block ends, and no sooner."""
        try:
            self._is_kept = True
            yield
        finally:
            self._is_kept = False
            self.end()
