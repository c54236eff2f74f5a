# SPDX-License-Identifier: MIT
"""Each request that the example crawler puts on the wire has a permit of its own."""

import json
import threading
import time

import pytest
from site_server import Reply, SiteServer, peak

# Where each leads from a.example/dir/page?old. The server writes a byte for each character.
LOCATIONS = {
    "next": "a.example/dir/next",
    "../../up": "a.example/up",
    "/root#part": "a.example/root",
    "?new": "a.example/dir/page?new",
    "//b.example/x": "b.example/x",
    "HTTP://B.example": "b.example/",
    "/a b%20c": "a.example/a%20b%20c",
    "http://b.example/a b%20c": "b.example/a%20b%20c",
    "http://b.example/caf\xc3\xa9": "b.example/caf%c3%a9",
    "http://b\xc3\xbccher.example/": "xn--bcher-kva.example/",
}
BAD_LOCATIONS = {
    "ftp://b.example/": "not an http or https URL",
    "file:///dev/null": "",
    "mailto:me@b.example": "",
    "http://b.example:port/": "Port number",
    "http://[b.example/": "",
    "http://b%c2%9b.example/": "control character",
    "http://blocked.example/": "the rules block this site",
    "http://a.example\\@blocked.example/": "the rules block this site",
}


def moved(location, status=302, **more):
    return Reply(status, headers={"Location": location}, **more)


def play(server, *replies):
    """The server gives these replies in order, and then 200s."""
    script = iter(replies)
    server.answer = lambda _: next(script, Reply())


def fetched(server):
    return [(request.host + request.path).lower() for request in server.requests()]


def counts(domlockctl):
    labels = json.loads(domlockctl("members", "--json"))["labels"]
    return tuple(sum(label[name] for label in labels) for name in ("grants", "failures"))


@pytest.fixture
def server(domlockctl):
    domlockctl.create("* limit=1\nblocked.example limit=0\n")
    with SiteServer() as server:
        yield server


def test_redirects_from_many_sites_keep_to_the_limit_of_one(server, crawl, finish, domlockctl):
    domlockctl("rules", "set", "b.example", "limit=2")
    all_in_line = threading.Event()

    def answer(request):
        if request.host != "b.example":
            return moved("http://b.example/")
        all_in_line.wait()
        return Reply(stall=0.01)

    server.answer = answer
    crawlers = [crawl(server, [f"{name}{n}.example" for n in range(4)], label=name)
                for name in ("first", "second", "third")]
    server.wait_until(lambda: len(server.requests()) >= 12 + 2)
    domlockctl.await_waiters(12 - 2)
    all_in_line.set()
    for crawler in crawlers:
        assert finish(crawler)[0].count("200 http://b.example/\n") == 4
    assert peak(server.requests("b.example")) == 2


def test_sites_that_redirect_to_each_other_do_not_deadlock(server, crawl, finish):
    def answer(request):
        if request.path == "/end":
            return Reply()
        server.wait_until(lambda: len(server.requests()) >= 2)  # both permits are held
        other = "b" if request.host == "a.example" else "a"
        return moved(f"http://{other}.example/end", stall=0.05)

    server.answer = answer
    for crawler in [crawl(server, [f"{name}.example"], label=name) for name in "ab"]:
        finish(crawler)
    for site in "a.example", "b.example":
        assert [request.status for request in server.requests(site)] == [302, 200]
        assert peak(server.requests(site)) == 1


def test_each_step_within_a_site_is_paced_and_printed(server, crawl, finish, domlockctl):
    domlockctl("rules", "set", "a.example", "gap=0.02")
    statuses = [301, 302, 303, 307, 308]
    play(server, *(moved(f"/{n + 1}", status) for n, status in enumerate(statuses)))
    output, _ = finish(crawl(server, ["a.example/0"]))
    assert output.splitlines() == [
        f"{status} http://a.example/{n}" for n, status in enumerate([*statuses, 200])]
    steps = server.requests()
    assert all(later.start >= earlier.end + 0.02 for earlier, later in zip(steps, steps[1:]))


def test_refusal_pauses_the_site_that_gave_it(server, crawl, finish, domlockctl):
    play(server, moved("http://b.example/"), Reply(429, retry_after="3600"))
    crawler = crawl(server, ["a.example/1"], label="first")
    assert [crawler.stdout.readline()[:3] for _ in range(2)] == ["302", "429"]
    crawl(server, ["b.example/2"], label="second")
    domlockctl.await_waiters(2)
    finish(crawl(server, ["a.example/3"], label="third"))
    assert fetched(server) == ["a.example/1", "b.example/", "a.example/3"]


