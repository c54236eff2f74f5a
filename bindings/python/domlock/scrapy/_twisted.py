# SPDX-License-Identifier: MIT
"""Waiting for a permit with Deferreds, which work on every loop that Scrapy can run on."""

from __future__ import annotations

import errno
import logging
from typing import Any

from twisted.internet.defer import Deferred
from twisted.internet.task import deferLater

from .._claim import Claim, collect
from .._convert import to_text
from .._crawl_delay import teach
from .._errors import Error, Full, Reason, check
from .._request import make_request
from .._table import Table
from .._terms import Terms
from .._visit import Visit
from .._wait import Wait

logger = logging.getLogger("domlock.scrapy")


class Download(Visit):
    waited = 0.0

    @property
    def host(self) -> str:
        return to_text(self._site)

    def end(self) -> int:
        code = super().end()
        if code == -errno.ESTALE:
            logger.warning("The permit for %s was revoked during its download", self.host)
        return code


def _settle(claim: Claim, reactor: Any) -> Deferred[None]:
    """Cancelling the Deferred leaves the line."""
    deferred: Deferred[None] = Deferred(lambda _: claim.abandon())
    claim.record(deferred)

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
            deferred.callback(None)

    try:
        if claim.settle_at_once():
            conclude()
        else:
            claim.submit(lambda: reactor.callFromThread(conclude))
    except Error as error:
        fail(error)
    return deferred


class _ReactorWait(Wait):
    __slots__ = ("_reactor",)

    def __init__(self, table: Table, terms: Terms, reactor: Any) -> None:
        super().__init__(table, terms)
        self._reactor = reactor

    async def download(self, host: str) -> Download:
        claim = Claim(self.table._member(), (host,), self._left(), make_request(
            (host,), priority=self.terms.priority, wait_for_room=True))
        settled = _settle(claim, self._reactor)  # it owns the claim, so it must outlast the wait
        await settled
        download = Download.taking_over(claim)
        download.waited = claim.result.waited_ns / 1e9
        return download

    async def _sleep(self, seconds: float) -> None:
        await deferLater(self._reactor, seconds)


class Acquirer:
    """To the reactor it is an IReadDescriptor."""

    def __init__(self, table: Table, reactor: Any) -> None:
        self._table = table
        self._member = table._member()
        self._reactor = reactor
        self._fd = check(self._member.lib.domlock_fd(self._member.handle))

    async def acquire(self, host: str, terms: Terms, crawl_delay: float) -> Download:
        """A full table is waited out, as a busy site is."""
        wait = _ReactorWait(self._table, terms, self._reactor)
        while crawl_delay:
            try:
                teach(self._table, host, crawl_delay)
                break
            except Full:
                await wait.linger(Reason.FULL, f"the table has no room for the delay of {host}")
        return await wait.download(host)

    def fileno(self) -> int:
        return self._fd

    def doRead(self) -> None:
        collect(self._member)

    def connectionLost(self, reason: object) -> None:
        """The reactor is stopping. The descriptor is the table's to close."""

    def logPrefix(self) -> str:
        return "domlock"
