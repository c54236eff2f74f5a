# SPDX-License-Identifier: MIT
"""The demo, in a short form."""

import importlib
import os
import re
import shlex
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest


@pytest.fixture
def demo(source, build, table, tmp_path):
    """Starts the demo with a domlockctl that notes its table, and may tamper with it."""
    (tmp_path / "examples").symlink_to(build / "examples")
    wrapper = tmp_path / "tools/domlockctl"
    wrapper.parent.mkdir()
    started = []

    def demo(seconds, after_create="true"):
        wrapper.write_text(
            f'#!/bin/sh -e\necho "$DOMLOCK_TABLE" >{shlex.quote(str(tmp_path / "used"))}\n'
            f'ctl={shlex.quote(str(build / "tools/domlockctl"))}\n'
            f'"$ctl" "$@"\n[ "$1" != create ] || {after_create}\n'
        )
        wrapper.chmod(0o755)
        started.append(subprocess.Popen(
            [sys.executable, source / "examples/demo.py", tmp_path, "--seconds", str(seconds)],
            stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, start_new_session=True,
        ))
        return started[0]

    yield demo

    [process] = started
    left_running = False
    with process, suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
        left_running = True
    assert not left_running
    assert not Path((tmp_path / "used").read_text().strip()).parent.exists()
    assert not table.exists(), "the user's own table was touched"


def test_demo_shows_turns_a_learnt_rate_a_quota_and_a_kill(demo, finish):
    output, _ = finish(demo(1))
    turns, rate, quota, kill = re.findall(r"^   with +\S{48}  (.*)$", output, re.M)
    assert "47 before the feed" in output and re.fullmatch("[12] before the feed", turns)
    refused, sent = map(int, re.fullmatch(r"(\d+) of (\d+) refused", rate).groups())
    assert sent >= 96 and refused <= sent / 5
    assert 0 < int(quota.split()[0]) <= 10
    assert kill == "2 at once" and re.search(r"server \d+\.\d ms after the kill", output)


def test_demo_fails_if_a_claim_does_not_hold(demo, finish):
    # These two servers keep requests open until all have come, so the excess is sure to show.
    lifted = 'for site in news archive; do "$ctl" rules set $site.example limit=50; done'
    assert finish(demo(1, lifted), 1)[1].splitlines() == [
        'demo: domlock failed in "Turns"', 'demo: domlock failed in "A kill"']


@pytest.mark.parametrize("scene, starts, refused, holds", [
    ("LearntRate", range(10), 2, True),
    ("LearntRate", range(10), 3, False),
    ("Quota", [0.5] * 10 + [1.5], 0, True),
    ("Quota", [0.5] * 10 + [1.4], 0, False),
])
def test_a_scene_is_judged_by_its_log(source, monkeypatch, scene, starts, refused, holds):
    monkeypatch.syspath_prepend(source / "examples")
    module = importlib.import_module("demo")
    log = [module.Request("", "/", "", b"", start, start, 429 if number < refused else 200)
           for number, start in enumerate(starts)]
    played = getattr(module, scene)(stage=None, second=1, has_domlock=True)
    with played.server:
        assert played.holds(log) == holds


@pytest.mark.parametrize("send, number", [(os.killpg, signal.SIGINT), (os.kill, signal.SIGTERM)])
def test_interrupted_demo_leaves_nothing_behind(send, number, demo, finish):
    process = demo(1, '"$ctl" pause news.example 1h')  # so that it cannot end by itself first
    assert any("without  " in line for line in process.stdout)
    send(process.pid, number)
    assert finish(process, 128 + number)[1] == ""
