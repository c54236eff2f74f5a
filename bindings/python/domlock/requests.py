# SPDX-License-Identifier: MIT
# mypy: disable-error-code=import, allow-subclassing-any
"""requests, with a permit for each request on the wire.

    session = domlock.requests.Session(robots="mybot")
"""

from __future__ import annotations

import copy
import functools
import socket
from collections.abc import Iterable, Iterator
from typing import Any

import requests
from requests.adapters import DEFAULT_POOLBLOCK, DEFAULT_POOLSIZE, DEFAULT_RETRIES, HTTPAdapter
from urllib3 import exceptions as urllib3_errors
from urllib3.util.request import set_file_position  # type: ignore[attr-defined]
from urllib3.util.retry import Retry

from . import _errors, _page
from ._manners import Manners, TableOrName
from ._visit import Visit

__all__ = ["Adapter", "Session"]

_THE_SITES = (requests.ConnectionError, requests.Timeout)
_THE_PROXYS = (requests.exceptions.ProxyError, urllib3_errors.ProxyError)
_IGNORED_IN_A_REDIRECT = (requests.exceptions.ChunkedEncodingError,
                          requests.exceptions.ContentDecodingError)  # as requests has it
_BROKEN_BODY = (urllib3_errors.ProtocolError, urllib3_errors.TimeoutError, urllib3_errors.SSLError)


class _Again(Exception):
    """Carries a retry out of urllib3, which would make it under the same permit."""


def _report(visit: Visit, status: int, headers: Iterable[tuple[str, str]]) -> None:
    visit.answered(status, "\n".join(map(": ".join, headers)))


def _unrepeating(retries: Retry, visit: Visit) -> Retry:
    """Decides all that `retries` would, but leaves the repeating to the adapter."""

    def increment(*arguments: Any, **named: Any) -> Retry:
        response = named.get("response")
        if response is not None:
            _report(visit, response.status, response.headers.items())
        elif not isinstance(named.get("error"), _THE_PROXYS):
            visit.failed()
        raise _Again(retries.increment(*arguments, **named), response)

    once = copy.copy(retries)
    vars(once)["increment"] = increment
    return once


@functools.cache
def _holding(base: Any) -> Any:
    """A class of urllib3's response that ends its visit when it is done with the connection.

    Patched methods would make a cycle, and a response that is dropped unread would then keep its
    permit until a garbage collection, which a thread that waits for that permit never starts.
    """

    class Response(base):
        visit: Visit

        def release_conn(self) -> None:
            super().release_conn()
            self.visit.end()

        def close(self) -> None:
            super().close()
            self.visit.end()

        def stream(self, *arguments: Any, **named: Any) -> Iterator[bytes]:
            try:
                yield from super().stream(*arguments, **named)
            except Exception as error:
                if isinstance(error, _BROKEN_BODY):
                    self.visit.failed()
                self.close()  # a body that cannot be decoded would stay open
                raise

    return Response


def _hold(response: Any, visit: Visit) -> Any:
    raw = response.raw
    raw.visit, raw.__class__ = visit, _holding(raw.__class__)
    if raw.length_remaining == 0:
        visit.end()
    return response


def _read(response: Any, visit: Visit) -> Any:
    """Before any hook runs: one that raises, or sends again, would leave the permit held."""
    try:
        response.content
    except BaseException as error:
        response.close()
        if isinstance(error, (*_THE_SITES, requests.exceptions.ChunkedEncodingError)):
            visit.failed()
        if not (response.is_redirect and isinstance(error, _IGNORED_IN_A_REDIRECT)):
            raise
    finally:
        visit.end()
    return response


class Adapter(HTTPAdapter):
    """Takes HTTPAdapter's arguments, and the options of every adapter."""

    __attrs__ = [*HTTPAdapter.__attrs__, "_manners"]

    def __init__(self, table: TableOrName = None, *, max_retries: Retry | int = DEFAULT_RETRIES,
                 pool_connections: int = DEFAULT_POOLSIZE, pool_maxsize: int = DEFAULT_POOLSIZE,
                 pool_block: bool = DEFAULT_POOLBLOCK, **options: Any) -> None:
        self._manners = Manners(table, **options)
        super().__init__(pool_connections, pool_maxsize, max_retries, pool_block)

    def send(self, request: Any, stream: bool = False, timeout: Any = None, verify: Any = True,
             cert: Any = None, proxies: Any = None) -> Any:
        route = {"verify": verify, "cert": cert, "proxies": proxies}
        retries, position = self.max_retries, set_file_position(request.body, None)
        while True:
            visit = self._begin(request, route)
            try:
                response = self._send(request, visit, retries, timeout, route)
                return (_hold if stream else _read)(response, visit)
            except _Again as again:
                retries, refusal = again.args
            retries.sleep(refusal)
            set_file_position(request.body, position)

    def _begin(self, request: Any, route: dict[str, Any]) -> Visit:
        try:
            return self._manners.begin_blocking(
                request.url, functools.partial(self._fetch, request, route))
        except _errors.Error as error:
            raise _errors.also(requests.RequestException, error, request=request,
                               response=None) from None
        except socket.gaierror as error:
            raise requests.ConnectionError(error, request=request) from error

    def _send(self, request: Any, visit: Visit, retries: Retry, timeout: Any,
              route: dict[str, Any]) -> Any:
        try:
            sender = self
            if retries is not self.max_retries or retries.total != 0 or retries.status_forcelist:
                # Threads share the adapter, so a twin on the same pools carries these retries.
                sender = object.__new__(type(self))
                vars(sender).update(vars(self), max_retries=_unrepeating(retries, visit))
            response: Any = super(Adapter, sender).send(request, True, timeout, **route)
            _report(visit, response.status_code, response.headers.lower_items())
            response.connection, response.raw.retries = self, retries
            return response
        except BaseException as error:
            if isinstance(error, _THE_SITES) and not isinstance(error, _THE_PROXYS):
                visit.failed()
            elif isinstance(error, _Again) and error.args[1] is not None:
                error.args[1].drain_conn()
            visit.end()
            raise

    async def _fetch(self, cause: Any, route: dict[str, Any], url: str, visit: Visit) -> _page.Page:
        request = requests.Request(
            "GET", url, _page.headers_like(cause.headers.get("User-Agent"))).prepare()
        response = self._send(request, visit, Retry(0, read=False), _page.TIMEOUT, route)
        with _hold(response, visit):
            response.raw.enforce_content_length = True  # urllib3 1 would take half for the whole
            page = _page.Page(response.status_code, response.headers.get("Location"))
            all(map(page.add, response.iter_content(256)))  # each waits until it is full
        return page


class Session(requests.Session):
    """A session with an Adapter for http and https. The arguments are the Adapter's."""

    def __init__(self, table: TableOrName = None, **options: Any) -> None:
        super().__init__()
        adapter = Adapter(table, **options)
        self.mount("http://", adapter)
        self.mount("https://", adapter)

    def get_adapter(self, url: str) -> Any:
        """Mounting an HTTPAdapter, the usual way to get retries, must not switch the limits off."""
        adapter = super().get_adapter(url)
        if isinstance(adapter, HTTPAdapter) and not isinstance(adapter, Adapter):
            raise TypeError(f"the {type(adapter).__name__} that is mounted for this URL would take "
                            "no permits; mount a domlock.requests.Adapter in its place")
        return adapter
