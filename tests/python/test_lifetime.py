# SPDX-License-Identifier: MIT
"""Closing, garbage collection, forks and exit."""

import gc
import multiprocessing
import os
import pickle
import subprocess
import sys
import threading
import warnings

import pytest
from helpers import PATIENCE, SITE, holders, in_fork, in_thread, until, waiting

import domlock

pytestmark = [pytest.mark.usefixtures("either_way"),
              pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")]


def labels(table):
    return sorted(member.label for member in table.members())


def test_closing_gives_back_permits_and_ends_waits(ours, theirs):
    with ours.acquire("held.example") as permit, theirs.acquire(SITE):
        waiters = [in_thread(ours.acquire, SITE) for _ in range(4)]
        until(lambda: waiting(theirs) == 4)
        ours.close()
        assert theirs.peek("held.example") and not permit.held
        assert all(isinstance(waiter.exception(PATIENCE), domlock.Closed) for waiter in waiters)
        assert labels(theirs) == ["theirs"]
    ours.close()
    for call in ours.status, lambda: ours.acquire(SITE):
        with pytest.raises(domlock.Closed):
            call()


def test_a_kept_exception_does_not_keep_the_member(ours, theirs):
    with theirs.acquire(SITE), pytest.raises(domlock.Timeout) as kept:
        ours.acquire(SITE, timeout=0.001)
    ours.close()
    assert kept.tb and labels(theirs) == ["theirs"]


def test_closing_under_busy_threads_is_safe(ours):
    def work(table, started):
        started.wait()
        with pytest.raises(domlock.Closed):
            while True:
                with table.acquire(SITE):
                    table.status()
                table.set_value("name", "data")

    for _ in range(40):
        table, started = domlock.open(), threading.Barrier(5)
        ours.set_value("name", "")
        workers = [in_thread(work, table, started) for _ in range(4)]
        started.wait()
        until(lambda: ours.get_value("name").data)
        table.close()
        for worker in workers:
            worker.result(PATIENCE)
        assert labels(ours) == ["ours"] and ours.status() == []


@pytest.mark.parametrize("in_cycle", [False, True])
def test_a_forgotten_permit_is_released_with_a_warning(ours, in_cycle):
    garbage = [domlock.open(label="forgetful").acquire(SITE)]
    if in_cycle:
        garbage.append(garbage)
    gc.collect()
    assert holders(ours) == ["forgetful"]
    with pytest.warns(RuntimeWarning, match=f"{SITE}.*garbage-collected"):
        del garbage
        gc.collect()
    assert holders(ours) == [] and labels(ours) == ["ours"]


def test_permits_that_were_given_back_do_not_warn(ours, theirs):
    with warnings.catch_warnings(record=True) as warned:
        warnings.simplefilter("always")
        ours.acquire(SITE).release()
        permit = theirs.acquire(SITE)
        assert ours.try_acquire(SITE) is None
        theirs.close()
        del permit
        gc.collect()
    assert warned == []


def test_a_forked_child_rejoins_and_leaves_its_parents_permit_alone(ours, monkeypatch):
    def child():
        monkeypatch.delenv("DOMLOCK_TABLE")
        assert not permit.held
        with pytest.raises(domlock.Stale):
            permit.release()
        permit.__exit__(None)
        assert ours.try_acquire(SITE) is None
        with ours.acquire("child.example"):
            assert ours.status("child.example")[0].holders[0].member.pid == os.getpid()
            in_fork(lambda: ours.acquire("grandchild.example", 0).release())
        ours.close()

    with ours.acquire(SITE) as permit:
        in_fork(child)
        assert permit.held and labels(ours) == ["ours"]


def test_a_childs_threads_rejoin_as_one_member(ours):
    def child():
        together = threading.Barrier(8)

        def take(number):
            together.wait()
            return ours.acquire(f"site{number}.example")

        permits = [thread.result(PATIENCE) for thread in [in_thread(take, n) for n in range(8)]]
        assert all(permit.held for permit in permits) and len(ours.members()) == 2

    in_fork(child)


def test_forking_while_other_threads_are_in_calls(ours):
    def work():
        while not done.is_set():
            with ours.acquire(SITE):
                ours.status()

    def child():
        ours.acquire(SITE, PATIENCE).release()
        ours.close()

    if "LD_PRELOAD" in os.environ:
        pytest.skip("ASan's allocator can stay locked in the child of a threaded process")
    done = threading.Event()
    workers = [in_thread(work) for _ in range(3)]
    try:
        for _ in range(20):
            in_fork(child)
    finally:
        done.set()
    for worker in workers:
        worker.result(PATIENCE)


def test_a_child_does_not_make_a_second_table(ours, table):
    def child():
        with pytest.raises(domlock.NotFound):
            ours.acquire(SITE)

    table.unlink()
    in_fork(child)
    assert not table.exists()


def test_a_closed_table_stays_closed_in_a_child(ours):
    def child():
        with pytest.raises(domlock.Closed):
            ours.peek(SITE)

    ours.close()
    in_fork(child)


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_multiprocessing_workers_share_the_table(ours, method):
    with ours.acquire(SITE), multiprocessing.get_context(method).Pool(1) as pool:
        assert pool.apply(ours.try_acquire, [SITE]) is None
        with pytest.raises(domlock.Timeout) as raised:
            pool.apply(ours.acquire, [SITE, 0.001])
        assert raised.value.reason is domlock.Reason.BUSY


def member_id(table):
    [member] = [member for member in table.members() if member.pid == os.getpid()]
    return os.getpid(), member.id


def closes_one_copy(pickled):
    one, other = pickle.loads(pickled), pickle.loads(pickled)
    with other.acquire(SITE) as permit:
        with one:
            assert one.try_acquire(SITE) is None
        return permit.held


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_a_pools_worker_joins_once_for_all_its_tasks(ours, method):
    with multiprocessing.get_context(method).Pool(2) as pool:
        joins = set(pool.map(member_id, [ours] * 40, chunksize=1))
        assert len(joins) == len({pid for pid, _ in joins})
        assert pool.apply(closes_one_copy, [pickle.dumps(ours)])


def test_a_pools_worker_joins_a_table_that_was_made_anew(ours):
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply(ours.dump_rules) == "* limit=1\n"
        domlock.remove(force=True)
        with domlock.open(label="ours", rules="* limit=7", max_keys=16) as again:
            assert pool.apply(again.dump_rules) == "* limit=7\n"


def test_exit_is_clean_with_a_permit_held_and_a_thread_waiting(ours):
    program = f"""if True:
        import threading, domlock
        table = domlock.open()
        permit = table.acquire({SITE!r})
        threading.Thread(target=table.acquire, args=[{SITE!r}], daemon=True).start()
        while not table.status()[0].waiting:
            pass
        """
    ended = subprocess.run(
        [sys.executable, "-W", "ignore", "-c", program], stderr=subprocess.PIPE, timeout=PATIENCE)
    assert (ended.returncode, ended.stderr) == (0, b"")
    assert ours.peek(SITE)
