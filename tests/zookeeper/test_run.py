# SPDX-License-Identifier: MIT
"""`domlockctl run --zookeeper`, and the examples in docs/multi-host.md."""

import json
import os
import re
import shlex
import signal
import subprocess
from pathlib import Path

import pytest
from peers import HUNG_SECONDS, RAW, until
from proxy import HEARTBEAT
from zookeeper_server import die_with_parent, reserve_port

KEY = "example.com"
MOST_CONNECTIONS = 60  # from one address: the default of maxClientCnxns
SHORT = ["--zookeeper-session-timeout", "2s"]
# Each holds until its input ends.
OBEDIENT = ["sh", "-c", "echo started; read _; exit 0"]
STUBBORN = ["sh", "-c", "trap 'echo warned' TERM; echo started; echo $$; read _; read _"]


@pytest.fixture
def run(build, table, server):
    """Starts `run` on a table whose limit is 1."""
    ctl = build / "tools/domlockctl"
    subprocess.run([ctl, "create", "--keys", "100", "--rules", "-"], input=b"* limit=1",
                   stdout=subprocess.DEVNULL, check=True)
    started = []

    def start(*options, command=OBEDIENT, target=KEY, hosts=server.hosts):
        arguments = [*(["--zookeeper", hosts] if hosts is not None else []), *options, target]
        started.append(subprocess.Popen(
            [ctl, "run", *arguments, "--", *command], text=True, preexec_fn=die_with_parent,
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE))
        return started[-1]

    yield start
    for process in started:
        with process:
            process.kill()


def finish(process):
    """Ends the input, and returns the status, output and errors."""
    output, errors = process.communicate(timeout=HUNG_SECONDS)
    return process.returncode, output, errors


def holding(process):
    assert process.stdout.readline() == "started\n"
    return process


def process_directory(stubborn):
    path = Path("/proc", stubborn.stdout.readline().strip())
    assert (path / "comm").read_text() == "sh\n"
    return path


def test_command_runs_under_a_lease_that_other_hosts_respect(run, host, server):
    process = holding(run())
    wait = host().acquire(KEY)
    server.await_nodes(locks=1, leases=2)
    assert wait.is_waiting()

    assert finish(process) == (0, "", "")
    wait.value()


def test_command_gets_its_key_and_no_token_and_gives_its_status(run, monkeypatch):
    monkeypatch.setenv("DOMLOCK_TOKEN", "an outer run's")
    command = ["sh", "-c", 'echo "$DOMLOCK_KEY ${DOMLOCK_TOKEN-none}"; exit 7']
    assert finish(run(command=command, target="http://www.example.com/")) == (
        7, "example.com none\n", "")


def test_command_inherits_no_more_descriptors_than_under_a_plain_run(run):
    command = ["ls", "/proc/self/fd"]
    assert finish(run(command=command)) == finish(run(command=command, hosts=None))


def test_only_the_option_loads_zookeepers_code(run):
    for hosts, is_loaded in ({}, True), ({"hosts": None}, False):
        process = holding(run(**hosts))
        with open(f"/proc/{process.pid}/maps") as maps:
            text = maps.read()
        assert ("libzookeeper" in text, "libdomlock-zk" in text) == (is_loaded, is_loaded)
        finish(process)


@pytest.mark.parametrize("options, status, words", [
    (["-n"], 75, "is busy in ZooKeeper"),
    (["-w", "1s", "-E", "9"], 9, "in ZooKeeper ran out"),
], ids=["try", "timeout"])
def test_busy_key_is_refused_and_leaves_no_node(options, status, words, run, host, server):
    host("/crawl", "7").acquire("a/b", kind=RAW).value()
    place = ["--zookeeper-root", "/crawl", "--zookeeper-scope", "7", "--raw"]

    ending = finish(run(*options, *place, target="a/b"))

    assert ending[:2] == (status, "")
    assert f"/crawl/raw=a%2Fb:7 {words}" in ending[2]
    assert len(server.nodes("leases")) == 1


def test_signal_ends_the_wait_and_leaves_no_node(run, host, server):
    host().acquire(KEY).value()
    process = run()
    server.await_nodes(locks=1, leases=2)

    process.terminate()

    assert finish(process) == (128 + signal.SIGTERM, "", "")
    server.await_nodes(locks=0, leases=1)


def waiting(build):
    """How many wait in the table for KEY."""
    status = subprocess.check_output([build / "tools/domlockctl", "status", "--json", KEY])
    return sum(key["waiting"] for key in json.loads(status)["keys"])


def test_jobs_that_wait_in_the_table_leave_the_servers_connections_to_others(run, build, server):
    subprocess.run([build / "tools/domlockctl", "pause", KEY, "1h"], check=True,
                   capture_output=True)
    crowd = [run() for _ in range(MOST_CONNECTIONS + 2)]
    until(lambda: waiting(build) == len(crowd))

    assert finish(run("-n", target="free.example")) == (0, "started\n", "")
    until(lambda: server.clients() == 0)


