# SPDX-License-Identifier: MIT
"""The event loop that Scrapy runs on: asyncio's, with or without a reactor, or Twisted's own."""

from __future__ import annotations

import asyncio
from typing import Any


class _Asyncio:
    """As much of a reactor as this package uses. Deferreds themselves need none."""

    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self._loop = loop
        self.callLater = loop.call_later
        self.callFromThread = loop.call_soon_threadsafe

    def addReader(self, reader: Any) -> None:
        self._loop.add_reader(reader.fileno(), reader.doRead)

    def removeReader(self, reader: Any) -> None:
        self._loop.remove_reader(reader.fileno())


def running_reactor() -> Any:
    """Call it no sooner than a download: the import installs a reactor, if Scrapy has not."""
    try:
        return _Asyncio(asyncio.get_running_loop())
    except RuntimeError:
        from twisted.internet import reactor

        return reactor
