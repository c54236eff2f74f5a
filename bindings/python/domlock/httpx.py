# SPDX-License-Identifier: MIT
# mypy: disable-error-code=import, allow-subclassing-any
"""httpx, with a permit for each request on the wire.

    client = httpx.Client(transport=domlock.httpx.Transport(robots="mybot"))
"""

from __future__ import annotations

import functools
import socket
from collections.abc import Iterator
from typing import Any

import httpx

from . import _errors, _page
from ._manners import Manners, TableOrName
from ._visit import Visit

__all__ = ["AsyncTransport", "Transport"]

# A request that got its permit and then queued for a connection would break the site's pacing.
_LIMITS = httpx.Limits(max_connections=None, max_keepalive_connections=20)

_THE_SITES = (httpx.NetworkError, httpx.RemoteProtocolError, httpx.ConnectTimeout,
              httpx.ReadTimeout, httpx.WriteTimeout)


def _translated(error: OSError, request: httpx.Request) -> Exception:
    if isinstance(error, _errors.Error):
        return _errors.also(httpx.RequestError, error, _request=request)
    failure: Exception = httpx.ConnectError(str(error), request=request)
    return failure


def _end_on(error: BaseException, visit: Visit) -> None:
    if isinstance(error, _THE_SITES):
        visit.failed()
    visit.end()


def _hold(response: httpx.Response, visit: Visit, body: type[_Body | _AsyncBody]) -> None:
    visit.answered(response.status_code, b"\n".join(map(b": ".join, response.headers.raw)))
    if response.is_closed or response.status_code == 101:
        visit.end()
    else:
        response.stream = body(response.stream, visit)


def _robots_request(cause: httpx.Request, url: str) -> httpx.Request:
    return httpx.Request("GET", url, headers=_page.headers_like(cause.headers.get("User-Agent")),
                         extensions={"timeout": httpx.Timeout(_page.TIMEOUT).as_dict()})


class _Body(httpx.SyncByteStream):
    def __init__(self, stream: Any, visit: Visit) -> None:
        self._stream = stream
        self._visit = visit

    def __iter__(self) -> Iterator[bytes]:
        try:
            yield from self._stream
        except BaseException as error:
            _end_on(error, self._visit)
            raise
        self._visit.end()

    def close(self) -> None:
        try:
            self._stream.close()
        finally:
            self._visit.end()


class _AsyncBody(httpx.AsyncByteStream):
    def __init__(self, stream: Any, visit: Visit) -> None:
        self._stream = stream
        self._visit = visit

    def __aiter__(self) -> Any:  # no generator, which the loop would have to keep track of
        self._chunks = self._stream.__aiter__()
        return self

    async def __anext__(self) -> Any:
        try:
            return await self._chunks.__anext__()
        except BaseException as error:  # the end of the body too
            _end_on(error, self._visit)
            raise

    async def aclose(self) -> None:
        try:
            await self._stream.aclose()
        finally:
            self._visit.end()


class Transport(httpx.BaseTransport):
    """Sends through `transport`, which is where to set verify, proxy and http2."""

    def __init__(self, table: TableOrName = None, *, transport: httpx.BaseTransport | None = None,
                 **options: Any) -> None:
        self._manners = Manners(table, **options)
        self._transport = transport or httpx.HTTPTransport(limits=_LIMITS)

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        try:
            visit = self._manners.begin_blocking(
                str(request.url), functools.partial(self._fetch, request))
        except (_errors.Error, socket.gaierror) as error:
            raise _translated(error, request) from None
        return self._send(request, visit)

    def close(self) -> None:
        self._transport.close()

    def _send(self, request: httpx.Request, visit: Visit) -> httpx.Response:
        try:
            response = self._transport.handle_request(request)
            _hold(response, visit, _Body)
            return response
        except BaseException as error:
            _end_on(error, visit)
            raise

    async def _fetch(self, cause: httpx.Request, url: str, visit: Visit) -> _page.Page:
        response = self._send(_robots_request(cause, url), visit)
        try:
            page = _page.Page(response.status_code, response.headers.get("Location"))
            all(map(page.add, response.iter_bytes()))
        finally:
            response.close()
        return page


class AsyncTransport(httpx.AsyncBaseTransport):
    """Transport, for an AsyncClient on asyncio."""

    def __init__(self, table: TableOrName = None, *,
                 transport: httpx.AsyncBaseTransport | None = None, **options: Any) -> None:
        self._manners = Manners(table, **options)
        self._transport = transport or httpx.AsyncHTTPTransport(limits=_LIMITS)

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        try:
            visit = await self._manners.begin(
                str(request.url), functools.partial(self._fetch, request))
        except (_errors.Error, socket.gaierror) as error:
            raise _translated(error, request) from None
        return await self._send(request, visit)

    async def aclose(self) -> None:
        await self._transport.aclose()

    async def _send(self, request: httpx.Request, visit: Visit) -> httpx.Response:
        try:
            response = await self._transport.handle_async_request(request)
            _hold(response, visit, _AsyncBody)
            return response
        except BaseException as error:
            _end_on(error, visit)
            raise

    async def _fetch(self, cause: httpx.Request, url: str, visit: Visit) -> _page.Page:
        response = await self._send(_robots_request(cause, url), visit)
        try:
            page = _page.Page(response.status_code, response.headers.get("Location"))
            async for chunk in response.aiter_bytes():
                if not page.add(chunk):
                    break
        finally:
            await response.aclose()
        return page
