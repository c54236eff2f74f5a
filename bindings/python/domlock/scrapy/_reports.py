# SPDX-License-Identifier: MIT
# mypy: disable-error-code=import
"""Telling the table how a download went, within DOMLOCK_PAUSE and DOMLOCK_MAX_PAUSE."""

from __future__ import annotations

import contextlib
import errno
import logging
import math
from collections.abc import Iterator
from email.utils import mktime_tz, parsedate_tz

from scrapy import Request, exceptions
from scrapy.http import Headers, Response
from scrapy.statscollectors import StatsCollector
from twisted.internet import error as twisted_errors
from twisted.web.client import ResponseFailed

from .._errors import Error, Reason, Refused
from .._open import retry_after
from .._table import Table
from .._targets import Host
from ._options import Options, named_site
from ._twisted import Download

logger = logging.getLogger("domlock.scrapy")

_SLOW_DOWN = 429, 503

# The failures that are the site's, unlike a download that was cancelled for its size. Later
# versions of Scrapy raise errors of their own in place of Twisted's.
_THE_SITES = (
    twisted_errors.ConnectError, twisted_errors.ConnectionClosed, twisted_errors.DNSLookupError,
    ResponseFailed,
    *(getattr(exceptions, name) for name in (
        "CannotResolveHostError", "DownloadConnectionRefusedError", "DownloadFailedError",
        "DownloadTimeoutError", "ResponseDataLossError") if hasattr(exceptions, name)))


def _moment(date: bytes) -> int | None:
    with contextlib.suppress(IndexError, OverflowError, ValueError):  # a stranger wrote it
        if parts := parsedate_tz(date.decode("latin-1")):
            return mktime_tz(parts)
    return None


def _stated_waits(headers: Headers) -> Iterator[float]:
    """For the settings' sake. A report reads the same, but takes no cap and tells nothing back."""
    for value in headers.getlist("Retry-After"):
        seconds = retry_after(value, default=0, cap=math.inf)
        if seconds or not retry_after(value, default=1):  # nonsense would give each default
            then, now = _moment(value), _moment(headers.get("Date") or b"")
            yield seconds if then is None or now is None else max(then - now, 0)


class Reporter:
    """No call here raises on the table's account. If it is gone, the next request is told."""

    def __init__(self, table: Table, options: Options, stats: StatsCollector) -> None:
        self._table = table
        self._options = options
        self._stats = stats

    def answered(self, download: Download, response: Response) -> None:
        headers, is_refusal = response.headers, response.status in _SLOW_DOWN
        wait = stated = max(_stated_waits(headers), default=None)
        if stated is None and is_refusal:
            wait = self._options.pause or None
        if wait is not None:
            wait = min(wait, self._options.max_pause)
        if wait != stated or (is_refusal and wait == 0):
            # Stated in the report, it displaces the pause that the table would have chosen.
            # A wait of 0 would not.
            headers = headers.copy()
            headers["Retry-After"] = f"{wait or 1e-9:.9f}"
        with self._noting_pauses(download.host):
            download.answered(response.status, headers.to_string())
            if is_refusal and wait:
                # The report's pause may be for one host, and stops at the rules' max_pause.
                with contextlib.suppress(Error):
                    self._table.pause(download.host, wait)

    def failed(self, download: Download, request: Request, error: Exception) -> None:
        if isinstance(error, exceptions.StopDownload):
            self.answered(download, error.response)
        # A proxy or a service that is down must not have every process take the site for dead.
        elif isinstance(error, _THE_SITES) and not (request.meta.get("proxy")
                                                    or named_site(request)):
            with self._noting_pauses(download.host):
                download.failed()

    def verdict_on(self, host: str) -> Refused | None:
        """The error for the host's requests, while it is paused after too many failures."""
        left = self._options.max_failures and self._pause_left(host)
        if not left:
            return None
        failures = 0
        with contextlib.suppress(Error):
            failures = self._table.status(host)[0].failures
            failures = max(failures, self._table.status(Host(host))[0].failures)
        if failures < self._options.max_failures:
            return None
        error = Refused(errno.EAGAIN, f"the site has failed {failures} times in a row")
        error.reason, error.retry_after, error.target = Reason.PAUSED, left, host
        return error

    @contextlib.contextmanager
    def _noting_pauses(self, host: str) -> Iterator[None]:
        before = self._pause_left(host)
        yield
        after = self._pause_left(host)
        if after > before:
            self._stats.inc_value("domlock/pause_seconds", after - before)
            if not before:
                self._stats.inc_value("domlock/pauses")
                logger.info("Pausing %s for %.4g s", host, after)

    def _pause_left(self, host: str) -> float:
        with contextlib.suppress(Error):
            look = self._table.peek(host)
            if look.reason is Reason.PAUSED:
                return look.retry_after or 0
        return 0
