# SPDX-License-Identifier: MIT
"""What is measured, how often and for how long."""

from __future__ import annotations

from dataclasses import replace

from . import duels, fleet, limits
from .contest import Contestant, Part, contest, heats

PEERS = {
    "floor": "Two compare-and-swaps",
    "posix": "POSIX semaphore",
    "mutex": "Robust mutex",
    "semaphores": "Java Semaphores",
    "flock": "flock",
    "sysv": "SysV SEM_UNDO",
    "redis": "Redis",
    "curator": "ZooKeeper, Curator",
}
GREEDY = "--processes 4 --limit 4"  # a permit each, so that only the pacing holds them back
KEEPER_PERIOD = 0.9  # seconds; a round this long has one of a keeper's periodic checks in it

# None of these ever refuses one process.
INTERVAL = "--rule '* interval=1ns'"
SCOPED = "--rule 'ip:* limit=4' --rule 'total:* limit=1024' --address 192.0.2.7"
FOR_OTHER_KEYS = (
    "--rule 'example.com rate=100/1m' --rule 'raw:llm rate=90000/1m' "
    "--rule 'host:api.example.org rate=20/12s,5000/1d' --rule 'ip:192.0.2.0/24 limit=4'")


def ours(name: str, scenario: str, rounds: int, seconds: float, options: str = "") -> Contestant:
    return Contestant(name, scenario, "domlock", rounds, seconds, options)


def each(
    peers: str, scenario: str, rounds: int, seconds: float, options: str = ""
) -> list[Contestant]:
    return [Contestant(peer, scenario, peer, rounds, seconds, options) for peer in peers.split()]


def and_release(today: Contestant) -> list[Contestant]:
    return [today, replace(today, name=f"{today.name}-release", on_release=True)]


def kills(rounds: int, options: str = "") -> Part:
    """The seconds are when to give up. Slow peers get few rounds."""
    today = ours("domlock", "kill", rounds, 2, options)
    return contest(
        *([today] if options else and_release(today)),
        *each("sysv mutex flock", "kill", rounds, 2, options),
        *each("posix", "kill", 1, 2, options),
        *each("redis", "kill", 2, 2, options),
        *each("curator", "kill", 1, 10, options),
    )


def sized(
    name: str, scenario: str, rounds: int, seconds: float, options: str, *sizes: int
) -> list[Contestant]:
    """One for each size, which takes the place of {0} in the name and the options."""
    return [ours(name.format(size), scenario, rounds, seconds, options.format(size))
            for size in sizes]


def brief_pairs(name: str, peer: str, options: str = "") -> Contestant:
    """Its rounds are so short that its neighbours' find the same CPU at the same speed."""
    return Contestant(name, "pairs", peer, 24, 0.004, f"--pinned {options}")


def beside_release(name: str, peer: str, options: str = "") -> list[Contestant]:
    """The release goes between the two that are compared with it."""
    today = brief_pairs(name, peer, options)
    return [
        *and_release(today),
        replace(today, name=f"{name}-mixed", options=f"{today.options} {FOR_OTHER_KEYS}"),
    ]


