# SPDX-License-Identifier: MIT
"""What every adapter promises, by the server's log. Each loopback address is a site.

A request ends at the server before its permit is released and starts after the grant, so neither
a peak nor a gap needs a tolerance.
"""

import gc
import math
import pickle
import socket
import subprocess
import sys
import threading
from concurrent.futures import CancelledError
from importlib.metadata import version

import pytest
from clients import Fleet, connect
from helpers import PATIENCE, holders, in_thread, until, used, waiting
from site_server import Reply, SiteServer, peak

import domlock

HERE = "127.0.0.1"
OTHERS = [f"127.0.0.{number}" for number in range(2, 5)]
LARGE = b"x" * (1 << 20)  # more than a client reads ahead


def url(server, path="/", ip=HERE):
    return f"http://{ip}:{server.ports[ip]}{path}"


def gaps(requests):
    return [later.start - earlier.end for earlier, later in zip(requests, requests[1:])]


def counts(table):
    """The refusals and failures that were reported."""
    labels = table.labels()
    return sum(each.refusals for each in labels), sum(each.failures for each in labels)


def is_removed(table):
    """A member has up to a second in which to notice."""
    try:
        table.peek(HERE)
    except domlock.Removed:
        return True
    return False


@pytest.fixture
def client(kind, ours):
    with connect(kind, table=ours) as connected:
        yield connected


@pytest.fixture
def resolving(monkeypatch):
    """A name server for this process: gives a dictionary to fill, and a log of the questions."""
    names, asked, real = {}, [], socket.getaddrinfo

    def getaddrinfo(host, port, *arguments, **named):
        host = host.decode() if isinstance(host, bytes) else host
        if not host.endswith(".example"):
            return real(host, port, *arguments, **named)
        if port is None:  # the clients' own questions have one
            asked.append(host)
        if host not in names:
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        return [found for ip in names[host] for found in real(ip, port, *arguments, **named)]

    monkeypatch.setattr(socket, "getaddrinfo", getaddrinfo)
    monkeypatch.setattr("domlock._addresses._known", domlock._recent.Recent(16))
    return names, asked


def test_each_step_of_a_redirect_holds_a_permit_for_its_own_site(kind, ours, spawn):
    def answer(request):
        if request.ip != HERE:
            return Reply(302, headers={"Location": url(server)})
        answering.wait(PATIENCE)
        return Reply()

    ours.set_rule(f"{HERE} limit=2")
    answering = threading.Event()
    with SiteServer(answer, [HERE, *OTHERS]) as server:
        fleet = Fleet(spawn, kind, *([url(server, ip=ip)] * 3 for ip in OTHERS))
        until(lambda: waiting(ours, HERE) == 7 and len(server.requests(HERE)) == 2)
        assert not any(holders(ours, ip) for ip in OTHERS)
        answering.set()
        assert fleet.outcomes() == [200] * 9
    assert peak(server.requests(HERE)) == 2


def test_bodies_that_are_slow_to_come_count_against_the_limit(kind, ours, spawn):
    with SiteServer(lambda _: Reply(body=LARGE, stall=0.02)) as server:
        with ours.acquire(HERE):
            fleet = Fleet(spawn, kind, *[[url(server)] * 3] * 2)
            until(lambda: waiting(ours, HERE) == 6)
        assert fleet.outcomes() == [200] * 6
    assert peak(server.requests()) == 1


@pytest.mark.parametrize("body", [b"no", LARGE], ids=["small", "large"])
def test_each_step_of_authentication_takes_a_permit(kind, ours, spawn, body):
    def answer(request):
        if "authorization" in request.headers:
            return Reply()
        return Reply(401, body, headers={
            "WWW-Authenticate": 'Digest realm="r", nonce="n", qop="auth", algorithm=MD5'})

    ours.set_rule("* gap=30ms rate=100/1d")
    with SiteServer(answer) as server:
        fleet = Fleet(spawn, kind, [url(server)], [url(server)], digest=["user", "secret"])
        assert fleet.outcomes() == [200, 200]
    assert used(ours, HERE) == len(server.requests()) == 4
    assert min(gaps(server.requests())) >= 0.03


