# SPDX-License-Identifier: MIT
"""Downloads while a spider opens and closes, and a table that goes from under it."""

import json
import signal
import threading

import crawling
from crawling import ASYNCIO_REACTOR, pages, seen, server_url
from helpers import PATIENCE, until, waiting
from site_server import Reply, peak

import domlock

pytestmark = crawling.needs_scrapy
crawl, server = crawling.crawl, crawling.server

WITH_FILES = {"ITEM_PIPELINES": json.dumps({"scrapy.pipelines.files.FilesPipeline": 1}),
              "FILES_STORE": "files"}


def listing(server, urls):
    """A page that the spider makes an item of, with these for its files."""
    return Reply(body=json.dumps({"file_urls": [server_url(server, url) for url in urls]}).encode())


def test_a_pipeline_can_download_while_the_spider_opens(ours, server, crawl):
    with ours.acquire("login.example"):
        running = crawl(["site.example/"], ITEM_PIPELINES=json.dumps({"spider.LogIn": 1}),
                        LOGIN_URL=server_url(server, "login.example/"))
        until(lambda: waiting(ours, "login.example"))
    running.assert_fetched("site.example/")
    assert seen(server) == ["login.example/", "site.example/"]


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


def test_a_closing_spider_finishes_its_files_and_obeys_their_robots_txt(
        ours, server, crawl, tmp_path):
    def answer(request):
        if request.path == "/robots.txt":
            return Reply(body=b"User-agent: *\nDisallow: /private")
        if request.path == "/hold":
            permits.append(ours.acquire("files.example"))
            return listing(server, files)
        return listing(server, ["files.example/first"]) if request.path == "/list" else Reply()

    permits = [ours.acquire("late.example"), ours.acquire("busy.example")]
    files = [*pages("files.example", 3), "late.example/public", "late.example/private"]
    server.answer = answer
    with ours.acquire("hold.example"):
        running = crawl(["site.example/list", "hold.example/hold", "busy.example/"],
                        ROBOTSTXT_OBEY=1, **WITH_FILES)
        server.wait_until(lambda: "files.example/first" in seen(server))
    # Some files wait for a permit, and some for a robots.txt that does.
    until(lambda: all(waiting(ours, f"{site}.example") for site in ("files", "late", "busy")))
    running.process.send_signal(signal.SIGTERM)
    until(lambda: not waiting(ours, "busy.example"))
    for permit in permits:
        permit.release()
    assert running.outcomes()["closed"] == "shutdown"
    assert len(list(tmp_path.glob("files/full/*"))) == 5
    assert seen(server, "late.example") == ["late.example/robots.txt", "late.example/public"]
    assert seen(server, "busy.example") == [] and peak(server.requests("files.example")) == 1


def test_a_closing_spider_gives_up_only_the_files_that_get_no_permit(ours, server, crawl):
    files = pages("files.example", 3)
    server.answer = lambda _: listing(server, [*files, "blocked.example/"])
    ours.load_rules("* limit=8\nblocked.example limit=0")
    running = crawl(
        ["site.example/"], CLOSESPIDER_PAGECOUNT=1, DOMLOCK_CLOSE_TIMEOUT=0.05, **WITH_FILES)
    assert running.outcomes()["closed"] == "closespider_pagecount"
    assert sorted(seen(server)) == [*files, "site.example/"]


def test_a_removed_table_closes_the_spider(ours, server, crawl):
    ours.set_rule("site.example limit=0")
    running = crawl(pages("site.example", 3), ROBOTSTXT_OBEY=1)
    until(lambda: waiting(ours, "site.example"))
    domlock.remove(force=True)
    assert running.outcomes() == {"closed": "domlock_table_removed"}
    [complaint] = running.complaints()
    assert "removed" in complaint and server.requests() == []


def test_a_removed_table_is_logged_once_and_jobdir_keeps_the_requests(ours, server, crawl):
    def answer(_):
        is_removed.wait(PATIENCE)
        return Reply(429)

    is_removed = threading.Event()
    server.answer = answer
    ours.load_rules("* limit=0\nslow.example limit=1")
    urls = [f"site{number}.example/" for number in range(5)]
    running = crawl([*urls, "slow.example/"], TWISTED_REACTOR=ASYNCIO_REACTOR, JOBDIR="job")
    until(lambda: sum(key.waiting for key in ours.status()) == 5 and server.requests())
    domlock.remove(force=True)
    is_removed.set()
    assert running.outcomes() == {"closed": "domlock_table_removed"}
    [complaint] = running.complaints()
    assert "removed" in complaint and seen(server) == ["slow.example/"]
    stats = running.stats()
    assert stats["scheduler/enqueued/disk"] - stats["scheduler/dequeued/disk"] == 6
