# SPDX-License-Identifier: MIT
"""Sites on loopback that enforce rate limits, and count how their clients kept to them.

It speaks as a probe does: first {"port": N}, and then for each line of input the figures of one
more site, in the order of the arguments. The sites are site-0.com, site-1.com and so on. It needs
examples/ in $PYTHONPATH.
"""

from __future__ import annotations

import argparse
import json
import math
import random
import sys
import threading
from collections.abc import Sequence
from email.utils import formatdate

from site_server import Reply, Request, SiteServer

LATENCY_MS = (2, 5)


class Bucket:
    """Holds one second's worth of tokens, and is reset when it is full."""

    def __init__(self, limit: int) -> None:
        self.limit = limit
        self.left: float = limit
        self._filled_at = -math.inf

    def advance(self, now: float) -> None:
        self.left = min(self.limit, self.left + (now - self._filled_at) * self.limit)
        self._filled_at = now

    def seconds_to_reset(self) -> float:
        return (self.limit - self.left) / self.limit


class Windows:
    """Is reset at each whole second of the clock."""

    def __init__(self, limit: int) -> None:
        self.limit = limit
        self.left: float = limit
        self._now = 0.0

    def advance(self, now: float) -> None:
        if math.floor(now) > math.floor(self._now):
            self.left = self.limit
        self._now = now

    def seconds_to_reset(self) -> float:
        return 1 - self._now % 1


COUNTERS: dict[str, type[Bucket | Windows]] = {"bucket": Bucket, "windows": Windows}


class Site:
    def __init__(self, case: str) -> None:
        """`case` is like "unannounced-bucket-20" or "announced-windows-2"."""
        telling, counter, limit = case.split("-")
        self._announces = {"unannounced": False, "announced": True}[telling]
        self._counter = COUNTERS[counter](int(limit))
        self._lock = threading.Lock()
        self._log: list[tuple[float, bool]] = []  # when each request came, and if it was accepted

    def answer(self, now: float) -> Reply:
        """A refused request is not counted against the limit."""
        counter, headers = self._counter, {"Date": formatdate(usegmt=True)}
        with self._lock:
            if self._log:
                now = max(now, self._log[-1][0])  # threads may come here out of order
            counter.advance(now)
            accepted = counter.left >= 1
            counter.left -= accepted
            self._log.append((now, accepted))
            if self._announces:
                headers["RateLimit-Limit"] = str(counter.limit)
                headers["RateLimit-Remaining"] = str(math.floor(counter.left))
                headers["RateLimit-Reset"] = str(math.ceil(counter.seconds_to_reset()))
        return Reply(200 if accepted else 429, b"", random.randint(*LATENCY_MS) / 1000,
                     headers=headers)

    def figures(self, settling: float, seconds: float) -> dict[str, float]:
        """Of the `seconds` that begin `settling` after the first request."""
        with self._lock:
            log = [(now - self._log[0][0], accepted) for now, accepted in self._log]
        early = [accepted for age, accepted in log if age < settling]
        settled = [accepted for age, accepted in log if settling <= age < settling + seconds]
        return {
            "used_share": settled.count(True) / (self._counter.limit * seconds),
            "refused_share": settled.count(False) / max(len(settled), 1),
            "refusals": settled.count(False),
            "settling_refusals": early.count(False),
        }


def serve(cases: Sequence[str], settling: float, seconds: float) -> None:
    sites = {f"site-{number}.com": Site(case) for number, case in enumerate(cases)}

    def answer(request: Request) -> Reply:
        return sites[request.host].answer(request.start)

    with SiteServer(answer) as server:
        print(json.dumps({"port": server.port}), flush=True)
        for site, _ in zip(sites.values(), sys.stdin):
            print(json.dumps(site.figures(settling, seconds)), flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--settling", type=float, required=True, metavar="SECONDS")
    parser.add_argument("--seconds", type=float, required=True, help="to count for, once settled")
    parser.add_argument("cases", nargs="+", metavar="CASE", help="such as unannounced-bucket-20")
    serve(**vars(parser.parse_args()))
