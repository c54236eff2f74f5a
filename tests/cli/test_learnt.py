# SPDX-License-Identifier: MIT
"""Seeing and forgetting what a table has learnt, and who caused it."""

import json
import re
import time

import pytest
from driver import (HOSTILE, PATIENCE, assert_is_text, assert_promtool_accepts, head, read_line,
                    series)

SITE = "example.com"
NOTHING = {"learnt_interval_seconds": 0, "allowance": None, "allowance_left_seconds": 0,
           "failures": 0, "incident": None}


def learnt(ctl, target):
    key = ctl.key(target)
    return {field: key[field] for field in NOTHING}


def test_every_view_has_the_interval_and_the_incident(ctl):
    pid = ctl.job("bulk", SITE, head(429))
    top = json.loads(read_line(ctl.start("top", "--json")))
    for (key,) in ctl.json("status")["keys"], [ctl.key(SITE)], top["keys"]:
        assert key["learnt_interval_seconds"] > 0
        assert key["incident"] == {"unix_seconds": pytest.approx(time.time(), abs=PATIENCE),
                                   "label": "bulk", "pid": pid, "status": 429}
    assert re.search(r"\n\nLEARNT +INTERVAL +INCIDENT +ASKED BY +ALLOWANCE +FAILURES\n"
                     rf"{SITE} +[\d.]+m?s +429, \S+ ago +bulk\[{pid}\] +- +0\n$", ctl("status"))
    assert re.search(r"\nlearnt  interval of [\d.]+m?s between grants\n"
                     rf"latest  incident: 429 to bulk\[{pid}\] at \S+Z, \S+ ago\n",
                     ctl("status", SITE))
    name = f'domlock_key_learnt_interval_seconds{{kind="site",key="{SITE}"}}'
    assert series(ctl("metrics"))[name] > 0


def test_allowance_counts_down(ctl):
    ctl("report", SITE, input=head(200, "RateLimit-Remaining: 7", "RateLimit-Reset: 600"))
    ctl("run", SITE, "--", "true")
    key = ctl.key(SITE)
    assert key["allowance"] == 6
    assert key["allowance_left_seconds"] == pytest.approx(600, abs=PATIENCE)
    assert re.search(r" 6 for \d+m\d\ds +0\n", ctl("status"))
    assert "allowance of 6 until a reset in " in ctl("status", SITE)


def test_dead_site_shows_its_failures(ctl):
    for _ in range(3):
        ctl("report", SITE)
    key = ctl.key(SITE)
    assert (key["failures"], key["incident"]["status"]) == (3, 0)
    assert re.search(r" no answer, \S+ ago +domlockctl\[\d+\] +- +3\n", ctl("status"))
    assert "failed  3 in a row\nlatest  incident: no answer to " in ctl("status", SITE)


def test_key_that_has_learnt_nothing_shows_nothing(ctl):
    ctl.hold(SITE)
    assert learnt(ctl, SITE) == NOTHING
    assert "LEARNT" not in ctl("status") and "learnt" not in ctl("status", SITE)


def test_forget_leaves_the_pause_and_resume_leaves_what_was_learnt(ctl):
    for site in SITE, "other.example":
        ctl("report", site, input=head(429, "Retry-After: 600"))
        ctl("delay", site, "10s")
    assert ctl("forget", f"https://www.{SITE}/") == ""
    assert learnt(ctl, SITE) == NOTHING
    assert (ctl.key(SITE)["delay_seconds"], ctl.key(SITE)["state"]) == (0, "paused")
    ctl("resume", "other.example")
    key = ctl.key("other.example")
    assert key["pause_left_seconds"] == 0 and key["learnt_interval_seconds"] > 0
    assert key["rest_left_seconds"] <= 10


def test_delay_of_a_host_needs_no_rule_and_spares_its_siblings(ctl):
    slow, other = f"slow.{SITE}", f"other.{SITE}"
    ctl("delay", f"host:{slow}", "1h")
    for host in slow, other, other:
        ctl("run", "-n", host, "--", "true")
    assert "resting" in ctl.fails(75, "run", "-n", slow, "--", "true")
    assert ctl.key(f"host:{slow}")["delay_seconds"] == 3600
    assert re.search(rf"\nkey     host:{slow}\n(.*\n)*delay   3600s", ctl("status", slow))
    assert ctl.json("status", other)["scopes"] == []
    ctl("forget", slow)
    ctl("run", "-n", slow, "--", "true")


