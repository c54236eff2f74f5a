# SPDX-License-Identifier: MIT
"""Real `scrapy` processes against a loopback server, judged by the server's log."""

import importlib.util
import json
import math
import os
import re
import signal
import subprocess
import sys
import threading

import pytest
from helpers import PATIENCE, python_examples, until, used, waiting
from site_server import Reply, SiteServer, peak

import domlock
from domlock import Host, Total

if not importlib.util.find_spec("scrapy"):
    pytest.skip("Scrapy is not installed (Debian: python3-scrapy)", allow_module_level=True)

ASYNCIO_REACTOR = "twisted.internet.asyncioreactor.AsyncioSelectorReactor"
MIDDLEWARE = "domlock.scrapy.DomlockMiddleware"


@pytest.fixture
def server():
    with SiteServer() as started:
        yield started


class Crawl:
    def __init__(self, process, log, port):
        self.process, self.log, self.port = process, log, port

    def outcomes(self):
        """Waits for the end: what became of each URL, and why the spider closed."""
        printed, _ = self.process.communicate(timeout=PATIENCE)
        assert self.process.returncode == 0
        lines = printed.replace("http://", "").replace(f":{self.port}", "").splitlines()
        return dict(line.rsplit(" ", 1) for line in lines)

    def assert_fetched(self, *urls):
        assert self.outcomes() == {**dict.fromkeys(urls, "200"), "closed": "finished"}
        assert self.complaints() == []

    def complaints(self):
        return [line for line in self.log.read_text().splitlines()
                if re.search("ERROR:|CRITICAL:|garbage-collected", line)]


@pytest.fixture
def crawl(ours, server, source, spawn, tmp_path):
    """Starts a crawl of "host/path" URLs, switched on by the manual's settings.py."""
    [documented] = [block for block in python_examples() if block.marks == {"file": "settings.py"}]
    (tmp_path / "settings.py").write_text(documented.text)
    environment = {name: value for name, value in os.environ.items() if "proxy" not in name.lower()}
    environment["SCRAPY_SETTINGS_MODULE"] = "settings"
    logs = []

    def start(urls, **settings):
        settings = {"DNS_RESOLVER": "spider.LoopbackResolver", "TELNETCONSOLE_ENABLED": 0,
                    "LOG_LEVEL": "INFO", **settings}
        urls = [url if ":" in url else "http://" + url.replace("/", f":{server.port}/", 1)
                for url in urls]
        logs.append(tmp_path / f"{len(logs)}.log")
        with logs[-1].open("w") as log:
            process = spawn(
                sys.executable, "-m", "scrapy", "runspider", source / "tests/python/spider.py",
                "-a", "urls=" + " ".join(urls),
                *(f"--set={name}={value}" for name, value in settings.items()),
                cwd=tmp_path, env=environment, stdout=subprocess.PIPE, stderr=log)
        return Crawl(process, logs[-1], server.port)

    yield start
    for log in logs:
        print(log.read_text())


def pages(host, count):
    return [f"{host}/{number}" for number in range(count)]


def assert_paced(requests, limit, interval):
    """Of the requests that arrive after any one, at most limit - 1 were granted before it arrived.

    The rest were granted since, an interval apart. That holds however late any process runs.
    """
    for first, earlier in enumerate(requests):
        for intervals, later in enumerate(requests[first + limit:]):
            assert later.start - earlier.start >= intervals * interval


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


def test_shutdown_does_not_wait_for_a_busy_site_and_jobdir_keeps_its_requests(ours, crawl):
    urls = pages("busy.example", 5)
    with ours.acquire("busy.example"):
        # The free site comes last, so its answer shows that the rest have been taken up.
        stopped = crawl([*urls, "free.example/"], JOBDIR="job")
        assert "free.example" in stopped.process.stdout.readline()
        stopped.process.send_signal(signal.SIGTERM)
        assert stopped.outcomes() == {"closed": "shutdown"} and stopped.complaints() == []
        assert waiting(ours, "busy.example") == 0
    crawl([], JOBDIR="job").assert_fetched(*urls)


def test_a_blocked_site_times_out_if_asked(ours, server, crawl):
    ours.set_rule("blocked.example limit=0")
    assert crawl(pages("blocked.example", 2), DOMLOCK_TIMEOUT=0.05).outcomes() == {
        "blocked.example/0": "Timeout", "blocked.example/1": "Timeout", "closed": "finished"}
    assert server.requests() == []


def test_a_removed_table_closes_the_spider(ours, server, crawl):
    ours.set_rule("site.example limit=0")
    running = crawl(pages("site.example", 3), ROBOTSTXT_OBEY=1)
    until(lambda: waiting(ours, "site.example"))
    domlock.remove(force=True)
    assert running.outcomes() == {"closed": "domlock_table_removed"}
    [complaint] = running.complaints()
    assert "removed" in complaint and server.requests() == []


def test_an_order_that_would_deadlock_on_robots_txt_is_refused(server, crawl):
    refused = crawl(["site.example/"], DOWNLOADER_MIDDLEWARES=json.dumps({MIDDLEWARE: 50}))
    refused.process.wait(PATIENCE)
    assert "give it 950" in refused.log.read_text() and server.requests() == []
