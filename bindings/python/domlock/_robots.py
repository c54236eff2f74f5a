# SPDX-License-Identifier: MIT
"""Obeying robots.txt as RFC 9309 has it: when it is fetched, by whom, and how long it holds."""

from __future__ import annotations

import errno
import os
import re
import socket
import time
import warnings
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from typing import NamedTuple
from urllib.parse import urljoin, urlsplit

from . import _crawl_delay
from ._addresses import begin_visit
from ._errors import Disallowed, Full, Reason, invalid
from ._page import Page
from ._recent import Recent
from ._robots_rules import Rules
from ._robots_store import Copy, default_root, store_at
from ._visit import Visit
from ._wait import Wait

KEEP_SECONDS = 86400
KEEP_TROUBLE_SECONDS = 60
FETCHER_SECONDS = 60  # for which another process, which may be stopped, is waited for
_MAX_REDIRECTS = 5
_PORTS = {"http": 80, "https": 443}

# Sends one GET, follows no redirect, and reports to the visit. The caller ends the visit.
Fetch = Callable[[str, Visit], Awaitable[Page]]


def _seconds_left(copy: Copy) -> float:
    """0 if it is too old, or if the clock has been set back since."""
    age, keep = time.time() - copy.fetched, KEEP_TROUBLE_SECONDS if copy.trouble else KEEP_SECONDS
    return keep - age if 0 <= age < keep else 0


def _origin(url: str) -> str | None:
    """None where robots.txt has no say: over other schemes, and over itself."""
    try:
        parts = urlsplit(url)
        host, port, usual = parts.hostname, parts.port, _PORTS.get(parts.scheme)
    except ValueError as cause:
        raise invalid(f"{url!r} is not a usable URL: {cause}") from None
    if not host or not usual or (parts.path == "/robots.txt" and not parts.query):
        return None
    host = f"[{host}]" if ":" in host else host
    return f"{parts.scheme}://{host}" + ("" if port in (None, usual) else f":{port}")


def _copy_of(origin: str, page: Page) -> Copy:
    if 200 <= page.status < 300:
        return Copy(origin, time.time(), page.text())
    if 300 <= page.status < 500 and page.status != 429:
        return Copy(origin, time.time())
    return Copy(origin, time.time(), trouble=f"it answered {page.status}")


def _unreachable(origin: str, cause: Exception) -> Copy:
    """The error's own words are left out: they are shared, and may hold a proxy's password."""
    return Copy(origin, time.time(), trouble=f"fetching it failed with {type(cause).__name__}")


def _next_hop(url: str, page: Page) -> str | None:
    if not 300 <= page.status < 400 or not page.location:
        return None
    try:
        hop = urljoin(url, page.location)
    except ValueError:
        return None
    return hop if urlsplit(hop).scheme in _PORTS else None


class _Known(NamedTuple):
    copy: Copy
    rules: Rules


_parsed: Recent[tuple[object, str, str], _Known] = Recent(4 << 20)  # bytes of their texts
_obtaining: dict[tuple[object, str], Future[None]] = {}
os.register_at_fork(after_in_child=_obtaining.clear)


