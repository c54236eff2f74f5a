# SPDX-License-Identifier: MIT
"""An answer to a request for robots.txt, as an adapter fetches it."""

from __future__ import annotations

import time

MAX_BYTES = 512 * 1024
TIMEOUT = 30.0  # for the connection, for each read, and for the whole body


def headers_like(agent: str | None) -> dict[str, str]:
    """Nothing else of the request that needed it: credentials must not follow a redirect."""
    return {"User-Agent": agent} if agent else {}


class Page:
    def __init__(self, status: int, location: str | None) -> None:
        self.status = status
        self.location = location
        self._body = bytearray()
        self._deadline = time.monotonic() + TIMEOUT

    def add(self, chunk: bytes) -> bool:
        """Takes more of the decoded body. False once that is enough."""
        if time.monotonic() > self._deadline:
            raise TimeoutError
        self._body += chunk
        return len(self._body) <= MAX_BYTES

    def text(self) -> str:
        body = self._body
        if len(body) > MAX_BYTES:  # half of an Allow line would allow more than the whole
            body = body[:max(body.rfind(end, 0, MAX_BYTES) for end in (b"\n", b"\r")) + 1]
        return body.decode("utf-8-sig", "replace")
