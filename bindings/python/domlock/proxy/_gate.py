# SPDX-License-Identifier: MIT
# mypy: disable-error-code=import, allow-untyped-calls
"""The mitmproxy add-on: no request passes without a permit.

mitmproxy logs an exception in a hook and then sends the request anyway. So each hook that decides
first refuses, and takes the refusal back as its last step.

Only HTTP/1 is spoken, so a client's connection has one request at a time, and mitmproxy closes
it on any error. A permit therefore goes back when both bodies have passed, or else with the
connection. There is no third way for a request to end.
"""

from __future__ import annotations

import asyncio
import base64
import dataclasses
import functools
import hmac
import socket
import ssl

from mitmproxy.connection import Client
from mitmproxy.http import HTTPFlow, Request
from mitmproxy.proxy.server_hooks import ServerConnectionHookData

from .._errors import Error
from .._manners import Manners
from .._visit import Visit
from . import _refusals
from ._fetch import fetch
from ._url import authority, escaped

_HUNG_UP = "server closed connection"  # mitmproxy's words, if no byte of an answer came


@dataclasses.dataclass
class _Connection:
    is_admitted: bool
    waiting: asyncio.Task[object] | None = None
    visit: Visit | None = None

    def end_visit(self) -> None:
        if self.visit:
            self.visit.end()
            self.visit = None


def _url_of(request: Request) -> str:
    """By where mitmproxy will connect, whatever the Host header says."""
    path = escaped(request.data.path) if request.path.startswith("/") else "/"
    return f"{request.scheme}://{authority(request.host, request.port)}{path}"


def _is_interim(status: int) -> bool:
    """mitmproxy takes one for the final answer, and would leave the client waiting for that."""
    return 100 <= status < 200 and status != 101


def _met_a_stale_connection(flow: HTTPFlow) -> bool:
    """A site may close a kept-alive connection just as the next request is sent on it."""
    opened = flow.server_conn.timestamp_start
    return bool(not flow.response and opened and opened < flow.request.timestamp_start)


class Gate:
    """`credential` is the user:password that a client must give, or None to admit all."""

    def __init__(self, manners: Manners, tls: ssl.SSLContext, credential: str | None) -> None:
        self.was_used = False
        self._manners = manners
        self._tls = tls
        self._token = credential and base64.b64encode(credential.encode())
        self._connections: dict[str, _Connection] = {}

    def client_connected(self, client: Client) -> None:
        self._connections[client.id] = _Connection(is_admitted=not self._token)

    def client_disconnected(self, client: Client) -> None:
        connection = self._connections.pop(client.id)
        if connection.waiting:
            connection.waiting.cancel()
        # The task goes on to hang up on the site, which must see that before the next request.
        task = asyncio.current_task()
        assert task
        task.add_done_callback(lambda _: connection.end_visit())

    def http_connect(self, flow: HTTPFlow) -> None:
        flow.response = _refusals.stranger()
        if self._admit(flow):
            flow.response = None

    async def requestheaders(self, flow: HTTPFlow) -> None:
        flow.response = _refusals.broken()
        if flow.error or not flow.client_conn.connected:
            return
        if not self._admit(flow):
            flow.response = _refusals.stranger()
            return
        request = flow.request
        request.headers.pop("Proxy-Connection", None)
        if request.headers.get("Upgrade", "").lower() != "websocket":
            request.headers.pop("Upgrade", None)  # h2c would carry requests that we do not see
        try:
            await self._begin_visit(flow)
        except socket.gaierror as error:
            flow.response = _refusals.unknown_host(request.host, error)
        except Error as error:
            flow.response = _refusals.no_permit(error)
        else:
            request.stream, flow.response = True, None

    def server_connect(self, data: ServerConnectionHookData) -> None:
        """Stops what mitmproxy would relay without taking it for HTTP, such as DNS."""
        earlier, data.server.error = data.server.error, "domlock: only HTTP requests may pass"
        connection = self._connections.get(data.client.id)
        if connection and connection.visit:
            data.server.error = earlier

    def responseheaders(self, flow: HTTPFlow) -> None:
        response, visit = flow.response, self._visit_of(flow)
        if visit and response and not _is_interim(response.status_code):
            response.stream = True
            visit.answered(response.status_code, bytes(response.headers))

    def request(self, flow: HTTPFlow) -> None:
        self._end_if_passed(flow)

    def response(self, flow: HTTPFlow) -> None:
        if flow.response and _is_interim(flow.response.status_code):
            flow.response = _refusals.interim(flow.response.status_code)
        else:
            self._end_if_passed(flow)

    def error(self, flow: HTTPFlow) -> None:
        """If the fault was the client's, mitmproxy has closed its connection by now."""
        if not flow.client_conn.connected or not (visit := self._visit_of(flow)):
            return
        is_stale = _met_a_stale_connection(flow)
        if not is_stale:
            visit.failed()
        if is_stale or (flow.error and flow.error.msg == _HUNG_UP):
            flow.kill()  # clients know to try again after a hang-up, but not after a 502

    def websocket_message(self, flow: HTTPFlow) -> None:
        """mitmproxy would keep every message for as long as the socket is open."""
        if flow.websocket:
            del flow.websocket.messages[:-1]

    def _admit(self, flow: HTTPFlow) -> bool:
        """Once for a connection, since the requests in a tunnel carry no credential."""
        connection = self._connections.get(flow.client_conn.id)
        given = flow.request.headers.pop("Proxy-Authorization", "").rpartition(" ")[2]
        if connection is None:
            return False
        if self._token and hmac.compare_digest(escaped(given).encode(), self._token):
            connection.is_admitted = True
        self.was_used |= connection.is_admitted
        return connection.is_admitted

    async def _begin_visit(self, flow: HTTPFlow) -> None:
        connection = self._connections[flow.client_conn.id]
        fetch_as_client = functools.partial(
            fetch, self._tls, flow.request.headers.get("User-Agent"))
        connection.waiting = asyncio.current_task()
        try:
            connection.visit = await self._manners.begin(_url_of(flow.request), fetch_as_client)
        finally:
            connection.waiting = None
        if not flow.client_conn.connected:  # before Python 3.12, wait_for() can swallow a cancel
            connection.end_visit()
            raise asyncio.CancelledError

    def _visit_of(self, flow: HTTPFlow) -> Visit | None:
        connection = self._connections.get(flow.client_conn.id)
        return connection.visit if connection else None

    def _end_if_passed(self, flow: HTTPFlow) -> None:
        """Either body may be the last, since a site may answer before an upload is over."""
        if (flow.request.timestamp_end and flow.response and flow.response.timestamp_end
                and (connection := self._connections.get(flow.client_conn.id))):
            connection.end_visit()
