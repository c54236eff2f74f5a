# SPDX-License-Identifier: MIT
"""Waiting on Twisted's reactor."""

from __future__ import annotations

from typing import Any

from twisted.internet.defer import Deferred

from .._claim import Claim, collect
from .._errors import Error, check
from .._permit import Permit
from .._request import make_request
from .._table import Table


class Acquirer:
    """Gives permits as Deferreds. To the reactor it is an IReadDescriptor."""

    def __init__(self, table: Table, reactor: Any) -> None:
        self._member = table._member()
        self._reactor = reactor
        self._fd = check(self._member.lib.domlock_fd(self._member.handle))

    def acquire(self, target: str, timeout: float | None) -> Deferred[Permit]:
        """Cancelling the Deferred leaves the line."""
        claim = Claim(self._member, (target,), timeout, make_request((target,)))
        permit = Permit(claim)
        deferred: Deferred[Permit] = Deferred(lambda _: claim.abandon())

        def fail(error: Error) -> None:
            claim.abandon()
            deferred.errback(error)

        def conclude() -> None:
            if deferred.called:
                return
            try:
                claim.conclude()
            except Error as error:
                fail(error)
            else:
                deferred.callback(permit)

        try:
            if claim.settle_at_once():
                conclude()
            else:
                claim.submit(lambda: self._reactor.callFromThread(conclude))
        except Error as error:
            fail(error)
        return deferred

    def fileno(self) -> int:
        return self._fd

    def doRead(self) -> None:
        collect(self._member)

    def connectionLost(self, reason: object) -> None:
        """The reactor is stopping. The descriptor is the table's to close."""

    def logPrefix(self) -> str:
        return "domlock"
