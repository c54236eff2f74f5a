# SPDX-License-Identifier: MIT
"""Scopes and quotas hold on each host by itself, and what would not hold at all is refused."""

from errno import EAGAIN, EINVAL

import pytest
from peers import ADDRESS, GROUP, HOST, PREPARE_FIRST, TOTAL

SCOPES = """
* limit=3
host:* limit=1
ip:* interval=1h
ip:192.0.2.0/24 group=rack
total:* limit=2
"""


@pytest.mark.parametrize("rule, first, second", [
    ("host:* limit=1", "www.a.example", "www.a.example"),
    ("ip:* limit=1", "192.0.2.7", "192.0.2.7"),
    ("total:* limit=1", "a.example", "b.example"),
], ids=["host", "address", "total"])
def test_scope_limits_each_host_by_itself_and_has_no_lease(rule, first, second, host, server):
    members = [host(rules=f"* limit=3\n{rule}") for _ in range(2)]
    for member in members:
        permit = member.acquire(first, 0).value()
        assert member.acquire(second, 0).errno() == EAGAIN
    assert len(server.nodes("leases")) == 2

    member.release(permit)
    member.acquire(second, 0).value()


@pytest.mark.parametrize("pattern", ["*", "host:*", "total:*"])
def test_each_host_has_the_whole_of_a_quota(pattern, host):
    for member in [host(rules=f"{pattern} rate=2/1h") for _ in range(2)]:
        for _ in range(2):
            member.release(member.acquire("a.example", 0).value())
        assert member.acquire("a.example", 0).errno() == EAGAIN


def test_try_that_zookeeper_refuses_still_counts_against_the_quota(host):
    holder, member = host(), host(rules="* limit=1 rate=1/1h")
    permit = holder.acquire("a.example", 0).value()
    assert "busy in ZooKeeper" in member.acquire("a.example", 0).answer().text
    holder.release(permit)
    assert member.acquire("a.example", 0).answer().text == "this host's table has no permit free"


@pytest.mark.parametrize("how", [0, PREPARE_FIRST], ids=["plain", "prepared"])
@pytest.mark.parametrize("kind, target, cause", [
    (HOST, "a.example", "each machine counts its own; give the site"),
    (ADDRESS, "192.0.2.7", "each machine counts its own; give the site"),
    (TOTAL, "*", "each machine counts its own; give the site"),
    (GROUP, "rack", "the group rack has no limit"),
], ids=["host", "address", "total", "group"])
def test_key_that_zookeeper_cannot_limit_is_refused_before_anything_is_taken(
        kind, target, cause, how, host, server):
    member = host(rules=SCOPES)
    answer = member.acquire(target, kind=kind | how).answer()
    assert answer.errno == EINVAL and cause in answer.text
    assert server.nodes() == []
    # A grant of the address or its group would have begun the interval.
    member.acquire("192.0.2.7", 0).value()
