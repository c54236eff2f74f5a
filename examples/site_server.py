# SPDX-License-Identifier: MIT
"""A loopback HTTP server that plays many sites and logs what each of them saw.

    with SiteServer(lambda request: Reply(delay=0.1)) as server:
        ...  # send requests to server.address, naming the site in the Host header
    print(peak(server.requests("news.example")))

A request starts once it has been read and ends before the last of its reply is sent. That span
lies within the time for which the client held its permit, however busy the machine is, so a peak
above the limit is never an artefact. Times are from time.monotonic().
"""

from __future__ import annotations

import math
import select
import socket
import socketserver
import ssl
import subprocess
import threading
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler
from typing import Any, TypeVar

T = TypeVar("T")


@dataclass(eq=False)
class Request:
    host: str  # lower case, without a port
    path: str
    agent: str  # the User-Agent header, which tells clients apart
    body: bytes
    start: float = math.inf
    end: float = math.inf  # until it ends
    status: int | None = None  # None until it is answered, and for good if either side hung up
    ip: str = ""  # the server's own address that it came to
    method: str = "GET"
    headers: Mapping[str, str] = field(default_factory=dict)  # by lower-case name


@dataclass(frozen=True)
class Reply:
    status: int | None = 200  # None hangs up with no answer
    body: bytes = b"ok\n"
    delay: float = 0  # seconds; math.inf holds the request until its client goes
    retry_after: str | None = None
    headers: Mapping[str, str] = field(default_factory=dict)
    stall: float = 0  # as `delay`, but between the two halves of the body
    is_cut: bool = False  # hangs up in place of the second half


def concurrency(requests: Iterable[Request], moment: float) -> int:
    """How many of the requests were in progress at a moment."""
    return sum(request.start <= moment < request.end for request in requests)


def peak(requests: list[Request]) -> int:
    """The most of the requests that were in progress at once."""
    return max((concurrency(requests, request.start) for request in requests), default=0)


class SiteServer:
    """Serves for the length of a `with` block.

    `answer` gives each request's reply. It runs in the request's own thread, so it may block,
    and it may call any method here. It listens on each of `ips`, at the port that `ports` gives.
    `port` and `address` are those of the first. With `tls` it speaks HTTPS.
    """

    def __init__(self, answer: Callable[[Request], Reply] = lambda _: Reply(),
                 ips: Sequence[str] = ("127.0.0.1",), tls: ssl.SSLContext | None = None) -> None:
        self.answer = answer
        self.tls = tls
        self._changed = threading.Condition()
        self._log: list[Request] = []
        self._open: dict[Request, socket.socket] = {}
        self._killed: set[str] = set()
        self._listeners = [_Listener(self, ip) for ip in ips]
        self.ports = {listener.ip: listener.server_address[1] for listener in self._listeners}
        self.port: int = self.ports[ips[0]]
        self.address = f"{ips[0]}:{self.port}"

    def __enter__(self) -> SiteServer:
        for listener in self._listeners:
            threading.Thread(target=listener.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        for listener in self._listeners:
            listener.shutdown()
            listener.server_close()

    def requests(self, site: str | None = None) -> list[Request]:
        """The log in order of arrival: all of it, or that of a site and its subdomains."""
        with self._changed:
            return [r for r in self._log if site is None or f".{r.host}".endswith(f".{site}")]

    def wait_until(self, condition: Callable[[], T], timeout: float = 30) -> T:
        """Returns the first true result of `condition`, asked as requests start and end."""
        with self._changed:
            result = self._changed.wait_for(condition, timeout)
        if not result:
            raise TimeoutError(f"the expected requests did not come within {timeout} s")
        return result

    def kill(self, process: subprocess.Popen[Any], agent: str) -> float:
        """Kills a client with SIGKILL, ends its requests, and returns the time.

        The kernel frees a dying process's permits before it closes its sockets, so a server
        that went by the sockets alone would count the dead beside their successors. Requests
        of this agent that are still on their way are dropped for the same reason.
        """
        with self._changed:
            self._killed.add(agent)
            for request in [r for r in self._open if r.agent == agent]:
                self._end(request, None)
            moment = time.monotonic()
            process.kill()
        return moment

    def _serve(self, request: Request, client: socket.socket,
               begin: Callable[[Reply], object]) -> Reply | None:
        """Calls `begin` to send the first half of a reply that stalls. Returns one to finish."""
        with self._changed:
            if request.agent in self._killed:
                return None
            # Another request's thread may not have run since its client hung up.
            for other in [r for r, peer in self._open.items() if _hangs_up(peer, 0)]:
                self._end(other, None)
            request.start = time.monotonic()
            self._log.append(request)
            self._open[request] = client
            self._changed.notify_all()
        status = None
        try:
            reply = self.answer(request)
            if not _hangs_up(client, reply.delay):
                if reply.stall:
                    begin(reply)
                if not reply.stall or not _hangs_up(client, reply.stall):
                    status = reply.status
        finally:
            self._end(request, status)
        return None if request.status is None else reply

    def _end(self, request: Request, status: int | None) -> None:
        with self._changed:
            if self._open.pop(request, None):
                request.end, request.status = time.monotonic(), status
                self._changed.notify_all()


def _hangs_up(client: socket.socket, within: float) -> bool:
    poller = select.poll()
    poller.register(client, select.POLLRDHUP)
    return bool(poller.poll(None if within == math.inf else within * 1000))


class _Listener(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 1024

    def __init__(self, sites: SiteServer, ip: str) -> None:
        super().__init__((ip, 0), _Handler)
        self.sites = sites
        self.ip = ip
        if sites.tls:  # each handshake then happens in its request's thread
            self.socket = sites.tls.wrap_socket(
                self.socket, server_side=True, do_handshake_on_connect=False)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: _Listener

    def handle(self) -> None:
        # Clients get killed here as a matter of course, and some are meant to distrust us.
        with suppress(ConnectionError, ssl.SSLError):
            super().handle()

    def do_GET(self) -> None:
        headers = {name.lower(): value for name, value in self.headers.items()}
        host = headers.get("host", "").lower()
        if ":" in host and not host.endswith("]"):
            host = host.rpartition(":")[0]
        request = Request(host, self.path, headers.get("user-agent", ""), self._read_body(),
                          ip=self.server.ip, method=self.command, headers=headers)
        reply = self.server.sites._serve(request, self.connection, self._begin)
        if reply and not reply.stall:
            self._begin(reply)
        if reply is None or reply.is_cut:
            self.close_connection = True
        elif self.command != "HEAD":
            self.wfile.write(reply.body[_first_part(reply):])

    do_HEAD = do_POST = do_PUT = do_GET

    def _read_body(self) -> bytes:
        if self.headers.get("Transfer-Encoding") != "chunked":
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        chunks = []
        while size := int(self.rfile.readline() or b"0", 16):
            chunks.append(self.rfile.read(size + 2)[:size])
        self.rfile.readline()
        return b"".join(chunks)

    def _begin(self, reply: Reply) -> None:
        assert reply.status is not None
        self.send_response_only(reply.status)
        if reply.retry_after is not None:
            self.send_header("Retry-After", reply.retry_after)
        for name, value in reply.headers.items():
            self.send_header(name, value)
        self.send_header("Content-Length", str(len(reply.body)))
        self.end_headers()
        if length := _first_part(reply):
            self.wfile.write(reply.body[:length])


def _first_part(reply: Reply) -> int:
    """How much of the body goes with the head."""
    return len(reply.body) // 2 if reply.stall or reply.is_cut else 0
