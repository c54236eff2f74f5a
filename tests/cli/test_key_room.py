# SPDX-License-Identifier: MIT
"""How much of the room for keys is used, and by what."""

import json

import pytest
from driver import read_line, series

RULES = """
*              limit=1
raw:wide       limit=64
gap.example    gap=1h
half.example   limit=2 gap=1h
"""
WIDE = "hold " + b"wide".hex()
KEPT_BY = {"wide": "held", "queued.example": "waited_for", "paused.example": "paused",
           "gap.example": "resting", "half.example": "resting", "slow.example": "learnt_delay"}
ENTRIES = {"held": 3, "waited_for": 1, "paused": 1, "quota": 0, "resting": 2, "learnt_delay": 1}


def fill(ctl, max_keys):
    """Gives a table the keys of KEPT_BY. Some have a further cause, which must not count."""
    ctl("create", "--keys", str(max_keys), "--rules", "-", input=RULES.encode())
    ctl.member("holder", *[WIDE] * 16)
    ctl("pause", "--raw", "wide", "1h")
    ctl("pause", "queued.example", "1h")
    ctl.queue("queued.example")
    ctl("pause", "paused.example", "1h")
    for site in "gap.example", "half.example", "idle.example":
        ctl("run", site, "--", "true")
    for site in "paused.example", "gap.example", "slow.example":
        ctl("delay", site, "10s")


@pytest.mark.parametrize("max_keys, used", [(100, 6), (5, 5)])
def test_every_view_counts_entries_by_cause_and_caps_only_what_is_used(bare, max_keys, used):
    fill(bare, max_keys)
    room = {"used": used, "max": max_keys, "count": 6, "cached": 0, "entries": 8,
            "entries_by_cause": ENTRIES}
    assert bare.json("status")["room"]["keys"] == room
    assert json.loads(read_line(bare.start("top", "--json")))["room"]["keys"] == room

    found = series(bare("metrics"))
    assert found['domlock_room_used{pool="keys"}'] == used
    assert found['domlock_room_max{pool="keys"}'] == max_keys
    assert found["domlock_keys{}"] == 6
    assert {cause: found[f'domlock_entries{{cause="{cause}"}}'] for cause in ENTRIES} == ENTRIES

    text = bare("status")
    causes = "\nkey entries 8, held 3, waited_for 1, paused 1, resting 2, learnt_delay 1\n"
    assert f"\nkeys {used}/{max_keys}, " in text
    assert (causes in text) == ("key entries" in text) == (used == max_keys)


def test_each_key_says_what_keeps_it(bare):
    fill(bare, 100)
    keys = {key["key"]: key for key in bare.json("status")["keys"]}
    assert {name: key["kept_by"] for name, key in keys.items()} == KEPT_BY
    assert (keys["wide"]["entries"], keys["slow.example"]["entries"]) == (3, 1)
    assert bare.key("slow.example")["kept_by"] == "learnt_delay"
    assert bare.key("idle.example")["kept_by"] is None

    assert keys["slow.example"]["state"] == "ready"
    (row,) = [line for line in bare("status").splitlines() if line.startswith("slow.example")]
    assert " ready, delay 10s " in row


def test_nothing_is_claimed_of_keys_that_were_not_visited(ctl):
    for words in ["--top", "0"], ["example.com"]:
        assert ctl.json("status", *words)["room"]["keys"] == {
            "used": None, "max": 200, "count": None, "cached": None, "entries": None,
            "entries_by_cause": None}
    assert "domlock_entries" not in ctl("metrics", "--top", "0")


def test_one_key_with_many_holders_shows_as_the_full_table_that_it_makes(bare):
    bare("create", "--keys", "3", "--rules", "-", input=RULES.encode())
    bare.member("holder", *[WIDE] * 45)  # three in its entry, and seven in each of the other six
    assert "no room for another key" in bare.fails(1, "pause", "example.com", "1h")
    room = bare.json("status")["room"]["keys"]
    assert (room["used"], room["max"], room["count"], room["entries"]) == (3, 3, 1, 7)
