# SPDX-License-Identifier: MIT
# mypy: disable-error-code=import
"""What becomes of each request: it goes, it fails, or a closing spider has it back.

A request comes from the scheduler, or else directly through engine.download(), as robots.txt and a
pipeline's files do. A closing spider sends no more of the first kind, but finishes the second.
"""

from __future__ import annotations

import logging
import weakref

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response
from scrapy.http.request import NO_CALLBACK
from scrapy.utils.defer import maybe_deferred_to_future
from twisted.internet.error import DNSLookupError

from .._errors import Error, Removed, Timeout
from .._table import Table
from ._engine import Engine
from ._gate import Gate, TurnedAway
from ._options import Options, site_of
from ._reactor import running_reactor
from ._reports import Reporter
from ._robots import Robots
from ._twisted import Acquirer

logger = logging.getLogger("domlock.scrapy")

_TICK_SECONDS = 0.1
_OURS = "domlock"  # a true value for dont_retry that tells who set it


class Crawl:
    def __init__(self, crawler: Crawler, table: Table, options: Options) -> None:
        self._options = options
        self._stats = crawler.stats
        self._reactor = reactor = running_reactor()
        self._engine = engine = Engine(crawler.engine)
        self._acquirer = Acquirer(table, reactor)
        self.gate = Gate(engine, self._acquirer, reactor, crawler.stats, options.timeout)
        self._robots = Robots(crawler, engine, reactor, options.max_crawl_delay)
        self._reporter = Reporter(table, options, crawler.stats)
        self._handed_back: weakref.WeakSet[Request] = weakref.WeakSet()
        self._has_turned_all_away = False
        reactor.addReader(self._acquirer)
        self._next_tick = reactor.callLater(_TICK_SECONDS, self._tick)

    def stop(self) -> None:
        self._next_tick.cancel()
        self._reactor.removeReader(self._acquirer)

    async def admit(self, request: Request) -> Request | None:
        """Returns None once the request has a permit, or else a request to take its place."""
        if request.meta.get("dont_retry") == _OURS:  # the spider is trying it again itself
            del request.meta["dont_retry"]
        try:
            await self._robots.check(request)
            if self._engine.closing and not self._is_direct(request):
                raise TurnedAway
            with self._robots.waiting(request):
                await self._take_turn(request)
            if (download := self.gate.download_of(request)) and download.lacks_address:
                raise DNSLookupError(f"the rules need the address of {download.host}")
            return None
        except TurnedAway:
            if self._robots.fetched_by(request):
                raise IgnoreRequest("the spider closed while robots.txt waited") from None
        except Removed as error:
            if self._engine.close_spider("domlock_table_removed"):
                logger.error("Closing the spider: %s", error.strerror)
            if self._is_direct(request):
                raise IgnoreRequest(error.strerror) from error
        except Error as error:
            if isinstance(error, Timeout):
                self._stats.inc_value("domlock/timeouts")
            # It is an OSError, which Scrapy would retry.
            request.meta["dont_retry"] = request.meta.get("dont_retry") or _OURS
            raise
        return self._hand_back(request)

    def end(self, request: Request, outcome: Response | Exception) -> None:
        """Reports before it releases, so that nobody has the permit in between."""
        download = self.gate.download_of(request)
        try:
            if download and isinstance(outcome, Exception):
                self._reporter.failed(download, request, outcome)
            elif download:
                self._reporter.answered(download, outcome)
            if download and (verdict := self._reporter.verdict_on(download.host)):
                self.gate.fail_waiting(download.host, verdict)
        finally:
            self.gate.leave(request)

    async def _take_turn(self, request: Request) -> None:
        host, netloc = site_of(request)
        if verdict := self._reporter.verdict_on(host):
            raise verdict
        turn = self.gate.enter(request, host, self._options.priority_of(request),
                               self._robots.crawl_delay(request, netloc))
        self._make_room()
        try:
            await maybe_deferred_to_future(turn)
        except TurnedAway:
            # A pipeline's file goes on waiting. A robots.txt may be only for pages that will not.
            if not self._is_direct(request) or self._robots.fetched_by(request):
                raise
            await self._take_turn(request)
        finally:
            self._make_room()

    def _is_direct(self, request: Request) -> bool:
        """With no scheduler to go to, a request that is handed back comes straight here again."""
        return request.callback is NO_CALLBACK or request in self._handed_back

    def _hand_back(self, request: Request) -> Request:
        """Returns a request to the scheduler of a closing spider, so that JOBDIR keeps it."""
        again = request.replace(dont_filter=True)
        self._handed_back.add(again)
        return again

    def _make_room(self) -> None:
        """Lets the engine take other requests in place of those that wait."""
        waiting = len(self.gate.waiting) + self._robots.held_up
        self._engine.discount(min(waiting, self._options.max_waiting))

    def _find_held_up(self) -> None:
        if self._robots.find_held_up(self._engine.active, self.gate.waiting):
            self._make_room()
            self._reactor.callLater(0, self._find_held_up)  # the engine may bring more

    def _tick(self) -> None:
        self._next_tick = self._reactor.callLater(_TICK_SECONDS, self._tick)
        if self._engine.closing and not self._has_turned_all_away:
            self._has_turned_all_away = True
            self.gate.timeout = self._options.close_timeout
            self.gate.turn_all_away()
        self.gate.release_strays()
        self.gate.look_again()  # a slot's limit can change, or a request leave it, unannounced
        self._robots.forget_missed()
        self._find_held_up()
