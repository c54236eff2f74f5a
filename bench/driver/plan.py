# SPDX-License-Identifier: MIT
"""What is measured, how often and for how long. The whole must stay under four minutes."""

from __future__ import annotations

from . import duels
from .contest import Contestant, Part, contest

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
FIELD = "domlock posix mutex flock sysv redis"


def ours(name: str, scenario: str, rounds: int, seconds: float, options: str = "") -> Contestant:
    return Contestant(name, scenario, "domlock", rounds, seconds, options)


def each(
    peers: str, scenario: str, rounds: int, seconds: float, options: str = ""
) -> list[Contestant]:
    return [Contestant(peer, scenario, peer, rounds, seconds, options) for peer in peers.split()]


def kills(rounds: int, options: str = "") -> Part:
    """The seconds are when to give up. Slow peers get few rounds."""
    return contest(
        *each("domlock sysv mutex flock", "kill", rounds, 2, options),
        *each("posix", "kill", 1, 2, options),
        *each("redis", "kill", 2, 2, options),
        *each("curator", "kill", 1, 10, options),
    )


# Those that need no server come first, and so have the machine to themselves.
PARTS: dict[str, Part] = {
    "urls": contest(
        ours("domlock", "pairs", 7, 0.15, "--urls URLS"),
        *each("sysv", "pairs", 7, 0.15),
        ours("shard", "shard", 3, 0.15, "--urls URLS"),
    ),
    "keys": contest(
        ours("100k", "pairs", 5, 0.2, "--keys 100000 --room 100000 --held"),
        ours("1m", "pairs", 5, 0.3, "--keys 1000000 --room 1000000 --held"),
        ours("1m-idle", "pairs", 3, 0.3, "--keys 1000000 --room 1000000"),
    ),
    "churn": contest(ours("domlock", "churn", 3, 1, "--keys 100000")),
    "rules": contest(
        ours("10", "pairs", 7, 0.1, "--keys 10000 --rules 10"),
        ours("10k", "pairs", 7, 0.1, "--keys 10000 --rules 10000"),
    ),
    "stragglers": contest(
        ours("one", "pairs", 7, 0.1, "--stragglers 1"),
        ours("10k", "pairs", 7, 0.1, "--stragglers 10000"),
        ours("100k", "pairs", 7, 0.1, "--stragglers 100000"),
    ),
    "two": contest(
        ours("one", "crowd", 7, 0.2),
        ours("two", "crowd", 7, 0.2, "--processes 2 --keys 2"),
    ),
    "open": contest(
        ours("default", "open", 5, 0.1),
        ours("1m", "open", 5, 0.1, "--room 1000000"),
    ),
    "run": contest(
        ours("domlock", "command", 7, 0.15, "-- DOMLOCKCTL run example.com -- true"),
        ours("flock", "command", 7, 0.15, "-- flock file true"),
    ),
    "status": contest(ours("domlock", "status", 5, 0.2, "--keys 100000 -- DOMLOCKCTL status")),
    "waiters": contest(
        ours("one-key", "waiters", 3, 1, "--processes 10"),
        ours("1000-keys", "waiters", 3, 1, "--processes 10 --keys 1000"),
    ),
    "idle": contest(ours("domlock", "idle", 1, 5)),
    "crawl": contest(ours("domlock", "crawl", 3, 1.5, "--processes 4 --keys 100")),
    "java": duels.java,
    "python": duels.python,
    "eight": contest(*each(FIELD, "crowd", 5, 0.25, "--processes 8")),
    "hog": contest(
        *each("domlock", "hog", 5, 1),
        *each("sysv", "hog", 3, 1),
        *each("posix mutex flock redis semaphores curator", "hog", 1, 1),
    ),
    "pair": contest(
        *each("domlock prepared floor sysv", "pairs", 9, 0.1),
        *each("posix mutex flock redis semaphores curator", "pairs", 5, 0.1),
    ),
    "kill": kills(41),
    "kill-large": kills(3, "--ballast 2048"),
    "zookeeper": duels.zookeeper,
    # Last, since ZooKeeper goes on deleting the nodes of so many names for a while.
    "names": contest(*each(f"{FIELD} semaphores curator", "pairs", 5, 0.15, "--keys 100000")),
}
