# SPDX-License-Identifier: MIT
"""A loopback proxy in front of one ZooKeeper, which loses or throttles what it is told to."""

from __future__ import annotations

import contextlib
import socket
import struct
import threading
from dataclasses import dataclass, field
from typing import Iterator

from peers import until

CREATE, DELETE, GET_DATA, GET_CHILDREN, SYNC, MULTI, CREATE_CONTAINER = 1, 2, 4, 8, 9, 14, 19
THROTTLED = -127
HEARTBEAT = MULTI


@dataclass
class Cut:
    """Ends the connection at the next request of this kind with `text` in its path."""

    operation: int
    text: bytes
    reaches_server: bool  # if so, it is the request's reply of success that is lost
    then_silence: bool = False
    done: threading.Event = field(default_factory=threading.Event)


@dataclass
class Throttle:
    """Answers requests of this kind with `text` in their path as an overloaded server does."""

    operation: int
    text: bytes
    left: float


def frame_of(layout: str, *fields: object) -> bytes:
    return struct.pack(f">i{layout}", struct.calcsize(f">{layout}"), *fields)


def frames(connection: socket.socket) -> Iterator[bytes]:
    """ZooKeeper's messages, each with its length in front."""
    with contextlib.suppress(OSError), connection.makefile("rb") as stream:
        while len(head := stream.read(4)) == 4:
            length = int.from_bytes(head, "big")
            if len(body := stream.read(length)) == length:
                yield head + body


def hang_up(*connections: socket.socket) -> None:
    for connection in connections:
        with contextlib.suppress(OSError):
            connection.shutdown(socket.SHUT_RDWR)


class Proxy:
    def __init__(self, server_port: int) -> None:
        self._server_port = server_port
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.hosts = f"127.0.0.1:{self._listener.getsockname()[1]}"
        self.requests: list[int] = []  # the operations that went through
        self._cut: Cut | None = None
        self._throttle: Throttle | None = None
        self._is_silent = False
        self._connections: list[socket.socket] = []
        threading.Thread(target=self._accept, daemon=True).start()

    def cut(self, operation: int, text: bytes, reaches_server: bool = True,
            then_silence: bool = False) -> threading.Event:
        self._cut = Cut(operation, text, reaches_server, then_silence)
        return self._cut.done

    def throttle(self, operation: int, text: bytes, times: float) -> Throttle:
        self._throttle = Throttle(operation, text, times)
        return self._throttle

    def await_request(self, operation: int) -> None:
        """Forgets the requests so far, and returns once one of this kind has gone through."""
        self.requests.clear()
        until(lambda: operation in self.requests)

    def silence(self) -> None:
        """Drops everything and closes nothing, as a broken network does."""
        self._is_silent = True

    def heal(self) -> None:
        """Passes new connections again. The old ones have lost messages, so they end."""
        broken, self._connections = self._connections, []
        hang_up(*broken)
        self._is_silent = False
        hang_up(*self._connections)

    def close(self) -> None:
        hang_up(self._listener, *self._connections)
        self._listener.close()

    def _accept(self) -> None:
        with contextlib.suppress(OSError):
            while True:
                client, _ = self._listener.accept()
                self._connections.append(client)
                threading.Thread(target=self._serve, args=[client], daemon=True).start()

    def _serve(self, client: socket.socket) -> None:
        doomed: dict[int, Cut | Throttle] = {}
        address = "127.0.0.1", self._server_port
        with client, contextlib.suppress(OSError), socket.create_connection(address) as server:
            for connection in client, server:
                connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            replies = threading.Thread(
                target=self._pass_replies, args=[server, client, doomed], daemon=True)
            replies.start()
            with contextlib.suppress(OSError):
                self._pass_requests(client, server, doomed)
            hang_up(client, server)
            replies.join()

    def _make_cut(self, cut: Cut) -> None:
        self._cut = None
        self._is_silent = cut.then_silence
        cut.done.set()

    def _pass_requests(self, client: socket.socket, server: socket.socket,
                       doomed: dict[int, Cut | Throttle]) -> None:
        for frame in frames(client):
            xid, operation = struct.unpack_from(">ii", frame, 4)
            cut = self._cut
            if cut and cut.operation == operation and cut.text in frame:
                if not cut.reaches_server:
                    return self._make_cut(cut)
                doomed[xid] = cut
            elif ((throttle := self._throttle) and throttle.left
                  and throttle.operation == operation and throttle.text in frame):
                throttle.left -= 1
                doomed[xid] = throttle
                # A request that does nothing keeps the reply's place in the order.
                frame = frame_of("iii1s", xid, SYNC, 1, b"/")
            if not self._is_silent:
                self.requests.append(operation)
                server.sendall(frame)

    def _pass_replies(self, server: socket.socket, client: socket.socket,
                      doomed: dict[int, Cut | Throttle]) -> None:
        with contextlib.suppress(OSError):
            for frame in frames(server):
                xid, zxid, error = struct.unpack_from(">iqi", frame, 4)
                fate = doomed.get(xid)
                if isinstance(fate, Throttle):
                    frame = frame_of("iqi", xid, zxid, THROTTLED)
                elif fate and error == 0:
                    self._make_cut(fate)
                    return hang_up(client)
                if not self._is_silent:
                    client.sendall(frame)
        if not self._is_silent:
            hang_up(client)
