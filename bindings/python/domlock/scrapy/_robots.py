# SPDX-License-Identifier: MIT
# mypy: disable-error-code=import
"""Working with Scrapy's RobotsTxtMiddleware, where pages wait while their robots.txt does.

That middleware takes a robots.txt that failed for one that allows everything, for good. If it
failed here, for want of a permit, the site was never asked. So the pages that waited for it fail
in the same way, and the middleware is made to forget, so that the next page fetches it anew.
"""

from __future__ import annotations

import contextlib
import copy
from collections.abc import Iterator
from typing import Any
from urllib.parse import urlsplit

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.robotstxt import RobotsTxtMiddleware
from scrapy.exceptions import IgnoreRequest
from scrapy.utils.defer import maybe_deferred_to_future
from scrapy.utils.httpobj import urlparse_cached
from scrapy.utils.python import to_unicode
from twisted.internet.defer import Deferred
from twisted.internet.task import deferLater

from .._crawl_delay import capped
from ._engine import Engine
from ._options import first_url


def _obeys(request: Request) -> bool:
    return not request.meta.get("dont_obey_robotstxt")


class Robots:
    def __init__(self, crawler: Crawler, engine: Engine, reactor: Any, max_delay: float) -> None:
        self._crawler = crawler
        self._reactor = reactor
        self._max_delay = max_delay
        self._theirs = engine.middleware(RobotsTxtMiddleware)
        # By netloc: a parser, a Deferred during the fetch, or None if that failed.
        self._parsers: dict[str, Any] = self._theirs._parsers if self._theirs else {}
        # By netloc whose robots.txt waits for a permit: the pages that wait for that in turn.
        self._behind: dict[str, set[Request]] = {}
        self._missed: dict[str, Exception] = {}  # why a netloc's robots.txt last got no permit
        self._to_forget: set[str] = set()

    def fetched_by(self, request: Request) -> str | None:
        """The netloc whose robots.txt Scrapy is fetching with this request, if it is."""
        if _obeys(request):
            return None
        url = urlsplit(first_url(request))
        is_awaited = isinstance(self._parsers.get(url.netloc), Deferred)
        return url.netloc if is_awaited and url.path == "/robots.txt" else None

    @contextlib.contextmanager
    def waiting(self, request: Request) -> Iterator[None]:
        """Encloses a request's wait for its permit."""
        netloc = self.fetched_by(request)
        if netloc is None:
            yield
            return
        self._behind.setdefault(netloc, set())
        try:
            yield
        except Exception as error:
            self._missed[netloc] = copy.copy(error)
            self._to_forget.add(netloc)
            raise
        finally:
            self._behind.pop(netloc, None)

    @property
    def held_up(self) -> int:
        """How many pages are known to wait for a robots.txt that waits."""
        return sum(map(len, self._behind.values()))

    def find_held_up(self, active: set[Request], waiting: set[Request]) -> bool:
        """Whether there are more. They are in an earlier middleware, where no hook sees them."""
        before = self.held_up
        if self._behind:
            for request in active.difference(waiting, *self._behind.values()):
                self._behind.get(urlparse_cached(request).netloc, set()).add(request)
        return self.held_up > before

    def forget_missed(self) -> None:
        for netloc in list(self._to_forget):
            if not isinstance(self._parsers[netloc], Deferred):
                self._to_forget.remove(netloc)
                if self._parsers[netloc] is None:  # the HTTP cache may have had an old copy
                    del self._parsers[netloc]

    async def check(self, request: Request) -> None:
        """Raises for a page that Scrapy let by without asking its robots.txt, and should not."""
        if not _obeys(request):
            return
        netloc = urlparse_cached(request).netloc
        if netloc in self._to_forget:
            # Scrapy may be calling from within the failure, and be about to look at it again.
            await maybe_deferred_to_future(deferLater(self._reactor, 0))
            self.forget_missed()
        if parser := self._parser(netloc):
            self._check_again(request, parser)
        elif netloc in self._missed and self._parsers.get(netloc, ...) is not None:
            raise copy.copy(self._missed[netloc])

    def crawl_delay(self, request: Request, netloc: str) -> float:
        parser = self._parser(netloc)
        # Before Scrapy 2.18 only the parser that it wraps can tell.
        for reader in parser, getattr(parser, "rp", None):
            if hasattr(reader, "crawl_delay"):
                return capped(reader.crawl_delay(self._agent(request)), self._max_delay)
        return 0

    def _check_again(self, request: Request, parser: Any) -> None:
        """Of the pages that wait for one robots.txt, Scrapy 2.14 checks only the first two.

        Far more of them wait with domlock than without. A subclass may mean to let some by.
        """
        if (type(self._theirs) is RobotsTxtMiddleware
                and not parser.allowed(request.url, self._agent(request))):
            self._crawler.stats.inc_value("robotstxt/forbidden")
            raise IgnoreRequest("Forbidden by robots.txt")

    def _parser(self, netloc: str) -> Any:
        parser = self._parsers.get(netloc)
        return None if isinstance(parser, Deferred) else parser

    def _agent(self, request: Request) -> str:
        settings = self._crawler.settings
        agent: str = to_unicode(
            settings["ROBOTSTXT_USER_AGENT"] or request.headers.get("User-Agent")
            or settings["USER_AGENT"] or "*", errors="replace")
        return agent
