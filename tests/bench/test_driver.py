# SPDX-License-Identifier: MIT
"""The benchmark's driver runs, and what it writes is well formed. No timing is asserted."""

import json
import os
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import pytest

URLS = "\ufeffhttps://a.example.com/x\r\n\r\n# feeds\r\nhttp://\r\n\tb.example.org\xa0 # mine"


@pytest.fixture(scope="module")
def bench(source, build):
    if not (build / ".libs" / "libdomlock.so").exists():
        pytest.skip("the benchmark needs the shared library")

    def run(*flags):
        return subprocess.run(
            [sys.executable, "-B", "-m", "driver", "--build", build, *flags],
            env={**os.environ, "PYTHONPATH": str(source / "bench")}, capture_output=True, text=True)

    return run


@pytest.fixture(scope="module")
def quick(bench, tmp_path_factory):
    """A real run of parts that need no server: how it ended, and its JSON."""
    directory = tmp_path_factory.mktemp("bench")
    urls, kept = directory / "<b>_urls\x1b.txt", directory / "run.json"
    urls.write_bytes(URLS.encode())
    ended = bench("--quick", "--urls", urls, "--json", kept,
                  "--only", "rules", "pair", "floor", "mutex")
    assert ended.returncode == 0, ended.stdout + ended.stderr
    return ended, kept.read_text()


@pytest.fixture
def publish(bench, source, tmp_path):
    shutil.copyfile(source / "docs" / "performance.md", tmp_path / "performance.md")

    def run(figures):
        (tmp_path / "run.json").write_text(json.dumps(figures))
        return bench("--json", tmp_path / "run.json", "--publish", tmp_path)

    return run


def test_a_run_is_reported_and_kept(quick):
    ended, kept = quick
    run = json.loads(kept)
    assert {part: list(outcomes) for part, outcomes in run["parts"].items()} == {
        "rules": ["10", "10k"], "pair": ["domlock", "prepared", "floor", "mutex"]}
    assert all(len(outcome["rounds"]) == 1 for outcome in run["parts"]["pair"].values())
    assert run["machine"]["CPU"] and run["versions"]["domlock"]
    judged = [target for target in run["targets"] if target["result"] in ("met", "missed")]
    assert [target["work"] for target in judged] == [
        "The same with a key prepared once", "10,000 rules against 10"]
    assert all(f"{target['result']:8}{target['work']}" in ended.stdout for target in judged)


def test_urls_are_read_as_people_save_them(quick):
    ended, kept = quick
    assert json.loads(kept)["workload"] == {
        "name": "<b>_urls\x1b.txt", "urls": 2, "sites": 2, "refused": 1}
    assert "line 4" in ended.stderr
    assert "\x1b" not in ended.stdout + ended.stderr


def test_a_file_with_no_urls_is_refused_with_the_cause(bench, tmp_path):
    (tmp_path / "urls").write_text("https://example.com/\n", encoding="utf-16")
    ended = bench("--only", "rules", "--urls", tmp_path / "urls", "--json", tmp_path / "run.json")
    assert ended.returncode == 1 and "UTF-16" in ended.stderr
    assert not (tmp_path / "run.json").exists()


def test_a_quick_run_is_not_published(quick, publish, tmp_path):
    ended = publish(json.loads(quick[1]))
    assert ended.returncode == 1 and "--quick" in ended.stderr
    assert not (tmp_path / "performance.svg").exists()


def test_publishing_judges_the_figures_and_keeps_the_prose(quick, publish, tmp_path):
    def rounds(*times, **more):
        return {"rounds": [{"ns": ns, **more} for ns in times]}

    prose = (tmp_path / "performance.md").read_text().partition("<!-- end of figures")[2]
    ended = publish({**json.loads(quick[1]), "quick": False, "parts": {
        "pair": {"domlock": rounds(40, 50, 90), "prepared": rounds(25), "floor": rounds(5),
                 "mutex": rounds(10), "sysv": rounds(1250), "redis": {"skipped": "no hiredis"}},
        "kill": {"domlock": rounds(2e9, cut=1), "sysv": rounds(3e9), "posix": rounds(2e9, cut=1)},
    }})
    assert ended.returncode == 0, ended.stderr
    page = (tmp_path / "performance.md").read_text()
    for expected in (
        "| 20 times faster than SysV | 50 ns (40–90) | 1.25 µs | 25 | met |",
        "| within 4 times the floor | 25 ns | 5 ns | 5 | missed |",
        "| no slower than SysV | over 2 s | 3 s | 1.5 | missed |",
        "| under 100 ms |  |  |  | not run |",
        "| POSIX semaphore | never (over 2 s) |",
        "- Acquire + release, one key: Robust mutex (5 times).",
        "- Skipped pair/redis: no hiredis",
        r"\<b\>\_urls",
    ):
        assert expected in page
    assert prose and page.endswith(prose)
    labels = {node.text for node in ElementTree.parse(tmp_path / "performance.svg").iter()}
    assert {"Robust mutex", "50 ns", "never"} <= labels


def test_rounds_that_gave_up_meet_no_target(quick, publish, tmp_path):
    ended = publish({**json.loads(quick[1]), "quick": False, "parts": {
        "timers": {"160": {"rounds": [{"cut": 0, "ns": 1000}]},
                   "16000": {"rounds": [{"cut": 1}, {"cut": 1, "ns": 1200}]},
                   "160000": {"rounds": [{"cut": 1}]}},
        "turns": {"behind-300": {"rounds": [{"cut": 0, "holds": 2}]},
                  "shares-300": {"rounds": [{"cut": 0, "share": 0}]}},
    }})
    assert ended.returncode == 0, ended.stderr
    page = (tmp_path / "performance.md").read_text()
    for expected in (
        "| within 1.5 times | over 1.2 µs | 1 µs | 1.2 | missed |",
        "| within 2 times |  |  |  | gave up |",
        "| at most three holds | 2 holds |  | 2 | met |",
        "| at least 45% | 0% |  | 0 | missed |",
    ):
        assert expected in page
