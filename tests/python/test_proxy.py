# SPDX-License-Identifier: MIT
"""What the sites see of requests that go through proxies, which these tests share."""

import base64
import gzip
import hashlib
import http.client
import math
import re
import select
import signal
import socket
import ssl
import stat
import time
from pathlib import Path

import pytest
from helpers import PATIENCE, holders, in_thread, until, waiting
from proxy_helpers import WITHOUT_ASAN, certify, finish, needs, new_world, paths, url_of
from site_server import Reply, SiteServer, peak

import domlock

pytestmark = needs("curl", "openssl")

OPTIONS = {"first": [], "second": [], "faulty": [], "robots": ["--robots", "mybot"],
           "hasty": ["--wait", "10ms", "--cost", "3"]}


class Proxy:
    def __init__(self, world, process):
        self.world, self.process = world, process
        line = process.stderr.readline()
        match = re.search(r"listening on http://127.0.0.1:(\d+); clients must trust (.*)", line)
        assert match, line
        self.port, self.certificate = int(match[1]), Path(match[2])

    def curl(self, *arguments):
        return self.world.start(*WITHOUT_ASAN, "curl", "-sS", "--proxy", f"127.0.0.1:{self.port}",
                                "--cacert", self.certificate, *arguments)

    def ask(self, url, *options):
        """The head and the body."""
        return finish(self.curl("-i", "--suppress-connect-headers", *options, url))[0]

    def connect(self):
        return socket.create_connection(("127.0.0.1", self.port), PATIENCE)

    def tunnel(self, name, port):
        client = self.connect()
        client.sendall(f"CONNECT {name}:{port} HTTP/1.1\r\n\r\n".encode())
        assert b" 200 " in read_until(client, b"\r\n\r\n")
        return client

    def https(self, name, port):
        connection = http.client.HTTPSConnection(
            "127.0.0.1", self.port, timeout=PATIENCE,
            context=trusting(self.certificate))
        connection.set_tunnel(name, port)
        return connection


def trusting(certificate):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.load_verify_locations(certificate)
    return context


def read_until(peer, end):
    data = b""
    while not data.endswith(end):
        byte = peer.recv(1)
        assert byte, f"the connection closed after {data}"
        data += byte
    return data


class RawSite:
    """A site that the test plays byte by byte."""

    tls = None

    def __init__(self, listener):
        self.listener, self.port = listener, listener.getsockname()[1]
        listener.settimeout(PATIENCE)

    def was_contacted(self):
        return bool(select.select([self.listener], [], [], 0)[0])

    def accept(self):
        """Returns the connection, and the head of its first request."""
        peer, _ = self.listener.accept()
        peer.settimeout(PATIENCE)
        return peer, read_until(peer, b"\r\n\r\n")


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    with new_world(tmp_path_factory.mktemp("home")) as made:
        yield made


@pytest.fixture(scope="module")
def proxies(world):
    """They start at once, for a user who has no CA yet and a mitmproxy set to check nothing."""
    (world.home / ".mitmproxy").mkdir()
    (world.home / ".mitmproxy/config.yaml").write_text("ssl_insecure: true\nignore_hosts: ['.']\n")
    processes = {label: world.proxy("--listen", "127.0.0.1:0", "--label", label, *options)
                 for label, options in OPTIONS.items()}
    yield {label: Proxy(world, process) for label, process in processes.items()}
    for label, process in processes.items():
        process.terminate()
        output, errors = finish(process, 128 + signal.SIGTERM)
        assert output == ""
        assert errors == "" or label == "faulty", errors
    assert list(world.scratch.iterdir()) == []


@pytest.fixture
def proxy(proxies):
    return proxies["first"]


@pytest.fixture
def name(world):
    """However a test's requests end, they leave no permit held and nobody in line."""
    yield (name := world.new_name())
    until(lambda: world.table.status(name)[0], lambda key: not key.holders and not key.waiting)


