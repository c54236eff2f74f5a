# SPDX-License-Identifier: MIT
# mypy: disable-error-code=import
"""The bulk crawler: httpx on asyncio, with more tasks for every site than it may use."""

from __future__ import annotations

import asyncio
import itertools
from collections.abc import Awaitable, Callable

import anyio
import httpx

import domlock.httpx

from . import rivals
from .job import Job, await_start
from .scenario import SERVER_OF, SERVERS

NAME = "httpx"
TASKS = 25  # for each site

Fetch = Callable[[str, str], Awaitable[None]]  # of a site and a URL


def with_domlock() -> Fetch:
    transport = domlock.httpx.AsyncTransport(robots=NAME, priority="low")
    client = httpx.AsyncClient(transport=transport, headers={"User-Agent": NAME})

    async def fetch(site: str, url: str) -> None:
        try:
            await client.get(url)
        except domlock.Disallowed as refusal:  # the dead site's robots.txt is out of reach
            await asyncio.sleep(refusal.retry_after or 0)

    return fetch


def without_domlock(job: Job) -> Fetch:
    client = httpx.AsyncClient(headers={"User-Agent": NAME})
    semaphores = {server: asyncio.Semaphore(1) for server in SERVERS}
    limiters = rivals.limiters(job, NAME)

    async def fetch(site: str, url: str) -> None:
        limiter = limiters[SERVER_OF[site]]
        async with semaphores[SERVER_OF[site]]:
            while delay := limiter.delay():
                await asyncio.sleep(delay)
            try:
                response = await client.get(url)
            except httpx.TransportError:
                limiter.heard(None)
            else:
                limiter.heard(response.status_code, response.headers.get("Retry-After"))

    return fetch


async def main() -> None:
    job = Job.given()
    fetch = with_domlock() if job.has_domlock else without_domlock(job)
    numbers = itertools.count(1)

    async def crawl(site: str) -> None:
        for number in numbers:
            await fetch(site, job.url(site, f"/page/{number}"))

    await anyio.sleep(0)  # imports what httpx would in its first request, which takes a while
    await_start()
    await asyncio.gather(*(crawl(site) for _ in range(TASKS) for site in SERVER_OF))


if __name__ == "__main__":
    asyncio.run(main())
