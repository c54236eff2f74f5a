# SPDX-License-Identifier: MIT
"""watch --history, and the event `incident`."""

import json
import subprocess

from driver import PATIENCE, head, read_line, until, watch

SITE = "example.com"
KEPT = 1024


def history(ctl, *options):
    return [json.loads(line) for line in ctl("watch", "--history", "--json", *options).splitlines()]


def test_history_has_what_nobody_watched(ctl):
    start = len(history(ctl))
    ctl("rules", "set", "*", "limit=2")
    ctl("pause", "*", "1h")
    ctl("resume", "*")
    pid = ctl.job("bulk", SITE, head(429))
    doomed = ctl.member("doomed")
    doomed.kill()
    doomed.wait()

    events = history(ctl)
    assert [(event["event"], event["label"], event.get("key")) for event in events[start:]] == [
        ("rules", "domlockctl", None), ("paused", "domlockctl", "*"),
        ("resumed", "domlockctl", "*"), ("incident", "bulk", SITE), ("died", "doomed", None)]
    assert (events[-2]["pid"], events[-2]["status"]) == (pid, 429)
    assert history(ctl) == events, "looking left a trace"
    assert ctl("watch", "--history", "--events=incident").split()[1:] == [
        "incident", f"bulk[{pid}]", SITE, "got", "429"]


def test_empty_history_is_no_failure(ctl):
    assert ctl("watch", "--history", "--events=died") == ""


def test_watch_prints_incidents_unasked(ctl):
    watcher = watch(ctl)
    for _ in range(3):
        ctl("report", SITE)
    assert until(lambda: read_line(watcher), lambda line: " incident " in line).endswith(
        f" {SITE} got no answer")


def test_history_has_the_latest_events_and_keeps_no_slot_for_a_slow_reader(bare):
    bare("create", "--keys", "3000")
    bare.member("filler", "pause 3000")
    process = bare.start("watch", "--history", "--json")
    first = read_line(process)
    assert [member["label"] for member in bare.json("members")["members"]] == ["filler"]
    lines = [first, *process.communicate(timeout=PATIENCE)[0].splitlines()]
    assert [json.loads(line)["key"] for line in lines] == [
        f"{number}.example" for number in range(3000 - KEPT, 3000)]


def test_history_ends_while_events_keep_coming(ctl):
    orders = ctl.spawn("yes", "pause 100")
    ctl.spawn(ctl.member_program, "flood", stdin=orders.stdout, stdout=subprocess.DEVNULL)
    until(lambda: len(history(ctl)) == KEPT)
