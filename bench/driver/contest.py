# SPDX-License-Identifier: MIT
"""Gives contestants turns, so that a change in the machine's speed falls on all of them."""

from __future__ import annotations

import shlex
import sys
import tempfile
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from .machine import memory_gib
from .programs import Program, need, started
from .results import Failed, Outcome, Skipped
from .rig import Rig

JAVA_PEERS = ("semaphores", "curator")
OUR_PEERS = ("domlock", "prepared")
QUICK_ROUNDS = 1
QUICK_DIVISOR = 5

Outcomes = dict[str, Outcome]


@dataclass(frozen=True)
class Pace:
    """How much of the plan to run."""

    quick: bool
    peers: Collection[str]

    def rounds(self, planned: int) -> int:
        return QUICK_ROUNDS if self.quick else planned

    def seconds(self, planned: float) -> float:
        return round(planned / QUICK_DIVISOR, 3) if self.quick else planned


class Progress:
    """One line that is rewritten on a terminal; elsewhere, a line for each part."""

    def __init__(self, parts: int) -> None:
        self._parts = parts
        self._begun = 0
        self._heading = ""
        self._start = time.monotonic()

    def elapsed(self) -> float:
        return time.monotonic() - self._start

    def begin(self, part: str) -> None:
        self._begun += 1
        self._heading = f"[{self._begun}/{self._parts}] {part}"
        if not sys.stderr.isatty():
            print(f"{self.elapsed():4.0f} s {self._heading}", file=sys.stderr)

    def show(self, step: str) -> None:
        self._rewrite(f"{self.elapsed():4.0f} s {self._heading}: {step}")

    def clear(self) -> None:
        self._rewrite("")

    def _rewrite(self, line: str) -> None:
        if sys.stderr.isatty():
            print(f"\r{line}\x1b[K", end="", file=sys.stderr, flush=True)


Part = Callable[[Rig, Pace, Progress], Outcomes]


def release_variables(rig: Rig) -> dict[str, str]:
    """With these, the release's own programs find its library, and not today's."""
    return {"LD_LIBRARY_PATH": str(rig.release.parent), "DOMLOCK_LIBRARY": str(rig.release)}


@dataclass(frozen=True)
class Contestant:
    """A probe. In `options`, the words URLS and DOMLOCKCTL stand for those files."""

    name: str
    scenario: str
    peer: str
    rounds: int
    seconds: float
    options: str = ""
    on_release: bool = False  # it runs on the latest release's library, and not on today's

    def variables(self, rig: Rig) -> dict[str, str]:
        return {"LD_PRELOAD": str(rig.release), **release_variables(rig)} if self.on_release else {}

    def command(self, rig: Rig, pace: Pace, directory: Path) -> list[object]:
        domlockctl = rig.release.with_name("domlockctl") if self.on_release else rig.domlockctl
        files = {"URLS": rig.urls, "DOMLOCKCTL": domlockctl}
        options = [files.get(word, word) for word in shlex.split(self.options)]
        if "flock" in options:
            need("flock", "util-linux")
        if "--ballast" in options and memory_gib("MemAvailable") < 3:
            raise Skipped("needs 3 GiB of free memory")
        program: Sequence[object] = (
            [*rig.java_with_curator, "Probe"] if self.peer in JAVA_PEERS else [rig.probe])
        if self.peer == "redis":
            options = ["--redis", rig.redis, *options]
        if self.peer == "curator":
            options = ["--zookeeper", rig.zookeeper, *options]
        if self.on_release:
            options = ["--library", rig.release, *options]
        # For a kill, the time is only when to give up, and a shorter one would be untrue.
        seconds = self.seconds if self.scenario == "kill" else pace.seconds(self.seconds)
        return [*program, self.scenario, self.peer, "--directory", directory,
                "--seconds", seconds, *options]


@contextmanager
def noting_trouble(outcomes: Outcomes, *names: str) -> Iterator[None]:
    """One contestant's trouble is recorded, and does not end the run."""
    try:
        yield
    except Skipped as reason:
        outcomes.update({name: Outcome(skipped=str(reason)) for name in names})
    except Failed as reason:
        outcomes.update({name: Outcome(failed=str(reason)) for name in names})


def contest(*planned: Contestant) -> Part:
    def run(rig: Rig, pace: Pace, progress: Progress) -> Outcomes:
        contestants = [each for each in planned if each.peer in (*OUR_PEERS, *pace.peers)]
        outcomes: Outcomes = {each.name: Outcome(rounds=[]) for each in contestants}
        probes: dict[str, Program] = {}
        with ExitStack() as cleanup:
            for each in contestants:
                progress.show(f"starting {each.name}")
                directory = cleanup.enter_context(tempfile.TemporaryDirectory(dir=rig.scratch))
                with noting_trouble(outcomes, each.name):
                    command = each.command(rig, pace, Path(directory))
                    probes[each.name] = cleanup.enter_context(started(command, each.variables(rig)))
                    probes[each.name].hear()
            for turn in range(max(pace.rounds(each.rounds) for each in contestants)):
                # Back and forth, so that nobody always follows the same neighbour.
                for each in contestants[::-1] if turn % 2 else contestants:
                    if turn < pace.rounds(each.rounds) and "rounds" in outcomes[each.name]:
                        progress.show(f"round {turn + 1}, {each.name}")
                        with noting_trouble(outcomes, each.name):
                            outcomes[each.name]["rounds"].append(probes[each.name].ask())
        return outcomes

    return run


def heats(count: int, part: Part) -> Part:
    """Runs a part several times over, since a process keeps the luck of its place in memory."""
    def run(rig: Rig, pace: Pace, progress: Progress) -> Outcomes:
        outcomes = part(rig, pace, progress)
        for _ in range(pace.rounds(count) - 1):
            for name, outcome in part(rig, pace, progress).items():
                if "rounds" not in outcome:
                    outcomes[name] = outcome
                elif "rounds" in outcomes[name]:
                    outcomes[name]["rounds"] += outcome["rounds"]
        return outcomes

    return run