def test_quota_in_a_redirect_holds_the_next_step(server, crawl, domlockctl):
    spent = {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": "3600"}
    play(server, Reply(302, headers={"Location": "/next", **spent}))
    assert crawl(server, ["a.example/"]).stdout.readline().startswith("302 ")
    domlockctl.await_waiters(1)
    assert fetched(server) == ["a.example/"]


def test_each_step_has_its_own_attempts(server, crawl, finish):
    refusal = Reply(429, retry_after="0")
    play(server, moved("/2"), moved("/3"), refusal)
    finish(crawl(server, ["a.example/1"]))
    assert fetched(server) == ["a.example/1", "a.example/2", "a.example/3", "a.example/3"]


@pytest.mark.parametrize("location", LOCATIONS)
def test_location_is_resolved(location, server, crawl, finish):
    play(server, moved(location))
    finish(crawl(server, ["a.example/dir/page?old"]))
    assert fetched(server)[1:] == [LOCATIONS[location]]


@pytest.mark.parametrize("location", BAD_LOCATIONS)
def test_bad_location_is_reported_and_skipped(location, server, crawl, finish):
    play(server, moved(location))
    output, errors = finish(crawl(server, ["a.example/1", "a.example/2"]), 1)
    assert output == "302 http://a.example/1\n200 http://a.example/2\n"
    assert "crawler.txt:1: after a redirect: " in errors and BAD_LOCATIONS[location] in errors
    assert errors[:-1].isprintable()
    assert fetched(server) == ["a.example/1", "a.example/2"]


@pytest.mark.parametrize("control", ["\x1b", "\x9b", "\xc2\x9b"])
def test_location_cannot_drive_the_terminal(control, server, crawl):
    """Whether it is encoded or refused depends on libcurl's version."""
    play(server, moved(f"http://{control}2J@b.example/"), moved(f"http://b.example/{control}2J"))
    output, errors = crawl(server, ["a.example/1", "a.example/2"]).communicate(timeout=60)
    assert output.count("302 ") == 2
    assert (output + errors).replace("\n", "").isprintable()


@pytest.mark.parametrize("reply", [Reply(302), moved(""), moved("/x", 201), moved("/x", 300)],
                         ids=["no location", "empty location", "201", "300"])
def test_other_replies_are_final(reply, server, crawl, finish):
    play(server, reply)
    assert finish(crawl(server, ["a.example/"]))[0] == f"{reply.status} http://a.example/\n"


@pytest.mark.parametrize("flags", [[], ["-n"]], ids=["domlock", "without"])
def test_loop_ends_after_20_redirects(flags, server, crawl, finish):
    server.answer = lambda _: moved("/")
    assert "too many redirects" in finish(crawl(server, ["a.example/"], *flags), 1)[1]
    assert len(server.requests()) == 21


def test_redirect_that_breaks_off_is_a_failure(server, crawl, finish, domlockctl):
    play(server, moved("/next", is_cut=True))
    finish(crawl(server, ["a.example/1", "a.example/2"]), 1)
    assert fetched(server) == ["a.example/1", "a.example/2"]
    assert counts(domlockctl) == (2, 1)


def test_request_lost_on_a_reused_connection_waits_again(server, crawl, finish, domlockctl):
    domlockctl("rules", "set", "a.example", "gap=0.1")
    play(server, Reply(), Reply(status=None))
    finish(crawl(server, ["a.example/1", "a.example/2"]))
    assert fetched(server) == ["a.example/1", "a.example/2", "a.example/2"]
    _, lost, repeated = server.requests()
    assert repeated.start >= lost.end + 0.1
    assert counts(domlockctl) == (3, 1)


def test_full_table_is_waited_for(crawl, finish, domlockctl):
    domlockctl("create", "--keys", "2")
    table_is_full = threading.Event()

    def answer(request):
        table_is_full.wait()
        return moved(f"http://new-{request.host}/end") if request.path == "/" else Reply()

    with SiteServer(answer) as server:
        crawlers = [crawl(server, [f"{name}{n}.example" for n in range(10)], label=name)
                    for name in "ab"]
        deadline = time.monotonic() + 60
        while not json.loads(domlockctl("status", "--json"))["counters"]["full"]:
            assert time.monotonic() < deadline
        table_is_full.set()
        for crawler in crawlers:
            assert finish(crawler)[0].count("200 ") == 10
