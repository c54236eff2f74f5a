# SPDX-License-Identifier: MIT
"""Lost replies, broken networks, kills and restarts."""

import signal
from errno import EAGAIN, ECANCELED, EHOSTUNREACH, ESTALE

import pytest
from peers import CONNECTED, HUNG_SECONDS, IN_DOUBT, LOST
from proxy import CREATE, DELETE, GET_CHILDREN
from zookeeper_server import reserve_port

KEY = "example.com"
SHORT_MS = 2000
# The client pauses for a sixtieth of this between connections. It still outlasts a hung test.
MEDIUM_MS = 1000 * (HUNG_SECONDS + 5)


@pytest.mark.parametrize("operation, text, reaches_server", [
    pytest.param(CREATE, b"-lock-", True, id="reply to the lock's create"),
    pytest.param(CREATE, b"-lease-", True, id="reply to the lease's create"),
    pytest.param(CREATE, b"-lease-", False, id="the lease's create"),
    pytest.param(GET_CHILDREN, b"/leases", True, id="the listing"),
    pytest.param(DELETE, b"-lock-", False, id="the lock's delete"),
])
def test_acquire_survives_a_lost_message_and_leaves_no_orphan(
        operation, text, reaches_server, proxy, host, server):
    member = host(hosts=proxy.hosts, session_ms=MEDIUM_MS)
    cut = proxy.cut(operation, text, reaches_server)

    permit = member.acquire(KEY).value()

    assert cut.wait(HUNG_SECONDS)
    server.await_nodes(locks=0, leases=1)
    member.release(permit)
    server.await_nodes(locks=0, leases=0)


@pytest.mark.parametrize("reaches_server", [True, False], ids=["reply", "request"])
def test_release_survives_a_lost_message(reaches_server, proxy, host, server):
    member = host(hosts=proxy.hosts, session_ms=MEDIUM_MS)
    permit = member.acquire(KEY).value()
    cut = proxy.cut(DELETE, b"-lease-", reaches_server)

    member.release(permit)

    assert cut.wait(HUNG_SECONDS)
    member.acquire(KEY).value()
    server.await_nodes(locks=0, leases=1)


def test_node_of_a_caller_that_has_left_goes_when_the_network_is_back(proxy, host, server):
    member = host(hosts=proxy.hosts, session_ms=MEDIUM_MS)
    cut = proxy.cut(CREATE, b"-lease-", then_silence=True)
    wait = member.acquire(KEY)
    assert cut.wait(HUNG_SECONDS)

    member.call("shutdown").value()
    assert wait.errno() == ECANCELED
    assert member.local_holders(KEY) == 0
    server.await_nodes(locks=1, leases=1)

    proxy.heal()
    server.await_nodes(locks=0, leases=0)
    assert member.await_state(CONNECTED) == 0


def test_holder_in_doubt_keeps_its_permit_if_the_network_is_back_in_time(proxy, host):
    member = host(hosts=proxy.hosts, session_ms=MEDIUM_MS)
    permit = member.acquire(KEY).value()

    proxy.cut(CREATE, b"other.example", reaches_server=False, then_silence=True)
    other = member.acquire("other.example")
    member.await_state(IN_DOUBT)
    assert 0 < member.call("holds", permit).value() <= MEDIUM_MS * 1e6 * 2 / 3

    proxy.heal()
    assert member.await_state(CONNECTED) == 0
    other.value()
    assert host().acquire(KEY, 0).errno() == EAGAIN
    member.release(permit)


def test_holder_that_is_cut_off_is_told_before_another_host_is_granted(proxy, host, server):
    holder, other = host(hosts=proxy.hosts, session_ms=SHORT_MS), host()
    permit = holder.acquire(KEY).value()
    server.await_nodes(locks=0, leases=1)
    [lease] = server.nodes()
    wait = other.acquire(KEY)

    proxy.silence()
    holder.await_state(IN_DOUBT)
    assert holder.await_state(LOST) == 1
    assert lease in server.nodes() and wait.is_waiting()

    others_permit = wait.value()
    assert holder.call("holds", permit).answer() == (
        ESTALE, 0, f"the session with ZooKeeper at {proxy.hosts} was lost")
    assert holder.call("release", permit).errno() == ESTALE
    assert holder.local_holders(KEY) == 0

    proxy.heal()
    assert holder.await_state(CONNECTED) == 1
    assert holder.acquire(KEY, 0).errno() == EAGAIN
    other.release(others_permit)
    holder.acquire(KEY).value()


