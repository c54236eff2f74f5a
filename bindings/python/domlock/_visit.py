# SPDX-License-Identifier: MIT
"""One request on the wire, from the grant of its permit to the end of its body."""

from __future__ import annotations

import socket
import time
from urllib.parse import urlsplit

from . import _native
from ._errors import Closed, Full, Removed
from ._permit import Permit
from ._recent import Recent
from ._wait import Wait

_ADDRESS_SECONDS = 60
_LONGEST_HEADER = 1024  # of those that are kept from a head that is too long

_addresses: Recent[str, tuple[float, list[str]]] = Recent(4096)


class Visit:
    """No call here raises on the table's account: the caller has its answer, or its own error.

    If the table is gone, the next request is told.
    """

    __slots__ = ("_permit", "_has_failed")

    def __init__(self, permit: Permit) -> None:
        self._permit = permit
        self._has_failed = False

    def answered(self, status: int, head: str | bytes) -> None:
        """`head` has a line for each header. Call it before the body, so that a 429 acts now."""
        if len(head) > _native.HEADERS_MAX:
            lines = (head.encode("latin-1", "replace") if isinstance(head, str) else head)
            head = b"\n".join(line for line in lines.split(b"\n") if len(line) <= _LONGEST_HEADER)
        try:
            self._permit.report(status if 100 <= status <= 999 else 0, head[:_native.HEADERS_MAX])
        except (Closed, Full, Removed):
            pass

    def failed(self) -> None:
        """No answer came, or its body broke off, and not by the caller's own doing."""
        if not self._has_failed:
            self._has_failed = True
            self.answered(0, b"")

    def end(self) -> None:
        """Gives the permit back, if that is still to do."""
        claim = self._permit._claim
        if claim.live:
            claim.abandon()


async def _addresses_of(url: str, wait: Wait) -> list[str]:
    """All of them, since the client looks the host up for itself and may use any."""
    host = urlsplit(url).hostname or ""
    until, addresses = _addresses.get(host) or (0, [])
    if until <= time.monotonic():
        found = {address[0].partition("%")[0] for *_, address in await wait.look_up(host)}
        addresses = sorted(found, key=lambda address: (":" in address, address))[:_native.ALL_MAX]
        _addresses.put(host, (time.monotonic() + _ADDRESS_SECONDS, addresses))
    return addresses


async def begin_visit(url: str, wait: Wait, cost: int) -> Visit:
    """Raises socket.gaierror if the rules need an address and the host has none."""
    if not wait.table.needs_addresses():
        return Visit(await wait.acquire((url,), None, cost))
    try:
        addresses = await _addresses_of(url, wait)
    except socket.gaierror:
        # In its turn, as the client would have failed, so that it counts towards a dead site.
        visit = Visit(await wait.acquire((url,), None, cost))
        visit.failed()
        visit.end()
        raise
    return Visit(await wait.acquire([url] * len(addresses), addresses, cost))
