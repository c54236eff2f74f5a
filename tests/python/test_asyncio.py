# SPDX-License-Identifier: MIT
"""Acquiring from asyncio tasks."""

import asyncio
import gc
import os

import pytest
from helpers import (
    PATIENCE, SITE, holders, in_fork, in_thread, on_a_loop, until, until_async, waiting,
)

import domlock


async def in_line(table, target=SITE):
    before = waiting(table, target)
    task = asyncio.create_task(table.acquire_async(target))
    await until_async(lambda: waiting(table, target) > before)
    return task


def count(kind):
    return len(os.listdir(f"/proc/self/{kind}"))


@on_a_loop
async def test_many_tasks_wait_in_order_with_no_thread_or_descriptor_each(ours, theirs):
    async def work(number):
        async with ours.acquire_async(SITE):
            order.append(number)
            await asyncio.sleep(0)
            assert order[-1] == number

    order = []
    with theirs.acquire(SITE):
        tasks = [asyncio.create_task(work(0))]
        await until_async(lambda: waiting(theirs) == 1)
        threads, descriptors = count("task"), count("fd")
        tasks += [asyncio.create_task(work(number)) for number in range(1, 300)]
        await until_async(lambda: waiting(theirs) == 300)
        assert count("task") <= threads and count("fd") <= descriptors
    await asyncio.gather(*tasks)
    assert order == list(range(300)) and count("fd") < descriptors


@on_a_loop
async def test_tries_timeouts_and_bad_targets_raise(ours, theirs):
    with theirs.acquire(SITE):
        for timeout, error in (0, domlock.Refused), (0.01, domlock.Timeout):
            with pytest.raises(error) as raised:
                await ours.acquire_async(SITE, timeout)
            assert raised.type is error and raised.value.reason is domlock.Reason.BUSY
    with pytest.raises(domlock.Invalid):
        await ours.acquire_async("")


@on_a_loop
async def test_any_of_waits_for_the_first_to_be_freed(ours, theirs):
    with theirs.acquire("a.example"):
        with theirs.acquire("b.example"):
            task = asyncio.create_task(ours.acquire_any_async(["a.example", "b.example"], ttl=99))
            await until_async(lambda: waiting(theirs, "b.example"))
        with await task as permit:
            assert permit.target == "b.example" and permit.time_left() <= 99


@on_a_loop
async def test_a_cancelled_task_leaves_the_line(ours, theirs):
    with theirs.acquire(SITE):
        first, second = await in_line(ours), await in_line(ours)
        first.cancel()
        await asyncio.wait([first])
        assert first.cancelled() and waiting(ours) == 1
    (await second).release()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("turns", range(5))
@on_a_loop
async def test_a_cancel_at_any_turn_of_the_loop_after_the_grant_leaks_nothing(ours, theirs, turns):
    async def work():
        async with ours.acquire_async(SITE):
            await asyncio.Event().wait()

    with theirs.acquire(SITE):
        task = asyncio.create_task(work())
        await until_async(lambda: waiting(ours))
    until(lambda: holders(theirs) == ["ours"])  # with the loop standing still
    for _ in range(turns):
        await asyncio.sleep(0)
    task.cancel()
    await asyncio.wait([task])
    assert task.cancelled() and ours.status() == []


@on_a_loop
async def test_a_task_that_nobody_refers_to_goes_on_waiting(ours, theirs):
    async def work():
        async with ours.acquire_async(SITE):
            done.set()

    done = asyncio.Event()
    with theirs.acquire(SITE):
        asyncio.create_task(work())
        await until_async(lambda: waiting(ours))
        gc.collect()
    await done.wait()


@on_a_loop
async def test_closing_from_another_thread_ends_waits(ours, theirs):
    with theirs.acquire(SITE):
        tasks = [await in_line(ours) for _ in range(3)]
        in_thread(ours.close)
        for task in tasks:
            with pytest.raises(domlock.Closed):
                await task


@pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")
@on_a_loop
async def test_a_forked_child_has_its_own_loop_and_spares_its_parents(ours, theirs):
    async def wait_in_child():
        ours.pause("child.example", 0.01)
        (await ours.acquire_async("child.example")).release()

    def child():
        task.get_coro().close()  # as the garbage collector would
        asyncio.run(wait_in_child())

    with theirs.acquire(SITE):
        task = await in_line(ours)
        in_fork(child)
    (await task).release()


def test_loops_and_plain_threads_share_one_table(ours):
    inside = []

    async def task():
        for _ in range(10):
            async with ours.acquire_async(SITE):
                inside.append(None)
                await asyncio.sleep(0)
                assert len(inside) == 1
                inside.pop()

    async def tasks():
        await asyncio.gather(*(task() for _ in range(10)))

    def plain():
        for _ in range(100):
            with ours.acquire(SITE):
                assert not inside

    for thread in [in_thread(asyncio.run, tasks()) for _ in range(4)] + [in_thread(plain)]:
        thread.result(PATIENCE)
    assert ours.status() == []


def test_the_task_of_a_closed_loop_leaves_the_line_once_collected(ours, theirs):
    loop = asyncio.new_event_loop()
    with theirs.acquire(SITE):
        loop.run_until_complete(in_line(ours))
        loop.close()
        gc.collect()
        assert waiting(ours) == 0


def test_a_permit_won_for_a_closed_loop_goes_to_the_next_in_line(ours, theirs):
    async def take():
        (await ours.acquire_async(SITE, PATIENCE)).release()

    loop = asyncio.new_event_loop()
    with theirs.acquire(SITE):
        stranded = loop.run_until_complete(in_line(ours))
        loop.close()
    asyncio.run(take())
    assert not stranded.done()
