# SPDX-License-Identifier: MIT
"""Clients remove the directories of the keys that they brought, which the server is too slow to."""

import subprocess

import pytest
from peers import HUNG_SECONDS, until
from proxy import MULTI

SHORT_MS = 4000
KEY = "example.com"


@pytest.fixture(scope="module")
def reaping_interval_ms():
    """A day, so that whatever goes was removed by a client."""
    return 86_400_000


@pytest.fixture
def root(tmp_path):
    """A root that no other test has used."""
    return f"/{tmp_path.name}"


@pytest.fixture
def exists(curator, root):
    return lambda path: curator.call("exists", 0, f"{root}/{path}").value()


def use(member, key):
    member.release(member.acquire(key).value())


def await_sweep(member, exists):
    """Returns once the member has tried to remove all that it had used, which it does in order."""
    use(member, "last.example")
    until(lambda: not exists("last.example"))


def test_stream_of_new_keys_leaves_only_the_root(root, host, server):
    before = server.figure("Node count")
    member = host(root, session_ms=SHORT_MS)

    for number in range(200):
        use(member, f"site{number}.example")

    until(lambda: server.figure("Node count") == before + 1)


def test_closing_removes_those_of_released_and_held_keys(root, host, exists):
    member = host(root)
    use(member, "released.example")
    member.acquire("held.example").value()
    assert exists("released.example")

    assert member.close() == ""

    until(lambda: not exists("released.example") and not exists("held.example"))


def test_run_removes_its_own(root, build, table, server, exists):
    subprocess.run([build / "tools/domlockctl", "run", "--zookeeper", server.hosts,
                    "--zookeeper-root", root, KEY, "--", "true"], check=True)
    until(lambda: not exists(KEY))


def test_key_that_passed_to_another_host_goes_after_that_host_is_done(root, host, server, exists):
    creator, other = host(root, session_ms=SHORT_MS), host(root)
    permit = creator.acquire(KEY).value()
    wait = other.acquire(KEY)
    server.await_nodes(locks=1, leases=2)
    creator.release(permit)
    permit = wait.value()

    await_sweep(creator, exists)
    assert exists(f"{KEY}/locks")
    other.release(permit)

    until(lambda: not exists(KEY))


def test_curator_with_the_lock_keeps_the_directory_that_its_lease_is_to_go_in(
        root, curator, host, server, exists):
    member = host(root, session_ms=SHORT_MS)
    permit = member.acquire(KEY).value()
    curator.call("lock", 0, f"{root}/{KEY}/locks").value()
    member.release(permit)

    await_sweep(member, exists)

    assert exists(f"{KEY}/leases")
    curator.call("delete", 0, *server.nodes()).value()
    until(lambda: not exists(KEY))


def test_semaphore_goes_after_the_server_has_removed_its_empty_line(
        root, curator, host, server, exists):
    member = host(root, session_ms=SHORT_MS)
    permit = member.acquire(KEY).value()
    server.await_nodes(locks=0, leases=1)
    curator.call("delete", 0, f"{root}/{KEY}/locks").value()

    member.release(permit)

    until(lambda: not exists(KEY))


def test_semaphore_that_an_operator_made_stays(root, curator, host, exists):
    curator.call("create", 0, f"{root}/{KEY}").value()
    member = host(root, session_ms=SHORT_MS)
    use(member, KEY)

    await_sweep(member, exists)

    assert exists(KEY)


def test_removal_survives_a_lost_request(root, proxy, host, exists):
    member = host(root, hosts=proxy.hosts, session_ms=SHORT_MS)
    cut = proxy.cut(MULTI, KEY.encode(), reaches_server=False)

    use(member, KEY)

    assert cut.wait(HUNG_SECONDS)
    until(lambda: not exists(KEY))
