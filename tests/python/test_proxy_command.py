# SPDX-License-Identifier: MIT
"""Real programs under `python3 -m domlock.proxy -- COMMAND`, and the command line itself."""

import os
import pty
import shlex
import signal
import sys
from urllib.parse import urlsplit

import pytest
from helpers import PATIENCE, until, waiting
from proxy_helpers import CLIENTS, WITHOUT_ASAN, finish, needs, new_world, paths, url_of
from site_server import Reply, SiteServer, peak

import domlock

pytestmark = needs("curl", "openssl")

MODULE = sys.executable, "-m", "domlock.proxy"


@pytest.fixture
def world(tmp_path):
    with new_world(tmp_path) as made:
        yield made


def page(request):
    links = "".join(f'<a href="/wget/{number}">.</a>' for number in range(3))
    return Reply(body=links.encode() if request.path == "/" else b"ok\n", stall=0.01,
                 headers={"Content-Type": "text/html"})


@needs("wget", "node", "go")
def test_wget_curl_node_and_go_keep_to_one_limit(world):
    name = world.new_name()
    (world.home / ".wgetrc").write_text(f"user_agent = mine\nuse_proxy = off\nno_proxy = {name}")
    go = world.start(*WITHOUT_ASAN, "go", "build", "-o", "get", CLIENTS / "get.go")
    with SiteServer(page, tls=world.tls) as server, SiteServer(page) as plain:
        def urls(client, site=server):
            return [url_of(site, name, f"/{client}/{number}") for number in range(3)]

        commands = {
            "wget": ["wget", "-r", url_of(server, name), *urls("wget", plain)],
            "curl": ["curl", "-fZ", "--parallel-immediate", *urls("curl"), *urls("curl", plain)],
            "node": ["node", CLIENTS / "get.js", *urls("node")],
            "go": ["./get", *urls("go"), *urls("go", plain)]}
        go.wait()
        finish(go)
        with world.table.acquire(name):
            processes = [world.proxy("--label", label, command=command,
                                     variables={"no_proxy": "*", "NO_PROXY": name})
                         for label, command in commands.items()]
            until(lambda: waiting(world.table, name), lambda count: count >= len(commands))
            assert server.requests() + plain.requests() == []
        for process in processes:
            assert "domlock.proxy" not in finish(process)[1]

    log = server.requests() + plain.requests()
    assert peak(log) == 1
    assert {f"/{label}/{number}" for label in commands for number in range(3)} <= {*paths(server)}
    assert {r.agent for r in log if r.path.startswith("/wget")} == {"mine"}
    assert not any(header.startswith("proxy-") for r in log for header in r.headers)
    grants = {each.label: each.grants for each in world.table.labels()}
    assert sum(grants[label] for label in commands) == len(log)


@needs("node")
def test_nodes_own_client_is_limited_or_else_the_user_is_told(world):
    with SiteServer() as server:
        script = f"require('http').get('http://{server.address}/', (answer) => answer.resume())"
        errors = finish(world.proxy("--label", "node", command=["node", "-e", script]))[1]
    was_limited = any(each.label == "node" and each.grants for each in world.table.labels())
    assert paths(server) == ["/"]
    assert was_limited != ("ignores proxy variables and was not limited" in errors)


class Shell:
    """A shell under the proxy, which the test types into."""

    def __init__(self, world, *options):
        self.process = world.proxy(*options, command=["sh"])

    def run(self, line):
        """Returns what it prints, which must be one line."""
        print(line, file=self.process.stdin, flush=True)
        return self.process.stdout.readline().rstrip("\n")

    def status_of(self, url):
        return self.run(f"curl -so /dev/null -w '%{{http_code}}\\n' {shlex.quote(url)}")


def test_it_admits_only_its_command_and_nothing_once_the_table_is_gone(world):
    shell, name = Shell(world), world.new_name()
    proxy = urlsplit(shell.run("echo $https_proxy"))
    assert proxy.hostname == "127.0.0.1"
    assert shell.run("find $TMPDIR -mindepth 1 -perm /077 | wc -l") == "0"
    with SiteServer() as server:
        url = url_of(server, name)
        for credential in "", f"{proxy.username}:guess@":
            for tunnel in [], ["-p"]:
                stranger = world.start(*WITHOUT_ASAN, "curl", "-si", *tunnel, url, "--proxy",
                                       f"http://{credential}127.0.0.1:{proxy.port}")
                assert stranger.communicate(timeout=PATIENCE)[0].startswith("HTTP/1.1 407")
        assert shell.status_of(url) == "200"
        domlock.remove(world.table_path, force=True)
        assert "removed" in shell.run(f"curl -s {url}")
        assert shell.status_of(url) == "503"
    assert paths(server) == ["/"]
    finish(shell.process, 7, input="exit 7\n")
    assert list(world.scratch.iterdir()) == []


