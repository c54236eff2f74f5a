# SPDX-License-Identifier: MIT
"""The parts that have programs of their own: the bindings, and libdomlock-zk."""

from __future__ import annotations

import importlib.util
import json
import os
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from .contest import Outcomes, Pace, Progress, noting_trouble, release_variables
from .programs import output_of
from .results import Outcome, Skipped
from .rig import JAVA, SOURCE, Rig

ROUND_SECONDS = 0.3
BINDING_ROUNDS = 7
ZOOKEEPER_TURNS = 2
ZOOKEEPER_ROUNDS = 3  # in a turn, since each turn must warm up anew
CLIENTS = {"requests": "requests", "httpx": "httpx", "httpx-async": "httpx on asyncio",
           "aiohttp": "aiohttp"}


def options(rig: Rig, pace: Pace, rounds: int) -> list[object]:
    table = Path(tempfile.mkdtemp(dir=rig.scratch), "table")
    return ["--table", table, "--rounds", pace.rounds(rounds),
            "--seconds", pace.seconds(ROUND_SECONDS)]


def need_module(module: str, name: str, package: str) -> None:
    if not importlib.util.find_spec(module):
        raise Skipped(f"{sys.executable} lacks {name} (Debian: {package})")


def binding(
    rig: Rig, pace: Pace, program: Sequence[object], variables: Mapping[str, str] | None = None
) -> Outcomes:
    """Such a program gives the sides their turns itself."""
    sides = json.loads(output_of([*program, *options(rig, pace, BINDING_ROUNDS)], variables))
    return {name: Outcome(rounds=[{"ns": ns} for ns in times]) for name, times in sides.items()}


def released(rig: Rig, pace: Pace, program: Sequence[object]) -> Outcome:
    """The release's own such program, on its own binding and library."""
    return binding(rig, pace, program, release_variables(rig))["domlock"]


def java(rig: Rig, pace: Pace, progress: Progress) -> Outcomes:
    outcomes: Outcomes = {}
    progress.show("both sides")
    with noting_trouble(outcomes, "domlock", "java-semaphores"):
        jar = rig.built("bindings/java/domlock.jar", "default-jdk-headless")
        outcomes = binding(rig, pace, [*rig.java_with(jar, "BindingBench.java"), "BindingBench"])
        with noting_trouble(outcomes, "domlock-release"):
            tree = rig.release.with_name("tree")
            outcomes["domlock-release"] = released(rig, pace, [
                *JAVA, "-cp", tree / "bindings/java/domlock.jar", tree / "bench/BindingBench.java"])
    return outcomes


def python(rig: Rig, pace: Pace, progress: Progress) -> Outcomes:
    outcomes: Outcomes = {}
    progress.show("both sides")
    with noting_trouble(outcomes, "domlock", "redis-py"):
        need_module("redis", "redis-py", "python3-redis")
        outcomes = binding(rig, pace, [
            sys.executable, "-B", SOURCE / "bench" / "bindings.py", "--redis-socket", rig.redis])
        with noting_trouble(outcomes, "domlock-release"):
            outcomes["domlock-release"] = released(rig, pace, [
                sys.executable, "-B", rig.release.with_name("tree") / "bench/bindings.py",
                "--redis-socket", rig.redis])
    return outcomes


def python_quota(rig: Rig, pace: Pace, progress: Progress) -> Outcomes:
    outcomes: Outcomes = {}
    progress.show("all sides")
    with noting_trouble(outcomes, "domlock", "multiprocess", "sqlite", "sqlite-emptied"):
        search = [str(rig.pyrate_limiter.locate_file("")), *sys.path]
        need_module("filelock", "filelock", "python3-filelock")
        outcomes = binding(rig, pace, [sys.executable, "-B", SOURCE / "bench" / "quotas.py"],
                           {"PYTHONPATH": os.pathsep.join(search)})
    return outcomes


def adapters(rig: Rig, pace: Pace, progress: Progress) -> Outcomes:
    outcomes: Outcomes = {}
    for client in CLIENTS:
        progress.show(client)
        with noting_trouble(outcomes, client):
            python: object = sys.executable
            if client == "aiohttp":
                python = rig.newest_python
            else:
                library = client.partition("-")[0]
                need_module(library, library, f"python3-{library}")
                need_module("protego", "Protego", "python3-protego")
            outcomes[client] = Outcome(rounds=json.loads(output_of(
                [python, "-B", SOURCE / "bench" / "adapters.py", client,
                 *options(rig, pace, BINDING_ROUNDS)])))
    return outcomes


def zookeeper(rig: Rig, pace: Pace, progress: Progress) -> Outcomes:
    outcomes: Outcomes = {"domlock": Outcome(rounds=[]), "curator": Outcome(rounds=[])}
    with noting_trouble(outcomes, *outcomes):
        programs: dict[str, Sequence[object]] = {
            "domlock": [rig.built("bench/zookeeper", "libzookeeper-mt-dev uuid-dev")],
            "curator": [*rig.java_with_curator, "CuratorBench"],
        }
        for turn in range(pace.rounds(ZOOKEEPER_TURNS)):
            for name, program in programs.items():
                progress.show(f"turn {turn + 1}, {name}")
                times = json.loads(output_of(
                    [*program, "--hosts", rig.zookeeper, *options(rig, pace, ZOOKEEPER_ROUNDS)]))
                outcomes[name]["rounds"] += [{"per_second": 1e9 / ns} for ns in times]
    return outcomes
