# SPDX-License-Identifier: MIT
"""Costs and charges. No window here that is counted on to hold is shorter than an hour."""

import time

import pytest
from helpers import PATIENCE, SITE, on_a_loop, until, used

import domlock
from domlock import Address, Host, Rate, Raw, Reason, Scope

HOUR, DAY = 3600, 86400


@pytest.fixture
def ours(ours):
    ours.load_rules("* limit=9 rate=10/1h\nraw:llm rate=10/1h\nip:* rate=100/1h")
    return ours


def test_each_way_of_asking_counts_its_cost(ours):
    @on_a_loop
    async def from_tasks():
        (await ours.acquire_async(SITE, cost=64)).release()
        (await ours.acquire_any_async([SITE, SITE], cost=128)).release()
        (await ours.acquire_all_async([SITE, Raw("db")], cost=256)).release()

    ours.set_rule(f"{SITE} rate=1000/1h")
    ours.set_rule("raw:db rate=1000/1h")
    ours.acquire(SITE).release()
    ours.acquire(SITE, cost=2).release()
    ours.try_acquire(SITE, cost=4).release()
    ours.acquire_any([SITE, SITE], cost=8).release()
    ours.acquire_all([SITE, Raw("db")], cost=16).release()
    ours.try_acquire_all([SITE, Raw("db")], cost=32).release()
    from_tasks()
    assert (used(ours), used(ours, Raw("db"))) == (511, 16 + 32 + 256)


@pytest.mark.parametrize("rate, window", [("5/1h,9/1d", HOUR), ("9/1h,5/1d", DAY)])
def test_a_refusal_says_which_window_and_when_enough_is_free(ours, theirs, rate, window):
    ours.set_rule(f"host:{SITE} rate={rate}")
    ours.acquire(SITE, cost=3).release()
    for timeout in 0, 0.01:
        with pytest.raises(domlock.Refused, match=f"host of .*quota for {window} s") as raised:
            theirs.acquire(SITE, timeout, cost=3)
    theirs.acquire(SITE, 0, cost=2).release()
    for answer in raised.value, theirs.peek(SITE):
        assert (answer.reason, answer.scope, answer.window) == (Reason.RESTING, Scope.HOST, window)
        assert window - 600 < answer.retry_after <= window * 13 / 12


def test_status_shows_each_window_and_no_limit_as_none(ours):
    ours.set_rule(f"host:{SITE} rate=1000000000/1d,20/1h")
    ours.acquire(SITE, cost=7).release()
    keys = {key.key: (key.limit, key.rates) for key in ours.status(scopes=True)}
    assert keys == {SITE: (9, (Rate(10, HOUR, 7),)),
                    Host(SITE): (None, (Rate(20, HOUR, 7), Rate(10**9, DAY, 7)))}
    assert ours.describe(SITE).rates == (Rate(max=10, window=HOUR, used=0),)


def test_a_request_waits_until_its_cost_fits(ours):
    ours.set_rule(f"{SITE} rate=3/100ms")
    began_at = time.monotonic()
    ours.acquire(SITE, cost=2).release()
    ours.acquire(SITE, PATIENCE, cost=2).release()
    assert time.monotonic() >= began_at + 0.1


def test_a_charge_counts_against_every_key_and_may_overdraw(ours):
    with ours.acquire_all([SITE, Raw("llm")], cost=2, addresses=["127.0.0.2", None]) as permit:
        permit.charge(0)
        permit.charge(48)
    assert [used(ours, key) for key in (SITE, Raw("llm"), Address("127.0.0.2"))] == [50] * 3
    assert ours.peek(Raw("llm")).window == HOUR


def test_a_charge_goes_only_to_the_target_that_was_granted(ours):
    ours.pause("a.example", HOUR)
    with ours.acquire_any(["a.example", SITE], addresses=["127.0.0.2", "127.0.0.3"]) as permit:
        permit.charge(4)
    keys = "a.example", Address("127.0.0.2"), SITE, Address("127.0.0.3")
    assert [used(ours, key) for key in keys] == [0, 0, 5, 5]


def test_a_charge_counts_after_an_expiry_or_a_release_but_not_a_close(ours, theirs):
    permit = ours.acquire(SITE, ttl=0.001)
    until(lambda: not permit.held)
    permit.charge(2)
    with pytest.raises(domlock.Stale):
        permit.release()
    permit.charge(4)
    ours.close()
    with pytest.raises(domlock.Closed):
        permit.charge(8)
    assert used(theirs) == 7


def test_a_cost_may_be_any_kind_of_integer(ours):
    class Three:
        def __index__(self):
            return 3

    ours.acquire(SITE, cost=Three()).release()
    assert used(ours) == 3


BAD_COSTS = [
    *((cost, domlock.Invalid, "to 1,000,000,000") for cost in (-1, 10**9 + 1, 2**64 + 1)),
    *((cost, TypeError, "must be an int") for cost in (True, False, 1.0, 2.5, "3", None)),
]


@pytest.mark.parametrize("cost, error, cause", [
    *BAD_COSTS, (0, domlock.Invalid, "from 1 to"), (11, domlock.Invalid, "never fits.*10/1h")])
def test_a_bad_cost_takes_nothing(ours, cost, error, cause):
    @on_a_loop
    async def from_a_task():
        await ours.acquire_async(SITE, cost=cost)

    for call in (from_a_task, lambda: ours.try_acquire(SITE, cost=cost),
                 lambda: ours.acquire_all([Raw("llm"), SITE], cost=cost)):
        with pytest.raises(error, match=cause):
            call()
    assert ours.status() == []


@pytest.mark.parametrize("cost, error, cause", BAD_COSTS)
def test_a_bad_charge_adds_nothing(ours, cost, error, cause):
    with ours.acquire(SITE) as permit, pytest.raises(error, match=cause):
        permit.charge(cost)
    assert used(ours) == 1
