# SPDX-License-Identifier: MIT
"""Waiting for a permit with Deferreds, which work on every loop that Scrapy can run on."""

from __future__ import annotations

import errno
import logging
import socket
from collections.abc import Sequence
from typing import Any

from twisted.internet.defer import Deferred
from twisted.internet.task import deferLater

from .._addresses import addresses_of
from .._claim import Claim, collect
from .._convert import to_text
from .._crawl_delay import teach
from .._errors import Error, Full, Reason, check
from .._request import make_request
from .._table import Table
from .._terms import Terms
from .._visit import Visit
from .._wait import Wait
from . import _resolver

logger = logging.getLogger("domlock.scrapy")


class Download(Visit):
    waited = 0.0
    lacks_address = False  # which the rules need, so the request must fail and not go

    @property
    def host(self) -> str:
        return to_text(self._site)

    def end(self) -> int:
        code = super().end()
        if code == -errno.ESTALE:
            logger.warning("The permit for %s was revoked during its download", self.host)
        return code


def _name_in(host: str) -> str | None:
    """Without the port that domlock_site may have. None for IPv6, which the table reads itself."""
    return None if host.count(":") > 1 else host.partition(":")[0]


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

    async def download(self, host: str, addresses: Sequence[str] | None = None) -> Download:
        hosts = [host] * len(addresses or [host])
        claim = Claim(self.table._member(), hosts, self._left(), make_request(
            hosts, priority=self.terms.priority, wait_for_room=True, addresses=addresses,
            all_of=bool(addresses)))
        settled = _settle(claim, self._reactor)  # it owns the claim, so it must outlast the wait
        await settled
        download = Download.taking_over(claim)
        download.waited = claim.result.waited_ns / 1e9
        return download

    async def look_up(self, host: str) -> list[str]:
        return await _resolver.look_up(host)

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
        if not self._table.needs_addresses() or not (name := _name_in(host)):
            return await wait.download(host)
        try:
            addresses = await addresses_of(name, wait)
        except socket.gaierror:
            # It fails in its turn, as Scrapy would have failed it, and the rest of its line waits.
            download = await wait.download(host)
            download.lacks_address = True
            return download
        return await wait.download(host, addresses)

    def fileno(self) -> int:
        return self._fd

    def doRead(self) -> None:
        collect(self._member)

    def connectionLost(self, reason: object) -> None:
        """The reactor is stopping. The descriptor is the table's to close."""

    def logPrefix(self) -> str:
        return "domlock"