def test_refusal_heard_by_one_process_holds_off_the_others(kind, ours, spawn):
    def answer(request):
        return Reply(429, retry_after="1") if request is server.requests()[0] else Reply()

    with SiteServer(answer) as server:
        with ours.acquire(HERE):
            fleet = Fleet(spawn, kind, [url(server)], [url(server)])
            until(lambda: waiting(ours, HERE) == 2)
        assert sorted(fleet.outcomes()) == [200, 429]
    assert gaps(server.requests())[0] >= 1


def test_killed_process_leaves_its_permit_to_the_next(kind, ours, spawn):
    def answer(request):
        return Reply(body=LARGE, stall=math.inf if request.agent == "0" else 0)

    with SiteServer(answer) as server:
        [victim] = Fleet(spawn, kind, [url(server)]).processes
        server.wait_until(server.requests)
        with connect(kind, table=ours) as client:
            page = in_thread(client.get, url(server))
            until(lambda: waiting(ours, HERE) == 1)
            server.kill(victim, "0")
            assert page.result(PATIENCE) == (200, LARGE)
    assert peak(server.requests()) == 1


@pytest.mark.parametrize("ending", ["read", "close"])
def test_permit_lasts_until_the_body_is_read_or_closed(client, ours, ending):
    with SiteServer(lambda _: Reply(body=LARGE * 8)) as server:
        read, close = client.open(url(server))
        assert holders(ours, HERE) == ["ours"]
        assert read() == LARGE * 8 if ending == "read" else not close()
        assert holders(ours, HERE) == []
        close()
    assert counts(ours) == (0, 0)


@pytest.mark.parametrize("kind", ["httpx"], indirect=True)
def test_response_that_is_collected_while_open_gives_its_permit_back(client, ours):
    with SiteServer(lambda _: Reply(body=LARGE)) as server:
        with pytest.warns(RuntimeWarning, match=f"{HERE}.* was dropped while open"):
            client.open(url(server))
            gc.collect()
    assert holders(ours, HERE) == []


def test_refusal_is_reported_before_its_body_is_read(client, ours):
    with SiteServer(lambda _: Reply(429, LARGE, retry_after="60", stall=math.inf)) as server:
        _, close = client.open(url(server))
        assert 30 < ours.status(HERE)[0].pause_left <= 66
        close()


def test_announced_quota_is_reported_with_a_success(client, ours):
    headers = {"X-RateLimit-Remaining": "7", "X-RateLimit-Reset": "60"}
    with SiteServer(lambda _: Reply(headers=headers)) as server:
        client.get(url(server))
    assert ours.status(HERE)[0].allowance == 7


def test_wait_is_heard_in_a_head_too_long_for_the_library(kind, client, ours):
    if kind.startswith("httpx") and version("httpcore") < "1":
        pytest.skip("this httpx refuses such a head itself")
    headers = {f"Padding-{number}": "x" * 8000 for number in range(9)}
    with SiteServer(lambda _: Reply(429, headers={**headers, "Retry-After": "60"})) as server:
        assert client.get(url(server))[0] == 429
    assert ours.status(HERE)[0].pause_left > 30


@pytest.mark.parametrize("reply", [
    Reply(None), Reply(delay=math.inf), Reply(body=LARGE, is_cut=True),
    Reply(body=LARGE, stall=math.inf)], ids=["hung up", "silent", "cut", "stalled"])
def test_failure_is_reported_and_gives_the_permit_back(kind, client, ours, reply):
    if reply.is_cut and kind == "requests" and version("urllib3") < "2":
        pytest.skip("this urllib3 takes a short body for a whole one")
    timeout = 0.05 if math.inf in (reply.delay, reply.stall) else PATIENCE
    ours.set_rule("* rate=100/1d")
    with SiteServer(lambda _: reply) as server:
        with pytest.raises(client.error):
            client.get(url(server), timeout=timeout)
        assert holders(ours, HERE) == []
        # aiohttp asks again by itself when a server hangs up.
        server.wait_until(lambda: len(server.requests()) >= used(ours, HERE))
    assert counts(ours) == (0, len(server.requests()))


def test_body_that_cannot_be_decoded_gives_the_permit_back(client, ours):
    with SiteServer(lambda _: Reply(body=LARGE, headers={"Content-Encoding": "gzip"})) as server:
        with pytest.raises(client.error) as raised:
            client.get(url(server))
        assert raised.value and holders(ours, HERE) == []


