# SPDX-License-Identifier: MIT
"""For `scrapy runspider`: fetches the URLs given, and prints what became of each."""

import json
from urllib.parse import parse_qsl

from scrapy import Request, Spider
from twisted.internet.defer import fail, succeed
from twisted.internet.error import DNSLookupError
from twisted.internet.interfaces import IResolverSimple
from zope.interface import implementer


@implementer(IResolverSimple)
class LoopbackResolver:
    """Every name is this machine, but for nowhere.example."""

    def __init__(self, reactor):
        self.reactor = reactor

    @classmethod
    def from_crawler(cls, crawler, reactor):
        return cls(reactor)

    def install_on_reactor(self):
        self.reactor.installResolver(self)

    def getHostByName(self, name, timeout=None):
        return fail(DNSLookupError(name)) if name == "nowhere.example" else succeed("127.0.0.1")


class Swapper:
    """A middleware to put after domlock's, that lets /swap and /refuse go no further."""

    def process_request(self, request, spider=None):
        if request.url.endswith("/swap"):
            return request.replace(url=request.url + "ped")
        if request.url.endswith("/refuse"):
            raise LookupError

    def process_response(self, request, response, spider=None):
        if response.status == 302:  # the test's server can only say where in the body
            response.headers["Location"] = response.body
        return response

    def process_exception(self, request, exception, spider=None):
        """Sends the very same request round again, if asked, and hides its failure."""
        if request.meta.pop("again", None):
            request.dont_filter = True
            return request


class LogIn:
    """A pipeline that downloads LOGIN_URL before the crawl starts."""

    def __init__(self, crawler):
        self.crawler = crawler

    @classmethod
    def from_crawler(cls, crawler):
        return cls(crawler)

    def open_spider(self, spider=None):
        engine = self.crawler.engine
        request = Request(self.crawler.settings["LOGIN_URL"], dont_filter=True)
        return getattr(engine, "download_async", engine.download)(request)


class Fetcher(Spider):
    name = "fetcher"
    urls = ""

    def start_requests(self):
        for url in self.urls.split():
            url, _, meta = url.partition("#")
            meta = dict(parse_qsl(meta))
            if url.endswith("/silent"):
                meta["download_timeout"] = 0.1
            yield Request(url, errback=self.failed, priority=url.endswith("/urgent"), meta=meta)

    async def start(self):  # what Scrapy 2.13 and later call instead
        for request in self.start_requests():
            yield request

    def parse(self, response):
        print(response.url, response.status, flush=True)
        if response.body.startswith(b"{"):
            yield json.loads(response.body)
        if "next" in response.meta:
            yield response.follow(response.meta["next"], errback=self.failed)

    def failed(self, failure):
        print(failure.request.url, failure.type.__name__, flush=True)
        if failure.request.meta.get("insist") and failure.check(TimeoutError):
            yield failure.request.replace(dont_filter=True)

    def closed(self, reason):
        print("closed", reason, flush=True)
