# SPDX-License-Identifier: MIT
"""The part in which a mixed fleet crawls limited sites, three ways. bench/fleet runs each."""

from __future__ import annotations

import json
import os
import sys
import tempfile

from fleet.scenario import WAYS

from .contest import Outcomes, Pace, Progress, noting_trouble
from .duels import need_module
from .programs import need, output_of
from .results import Failed, Figure, Outcome, Round, Skipped
from .rig import SOURCE, Rig

PART = "fleet"
SECONDS = 55  # for each way
QUICK_SECONDS = 4
RIVAL = "rival"  # the outcome that domlock's refusals are held against
AS_MUCH = 0.9  # of domlock's share of the hidden limits
MODULES = ("httpx", "protego", "requests", "scrapy")


def figure(way: str, metric: str) -> Figure:
    return Figure(PART, way, metric)


def resolver() -> str:
    """The library that gives the sites' names their addresses, in any program."""
    try:
        return output_of([need("pkg-config", "pkg-config"), "--libs", "nss_wrapper"]).strip()
    except Failed:
        raise Skipped("nss_wrapper is not installed (Debian: libnss-wrapper)") from None


def trial(rig: Rig, way: str, seconds: int) -> Round:
    need("wget", "wget")
    for module in MODULES:
        need_module(module, module, f"python3-{module}")
    search: list[object] = [SOURCE / "bench", SOURCE / "examples", SOURCE / "bindings" / "python",
                            rig.build / "bindings" / "python"]
    if way == "pyrate":
        search.append(rig.pyrate_limiter.locate_file(""))
        need_module("filelock", "filelock", "python3-filelock")
    if way == "domlock":
        need_module("mitmproxy", "mitmproxy", "mitmproxy")
    with tempfile.TemporaryDirectory(dir=rig.scratch) as folder:
        return dict(json.loads(output_of(
            [sys.executable, "-B", "-m", "fleet", way, "--seconds", seconds, "--folder", folder,
             "--resolver", resolver()], {"PYTHONPATH": os.pathsep.join(map(str, search))})))


def rounds(outcomes: Outcomes) -> dict[str, Round]:
    """The one round of each way that ran."""
    return {way: outcomes[way]["rounds"][0] for way in WAYS if "rounds" in outcomes.get(way, {})}


def rival(outcomes: Outcomes) -> Outcome:
    """Of the rivals that fetch as much as domlock, the one that was refused least."""
    rivals = rounds(outcomes)
    ours = rivals.pop("domlock", None)
    if not ours or not rivals:
        return Outcome(skipped="needs the figures of domlock and of a rival")
    able = [theirs for theirs in rivals.values()
            if theirs["hidden_used_share"] >= AS_MUCH * ours["hidden_used_share"]]
    if not able:
        return Outcome(skipped="no rival fetched as much as domlock")
    return Outcome(rounds=[{"refusals": min(theirs["refusals"] for theirs in able)}])


def measure(rig: Rig, pace: Pace, progress: Progress) -> Outcomes:
    seconds = QUICK_SECONDS if pace.quick else SECONDS
    outcomes: Outcomes = {}
    for way in WAYS:
        progress.show(f"{way}, for {seconds} s")
        with noting_trouble(outcomes, way):
            outcomes[way] = Outcome(rounds=[trial(rig, way, seconds)])
    return {**outcomes, RIVAL: rival(outcomes)}
