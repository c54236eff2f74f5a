# SPDX-License-Identifier: MIT
"""Waiting for a member slot, which the main thread does in slices and any other in one call."""

import json
import os
import pickle
import signal
import subprocess
import time

import pytest
from helpers import PATIENCE, in_thread, until

import domlock


@pytest.fixture
def occupant(table):
    with domlock.open(max_members=1, max_keys=16, slot_timeout=0.01) as opened:
        yield opened


@pytest.fixture
def once_waiting(build, occupant):
    """Does something in another thread, once the main one has been through a slice."""
    def times_full():
        printed = subprocess.check_output([build / "tools/domlockctl", "status", "--json"])
        return json.loads(printed)["counters"]["full"]

    def start(action):
        started.append(in_thread(lambda: until(lambda: times_full() > 1) and action()))

    started = []
    yield start
    for thread in started:
        thread.result(PATIENCE)


@pytest.mark.parametrize("run", [lambda call: call(), lambda call: in_thread(call).result()],
                         ids=["main thread", "another thread"])
def test_the_wait_runs_out_no_sooner_than_asked(occupant, run):
    began_at = time.monotonic()
    with pytest.raises(domlock.Timeout, match="member") as raised:
        run(lambda: domlock.open(slot_timeout=0.12))
    assert time.monotonic() >= began_at + 0.12 and raised.value.reason is domlock.Reason.FULL


@pytest.mark.parametrize("timeout", [None, PATIENCE, 10**400], ids=["for ever", "finite", "huge"])
def test_a_slot_that_comes_free_is_taken(occupant, once_waiting, timeout):
    once_waiting(occupant.close)
    with domlock.open(label="next", slot_timeout=timeout) as opened:
        assert [member.label for member in opened.members()] == ["next"]


def test_ctrl_c_ends_the_wait(occupant, once_waiting):
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        once_waiting(lambda: os.kill(os.getpid(), signal.SIGINT))
        with pytest.raises(KeyboardInterrupt):
            domlock.open(slot_timeout=None)
    finally:
        signal.signal(signal.SIGINT, previous)
    assert len(occupant.members()) == 1


def test_a_table_removed_under_the_wait_is_not_made_anew(table, once_waiting):
    once_waiting(lambda: domlock.remove(force=True))
    with pytest.raises(domlock.Removed):
        domlock.open(slot_timeout=None)
    assert not table.exists()


def test_a_copy_waits_likewise_when_it_joins(occupant):
    with pytest.raises(domlock.Timeout):
        pickle.loads(pickle.dumps(occupant)).members()
