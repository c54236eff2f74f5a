# SPDX-License-Identifier: MIT
"""Rates: run --cost, charge, and how much of a quota is used."""

import json
import re

import pytest
from driver import PATIENCE, assert_promtool_accepts, read_line, series

RULES = """
*                   limit=1
host:api.a.example  rate=20/1h,50/1d
ip:*                rate=100/90m
raw:llm/*           rate=1000/1h
raw:llm/free        rate=none
raw:brief           rate=3/250ms
"""
API = "https://api.a.example/v1"
HOST = "host:api.a.example"


@pytest.fixture
def ctl(bare):
    bare.create(RULES)
    return bare


def used(ctl, key):
    return [window["used"] for window in ctl.key(key)["rates"]]


def spend(ctl, cost, *words):
    ctl("run", "-n", "--cost", str(cost), *words, "--", "true")


def test_cost_counts_against_every_quota_of_the_request(ctl):
    ctl("run", API, "--", "true")
    spend(ctl, 6, API, "--address", "192.0.2.7", "--and", "raw:llm/a")
    assert [used(ctl, key) for key in (HOST, "ip:192.0.2.7", "raw:llm/a", API)] == [
        [7, 7], [6], [6], []]


@pytest.mark.parametrize("patience, still", [(["-n"], ""), (["-w", "10ms"], "still ")])
def test_refusal_names_the_window_and_when_enough_is_free(ctl, patience, still):
    def refusal(cost):
        return ctl.fails(75, "run", *patience, "--cost", cost, "raw:llm/a", "--and", API, "--",
                         "true")

    spend(ctl, 18, API)
    assert re.search(rf"no permit: {HOST} {still}has too little left of its quota of 20/1h; "
                     r"enough is free in (59m|1h0)", refusal("3"))
    assert (used(ctl, HOST), used(ctl, "raw:llm/a")) == ([18, 18], [0])
    spend(ctl, 2, API)
    ctl("charge", API, "30")
    assert re.search("quota of 50/1d; enough is free in (23h|1d0)", refusal("1"))


def test_waiter_runs_when_the_window_has_passed(ctl):
    for _ in range(2):
        ctl("run", "--cost", "3", "raw:brief", "--", "true")


def test_cost_that_can_never_fit_is_bad_usage(ctl):
    said = ctl.fails(64, "run", "--cost", "21", "raw:llm/a", "--and", API, "--", "true")
    assert f"never fits the quota of {HOST}, which is 20/1h; split the work" in said
    assert ctl.json("status")["keys"] == []


def test_waiter_whose_cost_no_longer_fits_is_told_so(ctl):
    spend(ctl, 20, API)
    waiter = ctl.queue("--cost", "10", API)
    ctl("rules", "set", HOST, "rate=5/1h")
    assert waiter.wait(PATIENCE) == 64
    assert f"never fits the quota of {HOST}, which is 5/1h" in waiter.stderr.read().decode()


def test_holder_adds_the_real_cost_and_may_overdraw(ctl):
    words = [API, "--address", "192.0.2.7", "--and", "raw:llm/a"]
    assert ctl("run", *words, "--", ctl.program, "charge", *words, "29") == ""
    assert [used(ctl, key) for key in (HOST, "ip:192.0.2.7", "raw:llm/a")] == [
        [30, 30], [30], [30]]
    ctl("charge", "--raw", "llm/a", "0")
    ctl("charge", HOST, "1")
    assert (used(ctl, HOST), used(ctl, "raw:llm/a")) == ([31, 31], [30])
    assert "quota of 20/1h" in ctl.fails(75, "run", "-n", API, "--", "true")


def test_holder_can_charge_while_jobs_have_every_slot(bare):
    bare("create", "--keys", "20", "--members", "1", "--rules", "-", input=RULES.encode())
    bare("run", API, "--", bare.program, "charge", API, "4")
    assert used(bare, HOST) == [5, 5]


@pytest.mark.parametrize("target", ["www.a.example", "raw:llm/free"])
def test_charge_that_no_quota_would_count_fails(ctl, target):
    assert "no quota applies" in ctl.fails(1, "charge", target, "5")


def test_charge_makes_no_table(bare, table):
    bare.fails(2, "charge", API, "5")
    assert not table.exists()


def test_explain_and_dump_give_the_rate(ctl):
    assert ctl("key", "--explain", API).endswith(f" rate=20/1h,50/1d ({HOST})\n")
    for key, setting in [("raw:llm/free", "none (raw:llm/free)"), ("ip:::1", "100/90m (ip:*)"),
                         ("raw:brief", "3/250ms (raw:brief)")]:
        assert ctl("key", "--explain", key).endswith(f" rate={setting}\n")
    key = ctl.json("key", "raw:llm/a")
    assert key["rates"] == [{"max": 1000, "window_seconds": 3600}]
    assert key["rules"]["rate"] == "raw:llm/*"
    assert {"pattern": HOST, "rate": "20/1h,50/1d"} in ctl.json("rules", "dump")["rules"]


def test_every_view_shows_how_much_is_used(ctl):
    ctl("pause", "other.example", "1h")
    assert "QUOTA" not in ctl("status")
    spend(ctl, 7, API)
    for view in ctl.json("status"), json.loads(read_line(ctl.start("top", "--json"))):
        assert [(key["kept_by"], key["rates"]) for key in view["keys"]] == [
            ("quota", [{"max": 20, "window_seconds": 3600, "used": 7},
                       {"max": 50, "window_seconds": 86400, "used": 7}]),
            ("paused", [])]
    assert re.search(rf" QUOTA +HOLDERS\n{HOST} +0/- .* 7/20 in 1h, 7/50 in 1d\n", ctl("status"))
    assert "\nquota   7/20 in 1h, 7/50 in 1d\n" in ctl("status", API)

    text = ctl("metrics")
    labels = '{kind="host",key="api.a.example",window_seconds="86400"}'
    assert [series(text)[f"domlock_key_quota_{name}{labels}"] for name in ("used", "max")] == [
        7, 50]
    assert_promtool_accepts(text)


def test_metrics_keep_to_the_fullest_quotas(ctl):
    for number in range(1, 26):
        ctl("charge", f"raw:llm/{number}", str(number))
    found = [value for name, value in series(ctl("metrics")).items() if "quota_used" in name]
    assert found == list(range(25, 5, -1))
    assert "quota_used" not in ctl("metrics", "--top", "0")


def test_quotas_show_as_the_full_table_that_they_make(bare):
    bare("create", "--keys", "20", "--rules", "-", input=b"* rate=9/1h,99/1d")
    for count in range(20):
        if bare.run("charge", f"{count}.example", "1").returncode:
            break
    room = bare.json("status")["room"]["keys"]
    assert bare.counter("full") == 1 and room["used"] == room["max"]
    assert room["count"] == count
    assert room["entries"] == room["entries_by_cause"]["quota"] == 6 * count
