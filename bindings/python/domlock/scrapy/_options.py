# SPDX-License-Identifier: MIT
# mypy: disable-error-code=import
"""What the settings and a request's meta ask for."""

from __future__ import annotations

from urllib.parse import urlsplit

from scrapy import Request
from scrapy.settings import BaseSettings
from scrapy.utils.httpobj import urlparse_cached

from .._convert import Priority, to_ns, to_priority
from .._crawl_delay import DEFAULT_CAP, checked_cap

_LONGEST_PAUSE = 366 * 86400  # that the library takes


def _seconds(settings: BaseSettings, name: str, default: float) -> float:
    seconds: float = settings.getfloat(name, default)
    to_ns(seconds, name)
    return seconds


class Options:
    """Read at the start, so that a bad setting stops the crawl from starting."""

    def __init__(self, settings: BaseSettings) -> None:
        self.timeout = _seconds(settings, "DOMLOCK_TIMEOUT", 0) or None
        # It outlasts the default pause and the longest Crawl-delay together.
        close_timeout = _seconds(settings, "DOMLOCK_CLOSE_TIMEOUT", 90)
        self.close_timeout = min(filter(None, (self.timeout, close_timeout)), default=None)
        self.pause = _seconds(settings, "DOMLOCK_PAUSE", 60)
        self.max_pause = min(_seconds(settings, "DOMLOCK_MAX_PAUSE", 3600), _LONGEST_PAUSE)
        self.max_crawl_delay = checked_cap(
            settings.getfloat("DOMLOCK_MAX_CRAWL_DELAY", DEFAULT_CAP), "DOMLOCK_MAX_CRAWL_DELAY")
        self.max_failures: int = max(0, settings.getint("DOMLOCK_MAX_FAILURES", 9))
        self.max_waiting: int = max(0, settings.getint("DOMLOCK_MAX_WAITING", 10_000))
        self.priority: Priority = settings.get("DOMLOCK_PRIORITY") or "normal"
        to_priority(self.priority)

    def priority_of(self, request: Request) -> Priority:
        priority: Priority | None = request.meta.get("domlock_priority")
        to_priority(priority)
        return priority or self.priority


def first_url(request: Request) -> str:
    """Where it was bound before any redirect."""
    url: str = (request.meta.get("redirect_urls") or [request.url])[0]
    return url


def named_site(request: Request) -> str | None:
    """The URL or host that a rendering service is asked to fetch.

    A redirect inherits the meta, but one that leaves the service goes straight to another site.
    """
    site = request.meta.get("domlock_site")
    if site is None:
        return None
    if not isinstance(site, str):
        raise TypeError(f"domlock_site must be a URL or a host name, not {type(site).__name__}")
    is_at_service = urlsplit(first_url(request)).hostname == urlparse_cached(request).hostname
    return site if is_at_service else None


def site_of(request: Request) -> tuple[str, str]:
    """The host to take a permit for, and the netloc whose robots.txt speaks for it."""
    site = named_site(request)
    if site is not None and "://" not in site:
        return site, site
    url = urlparse_cached(request) if site is None else urlsplit(site)
    return url.hostname or "", url.netloc
