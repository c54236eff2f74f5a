# SPDX-License-Identifier: MIT
# mypy: disable-error-code="import, name-defined, attr-defined, call-arg"
"""aiohttp 3.12 and later, with a permit for each request on the wire.

    session = aiohttp.ClientSession(middlewares=[domlock.aiohttp.Middleware(robots="mybot")])
"""

from __future__ import annotations

import asyncio
import functools
import socket
import time
from collections.abc import Awaitable
from typing import Any

import aiohttp

from . import _errors, _page
from ._manners import Manners, TableOrName
from ._visit import Visit

if not hasattr(aiohttp, "ClientHandlerType"):
    raise ImportError(f"domlock.aiohttp needs aiohttp 3.12 or later, not {aiohttp.__version__}")

__all__ = ["Middleware"]

_THE_SITES = (aiohttp.ClientConnectionError, aiohttp.ClientResponseError)
_THE_PROXYS = (aiohttp.ClientProxyConnectionError, aiohttp.ClientHttpProxyError)
_BROKEN_BODY = (aiohttp.ClientPayloadError, aiohttp.ServerTimeoutError)


def _end_with_body(visit: Visit, response: Any) -> None:
    """Or with a task that fails: aiohttp keeps a dropped response until the session closes."""
    body = response.content
    task: Any = asyncio.current_task()

    def on_task_done(done: asyncio.Task[Any]) -> None:
        # exception() would also silence asyncio's warning that nobody has looked at it.
        if done.cancelled() or done._exception:
            visit.end()

    def on_release() -> None:
        task.remove_done_callback(on_task_done)
        if isinstance(body.exception(), _BROKEN_BODY):
            visit.failed()
        visit.end()

    task.add_done_callback(on_task_done)
    response.connection.add_callback(on_release)


async def _hold(visit: Visit, sending: Awaitable[Any], waited: float = 0) -> Any:
    sent = time.monotonic()
    try:
        response = await sending
        visit.answered(response.status, b"\n".join(map(b": ".join, response.raw_headers)))
        if response.connection is None or response.status == 101:
            visit.end()
        else:
            _end_with_body(visit, response)
        return response
    except BaseException as error:
        # The total timeout also runs while a request waits for its permit.
        was_slow = isinstance(error, asyncio.TimeoutError) and time.monotonic() - sent > waited
        if (was_slow or isinstance(error, _THE_SITES)) and not isinstance(error, _THE_PROXYS):
            visit.failed()
        visit.end()
        raise


async def _fetch(cause: Any, url: str, visit: Visit) -> _page.Page:
    """Over the same connections, but in a session that has none of the caller's credentials."""

    async def once(request: Any, handler: Any) -> Any:
        try:
            return await _hold(visit, handler(request))
        except (aiohttp.ClientOSError, aiohttp.ServerDisconnectedError) as error:
            raise aiohttp.ClientConnectionError from error  # which the session does not retry

    timeout = aiohttp.ClientTimeout(sock_connect=_page.TIMEOUT, sock_read=_page.TIMEOUT)
    async with aiohttp.ClientSession(connector=cause.session.connector, connector_owner=False,
                                     middlewares=[once], timeout=timeout) as bare:
        async with bare.get(
                url, headers=_page.headers_like(cause.headers.get("User-Agent")),
                allow_redirects=False, ssl=cause.ssl, proxy=cause.proxy,
                proxy_auth=cause.proxy_auth, proxy_headers=cause.proxy_headers) as response:
            page = _page.Page(response.status, response.headers.get("Location"))
            async for chunk in response.content.iter_any():
                if not page.add(chunk):
                    break
    return page


class Middleware:
    """Put it last, so that it sees each request that the other middlewares make."""

    def __init__(self, table: TableOrName = None, **options: Any) -> None:
        self._manners = Manners(table, **options)

    async def __call__(self, request: aiohttp.ClientRequest,
                       handler: aiohttp.ClientHandlerType) -> Any:
        # A middleware that sends a request again, as digest authentication does, may have left
        # the last answer unread, and with it the permit that this one needs.
        if request.response is not None and request.response.connection is not None:
            request.response.release()
        asked = time.monotonic()
        try:
            visit = await self._manners.begin(str(request.url), functools.partial(_fetch, request))
        except _errors.Error as error:
            raise _errors.also(aiohttp.ClientError, error) from None
        except socket.gaierror as error:
            raise aiohttp.ClientConnectorDNSError(request.connection_key, error) from error
        return await _hold(visit, handler(request), time.monotonic() - asked)