@pytest.fixture(params=["http", "https"])
def tls(request, world):
    return world.tls if request.param == "https" else None


@pytest.fixture
def raw():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield RawSite(listener)


def failures(world, name):
    return world.table.status(name)[0].failures


def test_proxies_share_a_limit_that_lasts_through_each_body(world, proxies, name, tls):
    world.table.set_rule(f"{name} limit=2")

    def answer(_):
        server.wait_until(lambda: len(server.requests()) >= 2)
        return Reply(stall=0.02)

    with SiteServer(answer, tls=tls) as server:
        for curl in [proxies[label].curl("--http2", "-fZ", "--parallel-immediate",
                                         url_of(server, name, f"/{label}/[1-6]"))
                     for label in ("first", "second")]:
            assert finish(curl)[0].count("k") == 6
    assert (len(server.requests()), peak(server.requests())) == (12, 2)
    assert not any({"upgrade", "proxy-connection"} & r.headers.keys() for r in server.requests())


def test_a_redirect_waits_for_the_site_that_it_leads_to(world, proxy, name, tls):
    other = world.new_name()

    def answer(request):
        moved = Reply(302, headers={"Location": url_of(server, other, "/there")})
        return moved if request.host == name else Reply()

    with SiteServer(answer, tls=tls) as server:
        with world.table.acquire(other):
            curl = proxy.curl("-fL", url_of(server, name, "/here"))
            until(lambda: waiting(world.table, other))
            assert (paths(server), holders(world.table, name)) == (["/here"], [])
        finish(curl)
    assert paths(server) == ["/here", "/there"]


@pytest.mark.parametrize("scheme, options", [("http", []), ("http", ["-p"]), ("https", [])])
def test_a_request_that_gives_up_waiting_never_touches_the_site(
        world, proxy, name, raw, scheme, options):
    with world.table.acquire(name):
        curl = proxy.curl(*options, "-H", "Host: other.test", f"{scheme}://{name}:{raw.port}/")
        until(lambda: waiting(world.table, name))
        curl.kill()
        until(lambda: not waiting(world.table, name))
    assert not raw.was_contacted()


@pytest.mark.parametrize("reply", [Reply(delay=math.inf), Reply(stall=math.inf)],
                         ids=["before the head", "within the body"])
def test_a_client_that_hangs_up_frees_its_permit_and_blames_nobody(
        world, proxies, name, tls, reply):
    with SiteServer(lambda r: reply if r.path == "/slow" else Reply(), tls=tls) as server:
        quitter = proxies["first"].curl("-N", url_of(server, name, "/slow"))
        server.wait_until(server.requests)
        if reply.stall:
            assert quitter.stdout.read(1) == "o"
        follower = proxies["second"].curl("-f", url_of(server, name, "/next"))
        until(lambda: waiting(world.table, name))
        assert holders(world.table, name) == ["first"]
        quitter.kill()
        finish(follower)
    assert peak(server.requests()) == 1
    assert world.table.status(name)[0].incident is None


def test_bodies_stream_both_ways_and_the_later_one_ends_the_permit(world, proxy, name, raw):
    with proxy.connect() as client:
        client.sendall(
            f"PUT {url_of(raw, name)} HTTP/1.1\r\nContent-Length: 4\r\n\r\nup".encode())
        with raw.accept()[0] as site:
            read_until(site, b"up")
            site.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: 4\r\n\r\ndo")
            read_until(client, b"do")
            site.sendall(b"wn")
            read_until(client, b"wn")
            client.sendall(b"l")
            read_until(site, b"l")
            assert holders(world.table, name) == ["first"]
            client.sendall(b"d")
            read_until(site, b"d")
            until(lambda: not holders(world.table, name))


