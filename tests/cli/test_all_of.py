# SPDX-License-Identifier: MIT
"""run --and: one permit for several keys."""

import pytest
from driver import PATIENCE, read_line, until

BOTH = ["a.example", "--and", "raw:db"]


def held(ctl):
    return {key["key"] for key in ctl.json("status")["keys"] if key["holders"]}


def test_permit_holds_every_key_until_the_command_ends(ctl):
    holder = ctl.hold(*BOTH, "--and", "https://www.b.example/")
    assert held(ctl) == {"a.example", "db", "b.example"}
    holder.stdin.close()
    assert holder.wait(PATIENCE) == 0
    assert held(ctl) == set()


@pytest.mark.parametrize("patience, state", [(["-n"], "busy"), (["-w", "10ms"], "still busy")])
@pytest.mark.parametrize("busy", ["a.example", "raw:db"])
def test_refusal_names_the_key_that_is_busy(ctl, busy, patience, state):
    ctl.hold(busy)
    assert f"no permit: {busy} is {state};" in ctl.fails(75, "run", *patience, *BOTH, "--", "true")


def test_waiter_holds_nothing_and_runs_once_all_are_free(ctl):
    holder = ctl.hold("raw:db")
    waiter = ctl.queue(*BOTH)
    ctl("run", "-n", "a.example", "--", "true")
    holder.kill()
    assert read_line(waiter) == "granted"


def test_signal_ends_the_wait(ctl):
    ctl.hold("raw:db")
    waiter = ctl.queue(*BOTH)
    waiter.terminate()
    assert waiter.wait(PATIENCE) == 143
    assert (held(ctl), ctl.json("status")["waiting"]) == ({"db"}, 0)


def test_jobs_that_name_keys_in_opposite_orders_all_run_and_never_overlap(ctl, tmp_path):
    alone = ["--", "sh", "-c", 'mkdir "$0" && rmdir "$0"', tmp_path / "busy"]
    jobs = [ctl.start("run", *words, *alone) for words in [BOTH, BOTH[::-1]] * 8]
    assert [job.wait(PATIENCE) for job in jobs] == [0] * len(jobs)


@pytest.mark.parametrize("key", ["a.example", "raw:db"])
def test_revoking_either_key_ends_the_command_and_frees_both(ctl, key):
    holder = ctl.hold(*BOTH)
    assert ctl("revoke", key) == "revoked 1 permit\n"
    assert held(ctl) == set()
    assert holder.wait(PATIENCE) == 143
    assert b"the permit for a.example and raw:db was revoked" in holder.stderr.read()


def test_revoking_the_member_counts_one_permit(ctl):
    holder = ctl.hold(*BOTH)
    member = ctl.key("raw:db")["holders"][0]["member"]
    assert ctl("revoke", "--member", str(member)) == "revoked 1 permit\n"
    assert holder.wait(PATIENCE) == 143


def test_expiry_ends_the_command(ctl):
    assert "expired" in ctl.says(143, "run", "--ttl", "50ms", *BOTH, "--", "sleep", "1000")
    assert held(ctl) == set()


def test_killed_holder_frees_every_key(ctl):
    holder = ctl.hold(*BOTH)
    waiters = [ctl.queue(key) for key in ("a.example", "raw:db")]
    holder.kill()
    assert [read_line(waiter) for waiter in waiters] == ["granted"] * 2


def test_command_gets_the_first_key_and_a_token_that_rises_for_each_key(ctl):
    def told(*words):
        key, token = ctl("run", *words, "--", "printenv", "DOMLOCK_KEY", "DOMLOCK_TOKEN").split()
        return key, int(token)

    keys, tokens = zip(told("raw:db"), told("raw:db"), told(*BOTH), told("raw:db"))
    assert keys == ("raw:db", "raw:db", "a.example", "raw:db")
    assert list(tokens) == sorted(set(tokens))


def test_raw_option_applies_to_every_target(ctl):
    ctl.hold("--and", "raw:b", "--raw", "a")
    assert {(key["kind"], key["key"]) for key in ctl.json("status")["keys"]} == {
        ("raw", "a"), ("raw", "raw:b")}


def test_eight_targets_fit_and_a_key_named_twice_is_taken_once(ctl):
    holder = ctl.hold("0.example", *(f"--and={number}.example" for number in range(1, 8)))
    assert len(held(ctl)) == 8
    holder.kill()
    until(lambda: not held(ctl))
    ctl("run", "-n", "a.example", "--and", "www.a.example", "--", "true")


def test_permit_waits_for_a_lease_for_each_key(bare):
    bare("create", "--keys", "10", "--leases", "2")
    holder = bare.hold("other.example")
    assert "--leases" in bare.fails(125, "run", *BOTH, "--", "true")
    waiter = bare.start_without_room("run", "--wait-for-room", *BOTH, "--", "echo", "granted")
    holder.stdin.close()
    assert read_line(waiter) == "granted"


def test_bad_further_target_is_bad_usage(ctl):
    assert "--and: " in ctl.fails(64, "run", "a.example", "--and", "http://", "--", "true")
    assert ctl.counter("grants") == 0
