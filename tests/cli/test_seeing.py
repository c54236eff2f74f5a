# SPDX-License-Identifier: MIT
"""The commands that show a table."""

import json
import os
import re
import signal
import stat
import time

import pytest
from driver import (HOSTILE, PATIENCE, assert_is_text, assert_promtool_accepts, head, read_line,
                    series, until, watch)

SITE = "example.com"

# Each pair would be one key if it were escaped, cut short or converted carelessly.
LOOKALIKES = [b"a\xff", b"a\xfe", b"a\\xff", b"a\0b", b"a\0c", b"a", SITE.encode(),
              b"x" * 60 + b"1", b"x" * 60 + b"2", b"x" * 32]


def exact(item, field):
    return bytes.fromhex(item[f"{field}_hex"]) if f"{field}_hex" in item else item[field].encode()


def rows(text):
    return [line.split() for line in text.split("\n\n")[1].splitlines()]


@pytest.fixture
def busy(ctl):
    ctl("rules", "set", "wide.example", "limit=3")
    ctl("pause", "angry.example", "2h")
    ctl.holder = ctl.hold("--label", "crawler", "--ttl", "1h", SITE)
    # Grants are timed by the kernel's tick, 10 ms at most; the next must fall in a later one.
    until(lambda: ctl.key(SITE)["holders"][0]["held_seconds"] > 0.03)
    ctl.hold("wide.example")
    ctl.hold("wide.example")
    ctl.waiters = [ctl.queue("--label", label, SITE) for label in ("first", "second")]
    return ctl


def test_status_lists_the_busiest_keys_first(busy):
    text = busy("status")
    assert "3 held, 2 waiting" in text and "keys 3/200, members 5/256, leases" in text
    heading, first, second, third = rows(text)
    assert heading == ["KEY", "HELD", "WAITING", "STATE", "WAITED", "AGE", "HOLDERS"]
    assert first[:4] + first[6:] == [SITE, "1/1", "2", "busy", f"crawler[{busy.holder.pid}]"]
    assert second[:4] == ["wide.example", "2/3", "0", "ready"]
    assert third[:5] == ["angry.example", "0/1", "0", "paused", "1h59m"]

    for order, name in [("held", "wide.example"), ("key", "angry.example"), ("age", SITE),
                        ("waiting", SITE)]:
        _, row, rest = rows(busy("status", "--sort", order, "--top", "1"))
        assert (row[0], rest[:3]) == (name, ["and", "2", "more;"])


def test_status_of_a_target_tells_why_it_waits(busy):
    key = busy.key("https://www.example.com/")
    assert (key["key"], key["limit"], key["waiting"], key["state"]) == (SITE, 1, 2, "busy")
    (holder,) = key["holders"]
    assert (holder["pid"], holder["label"]) == (busy.holder.pid, "crawler")
    assert holder["held_seconds"] > 0 and 3000 < holder["expires_seconds"] < 3600
    assert [place["pid"] for place in key["line"]] == [waiter.pid for waiter in busy.waiters]
    assert re.search(rf"busy, 1 of 1 held, 2 waiting\nrule +limit=1 \(\*\).*\n\nHOLDER.*\n"
                     rf"crawler +{busy.holder.pid} .*\n\nIN LINE.*\nfirst .*\nsecond ",
                     busy("status", SITE))
    assert "pause   1h59m left" in busy("status", "angry.example")
    assert "ready, 0 of 1 held" in busy("status", "idle.example")


def test_cap_keeps_the_right_rows_of_many(bare):
    bare("create", "--keys", "3000")
    bare.member("filler", "pause 3000")
    names = sorted(f"{number}.example" for number in range(3000))
    assert [key["key"] for key in bare.json("status")["keys"]] == names
    assert [row[0] for row in rows(bare("status"))[1:]] == names[:20] + ["and"]
    capped = bare.json("status", "--top", "7")
    assert [key["key"] for key in capped["keys"]] == names[:7]
    assert capped["room"]["keys"]["used"] == 3000
    assert bare("metrics").count("domlock_key_limit{") == 20


