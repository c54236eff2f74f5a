# SPDX-License-Identifier: MIT
"""A table whose member slots are all taken."""

import signal

import pytest
from driver import PATIENCE, read_line, until

SITE = "example.com"
SPARE_SLOTS = 8
CURE = "(domlockctl create --members)"


@pytest.fixture
def ctl(bare):
    """domlockctl, on a table whose one slot belongs to `holder`, which holds SITE."""
    bare("create", "--keys", "10", "--members", "1", "--rules", "-", input=b"* limit=1")
    bare.holder = bare.hold(SITE)
    return bare


def labels(ctl):
    return [member["label"] for member in ctl.json("members")["members"]]


def take_spare_slots(ctl):
    watchers = [ctl.start("watch") for _ in range(SPARE_SLOTS)]
    until(lambda: len(labels(ctl)) == 1 + SPARE_SLOTS)
    return watchers


def test_run_waits_for_a_slot_and_is_counted_once(ctl):
    waiter = ctl.start_without_room("run", "other.example", "--", "echo", "granted")
    assert labels(ctl) == ["sh"]
    ctl.holder.stdin.close()
    assert waiter.communicate(timeout=PATIENCE) == (b"granted\n", b"")
    assert ctl.counter("full") == 1


def test_removing_the_table_ends_a_wait_for_a_slot_and_makes_no_new_one(ctl, table):
    waiter = ctl.start_without_room("run", "other.example", "--", "echo", "ran")
    ctl("remove", "--force")
    out, errors = waiter.communicate(timeout=PATIENCE)
    assert (waiter.returncode, out, table.exists()) == (125, b"", False)
    assert b"was removed" in errors


def test_run_gives_up_on_a_slot_as_it_does_on_a_permit(ctl):
    job = ("other.example", "--", "echo", "ran")
    line = ctl.fails(75, "run", "-w", "50ms", *job)
    assert "no room for another member" in line and CURE in line
    quiet = ctl.run("run", "-q", "-E", "9", "-w", "50ms", *job)
    assert (quiet.returncode, quiet.stdout, quiet.stderr) == (9, b"", b"")
    assert ctl.counter("full") == 2


def test_wait_that_joining_has_used_up_is_still_a_wait(bare):
    instant = ("-w", "0.000000001")
    bare.create()
    bare.hold(SITE)
    assert "still busy" in bare.fails(75, "run", *instant, SITE, "--", "true")
    assert (bare.counter("timeouts"), bare.counter("refused_busy")) == (1, 0)
    assert bare("run", *instant, "other.example", "--", "echo", "ran") == "ran\n"
    assert "no member has" in bare.fails(75, "members", "--await", "main", *instant)


@pytest.mark.parametrize("number", [signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM,
                                    signal.SIGUSR1, signal.SIGUSR2, signal.SIGALRM])
def test_signal_ends_a_wait_for_a_slot(ctl, number):
    waiter = ctl.start_without_room("run", SITE, "--", "echo", "granted",
                                    preexec_fn=lambda: signal.signal(number, signal.SIG_DFL))
    waiter.send_signal(number)
    assert waiter.communicate(timeout=PATIENCE) == (b"", b"")
    assert waiter.returncode == 128 + number


def test_signal_that_was_blocked_at_the_start_ends_it_too(ctl):
    waiter = ctl.start_without_room(
        "run", SITE, "--", "true",
        preexec_fn=lambda: signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM]))
    waiter.terminate()
    assert waiter.wait(PATIENCE) == 128 + signal.SIGTERM


def test_ignored_signal_does_not_end_a_wait_for_a_slot(ctl):
    waiter = ctl.start_without_room("run", SITE, "--", "echo", "granted",
                                    preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN))
    waiter.send_signal(signal.SIGHUP)
    ctl.holder.stdin.close()
    assert read_line(waiter) == "granted"


def test_awaiting_a_label_waits_for_a_slot_that_is_not_spare(ctl):
    assert CURE in ctl.fails(75, "members", "--await", "sh", "-w", "10ms")
    waiter = ctl.start_without_room("members", "--await-gone", "sh")
    ctl.holder.stdin.close()
    assert waiter.wait(PATIENCE) == 0


def test_operators_commands_work(ctl):
    member = ctl.key(SITE)["holders"][0]["member"]
    ctl.holder.send_signal(signal.SIGSTOP)  # so that it keeps its slot when it is revoked
    for command in ["create --if-missing", "sweep", f"pause {SITE} 1h", f"resume {SITE}",
                    f"delay {SITE} 1h", "rules set a.example limit=2", "rules remove a.example",
                    "rules load -", "value set a b", "value delete a", f"revoke {SITE}",
                    f"revoke --member {member}"]:
        ctl(*command.split(), input=b"* limit=1")
    assert (ctl.counter("revoked"), ctl.counter("full"), labels(ctl)) == (1, 0, ["sh"])


def test_members_in_spare_slots_are_listed_but_use_no_room(ctl):
    take_spare_slots(ctl)
    assert ctl.json("status")["room"]["members"] == {"used": 1, "max": 1}


def test_operator_waits_a_while_for_a_spare_slot(ctl):
    watchers = take_spare_slots(ctl)
    assert CURE in ctl.fails(1, "pause", SITE, "1h")
    operator = ctl.start_without_room("pause", SITE, "1h")
    watchers[0].terminate()
    assert operator.wait(PATIENCE) == 0


def test_flood_behind_a_hung_holder_can_be_cured_and_loses_no_job(bare):
    slots, job_count = 4, 20
    bare("create", "--keys", "10", "--members", str(slots), "--rules", "-", input=b"* limit=1")
    bare.member("hung", "hold " + b"feed".hex())
    jobs = [bare.start("run", "--raw", "feed", "--", "echo", "ran") for _ in range(job_count)]
    until(lambda: (bare.json("status")["waiting"], bare.counter("full")),
          lambda counts: counts == (slots - 1, job_count - (slots - 1)))

    bare("pause", "--raw", "feed", "1h")
    bare("rules", "set", "raw:feed", "limit=2")
    assert bare("revoke", "--raw", "feed") == "revoked 1 permit\n"
    bare("resume", "--raw", "feed")

    assert [job.communicate(timeout=PATIENCE) for job in jobs] == [(b"ran\n", b"")] * job_count
    assert bare.counter("full") == job_count - (slots - 1)
