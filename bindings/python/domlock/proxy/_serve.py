# SPDX-License-Identifier: MIT
"""The proxy's life: join the table, listen, and then run the command or wait for a signal."""

from __future__ import annotations

import asyncio
import secrets
import tempfile
from argparse import Namespace
from pathlib import Path

from .. import _open
from .._manners import Manners
from . import _authority, _environment, _roots
from ._arguments import Address
from ._command import Ending, Signals
from ._exit import say
from ._gate import Gate
from ._server import Server

_ANY_PORT = Address("127.0.0.1", 0)


def serve(arguments: Namespace) -> Ending:
    with _open.open(arguments.table, label=arguments.label, existing=arguments.existing,
                    slot_timeout=arguments.wait) as table:
        manners = Manners(table, robots=arguments.robots, max_crawl_delay=arguments.max_crawl_delay,
                          priority=arguments.priority, cost=arguments.cost,
                          wait_timeout=arguments.wait)
        signals = Signals()  # until here a signal kills us, and there is nothing to remove
        with tempfile.TemporaryDirectory(prefix="domlock-proxy.") as folder:
            # Not asyncio.run(), which would wait for mitmproxy's tasks. They end with the process.
            return asyncio.new_event_loop().run_until_complete(
                _serve(arguments, manners, signals, Path(folder)))


async def _serve(arguments: Namespace, manners: Manners, signals: Signals, folder: Path) -> Ending:
    command, listen, ca = arguments.command, arguments.listen, arguments.upstream_ca
    roots = _roots.from_file(ca, folder) if ca else _roots.of_system()
    authority = _authority.lasting() if listen else _authority.create(folder)
    certificate = _authority.certificate(authority)
    credential = None if listen else f"domlock:{secrets.token_hex(16)}"

    gate = Gate(manners, roots.context, credential)
    server = Server(gate, listen or _ANY_PORT, authority, roots)
    address = await server.start()
    url = f"http://{credential}@{address}" if credential else f"http://{address}"
    if listen:
        say(f"listening on {url}; clients must trust {certificate}")
    if not command:
        return await asyncio.to_thread(signals.wait)

    environment = _environment.for_command(url, certificate, folder)
    ending = await asyncio.to_thread(signals.run, command, environment)
    if not gate.was_used:
        say(f"no request came through the proxy; if {command[0]!r} made any, "
            "it ignores proxy variables and was not limited")
    return ending