def test_a_client_that_goes_as_the_site_is_reached_leaves_no_connection(world, proxy, name, raw):
    permit = world.table.acquire(name)
    for step in range(200):
        with proxy.connect() as client:
            client.sendall(f"GET {url_of(raw, name)} HTTP/1.1\r\n\r\n".encode())
            until(lambda: waiting(world.table, name))
            permit.release()
            time.sleep(step * 10e-6)  # so that it goes at each stage of connecting
        permit = world.table.acquire(name, timeout=PATIENCE)
        while raw.was_contacted():
            with raw.listener.accept()[0] as site:
                poller = select.poll()
                poller.register(site, select.POLLRDHUP)
                assert poller.poll(0)
    permit.release()


def send_until_held_back(peer, limit):
    """Returns how much it sent before all the buffers on the way were full."""
    sent = 0
    while select.select([], [peer], [], 0.2)[1]:
        sent += peer.send(bytes(65536))
        assert sent < limit
    return sent


def receive(peer, count):
    while count:
        data = peer.recv(min(count, 1 << 20))
        assert data
        count -= len(data)


def test_a_slow_download_outlives_its_clients_connection_to_another_site(proxy, name, raw):
    size = 1 << 27
    with proxy.connect() as client, socket.create_server(("127.0.0.1", 0)) as listener:
        other = RawSite(listener)
        client.sendall(f"GET {url_of(other, name)} HTTP/1.1\r\n\r\n".encode())
        with other.accept()[0] as idle:
            idle.sendall(b"HTTP/1.1 204 No Content\r\n\r\n")
            read_until(client, b"\r\n\r\n")
            client.sendall(f"GET {url_of(raw, name)} HTTP/1.1\r\n\r\n".encode())
            with raw.accept()[0] as site:
                site.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n" % size)
                read_until(client, b"\r\n\r\n")
                sent = send_until_held_back(site, size)
                idle.shutdown(socket.SHUT_WR)
                assert idle.recv(1) == b""
                receive(client, sent)


