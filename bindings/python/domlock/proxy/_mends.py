# SPDX-License-Identifier: MIT
# mypy: disable-error-code=import, allow-subclassing-any
"""Faults of mitmproxy, from 8.1 to 12, that would strand a request with its permit, or drop it.

No hook is called for any of them, so apply() replaces parts of mitmproxy, in this process.
"""

from __future__ import annotations

import asyncio
from typing import Any

import h11
from h11._readers import ChunkedReader
from mitmproxy.addons.proxyserver import ProxyConnectionHandler
from mitmproxy.proxy import events
from mitmproxy.proxy.layers.http import _http1

_open_connection = ProxyConnectionHandler.open_connection
_handle_client = ProxyConnectionHandler.handle_client
_on_timeout = ProxyConnectionHandler.on_timeout
_log = ProxyConnectionHandler.log


class _ReaderThatDropsTrailers(ChunkedReader):
    """mitmproxy raises at a trailer, and never ends the body."""

    def __call__(self, buffer: Any) -> Any:
        event = super().__call__(buffer)
        return h11.EndOfMessage() if isinstance(event, h11.EndOfMessage) else event


async def _open_connection_or_fail(handler: Any, command: Any) -> None:
    """mitmproxy asserts that the site has an address, which it lacks if it reset at once."""
    try:
        await _open_connection(handler, command)
    except AssertionError:
        if command.connection.peername:
            raise
        command.connection.error = error = "Connection reset by peer"
        if pending := handler.server_event(events.OpenConnectionCompleted(command, error)):
            await pending  # release 8 has done it already


async def _handle_client_and_hang_up(handler: Any) -> None:
    """mitmproxy leaves a site's connection open if the client goes just as that is made."""
    await _handle_client(handler)
    for each in handler.transports.values():
        if each.writer:
            each.writer.transport.abort()


async def _drain(transport: Any) -> None:
    try:
        if transport.writer:
            await transport.writer.drain()
    except OSError as error:
        transport.handler.cancel(f"Error sending data: {error}")


async def _drain_the_other_side(handler: Any) -> None:
    """Holds a reader back until what it read has been sent.

    mitmproxy makes it wait for both sides, which deadlocks if a site answers before it reads an
    upload. Release 8 also stops reading for good if another connection closes during the wait.
    """
    sites = dict(handler.transports)
    client = sites.pop(handler.client, None)
    if client and client.handler is asyncio.current_task():
        for site in sites.values():
            await _drain(site)
    elif client:
        async with handler._drain_lock:  # before Python 3.11, a writer takes only one waiter
            await _drain(client)


async def _on_timeout_unless_waiting(handler: Any) -> None:
    """mitmproxy means not to count the time in a hook as idle, but its timer may be running."""
    if handler.timeout_watchdog.blocker:
        await handler.timeout_watchdog.watch()
    else:
        await _on_timeout(handler)


def _log_and_hang_up_on_a_crash(handler: Any, message: str, *rest: Any, **keywords: Any) -> None:
    """mitmproxy logs any other exception in a connection's protocol, and then does nothing."""
    _log(handler, message, *rest, **keywords)
    if message.startswith("mitmproxy has crashed") and handler.client in handler.transports:
        handler.transports[handler.client].handler.cancel()


def apply() -> None:
    setattr(_http1, "ChunkedReader", _ReaderThatDropsTrailers)
    setattr(ProxyConnectionHandler, "open_connection", _open_connection_or_fail)
    setattr(ProxyConnectionHandler, "handle_client", _handle_client_and_hang_up)
    setattr(ProxyConnectionHandler, "drain_writers", _drain_the_other_side)
    setattr(ProxyConnectionHandler, "on_timeout", _on_timeout_unless_waiting)
    setattr(ProxyConnectionHandler, "log", _log_and_hang_up_on_a_crash)
