# SPDX-License-Identifier: MIT
"""All the waiting that comes before one request, under one deadline, in a thread or on a loop.

What the adapters share is written once, as coroutines that wait only through a Wait. Those of a
BlockingWait never suspend, so finish() runs them with no event loop.
"""

from __future__ import annotations

import asyncio
import concurrent.futures
import contextlib
import errno
import socket
import time
from collections.abc import Coroutine, Sequence
from concurrent.futures import Future
from typing import Any, TypeVar, cast

from ._claim import Claim
from ._errors import Reason, Refused, Timeout
from ._permit import Permit
from ._table import Table
from ._terms import Terms
from ._visit import Visit

T = TypeVar("T")

_DAY = 86400  # a lock cannot be given an infinite timeout


def finish(coroutine: Coroutine[Any, Any, T]) -> T:
    try:
        coroutine.send(None)
    except StopIteration as end:
        result: T = end.value
        return result
    raise AssertionError("a blocking wait was suspended")


def addresses_in(found: Sequence[Any]) -> list[str]:
    """Of what getaddrinfo() returned."""
    return [address[0] for *_, address in found]


class Wait:
    """For asyncio."""

    __slots__ = ("table", "terms", "_start")

    def __init__(self, table: Table, terms: Terms) -> None:
        self.table = table
        self.terms = terms
        self._start = time.monotonic()

    async def visit(self, url: str, addresses: Sequence[str] | None, cost: int) -> Visit:
        permit = await self._acquire([url] * len(addresses or [url]), addresses, cost)
        return Visit.taking_over(cast(Claim, permit._claim))  # only acquire() makes another kind

    async def _acquire(self, urls: list[str], addresses: Sequence[str] | None, cost: int) -> Permit:
        return await self.table.acquire_all_async(
            urls, self._left(), priority=self.terms.priority, wait_for_room=True, cost=cost,
            addresses=addresses)

    async def look_up(self, host: str) -> list[str]:
        return addresses_in(
            await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM))

    async def _sleep(self, seconds: float) -> None:
        await asyncio.sleep(seconds)

    async def _watch(self, future: Future[None], seconds: float) -> None:
        with contextlib.suppress(asyncio.TimeoutError):
            await asyncio.wait_for(asyncio.wrap_future(future), seconds)

    async def linger(self, reason: Reason, cause: str) -> None:
        """Waits a little for what gives no signal: the longer it has been, the longer."""
        waited = self._require_time(reason, cause)
        await self._sleep(min(0.002 + waited / 8, self._left() or 1, 1))

    async def until(self, future: Future[None], cause: str) -> None:
        """The future must be running, so that a waiter who gives up cannot cancel it."""
        while not future.done():
            self._require_time(Reason.BUSY, cause)
            await self._watch(future, min(self._left() or _DAY, _DAY))

    def _require_time(self, reason: Reason, cause: str) -> float:
        """Returns the time waited, unless it has run out."""
        waited, timeout = time.monotonic() - self._start, self.terms.wait_timeout
        if timeout is not None and waited >= timeout:
            error = Timeout(errno.ETIMEDOUT, cause) if timeout else Refused(errno.EAGAIN, cause)
            error.reason = reason
            raise error
        return waited

    def _left(self) -> float | None:
        """Never 0 unless the caller said so, since that is a try and does not raise Timeout."""
        timeout = self.terms.wait_timeout
        return timeout and max(self._start + timeout - time.monotonic(), 1e-9)


class BlockingWait(Wait):
    __slots__ = ()

    async def _acquire(self, urls: list[str], addresses: Sequence[str] | None, cost: int) -> Permit:
        return self.table.acquire_all(
            urls, self._left(), priority=self.terms.priority, wait_for_room=True, cost=cost,
            addresses=addresses)

    async def look_up(self, host: str) -> list[str]:
        return addresses_in(socket.getaddrinfo(host, None, type=socket.SOCK_STREAM))

    async def _sleep(self, seconds: float) -> None:
        time.sleep(seconds)

    async def _watch(self, future: Future[None], seconds: float) -> None:
        with contextlib.suppress(concurrent.futures.TimeoutError):
            future.result(seconds)
