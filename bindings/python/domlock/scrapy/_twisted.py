# SPDX-License-Identifier: MIT
"""Waiting for a permit with Deferreds, which work on every loop that Scrapy can run on."""

from __future__ import annotations

import logging
from typing import Any

from twisted.internet.defer import Deferred
from twisted.internet.task import deferLater

from .._claim import collect
from .._crawl_delay import teach
from .._errors import Error, Full, Reason, Stale, check
from .._table import Table
from .._terms import Terms
from .._visit import Visit
from .._wait import Wait

logger = logging.getLogger("domlock.scrapy")


class Download(Visit):
    __slots__ = ()

    @property
    def host(self) -> str:
        return str(self._claim.targets[0])

    @property
    def waited(self) -> float:
        return float(self._claim.result.waited_ns / 1e9)

    def take_on(self, reactor: Any) -> Deferred[None]:
        """Cancelling the Deferred leaves the line."""
        claim = self._claim
        deferred: Deferred[None] = Deferred(lambda _: claim.abandon())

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

    def end(self) -> None:
        try:
            self._claim.give_back()
        except Stale:
            logger.warning("The permit for %s was revoked during its download", self.host)
        except Error:
            self._claim.abandon()


class _ReactorWait(Wait):
    __slots__ = ("_reactor",)

    def __init__(self, table: Table, terms: Terms, reactor: Any) -> None:
        super().__init__(table, terms)
        self._reactor = reactor

    async def download(self, host: str) -> Download:
        download = Download(self.table._member(), host, None, self.terms.priority, 1, self._left())
        await download.take_on(self._reactor)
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
