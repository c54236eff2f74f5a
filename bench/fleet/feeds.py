# SPDX-License-Identifier: MIT
"""The feed fetcher: requests, with a thread for each feed, which tries a poll until it succeeds."""

from __future__ import annotations

import sys
import threading
import time
from collections.abc import Callable
from queue import SimpleQueue

import requests

import domlock.requests

from . import rivals
from .job import Job, await_start
from .scenario import FEEDS, SERVER_OF, SERVERS, polls

HEADERS = {"User-Agent": FEEDS}

Fetch = Callable[[str, str], bool]  # of a site and a URL; whether it got the feed


def with_domlock() -> Fetch:
    sessions = {site: domlock.requests.Session(robots=FEEDS, priority="high") for site in SERVER_OF}

    def fetch(site: str, url: str) -> bool:
        try:
            return bool(sessions[site].get(url, headers=HEADERS).ok)
        except domlock.Disallowed as refusal:  # the dead site's robots.txt is out of reach
            time.sleep(refusal.retry_after or 0)
            return False

    return fetch


def without_domlock(job: Job) -> Fetch:
    sessions = {site: requests.Session() for site in SERVER_OF}
    locks = {server: threading.Lock() for server in SERVERS}
    limiters = rivals.limiters(job, FEEDS)

    def fetch(site: str, url: str) -> bool:
        limiter = limiters[SERVER_OF[site]]
        with locks[SERVER_OF[site]]:
            while delay := limiter.delay():
                time.sleep(delay)
            try:
                response = sessions[site].get(url, headers=HEADERS)
            except requests.ConnectionError:
                limiter.heard(None)
                return False
            limiter.heard(response.status_code, response.headers.get("Retry-After"))
            return response.ok

    return fetch


def main() -> None:
    job = Job.given()
    fetch = with_domlock() if job.has_domlock else without_domlock(job)
    start = await_start()

    def follow(site: str) -> None:
        for number, due in enumerate(polls(site, job.seconds)):
            time.sleep(max(0, start + due - time.monotonic()))
            while not fetch(site, job.url(site, f"/feed/{number}")):
                pass

    # The dead site's thread never ends, and must not hide the crash of another.
    crashes: SimpleQueue[threading.ExceptHookArgs] = SimpleQueue()
    threading.excepthook = crashes.put
    for site in SERVER_OF:
        threading.Thread(target=follow, args=[site], daemon=True).start()
    sys.exit(repr(crashes.get().exc_value))


if __name__ == "__main__":
    main()
