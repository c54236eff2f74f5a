# SPDX-License-Identifier: MIT
"""Three processes, one of them killed, keep to every layer of limits, by the server's own log.

The table times grants and the server times arrivals, which a busy machine can delay by any
amount, so nothing here has a tolerance. A request is in progress at the server only while its
permit is held. And its grant lies between two times in the log: its arrival, and the time when
it was ordered, which is in its path.
"""

import json
import sys
import threading
import time
from pathlib import Path
from subprocess import PIPE
from typing import NamedTuple

import pytest
from helpers import PATIENCE, until
from site_server import Reply, SiteServer, concurrency, peak

HERE, THERE = "127.0.0.2", "127.0.0.3"
API = "api.shop.example"
HOSTS = {API: HERE, "www.shop.example": HERE, "news.example": HERE,
         "blog.example": THERE, "wiki.example": THERE}
SURVIVORS = "first", "second"
HOUR, DAY = 3600, 86400

LIMITS = {"site": 2, "address": 3, "total": 5, "short window": 6, "long window": 21}


def rules(short, without):
    """`short` is the span of the quota's short window."""
    def keep(texts):
        return [f.format(LIMITS[layer]) for layer, f in texts.items() if layer != without]

    limits = keep({"site": "shop.example limit={}", "address": "ip:* limit={}",
                   "total": "total:* limit={}"})
    windows = keep({"short window": f"{{}}/{short}s", "long window": f"{{}}/{DAY}s"})
    return "\n".join(["* limit=100", *limits, f"host:{API} rate={','.join(windows)}"])


class Fleet:
    """The processes, and a server that answers them only while `answering` is set."""

    def __init__(self, table, spawn):
        self.table = table
        self.answering = threading.Event()
        self.server = SiteServer(self.answer, ips=[HERE, THERE])
        self.processes = {
            agent: spawn(sys.executable, Path(__file__).with_name("fetcher.py"), agent,
                         stdin=PIPE, stdout=PIPE) for agent in ("victim", *SURVIVORS)}
        self.due = set()  # the paths that survivors have yet to be answered for

    def answer(self, _):
        self.answering.wait(4 * PATIENCE)
        return Reply()

    def order(self, agent, host, cost=1):
        """Returns once the request is at the server, or has been refused and is to wait."""
        process, address = self.processes[agent], HOSTS[host]
        path = f"/{cost}/{time.monotonic()!r}"
        order = [host, address, self.server.ports[address], path, cost]
        print(json.dumps(order), file=process.stdin, flush=True)
        answer = process.stdout.readline()
        if answer == "granted\n":
            self.server.wait_until(lambda: path in [r.path for r in self.server.requests()])
        elif float(answer) > HOUR:
            return
        if agent in SURVIVORS:
            self.due.add(path)

    def crowd(self, shopper):
        """Asks for more than the site allows, then than its address does, then than the total."""
        for _ in range(3):
            self.order(shopper, "www.shop.example")
        for host in "news.example", "blog.example", "wiki.example":
            for agent in SURVIVORS:
                self.order(agent, host)

    def drain(self):
        self.answering.set()
        self.server.wait_until(
            lambda: self.due <= {r.path for r in self.server.requests() if r.status})
        until(lambda: not any(key.holders for key in self.table.status(scopes=True)))

    def run(self):
        """Returns when the victim was killed."""
        server = self.server
        self.order("victim", API, cost=LIMITS["short window"])
        self.crowd("victim")
        killed_at = server.kill(self.processes["victim"], "victim")
        # Nothing has been answered, so only the victim's permits can fill the total again.
        server.wait_until(
            lambda: concurrency(server.requests(), time.monotonic()) >= LIMITS["total"])
        self.drain()

        self.answering.clear()
        self.crowd("first")
        self.drain()

        # With the victim's, these costs use up the long window. The order after them is too many.
        for number, cost in enumerate([1, 4, 2, 3, 2, 3]):
            self.order(SURVIVORS[number % 2], API, cost)
        self.drain()
        self.order("first", API)
        self.drain()
        return killed_at


class Grant(NamedTuple):
    cost: int
    earliest: float
    latest: float


def most_spent(requests, span):
    """The greatest cost that was certainly granted within one span, however late it arrived."""
    grants = [Grant(*map(float, r.path.split("/")[1:]), r.start) for r in requests]
    together = [sum(grant.cost for grant in grants
                    if first.earliest <= grant.earliest and grant.latest < first.earliest + span)
                for first in grants]
    return max(together + [grant.cost for grant in grants])


def peaks(log):
    return {
        "site": peak([r for r in log if r.host.endswith(".shop.example")]),
        "address": max(peak([r for r in log if r.ip == ip]) for ip in (HERE, THERE)),
        "total": peak(log),
    }


def measure(log, short):
    """The most that the log shows in each layer."""
    api = [r for r in log if r.host == API]
    return {**peaks(log),
            "short window": most_spent(api, short), "long window": most_spent(api, DAY)}


@pytest.fixture
def run_fleet(ours, spawn):
    def run(short, without=None):
        ours.load_rules(rules(short, without))
        fleet = Fleet(ours, spawn)
        with fleet.server:
            killed_at = fleet.run()
        return fleet.server.requests(), killed_at

    return run


def test_each_limit_is_reached_and_none_exceeded_through_a_kill(run_fleet):
    short = 0.5
    log, killed_at = run_fleet(short)
    assert measure(log, short) == LIMITS

    # The victim died with all of its site's permits, at a full address and a full total.
    before = [r for r in log if r.start < killed_at]
    assert [r.host for r in before if r.agent == "victim"] == [API, "www.shop.example"]
    assert peaks(before).items() <= LIMITS.items()

    # The survivors had its share of the total before they gave anything back, and in time all.
    survivors = [r for r in log if r.agent in SURVIVORS]
    first_answer = min(r.end for r in survivors)
    assert sum(killed_at < r.start < first_answer for r in survivors) == 2
    assert peaks([r for r in survivors if r.start > killed_at]).items() <= LIMITS.items()


@pytest.mark.parametrize("layer", LIMITS)
def test_the_log_shows_a_missing_rule(run_fleet, layer):
    # Nobody waits for a window that is missing, so it can be too long for any delay to outlast.
    short = HOUR if layer == "short window" else 0.05
    log, _ = run_fleet(short, without=layer)
    measured = measure(log, short)
    assert [name for name, limit in LIMITS.items() if measured[name] > limit] == [layer]
