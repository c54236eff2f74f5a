# SPDX-License-Identifier: MIT
"""Signals during a wait, and KeyboardInterrupt at every instruction of the binding."""

import asyncio
import contextlib
import itertools
import os
import signal
import sys

import pytest
from helpers import PATIENCE, SITE, holders, in_thread, until, until_async, waiting

import domlock

pytestmark = pytest.mark.usefixtures("either_way")

PACKAGE = os.path.dirname(domlock.__file__)


@contextlib.contextmanager
def signalled_while_waiting(table, handler):
    def send():
        until(lambda: waiting(table) == 1)
        os.kill(os.getpid(), signal.SIGINT)

    previous = signal.signal(signal.SIGINT, handler)
    sender = in_thread(send)
    try:
        yield
    finally:
        sender.result(PATIENCE)
        signal.signal(signal.SIGINT, previous)


def test_ctrl_c_ends_a_wait(ours, theirs):
    with theirs.acquire(SITE):
        with signalled_while_waiting(theirs, signal.default_int_handler):
            with pytest.raises(KeyboardInterrupt):
                ours.acquire(SITE)
        assert waiting(ours) == 0
    assert ours.peek(SITE)


def test_ctrl_c_just_after_the_grant_gives_the_permit_back(ours, theirs):
    def handler(*_):
        blocker.release()
        until(lambda: holders(theirs) == ["ours"])
        raise KeyboardInterrupt

    blocker = theirs.acquire(SITE)
    with signalled_while_waiting(theirs, handler), pytest.raises(KeyboardInterrupt) as kept:
        ours.acquire(SITE)
    assert kept.tb and holders(ours) == []


def test_a_wait_keeps_its_place_while_a_handler_runs(ours, theirs):
    def handler(*_):
        later.append(in_thread(ours.acquire, SITE))
        until(lambda: waiting(theirs) == 2)
        blocker.release()

    blocker, later = theirs.acquire(SITE), []
    with signalled_while_waiting(theirs, handler), ours.acquire(SITE, PATIENCE):
        assert not later[0].done()
    later[0].result(PATIENCE).release()


def test_a_handler_may_close_the_table_that_its_thread_waits_on(ours, theirs):
    with theirs.acquire(SITE), signalled_while_waiting(theirs, lambda *_: ours.close()):
        with pytest.raises(domlock.Closed):
            ours.acquire(SITE)
    assert len(theirs.members()) == 1


class Interrupter:
    """Raises KeyboardInterrupt before the package's nth instruction, in a `with` block."""

    def __init__(self, nth, applies=lambda frame: True):
        self.left = nth
        self.applies = applies

    def __enter__(self):
        sys._getframe().f_trace_opcodes = True  # Python 3.12 needs one such frame beforehand
        sys.settrace(self.trace)
        return self

    def __exit__(self, raised, *_):
        sys.settrace(None)
        assert self.fired == (raised is KeyboardInterrupt), "the interrupt was swallowed"
        return self.fired

    @property
    def fired(self):
        return self.left < 0

    def trace(self, frame, event, _):
        if not frame.f_code.co_filename.startswith(PACKAGE):
            return None
        frame.f_trace_opcodes = True
        if event == "opcode" and self.applies(frame):
            self.left -= 1
            if self.fired:
                raise KeyboardInterrupt
        return self.trace


def interrupt_everywhere(action, after_each, applies=lambda frame: True):
    for nth in itertools.count():
        with Interrupter(nth, applies) as interrupter:
            action()
        after_each()
        if not interrupter.fired:
            assert nth > 50
            return


def assert_nothing_held(table):
    [key] = table.status(SITE)
    assert (key.holders, key.waiting) == ((), 0)


@pytest.mark.filterwarnings("ignore:the permit for")
@pytest.mark.parametrize("pause", [0, 3600], ids=["free", "waited for"])
def test_an_interrupt_anywhere_in_a_with_block_leaks_nothing(ours, pause):
    def take():
        with ours.acquire(SITE):
            pass

    def resume_once_in_line(frame):
        if frame.f_code.co_name == "wait" and waiting(ours):
            ours.resume(SITE)
        return True

    def after_each():
        assert_nothing_held(ours)
        ours.pause(SITE, pause)

    interrupt_everywhere(take, after_each, resume_once_in_line)


@pytest.mark.filterwarnings("ignore:the permit for")
@pytest.mark.parametrize("pause", [0, 3600], ids=["free", "waited for"])
def test_an_interrupt_anywhere_leaks_none_of_several_keys(ours, pause):
    def take():
        with ours.acquire_all([SITE, last], cost=2, addresses=["127.0.0.2", None]) as permit:
            permit.charge(3)

    def resume_once_in_line(frame):
        if frame.f_code.co_name == "wait" and waiting(ours, last):
            ours.resume(last)
        return True

    def after_each():
        assert not any(key.holders or key.waiting for key in ours.status(scopes=True))
        ours.pause(last, pause)

    last = domlock.Raw("db")
    ours.load_rules("* limit=1\nip:* limit=1 rate=1000000/1h\ntotal:* limit=1")
    interrupt_everywhere(take, after_each, resume_once_in_line)


def test_an_interrupt_anywhere_in_collecting_loses_no_result(ours, theirs):
    """The loop is run again after each, as asyncio.run() does to wind its tasks up."""
    def start():
        with theirs.acquire(SITE):
            tasks.append(loop.create_task(ours.acquire_async(SITE)))
            loop.run_until_complete(until_async(lambda: waiting(theirs)))

    def after_each():
        loop.run_until_complete(asyncio.wait_for(tasks.pop(), PATIENCE)).release()
        assert_nothing_held(ours)
        start()

    with contextlib.closing(asyncio.new_event_loop()) as loop:
        tasks = []
        start()
        interrupt_everywhere(
            lambda: loop.run_until_complete(asyncio.wait(tasks, timeout=PATIENCE)), after_each,
            lambda frame: frame.f_code.co_name in ("collect", "_deliver", "_wake"))
        loop.run_until_complete(tasks.pop()).release()


def test_an_interrupt_inside_a_listing_is_not_swallowed(ours):
    with ours.acquire(SITE), ours.acquire("other.example"):
        interrupt_everywhere(
            ours.status, lambda: None, lambda frame: frame.f_code.co_name == "read_key")
