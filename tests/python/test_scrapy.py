# SPDX-License-Identifier: MIT
"""Real `scrapy` processes against a loopback server, judged by the server's log."""

import json
import math
import threading

import crawling
import pytest
from crawling import ASYNCIO_REACTOR, MIDDLEWARE, assert_paced, pages, seen, server_url
from helpers import PATIENCE, until, used, waiting
from site_server import Reply, peak

import domlock
from domlock import Address, Host, Total

pytestmark = crawling.needs_scrapy
crawl, server = crawling.crawl, crawling.server


def test_three_crawls_keep_the_limit_and_interval_while_one_is_killed(ours, server, crawl):
    def answer(request):
        """Slow before the kill, so that the limit binds, and fast after, so the interval does."""
        if request.agent == "victim":
            return Reply(delay=0.06 if int(request.path[1:]) < 3 else math.inf)
        # Retries keep the others going until then.
        return Reply() if killed.is_set() else Reply(500, delay=0.06)

    killed = threading.Event()
    server.answer = answer
    ours.set_rule("site.example limit=0 interval=20ms")
    urls = {agent: pages(f"{agent}.site.example", 10) for agent in ("plain", "asyncio", "victim")}
    plain = crawl(urls["plain"], USER_AGENT="plain", RETRY_TIMES=1000)
    on_asyncio = crawl(
        urls["asyncio"], USER_AGENT="asyncio", RETRY_TIMES=1000, TWISTED_REACTOR=ASYNCIO_REACTOR)
    victim = crawl(urls["victim"], USER_AGENT="victim")
    until(lambda: waiting(ours, "site.example") == 3)
    ours.set_rule("site.example limit=2")

    # The victim comes to hold both permits, so the others go on only if its death frees them.
    server.wait_until(lambda: sum(
        int(request.path[1:]) >= 3 for request in server.requests("victim.site.example")) == 2)
    killed.set()
    server.kill(victim.process, "victim")
    plain.assert_fetched(*urls["plain"])
    on_asyncio.assert_fetched(*urls["asyncio"])
    assert peak(server.requests()) == 2
    assert_paced(server.requests(), 2, 0.02)


def test_permits_come_back_after_errors_retries_redirects_and_robots(ours, server, crawl):
    def answer(request):
        if request.path == "/silent":
            return Reply(delay=math.inf)
        held.append(len(ours.status("site.example")[0].holders))
        if request.path == "/moved":
            return Reply(302, b"/refresh")
        if request.path == "/refresh":
            return Reply(body=b'<html><meta http-equiv="refresh" content="0; url=/new"></html>')
        if request.path == "/flaky":
            return Reply(500 if [r.path for r in server.requests()].count("/flaky") == 1 else 200)
        return Reply()

    held = []
    server.answer = answer
    paths = ["moved", "flaky", "silent", "swap", "refuse", "last"]
    outcomes = crawl(
        [*(f"site.example/{path}" for path in paths), "data:,text"],
        DOWNLOADER_MIDDLEWARES=json.dumps({MIDDLEWARE: 950, "spider.Swapper": 960}),
        ROBOTSTXT_OBEY=1, RETRY_HTTP_CODES=500, RETRY_TIMES=1).outcomes()
    assert "Timeout" in outcomes.pop("site.example/silent")
    assert outcomes == {
        **{f"site.example/{path}": "200" for path in ("new", "flaky", "swapped", "last")},
        "site.example/refuse": "LookupError", "data:,text": "200", "closed": "finished"}
    assert server.requests()[0].path == "/robots.txt" and set(held) == {1}


def test_429_and_503_pause_the_site_for_every_process(ours, server, crawl):
    replies = {"a.example": Reply(429, retry_after="2000"), "b.example": Reply(503),
               "c.example": Reply(429, retry_after="999999")}
    server.answer = lambda request: replies.pop(request.host, Reply())
    pauses = {"a.example": 2000, "b.example": 1000, "c.example": 3000}
    running = crawl([f"{site}/" for site in pauses], DOMLOCK_PAUSE=1000, DOMLOCK_MAX_PAUSE=3000)
    until(lambda: all(waiting(ours, site) for site in pauses))  # the retries
    assert len(server.requests()) == 3
    for site, seconds in pauses.items():
        look = ours.peek(site)
        assert look.reason is domlock.Reason.PAUSED and look.retry_after == pytest.approx(
            seconds, abs=500)
        ours.resume(site)
    running.assert_fetched(*(f"{site}/" for site in pauses))


@pytest.mark.parametrize("robots", [0, 1], ids=["its pages wait", "its robots.txt waits"])
def test_a_busy_site_does_not_stall_the_others(ours, server, crawl, robots):
    urls = [*pages("busy.example", 40), "busy.example/urgent", *pages("free.example", 3)]
    with ours.acquire("busy.example"):
        running = crawl(urls, CONCURRENT_REQUESTS=2, ROBOTSTXT_OBEY=robots)
        server.wait_until(lambda: len(server.requests("free.example")) == 3 + robots)
        assert server.requests("busy.example") == []
    running.assert_fetched(*urls)
    assert robots or server.requests("busy.example")[0].path == "/urgent"


