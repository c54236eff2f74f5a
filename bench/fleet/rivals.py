# SPDX-License-Identifier: MIT
"""What keeps a Python program polite without domlock, besides its one request to an address."""

from __future__ import annotations

import importlib
import math
import random
import time
from typing import Any

from .job import Job
from .scenario import FEEDS, SERVERS, Server, crawlers_spacing

FIRST_BACKOFF_SECONDS = 1  # as wget's
LONGEST_BACKOFF_SECONDS = 60
# A blocking call would sleep with the bucket's file locked, so the programs try again and again.
# The feed fetcher does so more often, which is the only priority that it can be given.
CRAWLERS_TRY_SECONDS = 0.01
FEEDS_TRY_SECONDS = 0.001


class Limiter:
    """A program's own, for one server: its part of a stated rate, and a back-off."""

    def __init__(self, spacing: float) -> None:
        self._spacing = spacing
        self._not_before = -math.inf
        self._backoff = 0.0

    def delay(self) -> float:
        """How long to sleep before asking again. With 0, the request is counted and must go."""
        now = time.monotonic()
        if now < self._not_before:
            return self._not_before - now
        self._not_before = now + self._spacing
        return 0

    def heard(self, status: int | None, retry_after: str | bytes | None = None) -> None:
        """`status` is None if no answer came."""
        if status == 200:
            self._backoff = 0
            return
        self._backoff = min(2 * self._backoff or FIRST_BACKOFF_SECONDS, LONGEST_BACKOFF_SECONDS)
        # With jitter, or each try would meet a site's window at the same, full end.
        wait = float(retry_after or self._backoff * random.uniform(0.5, 1.5))
        self._not_before = max(self._not_before, time.monotonic() + wait)


class SharedLimiter(Limiter):
    """The Python programs share one bucket, which has all of the rate but wget's part."""

    def __init__(self, job: Job, server: Server, try_seconds: float) -> None:
        super().__init__(spacing=0)
        # By name, so that the types can be checked where it is not installed.
        pyrate: Any = importlib.import_module("pyrate_limiter")
        spacing = 1 / (1 / server.spacing - 1 / crawlers_spacing(server))
        self._shared = pyrate.Limiter(pyrate.SQLiteBucket.init_from_file(
            [pyrate.Rate(1, math.ceil(1000 * spacing))],
            db_path=f"{job.folder}/{server.name}.sqlite", use_file_lock=True))
        self._try_seconds = try_seconds

    def delay(self) -> float:
        return super().delay() or (
            0 if self._shared.try_acquire(blocking=False) else self._try_seconds)


def limiters(job: Job, program: str) -> dict[Server, Limiter]:
    def limiter(server: Server) -> Limiter:
        if job.way == "pyrate" and server.spacing:
            return SharedLimiter(
                job, server, FEEDS_TRY_SECONDS if program == FEEDS else CRAWLERS_TRY_SECONDS)
        return Limiter(server.spacing if program == FEEDS else crawlers_spacing(server))

    return {server: limiter(server) for server in SERVERS}
