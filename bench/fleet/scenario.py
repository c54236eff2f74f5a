# SPDX-License-Identifier: MIT
"""All that the fleet's operator knows. The hidden limits are in servers.py."""

from __future__ import annotations

import math
from dataclasses import dataclass

WAYS = {"own": "Own limiters", "pyrate": "PyrateLimiter", "domlock": "domlock"}
CRAWLERS = ("scrapy", "httpx", "wget")
FEEDS = "feeds"
VICTIM = "httpx"  # is killed half-way

AT_ONCE = 4  # the most that the operator lets the fleet ask of one site
ANSWER_SECONDS = 0.1  # that a site takes over a page
POLL_SECONDS = 2.3  # between two polls of a feed; it is in step with no site's window


@dataclass(frozen=True)
class Quota:
    count: int
    seconds: int


@dataclass(frozen=True)
class Server:
    """An address, its sites, and the limits that they state."""

    name: str
    ip: str
    sites: tuple[str, ...]
    crawl_delay: float = 0
    quota: Quota | None = None
    at_once: int = 0

    @property
    def spacing(self) -> float:
        """The seconds between requests that its stated rate comes to; 0 if it states none."""
        return self.quota.seconds / self.quota.count if self.quota else self.crawl_delay


LIVE = (
    Server("bucket", "127.0.1.1", ("shop.test",)),
    Server("windows", "127.0.1.2", ("forum.test",)),
    Server("retry-after", "127.0.1.3", ("news.test",)),
    Server("crawl-delay", "127.0.1.4", ("library.test",), crawl_delay=1),
    Server("quota", "127.0.1.5", ("api.test",), quota=Quota(25, 5)),
    Server("address", "127.0.1.6", ("ann.test", "bob.test", "cy.test"), at_once=4),
)
DEAD = Server("dead", "127.0.1.7", ("gone.test",))
SERVERS = (*LIVE, DEAD)
SERVER_OF = {site: server for server in SERVERS for site in server.sites}


def polls(site: str, seconds: float) -> list[float]:
    """When each poll of a site's feed is due, in seconds from the start. The sites take turns."""
    first = POLL_SECONDS * list(SERVER_OF).index(site) / len(SERVER_OF)
    return [first + number * POLL_SECONDS
            for number in range(int((seconds - first) // POLL_SECONDS) + 1)]


def rules() -> str:
    """For domlock. They have no Crawl-delay, which the programs read in robots.txt."""
    lines = [f"* limit={AT_ONCE}"]
    for server in SERVERS:
        if quota := server.quota:
            lines += [f"{site} rate={quota.count}/{quota.seconds}s interval={server.spacing}s"
                      for site in server.sites]
        if server.at_once:
            lines.append(f"ip:{server.ip} limit={server.at_once}")
    return "".join(f"{line}\n" for line in lines)


def crawlers_spacing(server: Server) -> float:
    """One crawler's part of a stated rate: a third of what the feed fetcher leaves."""
    if quota := server.quota:  # in whole requests, so that the parts fit in every window
        return quota.seconds / (
            (quota.count - math.ceil(quota.seconds / POLL_SECONDS)) // len(CRAWLERS))
    return server.spacing and len(CRAWLERS) / (1 / server.spacing - 1 / POLL_SECONDS)
