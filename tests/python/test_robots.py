# SPDX-License-Identifier: MIT
"""robots.txt through the adapters: who fetches it, what it allows, and how it is kept."""

import codecs
import dataclasses
import gzip
import math
import os
import signal
import threading
import time

import pytest
from clients import Fleet, connect
from helpers import PATIENCE, in_thread
from site_server import Reply, SiteServer

import domlock

pytest.importorskip("protego")

from domlock import _page, _robots, _robots_store  # noqa: E402

HERE, THERE = "127.0.0.1", "127.0.0.2"
RULES = b"User-agent: *\nDisallow: /private\n"

# For what does not depend on the client.
one_client = pytest.mark.parametrize("kind", ["requests"], indirect=True)


def serving(robots):
    reply = robots if isinstance(robots, Reply) else Reply(body=robots)
    return SiteServer(lambda request: reply if request.path == "/robots.txt" else Reply())


def paths(server):
    return [request.path for request in server.requests()]


def allows(client, server, path):
    try:
        return client.get(f"http://{server.address}{path}")[0] == 200
    except domlock.Disallowed:
        assert path not in paths(server)
        return False


def delay_of(table):
    return table.status(domlock.Host(HERE))[0].delay


@pytest.fixture
def client(kind, ours):
    with connect(kind, table=ours, robots="mybot") as connected:
        yield connected


@pytest.fixture
def store(cache):
    return _robots_store.store_at(_robots_store.default_root())


@pytest.fixture
def age(store, monkeypatch):
    """Makes the copy on disk so much older, and this process forget its own."""
    def make_older(server, seconds):
        copy = store.load(f"http://{server.address}")
        store.save(dataclasses.replace(copy, fetched=copy.fetched - seconds))
        monkeypatch.setattr(_robots, "_parsed", domlock._recent.Recent(1 << 20))

    return make_older


def test_processes_fetch_it_once_and_keep_to_its_rules_and_delay(kind, ours, spawn):
    ours.set_rule("* limit=8")
    with serving(Reply(body=RULES + b"Crawl-delay: 0.05\n", delay=0.2)) as server:
        urls = [f"http://{server.address}/{path}" for path in ("a", "private/a", "b")]
        outcomes = Fleet(spawn, kind, urls, urls, urls, robots="mybot").outcomes()
    assert outcomes == [200, "Disallowed", 200] * 3
    robots, *pages = server.requests()
    assert (robots.path, sorted(page.path for page in pages)) == (
        "/robots.txt", ["/a"] * 3 + ["/b"] * 3)
    assert all(page.start >= robots.end + 0.05 * number for number, page in enumerate(pages))


def test_first_page_keeps_the_delay_from_the_request_for_the_file(client):
    with serving(b"User-agent: *\nCrawl-delay: 0.2") as server:
        before = time.monotonic()
        assert allows(client, server, "/")
    assert server.requests()[1].start >= before + 0.2


def test_refusal_says_what_forbids_it_and_is_the_clients_error_too(client):
    with serving(RULES) as server, pytest.raises(domlock.Disallowed) as raised:
        client.get(f"http://{server.address}/private?a=1")
    error = raised.value
    assert f"http://{server.address}/robots.txt disallows '/private?a=1' for 'mybot'" in str(error)
    assert (error.url, error.retry_after) == (f"http://{server.address}/private?a=1", None)
    assert isinstance(error, client.error)


def test_redirect_is_held_to_the_rules_of_where_it_leads(client):
    def answer(request):
        if request.path == "/robots.txt":
            return Reply(body=RULES if request.ip == THERE else b"")
        return Reply(302, headers={"Location": f"http://{THERE}:{server.ports[THERE]}/private"})

    with SiteServer(answer, [HERE, THERE]) as server:
        with pytest.raises(domlock.Disallowed, match=THERE):
            client.get(f"http://{server.address}/")
    assert paths(server) == ["/robots.txt", "/", "/robots.txt"]


@pytest.mark.parametrize("reply, is_allowed", [
    (Reply(404, RULES), True), (Reply(403), True), (Reply(304, b""), True),
    (Reply(302, headers={"Location": "ftp://a.example/"}), True),
    (Reply(500), False), (Reply(429, retry_after="0"), False), (Reply(None), False),
    (Reply(body=b"# nothing is forbidden\n", is_cut=True), False),
], ids=["404", "403", "304", "to ftp", "500", "429", "hung up", "cut"])
def test_missing_file_allows_all_and_one_out_of_reach_nothing(client, reply, is_allowed):
    with serving(reply) as server:
        assert [allows(client, server, "/private") for _ in range(2)] == [is_allowed] * 2
    assert paths(server).count("/robots.txt") == 1