def test_a_site_may_send_a_long_answer_before_it_reads_an_upload(proxy, name, raw):
    size = 1 << 20
    with proxy.connect() as client:
        client.sendall(
            f"PUT {url_of(raw, name)} HTTP/1.1\r\nContent-Length: {1 << 27}\r\n\r\n".encode())
        with raw.accept()[0] as site:
            sent = send_until_held_back(client, 1 << 27)
            sending = in_thread(
                site.sendall, b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n" % size + bytes(size))
            read_until(client, b"\r\n\r\n")
            receive(client, size)
            sending.result(PATIENCE)
            receive(site, sent)


def test_an_idle_connection_holds_nothing_and_its_next_request_waits(world, proxy, name):
    with SiteServer(tls=world.tls) as server:
        connection = proxy.https(name, server.port)
        connection.request("GET", "/one")
        assert connection.getresponse().read() == b"ok\n"
        with world.table.acquire(name, timeout=PATIENCE):
            connection.request("POST", "/two", iter([b"a", b"b"]))
            until(lambda: waiting(world.table, name))
            assert paths(server) == ["/one"]
        assert connection.getresponse().read() == b"ok\n"
        connection.close()
    assert server.requests()[1].body == b"ab"


def test_a_429_pauses_the_site_and_the_refusal_is_not_taken_for_another(world, proxies, name):
    with SiteServer(lambda _: Reply(429, retry_after="120")) as server:
        assert proxies["first"].ask(url_of(server, name)).startswith("HTTP/1.1 429")
        refusal = proxies["hasty"].ask(url_of(server, name))
    assert re.match(r"HTTP/1.1 503 domlock: .*\(paused\)", refusal)
    assert "Proxy-Status: domlock; error=http_request_denied" in refusal
    assert 0 < int(re.search(r"Retry-After: (\d+)", refusal)[1]) <= 150
    incident = world.table.status(name)[0].incident
    assert (len(server.requests()), incident.label, incident.status) == (1, "first", 429)


def test_a_request_has_the_cost_given(world, proxies, name):
    world.table.set_rule(f"{name} rate=2/1h")
    with SiteServer() as server:
        assert proxies["hasty"].ask(url_of(server, name)).startswith("HTTP/1.1 400 domlock: ")
    assert paths(server) == []


@pytest.mark.parametrize("reply, status", [(Reply(None), 52), (Reply(is_cut=True), 18)],
                         ids=["no answer", "half a body"])
def test_a_failure_of_the_site_is_reported_and_reaches_the_client(
        world, proxy, name, tls, reply, status):
    with SiteServer(lambda _: reply, tls=tls) as server:
        finish(proxy.curl("-f", url_of(server, name)), status)
    assert failures(world, name) == 1


def test_a_site_that_resets_at_once_is_a_failure_too(world, proxy):
    with SiteServer(ips=["127.0.0.9"]) as server:
        assert proxy.ask(f"http://{server.address}/").startswith("HTTP/1.1 502")
    assert failures(world, "127.0.0.9") == 1


def test_a_client_can_try_again_when_a_kept_connection_was_closed(world, proxy, name):
    replies = iter([Reply(), Reply(None), Reply()])
    with SiteServer(lambda _: next(replies)) as server:
        assert finish(proxy.curl("-f", url_of(server, name, "/[1-2]")))[0] == "ok\nok\n"
    assert paths(server) == ["/1", "/2", "/2"]


@pytest.mark.parametrize("label", ["first", "robots"])
@pytest.mark.parametrize("fault", ["issuer", "name"])
def test_a_site_with_a_bad_certificate_gets_no_request(world, proxies, name, label, fault):
    tls = certify(world.home / "stranger.pem") if fault == "issuer" else world.tls
    with SiteServer(tls=tls) as server:
        answer = proxies[label].ask(url_of(server, name if fault == "issuer" else f"www.{name}"))
    assert re.search(r"(?is)^HTTP/1.1 50[23] .*cert", answer)
    assert paths(server) == []


def test_a_tunnel_relays_nothing_but_http(proxy, name, raw):
    with proxy.tunnel(name, raw.port) as client:
        client.sendall(b"\0\1 not HTTP\r\n\r\n")
        assert read_until(client, b"\r\n").startswith(b"HTTP/1.1 400")
    assert not raw.was_contacted()


def test_a_websocket_needs_a_permit_to_open_and_none_to_stay_open(world, proxy, name, raw):
    key = base64.b64encode(bytes(16))
    proof = base64.b64encode(hashlib.sha1(key + b"258EAFA5-E914-47DA-95CA-C5AB0DC85B11").digest())
    upgrade = b"Connection: Upgrade\r\nUpgrade: websocket\r\n"
    with proxy.tunnel(name, raw.port) as client:
        with world.table.acquire(name):
            client.sendall(b"GET / HTTP/1.1\r\nHost: x\r\n%bSec-WebSocket-Version: 13\r\n"
                           b"Sec-WebSocket-Key: %b\r\n\r\n" % (upgrade, key))
            until(lambda: waiting(world.table, name))
        site, head = raw.accept()
        with site:
            assert upgrade in head
            site.sendall(b"HTTP/1.1 101 Switching Protocols\r\n%bSec-WebSocket-Accept: %b\r\n\r\n"
                         % (upgrade, proof))
            for text in b"one", b"two":
                site.sendall(b"\x81\x03" + text)
                read_until(client, text)
            assert holders(world.table, name) == []


@pytest.mark.parametrize("sent, seen", [
    (b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nok\r\n0\r\nSum: 1\r\n\r\n",
     "HTTP/1.1 200 OK"),
    (b"HTTP/1.1 103 Early Hints\r\n\r\nHTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n",
     "HTTP/1.1 502 domlock: "),
], ids=["trailer", "interim answer"])
def test_what_mitmproxy_cannot_relay_leaves_no_client_waiting(proxy, name, raw, sent, seen):
    curl = proxy.curl("-i", url_of(raw, name))
    with raw.accept()[0] as site:
        site.sendall(sent)
        assert finish(curl)[0].startswith(seen)


def test_a_crash_in_mitmproxy_ends_the_request(proxies, name, raw):
    """It cannot take more from a site that has answered while an upload goes on."""
    with proxies["faulty"].tunnel(name, raw.port) as client:
        client.sendall(b"PUT / HTTP/1.1\r\nContent-Length: 1\r\n\r\n")
        with raw.accept()[0] as site:
            site.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok")
            read_until(client, b"ok")
            site.sendall(b"more")
            assert client.recv(1) == b""


def test_a_request_whose_address_rule_cannot_be_applied_fails(world, proxies, name):
    world.table.set_rule("ip:* limit=1")
    try:
        with SiteServer() as server:
            answers = [proxies["faulty"].ask(url_of(server, host))
                       for host in ("bug.test", "unknown.invalid", name)]
    finally:
        world.table.remove_rule("ip:*")
    assert answers[0].startswith("HTTP/1.1 500 domlock: ")
    assert answers[1].startswith("HTTP/1.1 502 domlock: cannot look up")
    assert [request.host for request in server.requests()] == [name]


def test_odd_bytes_in_a_url_pass_as_they_are(proxies, name, raw):
    with proxies["robots"].tunnel(name, raw.port) as client:
        client.sendall(b"GET /\xe9?\xff HTTP/1.1\r\nUser-Agent: \xe9\r\n\r\n")
        with raw.accept()[0] as site:
            site.sendall(b"HTTP/1.1 404 No\r\nContent-Length: 0\r\n\r\n")
        site, head = raw.accept()
        with site:
            assert head.startswith(b"GET /\xe9?\xff HTTP/1.1")


def test_robots_txt_is_fetched_once_and_obeyed(world, proxies, name, tls):
    text = gzip.compress(b"User-agent: mybot\nDisallow: /private\nCrawl-delay: 0.01\n")
    replies = {"/robots.txt": Reply(301, headers={"Location": "/moved"}),
               "/moved": Reply(body=text, headers={"Content-Encoding": "gzip"})}
    with SiteServer(lambda request: replies.get(request.path, Reply()), tls=tls) as server:
        options = "-A", "mybot/1", "-u", "user:secret"
        refusal = proxies["robots"].ask(url_of(server, name, "/private/<b>"), *options, "-d", "x")
        assert proxies["robots"].ask(url_of(server, name, "/open"), *options).endswith("ok\n")
    assert re.match(r"HTTP/1.1 403 domlock: .*disallows '/private/<b>' for 'mybot'", refusal)
    assert "Content-Type: text/plain" in refusal
    assert [(r.path, r.agent, "authorization" in r.headers) for r in server.requests()] == [
        ("/robots.txt", "mybot/1", False), ("/moved", "mybot/1", False), ("/open", "mybot/1", True)]
    assert world.table.status(domlock.Host(name))[0].delay == 0.01


def test_another_client_fetches_robots_txt_if_the_first_hangs_up(world, proxies, name):
    with SiteServer(lambda r: Reply(404, delay=math.inf if r.agent == "quitter" else 0)) as server:
        quitter = proxies["robots"].curl("-A", "quitter", url_of(server, name, "/a"))
        server.wait_until(server.requests)
        quitter.kill()
        proxies["robots"].ask(url_of(server, name, "/b"))
    assert paths(server) == ["/robots.txt", "/robots.txt", "/b"]


def test_proxies_that_start_at_once_get_one_private_authority(world, proxies):
    [certificate] = {proxy.certificate for proxy in proxies.values()}
    assert list((world.home / ".local/state/domlock").iterdir()) == [certificate.parent]
    assert stat.S_IMODE(certificate.parent.stat().st_mode) == 0o700
    assert {stat.S_IMODE(path.stat().st_mode) for path in certificate.parent.iterdir()} == {0o600}


def test_a_port_that_is_taken_is_an_error(world, proxy):
    errors = finish(world.proxy("--listen", f"127.0.0.1:{proxy.port}"), 125)[1]
    assert "address already in use" in errors.lower() and "Traceback" not in errors
