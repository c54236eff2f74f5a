# SPDX-License-Identifier: MIT
"""The targets, and whether a run met them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from operator import attrgetter, ge, le, lt

from . import fleet
from .duels import CLIENTS
from .limits import CASES
from .results import Figure, Paired, Run, Summary

SAME = 1.2  # how much dearer still counts as "the same"
FLAT = 1.5  # and as "flat", over sizes that outgrow a cache
AS_RELEASED = 1.1  # and as no slower than the latest release


@dataclass(frozen=True)
class Verdict:
    word: str  # "met", "missed", or why there is no figure
    ours: Summary | None = None
    theirs: Summary | None = None
    ratio: float | None = None
    interval: tuple[float, float] | None = None  # in which a paired ratio lies, at 95%


@dataclass(frozen=True)
class Target:
    """Met if `holds(ratio, bound)`. The ratio is ours over theirs, or over a fixed number."""

    work: str
    goal: str
    ours: Figure
    theirs: Figure | float
    holds: Callable[[float, float], bool]
    bound: float = 1
    speedup: bool = False  # the ratio is the other way up
    also: tuple[Figure, ...] = ()  # more of ours; the worst counts
    rival: Figure | None = None  # another of theirs; the smaller counts
    paired: bool = False  # the ratio is taken turn by turn, and not of the medians

    def judge(self, run: Run) -> Verdict:
        found = {}
        for figure in (self.ours, *self.also, self.theirs, self.rival):
            if isinstance(figure, Figure):
                summary = figure.summary(run)
                if not summary:
                    return Verdict(figure.absence(run))
                found[figure] = summary
        worst = min if self.holds is ge and not self.speedup else max
        ours = worst((found[each] for each in (self.ours, *self.also)), key=attrgetter("median"))
        if isinstance(self.theirs, Figure):
            theirs = min(found[self.theirs], found[self.rival or self.theirs],
                         key=attrgetter("median"))
            reference = theirs.median
        else:
            theirs, reference = None, self.theirs
        if not reference:  # a count, of which there is no ratio
            return Verdict("missed" if ours.median else "met", ours, theirs)
        ratio = reference / ours.median if self.speedup else ours.median / reference
        interval = None
        if self.paired and isinstance(self.theirs, Figure):
            sides = (self.theirs, self.ours) if self.speedup else (self.ours, self.theirs)
            if turns := Paired(*sides).summary(run):
                ratio = turns.median
                interval = (turns.least, turns.most) if turns.least < turns.most else None
        met = not ours.cut and self.holds(ratio, self.bound)
        return Verdict("met" if met else "missed", ours, theirs, ratio, interval)


def faster(work: str, goal: str, part: str, peer: str, times: float) -> Target:
    return Target(work, goal, Figure(part, "domlock"), Figure(part, peer), ge, times, speedup=True)


def rate(part: str, contestant: str) -> Figure:
    return Figure(part, contestant, "per_second")


def within(
    work: str, times: float, part: str, contestant: str, base: str, paired: bool = False
) -> Target:
    return Target(work, f"within {times} times",
                  Figure(part, contestant), Figure(part, base), le, times, paired=paired)


def worst_site(
    telling: str, work: str, goal: str, metric: str, holds: Callable[[float, float], bool],
    number: float, bound: float = 1,
) -> Target:
    first, *rest = (case.figure(metric) for case in CASES if case.telling == telling)
    return Target(f"{work} an {telling} limit, at the worst of six sites", goal,
                  first, number, holds, bound, also=tuple(rest))


def as_released(work: str, part: str, name: str = "domlock", metric: str = "ns") -> Target:
    """The ratio is how many times slower today's is, whichever way up the figures are."""
    return Target(f"{work}, against the release", f"within {AS_RELEASED} times",
                  Figure(part, name, metric), Figure(part, f"{name}-release", metric), le,
                  AS_RELEASED, speedup=metric == "per_second", paired=True)


