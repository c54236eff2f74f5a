# SPDX-License-Identifier: MIT
"""Looking a host up as Scrapy will, so that DNS_RESOLVER and its cache count."""

from __future__ import annotations

import asyncio
import socket
import sys
from typing import Any

from twisted.internet.defer import Deferred

from .._wait import addresses_in


class _Receiver:
    """To the resolver it is an IResolutionReceiver."""

    def __init__(self) -> None:
        self.done: Deferred[list[str]] = Deferred()
        self._addresses: list[str] = []

    def resolutionBegan(self, resolution: object) -> None:
        pass

    def addressResolved(self, address: Any) -> None:
        self._addresses.append(address.host)

    def resolutionComplete(self) -> None:
        self.done.callback(self._addresses)


async def look_up(host: str) -> list[str]:
    """Raises socket.gaierror if the host has no address."""
    reactor: Any = sys.modules.get("twisted.internet.reactor")  # an import would install one
    if reactor is None:
        return addresses_in(await Deferred.fromFuture(asyncio.ensure_future(
            asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM))))
    receiver = _Receiver()
    reactor.nameResolver.resolveHostName(receiver, host)
    if addresses := await receiver.done:
        return addresses
    raise socket.gaierror(socket.EAI_NONAME, f"{host} has no address")
