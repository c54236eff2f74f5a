# SPDX-License-Identifier: MIT
"""Asking for a permit under `ip:` rules, which need the host looked up."""

from __future__ import annotations

import socket
import time
from urllib.parse import urlsplit

from . import _native
from ._recent import Recent
from ._visit import Visit
from ._wait import Wait

_KEEP_SECONDS = 60

_known: Recent[str, tuple[float, list[str]]] = Recent(4096)


async def addresses_of(host: str, wait: Wait) -> list[str]:
    """All of them, since the client looks the host up for itself and may use any."""
    until, addresses = _known.get(host) or (0, [])
    if until <= time.monotonic():
        found = {address.partition("%")[0] for address in await wait.look_up(host)}
        addresses = sorted(found, key=lambda address: (":" in address, address))[:_native.ALL_MAX]
        _known.put(host, (time.monotonic() + _KEEP_SECONDS, addresses))
    return addresses


async def begin_visit(url: str, wait: Wait, cost: int) -> Visit:
    """Raises socket.gaierror if the rules need an address and the host has none."""
    if not wait.table.needs_addresses():
        return await wait.visit(url, None, cost)
    try:
        addresses = await addresses_of(urlsplit(url).hostname or "", wait)
    except socket.gaierror:
        # In its turn, as the client would have failed, so that it counts towards a dead site.
        visit = await wait.visit(url, None, cost)
        visit.failed()
        visit.end()
        raise
    return await wait.visit(url, addresses, cost)
