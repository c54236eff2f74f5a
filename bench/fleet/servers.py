# SPDX-License-Identifier: MIT
"""How the sites answer. A hidden limit is enforced, and a stated one is taken on trust."""

from __future__ import annotations

from dataclasses import dataclass

from limited_sites import Site
from site_server import Reply, Request

from .scenario import ANSWER_SECONDS, DEAD, SERVER_OF

ROBOTS = "/robots.txt"


@dataclass(frozen=True)
class Hidden:
    counter: str
    per_second: int
    retry_after: int = 0  # seconds; with 0, a refusal is a bare 429


HIDDEN = {
    "bucket": Hidden("bucket", 5),
    "windows": Hidden("windows", 10),
    "retry-after": Hidden("bucket", 20, retry_after=1),
}


def page(path: str) -> bytes:
    """Page N leads to 2N and 2N + 1, so a site has no end."""
    number = int(path.rpartition("/")[2])
    return "".join(f'<a href="/page/{2 * number + more}">on</a>\n' for more in (0, 1)).encode()


class Servers:
    def __init__(self) -> None:
        self._counters = {name: Site(f"unannounced-{hidden.counter}-{hidden.per_second}")
                          for name, hidden in HIDDEN.items()}

    def answer(self, request: Request) -> Reply:
        server = SERVER_OF[request.host]
        if server is DEAD:
            return Reply(None)
        if request.path == ROBOTS:
            delay = f"Crawl-delay: {server.crawl_delay:g}\n" if server.crawl_delay else ""
            return Reply(body=f"User-agent: *\nDisallow: /private\n{delay}".encode())
        counter = self._counters.get(server.name)
        if counter and counter.answer(request.start).status != 200:
            wait = HIDDEN[server.name].retry_after
            return Reply(429, b"", retry_after=str(wait) if wait else None)
        return Reply(body=page(request.path), delay=ANSWER_SECONDS,
                     headers={"Content-Type": "text/html"})
