# SPDX-License-Identifier: MIT
# mypy: disable-error-code=import
"""One GET for robots.txt, straight from the site.

mitmproxy can only replay a request into memory, whole, and http.client cannot be cancelled. So
this uses h11, which mitmproxy brings.
"""

from __future__ import annotations

import asyncio
import ssl
import zlib
from typing import Any
from urllib.parse import urlsplit

import h11

from .. import _page
from .._visit import Visit
from ._url import authority, escaped

_READ_BYTES = 65536
_GZIP_OR_ZLIB = zlib.MAX_WBITS | 32


async def fetch(tls: ssl.SSLContext, agent: str | None, url: str, visit: Visit) -> _page.Page:
    parts = urlsplit(url)
    host, is_https = parts.hostname or "", parts.scheme == "https"
    target = (parts.path or "/") + (f"?{parts.query}" if parts.query else "")
    headers = {"Host": authority(host, parts.port), "Accept-Encoding": "gzip",
               "Connection": "close", **_page.headers_like(agent and escaped(agent, also=" "))}
    request = h11.Request(method="GET", target=escaped(target), headers=list(headers.items()))
    try:
        reader, writer = await asyncio.wait_for(asyncio.open_connection(
            host, parts.port or (443 if is_https else 80), ssl=tls if is_https else None),
            _page.TIMEOUT)
        try:
            http = h11.Connection(h11.CLIENT)
            writer.write(http.send(request) or b"")
            return await _read_page(http, reader, visit)
        finally:
            writer.transport.abort()
            await asyncio.sleep(0)  # the socket closes on the loop's next turn
    except (OSError, asyncio.TimeoutError, h11.RemoteProtocolError):
        visit.failed()
        raise


async def _next_event(http: Any, reader: asyncio.StreamReader) -> Any:
    while True:
        event = http.next_event()
        if event is h11.NEED_DATA:
            http.receive_data(await asyncio.wait_for(reader.read(_READ_BYTES), _page.TIMEOUT))
        elif not isinstance(event, h11.InformationalResponse):
            return event


async def _read_page(http: Any, reader: asyncio.StreamReader, visit: Visit) -> _page.Page:
    head = await _next_event(http, reader)
    visit.answered(head.status_code, b"\n".join(map(b": ".join, head.headers)))
    headers = dict(head.headers)
    page = _page.Page(head.status_code, escaped(headers.get(b"location", b"")))
    # Another coding makes zlib fail, which is better than to read it as a file with no rules.
    is_coded = headers.get(b"content-encoding", b"").lower() not in (b"", b"identity")
    decoder = zlib.decompressobj(_GZIP_OR_ZLIB)
    while isinstance(event := await _next_event(http, reader), h11.Data):
        data = decoder.decompress(event.data, _page.MAX_BYTES + 1) if is_coded else event.data
        if not page.add(data):
            break
    return page
