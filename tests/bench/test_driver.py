# SPDX-License-Identifier: MIT
"""The benchmark's driver runs, and what it writes is well formed. No timing is asserted."""

import importlib.util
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
def bare_tree(build, tmp_path):
    """Today's build, with none of the peers that `./bootstrap bench` adds to it."""
    tree = tmp_path / "tree"
    (tree / "bench").mkdir(parents=True)
    for name in ".libs", "tools", "bench/probe":
        (tree / name).symlink_to(build.resolve() / name)
    return tree


@pytest.fixture
def measure(bench, bare_tree):
    """A quick run of some parts in the bare tree: its status, and its JSON."""
    def run(*parts):
        ended = bench("--build", bare_tree, "--quick", "--only", *parts)
        return ended.returncode, json.loads((bare_tree / "bench/results.json").read_text())

    return run


def results(run, words):
    return [target["result"] for target in run["targets"]
            if words in target["work"] and target["result"] != "not run"]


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


def test_the_planned_rules_load_and_give_a_permit_its_keys(measure):
    status, run = measure("quota", "bundle")
    assert status == 0
    assert all(outcome["rounds"] for outcome in run["parts"]["quota"].values())
    assert {name: [(each["keys"], each["others"]) for each in outcome["rounds"]]
            for name, outcome in run["parts"]["bundle"].items()} == {
        "plain": [(1, 0)], "scoped": [(3, 0)], "all-2": [(2, 0)], "all-8": [(8, 0)],
        "others-50": [(3, 50)], "others-500": [(3, 500)], "others-1000": [(3, 1000)]}


def test_without_the_release_its_targets_are_not_judged(measure):
    status, run = measure("plain")
    assert (status, results(run, "against the release")) == (0, 6 * ["skipped"])
    assert "git history" in run["parts"]["plain"]["name-release"]["skipped"]


def test_a_release_that_does_not_load_is_not_replaced_by_todays_library(measure, bare_tree):
    (bare_tree / "bench/release").mkdir()
    (bare_tree / "bench/release/libdomlock.so.0").touch()
    status, run = measure("plain")
    assert (status, results(run, "against the release")) == (1, 6 * ["failed"])


@pytest.mark.skipif(bool(importlib.util.find_spec("pyrate_limiter")), reason="it is installed")
def test_without_pyrate_limiter_its_target_is_not_judged(measure):
    status, run = measure("python-quota")
    assert (status, results(run, "Python, under a quota")) == (0, ["skipped"])
    assert "micromamba" in run["parts"]["python-quota"]["sqlite"]["skipped"]


def test_adapters_are_timed_against_their_bare_clients(measure, build):
    if b"libasan" in (build / ".libs/libdomlock.so").read_bytes():
        pytest.skip("the driver's Python cannot load a library with AddressSanitizer")
    for module in "httpx", "protego", "requests":
        pytest.importorskip(module)
    status, run = measure("adapters")
    *verdicts, of_aiohttp = results(run, "What the adapter adds")
    assert status == 0 and len(verdicts) == 3 and set(verdicts) <= {"met", "missed"}
    assert of_aiohttp == "skipped"
    assert "./bootstrap newest" in run["parts"]["adapters"]["aiohttp"]["skipped"]


@pytest.mark.parametrize("faster, slower", [("multiprocess", "sqlite"), ("sqlite", "multiprocess")])
def test_quotas_and_scopes_are_judged_against_their_own_peers(
        quick, publish, tmp_path, faster, slower):
    def part(metric, figures):
        return {name: {"rounds": [{metric: value}]} for name, value in figures.items()}

    ended = publish({**json.loads(quick[1]), "quick": False, "parts": {
        "quota": part("ns", {"interval": 100, "one-window": 201}),
        "bundle": part("ns", {"plain": 100, "scoped": 400, "others-500": 700}),
        "plain": part("ns", {"name": 105, "name-mixed": 115, "name-release": 100,
                             "paced": 120, "paced-release": 200}),
        "greedy": {"domlock": {"rounds": [{"cut": 0, "share": 0.89}]}},
        "total": part("ns", {"1600": 200, "16000": 400}),
        "python-quota": part("ns", {"domlock": 5000, faster: 70000, slower: 200000}),
    }})
    assert ended.returncode == 0, ended.stderr
    page = (tmp_path / "performance.md").read_text()
    for expected in (
        "interval | within 2 times | 201 ns | 100 ns | 2.01 | missed |",
        "plain one | within 4 times | 400 ns | 100 ns | 4 | met |",
        "name against the release | within 1.1 times | 105 ns | 100 ns | 1.05 | met |",
        "scopes, against the release | within 1.1 times | 115 ns | 100 ns | 1.15 | missed |",
        "paced pair against the release | within 1.1 times | 120 ns | 200 ns | 0.6 | met |",
        "| at least 90% | 89% |  | 0.989 | missed |",
        "1,600 | within 1.5 times | 400 ns | 200 ns | 2 | missed |",
        "faster bucket | 5 µs | 70 µs | 14 | missed |",
        "others hold 500 of the total | 700 ns |",
    ):
        assert expected in page


