# SPDX-License-Identifier: MIT
# mypy: disable-error-code=import
"""The requests that wait for a permit, and those that have one.

Requests wait in one line for each host and priority, and only a line's first asks for a permit. It
asks when Scrapy would send it at once: a request that sat in a download slot after its grant would
keep the permit idle, and reach the site too close to the next process's.
"""

from __future__ import annotations

import copy
import heapq
import itertools
import math
from collections import deque
from dataclasses import dataclass, field
from typing import Any

from scrapy import Request
from scrapy.statscollectors import StatsCollector
from twisted.internet.defer import CancelledError, Deferred, ensureDeferred
from twisted.internet.task import deferLater

from .._convert import Priority
from .._terms import Terms
from ._engine import Engine
from ._twisted import Acquirer, Download


class TurnedAway(Exception):
    """The spider began to close while the request waited."""


@dataclass
class _Line:
    host: str
    slot: str
    priority: Priority
    crawl_delay: float = 0
    # A heap of (-Request.priority, arrival, request, its turn).
    requests: list[tuple[int, int, Request, Deferred[None]]] = field(default_factory=list)
    server: Deferred[None] | None = None
    failure: Exception = field(default_factory=TurnedAway)  # for its requests, if it is cancelled


class Gate:
    def __init__(self, engine: Engine, acquirer: Acquirer, reactor: Any, stats: StatsCollector,
                 timeout: float | None) -> None:
        self.waiting: set[Request] = set()
        self.timeout = timeout
        self._engine = engine
        self._acquirer = acquirer
        self._reactor = reactor
        self._stats = stats
        self._arrivals = itertools.count()
        self._lines: dict[tuple[str, str, Priority], _Line] = {}
        self._held: dict[Request, tuple[Download, str]] = {}  # with the request's slot
        # The lines that wait for room in a download slot, or under None in the whole downloader.
        self._stalled: dict[str | None, deque[Deferred[None]]] = {}

    def enter(self, request: Request, host: str, priority: Priority,
              crawl_delay: float) -> Deferred[None]:
        """Fires once the request has a permit. Fails with TurnedAway, or the table's error."""
        self.leave(request)  # a later middleware may have sent it round again
        key = host, self._engine.slot_key(request), priority
        is_new = key not in self._lines
        line = self._lines.setdefault(key, _Line(*key))
        line.crawl_delay = max(line.crawl_delay, crawl_delay)
        turn: Deferred[None] = Deferred()
        heapq.heappush(line.requests, (-request.priority, next(self._arrivals), request, turn))
        self.waiting.add(request)
        if is_new:
            line.server = ensureDeferred(self._serve(line))
        return turn

    def download_of(self, request: Request) -> Download | None:
        return self._held[request][0] if request in self._held else None

    def leave(self, request: Request) -> None:
        """Gives back the request's permit, if it has one."""
        if request in self._held:
            download, _ = self._held.pop(request)
            download.end()
            self.look_again()

    def release_strays(self) -> None:
        """No hook hears of a request that a later middleware swaps for another."""
        for request in self._held.keys() - self._engine.active:
            self.leave(request)

    def look_again(self) -> None:
        """A download has started or ended, as Scrapy will have noted by the reactor's next turn."""
        if self._stalled:
            self._reactor.callLater(0, self._wake_stalled)

    def turn_all_away(self) -> None:
        for line in list(self._lines.values()):
            if line.server:
                line.server.cancel()

    def fail_waiting(self, host: str, error: Exception) -> None:
        for line in [line for line in self._lines.values() if line.host == host]:
            line.failure = error
            if line.server:
                line.server.cancel()

    def _wake_stalled(self) -> None:
        for place, lines in list(self._stalled.items()):
            while lines and self._wait_for_room(place) < math.inf:
                lines.popleft().callback(None)
            if not lines:
                del self._stalled[place]

    def _wait_for_room(self, place: str | None) -> float:
        if place is None:
            return math.inf if len(self._held) >= self._engine.max_downloads else 0
        sent = [request for request, (_, slot) in self._held.items() if slot == place]
        return self._engine.slot_wait(place, sent)

    def _obstacle(self, line: _Line) -> Deferred[None] | None:
        """What to wait for if Scrapy would not send the line's next request at once."""
        for place in None, line.slot:
            wait = self._wait_for_room(place)
            if wait == math.inf:
                room: Deferred[None] = Deferred()
                self._stalled.setdefault(place, deque()).append(room)
                return room
            if wait:
                return deferLater(self._reactor, wait)
        return None

    async def _acquire(self, line: _Line) -> Download:
        terms = Terms(line.priority, wait_timeout=self.timeout)
        download = await self._acquirer.acquire(line.host, terms, line.crawl_delay)
        self._stats.inc_value("domlock/permits")
        if download.waited:
            self._stats.inc_value("domlock/waits")
            self._stats.inc_value("domlock/wait_seconds", download.waited)
            self._stats.max_value("domlock/max_wait_seconds", download.waited)
        return download

    async def _download_for(self, line: _Line) -> Download:
        while True:
            obstacle = self._obstacle(line)
            if obstacle is None:
                download = await self._acquire(line)
                obstacle = self._obstacle(line)
                if obstacle is None:
                    return download
                download.end()  # other lines took the room meanwhile
            await obstacle

    async def _serve(self, line: _Line) -> None:
        try:
            while line.requests:
                download = await self._download_for(line)
                _, _, request, turn = heapq.heappop(line.requests)
                self.waiting.discard(request)
                self._held[request] = download, line.slot
                turn.callback(None)
        except CancelledError:
            pass
        except Exception as error:
            line.failure = error
        del self._lines[line.host, line.slot, line.priority]
        for _, _, request, turn in sorted(line.requests):
            self.waiting.discard(request)
            turn.errback(copy.copy(line.failure))  # a shared one would gather every traceback