def test_reading_needs_no_member_slot_and_writes_nothing(bare, table):
    bare("create", "--keys", "10", "--members", "1")
    bare("value", "set", "a", "b")
    member = bare.member("only", "hold 61")
    member.send_signal(signal.SIGSTOP)
    os.waitpid(member.pid, os.WUNTRACED)
    before = table.read_bytes()
    for command in ["status", "status a.com", "members", "metrics", "check", "key a.com",
                    "rules dump", "value get a", "value list", "shard --nodes a a.com"]:
        assert bare(*command.split()) and bare.json(*command.split())
    assert table.read_bytes() == before


def test_members_shows_what_each_holds_and_waits_for(busy):
    members = {member["label"]: member for member in busy.json("members")["members"]}
    assert members["crawler"]["pid"] == busy.holder.pid
    assert abs(members["crawler"]["started_unix_seconds"] - time.time()) < 600
    assert [key["key"] for key in members["crawler"]["holds"]] == [SITE]
    assert [key["key"] for key in members["first"]["waits_for"]] == [SITE]
    assert re.search(rf"{busy.holder.pid} +crawler +1 +0 +\S+Z +example.com\n", busy("members"))


def test_members_waits_for_a_label_to_come_and_go(ctl):
    ctl.fails(75, "members", "--await", "main", "-w", "10ms")
    waiter = ctl.start("members", "--await", "main")
    until(lambda: ctl.json("members")["members"])
    main = ctl.hold("--label", "main", SITE)
    assert waiter.wait(PATIENCE) == 0
    ctl.fails(75, "members", "--await-gone", "main", "-w", "0")
    waiter = ctl.start("members", "--await-gone", "main")
    until(lambda: len(ctl.json("members")["members"]) == 2)
    main.kill()
    assert waiter.wait(PATIENCE) == 0


def test_watch_prints_events_as_they_happen(ctl):
    as_json = watch(ctl, "--json", "--events", "value,paused,rules,revoked")
    ctl("pause", SITE, "90s")
    event = json.loads(read_line(as_json))
    assert (event["event"], event["key"], event["pause_seconds"]) == ("paused", SITE, 90)
    ctl("rules", "set", "*", "limit=2")
    generation = ctl.json("status")["table"]["rules_generation"]
    assert json.loads(read_line(as_json))["generation"] == generation

    as_text = watch(ctl, "--events", "value,revoked")
    holder = ctl.hold("--label", "job", "--raw", "feed")
    ctl("revoke", "--raw", "feed")
    assert read_line(as_text).split()[1:] == ["revoked", f"job[{holder.pid}]", "raw:feed"]
    as_text.terminate()
    assert as_text.wait(PATIENCE) in (143, -signal.SIGTERM)
    ctl("remove", "--force")
    assert as_json.wait(PATIENCE) == 1 and b"removed" in as_json.stderr.read()


def test_metrics_count_what_happened(busy):
    busy.fails(75, "run", "-n", "angry.example", "--", "true")
    busy.fails(75, "run", "-w", "1ms", SITE, "--", "true")
    found = series(busy("metrics"))
    assert found["domlock_grants_total{}"] == 3 == found["domlock_holders{}"]
    assert found['domlock_refusals_total{reason="paused"}'] == 1
    assert found['domlock_refusals_total{reason="busy"}'] == 0
    assert found["domlock_timeouts_total{}"] == 1
    assert found['domlock_key_waiters{kind="site",key="example.com"}'] == 2
    assert found['domlock_key_limit{kind="site",key="wide.example"}'] == 3
    assert found['domlock_room_used{pool="members"}'] == 5
    assert found['domlock_wait_seconds_bucket{le="+Inf"}'] == 3
    assert found["domlock_wait_seconds_count{}"] == 3
    assert not any("key=" in name for name in series(busy("metrics", "--top", "0")))


def test_metrics_pass_promtool_and_keep_lookalike_keys_apart(ctl):
    keys = HOSTILE + LOOKALIKES
    ctl.member("holder", *(f"hold {key.hex()}" for key in keys))
    ctl.hold(SITE)
    text = ctl("metrics", "--top", "all")
    assert sum(name.startswith("domlock_key_holders") for name in series(text)) == len(keys) + 1
    assert_promtool_accepts(text)


