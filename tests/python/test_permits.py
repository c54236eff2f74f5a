# SPDX-License-Identifier: MIT
"""Acquiring and releasing from threads."""

import copy
import errno
import math
import os
import pickle
import subprocess
import sys

import pytest
from helpers import PATIENCE, SITE, holders, in_thread, until, waiting

import domlock
from domlock import Ending, Group, Raw, Reason

pytestmark = pytest.mark.usefixtures("either_way")


def test_a_with_block_holds_the_permit_of_the_whole_site(ours, theirs):
    with ours.acquire("https://WWW.Example.com/page", timeout=30) as permit:
        assert permit.held and permit.time_left() is None and permit.token is None
        assert theirs.try_acquire("cdn.example.com") is None
    assert not permit.held
    theirs.try_acquire(SITE).release()


def test_a_block_that_raises_gives_its_permit_back(ours):
    with pytest.raises(KeyError), ours.acquire(SITE):
        raise KeyError
    assert holders(ours) == []


def test_a_waiter_lets_other_threads_run_and_gets_the_permit(ours, theirs):
    with theirs.acquire(SITE):
        waiter = in_thread(ours.acquire, SITE)
        until(lambda: waiting(ours) == 1)
    with waiter.result(PATIENCE) as permit:
        assert permit.waited > 0 and holders(ours) == ["ours"]


def test_threads_keep_to_the_limit(ours):
    ours.set_rule(f"{SITE} limit=3")
    inside = set()

    def work(number):
        most = 0
        for _ in range(100):
            with ours.acquire(SITE):
                inside.add(number)
                os.sched_yield()
                most = max(most, len(inside))
                inside.remove(number)
        return most

    workers = [in_thread(work, number) for number in range(16)]
    assert max(worker.result(PATIENCE) for worker in workers) <= 3
    assert ours.status() == []


def test_a_timeout_is_a_timeout_error_and_leaves_the_line(ours, theirs):
    with theirs.acquire(SITE):
        with pytest.raises(TimeoutError) as raised:
            ours.acquire(SITE, timeout=0.06)
        assert isinstance(raised.value, domlock.Timeout) and raised.value.reason is Reason.BUSY
        assert waiting(ours) == 0


@pytest.mark.parametrize("rule, pause, reason, retry_after", [
    ("limit=1 gap=1h", 0, Reason.RESTING, 3600),
    ("limit=1 interval=1h", 0, Reason.RESTING, 3600),
    ("limit=1", 7200, Reason.PAUSED, 7200),
])
def test_a_refusal_and_a_look_say_why_and_for_how_long(ours, rule, pause, reason, retry_after):
    ours.set_rule(f"{SITE} {rule}")
    assert ours.peek(SITE)
    ours.acquire(SITE).release(pause=pause)
    with pytest.raises(domlock.Refused) as raised:
        ours.acquire(SITE, timeout=0)
    assert raised.value.errno == errno.EAGAIN and not ours.peek(SITE)
    for answer in raised.value, pickle.loads(pickle.dumps(raised.value)), ours.peek(SITE):
        assert answer.reason is reason
        assert retry_after - 600 < answer.retry_after <= retry_after + 1


def test_a_pause_that_finds_no_room_still_releases(table):
    with domlock.open(rules=f"{SITE} group=old", max_keys=2) as ours, ours.acquire(SITE) as permit:
        with pytest.raises(domlock.Full):
            for number in range(100):
                ours.pause(f"{number}.example", 3600)
        ours.remove_rule(SITE)
        with pytest.raises(domlock.Full):
            permit.release(pause=60)
    assert not permit.held


def test_a_blocked_site_has_no_retry_time(ours):
    ours.set_rule(f"{SITE} limit=0")
    assert ours.peek(SITE) == domlock.Readiness(Reason.BLOCKED, None)


def test_any_of_takes_the_free_target(ours, theirs):
    with theirs.acquire("a.example"), ours.acquire_any(iter(["a.example", Raw("b")])) as permit:
        assert (permit.index, permit.target) == (1, Raw("b"))


