# SPDX-License-Identifier: MIT
"""One permit for several keys."""

import asyncio

import pytest
from helpers import PATIENCE, SITE, holders, in_thread, on_a_loop, until, until_async, waiting

import domlock
from domlock import Address, Ending, Raw, Reason, Scope

DB = Raw("db")


def test_one_permit_holds_every_key_and_gives_all_back(ours, theirs):
    with ours.acquire_all(iter([SITE, DB]), token=True) as permit:
        assert (permit.target, permit.targets) == (SITE, (SITE, DB)) and permit.token
        assert repr(permit) == f"<domlock.Permit for {SITE!r}, {DB!r}>"
        assert holders(theirs, SITE) == holders(theirs, DB) == ["ours"]
    assert theirs.status() == []


def test_a_refusal_names_the_busy_key_and_takes_no_other(ours, theirs):
    with theirs.acquire(DB):
        assert ours.try_acquire_all([SITE, DB]) is None
        for timeout in 0, 0.01:
            with pytest.raises(domlock.Refused, match=r"Raw\(key='db'\) \(busy\)") as raised:
                ours.acquire_all([SITE, DB], timeout)
            assert (raised.value.target, raised.value.scope) == (DB, None)
        assert theirs.peek(SITE)
    with ours.try_acquire_all([SITE, DB], ttl=100) as permit:
        assert 0 < permit.time_left() <= 100


def test_a_waiter_holds_nothing_until_it_can_have_all(ours, theirs):
    with theirs.acquire(DB):
        waiter = in_thread(ours.acquire_all, [SITE, DB])
        until(lambda: waiting(theirs, DB))
        theirs.acquire(SITE, 0).release()
    with waiter.result(PATIENCE):
        assert holders(theirs, SITE) == holders(theirs, DB) == ["ours"]


def test_opposite_orders_do_not_deadlock(ours, theirs):
    def work(table, targets):
        for _ in range(200):
            with table.acquire_all(targets):
                assert holders(table, SITE) == holders(table, DB) != []

    for worker in [in_thread(work, ours, [SITE, DB]), in_thread(work, theirs, [DB, SITE])]:
        worker.result(PATIENCE)


def test_each_target_has_its_own_address(ours):
    ours.set_rule("ip:* limit=1")
    with ours.acquire_all(["a.example", DB, "b.example"], addresses=["127.0.0.2", None, "::1"]):
        assert holders(ours, Address("127.0.0.2")) == holders(ours, Address("::1")) == ["ours"]
        with pytest.raises(domlock.Refused) as raised:
            ours.acquire_all(["c.example", "d.example"], 0, addresses=["127.0.0.3", "::1"])
    assert (raised.value.target, raised.value.scope) == ("d.example", Scope.ADDRESS)


def test_the_permit_says_which_key_was_lost_and_pauses_its_first(ours, theirs):
    lost = theirs.acquire(DB, ttl=0.001)
    permit = ours.acquire_all([SITE, DB], PATIENCE)
    assert (permit.previous, permit.target) == (Ending.EXPIRED, DB)
    permit.release(pause=3600)
    assert ours.peek(SITE).reason is Reason.PAUSED and ours.peek(DB)
    with pytest.raises(domlock.Stale):
        lost.release()


def test_eight_keys_are_the_most(ours):
    keys = [Raw(f"key{number}") for number in range(9)]
    with pytest.raises(domlock.Invalid, match="at most 8 keys, not 9"):
        ours.acquire_all(keys)
    with pytest.raises(domlock.Invalid, match="targets"):
        ours.acquire_all([])
    with pytest.raises(TypeError, match="not one string"):
        ours.acquire_all(SITE)
    assert ours.status() == []
    with ours.acquire_all(keys[:8]):
        assert len(ours.status()) == 8


def test_a_forgotten_permit_gives_every_key_back(ours):
    with pytest.warns(RuntimeWarning, match="garbage-collected"):
        ours.acquire_all([SITE, DB])
    assert ours.status() == []


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("turns", [None, *range(5)])
@on_a_loop
async def test_a_cancel_before_the_grant_or_at_any_turn_after_leaks_no_key(ours, theirs, turns):
    async def work():
        async with ours.acquire_all_async([SITE, DB], addresses=["127.0.0.2", None]):
            await asyncio.Event().wait()

    ours.set_rule("ip:* limit=1")
    with theirs.acquire(DB) as blocker:
        task = asyncio.create_task(work())
        await until_async(lambda: waiting(ours, DB))
        if turns is not None:
            blocker.release()
            until(lambda: all(holders(theirs, key) == ["ours"]  # with the loop standing still
                              for key in (SITE, DB, Address("127.0.0.2"))))
            for _ in range(turns):
                await asyncio.sleep(0)
        task.cancel()
        await asyncio.wait([task])
    assert task.cancelled() and ours.status(scopes=True) == []