def test_cached_keys_take_no_room_and_come_last(bare):
    bare("create", "--keys", "30")
    for number in range(28):
        bare("delay", f"host:{number}.a.example", "1s")
    bare("pause", "raw:paused", "1h")
    bare.hold("raw:held")
    status = bare.json("status")
    room = status["room"]["keys"]
    assert (room["used"], room["count"], room["entries"], room["cached"]) == (2, 2, 2, 28)
    assert {(key["cached"], key["kept_by"]) for key in status["keys"][2:]} == {(True, None)}
    for order in "busy", "held", "waiting", "age", "key":
        summary, rows = bare("status", "--sort", order).split("\n\n")[:2]
        assert [row.split()[0] for row in rows.splitlines()[1:3]] == ["raw:held", "raw:paused"]
        assert ", 28 cached\nkeys 2/30, " in summary
    found = series(bare("metrics"))
    assert (found['domlock_room_used{pool="keys"}'], found["domlock_keys_cached{}"]) == (2, 28)


def test_newer_settings_show_where_a_rule_states_them(ctl):
    ctl("rules", "set", SITE, "gap_factor=2.5", "max_pause=10m")
    stated = {"gap_factor": 2.5, "max_pause_seconds": 600}
    for text in ctl("key", "--explain", SITE), ctl("status", SITE):
        assert f" gap_factor=2.5 ({SITE}) max_pause=600s ({SITE})\n" in text
    assert {"pattern": SITE, **stated} in ctl.json("rules", "dump")["rules"]
    key, status = ctl.json("key", SITE), ctl.json("status", SITE)
    assert {field: key[field] for field in stated} == stated
    assert (status["keys"][0]["gap_factor"], status["max_pause_seconds"]) == (2.5, 600)
    for rules in key["rules"], status["rules"]:
        assert rules["gap_factor"] == rules["max_pause"] == SITE
    assert not re.search("gap_factor|max_pause", ctl("key", "--explain", "a.example"))


def test_labels_keep_their_counts_when_their_members_have_left(ctl):
    for number, answer in enumerate([head(200), head(429), head(503), b""]):
        ctl.job("cron", f"{number}.example", answer)
    ctl.hold("--label=feeds", SITE)
    for command in "members", "metrics":
        labels = {item.pop("label"): item for item in ctl.json(command)["labels"]}
        assert labels["cron"] == {"grants": 4, "refusals": 2, "failures": 1}
        assert labels["feeds"] == {"grants": 1, "refusals": 0, "failures": 0}
    assert [line.split() for line in ctl("members").split("\n\n")[1].splitlines()] == [
        ["LABEL", "GRANTS", "REFUSALS", "FAILURES"], ["cron", "4", "2", "1"],
        ["feeds", "1", "0", "0"]]
    found = series(ctl("metrics", "--top", "0"))
    assert [found[f'domlock_label_{name}_total{{label="cron"}}']
            for name in ("grants", "refusals", "failures")] == [4, 2, 1]


def test_hostile_labels_stay_text_and_stay_apart(ctl):
    labels = [*HOSTILE, b"a\xff", b"a\xfe", b"a\\xff"]
    for number, label in enumerate(labels):
        ctl.job(label, f"{number}.example", head(429))
    for words in ["status"], ["status", "1.example"], ["members"], ["watch", "--history"]:
        assert_is_text(ctl(*words).encode() + ctl(*words, "--json").encode())
    assert {bytes.fromhex(item["label_hex"]) if "label_hex" in item else item["label"].encode()
            for item in ctl.json("members")["labels"] if item["refusals"]} == set(labels)
    text = ctl("metrics")
    assert_is_text(text.encode())
    assert sum(count for name, count in series(text).items()
               if name.startswith("domlock_label_refusals")) == len(labels)
    assert_promtool_accepts(text)


def test_format_1_only_pauses(bare):
    bare("create", "--keys", "10", "--format", "1")
    bare.job("bulk", SITE, head(429, "Retry-After: 600"))
    assert (bare.key(SITE)["state"], learnt(bare, SITE)) == ("paused", NOTHING)
    assert bare.json("members") == {"labels": [], "members": []}