WAITING = [
    *(within(f"CPU per grant {cause}, {sites:,} sites against 160", times, part, str(sites), "160")
      for part, cause in (("timers", "by a timer"), ("releases", "after a release"))
      for sites, times in ((16000, FLAT), (160000, 2))),
    *(within(f"Submitting {count:,} requests, unequal timeouts against equal", 3,
             "timeouts", f"unequal-{count}", f"equal-{count}") for count in (15000, 150000)),
    within("A submit on distinct keys, 100,000 against 10,000", FLAT,
           "distinct", "100000", "10000"),
    *(Target(f"Waiting on {keys:,} busy keys at limit {limit}", "under 2% of a core",
             Figure("backlog", f"limit-{limit}-{keys}", "core_share"), 0.02, lt)
      for keys in (16000, 160000) for limit in (2, 8)),
    within("CPU per hand-over, 1,000 members in line against 64", 2, "line", "1000", "64"),
    Target("Hand-overs a second, 2,000 members in line against 64", "no collapse (at least half)",
           rate("line", "2000"), rate("line", "64"), ge, 0.5),
    *(Target(f"A try that finds all {leases:,} leases held", "under 20 µs",
             Figure("full", str(leases)), 20e3, lt) for leases in (16384, 163840)),
    *(Target(f"Longest call while {count:,} waiters lack a lease, {event}", "under 5 ms",
             Figure("stall", f"{name}-{count}"), 5e6, lt)
      for name, event in (("resume", "as their keys resume"), ("rules", "after a rule change"))
      for count in (5000, 50000)),
    *(within(f"A key once held {count:,} times against a fresh one", 2,
             "once-held", str(count), "1") for count in (102, 1023)),
    *(Target(f"Share of the allowed rate at `interval={interval}`, {load} CPUs", "at least 95%",
             Figure("paced", f"{load}-{interval}", "share"), 0.95, ge)
      for interval in ("1ms", "10ms") for load in ("quiet", "busy")),
    *(Target(f"One request behind another member's {count:,}", "at most three holds",
             Figure("turns", f"behind-{count}", "holds"), 1, le, 3) for count in (300, 3000)),
    *(Target(f"The smaller share of two members with {count:,} and 10 requests", "at least 45%",
             Figure("turns", f"shares-{count}", "share"), 0.45, ge) for count in (300, 3000)),
]

QUOTAS_AND_SCOPES = [
    within("A pair under a quota against one under an interval", 2,
           "quota", "one-window", "interval"),
    within("A pair on site, address and total against a plain one", 4, "bundle", "scoped", "plain"),
    Target("Share of a quota that four greedy processes get", "at least 90%",
           Figure("greedy", "domlock", "share"), 0.9, ge),
    within("CPU per grant under a saturated total, 16,000 sites against 1,600", FLAT,
           "total", "16000", "1600"),
    Target("Python, under a quota", "15 times faster than PyrateLimiter's faster bucket",
           Figure("python-quota", "domlock"), Figure("python-quota", "multiprocess"), ge, 15,
           speedup=True, rival=Figure("python-quota", "sqlite")),
]

LISTENING = [
    worst_site("unannounced", "Share used of", "at least 75%", "used_share", ge, 0.75),
    worst_site("unannounced", "Requests refused under", "at most 3%", "refused_share", le, 0.03),
    worst_site("announced", "Share used of", "at least 90%", "used_share", ge, 0.9),
    worst_site("announced", "Requests refused under", "none", "refusals", le, 1, bound=0),
    Target("What reporting a plain 200 with twenty headers adds to a pair", "under 300 ns",
           Figure("report", "plain", "added_ns"), 300, lt),
]

FLEET = [
    Target("The fleet: requests that broke a stated limit", "none",
           fleet.figure("domlock", "breaches"), 1, le, 0),
    Target("The fleet: share of the allowed throughput used", "at least 80%",
           fleet.figure("domlock", "used_share"), 0.8, ge),
    Target("The fleet: requests refused", "a tenth of any rival that fetches as much",
           fleet.figure("domlock", "refusals"), fleet.figure(fleet.RIVAL, "refusals"), le, 0.1),
    Target("The fleet: the feed fetcher's 99th-percentile wait", "at most three holds",
           fleet.figure("domlock", "holds"), 1, le, 3),
]

THE_RELEASE = [
    *(within(f"{work}{rules} against the release", AS_RELEASED, "plain", name + suffix,
             f"{name}-release", paired=True)
      for name, work in (("name", "A plain pair by name"), ("prepared", "A prepared pair"),
                         ("paced", "A paced pair"))
      for suffix, rules in (("", ""), ("-mixed", ", beside others' quotas and scopes,"))),
    as_released("By name over 100,000 names", "scattered", "names"),
    as_released("By full URL", "scattered", "urls"),
    as_released("By name with 10,000 rules", "scattered", "rules"),
    as_released("By name over 1,000,000 keys in use", "keys", "1m"),
    as_released("The five-millionth distinct key", "churn", metric="last_ns"),
    as_released("With a permit held across a rule change", "stragglers", "one"),
    as_released("Two processes on different keys", "two", "two", "per_second"),
    as_released("Eight processes on one permit", "eight", metric="per_second"),
    as_released("SIGKILL to the next holder", "kill"),
    as_released("The wait behind a hog", "hog", metric="p99_ns"),
    as_released("Opening a table", "open", "default"),
    as_released("`domlockctl run`", "run"),
    as_released("`domlockctl status`", "status"),
    as_released("1,000 blocked waiters on one key", "waiters", "one-key", "core_share"),
    as_released("1,000 blocked waiters on 1,000 keys", "waiters", "1000-keys", "core_share"),
    as_released("CPU per grant by a timer, 160 sites", "timers", "160"),
    as_released("CPU per grant after a release, 160 sites", "releases", "160"),
    as_released("Submitting 15,000 requests", "timeouts", "equal-15000"),
    as_released("CPU per hand-over, 64 members in line", "line", "64"),
    as_released("From Java", "java"),
    as_released("From Python", "python"),
]