@pytest.mark.parametrize("hops, is_obeyed", [(5, True), (6, False)])
def test_five_redirects_are_followed_each_with_a_permit_and_no_credentials(
        kind, ours, hops, is_obeyed):
    def answer(request):
        step = len(server.requests())
        if request.path == "/private":
            return Reply()
        return Reply(301, headers={"Location": f"/{step}"}) if step <= hops else Reply(body=RULES)

    ours.set_rule("* rate=100/1d")
    headers = {"User-Agent": "mybot/1.0", "Authorization": "Bearer secret"}
    with SiteServer(answer) as server:
        with connect(kind, headers, table=ours, robots="mybot", cost=10) as client:
            assert allows(client, server, "/private") != is_obeyed
    steps = server.requests()[:6]
    assert [(step.agent, step.headers.get("authorization")) for step in steps] == [
        ("mybot/1.0", None)] * 6
    assert ours.status(HERE)[0].rates[0].used == (6 if is_obeyed else 16)


def test_long_file_is_read_to_a_whole_line_past_500_kib(client):
    start = b"User-agent: *\n" + b"#" * (500 * 1024 - 40) + b"\nDisallow: /private\n"
    half = b"\nAllow: /private/"
    text = start.ljust(_page.MAX_BYTES - len(half), b"#") + half + b"public\n"
    body = gzip.compress(text + b"Disallow: /\n" * 100_000)
    with serving(Reply(body=body, headers={"Content-Encoding": "gzip"})) as server:
        assert (allows(client, server, "/"), allows(client, server, "/private/a")) == (True, False)


@one_client
@pytest.mark.parametrize("text", [
    codecs.BOM_UTF8 + RULES, RULES.replace(b"\n", b"\r\n"), RULES.replace(b"\n", b"\r"),
    RULES.upper().replace(b"/PRIVATE", b"/private").strip(), b"# caf\xe9\n" + RULES,
    RULES + b"Disallow: //[\n", b"User-agent: *\nDisallow: /\n\nUser-agent: MyBot\nDisallow: /p",
], ids=["BOM", "CRLF", "CR", "case", "latin-1", "bad line", "own group"])
def test_file_as_people_save_it_means_the_same(client, text):
    with serving(text) as server:
        assert (allows(client, server, "/"), allows(client, server, "/private")) == (True, False)


@one_client
def test_file_itself_is_always_allowed_and_each_port_has_its_own(client):
    with serving(b"User-agent: *\nDisallow: /") as closed, serving(b"") as opened:
        assert (allows(client, closed, "/"), allows(client, opened, "/")) == (False, True)
        assert allows(client, closed, "/robots.txt")


@one_client
@pytest.mark.parametrize("stated, options, learnt", [
    ("86400", {}, 30), ("inf", {}, 30), ("90", {"max_crawl_delay": 120}, 90),
    ("5", {"max_crawl_delay": 0}, 0), ("-1", {}, 0), ("nan", {}, 0), ("soon", {}, 0)])
def test_crawl_delay_is_learnt_for_the_host_up_to_the_cap(kind, ours, stated, options, learnt):
    with serving(RULES + f"Crawl-delay: {stated}".encode()) as server:
        with connect(kind, table=ours, robots="mybot", **options) as client:
            assert not allows(client, server, "/private")
    assert (delay_of(ours), ours.status(HERE)[0].delay) == (learnt, 0)


@one_client
def test_delay_is_taught_again_when_forgotten_but_never_shortened(client, ours):
    with serving(b"User-agent: *\nCrawl-delay: 0.01") as server:
        assert allows(client, server, "/a")
        ours.forget(HERE)
        assert allows(client, server, "/b") and delay_of(ours) == 0.01
        ours.learn_delay(domlock.Host(HERE), 0.02)
        assert allows(client, server, "/c") and delay_of(ours) == 0.02


@one_client
def test_table_of_the_first_format_learns_the_delay_for_the_site(kind, table):
    with serving(b"User-agent: *\nCrawl-delay: 0.01") as server, domlock.open(format=1) as old:
        with connect(kind, table=old, robots="mybot") as client:
            assert allows(client, server, "/") and old.status(HERE)[0].delay == 0.01


@one_client
def test_delay_waits_for_room_in_a_full_table(kind, table):
    with serving(RULES + b"Crawl-delay: 0.01") as server, domlock.open(max_keys=16) as small:
        with connect(kind, table=small, robots="mybot", wait_timeout=0.05) as client:
            with domlock.request_options(wait_timeout=math.inf):
                assert not allows(client, server, "/private")
            names = []
            with pytest.raises(domlock.Full):
                while True:
                    small.pause(name := f"{len(names)}.example", 60)
                    names.append(name)
            with pytest.raises(domlock.Timeout) as raised:
                client.get(f"http://{server.address}/")
            assert raised.value.reason is domlock.Reason.FULL
            for name in names:
                small.resume(name)
            assert allows(client, server, "/") and delay_of(small) == 0.01


@one_client
@pytest.mark.parametrize("reply, kept", [(Reply(body=RULES), 86400), (Reply(500), 60)])
def test_copy_is_kept_for_a_day_and_trouble_for_a_minute(client, age, reply, kept):
    with serving(reply) as server:
        for older, fetches in (kept - 30, 1), (30, 2), (-3600, 3):
            assert not allows(client, server, "/private")
            age(server, older)
            with pytest.raises(domlock.Disallowed) as raised:
                client.get(f"http://{server.address}/private")
            assert len(server.requests()) == fetches
    if reply.status == 500:
        assert "answered 500" in str(raised.value) and 0 < raised.value.retry_after <= 60


