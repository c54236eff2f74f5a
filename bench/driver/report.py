# SPDX-License-Identifier: MIT
"""A run in words and tables, for the terminal or as Markdown."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterable
from dataclasses import dataclass, field

from fleet.scenario import CRAWLERS, FEEDS, LIVE, WAYS

from . import fleet
from .duels import CLIENTS
from .limits import CASES, COUNTERS
from .matrix import COSTS, LABELS, WAITS, Column
from .results import Figure, Paired, Run, digits, in_unit, troubles
from .targets import FLEET, TARGETS, Target

WIDTH = 100

BUCKETS = {
    "PyrateLimiter's multiprocess bucket": Figure("python-quota", "multiprocess"),
    "PyrateLimiter's SQLite bucket": Figure("python-quota", "sqlite"),
    "PyrateLimiter's SQLite bucket, emptied after every 100 grants":
        Figure("python-quota", "sqlite-emptied"),
}

OTHER_FIGURES: dict[str, Figure | Paired] = {
    "Simulated crawl: share of the allowed concurrency used": Figure("crawl", "domlock", "share"),
    "`domlock_shard` by URL, among ten nodes": Figure("urls", "shard"),
    "By name over 1,000,000 keys that are idle between calls": Figure("keys", "1m-idle"),
    "Opening a table, and then the first acquire + release":
        Figure("open", "default", "first_pair_ns"),
    "Memory per key in a table for 1,000,000": Figure("open", "1m", "bytes_per_key"),
    "Two processes on tables of their own against one, which is all that the CPUs allow":
        Paired(Figure("two", "apart", "per_second"), Figure("two", "one", "per_second")),
    "Eight processes on SysV: the least served one's part of a fair share":
        Figure("eight", "sysv", "least_share"),
    "The same for the release": Figure("eight", "domlock-release", "least_share"),
    "The same for the robust mutex": Figure("eight", "mutex", "least_share"),
    **{
        f"{count:,} in line: {work}": Figure("line", f"{prefix}{count}", metric)
        for count in (64, 1000, 2000)
        for work, prefix, metric in (
            ("CPU per hand-over", "", "ns"),
            ("the same with a bare futex", "baton-", "ns"),
            ("hand-overs", "", "per_second"),
            ("the least served one's part of a fair share", "", "least_share"),
        )
    },
    "A pair under a quota with ten times the count": Figure("quota", "tenfold"),
    "A pair under a quota with three windows": Figure("quota", "three-windows"),
    **{f"A pair on all of {count} keys": Figure("bundle", f"all-{count}") for count in (2, 8)},
    **{
        f"A pair on site, address and total, while others hold {count:,} of the total":
            Figure("bundle", f"others-{count}") for count in (50, 500, 1000)
    },
    **{
        f"{work}, on keys with {lesson}": Figure("report", name, metric)
        for name, lesson in (("interval", "a learnt interval"), ("quota", "an announced quota"))
        for work, metric in (("A pair", "pair_ns"), ("What reporting a plain 200 adds", "added_ns"))
    },
    **{
        f"Each of {count:,} sites that teach a default table {lesson}":
            Figure("learn", f"{name}-{count}")
        for name, lesson in (("interval", "an interval"), ("delay", "a host's delay"))
        for count in (100000, 1000000)
    },
    "The release against itself, which shows the error of the ratios to it":
        Paired(Figure("plain", "control"), Figure("plain", "name-release")),
    **{
        work.format(name): Figure("adapters", client, metric) for client, name in CLIENTS.items()
        for work, metric in (("A request of {} on loopback, with no adapter", "bare_ns"),
                             ("What the adapter for {} adds with `robots`", "robots_ns"))
    },
    **{f"From Python: {bucket}": figure for bucket, figure in BUCKETS.items()},
}

SITE_COUNTS = {
    "Used": "used_share",
    "Refused": "refused_share",
    "Refusals": "refusals",
    "Refusals while settling": "settling_refusals",
}

FLEET_FIGURES = {
    "The fleet": {
        "Requests that broke a stated limit": "breaches",
        "The same with no grace": "strict_breaches",
        "The same with grace, had wget sent nothing": "python_breaches",
        "Requests refused": "refusals",
        "Share of requests refused": "refused_share",
        "Share of the allowed throughput used": "used_share",
        "The same, of the hidden limits alone": "hidden_used_share",
        "The feed fetcher's 99th-percentile wait": "holds",
        "The same in time": "wait_ns",
        "Requests to the dead site": "dead_requests",
        **{f"Pages served to {name}": f"{name}/pages" for name in (*CRAWLERS, FEEDS)},
    },
    "The fleet at each server": {
        f"`{server.name}`: {words}": f"{server.name}/{metric}" for server in LIVE
        for words, metric in (("broke its stated limit", "breaches"), ("refused", "refusals"),
                              ("used", "used_share"), ("a feed's longest wait", "wait_ns"))
    },
}

# Beside the matrix: the work, domlock's figure, the peer and its figure.
DUELS = [
    ("A command under a permit", Figure("run", "domlock"), "flock(1)", Figure("run", "flock")),
    ("From Java", Figure("java", "domlock"), "a map of Semaphores",
     Figure("java", "java-semaphores")),
    ("From Python", Figure("python", "domlock"), "redis-py", Figure("python", "redis-py")),
    *(("A quota from Python", Figure("python-quota", "domlock"), bucket, figure)
      for bucket, figure in BUCKETS.items()),
    ("Through ZooKeeper", Figure("zookeeper", "domlock", "per_second"), "Curator",
     Figure("zookeeper", "curator", "per_second")),
]


@dataclass
class Section:
    title: str
    head: list[str] = field(default_factory=list)
    rows: list[list[str]] = field(default_factory=list)
    items: list[str] = field(default_factory=list)


def printable(text: str) -> str:
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


def setting(run: Run) -> list[str]:
    return ["; ".join(f"{name}: {value}" for name, value in facts.items()) + "."
            for facts in (run["machine"], run["versions"])]


def about(run: Run) -> Section:
    workload = run["workload"]
    items = [
        f"Measured on {run['date']}, in {run['seconds']:.0f} seconds. A figure is the median of "
        "its rounds, with the least and the greatest in brackets.",
        *setting(run),
        f"Workload: {workload['name']}, with {workload['urls']:,} URLs on {workload['sites']:,} "
        f"sites; unusable lines left out: {workload['refused']:,}.",
    ]
    if run["quick"]:
        items.append("A quick run has one short round of each: its figures are rough.")
    return Section("The run", items=items)


def targets(run: Run, unrun_too: bool, which: Iterable[Target]) -> Section:
    section = Section("Targets", ["Work", "Target", "domlock", "Against", "Ratio", "Result"])
    for target in which:
        verdict = target.judge(run)
        figures = [each.with_spread() if each else "" for each in (verdict.ours, verdict.theirs)]
        ratio = "" if verdict.ratio is None else digits(verdict.ratio)
        if verdict.interval:
            ratio += " ({}–{})".format(*map(digits, verdict.interval))
        if unrun_too or verdict.word != "not run":
            section.rows.append([target.work, target.goal, *figures, ratio, verdict.word])
    return section


def matrix(run: Run, title: str, columns: list[Column]) -> Section:
    columns = [column for column in columns if column.part in run["parts"]]
    rows = [[label, *(each.cell(run, name) for each in columns)] for name, label in LABELS.items()]
    return Section(title, ["Peer", *(each.title for each in columns)],
                   [row for row in rows if any(row[1:])])


def site_limits(run: Run) -> Section:
    section = Section("Keeping to a site's limit", ["Limit", *SITE_COUNTS])
    for case in CASES:
        found = (case.figure(metric).summary(run) for metric in SITE_COUNTS.values())
        if cells := [summary.brief() for summary in found if summary]:
            section.rows.append(
                [f"{case.limit} a second, {COUNTERS[case.counter]}, {case.telling}", *cells])
    return section


def fleet_tables(run: Run) -> list[Section]:
    """A server has only the figures of its kind of limit."""
    rounds = fleet.rounds(run["parts"].get(fleet.PART, {}))
    return [
        Section(title, ["Figure", *(WAYS[way] for way in rounds)], [
            [words, *("".join(in_unit(each[metric], metric, each[metric]))
                      for each in rounds.values())]
            for words, metric in figures.items() if any(metric in each for each in rounds.values())
        ]) for title, figures in FLEET_FIGURES.items() if rounds
    ]


def others(run: Run) -> Section:
    found = {work: figure.summary(run) for work, figure in OTHER_FIGURES.items()}
    return Section("Other figures", ["Work", "Figure"],
                   [[work, summary.with_spread()] for work, summary in found.items() if summary])


def wins(run: Run) -> Section:
    leads = {column.title: column.winners(run) for column in COSTS + WAITS}
    for work, our_figure, peer, their_figure in DUELS:
        ours, theirs = our_figure.summary(run), their_figure.summary(run)
        if ours and theirs:
            lead = (ours.median / theirs.median) ** (-1 if ours.metric == "per_second" else 1)
            if lead > 1:
                leads.setdefault(work, {})[peer] = lead
    return Section("Where a peer won", items=[
        f"{work}: " + ", ".join(f"{peer} ({digits(lead)} times)" for peer, lead in peers.items())
        + "." for work, peers in leads.items() if peers
    ])


def gaps(run: Run) -> Section:
    return Section("Not measured", items=[
        f"{kind.capitalize()} {', '.join(names)}: {reason}"
        for kind in ("skipped", "failed") for reason, names in troubles(run, kind).items()
    ])


def sections(run: Run, verdicts: Section) -> list[Section]:
    every = [
        about(run), matrix(run, "Cost beside the peers", COSTS),
        matrix(run, "Waits beside the peers", WAITS), site_limits(run), others(run), wins(run),
        gaps(run), verdicts,
    ]
    return [section for section in every if section.rows or section.items]


def aligned(rows: list[list[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def listed(text: str) -> str:
    return textwrap.fill(text, WIDTH, initial_indent="- ", subsequent_indent="  ",
                         break_on_hyphens=False, break_long_words=False)


def target_lines(row: list[str]) -> str:
    """Two lines, since one would not fit a terminal."""
    work, goal, ours, theirs, ratio, word = row
    figures = f"{ours}{theirs and ' against '}{theirs}, ratio {ratio}; " if ours else ""
    return f"{word:8}{work}\n{'':8}{figures}target: {goal}"


def as_text(run: Run) -> str:
    facts, *rest = sections(run, targets(run, False, TARGETS))
    lines = []
    for section in (facts, *fleet_tables(run), *rest):
        lines += ["", section.title, "=" * len(section.title)]
        lines += [listed(printable(item)) for item in section.items]
        if section.title == "Targets":
            lines += map(target_lines, section.rows)
        elif section.rows:
            lines += aligned([section.head, *section.rows])
    return "\n".join(lines)


def as_markdown(run: Run) -> str:
    """The fleet's targets are left to its own page, which can be published alone."""
    own = (target for target in TARGETS if target not in FLEET)
    facts, *rest, verdicts = sections(run, targets(run, True, own))
    return markdown([verdicts, *rest, facts])


def fleet_as_markdown(run: Run) -> str:
    alone = run.copy()
    alone["parts"] = {fleet.PART: run["parts"][fleet.PART]}
    return markdown([targets(run, True, FLEET), *fleet_tables(run),
                     Section("The run", items=[f"Measured on {run['date']}.", *setting(run),
                                               *gaps(alone).items])])


def markdown(shown: Iterable[Section]) -> str:
    lines = []
    for section in shown:
        lines += [f"### {section.title}", ""]
        # Only the items hold words that are not the driver's own.
        lines += [listed(re.sub(r"([\\`*_<>\[\]&])", r"\\\1", printable(item)))
                  for item in section.items]
        if section.rows:
            rows = [section.head, ["---"] * len(section.head), *section.rows]
            lines += ["| " + " | ".join(row) + " |" for row in rows]
        lines.append("")
    return "\n".join(lines)
