# SPDX-License-Identifier: MIT
"""Partitions inside an ensemble of three, where a server answers clients that it cannot serve."""

import contextlib
import signal
import time
from errno import EAGAIN, ESTALE

import pytest
from ensemble import Ensemble
from peers import CONNECTED, HUNG_SECONDS, until
from zookeeper_server import missing

KEY = "example.com"
SHORT_MS = 3000
MEDIUM_MS = 1000 * (HUNG_SECONDS + 5)


@pytest.fixture
def server():
    """Gives `host` an ensemble in place of its one server."""
    if reason := missing():
        pytest.skip(reason)
    with contextlib.ExitStack() as cleanup:
        yield Ensemble(cleanup)


def holder_and_rival(host, ensemble, holders_server):
    """A holder that knows one server, its permit, and the wait of a host that knows the rest."""
    holder = host(hosts=holders_server.hosts, session_ms=SHORT_MS)
    rival = host(hosts=ensemble.hosts_but(holders_server), session_ms=MEDIUM_MS)
    permit = holder.acquire(KEY).value()
    wait = rival.acquire(KEY)
    ensemble.await_nodes(locks=1, leases=2)
    return holder, permit, wait


def test_holder_on_a_cut_off_leader_is_told_before_another_host_is_granted(host, server):
    leader = server.one("leader")
    holder, permit, wait = holder_and_rival(host, server, leader)

    server.cut_off(leader)

    wait.value()
    assert holder.call("holds", permit).errno() == ESTALE


def test_heartbeat_that_a_follower_has_not_yet_reported_does_not_count(host, server):
    follower = server.one("follower")
    holder, permit, wait = holder_and_rival(host, server, follower)

    def left_seconds():
        return holder.call("holds", permit).answer().number / 1e9

    # The holder is stopped for nearly as long as it can be, and its next heartbeat is the last.
    doubtful_at = time.monotonic() + left_seconds() - 0.2
    holder.process.send_signal(signal.SIGSTOP)
    until(lambda: time.monotonic() > doubtful_at)
    holder.process.send_signal(signal.SIGCONT)
    until(lambda: not 0 < left_seconds() <= 0.2)
    server.cut_off(follower)

    wait.value()
    assert holder.call("holds", permit).errno() == ESTALE


def test_permit_outlasts_a_change_of_leader(host, server):
    leader = server.one("leader")
    holder = host(hosts=server.hosts_but(leader), session_ms=MEDIUM_MS)
    permit = holder.acquire(KEY).value()

    server.cut_off(leader)

    rival = host(hosts=server.hosts_but(leader), session_ms=MEDIUM_MS)
    holder.acquire("other.example").value()
    assert holder.await_state(CONNECTED) == 0
    assert rival.acquire(KEY, 0).errno() == EAGAIN
    holder.release(permit)
