# SPDX-License-Identifier: MIT
"""The part in which crawlers find the limits of sites, which keep the score."""

from __future__ import annotations

import itertools
import sys
import tempfile
from typing import NamedTuple

from .contest import Outcomes, Pace, Progress, noting_trouble
from .programs import started
from .results import Failed, Figure, Outcome
from .rig import SOURCE, Rig

PART = "limits"
SECONDS = (15, 60)  # to settle, and then to count; at 2 a second, 3% is three requests
QUICK_SECONDS = (1, 2)
COUNTERS = {"bucket": "token bucket", "windows": "fixed windows"}


class Case(NamedTuple):
    telling: str
    counter: str
    limit: int

    @property
    def name(self) -> str:
        return f"{self.telling}-{self.counter}-{self.limit}"

    def figure(self, metric: str) -> Figure:
        return Figure(PART, self.name, metric)


CASES = [Case(*words)
         for words in itertools.product(("unannounced", "announced"), COUNTERS, (2, 20, 50))]


def measure(rig: Rig, pace: Pace, progress: Progress) -> Outcomes:
    """The cases are nearly idle, so each is a site and all run at once."""
    settling, seconds = QUICK_SECONDS if pace.quick else SECONDS
    names = [case.name for case in CASES]
    outcomes: Outcomes = {}
    progress.show(f"all sites, for {settling + seconds} s")
    with noting_trouble(outcomes, *names), started(
        [sys.executable, "-B", SOURCE / "bench" / "limited_sites.py",
         "--settling", settling, "--seconds", seconds, *names],
        {"PYTHONPATH": str(SOURCE / "examples")},
    ) as sites, started(
        [rig.probe, "fetch", "domlock", "--directory", tempfile.mkdtemp(dir=rig.scratch),
         "--port", sites.hear()["port"], "--keys", len(names), "--processes", 4,
         "--rule", "* limit=4", "--seconds", settling + seconds],
    ) as crawlers:
        crawlers.hear()
        if crawlers.ask()["cut"]:
            raise Failed("the crawlers stalled")
        outcomes = {name: Outcome(rounds=[sites.ask()]) for name in names}
    return outcomes