def test_requests_fail_once_the_proxy_is_dead(world):
    shell = Shell(world)
    with SiteServer() as server:
        assert shell.status_of(f"http://{server.address}/alive") == "200"
        shell.process.kill()
        os.waitid(os.P_PID, shell.process.pid, os.WEXITED | os.WNOWAIT)
        assert shell.status_of(f"http://{server.address}/dead") == "000"
    assert paths(server) == ["/alive"]


ECHO_SIGNALS = """
import signal, sys
caught = {signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGUSR1, signal.SIGUSR2}
print(len(signal.pthread_sigmask(signal.SIG_BLOCK, caught)), flush=True)
while (number := signal.sigwait(caught)) != signal.SIGHUP or not sys.argv[1:]:
    print(number.name, flush=True)
sys.exit(130)
"""


def test_signals_are_passed_on_unless_ignored_from_the_start(world):
    process = world.start("nohup", *MODULE, "--", sys.executable, "-c", ECHO_SIGNALS)
    assert process.stdout.readline() == "0\n"
    process.send_signal(signal.SIGHUP)
    for number in signal.SIGUSR1, signal.SIGUSR2:
        process.send_signal(number)
        assert process.stdout.readline() == f"{number.name}\n"
    process.terminate()
    assert finish(process, 128 + signal.SIGTERM)[0] == ""


def test_ctrl_c_reaches_the_command_once_and_ends_the_calling_script(world):
    keyboard, terminal = pty.openpty()
    # Opening a terminal makes it that of the new session. A job may inherit ignored signals.
    process = world.start(
        "env", "--default-signal", "sh", "-c", f'exec "$@" <{os.ttyname(terminal)}', "-",
        *MODULE, "--", sys.executable, "-c", ECHO_SIGNALS, "until SIGHUP")
    with open(keyboard, "wb", buffering=0) as keys, open(terminal):
        assert process.stdout.readline() == "0\n"
        # While the proxy is stopped, the command takes its own, so a second could not merge.
        process.send_signal(signal.SIGSTOP)
        os.waitid(os.P_PID, process.pid, os.WSTOPPED)
        keys.write(b"\x03")
        assert process.stdout.readline() == "SIGINT\n"
        process.send_signal(signal.SIGCONT)
        process.send_signal(signal.SIGUSR1)
        assert process.stdout.readline() == "SIGUSR1\n"
        process.send_signal(signal.SIGHUP)
        assert finish(process, -signal.SIGINT)[0] == ""


def test_what_stops_it_from_starting_is_told_in_one_line(world):
    (world.home / "other-wgetrc").write_text("https_proxy = http://user:secret@127.0.0.1:1\n")
    (world.home / "domlock/proxy-ca").mkdir(parents=True)
    (world.home / "domlock/proxy-ca").chmod(0o755)
    touch = "--", "touch", "ran"
    cases = [
        (64, "give -- and a command", [], {}),
        (64, "name is empty", ["--", ""], {}),
        (64, "goes after --", ["wget", "-r"], {}),
        (64, "not a duration", ["--wait", "soon", *touch], {}),
        (64, "cost must be", ["--cost", "0", *touch], {}),
        (64, "not a loopback address", ["--listen", "0.0.0.0:8080"], {}),
        (64, "not a loopback address", ["--listen", "8080"], {}),
        (125, "ALL_PROXY is set", touch, {"ALL_PROXY": "socks5://user:secret@127.0.0.1:1"}),
        (125, "names a proxy", touch, {"WGETRC": "other-wgetrc"}),
        (125, "not a file of PEM certificates", ["--upstream-ca", "sites.key", *touch], {}),
        (125, "others may have read", ["--listen", "127.0.0.1:0"], {"XDG_STATE_HOME": "."}),
        (126, "Permission denied", ["--", "./sites.pem"], {}),
        (127, r"cannot run './\x1b[2J'", ["--", "./\x1b[2J"], {})]
    processes = [world.start(*MODULE, *words, variables=variables)
                 for _, _, words, variables in cases]
    for process, (status, cause, _, _) in zip(processes, cases):
        [line] = finish(process, status)[1].splitlines()
        assert cause in line and "secret" not in line
    assert not (world.home / "ran").exists()


def test_a_missing_mitmproxy_is_named(world):
    process = world.start(sys.executable, "-S", "-m", "domlock.proxy", "--", "true")
    assert "needs mitmproxy" in finish(process, 125)[1]
