# SPDX-License-Identifier: MIT
"""Keys as `status` prints them, given where a command takes a target."""

import json

import pytest
from driver import HOSTILE, PATIENCE

RULES = """
*           limit=1
a.example   group=farm
host:*      limit=1
ip:*        limit=1
total:*     limit=1
"""
KEYS = ["b.example", "raw:job/1", "group:farm", "host:www.b.example", "host:[2001:db8::1]",
        "ip:192.0.2.7", "ip:2001:db8::7", "total:*"]


def listed(ctl):
    return [row.split("  ")[0] for row in ctl("status").split("\n\n")[1].splitlines()[1:]]


@pytest.mark.parametrize("key", KEYS)
def test_every_command_takes_a_key_as_status_prints_it(bare, key):
    bare.create(RULES)
    assert bare("key", key) == bare("key", input=f" {key} # one\n".encode()) == f"{key}\n"
    assert bare("pause", key, "2h") == f"{key} is paused for 1h59m\n"
    assert listed(bare) == [key]
    assert bare("status", key).startswith(f"key     {key}\nstate   paused")
    assert f"no permit: {key} is paused" in bare.fails(75, "run", "-n", key, "--", "true")

    bare("resume", key)
    holder = bare.hold(key)
    assert bare("revoke", key) == "revoked 1 permit\n"
    assert holder.wait(PATIENCE) == 143
    assert bare("run", "-n", key, "--", "printenv", "DOMLOCK_KEY") == f"{key}\n"
    bare("delay", key, "10s")
    assert bare.key(key)["delay_seconds"] == 10


@pytest.mark.parametrize("word, key", [
    ("host:https://WWW.Example.com:8443/x", "host:www.example.com"),
    ("ip:2001:DB8:0::7", "ip:2001:db8::7"),
    ("group:Farm", "group:farm"),
    ("raw:65536", "raw:65536"),
    ("raw:\\x62ob@example.com", "raw:bob@example.com"),
    ("raw:\\x3443", "raw:443"),
    ("raw:raw:a", "raw:raw:a"),
    ("raw:a\\b", "raw:a\\\\b"),
])
def test_name_after_a_prefix_is_made_canonical(bare, word, key):
    assert bare("key", word) == f"{key}\n"
    assert bare.json("key", word)["target"] == word


@pytest.mark.parametrize("word, site", [
    ("host:8080", "host"), ("ip:80", "ip"), ("raw:443", "raw"), ("group:1/path", "group"),
    ("total:", "total"), ("raw://example.com/", "example.com"),
    ("host:secret@example.com", "example.com"),
])
def test_word_that_is_also_a_url_stays_one(bare, word, site):
    found = bare.json("key", word)
    assert (found["kind"], found["key"]) == ("site", site)


def test_group_is_not_explained_as_its_own_member(bare):
    bare.create(RULES)
    assert bare("key", "--explain", "group:farm") == (
        "group:farm limit=1 (*) gap=0s (default) interval=0s (default)\n")


def test_raw_option_keeps_a_word_literal(ctl):
    for word in "raw:a", "total:*", "a\\x41":
        found = ctl.json("key", "--raw", word)
        assert (found["kind"], found["key"]) == ("raw", word)
        assert ctl("run", "--raw", word, "--", "printenv", "DOMLOCK_KEY") == f"{word}\n"


def test_escaped_name_leads_back_to_its_bytes(ctl):
    keys = [*HOSTILE, b"nul\0byte", b"a\\xff", b"a\xff"]
    ctl.member("holder", *(f"hold {key.hex()}" for key in keys))
    names = listed(ctl)
    assert len(names) == len(keys)
    for name in names:
        assert ctl("revoke", name) == "revoked 1 permit\n"


@pytest.mark.parametrize("word, cause", [
    ("ip:192.0.2.0/24", "not an IP address"),
    ("total:all", "total:*"),
    ("host:a b", "bad host"),
    ("group:" + "x" * 64, "63 bytes"),
    ("raw:" + "x" * 4097, "4096 bytes"),
    ("raw:" + "x\\x00" * 3000, "4096 bytes"),
], ids=["range", "total", "host", "group", "raw", "escaped raw"])
def test_bad_key_names_its_fault(ctl, word, cause):
    assert cause in ctl.fails(1, "pause", word, "1h")


def test_scope_that_no_rule_covers_is_not_paused_or_held_in_vain(ctl):
    assert "no rule covers host:a.example" in ctl.fails(1, "pause", "host:a.example", "1h")
    assert "no rule covers total:*" in ctl.fails(64, "run", "total:*", "--", "true")
    assert ctl.json("status")["keys"] == []


def test_shard_takes_raw_keys_and_groups_but_no_scope(bare):
    bare.create(RULES)
    nodes = ["shard", "--nodes", ",".join(f"node{number}" for number in range(50))]
    assert bare(*nodes, "raw:job") == bare(*nodes, "--raw", "job")
    assert bare(*nodes, "group:farm") == bare(*nodes, "a.example")
    assert json.loads(bare(*nodes, "--json", "raw:job"))["target"] == "raw:job"
    assert bare("shard", "--nodes=a", "--only=a", "raw:a\\x41") == "raw:a\\x41\n"
    for scope in "host:a.example", "ip:192.0.2.7", "total:*":
        assert "each node counts its own; give the site" in bare.fails(1, *nodes, scope)
