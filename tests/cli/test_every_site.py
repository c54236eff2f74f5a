# SPDX-License-Identifier: MIT
"""pause '*', and the patterns that are not keys."""

import json

import pytest
from driver import PATIENCE, read_line, series

SITE = "example.com"


def test_pause_stops_every_site_and_no_raw_key(ctl):
    assert ctl("pause", "*", "2h") == "every site (*) is paused for 1h59m\n"
    assert "paused" in ctl.fails(75, "run", "-n", SITE, "--", "true")
    ctl("run", "-n", "--raw", "*", "--", "true")
    waiter = ctl.queue("other.example")
    assert ctl("resume", "*") == ""
    assert read_line(waiter) == "granted"


def test_every_view_says_that_every_site_is_paused(ctl):
    assert "every site" not in ctl("status")
    assert ctl.json("status")["sites_pause_left_seconds"] == 0
    ctl("pause", "*", "2h")
    for words in [], ["--top", "0"], [SITE]:
        assert "\nevery site is paused for 1h59m" in ctl("status", *words)
    assert "every site" not in ctl("status", "raw:a")
    for seconds in (ctl.json("status")["sites_pause_left_seconds"],
                    series(ctl("metrics"))["domlock_sites_pause_seconds{}"]):
        assert seconds == pytest.approx(7200, abs=PATIENCE)


def test_pause_of_every_site_keeps_no_idle_key(ctl):
    ctl("run", SITE, "--", "true")
    ctl("pause", "*", "2h")
    assert ctl.key(SITE)["kept_by"] is None
    assert json.loads(read_line(ctl.start("top", "--json")))["keys"] == []


def test_resuming_one_site_does_not_pass_for_success(ctl):
    for target in SITE, "raw:a", "*":
        ctl("pause", target, "2h")
    said = ctl.fails(1, "resume", SITE)
    assert "every site is still paused" in said and "domlockctl resume '*'" in said
    assert ctl.key(SITE)["state"] == "paused"
    ctl("resume", "raw:a")
    ctl("resume", "*")
    assert ctl.json("status")["keys"] == []


def test_resuming_every_site_leaves_the_pause_of_one(ctl):
    ctl("pause", SITE, "1h")
    ctl("pause", "*", "2h")
    ctl("resume", "*")
    assert ctl.key(SITE)["pause_left_seconds"] == pytest.approx(3600, abs=PATIENCE)


@pytest.mark.parametrize("pattern", ["*.edu", "host:*.x", "host:*", "ip:*", "ip:10.0.0.0/8",
                                     "10.0.0.0/8", "2001:db8::/32", "raw:job-*", "raw:*"])
def test_any_other_pattern_is_refused_with_the_rule_to_set(ctl, pattern):
    for command, *rest in ["pause", "1h"], ["resume"], ["delay", "1s"], ["forget"]:
        said = ctl.fails(1, command, pattern, *rest)
        assert pattern in said.partition("rule")[2], said
    assert ctl.json("status")["keys"] == []


@pytest.mark.parametrize("url", ["http://10.0.0.1/8", "10.0.0.1/2026", "10.0.0.1/8/page"])
def test_page_of_an_address_is_no_range(ctl, url):
    ctl("pause", url, "1h")
    assert [key["key"] for key in ctl.json("status")["keys"]] == ["10.0.0.1"]


def test_pattern_of_groups_is_refused(ctl):
    assert "name each group" in ctl.fails(1, "pause", "group:*", "1h")


def test_every_site_cannot_be_delayed_or_reported_on(ctl):
    for words in ["delay", "*", "1s"], ["forget", "*"], ["report", "*"]:
        ctl.fails(1, *words)
    assert ctl.json("status")["keys"] == []


@pytest.mark.parametrize("words, key", [
    (["--raw", "job-*"], "raw:job-*"), (["raw:job-\\x2a"], "raw:job-*"), (["raw:a*b"], "raw:a*b"),
    (["--raw", "*"], "raw:*"), (["https://example.com/*"], SITE),
])
def test_key_may_have_a_star(ctl, words, key):
    assert ctl("pause", *words, "2h") == f"{key} is paused for 1h59m\n"


def test_format_1_cannot_pause_every_site(bare):
    bare("create", "--keys", "10", "--format", "1")
    assert "format 1" in bare.fails(1, "pause", "*", "1h")
