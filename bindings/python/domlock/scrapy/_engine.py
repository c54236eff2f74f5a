# SPDX-License-Identifier: MIT
# mypy: disable-error-code=import
"""All that the middleware needs from Scrapy beyond its documented interface."""

from __future__ import annotations

import math
import time
from collections.abc import Collection
from typing import Any

from scrapy import Request
from scrapy.utils.defer import deferred_from_coro

# The engine keeps CONCURRENT_REQUESTS filled from the sites that are free, so a request whose
# turn has come must be able to go beyond it, or it would never go. This bounds by how much.
_HEADROOM = 2


def _since(moment: float) -> float:
    """Scrapy's slots read the wall clock in some versions and the monotonic one in others."""
    return min(abs(time.time() - moment), abs(time.monotonic() - moment))


def _longest_delay(slot: Any) -> float:
    """The most that a slot could draw. Its `jitter` replaces `randomize_delay` in Scrapy 2.19."""
    jitter = slot.jitter if hasattr(slot, "jitter") else 0.5 * bool(slot.randomize_delay)
    return float(slot.delay * (1 + jitter))


class Engine:
    def __init__(self, engine: Any) -> None:
        self._engine = engine
        self._downloader = engine.downloader
        self._concurrency: int = self._downloader.total_concurrency  # 0: no limit
        self._is_told_to_close = False
        # The handlers that need no reactor have a pool of CONCURRENT_REQUESTS connections. A
        # download beyond that would queue there with its permit, so headroom is found within it.
        self._is_pooled = any(hasattr(handler, "_pool_size_total")
                              for handler in self._downloader.handlers._handlers.values())
        self.max_downloads = self._concurrency * (1 if self._is_pooled else _HEADROOM) or math.inf

    @property
    def _slot(self) -> Any:
        return self._engine._slot if hasattr(self._engine, "_slot") else self._engine.slot

    @property
    def closing(self) -> bool:
        """No signal tells: spider_closed comes only once every request has left the downloader."""
        return self._slot is None or self._slot.closing is not None

    @property
    def active(self) -> set[Request]:
        """The requests anywhere in the downloader, its middlewares included."""
        active: set[Request] = self._downloader.active
        return active

    def middleware(self, kind: type) -> Any:
        """The downloader middleware of this class, or None if there is none or it is off."""
        return next((each for each in self._downloader.middleware.middlewares
                     if isinstance(each, kind)), None)

    def close_spider(self, reason: str) -> bool:
        """Whether this call is the one that closes it. One that is still opening cannot be."""
        if self._is_told_to_close or self.closing or not self._engine.running:
            return False
        self._is_told_to_close = True  # on asyncio, `closing` follows only later
        if hasattr(self._engine, "close_spider_async"):
            deferred_from_coro(self._engine.close_spider_async(reason=reason))
        else:
            self._engine.close_spider(self._engine.spider, reason)
        return True

    def discount(self, count: int) -> None:
        """Keeps `count` of the active requests from counting against CONCURRENT_REQUESTS."""
        if not self._concurrency:
            return
        if self._is_pooled:
            count -= min(count, self._concurrency // _HEADROOM)
        before = self._downloader.total_concurrency
        self._downloader.total_concurrency = self._concurrency + count
        if self._concurrency + count > before and not self.closing:
            self._slot.nextcall.schedule()

    def slot_key(self, request: Request) -> str:
        if hasattr(self._downloader, "get_slot_key"):
            return str(self._downloader.get_slot_key(request))
        return str(self._downloader._get_slot_key(request, None))

    def slot_wait(self, key: str, sent: Collection[Request]) -> float:
        """How long a request could sit in this download slot; infinite until a download moves.

        `sent` are the requests let through for it, which may not have reached it yet.
        """
        slot = self._downloader.slots.get(key)
        if slot is None:
            return math.inf if sent else 0
        if len(slot.active) >= slot.concurrency or not slot.active.issuperset(sent):
            return math.inf
        return max(0, _longest_delay(slot) - _since(slot.lastseen))