# Those that need no server come first, and so have the machine to themselves.
PARTS: dict[str, Part] = {
    "urls": contest(
        ours("domlock", "pairs", 7, 0.15, "--urls URLS"),
        *each("sysv", "pairs", 7, 0.15),
        ours("shard", "shard", 3, 0.15, "--urls URLS"),
    ),
    "keys": contest(
        ours("100k", "pairs", 15, 0.1, "--keys 100000 --room 100000 --held"),
        *and_release(ours("1m", "pairs", 15, 0.1, "--keys 1000000 --room 1000000 --held")),
        ours("1m-idle", "pairs", 3, 0.3, "--keys 1000000 --room 1000000"),
    ),
    "churn": contest(*and_release(ours("domlock", "churn", 3, 1, "--keys 100000"))),
    "rules": heats(6, contest(
        ours("10", "pairs", 8, 0.02, "--pinned --keys 10000 --rules 10"),
        ours("10k", "pairs", 8, 0.02, "--pinned --keys 10000 --rules 10000"),
    )),
    "scattered": heats(6, contest(
        *and_release(ours("names", "pairs", 8, 0.02, "--pinned --keys 100000")),
        *and_release(ours("urls", "pairs", 8, 0.02, "--pinned --urls URLS")),
        *and_release(ours("rules", "pairs", 8, 0.02, "--pinned --keys 10000 --rules 10000")),
    )),
    "stragglers": contest(
        *and_release(ours("one", "pairs", 25, 0.03, "--stragglers 1")),
        ours("10k", "pairs", 25, 0.03, "--stragglers 10000"),
        ours("100k", "pairs", 25, 0.03, "--stragglers 100000"),
    ),
    "two": contest(
        ours("apart", "crowd", 45, 0.06, "--processes 2 --keys 2 --apart"),
        ours("one", "crowd", 45, 0.06),
        *and_release(ours("two", "crowd", 45, 0.06, "--processes 2 --keys 2")),
    ),
    "open": contest(
        *and_release(ours("default", "open", 25, 0.03)),
        ours("1m", "open", 5, 0.1, "--room 1000000"),
    ),
    "run": contest(
        ours("flock", "command", 25, 0.05, "-- flock file true"),
        *and_release(ours("domlock", "command", 25, 0.05, "-- DOMLOCKCTL run example.com -- true")),
    ),
    "status": contest(
        *and_release(ours("domlock", "status", 15, 0.1, "--keys 100000 -- DOMLOCKCTL status"))),
    "waiters": contest(
        *and_release(ours("one-key", "waiters", 7, 1.8, "--processes 10")),
        *and_release(ours("1000-keys", "waiters", 7, 1.8, "--processes 10 --keys 1000")),
    ),
    "idle": contest(ours("domlock", "idle", 1, 5)),
    "crawl": contest(ours("domlock", "crawl", 3, 1.5, "--processes 4 --keys 100")),
    **{
        scenario: contest(
            *and_release(ours("160", scenario, 7, KEEPER_PERIOD, "--keys 160")),
            *sized("{0}", scenario, 3, KEEPER_PERIOD, "--keys {0}", 16000, 160000),
        ) for scenario in ("timers", "releases")
    },
    "timeouts": contest(
        *and_release(ours("equal-15000", "submit", 15, 0.1, "--requests 15000")),
        ours("equal-150000", "submit", 5, 0.1, "--requests 150000"),
        *sized("unequal-{0}", "submit", 5, 0.1, "--requests {0} --unequal", 15000, 150000),
    ),
    "distinct": contest(
        *sized("{0}", "submit", 5, 0.1, "--requests {0} --keys {0}", 10000, 100000)),
    "backlog": contest(
        *sized("limit-2-{0}", "backlog", 2, KEEPER_PERIOD, "--keys {0} --limit 2", 16000, 160000),
        *sized("limit-8-{0}", "backlog", 2, KEEPER_PERIOD, "--keys {0} --limit 8", 16000, 160000),
    ),
    "line": contest(
        *and_release(ours("64", "line", 7, KEEPER_PERIOD, "--processes 64")),
        *sized("{0}", "line", 3, KEEPER_PERIOD, "--processes {0}", 1000, 2000),
        *sized("baton-{0}", "baton", 2, 0.3, "--processes {0}", 64, 1000, 2000),
    ),
    "full": contest(*sized("{0}", "full", 3, 0.2, "--leases {0}", 16384, 163840)),
    "stall": contest(
        *sized("resume-{0}", "stall", 3, 0.3, "--keys {0}", 5000, 50000),
        *sized("rules-{0}", "stall-rules", 3, 0.3, "--keys {0}", 5000, 50000),
    ),
    "once-held": contest(*sized("{0}", "pairs", 5, 0.1, "--once-held {0}", 1, 102, 1023)),
    "paced": contest(
        ours("quiet-1ms", "paced", 5, 0.6, f"{GREEDY} --interval 1ms"),
        ours("busy-1ms", "paced", 5, 0.6, f"{GREEDY} --interval 1ms --busy"),
        ours("quiet-10ms", "paced", 2, 1, f"{GREEDY} --interval 10ms"),
        ours("busy-10ms", "paced", 2, 1, f"{GREEDY} --interval 10ms --busy"),
    ),
    "turns": contest(
        *sized("behind-{0}", "behind", 3, 0.3, "--requests {0}", 300, 3000),
        *sized("shares-{0}", "shares", 3, 0.3, "--requests {0}", 300, 3000),
    ),
    "quota": contest(
        ours("interval", "pairs", 9, 0.1, INTERVAL),
        ours("one-window", "pairs", 9, 0.1, "--rule '* rate=100000000/1s'"),
        ours("tenfold", "pairs", 5, 0.1, "--rule '* rate=1000000000/1s'"),
        ours("three-windows", "pairs", 5, 0.1,
             "--rule '* rate=100000000/1s,500000000/1m,1000000000/1h'"),
    ),
    "bundle": contest(
        ours("plain", "bundle", 9, 0.1),
        ours("scoped", "bundle", 9, 0.1, SCOPED),
        *sized("others-{0}", "bundle", 5, 0.1, SCOPED + " --others {0}", 50, 500, 1000),
        *sized("all-{0}", "bundle", 5, 0.1, "--keys {0}", 2, 8),
    ),
    "plain": heats(9, contest(
        replace(brief_pairs("control", "domlock"), on_release=True),
        *beside_release("name", "domlock"),
        *beside_release("prepared", "prepared"),
        *beside_release("paced", "domlock", INTERVAL),
    )),
    "greedy": contest(ours("domlock", "quota", 3, 1.2, f"{GREEDY} --quota 1200 --window 120ms")),
    "total": contest(*sized("{0}", "total", 3, KEEPER_PERIOD, "--keys {0}", 1600, 16000)),
    "report": contest(
        ours("plain", "report", 15, 0.04),
        ours("interval", "report", 5, 0.2, "--keys 1000 --lesson interval"),
        ours("quota", "report", 9, 0.04, "--keys 1000 --lesson quota"),
    ),
    "learn": contest(*(
        ours(f"{lesson}-{sites}", "learn", rounds, 1, f"--keys {sites} --lesson {lesson}")
        for lesson in ("interval", "delay") for sites, rounds in ((100000, 3), (1000000, 1))
    )),
    limits.PART: limits.measure,
    fleet.PART: fleet.measure,
    "python-quota": duels.python_quota,
    "java": heats(3, duels.java),
    "python": heats(2, duels.python),
    "adapters": duels.adapters,
    "eight": contest(
        *and_release(ours("domlock", "crowd", 9, 1, "--processes 8")),
        *each("sysv", "crowd", 9, 1, "--processes 8"),
        *each("posix mutex flock redis", "crowd", 5, 0.25, "--processes 8"),
    ),
    "hog": contest(
        *and_release(ours("domlock", "hog", 7, 1)),
        *each("sysv", "hog", 3, 1),
        *each("posix mutex flock redis semaphores curator", "hog", 1, 1),
    ),
    "pair": contest(
        *each("domlock prepared floor sysv", "pairs", 45, 0.03),
        *each("posix mutex flock redis semaphores curator", "pairs", 5, 0.1),
    ),
    "kill": kills(101),
    "kill-large": kills(3, "--ballast 2048"),
    "zookeeper": duels.zookeeper,
    # Last, since ZooKeeper goes on deleting the nodes of so many names for a while.
    "names": contest(*each("domlock posix mutex flock sysv redis semaphores curator",
                           "pairs", 5, 0.15, "--keys 100000")),
}