def test_job_that_is_sent_back_to_the_table_gives_up_its_connection(run, build, host, server):
    holder = host()
    permit = holder.acquire(KEY).value()
    process = run()
    server.await_nodes(locks=1, leases=2)
    ctl = build / "tools/domlockctl"
    for words in ["pause", KEY, "1h"], ["revoke", KEY]:
        subprocess.run([ctl, *words], check=True, capture_output=True)

    holder.release(permit)

    until(lambda: waiting(build) == 1 and server.clients() == 1)
    subprocess.run([ctl, "resume", KEY], check=True, capture_output=True)
    assert finish(process) == (0, "started\n", "")


def test_unreachable_ensemble_is_an_error_and_the_command_does_not_run(run):
    with reserve_port() as holder:
        hosts = f"127.0.0.1:{holder.getsockname()[1]}"
        status, output, errors = finish(run("-w", "100ms", hosts=hosts))
    assert (status, output) == (125, "")
    assert f"cannot reach ZooKeeper at {hosts}" in errors


@pytest.mark.parametrize("options, hosts, words", [
    (["--zookeeper-scope", "7"], {"hosts": None}, "need --zookeeper"),
    ([], {"hosts": ""}, "is not HOST:PORT"),
    (["--zookeeper-scope", ""], {}, "the scope"),
    (["--zookeeper-root", "crawl"], {}, "must start with /"),
    (["--zookeeper-session-timeout", "0"], {}, "more than 0"),
    (["--zookeeper-session-timeout", "2h"], {}, "100ms to 1h"),
    (["--ttl", "1s"], {}, "exclude each other"),
])
def test_bad_options_are_usage_errors(options, hosts, words, run):
    status, output, errors = finish(run(*options, **hosts))
    assert (status, output) == (64, "")
    assert words in errors


def test_scope_limits_this_hosts_jobs_but_is_refused_as_a_target(run, build):
    subprocess.run([build / "tools/domlockctl", "rules", "set", "total:*", "limit=1"], check=True)
    holder = holding(run())
    assert finish(run("-n", target="other.example"))[:2] == (75, "")

    status, output, errors = finish(run(target="total:*"))

    assert (status, output) == (64, "")
    assert "each machine counts its own; give the site" in errors
    finish(holder)


def test_command_outlasts_a_broken_connection_and_many_heartbeats(run, proxy):
    process = holding(run(*SHORT, hosts=proxy.hosts))
    assert proxy.cut(HEARTBEAT, b"/", reaches_server=False).wait(HUNG_SECONDS)
    for _ in range(9):  # eight make a session timeout
        proxy.await_request(HEARTBEAT)
    assert finish(process) == (0, "", "")


def test_cut_off_command_is_warned_and_killed_before_another_host_is_granted(
        run, proxy, host, server):
    process = holding(run(*SHORT, "--kill-after", "1h", hosts=proxy.hosts, command=STUBBORN))
    command = process_directory(process)
    wait = host().acquire(KEY)
    server.await_nodes(locks=1, leases=2)

    proxy.silence()

    wait.value()
    assert not command.exists()
    status, output, errors = finish(process)
    assert (status, output) == (128 + signal.SIGKILL, "warned\n")
    assert "is in doubt: ZooKeeper does not answer; ending sh" in errors


def test_command_of_a_stopped_run_is_killed_before_another_host_is_granted(run, host):
    process = holding(run(*SHORT, command=STUBBORN))
    command = process_directory(process)
    process.send_signal(signal.SIGSTOP)

    host().acquire(KEY).value()

    assert not command.exists()
    process.send_signal(signal.SIGCONT)
    status, _, errors = finish(process)
    assert status == 128 + signal.SIGKILL
    assert re.search("the permit for example.com (lapsed|is lost)", errors)


def test_revoking_the_tables_permit_ends_the_command_and_the_lease(run, build, server):
    process = holding(run())
    subprocess.run([build / "tools/domlockctl", "revoke", KEY], check=True, capture_output=True)
    assert process.wait(HUNG_SECONDS) == 128 + signal.SIGTERM
    assert server.nodes() == []


def test_examples_in_the_manual_work(source, build, table, server, tmp_path):
    page = (source / "docs/multi-host.md").read_text()
    blocks = re.findall(r"^```(\w+) tested-by=\S+\n(.*?)^```", page, re.M | re.S)
    assert [language for language, _ in blocks] == ["sh", "c"]
    (tmp_path / "example.c").write_text(blocks[1][1])
    compiler = " ".join(os.environ.get(name, "") for name in ("CC", "CFLAGS", "LDFLAGS"))
    subprocess.run(
        [*shlex.split(compiler), "-Wall", "-Wextra", "-Werror", f"-I{source}/include", "example.c",
         f"-L{build}/.libs", f"-Wl,-rpath,{build}/.libs", "-ldomlock-zk", "-ldomlock"],
        cwd=tmp_path, check=True)
    environment = {**os.environ, "ZOOKEEPER": server.hosts,
                   "PATH": f"{build}/tools:{os.environ['PATH']}"}

    for command in ["sh", "-ec", blocks[0][1]], [tmp_path / "a.out"]:
        assert subprocess.check_output(command, env=environment, text=True) == "fetching\n"