def test_metrics_file_is_replaced_whole(ctl, tmp_path):
    file = tmp_path / "domlock.prom"
    assert ctl("metrics", "-o", file, umask=0o022) == ""
    assert stat.S_IMODE(file.stat().st_mode) == 0o644
    with file.open() as old:
        ctl("run", SITE, "--", "true")
        ctl("metrics", "-o", file)
        assert series(old.read())["domlock_grants_total{}"] == 0
    assert series(file.read_text())["domlock_grants_total{}"] == 1
    assert os.listdir(tmp_path) == [file.name]

    (tmp_path / "link").symlink_to(file)
    assert "not a regular file" in ctl.fails(1, "metrics", "-o", tmp_path / "link")
    assert "No such file" in ctl.fails(1, "metrics", "-o", tmp_path / "absent/file")


def test_hostile_text_stays_text_and_json_keeps_its_bytes(ctl):
    watchers = [watch(ctl), watch(ctl, "--json")]
    for text in HOSTILE:
        ctl.member(text, "hold " + (text + b"\0").hex())
        ctl("value", "set", text, text)
        assert_is_text(ctl.run("pause", "--raw", text, "1h").stdout)
        ctl.fails(75, "run", "-n", "--raw", text, "--", "true")
    ctl("value", "set", "the-end", "")
    for watcher in watchers:
        while "the-end" not in (line := read_line(watcher)):
            assert re.match(r"\d{4}-|\{", line) and line.isprintable()

    for words in (["status", "--top=all"], ["members"], ["value", "list"], ["metrics"],
                  ["status", "--raw", HOSTILE[1]], ["key", "--raw", *HOSTILE]):
        assert_is_text(ctl(*words).encode())
        assert_is_text(ctl(*words, "--json").encode())
    held = {exact(key, "key"): exact(key["holders"][0], "label")
            for key in ctl.json("status")["keys"] if key["holders"]}
    assert held == {text + b"\0": text for text in HOSTILE}
    values = {exact(value, "name"): exact(value, "value")
              for value in ctl.json("value", "list")["values"] if value["value"]}
    assert values == {text: text for text in HOSTILE}


def test_list_shows_named_tables_and_what_is_wrong_with_one(bare):
    name = f"cli-test-{os.getpid()}"
    path = f"/dev/shm/domlock.{name}"
    bare("-t", name, "create", "--keys", "10")
    try:
        with open(f"{path}-\x1bnot", "x") as file:
            file.write("not a table")
        tables = {table["name"]: table for table in bare.json("list")["tables"]}
        assert (tables[name]["mode"], tables[name]["room"]["keys"]["max"]) == ("0600", 10)
        assert tables[name]["problem"] is None and tables[f"{name}-\x1bnot"]["problem"]
        assert (tables[name]["format"], tables[f"{name}-\x1bnot"]["format"]) == (2, None)
        assert f"\n{name}-\\x1bnot " in bare("list")
        assert f'{{table="{name}"}}' in bare("-t", name, "metrics")
    finally:
        os.unlink(path)
        os.unlink(f"{path}-\x1bnot")


def test_check_names_damage_and_its_cure(ctl, table):
    assert ctl.json("check") == {"ok": True, "problems": []}
    with table.open("r+b") as file:
        file.seek(4096)
        file.write(b"\xa5" * (table.stat().st_size - 4096))
    assert "damaged" in ctl.fails(1, "check")
    report = json.loads(ctl.run("check", "--json").stdout)
    assert not report["ok"] and report["problems"][0]["problem"] and report["problems"][0]["cure"]


def test_manual_names_every_field_and_metric(busy, source):
    def fields(item):
        if isinstance(item, dict):
            yield from item
            item = list(item.values())
        if isinstance(item, list):
            for part in item:
                yield from fields(part)

    busy("value", "set", "a", "b")
    busy("rules", "set", "total:*", "rate=9/1h")
    busy("report", "refusing.example", input=head(429))
    names = set(re.findall(r"# TYPE (\w+)", busy("metrics")))
    for command in ["status a.com", "status", "members", "value list", "rules dump", "key a.com",
                    "shard --nodes a a.com", "check", "sweep", "list"]:
        names.update(fields(busy.json(*command.split())))
    page = (source / "docs/metrics.md").read_text()
    assert {name for name in names if f"`{name}`" not in page} == set()
