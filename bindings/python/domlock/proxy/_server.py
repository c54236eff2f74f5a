# SPDX-License-Identifier: MIT
# mypy: disable-error-code=import, allow-untyped-calls
"""mitmproxy, with only the parts that we need.

It is put together by hand, so it reads no configuration and loads no scripts of the user's.
"""

from __future__ import annotations

import asyncio
import logging
from pathlib import Path
from typing import Any

from mitmproxy.addons.next_layer import NextLayer
from mitmproxy.addons.proxyserver import Proxyserver
from mitmproxy.addons.tlsconfig import TlsConfig
from mitmproxy.master import Master
from mitmproxy.options import Options

from . import _mends
from ._arguments import Address
from ._exit import Failure, say
from ._gate import Gate
from ._roots import Roots

_IS_RELEASE_8 = not hasattr(Proxyserver, "listen_addrs")


class _LogOfRelease8:
    def add_log(self, entry: Any) -> None:
        if entry.level == "error":
            logging.getLogger("mitmproxy").error("%s", entry.msg)


class _Errors(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        for line in self.format(record).splitlines():
            say(line)


class _Started(asyncio.Event):
    def running(self) -> None:
        self.set()


class Server:
    """Make it on a running loop."""

    def __init__(self, gate: Gate, address: Address, authority: Path, roots: Roots) -> None:
        _mends.apply()
        logging.getLogger().addHandler(_Errors(logging.ERROR))
        self._address = address
        self._listener: Any = Proxyserver()
        self._started = _Started()
        self._master = Master(Options(confdir=str(authority)))
        self._master.addons.add(self._listener, NextLayer(), TlsConfig(), gate, self._started)
        if _IS_RELEASE_8:
            self._master.addons.add(_LogOfRelease8())
        self._master.options.update(
            listen_host=address.ip, listen_port=address.port,
            ssl_verify_upstream_trusted_ca=roots.file,
            ssl_verify_upstream_trusted_confdir=roots.folder,
            connection_strategy="lazy", upstream_cert=False,  # no contact before the permit
            rawtcp=False,  # what is not HTTP is not relayed
            http2=False)  # an add-on is not told when a stream that it keeps waiting is reset

    async def start(self) -> Address:
        """Returns where it listens, which it does for as long as the loop runs."""
        self._running = asyncio.create_task(self._master.run())
        await asyncio.wait([self._running, asyncio.create_task(self._started.wait())],
                           return_when=asyncio.FIRST_COMPLETED)
        if self._running.done():
            raise Failure(f"mitmproxy did not start: {self._running.exception()!r}")
        for _, port, *_ in self._bound():
            return self._address._replace(port=port)
        await asyncio.sleep(0)  # release 8 logs the cause on the loop's next turn
        raise Failure(f"cannot listen on {self._address}")

    def _bound(self) -> Any:
        if not _IS_RELEASE_8:
            return self._listener.listen_addrs()
        return [each.getsockname() for server in self._listener.running_servers
                for each in server.sockets]
