# SPDX-License-Identifier: MIT
"""Other tests take this server's word, so its counting is tested too."""

import math
import socket
import subprocess

from site_server import Reply, SiteServer, peak


def send(server, host, agent="test"):
    client = socket.create_connection(("127.0.0.1", server.port), timeout=30)
    client.sendall(f"GET / HTTP/1.1\r\nHost: {host}\r\nUser-Agent: {agent}\r\n\r\n".encode())
    return client


def never(_):
    return Reply(delay=math.inf)


def test_overlapping_requests_are_counted_by_site():
    with SiteServer(never) as server:
        with send(server, "a.example"), send(server, "WWW.A.example:80"):
            with send(server, "not-a.example"):
                server.wait_until(lambda: len(server.requests()) == 3)
    assert peak(server.requests("a.example")) == 2
    assert peak(server.requests()) == 3


def test_one_log_tells_the_servers_addresses_apart():
    ips = ["127.0.0.2", "127.0.0.3"]
    with SiteServer(ips=ips) as server:
        for ip in ips:
            with socket.create_connection((ip, server.ports[ip]), timeout=30) as client:
                client.sendall(b"GET / HTTP/1.1\r\n\r\n")
                assert client.recv(4096).startswith(b"HTTP/1.1 200 ")
    assert [request.ip for request in server.requests()] == ips


def test_request_has_ended_by_the_time_its_reply_arrives():
    with SiteServer(lambda _: Reply(429, retry_after="7")) as server:
        with send(server, "a.example") as client:
            head = client.recv(4096)
            [request] = server.requests()
            assert request.start < request.end < math.inf
    assert request.status == 429
    assert head.startswith(b"HTTP/1.1 429 ") and b"\r\nRetry-After: 7\r\n" in head


def test_request_ends_when_its_client_hangs_up():
    with SiteServer(never) as server:
        with send(server, "a.example"):
            [request] = server.wait_until(server.requests)
        server.wait_until(lambda: request.end < math.inf)
    assert request.status is None


def test_killed_client_stops_counting_before_its_sockets_close():
    with SiteServer(never) as server, subprocess.Popen(["cat"], stdin=subprocess.PIPE) as victim:
        with send(server, "a.example", "victim"):
            [request] = server.wait_until(server.requests)
            killed_at = server.kill(victim, "victim")
            assert request.end <= killed_at
        with send(server, "a.example", "victim") as late:
            assert late.recv(1) == b""
    assert server.requests() == [request]
    assert victim.returncode == -9
