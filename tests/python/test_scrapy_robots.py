# SPDX-License-Identifier: MIT
"""Crawls with ROBOTSTXT_OBEY."""

import contextlib

import crawling
from crawling import assert_paced, on_both_reactors, pages, seen, server_url
from helpers import until, waiting
from site_server import Reply

import domlock
from domlock import Host

pytestmark = crawling.needs_scrapy
crawl, server = crawling.crawl, crawling.server


def test_crawl_delay_spaces_the_host_for_every_crawl_up_to_a_cap(ours, server, crawl):
    def answer(request):
        if request.host == "greedy.example" and request.path == "/0":
            ours.forget("greedy.example")  # as a table that is short of room does
        return Reply(body=files.get(request.host + request.path, b""))

    files = {"www.site.example/robots.txt":
             b"User-agent: *\nCrawl-delay: 0.001\n\nUser-agent: mybot\nCrawl-delay: 0.1",
             "greedy.example/robots.txt": b"User-agent: *\nCrawl-delay: 100000",
             "odd.example/robots.txt": b"User-agent: *\nCrawl-delay: -1"}
    server.answer = answer
    ours.load_rules("* limit=0")
    settings = {"ROBOTSTXT_OBEY": 1, "DOMLOCK_MAX_CRAWL_DELAY": 0.2}
    urls = [*pages("www.site.example", 4), "api.site.example/", "odd.example/"]
    more = [*urls, "greedy.example/0#next=1"]
    first = crawl(urls, USER_AGENT="mybot/1.0", **settings)
    second = crawl(more, ROBOTSTXT_USER_AGENT="mybot", **settings)
    until(lambda: waiting(ours, "odd.example") == 2)
    ours.load_rules("* limit=1")
    first.assert_fetched(*urls)
    second.assert_fetched(*urls, *pages("greedy.example", 2))
    fetched = [r for r in server.requests("www.site.example") if r.path != "/robots.txt"]
    assert_paced(fetched, 1, 0.1)
    delays = {"www.site": 0.1, "api.site": 0, "greedy": 0.2, "odd": 0}
    assert {host: ours.status(Host(f"{host}.example"))[0].delay for host in delays} == delays


def test_a_crawl_delay_that_finds_no_room_holds_its_pages_back(table, server, crawl):
    def answer(request):
        if request.path == "/robots.txt":
            fillers.enter_context(crawling.filled(small))
        return Reply(body=b"User-agent: *\nCrawl-delay: 0.01")

    server.answer = answer
    with domlock.open(max_keys=16) as small:
        with contextlib.ExitStack() as fillers:
            running = crawl(["site.example/#insist=1"], ROBOTSTXT_OBEY=1, DOMLOCK_TIMEOUT=0.05)
            assert running.process.stdout.readline().endswith(" Timeout\n")
        running.assert_fetched("site.example/")
        assert small.status(Host("site.example"))[0].delay == 0.01


@on_both_reactors
def test_a_robots_txt_that_got_no_permit_allows_nothing_and_is_fetched_later(
        ours, server, crawl, reactor):
    def answer(request):
        if request.host == "moved.example" and request.path == "/robots.txt":
            return Reply(301, headers={"Location": server_url(server, "site.example/rules")})
        return Reply(body=b"User-agent: *\nDisallow: /private")

    server.answer = answer
    ours.load_rules("* limit=8\nsite.example limit=0")
    private = [*pages("site.example/private", 4), *pages("moved.example/private", 4)]
    urls = [*private, "site.example/public", "moved.example/public"]
    running = crawl([f"{url}#insist=1" for url in urls],
                    ROBOTSTXT_OBEY=1, DOMLOCK_TIMEOUT=0.05, TWISTED_REACTOR=reactor)
    timed_out = set()
    while len(timed_out) < len(urls):
        url, outcome = running.process.stdout.readline().split()
        assert outcome == "Timeout", url
        timed_out.add(url)
    assert set(seen(server)) == {"moved.example/robots.txt"}
    ours.load_rules("* limit=8")
    assert running.outcomes() == {
        **dict.fromkeys(urls, "200"), **dict.fromkeys(private, "IgnoreRequest"),
        "closed": "finished"}
    assert not set(seen(server)) & set(private) and "retry/count" not in running.stats()


def test_pages_behind_a_redirected_robots_txt_do_not_stall_the_others(ours, server, crawl):
    moved = Reply(301, headers={"Location": server_url(server, "busy.example/rules")})
    server.answer = lambda r: moved if r.host + r.path == "moved.example/robots.txt" else Reply()
    urls = [*pages("moved.example", 10), "free.example/"]
    with ours.acquire("busy.example"):
        running = crawl(urls, CONCURRENT_REQUESTS=2, ROBOTSTXT_OBEY=1)
        server.wait_until(lambda: "free.example/" in seen(server))
    running.assert_fetched(*urls)
