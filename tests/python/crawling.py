# SPDX-License-Identifier: MIT
"""Starts real `scrapy` processes against a loopback server. spider.py is their other half."""

import contextlib
import importlib.util
import os
import re
import subprocess
import sys

import pytest
from helpers import PATIENCE, python_examples
from site_server import SiteServer

import domlock

needs_scrapy = pytest.mark.skipif(not importlib.util.find_spec("scrapy"),
                                  reason="Scrapy is not installed (Debian: python3-scrapy)")

ASYNCIO_REACTOR = "twisted.internet.asyncioreactor.AsyncioSelectorReactor"
MIDDLEWARE = "domlock.scrapy.DomlockMiddleware"

on_both_reactors = pytest.mark.parametrize(
    "reactor", ["twisted.internet.epollreactor.EPollReactor", ASYNCIO_REACTOR],
    ids=["epoll", "asyncio"])


@pytest.fixture
def server():
    with SiteServer() as started:
        yield started


class Crawl:
    def __init__(self, process, log, port):
        self.process, self.log, self.port = process, log, port

    def outcomes(self):
        """Waits for the end: what became of each URL, and why the spider closed."""
        assert self.process.wait(PATIENCE) == 0
        printed = self.process.stdout.read()  # communicate() would skip what readline() buffered
        lines = printed.replace("http://", "").replace(f":{self.port}", "").splitlines()
        return dict(line.rsplit(" ", 1) for line in lines)

    def assert_fetched(self, *urls):
        outcomes = self.outcomes()
        assert outcomes == {**dict.fromkeys(urls, "200"), "closed": "finished"}, outcomes
        assert self.complaints() == []

    def stats(self):
        """The numbers that Scrapy logged at the end."""
        found = re.findall(r"^[{ ]'(.*)': ([-+.e\d]+)[,}]$", self.log.read_text(), re.MULTILINE)
        return {name: float(number) for name, number in found}

    def complaints(self):
        return [line for line in self.log.read_text().splitlines()
                if re.search("ERROR:|CRITICAL:|garbage-collected|domlock/scrapy/.*Warning", line)]


@pytest.fixture
def crawl(table, server, source, spawn, tmp_path):
    """Starts a crawl of "host/path" URLs, switched on by the manual's settings.py.

    A URL may end in its request's meta, as in "host/path#name=value&name=value".
    """
    [documented] = [block for block in python_examples()
                    if block.place.startswith("scrapy.md") and block.marks.get("file")]
    (tmp_path / "settings.py").write_text(documented.text)
    environment = {name: value for name, value in os.environ.items() if "proxy" not in name.lower()}
    environment["SCRAPY_SETTINGS_MODULE"] = "settings"
    logs = []

    def start(urls, **settings):
        settings = {"DNS_RESOLVER": "spider.LoopbackResolver", "TELNETCONSOLE_ENABLED": 0,
                    "LOG_LEVEL": "INFO", **settings}
        urls = [url if ":" in url.partition("#")[0] else server_url(server, url) for url in urls]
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


@contextlib.contextmanager
def filled(table):
    """Leaves the table no room for another key."""
    with contextlib.ExitStack() as permits:
        with pytest.raises(domlock.Full):
            for number in range(1000):
                permits.enter_context(table.acquire(f"filler{number}.example"))
        yield


def server_url(server, url):
    return "http://" + url.replace("/", f":{server.port}/", 1)


def seen(server, site=None):
    """The server's log, as "host/path"."""
    return [request.host + request.path for request in server.requests(site)]


def pages(host, count):
    return [f"{host}/{number}" for number in range(count)]


def assert_paced(requests, limit, interval):
    """Of the requests that arrive after any one, at most limit - 1 were granted before it arrived.

    The rest were granted since, an interval apart. That holds however late any process runs.
    """
    for first, earlier in enumerate(requests):
        for intervals, later in enumerate(requests[first + limit:]):
            assert later.start - earlier.start >= intervals * interval
