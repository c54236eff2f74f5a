# SPDX-License-Identifier: MIT
"""One limit across tables that stand for hosts, while ZooKeeper is well."""

import itertools
import re
from errno import EAGAIN, ECANCELED, ECHILD, ESTALE, ETIMEDOUT

import pytest
from peers import CONNECTING, GROUP, PREPARE_FIRST, RAW, SITE, most_holders, until
from proxy import GET_CHILDREN, HEARTBEAT

LEASE = r"/leases/_c_[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}-lease-\d{10}"
KEY = "example.com"


def semaphore_of_only_lease(server):
    [path] = server.nodes("leases")
    match = re.fullmatch(f"(.*){LEASE}", path)
    assert match, path
    return match[1]


def test_two_hosts_share_one_limit(host, server):
    first, second = host(), host()
    permits = [first.acquire("three.example", 0).value() for _ in range(2)]
    second.acquire("https://www.Three.example/page", 0).value()

    assert first.acquire("three.example", 0).errno() == EAGAIN
    assert second.acquire("three.example", 0).errno() == EAGAIN
    second.acquire("other.example", 0).value()

    first.release(permits[0])
    second.acquire("three.example", 0).value()


def test_contending_hosts_reach_the_limit_and_never_pass_it(host):
    members = [host() for _ in range(3)]
    takers = [(lambda m=m: m.acquire("three.example"), m.release) for m in members * 3]
    assert most_holders(takers, limit=3, rounds=8) == 3


def test_waiters_on_other_hosts_are_served_in_order(host, server):
    holder, *others = [host() for _ in range(4)]
    permit = holder.acquire(KEY).value()
    waits = []
    for member in others:
        waits.append(member.acquire(KEY))
        server.await_nodes(locks=len(waits), leases=2)

    for member in others:
        assert all(wait.is_waiting() for wait in waits)
        holder.release(permit)
        holder, permit = member, waits.pop(0).value()


def test_host_sends_no_more_contenders_than_the_limit(host, server):
    holder, crowded = host(), host()
    holder.acquire(KEY).value()
    for member in crowded, host(table_of=crowded):
        for _ in range(3):
            member.acquire(KEY)

    until(lambda: crowded.about("waiters", KEY).value() == 5)
    server.await_nodes(locks=1, leases=2)


def test_waiters_ask_nothing_until_their_watch_fires(proxy, host, server):
    holder = host()
    permit = holder.acquire(KEY).value()
    waiter = host(hosts=proxy.hosts, session_ms=3000)
    wait = waiter.acquire(KEY)
    server.await_nodes(locks=1, leases=2)
    # Heartbeats serve as the clock: one to let the listings through, then one in silence.
    for _ in range(2):
        proxy.await_request(HEARTBEAT)
    assert set(proxy.requests) == {HEARTBEAT}

    holder.release(permit)
    wait.value()
    assert GET_CHILDREN in proxy.requests


@pytest.mark.parametrize("ahead", [0, 1], ids=["first in line", "behind a waiter"])
@pytest.mark.parametrize("ending", ["try", "timeout", "cancel"])
def test_giving_up_leaves_nothing(ending, ahead, host, server):
    host().acquire(KEY).value()
    for _ in range(ahead):
        host().acquire(KEY)
    server.await_nodes(locks=ahead, leases=1 + ahead)
    before = server.nodes()
    member = host()

    if ending == "try":
        assert member.acquire(KEY, 0).answer() == (
            EAGAIN, 0, "/semaphores/example.com is busy in ZooKeeper")
        assert server.nodes() == before
    elif ending == "timeout":
        assert member.acquire(KEY, 0.4).errno() == ETIMEDOUT
    else:
        wait = member.acquire(KEY)
        server.await_nodes(locks=ahead + 1, leases=2)
        member.call("shutdown").value()
        assert wait.errno() == ECANCELED

    assert member.local_holders(KEY) == 0
    until(lambda: server.nodes() == before)


def test_tries_at_one_moment_all_get_the_free_permits(host):
    members = [host() for _ in range(3)]
    for _ in range(10):
        tries = [member.acquire("three.example", 0) for member in members]
        for member, permit in zip(members, [attempt.value() for attempt in tries]):
            member.release(permit)


def test_refusal_by_the_table_never_reaches_zookeeper(proxy, host):
    member = host(hosts=proxy.hosts, rules="* limit=0")
    assert member.acquire(KEY, 0).answer() == (EAGAIN, 0, "this host's table has no permit free")
    assert member.acquire(KEY, 0.01).errno() == ETIMEDOUT
    assert GET_CHILDREN not in proxy.requests


def test_session_on_demand_lasts_while_a_permit_does_and_its_end_is_no_loss(host, server):
    member = host(on_demand=True)
    for _ in range(2):
        first, second = member.acquire(KEY).value(), member.acquire("other.example").value()
        member.release(first)
        assert member.call("holds", second).value() > 0
        until(lambda: server.clients() == 1)

        member.release(second)
        assert member.await_state(CONNECTING) == 0
        until(lambda: server.clients() == 0)