@pytest.mark.parametrize("kind", ["aiohttp"], indirect=True)
def test_task_that_fails_with_a_response_open_gives_the_permit_back(client, ours):
    async def careless():
        await client.session.get(url(server))
        raise KeyError

    with SiteServer(lambda _: Reply(body=LARGE, stall=math.inf)) as server:
        with pytest.raises(KeyError):
            client.run(careless())
        until(lambda: not holders(ours, HERE))


@pytest.mark.parametrize("kind", ["aiohttp"], indirect=True)
@pytest.mark.parametrize("pause, failures", [(0, 1), (0.4, 0)])
def test_total_timeout_is_the_sites_failure_if_it_took_most_of_it(client, ours, pause, failures):
    async def fetch():
        ours.pause(HERE, pause)
        await client.fetch(url(server), timeout=client.library.ClientTimeout(total=0.5))

    with SiteServer(lambda _: Reply(delay=math.inf)) as server, pytest.raises(client.error):
        client.run(fetch())
    assert (counts(ours), holders(ours, HERE)) == ((0, failures), [])


def test_refused_connection_is_reported(client, ours):
    with socket.socket() as deaf:
        deaf.bind((HERE, 0))
        with pytest.raises(client.connect_error):
            client.get(f"http://{HERE}:{deaf.getsockname()[1]}/")
    assert (counts(ours), holders(ours, HERE)) == ((0, 1), [])


@pytest.mark.parametrize("kind", ["httpx-async", "aiohttp"], indirect=True)
@pytest.mark.parametrize("reply", [Reply(delay=math.inf), Reply(body=LARGE, stall=math.inf)],
                         ids=["head", "body"])
def test_cancelled_task_leaves_the_line_or_its_permit_and_blames_no_site(client, ours, reply):
    with SiteServer(lambda _: reply) as server:
        tasks = [client.start(client.fetch(url(server))) for _ in range(2)]
        until(lambda: server.requests() and waiting(ours, HERE) == 1)
        for task in reversed(tasks):
            task.cancel()
            with pytest.raises(CancelledError):
                task.result()
        until(lambda: not holders(ours, HERE) and not waiting(ours, HERE))
    assert counts(ours) == (0, 0)


def test_wait_timeout_is_an_error_of_both_domlock_and_the_client(kind, ours):
    with SiteServer() as server, ours.acquire(HERE):
        with connect(kind, table=ours, wait_timeout=0.01) as client:
            with pytest.raises(domlock.Timeout) as raised:
                client.get(url(server))
            with domlock.request_options(wait_timeout=0), pytest.raises(domlock.Refused) as tried:
                client.get(url(server))
    assert isinstance(raised.value, client.error) and not isinstance(tried.value, domlock.Timeout)
    for error in raised.value, pickle.loads(pickle.dumps(raised.value)):
        assert isinstance(error, domlock.Timeout) and error.reason is domlock.Reason.BUSY
        assert HERE in str(error)
    assert server.requests() == []


def test_cost_is_the_clients_unless_a_block_says_otherwise(kind, ours):
    ours.set_rule("* rate=1000/1d")
    with SiteServer() as server, connect(kind, table=ours, cost=3) as client:
        with domlock.request_options(cost=100):
            with domlock.request_options(priority="high"):
                client.get(url(server))
            in_thread(client.get, url(server)).result(PATIENCE)
        client.get(url(server))
    assert used(ours, HERE) == 106


def test_priority_is_the_clients_unless_a_block_says_otherwise(kind, ours):
    def urgently():
        with domlock.request_options(priority="high"):
            slow.get(url(server, "/high"))

    with SiteServer() as server, connect(kind, table=ours) as usual:
        with connect(kind, table=ours, priority="low") as slow:
            with ours.acquire(HERE):
                pages = []
                for get in (lambda: slow.get(url(server, "/low")),
                            lambda: usual.get(url(server, "/normal")), urgently):
                    pages.append(in_thread(get))
                    until(lambda: waiting(ours, HERE) == len(pages))
            for page in pages:
                page.result(PATIENCE)
    assert [request.path for request in server.requests()] == ["/high", "/normal", "/low"]


@pytest.mark.parametrize("option", [
    {"priority": "urgent"}, {"cost": 0}, {"wait_timeout": -1}, {"robots": ""}, {"robots": True},
    {"max_crawl_delay": math.nan, "robots": "bot"}], ids=str)
