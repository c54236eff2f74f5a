# SPDX-License-Identifier: MIT
"""Three real servers on loopback, with a relay on each link so that one can be cut off."""

import contextlib
import itertools
import socket
import threading
import time

from inspected_server import InspectedServer
from proxy import hang_up
from zookeeper_server import reserve_port

NUMBERS = (1, 2, 3)
TICK_MS = 100
# As in ZooKeeper's sample settings, a leader that hears nothing goes on for 10 s.
LIMITS = ["initLimit=200", "syncLimit=100"]


def address_of(bound):
    return "{}:{}".format(*bound.getsockname())


def call(address):
    """A follower calls a new leader five times, a second apart, as it may not listen yet.

    A relay has accepted that call already, so it must do the calling again.
    """
    deadline = time.monotonic() + 5
    while time.monotonic() < deadline:
        with contextlib.suppress(ConnectionRefusedError):
            return socket.create_connection(address)
        time.sleep(0.02)
    raise ConnectionRefusedError


class Network:
    """Relays between numbered servers.

    To a server that is cut off, its links fall silent. The others see them end, so they
    choose a new leader while the old one still believes that it leads.
    """

    def __init__(self):
        self._lock = threading.Lock()
        self._cut_off = None
        self._listeners = []
        self._ends = []  # of (socket, the server at the link's other end)

    def listen(self):
        self._listeners.append(socket.create_server(("127.0.0.1", 0)))
        return self._listeners[-1]

    def relay(self, listener, caller, callee, address, respell=None):
        """Passes calls on to `address`. `respell` is bytes to find and their replacement."""
        def accept():
            with contextlib.suppress(OSError):
                while True:
                    near, _ = listener.accept()
                    threading.Thread(target=serve, args=[near], daemon=True).start()

        def serve(near):
            with contextlib.suppress(OSError), near, call(address) as far:
                with self._lock:
                    if self._cut_off in (caller, callee):
                        return
                    self._ends += [(near, callee), (far, caller)]
                back = threading.Thread(target=self._pump, args=[far, near, callee, caller],
                                        daemon=True)
                back.start()
                self._pump(near, far, caller, callee, respell)
                back.join()

        threading.Thread(target=accept, daemon=True).start()

    def _pump(self, source, sink, sender, receiver, respell=None):
        with contextlib.suppress(OSError):
            sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while data := source.recv(1 << 16):
                if self._cut_off not in (sender, receiver):
                    sink.sendall(data.replace(*respell) if respell else data)
        if self._cut_off != receiver:
            hang_up(sink)

    def cut_off(self, number):
        with self._lock:
            self._cut_off = number
            hang_up(*[end for end, other in self._ends if other == number])

    def close(self):
        hang_up(*self._listeners, *[end for end, _ in self._ends])
        for listener in self._listeners:
            listener.close()


class Ensemble:
    def __init__(self, cleanup):
        """Starts the servers. `cleanup` is an ExitStack, which ends them."""
        self.servers = []
        self._cut_off = None
        self._network = cleanup.enter_context(contextlib.closing(Network()))
        # routes[a, b] has the two sockets at which a finds b: the quorum's and the election's.
        routes = {(a, b): [cleanup.enter_context(reserve_port()) if a == b
                           else self._network.listen() for _ in range(2)]
                  for a, b in itertools.product(NUMBERS, repeat=2)}
        for a, b in itertools.permutations(NUMBERS, 2):
            self._link(routes, a, b)
        for a in NUMBERS:
            server = cleanup.enter_context(contextlib.closing(InspectedServer(tick_ms=TICK_MS)))
            server.join(a, LIMITS + [
                f"server.{b}={address_of(routes[a, b][0])}:{routes[a, b][1].getsockname()[1]}"
                for b in NUMBERS])
            server.launch()
            self.servers.append(server)
        for server in self.servers:
            server.await_service()
        self.hosts = ",".join(server.hosts for server in self.servers)

    def _link(self, routes, a, b):
        (quorum, election), (real_quorum, real_election) = routes[a, b], routes[b, b]
        # In an election a caller says where to call back, which must be a relay too.
        call_back = [address_of(routes[seen_by, a][1]).encode() for seen_by in (a, b)]
        assert len(call_back[0]) == len(call_back[1])
        self._network.relay(quorum, a, b, real_quorum.getsockname())
        self._network.relay(election, a, b, real_election.getsockname(), call_back)

    def one(self, mode):
        """The majority's "leader", or a "follower"."""
        return next(server for server in self.servers
                    if server is not self._cut_off and server.mode() == mode)

    def hosts_but(self, left_out):
        return ",".join(server.hosts for server in self.servers if server is not left_out)

    def cut_off(self, server):
        self._cut_off = server
        self._network.cut_off(self.servers.index(server) + 1)

    def await_nodes(self, locks, leases):
        self.one("leader").await_nodes(locks, leases)