def test_any_of_waits_for_the_first_to_be_freed(ours, theirs):
    with theirs.acquire("a.example"):
        with theirs.acquire("b.example"):
            waiter = in_thread(ours.acquire_any, ["a.example", "b.example"])
            until(lambda: waiting(ours, "b.example"))
        with waiter.result(PATIENCE) as permit:
            assert permit.target == "b.example"


def test_raw_keys_are_any_bytes_and_apart_from_sites(ours):
    with ours.acquire(SITE), ours.acquire(Raw(SITE), 0), ours.acquire(Raw(b"a\0\xff"), 0):
        assert not ours.peek(Raw(SITE.encode())) and ours.peek(Raw(b"a\0\xfe"))
        assert {key.key for key in ours.status()} == {SITE, Raw(SITE.encode()), Raw(b"a\0\xff")}


def test_a_group_is_a_target(ours):
    ours.load_rules("a.example group=cdn limit=1")
    with ours.acquire(Group("cdn")):
        assert not ours.peek("a.example")
        assert [key.key for key in ours.status()] == [Group("cdn")]


def test_a_block_that_outlives_its_permit_says_so(ours, theirs):
    with pytest.raises(domlock.Stale), ours.acquire(SITE, ttl=0.01, token=True) as first:
        second = theirs.acquire(SITE, PATIENCE, token=True)
    with second:
        assert second.previous is Ending.EXPIRED and second.token > first.token
        assert not first.held and holders(ours) == ["theirs"]


def test_a_lost_permit_does_not_hide_the_blocks_own_error(ours):
    with pytest.raises(KeyError), ours.acquire(SITE, ttl=0.001) as permit:
        until(lambda: not permit.held)
        raise KeyError


def test_renewing_moves_the_expiry(ours):
    with ours.acquire(SITE, ttl=100) as permit:
        assert permit.time_left() <= 100
        permit.renew(1000)
        assert 100 < permit.time_left() <= 1000


def test_a_second_release_is_stale_and_touches_nobody(ours, theirs):
    with ours.acquire(SITE) as permit:
        permit.release()
    with theirs.acquire(SITE):
        with pytest.raises(domlock.Stale):
            permit.release()
        assert holders(ours) == ["theirs"]


def test_a_killed_process_hands_its_permit_on(ours, spawn):
    holder = spawn(
        sys.executable, "-c",
        f"import domlock; p = domlock.open().acquire({SITE!r}); print(flush=True); input()",
        stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    holder.stdout.readline()
    waiter = in_thread(ours.acquire, SITE)
    until(lambda: waiting(ours) == 1)
    holder.kill()
    with waiter.result(PATIENCE) as permit:
        assert permit.previous is Ending.DIED


@pytest.mark.parametrize("target", ["", "http://", "a\0b.example", "\udcff.example", Raw(b"")])
def test_a_bad_target_is_a_value_error(ours, target):
    with pytest.raises(domlock.Invalid) as raised:
        ours.acquire(target)
    assert isinstance(raised.value, ValueError) and raised.value.errno == errno.EINVAL


@pytest.mark.parametrize("name, value", [
    ("timeout", -1), ("timeout", math.nan), ("ttl", 0), ("ttl", -0.5)])
def test_a_bad_time_is_refused_by_name(ours, name, value):
    with pytest.raises(domlock.Invalid, match=name):
        ours.acquire(SITE, **{name: value})


@pytest.mark.parametrize("timeout", [math.inf, 2**64 / 1e9, 10**400])
def test_a_huge_timeout_waits(ours, theirs, timeout):
    with theirs.acquire(SITE):
        waiter = in_thread(ours.acquire, SITE, timeout)
        until(lambda: waiting(ours) == 1)
    waiter.result(PATIENCE).release()


def test_a_tiny_ttl_is_not_taken_for_none(ours):
    with pytest.raises(domlock.Stale), ours.acquire(SITE, ttl=1e-12) as permit:
        until(lambda: not permit.held)


def test_mistaken_types_are_refused(ours):
    with pytest.raises(TypeError, match="not bytes"):
        ours.acquire(b"example.com")
    with pytest.raises(TypeError, match="not one string"):
        ours.acquire_any(SITE)
    with pytest.raises(TypeError):
        ours.acquire(Raw(5))
    with ours.acquire(SITE) as permit, pytest.raises(TypeError, match="cannot be copied"):
        copy.copy(permit)
