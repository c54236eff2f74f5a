# SPDX-License-Identifier: MIT
"""The figures of a trial, from the servers' log alone. docs/fleet.md defines each.

A log is in order of arrival, and its times are seconds from the start of the trial.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

from site_server import Request, concurrency

from .scenario import ANSWER_SECONDS, CRAWLERS, DEAD, FEEDS, LIVE, SERVER_OF, Server, polls
from .servers import HIDDEN, ROBOTS

GRACE_SECONDS = 0.05  # by which one request may take longer to arrive than another

Log = Sequence[Request]


def at(server: Server, log: Log) -> Log:
    return [request for request in log if request.host in server.sites]


def served(log: Log) -> Log:
    return [request for request in log if request.status == 200 and request.path != ROBOTS]


def refused(log: Log) -> Log:
    return [request for request in log if request.status == 429]


def too_dense(log: Log, count: int, seconds: float) -> Log:
    """The requests that came less than `seconds` after the one `count` before them."""
    return [late for early, late in zip(log, log[count:]) if late.start - early.start < seconds]


def breaches(log: Log, grace: float) -> dict[str, Log]:
    """For each kind of stated limit, the requests that broke it."""
    found: dict[str, Log] = {}
    for server in LIVE:
        seen = [request for request in at(server, log) if request.path != ROBOTS]
        if server.crawl_delay:
            found[server.name] = too_dense(seen, 1, server.crawl_delay - grace)
        elif server.quota:
            found[server.name] = too_dense(seen, server.quota.count, server.quota.seconds - grace)
        elif server.at_once:
            found[server.name] = [request for request in seen
                                  if concurrency(seen, request.start) > server.at_once]
        elif wait := HIDDEN[server.name].retry_after:
            told = [refusal.end for refusal in refused(seen)]
            found[server.name] = [request for request in seen
                                  if any(grace < request.start - end < wait for end in told)]
    return found


def count_breaches(log: Log, grace: float) -> int:
    return sum(map(len, breaches(log, grace).values()))


def allowed_per_second(server: Server) -> float:
    if server.at_once:
        return server.at_once / ANSWER_SECONDS
    return 1 / server.spacing if server.spacing else HIDDEN[server.name].per_second


def hold(server: Server) -> float:
    """The longest for which one request may keep the next from this server, on its own terms."""
    retry_after = HIDDEN[server.name].retry_after if server.name in HIDDEN else 0
    return max(ANSWER_SECONDS, 1 / allowed_per_second(server), retry_after)


def feed_waits(server: Server, log: Log, seconds: float) -> list[float]:
    """From when each poll was due until the request that got the feed, or else until the end."""
    came = {(request.host, request.path): request.start for request in served(at(server, log))}
    return [came.get((site, f"/feed/{number}"), seconds) - due
            for site in server.sites for number, due in enumerate(polls(site, seconds))]


def percentile_99(values: Sequence[float]) -> float:
    return sorted(values)[math.ceil(0.99 * len(values)) - 1]


def figures(whole_log: Log, seconds: float) -> dict[str, float]:
    log = [request for request in whole_log
           if request.start < seconds and SERVER_OF[request.host] is not DEAD]
    used = {server.name: min(1, len(served(at(server, log))) / allowed_per_second(server) / seconds)
            for server in LIVE}
    waits = {server: feed_waits(server, log, seconds) for server in LIVE}
    found: dict[str, float] = {
        "breaches": count_breaches(log, GRACE_SECONDS),
        "strict_breaches": count_breaches(log, 0),
        "python_breaches": count_breaches([r for r in log if r.agent != "wget"], GRACE_SECONDS),
        "refusals": len(refused(log)),
        "refused_share": len(refused(log)) / max(len(log), 1),
        "used_share": sum(used.values()) / len(used),
        "hidden_used_share": sum(used[name] for name in HIDDEN) / len(HIDDEN),
        "pages": len(served(log)),
        "holds": percentile_99([wait / hold(each) for each in LIVE for wait in waits[each]]),
        "wait_ns": 1e9 * percentile_99([wait for each in LIVE for wait in waits[each]]),
        "dead_requests": sum(request.start < seconds for request in at(DEAD, whole_log)),
    }
    for name, requests in breaches(log, GRACE_SECONDS).items():
        found[f"{name}/breaches"] = len(requests)
    for server in LIVE:
        found[f"{server.name}/refusals"] = len(refused(at(server, log)))
        found[f"{server.name}/used_share"] = used[server.name]
        found[f"{server.name}/wait_ns"] = 1e9 * max(waits[server])
    for program in (*CRAWLERS, FEEDS):
        found[f"{program}/pages"] = sum(request.agent == program for request in served(log))
    return found | by_second(log, seconds)


def by_second(log: Log, seconds: float) -> dict[str, float]:
    """For the chart. A request that broke a stated limit counts as that alone."""
    broke = {request for requests in breaches(log, GRACE_SECONDS).values() for request in requests}
    kinds = {"breaches": broke, "refusals": set(refused(log)) - broke,
             "pages": set(served(log)) - broke}
    return {f"{second}/{kind}": sum(int(request.start) == second for request in requests)
            for second in range(math.ceil(seconds)) for kind, requests in kinds.items()}
