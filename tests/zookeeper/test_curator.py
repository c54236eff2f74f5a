# SPDX-License-Identifier: MIT
"""Sharing semaphores with a real Apache Curator client."""

from errno import EACCES, EAGAIN

from peers import most_holders, until

KEY = "example.com"
PATH = "/semaphores/example.com"
MAY_READ, MAY_DO_ALL = 1, 31


def test_curators_lease_holds_us_off(curator, host, server):
    member = host()
    lease = curator.acquire(PATH, 1).value()
    assert member.acquire(KEY, 0).errno() == EAGAIN
    wait = member.acquire(KEY)
    server.await_nodes(locks=1, leases=2)

    assert wait.is_waiting()
    curator.release(lease)
    wait.value()


def test_our_lease_holds_curator_off(curator, host, server):
    member = host("/semaphores", "7")
    permit = member.acquire(KEY).value()
    assert curator.acquire(f"{PATH}:7", 1, seconds=0.2).value() == 0
    wait = curator.acquire(f"{PATH}:7", 1)
    server.await_nodes(locks=1, leases=2)

    assert wait.is_waiting()
    member.release(permit)
    curator.release(wait.value())


def test_one_line_orders_both_kinds_of_client(curator, host, server):
    holder = host()
    permit = holder.acquire(KEY).value()
    line = []
    for peer in host(), curator, host(), curator:
        line.append((peer, curator.acquire(PATH, 1) if peer is curator else peer.acquire(KEY)))
        server.await_nodes(locks=len(line), leases=2)

    while line:
        assert all(wait.is_waiting() for _, wait in line)
        holder.release(permit)
        holder, wait = line.pop(0)
        permit = wait.value()
    holder.release(permit)


def test_mixed_crowd_reaches_the_limit_and_never_passes_it(curator, host):
    member = host()
    takers = [(lambda: member.acquire("three.example"), member.release),
              (lambda: curator.acquire("/semaphores/three.example", 3), curator.release)]
    assert most_holders(takers * 4, limit=3, rounds=8) == 3


def test_try_behind_a_stalled_contender_gets_the_free_permit_when_it_moves(curator, host, server):
    curator.call("lock", 0, f"{PATH}/locks").value()
    [stalled] = server.nodes()
    attempt = host().acquire(KEY, 0)
    server.await_nodes(locks=2, leases=0)

    curator.call("delete", 0, stalled).value()
    attempt.value()


def test_waiter_whose_lease_is_deleted_queues_again(curator, host, server):
    lease = curator.acquire(PATH, 1).value()
    [held] = server.nodes()
    wait = host().acquire(KEY)
    server.await_nodes(locks=1, leases=2)
    [ours] = set(server.nodes("leases")) - {held}

    curator.call("delete", 0, ours).value()

    server.await_nodes(locks=1, leases=2)
    assert wait.is_waiting()
    curator.release(lease)
    wait.value()


def test_server_removes_the_directories_of_idle_keys(curator, host):
    member = host("/passing/root")
    permit = member.acquire(KEY).value()
    assert curator.call("exists", 0, "/passing").value() == 1
    member.release(permit)
    until(lambda: curator.call("exists", 0, "/passing").value() == 0)


def test_forbidden_root_is_an_error_that_names_the_path(curator, host):
    curator.call("protect", 0, "/private").value()
    member = host("/private")
    assert member.acquire(KEY).answer() == (
        EACCES, 0, "ZooKeeper's ACLs forbid the use of /private/example.com/locks")
    assert member.local_holders(KEY) == 0


def test_heartbeats_need_no_right_to_read_the_top_node(curator, host):
    curator.call("permit", MAY_DO_ALL - MAY_READ, "/").value()
    try:
        member = host()
        assert member.call("holds", member.acquire(KEY).value()).value() > 0
    finally:
        curator.call("permit", MAY_DO_ALL, "/").value()
