# SPDX-License-Identifier: MIT
"""create --format, and what a table of format 1 refuses."""

import pytest


@pytest.mark.parametrize("options, format", [([], 2), (["--format=2"], 2), (["--format=1"], 1)])
def test_status_shows_the_format_that_was_chosen(bare, options, format):
    bare("create", "--keys", "10", *options)
    assert bare.json("status")["table"]["format"] == format
    assert f" MiB, format {format}, " in bare("status")
    bare("run", "-n", "a.example", "--", "true")


@pytest.mark.parametrize("status, command", [
    (64, "run --cost 2 a.example -- true"),
    (64, "run --address 192.0.2.7 a.example -- true"),
    (64, "run a.example --and b.example -- true"),
    (64, "run a.example --and total:* -- true"),
    (64, "charge a.example 1"),
    (64, "key --address 192.0.2.7 a.example"),
    (125, "run host:a.example -- true"),
    (1, "pause total:* 1h"),
    (1, "rules set a.example rate=1/s"),
    (1, "rules set ip:* limit=1"),
])
def test_format_1_refuses_what_it_cannot_hold(bare, status, command):
    bare("create", "--keys", "10", "--format", "1")
    rules = bare("rules", "dump")
    said = bare.fails(status, *command.split())
    assert "format 1 cannot hold" in said and "without --format 1" in said
    assert (bare("rules", "dump"), bare.json("status")["keys"]) == (rules, [])
    assert bare.counter("grants") == 0


def test_rules_that_format_1_cannot_hold_make_no_table(bare, table):
    said = bare.fails(1, "create", "--format=1", "--rules=-", input=b"total:* limit=5")
    assert "total:* limit=5" in said and not table.exists()
