# SPDX-License-Identifier: MIT
"""Turns, priorities and waiting for room.

A priority is a head start of 4 s a step, so a request passes another only if it arrives within
that time. Where they can, the tests set high against low, which allows 8 s.
"""

import asyncio
import pickle
from concurrent.futures import FIRST_COMPLETED, wait
from functools import partial

import pytest
from helpers import PATIENCE, SITE, in_thread, until, until_async, waiting

import domlock
from domlock import Reason

WAITING_CALLS = {
    "acquire": lambda table, **terms: table.acquire(SITE, **terms),
    "acquire_any": lambda table, **terms: table.acquire_any([SITE], **terms),
    "acquire_async": lambda table, **terms: asyncio.run(table.acquire_async(SITE, **terms)),
    "acquire_any_async":
        lambda table, **terms: asyncio.run(table.acquire_any_async([SITE], **terms)),
}


@pytest.fixture(params=WAITING_CALLS)
def acquire(request):
    """Each of the calls that can wait, as a function that blocks for a permit for SITE."""
    return WAITING_CALLS[request.param]


@pytest.fixture
def assert_passes(ours):
    """Puts two calls in line for SITE, and checks that the later one is served first."""
    def check(*, earlier, later):
        with ours.acquire(SITE):
            passed = in_thread(earlier)
            until(lambda: waiting(ours) == 1)
            passing = in_thread(later)
            until(lambda: waiting(ours) == 2)
        assert wait([passed, passing], PATIENCE, FIRST_COMPLETED).done == {passing}
        passing.result().release()
        passed.result(PATIENCE).release()

    return check


@pytest.fixture
def low(ours):
    with domlock.open(priority="low") as opened:
        yield opened


@pytest.fixture
def high(ours):
    with domlock.open(priority="high") as opened:
        yield opened


@pytest.fixture
def cramped(table):
    """A member of a table that has room for one permit."""
    with domlock.open(max_leases=1, max_keys=16) as opened:
        yield opened


def test_one_request_behind_another_members_300_is_served_first_or_second(ours, theirs):
    async def visit(table):
        async with table.acquire_async(SITE):
            served.append(table)

    async def crowd():
        with ours.acquire(SITE):
            tasks = [asyncio.create_task(visit(table)) for table in [theirs] * 300 + [ours]]
            await until_async(lambda: waiting(ours) == 301)
        await asyncio.gather(*tasks)

    served = []
    asyncio.run(crowd())
    assert served.index(ours) <= 1


def test_a_high_request_passes_an_earlier_normal_one(ours, theirs, assert_passes):
    assert_passes(earlier=partial(theirs.acquire, SITE),
                  later=partial(ours.acquire, SITE, priority="high"))


def test_priorities_order_one_members_requests_too(ours, acquire, assert_passes):
    assert_passes(earlier=partial(acquire, ours, priority="low"),
                  later=partial(acquire, ours, priority="high"))


def test_a_request_has_its_members_priority(low, high, assert_passes):
    assert_passes(earlier=partial(low.acquire, SITE), later=partial(high.acquire, SITE))


def test_a_request_overrides_its_members_priority(low, high, assert_passes):
    assert_passes(earlier=partial(high.acquire, SITE, priority="low"),
                  later=partial(low.acquire, SITE, priority="high"))


def test_normal_is_an_override_like_the_others(high, assert_passes):
    assert_passes(earlier=partial(high.acquire, SITE, priority="normal"),
                  later=partial(high.acquire, SITE))


def test_a_table_that_joins_again_keeps_its_priority(low, high, assert_passes):
    with pickle.loads(pickle.dumps(low)) as slow, pickle.loads(pickle.dumps(high)) as quick:
        assert_passes(earlier=partial(slow.acquire, SITE), later=partial(quick.acquire, SITE))


@pytest.mark.parametrize("priority", ["urgent", "HIGH", "", 0, 3, ["high"]], ids=repr)
def test_a_bad_priority_is_refused_with_the_choices(ours, priority):
    calls = [domlock.open, partial(ours.try_acquire, SITE)]
    for call in calls + [partial(acquire, ours) for acquire in WAITING_CALLS.values()]:
        with pytest.raises(domlock.Invalid, match="priority must be 'low', 'normal' or 'high'"):
            call(priority=priority)


@pytest.mark.parametrize("terms", [{}, {"timeout": 0, "wait_for_room": True}], ids=repr)
def test_a_request_that_will_not_wait_for_room_fails_at_once(cramped, acquire, terms):
    with cramped.acquire("other.example"), pytest.raises(domlock.Full):
        acquire(cramped, **terms)


def test_a_wait_for_room_that_runs_out_says_so(cramped, acquire):
    with cramped.acquire("other.example"), pytest.raises(domlock.Timeout) as raised:
        acquire(cramped, timeout=0.01, wait_for_room=True)
    assert raised.value.reason is Reason.FULL


def test_a_request_that_waits_for_room_gets_it(cramped, acquire):
    with domlock.open() as other, other.acquire("other.example"):
        waiter = in_thread(partial(acquire, cramped, wait_for_room=True))
        until(lambda: waiting(other) == 1 or waiter.done())
        assert not waiter.done()
    with waiter.result(PATIENCE) as permit:
        assert permit.held


def test_a_reason_from_a_later_library_reads_as_busy():
    assert Reason(len(Reason)) is Reason.BUSY
