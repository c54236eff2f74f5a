# SPDX-License-Identifier: MIT
"""Waiting on an asyncio loop: one reader for each loop and table, however many tasks wait."""

from __future__ import annotations

import asyncio
import functools
import os
import weakref
from collections.abc import Callable, Coroutine, Generator
from typing import Any

from . import _errors
from ._claim import Claim, collect
from ._member import Membership
from ._permit import Permit


class _Reader:
    """Only its loop keeps a reader alive, and through it the waiting tasks.

    So a task that nobody else refers to goes on waiting, while those of a loop that was closed
    under them are garbage-collected and leave the line.
    """

    def __init__(self, loop: asyncio.AbstractEventLoop, member: Membership) -> None:
        self._loop = loop
        self._member = member
        self._futures: set[asyncio.Future[None]] = set()
        # A copy, because another thread may close the table while the loop polls it.
        self._fd = os.dup(_errors.check(member.lib.domlock_fd(member.handle)))
        weakref.finalize(self, os.close, self._fd)

    def add(self, future: asyncio.Future[None]) -> None:
        if not self._futures:
            self._loop.add_reader(self._fd, self._read)
        self._futures.add(future)

    def discard(self, future: asyncio.Future[None]) -> None:
        self._futures.discard(future)
        # A forked child shares the loop's epoll instance, and would remove the parent's reader.
        if not self._futures and not self._member.inherited:
            self._loop.remove_reader(self._fd)

    def _read(self) -> None:
        collect(self._member)


# By the ids of a loop and a member, which a reader keeps alive.
_readers: weakref.WeakValueDictionary[tuple[int, int], _Reader] = weakref.WeakValueDictionary()


def _resolve(future: asyncio.Future[None]) -> None:
    if not future.done():
        future.set_result(None)


def _wake(waiter: weakref.ref[asyncio.Future[None]], claim: Claim) -> None:
    if future := waiter():
        try:
            future.get_loop().call_soon_threadsafe(_resolve, future)
        except RuntimeError:  # the loop is closed, so the task will never take its permit
            claim.abandon()


async def _wait(claim: Claim) -> None:
    loop = asyncio.get_running_loop()
    key = id(loop), id(claim.member)
    reader = _readers.get(key) or _readers.setdefault(key, _Reader(loop, claim.member))
    future = loop.create_future()
    try:
        reader.add(future)
        claim.submit(functools.partial(_wake, weakref.ref(future), claim))
        await future
    finally:
        reader.discard(future)


async def _acquire(make_claim: Callable[[], Claim]) -> Permit:
    claim = make_claim()
    permit = Permit(claim)
    claim.record(permit)
    try:
        if not claim.settle_at_once():
            await _wait(claim)
        claim.conclude()
        return permit
    except BaseException:
        claim.abandon()
        raise


class PendingPermit(Coroutine[Any, Any, Permit]):
    """A coroutine that returns a Permit, and that `async with` takes too."""

    def __init__(self, make_claim: Callable[[], Claim]) -> None:
        self._coroutine = _acquire(make_claim)

    def send(self, value: Any) -> Any:
        return self._coroutine.send(value)

    def throw(self, *error: Any) -> Any:
        return self._coroutine.throw(*error)

    def close(self) -> None:
        self._coroutine.close()

    def __await__(self) -> Generator[Any, None, Permit]:
        return self._coroutine.__await__()

    async def __aenter__(self) -> Permit:
        self._permit = await self._coroutine
        return self._permit

    async def __aexit__(self, raised: type[BaseException] | None, *_: object) -> None:
        self._permit.__exit__(raised)
