# SPDX-License-Identifier: MIT
"""What a crawl tells the table, and what DOMLOCK_PAUSE and DOMLOCK_MAX_PAUSE make of that."""

import json
import socket
import time
from email.utils import formatdate

import crawling
import pytest
from crawling import MIDDLEWARE, pages, seen
from site_server import Reply

import domlock
from domlock import Reason

pytestmark = crawling.needs_scrapy
crawl, server = crawling.crawl, crawling.server

DAY = 86400


def dated(wait, skew):
    """A refusal from a server whose clock is `skew` ahead."""
    now = time.time() + skew
    return Reply(429, retry_after=formatdate(now + wait, usegmt=True),
                 headers={"Date": formatdate(now, usegmt=True)})


def pause_left(table, site):
    look = table.peek(site)
    return look.retry_after if look.reason is Reason.PAUSED else 0


@pytest.mark.parametrize("format", [1, 2])
def test_stated_waits_are_read_by_the_servers_clock_and_capped(table, server, crawl, format):
    cases = {
        "slow-clock": (dated(1000, -DAY), 1000),
        "fast-clock": (dated(1000, DAY), 1000),
        "long-date": (dated(9000, -DAY), 3000),
        "forbidden": (Reply(403, retry_after="9000"), 3000),
        "gateway": (Reply(502, retry_after="2000"), 2000),
        "lenient": (Reply(429, retry_after="2000"), 2000),  # than its rule's max_pause
        "bare": (Reply(503), 60),
        "nonsense": (Reply(429, retry_after="Wed, 30 Dec 99999999999 00:00:00 GMT"), 60),
        "huge": (Reply(403, retry_after="500", headers={f"X-{n}": "x" * 9000 for n in range(8)}),
                 500),
        "quota": (Reply(headers={"RateLimit": '"hour";r=0;t=700'}), 700),
    }
    server.answer = lambda request: cases[request.host.partition(".")[0]][0]
    urls = [url for name in cases for url in pages(f"{name}.example", 2)]
    rules = "* limit=1" if format == 1 else "* limit=1\nlenient.example max_pause=1m"
    with domlock.open(format=format, rules=rules) as ours:
        running = crawl(urls, RETRY_ENABLED=0, DOMLOCK_MAX_PAUSE=3000, DOMLOCK_TIMEOUT=0.05)
        running.outcomes()
        assert sorted(seen(server)) == sorted(urls[::2])
        for name, (_, pause) in cases.items():
            assert pause - 45 < pause_left(ours, f"{name}.example") <= pause, name
    stats = running.stats()
    assert stats["domlock/pauses"] == len(cases)
    assert stats["domlock/pause_seconds"] == pytest.approx(
        sum(pause for _, pause in cases.values()), abs=45)


@pytest.mark.parametrize("reply, rule", [(Reply(None), "dead.example"), (Reply(502), "host:*")])
def test_a_dead_site_does_not_keep_the_spider_open(ours, server, crawl, reply, rule):
    ours.set_rule(f"{rule} limit=1")
    server.answer = lambda request: reply if request.host == "dead.example" else Reply()
    dead, alive = pages("dead.example", 20), pages("alive.example", 3)
    outcomes = crawl([*dead, *alive], DOMLOCK_MAX_FAILURES=4).outcomes()
    assert [outcomes[url] for url in (*alive, "closed")] == ["200"] * 3 + ["finished"]
    # The first few attempts may all have gone to one URL, which then failed as Scrapy has it.
    assert [outcomes[url] for url in dead].count("Refused") >= 19
    assert len(server.requests("dead.example")) == 4


@pytest.mark.parametrize("stated, longest", [(None, 1), ("0", 0.001)])
def test_a_short_pause_is_not_lengthened_by_a_table_that_cannot_learn(
        table, server, crawl, stated, longest):
    server.answer = lambda _: Reply(429, retry_after=stated)
    with domlock.open(format=1):
        running = crawl(["site.example/"], RETRY_ENABLED=0, DOMLOCK_PAUSE=1)
        running.outcomes()
    assert running.stats().get("domlock/pause_seconds", 0) <= longest


def test_the_table_learns_from_bare_refusals_and_from_the_sites_own_failures(ours, server, crawl):
    replies = {"bare": Reply(429), "dead": Reply(None), "cut": Reply(is_cut=True),
               "big": Reply(body=bytes(2000)), "missing": Reply(404), "service": Reply(None),
               "hidden": Reply(None)}
    server.answer = lambda request: replies[request.host.partition(".")[0]]
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        port = closed.getsockname()[1]
        running = crawl(
            [*pages("dead.example", 3), "bare.example/", "cut.example/", "big.example/",
             "missing.example/", f"http://closed.example:{port}/",
             f"proxied.example/#proxy=http://127.0.0.1:{port}",
             "service.example/#domlock_site=named.example", "hidden.example/#again=1"],
            DOWNLOADER_MIDDLEWARES=json.dumps({MIDDLEWARE: 950, "spider.Swapper": 960}),
            RETRY_ENABLED=0, DOMLOCK_PAUSE=0, DOWNLOAD_MAXSIZE=1000)
        running.outcomes()
    failures = {"dead": 3, "cut": 1, "closed": 1, "big": 0, "missing": 0, "proxied": 0, "named": 0}
    assert {name: ours.status(f"{name}.example")[0].failures for name in failures} == failures
    assert len(server.requests("hidden.example")) == 2
    [bare] = ours.status("bare.example")
    assert bare.learnt_interval > 0 and bare.pause_left == 0
    assert (bare.incident.label, bare.incident.status) == ("scrapy fetcher", 429)