def test_hosts_of_one_site_have_their_own_limits_within_the_total(ours, server, crawl):
    def answer(_):
        go_on.wait(PATIENCE)
        return Reply()

    go_on = threading.Event()
    server.answer = answer
    ours.load_rules("* limit=8\nhost:api.site.example limit=1\ntotal:* limit=0")
    urls = [*pages("api.site.example", 4), *pages("www.site.example", 6)]
    running = crawl(urls)
    until(lambda: waiting(ours, Total()) == 2)
    with ours.acquire(Host("api.site.example")):
        ours.set_rule("total:* limit=3")
        server.wait_until(lambda: len(server.requests("www.site.example")) == 3)
    go_on.set()
    running.assert_fetched(*urls)
    assert peak(server.requests()) == 3 and peak(server.requests("api.site.example")) == 1


def test_a_host_out_of_quota_does_not_stall_the_rest_of_its_site(ours, server, crawl):
    ours.load_rules("* limit=1\nhost:api.site.example rate=3/1h")
    urls = [*pages("api.site.example", 5), *pages("www.site.example", 5)]
    running = crawl(urls)
    server.wait_until(lambda: len(server.requests()) >= 8)
    until(lambda: waiting(ours, Host("api.site.example")))
    assert len(server.requests("api.site.example")) == 3
    ours.set_rule("host:api.site.example rate=5/1h")
    running.assert_fetched(*urls)


def test_a_total_with_a_limit_spends_its_quota_only_on_downloads(ours, server, crawl):
    urls = [f"site{number}.example/" for number in range(12)]
    ours.load_rules("total:* limit=4 rate=100/1h")
    ours.pause(Total(), 3600)
    running = crawl(urls, CONCURRENT_REQUESTS=2)
    until(lambda: waiting(ours, Total()) == 12)
    ours.resume(Total())
    running.assert_fetched(*urls)
    assert used(ours, Total()) == 12


def test_sites_freed_together_do_not_flood_the_downloader(ours, server, crawl):
    def answer(_):
        go_on.wait(PATIENCE)
        return Reply()

    go_on = threading.Event()
    server.answer = answer
    urls = [f"site{number}.example/" for number in range(12)]
    ours.load_rules("* limit=0")
    running = crawl(urls, CONCURRENT_REQUESTS=2)
    until(lambda: sum(key.waiting for key in ours.status()) == 12)
    ours.load_rules("* limit=1")
    server.wait_until(lambda: len(server.requests()) >= 4)
    until(lambda: len(ours.status()) == 4)
    go_on.set()
    running.assert_fetched(*urls)
    assert peak(server.requests()) == 4


def test_no_permit_is_held_through_scrapys_own_delay_or_limit(ours, server, crawl):
    def answer(request):
        held.append(len(ours.status(request.host)[0].holders))
        return Reply(delay=0.02)

    held = []
    server.answer = answer
    ours.load_rules("* limit=8")
    limited = crawl(pages("limited.example", 5), CONCURRENT_REQUESTS_PER_DOMAIN=1)
    delayed = crawl(pages("delayed.example", 2), DOWNLOAD_DELAY=1000)
    limited.assert_fetched(*pages("limited.example", 5))
    assert delayed.process.stdout.readline().endswith(" 200\n")
    assert held == [1] * 6 and ours.status() == []


def test_a_blocked_site_times_out_if_asked(ours, server, crawl):
    ours.set_rule("blocked.example limit=0")
    assert crawl(pages("blocked.example", 2), DOMLOCK_TIMEOUT=0.05).outcomes() == {
        "blocked.example/0": "Timeout", "blocked.example/1": "Timeout", "closed": "finished"}
    assert server.requests() == []


def test_an_order_that_would_deadlock_on_robots_txt_is_refused(ours, server, crawl):
    refused = crawl(["site.example/"], DOWNLOADER_MIDDLEWARES=json.dumps({MIDDLEWARE: 50}))
    refused.process.wait(PATIENCE)
    assert "give it 950" in refused.log.read_text() and server.requests() == []


@pytest.mark.parametrize("format", [1, 2])
def test_a_full_table_is_waited_out(table, server, crawl, format):
    urls = [f"site{number}.example/" for number in range(50)]
    with domlock.open(max_keys=16, format=format) as small:
        with crawling.filled(small):
            # The last needs no permit, so its answer shows that the rest have been taken up.
            running = crawl([*urls, "data:,last"])
            assert running.process.stdout.readline() == "data:,last 200\n"
            assert server.requests() == []
        running.assert_fetched(*urls)
    assert len(server.requests()) == 50


def test_a_timeout_is_not_retried_but_the_spider_may_try_again_as_usual(ours, server, crawl):
    server.answer = lambda _: Reply(500 if len(server.requests()) == 1 else 200)
    ours.set_rule("site.example limit=0")
    running = crawl(["site.example/#insist=1"], DOMLOCK_TIMEOUT=0.05)
    assert running.process.stdout.readline().endswith(" Timeout\n")
    ours.set_rule("site.example limit=1")
    running.assert_fetched("site.example/")  # a URL's last outcome is the one that counts
    stats = running.stats()
    assert stats["retry/count"] == 1 and stats["domlock/timeouts"] >= 1
    assert len(server.requests()) == 2