def test_a_change_of_speed_within_a_turn_does_not_decide_a_paired_ratio(quick, publish, tmp_path):
    def rounds(*times):
        return {"rounds": [{"ns": ns} for ns in times]}

    # The machine halves its speed in the third turn.
    ended = publish({**json.loads(quick[1]), "quick": False, "parts": {
        "plain": {"name": rounds(120, 120, 120, 240, 240),
                  "name-release": rounds(100, 100, 200, 200, 200),
                  "control": rounds(101, 101, 101, 202, 202)},
        "rules": {"10": rounds(100, 100, 100, 200, 200), "10k": rounds(110, 110, 220, 220, 220)},
    }})
    assert ended.returncode == 0, ended.stderr
    page = (tmp_path / "performance.md").read_text()
    for expected in (
        "| 120 ns (120–240) | 200 ns (100–200) | 1.2 | missed |",
        "| 220 ns (110–220) | 100 ns (100–200) | 1.1 | met |",
        "the error of the ratios to it | 1.01 times |",
    ):
        assert expected in page


def test_a_paired_ratio_has_an_interval_and_says_how_much_slower_than_the_release(
        quick, publish, tmp_path):
    def rounds(metric, values):
        return {"rounds": [{metric: value} for value in values]}

    ended = publish({**json.loads(quick[1]), "quick": False, "parts": {
        "scattered": {"urls": rounds("ns", range(101, 118)),
                      "urls-release": rounds("ns", [100] * 17)},
        "two": {"two": rounds("per_second", [400]), "two-release": rounds("per_second", [500])},
    }})
    assert ended.returncode == 0, ended.stderr
    page = (tmp_path / "performance.md").read_text()
    # By the sign test, the 5th and the 13th of 17 hold the median with 95.1% confidence.
    assert "| 109 ns (101–117) | 100 ns | 1.09 (1.05–1.13) | met |" in page
    assert "| 400/s | 500/s | 1.25 | missed |" in page


def test_a_paired_part_keeps_the_turns_of_all_its_processes(bench, tmp_path):
    ended = bench("--only", "rules", "--json", tmp_path / "run.json")
    assert ended.returncode == 0, ended.stderr
    outcomes = json.loads((tmp_path / "run.json").read_text())["parts"]["rules"]
    assert [len(outcome["rounds"]) for outcome in outcomes.values()] == [48, 48]


def test_twelve_limited_sites_are_crawled_and_judged(measure):
    status, run = measure("limits")
    assert status == 0 and len(run["parts"]["limits"]) == 12
    verdicts = results(run, "at the worst of six sites")
    assert len(verdicts) == 4 and set(verdicts) <= {"met", "missed"}


@pytest.mark.parametrize("refusals, verdict", [(0, "met"), (1, "missed")])
def test_the_worst_site_decides_and_every_site_is_shown(
        quick, publish, tmp_path, refusals, verdict):
    def site(used, refused=0, count=0):
        return {"rounds": [{"used_share": used, "refused_share": refused, "refusals": count,
                            "settling_refusals": 7}]}

    ended = publish({**json.loads(quick[1]), "quick": False, "parts": {
        "limits": {
            **{f"{telling}-{counter}-{limit}": site(0.95) for limit in (2, 20, 50)
               for telling in ("unannounced", "announced") for counter in ("bucket", "windows")},
            "unannounced-windows-20": site(0.6, 0.015, 11),
            "announced-bucket-50": site(0.99, refusals / 3000, refusals),
        },
        "report": {"plain": {"rounds": [{"pair_ns": 100, "added_ns": 330}]}},
    }})
    assert ended.returncode == 0, ended.stderr
    page = (tmp_path / "performance.md").read_text()
    for expected in (
        "| at least 75% | 60% |  | 0.8 | missed |",
        "| at most 3% | 1.5% |  | 0.5 | met |",
        "| at least 90% | 95% |  | 1.06 | met |",
        f"| none | {refusals} |  | {refusals} | {verdict} |",
        "| under 300 ns | 330 ns |  | 1.1 | missed |",
        "| 20 a second, fixed windows, unannounced | 60% | 1.5% | 11 | 7 |",
    ):
        assert expected in page
    assert page.count(" a second, token bucket, ") == page.count(" a second, fixed windows, ") == 6