@one_client
@pytest.mark.parametrize("kept", [0, 20, -1])
def test_damaged_copy_is_fetched_again(client, store, age, kept):
    with serving(RULES) as server:
        assert not allows(client, server, "/private")
        age(server, 0)
        path = store.path(f"http://{server.address}")
        path.write_bytes(path.read_bytes()[:kept])
        assert not allows(client, server, "/private")
    assert paths(server) == ["/robots.txt"] * 2


def test_oldest_copies_make_room(store, monkeypatch):
    monkeypatch.setattr(_robots_store, "FOLDERS", 1)
    origins = [f"http://{number}.example" for number in range(12)]
    for number, origin in enumerate(origins):
        store.save(_robots_store.Copy(origin, time.time(), os.urandom(200_000).hex()))
        os.utime(store.path(origin), (number, number))
    sizes = [path.stat().st_size for path in store.root.rglob("*.gz")]
    assert 1 < len(sizes) < 12 and sum(sizes) <= _robots_store.FOLDER_BYTES
    assert all(map(store.load, origins[-len(sizes):]))


@one_client
def test_folder_that_cannot_be_used_is_named(kind, ours, cache):
    cache.write_text("a file")
    with pytest.raises(domlock.Error, match=f"{cache}.*set DOMLOCK_CACHE"):
        connect(kind, table=ours, robots="mybot")


@one_client
def test_copy_that_cannot_be_saved_is_still_obeyed(client, store):
    with serving(RULES) as server:
        store.path(f"http://{server.address}").parent.write_text("a file")
        with pytest.warns(RuntimeWarning, match="cannot keep robots.txt"):
            assert not allows(client, server, "/private")
        assert allows(client, server, "/")
    assert paths(server) == ["/robots.txt", "/"]


@one_client
@pytest.mark.parametrize("fate", ["killed", "stopped"])
def test_another_process_takes_over_from_a_fetcher(kind, client, ours, spawn, monkeypatch, fate):
    def answer(request):
        return Reply(body=RULES, delay=math.inf if request.agent == "0" else 0)

    ours.set_rule("* limit=8")
    with SiteServer(answer) as server:
        [fetcher] = Fleet(spawn, kind, [f"http://{server.address}/"], robots="mybot").processes
        server.wait_until(server.requests)
        with domlock.request_options(wait_timeout=0.05):
            with pytest.raises(domlock.Timeout, match="still being fetched"):
                client.get(f"http://{server.address}/")
        if fate == "killed":
            monkeypatch.setattr(_robots, "FETCHER_SECONDS", math.inf)
            server.kill(fetcher, "0")
        else:
            monkeypatch.setattr(_robots, "FETCHER_SECONDS", 0.05)
            fetcher.send_signal(signal.SIGSTOP)
        assert not in_thread(allows, client, server, "/private").result(PATIENCE)
    assert paths(server) == ["/robots.txt"] * 2


def test_request_that_gives_up_on_a_fetcher_of_its_own_process_leaves_it_be(client):
    answering = threading.Event()
    with SiteServer(lambda _: answering.wait(PATIENCE) and Reply(body=RULES)) as server:
        pages = [in_thread(allows, client, server, "/private") for _ in range(3)]
        server.wait_until(server.requests)
        with domlock.request_options(wait_timeout=0.02):
            with pytest.raises(domlock.Timeout, match="still being fetched"):
                client.get(f"http://{server.address}/")
        answering.set()
        assert [page.result(PATIENCE) for page in pages] == [False] * 3
    assert paths(server) == ["/robots.txt"]


def test_file_that_is_too_slow_to_come_is_given_up(client, monkeypatch):
    class Hasty(_page.Page):
        def __init__(self, *arguments):
            with monkeypatch.context() as patch:
                patch.setattr(_page, "TIMEOUT", -1)
                super().__init__(*arguments)

    monkeypatch.setattr(_page, "Page", Hasty)
    with serving(b"# nothing is forbidden") as server:
        with pytest.raises(domlock.Disallowed, match="TimeoutError"):
            client.get(f"http://{server.address}/")


def test_wait_that_runs_out_neither_allows_nor_forbids(client, ours):
    with serving(RULES) as server:
        with ours.acquire(HERE), domlock.request_options(wait_timeout=0.01):
            with pytest.raises(domlock.Timeout):
                client.get(f"http://{server.address}/private")
        assert (allows(client, server, "/"), allows(client, server, "/private")) == (True, False)


@pytest.mark.parametrize("kind", ["httpx-async", "aiohttp"], indirect=True)
def test_cancelled_fetcher_leaves_the_turn_to_the_next(client):
    def answer(request):
        return Reply(body=RULES, delay=math.inf if request is server.requests()[0] else 0)

    with SiteServer(answer) as server:
        task = client.start(client.fetch(f"http://{server.address}/"))
        server.wait_until(server.requests)
        task.cancel()
        assert (allows(client, server, "/"), allows(client, server, "/private")) == (True, False)
