# SPDX-License-Identifier: MIT
# mypy: disable-error-code=import, allow-subclassing-any
"""The Scrapy spider. Each request that ends brings one more for its server."""

from __future__ import annotations

import itertools
import sys
from collections.abc import Iterator
from typing import Any

from scrapy import Request, Spider
from scrapy.crawler import CrawlerProcess
from scrapy.http import Response
from twisted.internet.task import deferLater

import domlock

from . import rivals
from .job import Job, await_start
from .scenario import AT_ONCE, SERVERS, Server

NAME = "scrapy"
SETTINGS = {
    "USER_AGENT": NAME,
    "ROBOTSTXT_OBEY": True,
    "CONCURRENT_REQUESTS": 100,  # so that a slow site holds up no other
    "RETRY_ENABLED": False,  # another page of the site takes the place of one that was refused
    "HTTPERROR_ALLOW_ALL": True,
    "TELNETCONSOLE_ENABLED": False,
    "REQUEST_FINGERPRINTER_IMPLEMENTATION": "2.7",
    "LOG_LEVEL": "CRITICAL",
}
WITH_DOMLOCK = {
    "DOWNLOADER_MIDDLEWARES": {"domlock.scrapy.DomlockMiddleware": 950},
    "DOMLOCK_PAUSE": 0,
    "DOMLOCK_PRIORITY": "low",
}
WITHOUT_DOMLOCK = {
    "DOWNLOADER_MIDDLEWARES": {f"{__name__}.Limiting": 950},
    "AUTOTHROTTLE_ENABLED": True,
    "AUTOTHROTTLE_START_DELAY": 0,
    "RANDOMIZE_DOWNLOAD_DELAY": False,
}


class Limiting:
    """Scrapy by itself obeys neither Retry-After nor a rate for one site."""

    def __init__(self) -> None:
        self._limiters = rivals.limiters(Job.given(), NAME)

    def _limiter(self, request: Request) -> rivals.Limiter | None:
        return self._limiters.get(request.meta.get("server"))  # a robots.txt has none

    async def process_request(self, request: Request, spider: object = None) -> None:
        reactor: Any = sys.modules["twisted.internet.reactor"]  # the one that Scrapy chose
        while (limiter := self._limiter(request)) and (delay := limiter.delay()):
            await deferLater(reactor, delay)

    def process_response(self, request: Request, response: Response,
                         spider: object = None) -> Response:
        if limiter := self._limiter(request):
            limiter.heard(response.status, response.headers.get("Retry-After"))
        return response

    def process_exception(self, request: Request, exception: Exception,
                          spider: object = None) -> None:
        if limiter := self._limiter(request):
            limiter.heard(None)


class Pages(Spider):
    name = "pages"

    def __init__(self, job: Job) -> None:
        super().__init__()
        self._job = job
        self._numbers = {server: itertools.count(1) for server in SERVERS}

    def start_requests(self) -> Iterator[Request]:
        await_start()
        for _ in range(2 * AT_ONCE if self._job.has_domlock else 1):
            yield from map(self._next_page, SERVERS)

    def parse(self, response: Response) -> Iterator[Request]:
        yield self._next_page(response.meta["server"])

    def _failed(self, failure: Any) -> Iterator[Request]:
        if not failure.check(domlock.Refused):  # by which the middleware gives a dead site up
            yield self._next_page(failure.request.meta["server"])

    def _next_page(self, server: Server) -> Request:
        number = next(self._numbers[server])
        url = self._job.url(server.sites[number % len(server.sites)], f"/page/{number}")
        return Request(url, meta={"server": server}, errback=self._failed)


def main() -> None:
    job = Job.given()
    process = CrawlerProcess({**SETTINGS, **(WITH_DOMLOCK if job.has_domlock else WITHOUT_DOMLOCK)})
    process.crawl(Pages, job)
    process.start(install_signal_handlers=False)


if __name__ == "__main__":
    main()
