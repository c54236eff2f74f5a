# SPDX-License-Identifier: MIT
"""python3 -m domlock.proxy, with every name under .test at 127.0.0.1, and no other name known.

Go never sends a request for a loopback address to a proxy, so the sites need names.
A site at 127.0.0.9 seems to reset each connection as it is made, which no real one can time.
Looking up bug.test raises what nobody expects.
"""

import errno
import runpy
import socket

look_up, peer_of = socket.getaddrinfo, socket.socket.getpeername


def look_up_offline(host, port, family=0, type=0, proto=0, flags=0):
    if host == "bug.test":
        raise RuntimeError("a bug")
    address = "127.0.0.1" if host.endswith(".test") else host
    return look_up(address, port, family, type, proto, flags | socket.AI_NUMERICHOST)


def peer_unless_reset(connection):
    peer = peer_of(connection)
    if peer[0] == "127.0.0.9":
        raise OSError(errno.ENOTCONN, "Transport endpoint is not connected")
    return peer


socket.getaddrinfo, socket.socket.getpeername = look_up_offline, peer_unless_reset
runpy.run_module("domlock.proxy", run_name="__main__")