def test_bad_option_is_named_when_the_client_is_made(kind, ours, option):
    with pytest.raises(domlock.Invalid, match=next(iter(option))):
        connect(kind, table=ours, **option)


def test_full_table_means_waiting(kind, table):
    with SiteServer() as server, domlock.open(max_leases=16, rules="raw:* limit=1000") as small:
        permits = []
        with pytest.raises(domlock.Full):
            while True:
                permits.append(small.acquire(domlock.Raw("filler")))
        with connect(kind, table=small) as client:
            with domlock.request_options(wait_timeout=0.02):
                with pytest.raises(domlock.Timeout) as raised:
                    client.get(url(server))
            assert raised.value.reason is domlock.Reason.FULL and not server.requests()
            page = in_thread(client.get, url(server))
            permits.pop().release()
            assert page.result(PATIENCE)[0] == 200


def test_removed_table_lets_an_answer_finish_and_no_request_start(client, ours):
    with SiteServer(lambda _: Reply(body=LARGE)) as server:
        read, close = client.open(url(server))
        domlock.remove(force=True)
        assert read() == LARGE
        close()
        until(lambda: is_removed(ours))
        with pytest.raises(domlock.Removed):
            client.get(url(server))
    assert len(server.requests()) == 1


def test_clients_that_are_given_no_table_are_one_member_of_the_default(kind, ours):
    with SiteServer() as server, connect(kind, wait_timeout=0) as one, connect(kind):
        assert len(ours.members()) == 2
        with ours.acquire(HERE), pytest.raises(domlock.Refused):
            one.get(url(server))


def test_new_client_joins_a_table_that_was_made_anew(kind, table):
    def is_told():
        try:
            old.get(url(server))
        except domlock.Removed:
            return True

    with SiteServer() as server, connect(kind) as old:
        domlock.remove(force=True)
        until(is_told)
        with domlock.open(rules="* rate=9/1d", max_keys=16) as anew, connect(kind) as new:
            assert (new.get(url(server))[0], used(anew, HERE)) == (200, 1)


def test_address_is_looked_up_only_under_an_ip_rule(client, ours, resolving):
    names, asked = resolving
    names["a.example"] = [HERE]
    with SiteServer() as server:
        client.get(f"http://a.example:{server.port}/")
        assert asked == []
        ours.set_rule("ip:* rate=100/1d")
        for _ in range(2):
            client.get(f"http://a.example:{server.port}/")
    assert (asked, used(ours, domlock.Address(HERE))) == (["a.example"], 2)


def test_sites_share_an_address_whichever_of_theirs_the_client_picks(client, ours, resolving):
    hosts = {"a.example": [OTHERS[1], OTHERS[0]], "b.example": [HERE, OTHERS[1]]}
    resolving[0].update(hosts)
    ours.load_rules("* limit=9\nip:* limit=1")
    with SiteServer(lambda _: Reply(delay=0.02), [OTHERS[1]]) as server:  # the others are deaf
        with ours.acquire(domlock.Address(OTHERS[1])):
            pages = [in_thread(client.get, f"http://{host}:{server.port}/")
                     for host in [*hosts] * 2]
            until(lambda: waiting(ours, domlock.Address(OTHERS[1])) == 4)
        assert [page.result(PATIENCE)[0] for page in pages] == [200] * 4
    assert peak(server.requests()) == 1


def test_host_with_no_address_fails_as_the_client_would_and_is_reported(client, ours, resolving):
    ours.set_rule("ip:* limit=1")
    with pytest.raises(client.connect_error):
        client.get("http://nowhere.example/")
    assert ours.status("nowhere.example")[0].failures == 1


def test_table_of_the_first_format_limits_and_pauses(kind, table):
    with SiteServer(lambda _: Reply(429, retry_after="60")) as server:
        with domlock.open(format=1) as old, connect(kind, table=old, wait_timeout=0) as client:
            assert client.get(url(server))[0] == 429
            with pytest.raises(domlock.Refused):
                client.get(url(server))


def test_package_imports_no_client_until_its_adapter_is_used():
    loaded = subprocess.check_output(
        [sys.executable, "-c", "import domlock, sys; print(*sys.modules)"], text=True).split()
    assert not {"aiohttp", "httpx", "protego", "requests", "scrapy"} & set(loaded)
