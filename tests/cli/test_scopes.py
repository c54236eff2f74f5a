# SPDX-License-Identifier: MIT
"""The keys that host:, ip: and total:* rules add to a request for a site."""

import json
import re

import pytest
from driver import PATIENCE, read_line, series, watch

RULES = """
*                   limit=4
host:api.a.example  limit=1
host:*.b.example    interval=1ns
ip:*                limit=1
ip:198.51.100.0/24  group=rack
total:*             limit=2
"""
API = "https://api.a.example/v1"
AT = ["--address", "192.0.2.7"]


@pytest.fixture
def ctl(bare):
    bare.create(RULES)
    return bare


def names(keys):
    return [(key["kind"], key["key"]) for key in keys]


@pytest.mark.parametrize("patience, state", [(["-n"], "busy"), (["-w", "10ms"], "still busy")])
@pytest.mark.parametrize("holders, request_, refuser", [
    ([[API]], [API], "host:api.a.example"),
    ([[API]], ["raw:db", "--and", API], "host:api.a.example"),
    ([["c.example", *AT]], ["d.example", *AT], "ip:192.0.2.7"),
    ([["c.example", *AT]], ["http://192.0.2.7/"], "ip:192.0.2.7"),
    ([["c.example", "--address=2001:db8::7"]], ["d.example", "--address=2001:DB8:0::7"],
     "ip:2001:db8::7"),
    ([["198.51.100.1"]], ["d.example", "--address=198.51.100.2"], "ip:198.51.100.2 (group:rack)"),
    ([["c.example"], ["d.example"]], ["e.example"], "total:*"),
], ids=["host", "further host", "address", "address in URL", "IPv6", "group", "total"])
def test_refusal_names_the_scope(ctl, holders, request_, refuser, patience, state):
    for words in holders:
        ctl.hold(*words)
    said = ctl.fails(75, "run", *patience, *request_, "--", "true")
    assert f"no permit: {refuser} is {state};" in said


def test_address_is_the_first_targets_alone(ctl):
    ctl.hold("c.example", "--and", "192.0.2.8", *AT)
    assert [name for kind, name in names(ctl.json("status")["keys"]) if kind == "ip"] == [
        "192.0.2.7", "192.0.2.8"]


@pytest.mark.parametrize("command", [["run", "--", "true"], ["charge", "1"], ["key"]])
@pytest.mark.parametrize("address", ["", "a.example", "192.0.2.7:80", "192.0.2.0/24", "\x1b[2J"])
def test_bad_address_is_bad_usage(ctl, command, address):
    said = ctl.fails(64, command[0], "a.example", "--address", address, *command[1:])
    assert "is not an IP address; give one like" in said
    assert ctl.counter("grants") == 0


def test_only_a_site_has_an_address(ctl):
    assert "only a site" in ctl.fails(64, "run", "raw:db", *AT, "--", "true")


def test_explain_lists_every_key_that_a_target_needs(ctl):
    plain = "gap=0s (default) interval=0s (default)"
    assert ctl("key", "--explain", *AT, API).splitlines() == [
        f"a.example limit=4 (*) {plain}",
        f"  host:api.a.example limit=1 (host:api.a.example) {plain}",
        f"  ip:192.0.2.7 limit=1 (ip:*) {plain}",
        f"  total:* limit=2 (total:*) {plain}"]
    assert "\n  host:x.b.example limit=none (default) " in ctl("key", "--explain", "x.b.example")
    assert ctl("key", *AT, API, "x.b.example") == "a.example\nb.example\n"

    host, address, total = ctl.json("key", "--address=198.51.100.1", "x.b.example")["scopes"]
    assert names([host, total]) == [("host", "x.b.example"), ("total", "*")]
    assert (host["limit"], host["rules"]["interval"]) == (None, "host:*.b.example")
    assert address == {
        "key": "198.51.100.1", "kind": "ip", "limit": 1, "gap_seconds": 0, "interval_seconds": 0,
        "group": "rack",
        "rules": {"limit": "ip:*", "gap": None, "interval": None, "group": "ip:198.51.100.0/24"}}
    assert "scopes" not in ctl.json("key", "raw:db")


def test_every_view_shows_scopes_and_counts_their_holder_once(ctl):
    holder = ctl.hold(API, *AT)
    ctl.queue(API)
    keys = [("host", "api.a.example"), ("site", "a.example"), ("ip", "192.0.2.7"), ("total", "*")]
    for view in ctl.json("status"), json.loads(read_line(ctl.start("top", "--json"))):
        assert names(view["keys"]) == keys
        assert (view["held"], view["waiting"], view["room"]["keys"]["count"]) == (1, 1, 4)
    assert re.search(rf"\nhost:api.a.example +1/1 +1 +busy .*\[{holder.pid}\]\n", ctl("status"))
    assert series(ctl("metrics"))['domlock_key_limit{kind="total",key="*"}'] == 2

    holding, waiting = sorted(ctl.json("members")["members"],
                              key=lambda one: one["pid"] != holder.pid)
    assert (sorted(names(holding["holds"])), names(waiting["waits_for"])) == (
        sorted(keys), keys[:1])


def test_status_of_a_site_shows_the_scope_that_keeps_it_waiting(ctl):
    ctl.hold(API)
    status = ctl.json("status", API)
    assert names(status["keys"]) == [("site", "a.example")]
    assert [(key["key"], key["state"]) for key in status["scopes"]] == [
        ("api.a.example", "busy"), ("*", "ready")]
    assert "\n\nkey     host:api.a.example\nstate   busy, 1 of 1 held" in ctl("status", API)


@pytest.mark.parametrize("host", ["x.b.example", "x" * 60 + ".b.example"], ids=["short", "long"])
def test_scope_with_no_limit_shows_none(ctl, host):
    ctl.hold(host)
    (key,) = [key for key in ctl.json("status")["keys"] if key["kind"] == "host"]
    assert key["limit"] is None
    assert re.search(r"\nhost:\S+ +1/- ", ctl("status"))
    assert "1 of any number held" in ctl("status", f"host:{host}")
    metrics = ctl("metrics")
    assert re.search('key_holders.*kind="host"', metrics)
    assert not re.search('key_limit.*kind="host"', metrics)


def test_watch_shows_what_happens_to_scopes(ctl):
    as_text = watch(ctl, "--events=value,paused")
    ctl("pause", "ip:192.0.2.7", "90s")
    assert read_line(as_text).endswith(" ip:192.0.2.7 for 1m30s")
    as_json = watch(ctl, "--events=value,paused", "--json")
    ctl("pause", "ip:192.0.2.7", "1h")
    assert names([json.loads(read_line(as_json))]) == [("ip", "192.0.2.7")]


def test_revoking_the_total_ends_every_sites_command(ctl):
    holders = [ctl.hold(site) for site in ("c.example", "d.example")]
    assert ctl("revoke", "total:*") == "revoked 2 permits\n"
    assert [holder.wait(PATIENCE) for holder in holders] == [143, 143]


def test_revoking_a_scope_that_records_no_holders_fails(bare):
    bare.create("total:* rate=9/1h")
    bare.hold("a.example")
    assert "does not record its holders" in bare.fails(1, "revoke", "total:*")