def test_priorities_order_the_requests_and_waits_are_counted(ours, server, crawl):
    with ours.acquire("site.example"):
        running = crawl(["site.example/low", "site.example/normal#domlock_priority=normal",
                         "site.example/high#domlock_priority=high",
                         "site.example/bad#domlock_priority=top"], DOMLOCK_PRIORITY="low")
        assert running.process.stdout.readline().endswith("/bad Invalid\n")
    running.assert_fetched("site.example/low", "site.example/normal", "site.example/high")
    assert [request.path for request in server.requests()] == ["/high", "/normal", "/low"]
    stats = running.stats()
    assert stats["domlock/permits"] == stats["domlock/waits"] == 3
    assert stats["domlock/wait_seconds"] > stats["domlock/max_wait_seconds"] > 0


def test_a_request_may_name_its_site_until_it_leaves_the_service(ours, server, crawl):
    def answer(request):
        held[request.host + request.path] = [key.key for key in ours.status() if key.holders]
        if request.path == "/flaky":
            return Reply(500 if seen(server).count("service.example/flaky") == 1 else 200)
        if request.path in moves:
            return Reply(302, headers={"Location": server_url(server, moves[request.path])})
        if request.path == "/robots.txt":
            return Reply(body=b"User-agent: *\nCrawl-delay: 0.01" * ("service" in request.host))
        return Reply(429 if request.path == "/refused" else 200)

    held, moves = {}, {"/first": "service.example/second", "/second": "other.example/"}
    server.answer = answer
    ours.set_rule("total:* limit=1")
    running = crawl(
        ["service.example/first#domlock_site=https://www.a.example/page",
         "service.example/flaky#domlock_site=b.example",
         "service.example/refused#domlock_site=c.example&dont_retry=1",
         "service.example/nowhere#domlock_site=not+a+host"], ROBOTSTXT_OBEY=1)
    assert running.outcomes() == {
        "other.example/": "200", "service.example/flaky": "200", "closed": "finished",
        "service.example/refused": "HttpError", "service.example/nowhere": "Invalid"}
    assert held == {
        "service.example/robots.txt": ["service.example"], "service.example/first": ["a.example"],
        "service.example/second": ["a.example"], "other.example/robots.txt": ["other.example"],
        "other.example/": ["other.example"], "service.example/flaky": ["b.example"],
        "service.example/refused": ["c.example"]}
    assert ours.peek("c.example").reason is domlock.Reason.PAUSED and ours.peek("service.example")
    assert ours.status(Host("www.a.example"))[0].delay == 0  # the service's robots.txt is its own


@crawling.on_both_reactors
def test_sites_share_their_address_and_one_with_none_is_not_fetched(ours, server, crawl, reactor):
    server.answer = lambda _: Reply(delay=0.02)
    ours.load_rules("* limit=9\nip:* limit=1")
    urls = [*pages("a.example", 2), *pages("b.example", 2), "127.0.0.1/"]
    with ours.acquire(Address("127.0.0.1")):
        running = crawl([*urls, "nowhere.example/", "c.example/#domlock_site=nowhere.example:80"],
                        TWISTED_REACTOR=reactor, RETRY_ENABLED=0)
        until(lambda: waiting(ours, Address("127.0.0.1")) == 3)
    assert running.outcomes() == {
        **dict.fromkeys(urls, "200"), "closed": "finished",
        "nowhere.example/": "DNSLookupError", "c.example/": "DNSLookupError"}
    assert peak(server.requests()) == 1 and server.requests("c.example") == []
    assert ours.status("nowhere.example")[0].failures == 1


def test_addresses_are_looked_up_without_a_reactor(ours, server, crawl):
    pytest.importorskip("scrapy.utils.reactorless", reason="it takes Scrapy 2.15")
    ours.load_rules("ip:* rate=9/1d")
    crawl(["localhost/"], TWISTED_REACTOR_ENABLED=0).assert_fetched("localhost/")
    assert used(ours, Address("127.0.0.1")) == 1


def test_it_runs_without_a_reactor(ours, server, crawl):
    def answer(_):
        go_on.wait(PATIENCE)
        return Reply()

    pytest.importorskip("scrapy.utils.reactorless", reason="it takes Scrapy 2.15")
    go_on = threading.Event()
    server.answer = answer
    ours.load_rules("* limit=0")
    urls = [f"127.0.0.1/{n}#domlock_site=site{n}.example" for n in range(8)]
    running = crawl(urls, TWISTED_REACTOR_ENABLED=0, CONCURRENT_REQUESTS=2)
    until(lambda: sum(key.waiting for key in ours.status()) == 8)
    ours.load_rules("* limit=1")
    # Its pool has two connections, and no request may queue for them with a permit.
    server.wait_until(lambda: len(server.requests()) == 2)
    until(lambda: len(ours.status()) == 2)
    go_on.set()
    running.assert_fetched(*pages("127.0.0.1", 8))
