# SPDX-License-Identifier: MIT
"""One real server for each file of tests, and members on tables that stand for hosts."""

import itertools
import shutil

import pytest
from inspected_server import LONG_SESSION_MS, InspectedServer
from peers import CONNECTED, Curator, Member
from proxy import Proxy
from zookeeper_server import CURATOR_JARS, classpath, missing

RULES = "* limit=1\nthree.example limit=3\n"


@pytest.fixture(scope="module")
def reaping_interval_ms():
    """How often the server removes empty containers."""
    return 200


@pytest.fixture(scope="module")
def server(reaping_interval_ms):
    if reason := missing():
        pytest.skip(reason)
    with InspectedServer(f"-Dznode.container.checkIntervalMs={reaping_interval_ms}") as running:
        yield running


@pytest.fixture(scope="module")
def curator(server, source):
    if reason := missing(CURATOR_JARS):
        pytest.skip(reason)
    if not shutil.which("javac"):
        pytest.skip("javac is not installed")
    peer = Curator(["java", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData",
                    "-Djdk.net.hosts.file=/etc/hosts", "-cp", classpath(CURATOR_JARS),
                    source / "tests/zookeeper/CuratorPeer.java", server.hosts])
    yield peer
    assert peer.close() == ""


@pytest.fixture(autouse=True)
def known_leaks(source, monkeypatch):
    options = f"suppressions={source}/tests/zookeeper/leaks.supp:print_suppressions=0"
    monkeypatch.setenv("LSAN_OPTIONS", options, prepend=":")


@pytest.fixture
def proxy(server):
    running = Proxy(server.port)
    yield running
    running.close()


@pytest.fixture
def host(server, build, table):
    """Starts a member, on a new table unless it is given one. It must end well, and in silence."""
    members = []
    numbers = itertools.count()

    def start(*place, table_of=None, rules=RULES, hosts=server.hosts,
              session_ms=LONG_SESSION_MS, connected=True, on_demand=False):
        path = table_of.table if table_of else f"{table}{next(numbers)}"
        session = f"{session_ms}{'?' * on_demand}"
        member = Member([build / "tests/zookeeper/member", path, rules, hosts, session, *place])
        member.table = path
        members.append(member)
        if connected and not on_demand:
            member.await_state(CONNECTED)
        return member

    yield start
    endings = {(member.close(), member.process.returncode) for member in members
               if member.process.returncode is None}
    assert endings <= {("", 0)}
    server.await_nodes(0, 0)