TARGETS = [
    faster("Acquire + release by host name, one hot site", "20 times faster than SysV",
           "pair", "sysv", 20),
    Target("The same with a key prepared once", "within 4 times the floor",
           Figure("pair", "prepared"), Figure("pair", "floor"), le, 4),
    faster("By full URL, over the workload in scattered order",
           "4 times faster than SysV on a single semaphore", "urls", "sysv", 4),
    Target("1,000,000 keys in use against 100,000", "at most twice the cost per call",
           Figure("keys", "1m"), Figure("keys", "100k"), le, 2),
    Target("Two processes on different keys", "1.8 times one process",
           rate("two", "two"), rate("two", "one"), ge, 1.8, paired=True),
    Target("Eight processes on one permit, taking turns", "30 times SysV's pairs a second",
           rate("eight", "domlock"), rate("eight", "sysv"), ge, 30),
    Target("The least served of those eight", "90% of a fair share",
           Figure("eight", "domlock", "least_share"), 0.9, ge),
    faster("SIGKILL to the next holder, small process", "no slower than SysV", "kill", "sysv", 1),
    faster("The same, holder has 2 GiB", "30 times sooner than SysV", "kill-large", "sysv", 30),
    Target("`domlockctl run example.com -- true`", "within twice `flock file true`",
           Figure("run", "domlock"), Figure("run", "flock"), le, 2),
    Target("Opening an existing table", "under 1 ms, whatever its size",
           Figure("open", "default"), 1e6, lt, also=(Figure("open", "1m"),)),
    Target("99th-percentile wait behind a 2 ms hog", "at most three holds",
           Figure("hog", "domlock", "p99_ns"), 2e6, le, 3),
    Target("The five-millionth distinct key against the first", f"the same (within {SAME} times)",
           Figure("churn", "domlock", "last_ns"), Figure("churn", "domlock", "first_ns"), le, SAME),
    Target("10,000 rules against 10", f"the same (within {SAME} times)",
           Figure("rules", "10k"), Figure("rules", "10"), le, SAME, paired=True),
    Target("100,000 permits held across a rule change against one",
           f"the same (within {SAME} times)",
           Figure("stragglers", "100k"), Figure("stragglers", "one"), le, SAME,
           also=(Figure("stragglers", "10k"),)),
    Target("1,000 blocked waiters on one key", "under 2% of a core",
           Figure("waiters", "one-key", "core_share"), 0.02, lt),
    Target("1,000 blocked waiters on 1,000 keys", "under 2% of a core",
           Figure("waiters", "1000-keys", "core_share"), 0.02, lt),
    *WAITING,
    *QUOTAS_AND_SCOPES,
    *LISTENING,
    *FLEET,
    Target("Wakes of an idle member", f"about one a second (at most {SAME})",
           rate("idle", "domlock"), 1, le, SAME),
    Target("`domlockctl status` on a full default table", "under 100 ms",
           Figure("status", "domlock"), 100e6, lt),
    Target("Size of the default table", "at most 32 MiB",
           Figure("open", "default", "bytes"), 32 * 2**20, le),
    Target("Memory per key of room", "at most 320 bytes",
           Figure("open", "default", "bytes_per_key"), 320, le,
           also=(Figure("open", "1m", "bytes_per_key"),)),
    Target("Java, by name over 100,000 names", "within twice a map of Semaphores",
           Figure("java", "domlock"), Figure("java", "java-semaphores"), le, 2, paired=True),
    faster("Python, by name", "50 times faster than redis-py", "python", "redis-py", 50),
    *(Target(f"What the adapter adds to a request of {name}", "at most 50 µs",
             Figure("adapters", client, "added_ns"), 50e3, le) for client, name in CLIENTS.items()),
    Target("libdomlock-zk, one key", "at least Curator's pairs a second",
           rate("zookeeper", "domlock"), rate("zookeeper", "curator"), ge),
    *THE_RELEASE,
]


def as_json(run: Run) -> list[dict[str, object]]:
    verdicts = ((target, target.judge(run)) for target in TARGETS)
    return [
        {"work": target.work, "target": target.goal, "ratio": verdict.ratio, "result": verdict.word}
        for target, verdict in verdicts
    ]
