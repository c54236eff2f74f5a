# SPDX-License-Identifier: MIT
"""A run as it is kept in JSON, and the figures that can be read from it."""

from __future__ import annotations

import math
import statistics
from dataclasses import dataclass
from itertools import accumulate
from typing import Dict, List, TypedDict

FORMAT = 1

Round = Dict[str, float]


class Outcome(TypedDict, total=False):
    """One contestant's. It has exactly one of these."""

    rounds: List[Round]
    skipped: str
    failed: str


class Workload(TypedDict):
    name: str
    urls: int
    sites: int
    refused: int


class Run(TypedDict):
    format: int
    date: str
    quick: bool
    seconds: float
    machine: Dict[str, str]
    versions: Dict[str, str]
    workload: Workload
    parts: Dict[str, Dict[str, Outcome]]


class Skipped(Exception):
    """This machine lacks something. The text says what."""


class Failed(Exception):
    """Something went wrong. The text says what."""


def digits(value: float) -> str:
    """To three significant digits, with no exponent."""
    rounded = float(f"{value:.3g}")
    return f"{rounded:,.0f}" if rounded >= 100 else f"{rounded:g}"


def in_unit(value: float, metric: str, like: float) -> tuple[str, str]:
    """The number and its unit, on the scale that suits `like`."""
    if metric.endswith("share"):
        return digits(100 * value), "%"
    if metric.endswith(("breaches", "pages", "refusals", "requests")):
        return f"{value:,.0f}", ""
    if metric == "ratio":
        return digits(value), " times"
    if metric == "holds":
        return digits(value), " hold" if like == 1 else " holds"
    if metric == "bytes":
        scales = [(2.0**20, " MiB")]
    elif metric == "bytes_per_key":
        scales = [(1, " bytes")]
    elif metric == "per_second":
        scales = [(1e6, " million/s"), (1, "/s")]
    else:
        scales = [(1e9, " s"), (1e6, " ms"), (1e3, " µs"), (1, " ns")]
    size, unit = next((scale for scale in scales if like >= scale[0]), scales[-1])
    return digits(value / size), unit


@dataclass(frozen=True)
class Summary:
    metric: str
    median: float
    least: float
    most: float
    cut: bool  # half of the rounds or more gave up, so the median is only a lower bound

    def brief(self) -> str:
        return "over " * self.cut + "".join(in_unit(self.median, self.metric, self.median))

    def with_spread(self) -> str:
        least, most = (in_unit(end, self.metric, self.median)[0] for end in (self.least, self.most))
        return self.brief() if least == most or self.cut else f"{self.brief()} ({least}–{most})"


@dataclass(frozen=True)
class Figure:
    """Where in a run a number is found."""

    part: str
    contestant: str
    metric: str = "ns"

    def outcome(self, run: Run) -> Outcome:
        return run["parts"].get(self.part, {}).get(self.contestant, {})

    def values(self, run: Run) -> list[float]:
        # A round that gave up early may lack the figure. No other may.
        return [each[self.metric] for each in self.outcome(run).get("rounds", [])
                if self.metric in each or not each.get("cut")]

    def summary(self, run: Run) -> Summary | None:
        rounds, values = self.outcome(run).get("rounds", []), self.values(run)
        if not values:
            return None
        cut = 2 * sum(each.get("cut", 0) for each in rounds) >= len(rounds)
        return Summary(self.metric, statistics.median(values), min(values), max(values), cut)

    def absence(self, run: Run) -> str:
        """Why it has no summary, in a word or two."""
        outcome = self.outcome(run)
        return "gave up" if outcome.get("rounds") else next(iter(outcome), "not run")


def outside_interval(count: int) -> int | None:
    """How many of so many samples lie below their median's 95% interval, by the sign test."""
    tails = accumulate(math.comb(count, below) / 2**count for below in range(count))
    return max((below for below, tail in enumerate(tails) if tail <= 0.025), default=None)


@dataclass(frozen=True)
class Paired:
    """The median ratio of two contestants' rounds, turn by turn. Neither may give a round up.

    If the machine has two speeds, the median of each contestant can fall on either. The two rounds
    of one turn nearly always have the same.
    """

    over: Figure
    under: Figure

    def summary(self, run: Run) -> Summary | None:
        """Its least and most are the ends of a 95% confidence interval, if there are the turns."""
        turns = zip(self.over.values(run), self.under.values(run))
        ratios = sorted(over / under for over, under in turns)
        if not ratios:
            return None
        median, outside = statistics.median(ratios), outside_interval(len(ratios))
        ends = (median, median) if outside is None else (ratios[outside], ratios[-1 - outside])
        return Summary("ratio", median, *ends, cut=False)


def troubles(run: Run, kind: str) -> dict[str, list[str]]:
    """For each reason, the contestants that were "skipped" or that "failed" for it."""
    found: dict[str, list[str]] = {}
    for part, outcomes in run["parts"].items():
        for name, outcome in outcomes.items():
            if kind in outcome:
                found.setdefault(str(outcome.get(kind)), []).append(f"{part}/{name}")
    return found
