# SPDX-License-Identifier: MIT
"""One request on the wire, from asking for its permit to the end of its body.

Every request runs this code, with cold caches, so it works on the claim and makes no Permit.
"""

from __future__ import annotations

import ctypes
from collections.abc import Sequence

from . import _native
from ._claim import Claim
from ._convert import Priority
from ._errors import Closed, Error
from ._member import Membership
from ._request import make_request

_ANSWER_SIZE = ctypes.sizeof(_native.Answer)
_LONGEST_HEADER = 1024  # of those that are kept from a head that is too long


class Visit:
    """No call here raises on the table's account: the caller has its answer, or its own error.

    If the table is gone, the next request is told.
    """

    __slots__ = ("claim", "_has_failed", "__weakref__")

    def __init__(self, member: Membership, url: str, addresses: Sequence[str] | None,
                 priority: Priority | None, cost: int, timeout: float | None) -> None:
        """It has no permit until its claim is settled."""
        urls = (url,) * len(addresses) if addresses else (url,)
        self.claim = Claim(member, urls, timeout, make_request(
            urls, None, False, priority, True, cost, addresses, bool(addresses)))
        self._has_failed = False
        self.claim.record(self)

    def answered(self, status: int, head: str | bytes) -> None:
        """`head` has a line for each header. Call it before the body, so that a 429 acts now."""
        if isinstance(head, str):
            head = head.encode("latin-1", "replace")
        if len(head) > _native.HEADERS_MAX:
            lines = (line for line in head.split(b"\n") if len(line) <= _LONGEST_HEADER)
            head = b"\n".join(lines)[:_native.HEADERS_MAX]
        try:
            self.claim.report(
                _native.Answer(_ANSWER_SIZE, status if 100 <= status <= 999 else 0, head, len(head)))
        except Closed:
            pass

    def failed(self) -> None:
        """No answer came, or its body broke off, and not by the caller's own doing."""
        if not self._has_failed:
            self._has_failed = True
            self.answered(0, b"")

    def end(self) -> None:
        """Gives the permit back, if that is still to do."""
        if self.claim.live:
            try:
                self.claim.give_back()
            except Error:
                self.claim.abandon()
