# SPDX-License-Identifier: MIT
"""The probes run at a tiny size, and leave nothing behind. No timing is asserted."""

import json
import math
import os
import shlex
import subprocess

import pytest

COST = {"ns", "per_second"}

FIGURES = {
    "timers --keys 20": COST,
    "releases --keys 20": COST,
    "submit --requests 300 --keys 300": {"ns"},
    "submit --requests 300 --unequal": {"ns"},
    "backlog --keys 20 --limit 8": {"core_share"},
    "line --processes 16": {*COST, "least_share"},
    "baton --processes 70": {*COST, "least_share"},
    "full --leases 50": {"ns"},
    "stall --keys 20 --leases 50": {"ns", "failed_requests"},
    "stall-rules --keys 20 --leases 50": {"ns", "failed_requests"},
    "paced --processes 2 --limit 2 --interval 1ms": {"share"},
    "paced --interval 1ms --busy": {"share"},
    "behind --requests 5": {"holds", "waits"},
    "shares --requests 20": {"share"},
    "quota --processes 3 --limit 3 --quota 20 --window 30ms": {"share"},
    "total --keys 100": COST,
}
SCOPES = "--rule 'ip:* limit=4' --rule 'total:* limit=1024'"


@pytest.fixture
def probe(build, table):
    """Runs two rounds. It returns only once every child has ended, as they share its output."""
    def run(words):
        scenario, *options = shlex.split(words)
        return subprocess.run(
            [build / "bench" / "probe", scenario, "domlock", "--directory", table.parent,
             "--seconds", "0.1", "--patience", "60", *options],
            input="\n\n", capture_output=True, text=True)

    return run


def rounds_of(ended):
    assert ended.returncode == 0 and not ended.stderr, ended.stderr
    ready, *rounds = map(json.loads, ended.stdout.splitlines())
    assert ready == {} and len(rounds) == 2
    assert all(0 <= value < math.inf for figures in rounds for value in figures.values())
    return rounds


@pytest.mark.parametrize("words", FIGURES)
def test_each_round_has_its_figures(probe, table, words):
    # A busy machine can leave a round without a grant, which cuts it. Then it runs again.
    for _ in range(10):
        rounds = rounds_of(probe(words))
        if not any(figures["cut"] for figures in rounds):
            break
    assert [set(figures) for figures in rounds] == 2 * [{"cut", *FIGURES[words]}]
    assert not any(figures["cut"] or figures.get("ns") == 0 for figures in rounds)
    assert not os.listdir(table.parent)


def test_pairs_run_on_a_key_that_was_once_widely_held(probe):
    assert all(figures["ns"] > 0 for figures in rounds_of(probe("pairs --once-held 30")))


@pytest.mark.parametrize("options, keys, others", [
    ("", 1, 0),
    ("--keys 8", 8, 0),
    (SCOPES, 2, 0),
    (f"{SCOPES} --address 192.0.2.7", 3, 0),
    (f"{SCOPES} --address 192.0.2.7 --others 1000", 3, 1000),
])
def test_a_timed_permit_is_for_the_keys_that_were_meant(probe, options, keys, others):
    for figures in rounds_of(probe(f"bundle {options}")):
        assert (figures["keys"], figures["others"]) == (keys, others) and figures["ns"] > 0


@pytest.fixture
def listening_probe(probe, build):
    if not (build / ".libs" / "libdomlock.so").exists():
        pytest.skip("the probe looks domlock_report up in the shared library")
    return probe


@pytest.mark.parametrize("options, taught", [
    ("", 0),
    ("--keys 1000 --lesson interval", 1000),
    ("--keys 1000 --lesson quota", 1000),
])
def test_reports_are_timed_on_keys_that_still_know_their_lesson(listening_probe, options, taught):
    ended = listening_probe(f"report {options}")
    assert ended.returncode == 0, ended.stderr
    _, *rounds = map(json.loads, ended.stdout.splitlines())
    # Noise can make the difference negative.
    assert [(each["taught"], math.isfinite(each["added_ns"])) for each in rounds] == 2 * [
        (taught, True)]


@pytest.mark.parametrize("lesson", ["interval", "delay"])
def test_every_timed_site_teaches_its_lesson(listening_probe, lesson):
    for figures in rounds_of(listening_probe(f"learn --keys 50 --lesson {lesson}")):
        assert figures["taught"] == 50 and figures["ns"] > 0


def test_a_quota_whose_windows_do_not_pass_in_time_has_no_share(probe):
    assert rounds_of(probe("quota --quota 5 --window 1h --patience 1ms")) == 2 * [{"cut": 1}]


def test_a_round_that_overruns_is_cut_and_the_next_one_runs(probe, table):
    # The warm-up alone is longer than this allows.
    ended = probe("line --processes 16 --seconds 20ms --patience 1ms")
    assert rounds_of(ended) == 2 * [{"cut": 1}]
    assert not os.listdir(table.parent)


@pytest.mark.parametrize("words, cause", [
    ("line --processes 5000", "at most 4096 members"),
    ("pairs --once-held 5000", "limit"),
    ("paced", "--interval"),
    ("quota --quota 5", "--window"),
    ("fetch", "--port"),
    ("learn --lesson manners", "usage"),
    ("total --keys 64", "saturate"),
    ("bundle --keys 9", "at most 8 keys"),
    ("bundle --rule '* rate=1/1h'", "not available now"),
    ("pairs --rule '* rate=fast'", "fast"),
    ("pairs" + 17 * " --rule '* limit=2'", "at most 16 rules"),
    ("pairs --library /absent/libdomlock.so.0", "not the library in use"),
    ("crowd --processes 65", "usage"),
])
def test_what_cannot_be_run_fails_with_the_cause(probe, words, cause):
    ended = probe(words)
    assert ended.returncode != 0 and cause in ended.stderr