def test_sessions_on_demand_that_come_and_go_keep_the_limit(host):
    members = [host(on_demand=True) for _ in range(4)]
    takers = [(lambda m=m: m.acquire("three.example"), m.release) for m in members]
    assert most_holders(takers, limit=3, rounds=8) == 3


def test_shutdown_ends_waits_in_the_table_and_keeps_permits(host):
    member = host()
    permit = member.acquire(KEY).value()
    wait = member.acquire(KEY)
    until(lambda: member.about("waiters", KEY).value() == 1)

    member.call("shutdown").value()

    assert wait.errno() == ECANCELED
    assert member.acquire("other.example", 0).errno() == ECANCELED
    member.release(permit)


def test_second_release_touches_nobody_elses_lease(host, server):
    member = host()
    old = member.acquire(KEY).value()
    member.release(old)
    assert server.nodes() == []
    new = member.acquire(KEY).value()

    assert member.call("release", old).errno() == ESTALE
    assert member.call("holds", old).errno() == ESTALE
    assert member.call("holds", new).value() > 0
    assert len(server.nodes("leases")) == 1


def test_forked_child_cannot_release_or_end_the_session(host):
    member = host()
    permit = member.acquire(KEY).value()
    assert member.call("fork", permit).errno() == ECHILD
    assert host().acquire(KEY, 0).errno() == EAGAIN
    member.release(permit)


def test_closing_gives_back_both_halves(host):
    first = host()
    neighbour = host(table_of=first)
    first.acquire(KEY).value()
    wait = neighbour.acquire(KEY)
    assert first.close() == ""
    wait.value()


def test_revoked_permit_is_stale_and_release_frees_its_lease(host, server):
    member = host()
    permit = member.acquire(KEY).value()
    member.about("revoke", KEY).value()

    assert member.call("holds", permit).errno() == ESTALE
    assert member.call("release", permit).errno() == ESTALE
    assert server.nodes() == []


def test_permit_revoked_during_the_wait_is_taken_anew(host, server):
    holder, waiter = host(), host()
    permit = holder.acquire(KEY).value()
    wait = waiter.acquire(KEY)
    server.await_nodes(locks=1, leases=2)
    waiter.about("revoke", KEY).value()

    holder.release(permit)

    assert waiter.call("holds", wait.value()).value() > 0
    server.await_nodes(locks=0, leases=1)


def test_every_key_is_one_path_component_of_its_own(host, server):
    member = host(rules="* limit=1\ncdn.example group=edge\n")
    cases = [
        (SITE, "https://WWW.Example.COM/a/b", "example.com"),
        (SITE, "a_b-c.example", "a_b-c.example"),
        (SITE, "bücher.example", "xn--bcher-kva.example"),
        (SITE, "192.0.2.7", "192.0.2.7"),
        (SITE, "http://[2001:db8::1]/", "%5B2001%3Adb8%3A%3A1%5D"),
        (SITE, "cdn.example", "group=edge"),
        (GROUP, "edge", "group=edge"),
        (RAW, "example.com", "raw=example.com"),
        (RAW, ".", "raw=."),
        (RAW, "..", "raw=.."),
        (RAW, "../a/b", "raw=..%2Fa%2Fb"),
        (RAW, "a:1", "raw=a%3A1"),
        (RAW, "a%3A1", "raw=a%253A1"),
        (RAW, "group=edge", "raw=group%3Dedge"),
        (RAW, b"\0\n \xff", "raw=%00%0A%20%FF"),
        (RAW, "/" * 4096, "raw=" + "%2F" * 4096),
    ]
    for (kind, target, component), how in itertools.product(cases, [0, PREPARE_FIRST]):
        permit = member.acquire(target, kind=kind | how).value()
        assert semaphore_of_only_lease(server) == f"/semaphores/{component}"
        member.release(permit)


def test_group_is_one_limit_across_hosts(host):
    rules = "a.example group=pair limit=1\nb.example group=pair\n"
    host(rules=rules).acquire("a.example").value()
    assert host(rules=rules).acquire("b.example", 0).errno() == EAGAIN


@pytest.mark.parametrize("place, path", [
    (["/"], "/example.com"),
    (["/crawl/eu west/limits"], "/crawl/eu west/limits/example.com"),
    (["/semaphores", "7"], "/semaphores/example.com:7"),
    (["/" + "r" * 1023, "s" * 255], f"/{'r' * 1023}/example.com:{'s' * 255}"),
], ids=["top", "deep root", "scope", "longest"])
def test_root_and_scope_make_a_semaphore_apart(place, path, host, server):
    host(*place).acquire(KEY).value()
    assert semaphore_of_only_lease(server) == path
    assert host(*place).acquire(KEY, 0).errno() == EAGAIN
    host().acquire(KEY, 0).value()
