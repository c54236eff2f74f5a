# SPDX-License-Identifier: MIT
"""An overloaded server, which answers some requests with ZTHROTTLEDOP and does not run them."""

import math
from errno import EHOSTUNREACH

import pytest
from peers import until
from proxy import CREATE, CREATE_CONTAINER, DELETE, GET_CHILDREN, GET_DATA, HEARTBEAT

KEY = "example.com"


@pytest.mark.parametrize("operation, text", [
    pytest.param(CREATE_CONTAINER, b"/leases", id="the directory's create"),
    pytest.param(CREATE, b"-lock-", id="the lock's create"),
    pytest.param(CREATE, b"-lease-", id="the lease's create"),
    pytest.param(GET_CHILDREN, b"/locks", id="the line's listing"),
    pytest.param(GET_CHILDREN, b"/leases", id="the leases' listing"),
    pytest.param(DELETE, b"-lock-", id="the lock's delete"),
])
def test_acquire_outlasts_throttling_and_leaves_no_orphan(operation, text, proxy, host, server):
    member = host(f"/new-{operation}", hosts=proxy.hosts)
    throttle = proxy.throttle(operation, text, times=3)

    member.acquire(KEY).value()

    server.await_nodes(locks=0, leases=1)
    assert throttle.left == 0


def test_waiter_whose_watch_is_throttled_waits_on(proxy, host, server):
    holder, first = host(), host()
    permit = holder.acquire(KEY).value()
    first_wait = first.acquire(KEY)
    server.await_nodes(locks=1, leases=2)
    throttle = proxy.throttle(GET_DATA, b"-lock-", times=2)

    wait = host(hosts=proxy.hosts).acquire(KEY)

    until(lambda: throttle.left == 0 or not wait.is_waiting())
    holder.release(permit)
    first.release(first_wait.value())
    wait.value()


def test_release_outlasts_throttling(proxy, host, server):
    member = host(hosts=proxy.hosts)
    permit = member.acquire(KEY).value()
    proxy.throttle(DELETE, b"-lease-", times=3)

    member.release(permit)

    assert server.nodes("leases") == []


def test_throttled_heartbeat_is_sent_again_at_once(proxy, host):
    # At their usual spacing these would outlast the test's patience.
    throttle = proxy.throttle(HEARTBEAT, b"/", times=3)
    host(hosts=proxy.hosts).acquire(KEY, 0).value()
    assert throttle.left == 0


def test_wait_that_is_throttled_to_its_end_does_not_call_the_key_busy(proxy, host):
    member = host(hosts=proxy.hosts)
    proxy.throttle(CREATE, b"-lock-", times=math.inf)

    assert member.acquire(KEY, 1).errno() == EHOSTUNREACH
    assert proxy.requests.count(CREATE) <= 10
    assert member.local_holders(KEY) == 0
