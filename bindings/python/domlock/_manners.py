# SPDX-License-Identifier: MIT
"""What every adapter does before a request goes on the wire."""

from __future__ import annotations

import asyncio
import contextlib
import os
import weakref
from typing import TYPE_CHECKING, Union

from . import _open
from ._addresses import begin_visit
from ._convert import Priority, to_bytes
from ._crawl_delay import DEFAULT_CAP
from ._errors import Removed
from ._table import Table
from ._terms import Terms, overriding
from ._visit import Trier, Visit
from ._wait import BlockingWait, Wait, finish

if TYPE_CHECKING:
    from ._robots import Fetch, Robots

TableOrName = Union[Table, str, "os.PathLike[str]", None]

# Clients that are given no open table share one, so that a thousand of them are one member.
_tables: weakref.WeakValueDictionary[bytes, Table] = weakref.WeakValueDictionary()


def _join(table: TableOrName) -> Table:
    if isinstance(table, Table):
        return table
    name = _open.locate(table)
    if shared := _tables.get(name):
        with contextlib.suppress(Removed):
            shared.needs_addresses()  # any call would tell
            return shared
    _tables[name] = shared = _open.open(table)
    return shared


class Manners:
    """A client's table and options. The keywords are those that every adapter takes."""

    def __init__(self, table: TableOrName = None, *, robots: str | None = None,
                 max_crawl_delay: float = DEFAULT_CAP, priority: Priority | None = None,
                 cost: int = 1, wait_timeout: float | None = None) -> None:
        self._terms = Terms(priority, cost, wait_timeout).checked()
        self._robots: Robots | None = None
        if robots is not None:
            from . import _robots  # only now, since it needs Protego

            self._robots = _robots.Robots(robots, max_crawl_delay)
        self._table = _join(table)
        self._triers: list[Trier] = []  # those that no thread is using

    async def begin(self, url: str, fetch: Fetch) -> Visit:
        """Waits until the URL may be requested. `fetch` is called if robots.txt is needed.

        Raises domlock.Error, or socket.gaierror if the rules need an address that the host lacks.
        """
        asyncio.get_running_loop()  # so that another kind of loop fails now, not under load
        if not self._robots and (visit := self._at_once(url)):
            return visit
        return await self._begin(url, fetch, Wait(self._table, self._terms.here()))

    def begin_blocking(self, url: str, fetch: Fetch) -> Visit:
        """The same in a thread. `fetch` blocks too, and awaits nothing."""
        if not self._robots and (visit := self._at_once(url)):
            return visit
        return finish(self._begin(url, fetch, BlockingWait(self._table, self._terms.here())))

    def _at_once(self, url: str) -> Visit | None:
        """The short way, for a request on the client's terms that finds its permit free."""
        member = self._table._member()
        if (overriding.get() or member.closing
                or member.quick_needs_addresses(member.handle_or_none)):
            return None
        try:
            trier = self._triers.pop()
        except IndexError:
            trier = Trier(self._terms.priority, self._terms.cost or 1)
        visit = trier.visit(member, to_bytes(url))
        self._triers.append(trier)
        return visit

    def __getstate__(self) -> dict[str, object]:
        return {**vars(self), "_triers": []}

    async def _begin(self, url: str, fetch: Fetch, wait: Wait) -> Visit:
        if self._robots:
            await self._robots.obey(url, fetch, wait)
            if visit := self._at_once(url):
                return visit
        return await begin_visit(url, wait, wait.terms.cost or 1)