class Robots:
    def __init__(self, agent: str, max_crawl_delay: float) -> None:
        if not isinstance(agent, str) or not re.search(r"\w", agent):
            raise invalid(f"robots must be the crawler's name, such as 'mybot', not {agent!r}")
        self._agent = agent
        self._cap = _crawl_delay.checked_cap(max_crawl_delay, "max_crawl_delay")
        self._root = default_root()
        store_at(self._root)

    async def obey(self, url: str, fetch: Fetch, wait: Wait) -> None:
        """Raises Disallowed, or sees to it that the table knows the host's Crawl-delay."""
        origin = _origin(url)
        if origin is None:
            return
        known = self._known(origin) or await self._obtain(origin, fetch, wait)
        if known.copy.trouble or not known.rules.allow(url):
            raise self._refusal(url, known.copy)
        while not self._teach(known, wait):
            await wait.linger(Reason.FULL, f"the table has no room for the delay of {origin}")

    def _refusal(self, url: str, copy: Copy) -> Disallowed:
        path = urlsplit(url)._replace(scheme="", netloc="", fragment="").geturl() or "/"
        error = Disallowed(errno.EACCES, f"{copy.origin}/robots.txt " + (
            f"allows nothing for now, since {copy.trouble}" if copy.trouble
            else f"disallows {path!r} for {self._agent!r}"))
        error.url = url
        error.retry_after = _seconds_left(copy) if copy.trouble else None
        return error

    def _teach(self, known: _Known, wait: Wait) -> bool:
        """False if the table has no room."""
        copy, rules = known
        delay = _crawl_delay.capped(rules.crawl_delay, self._cap)
        try:
            if delay:
                _crawl_delay.teach(wait.table, copy.origin, delay, max(_seconds_left(copy), delay))
        except Full:
            return False
        return True

    def _known(self, origin: str) -> _Known | None:
        known = _parsed.get((self._root, self._agent, origin))
        if known and _seconds_left(known.copy):
            return known
        copy = store_at(self._root).load(origin)
        return self._remember(copy) if copy and _seconds_left(copy) else None

    def _remember(self, copy: Copy) -> _Known:
        known = _Known(copy, Rules(self._agent, copy.text))
        _parsed.put((self._root, self._agent, copy.origin), known, len(copy.text) + 256)
        return known

    def _keep(self, copy: Copy) -> _Known:
        known = self._remember(copy)
        try:
            store_at(self._root).save(copy)
        except OSError as error:
            warnings.warn(f"cannot keep robots.txt in {str(self._root)!r}, so each process fetches "
                          f"its own: {error.strerror}", RuntimeWarning)
        return known

    async def _obtain(self, origin: str, fetch: Fetch, wait: Wait) -> _Known:
        """One request goes on for the whole process, and the others sleep until it is done."""
        key, mine = (self._root, origin), Future[None]()
        mine.set_running_or_notify_cancel()
        try:
            while (first := _obtaining.setdefault(key, mine)) is not mine:
                await wait.until(first, f"{origin}/robots.txt is still being fetched")
                if known := self._known(origin):
                    return known
            return await self._obtain_in_turn(origin, fetch, wait)
        finally:
            if _obtaining.get(key) is mine:
                del _obtaining[key]
                mine.set_result(None)

    async def _obtain_in_turn(self, origin: str, fetch: Fetch, wait: Wait) -> _Known:
        store, patience = store_at(self._root), time.monotonic() + FETCHER_SECONDS
        try:
            while True:
                is_ours = store.try_lock(origin) or time.monotonic() >= patience
                if known := self._known(origin):
                    return known
                if is_ours:
                    return await self._download(origin, fetch, wait)
                await wait.linger(Reason.BUSY, f"{origin}/robots.txt is still being fetched")
        finally:
            store.unlock(origin)

    async def _download(self, origin: str, fetch: Fetch, wait: Wait) -> _Known:
        url, hops = f"{origin}/robots.txt", 0
        while True:
            try:
                visit = await begin_visit(url, wait, 1)
            except (socket.gaierror, ValueError) as error:
                if not hops:  # the caller's own URL is at fault
                    raise
                return self._keep(_unreachable(origin, error))
            with visit.kept():
                if known := self._known(origin):  # from a process that had tired of waiting
                    return known
                try:
                    page = await fetch(url, visit)
                except Exception as error:
                    if not visit.is_reported:  # such as a dead proxy, which others may not use
                        raise
                    return self._keep(_unreachable(origin, error))
                hop = _next_hop(url, page)
                if not hop or hops == _MAX_REDIRECTS:
                    known = self._keep(_copy_of(origin, page))
                    self._teach(known, wait)  # under the permit, to space the first page
                    return known
            url, hops = hop, hops + 1
