# SPDX-License-Identifier: MIT
# mypy: disable-error-code=import
"""Scrapy's hooks and signals."""

from __future__ import annotations

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.robotstxt import RobotsTxtMiddleware
from scrapy.http import Response
from scrapy.utils.conf import build_component_list
from scrapy.utils.httpobj import urlparse_cached
from scrapy.utils.misc import load_object

from .. import _native, _open
from ._crawl import Crawl
from ._options import Options


def _check_order(crawler: Crawler, ours: type) -> None:
    paths = build_component_list(crawler.settings.getwithbase("DOWNLOADER_MIDDLEWARES"))
    classes = [load_object(path) for path in paths]
    if ours in classes and RobotsTxtMiddleware in classes[classes.index(ours):]:
        raise ValueError(
            f"{ours.__name__} is ordered before RobotsTxtMiddleware, where a request would hold "
            "the permit that its robots.txt needs; give it 950 in DOWNLOADER_MIDDLEWARES")


class DomlockMiddleware:
    """Holds a permit from just before each download until it ends."""

    def __init__(self, crawler: Crawler) -> None:
        _check_order(crawler, type(self))
        self._crawler = crawler
        self._options = Options(crawler.settings)
        label = f"scrapy {getattr(crawler.spider, 'name', '')}".encode()[:_native.LABEL_MAX]
        self._table = _open.open(
            crawler.settings.get("DOMLOCK_TABLE"), label=label.decode(errors="ignore"),
            priority=self._options.priority, existing=crawler.settings.getbool("DOMLOCK_EXISTING"))
        # Made by the first download. There is no engine yet, and spider_opened would be too late
        # for a download in a pipeline's open_spider.
        self._crawl: Crawl | None = None

        crawler.signals.connect(self._closed, signals.spider_closed)
        crawler.signals.connect(self._moved, signals.request_reached_downloader)
        crawler.signals.connect(self._moved, signals.request_left_downloader)
        # It comes ahead of all middlewares, any of which could hide the answer from this one.
        crawler.signals.connect(self._downloaded, signals.response_downloaded)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> DomlockMiddleware:
        return cls(crawler)

    async def process_request(self, request: Request, spider: object = None) -> Request | None:
        url = urlparse_cached(request)
        if url.scheme in ("data", "file") or not url.hostname:
            return None
        self._crawl = self._crawl or Crawl(self._crawler, self._table, self._options)
        return await self._crawl.admit(request)

    def process_response(self, request: Request, response: Response,
                         spider: object = None) -> Response:
        if self._crawl:
            self._crawl.gate.leave(request)  # a later middleware may have answered with no download
        return response

    def process_exception(self, request: Request, exception: Exception,
                          spider: object = None) -> None:
        if self._crawl:
            self._crawl.end(request, exception)

    def _downloaded(self, request: Request, response: Response) -> None:
        if self._crawl:
            self._crawl.end(request, response)

    def _moved(self) -> None:
        if self._crawl:
            self._crawl.gate.look_again()

    def _closed(self) -> None:
        if self._crawl:
            self._crawl.stop()
        self._table.close()