def test_stopped_process_wakes_to_a_stale_permit_and_waits_on_in_a_new_session(host, server):
    sleeper, other = host(session_ms=SHORT_MS), host()
    held = sleeper.acquire("other.example").value()
    permit = other.acquire(KEY).value()
    wait = sleeper.acquire(KEY)
    server.await_nodes(locks=1, leases=3)

    sleeper.process.send_signal(signal.SIGSTOP)
    server.await_nodes(locks=0, leases=1)
    first_look = sleeper.call("holds", held)
    sleeper.process.send_signal(signal.SIGCONT)

    assert first_look.errno() == ESTALE
    server.await_nodes(locks=1, leases=2)
    assert wait.is_waiting()
    other.release(permit)
    assert sleeper.call("holds", wait.value()).value() > 0


def test_killed_holder_and_killed_waiter_free_the_line(host, server):
    holder, waiter, last = host(session_ms=SHORT_MS), host(session_ms=SHORT_MS), host()
    holder.acquire(KEY).value()
    waiter.acquire(KEY)
    server.await_nodes(locks=1, leases=2)
    wait = last.acquire(KEY)
    server.await_nodes(locks=2, leases=2)

    for member in waiter, holder:
        member.process.kill()
        member.close()

    wait.value()
    server.await_nodes(locks=0, leases=1)


def test_frozen_server_is_an_error_for_every_kind_of_wait(host, server):
    member, brief = host(), host(session_ms=SHORT_MS // 2)
    permit = member.acquire("held.example").value()
    server.freeze()
    try:
        newcomer = host(connected=False)
        calls = [member.acquire("timed.example", 0.5), member.acquire("try.example", 0),
                 newcomer.acquire(KEY, 0.2), brief.acquire(KEY)]
        member.release(permit)
        for call in calls:
            assert call.answer() == (
                EHOSTUNREACH, 0, f"cannot reach ZooKeeper at {server.hosts}: it does not answer")
        for key in "timed.example", "try.example", "held.example":
            assert member.local_holders(key) == 0
    finally:
        server.thaw()

    member.acquire(KEY).value()
    server.await_nodes(locks=0, leases=1)


def test_dead_servers_in_the_list_are_passed_over(host, server):
    with reserve_port() as one, reserve_port() as two:
        ports = [one.getsockname()[1], server.port, two.getsockname()[1]]
        member = host(hosts="127.0.0.1:{}, [127.0.0.1]:{},127.0.0.1:{}".format(*ports))
        member.acquire(KEY).value()
        assert member.close() == ""


def test_permits_and_places_in_line_outlast_a_server_restart(proxy, host, server):
    members = [host(hosts=proxy.hosts, session_ms=MEDIUM_MS) for _ in range(3)]
    holder, first, second = members
    permit = holder.acquire(KEY).value()
    first_wait = first.acquire(KEY)
    server.await_nodes(locks=1, leases=2)
    second_wait = second.acquire(KEY)
    server.await_nodes(locks=2, leases=2)
    # Answers come in order, so after these both waiters are asleep on their watches.
    for member in first, second:
        member.release(member.acquire("other.example").value())

    server.kill()
    for member in members:
        member.await_state(IN_DOUBT)
    # ZooKeeper 3.8.0 neither answers nor closes a connection that speaks to it while it starts.
    proxy.silence()
    server.start()
    proxy.heal()
    for member in members:
        assert member.await_state(CONNECTED) == 0

    assert first_wait.is_waiting()
    holder.release(permit)
    permit = first_wait.value()
    assert second_wait.is_waiting()
    first.release(permit)
    second_wait.value()
