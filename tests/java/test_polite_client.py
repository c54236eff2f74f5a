# SPDX-License-Identifier: MIT
"""examples/PoliteClient.java has a lock for each request, by a loopback server's log."""

import json
import math
import subprocess
import sys
import threading
import time
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "examples"))

from site_server import Reply, SiteServer, peak  # noqa: E402

PATIENCE_SECONDS = 60  # only so that a hang ends
HOSTS = ["a.example", "b.example", "B.example", "c.example", "blocked.example"]

# From a path at a.example, by a Location, to a page. The server writes a byte for each character.
LOCATIONS = [
    ("/dir/page", "next", "a.example/dir/next"),
    ("", "next", "a.example/next"),
    ("/dir/page", "../../../up", "a.example/up"),
    ("/dir/page", "/root#part", "a.example/root"),
    ("/dir/page?old", "?new", "a.example/dir/page?new"),
    ("/", "//b.example:PORT/x", "b.example/x"),
    ("/", "HTTP://B.example:PORT", "b.example/"),
    ("/", "/a b%20c|100%", "a.example/a%20b%20c%7C100%25"),
    ("/", "/caf\xc3\xa9", "a.example/caf%C3%A9"),
]
BAD_LOCATIONS = {
    "ftp://b.example:PORT/": "not a usable URL",
    "file:///dev/null": "not a usable URL",
    "mailto:me@b.example": "not a usable URL",
    "http://b.example:port/": "not a usable URL",
    "http://[b.example/": "not a usable URL",
    "http://\x9b2J/": "not a usable URL",
    "http://blocked.example:PORT/": "the rules block blocked.example",
}


class Web:
    """A table, a server that plays every host, and JVMs that can reach only that."""

    def __init__(self, source, build, server, hosts_file, cleanup):
        self.domlockctl = build / "tools/domlockctl"
        self.server = server
        self.cleanup = cleanup
        hosts_file.write_text(f"127.0.0.1 {' '.join(HOSTS)}\n")
        self.java = [source / "tests/java/jvm.sh", f"-Djdk.net.hosts.file={hosts_file}",
                     "-Djdk.httpclient.redirects.retrylimit=1"]

    def control(self, *words):
        return subprocess.check_output([self.domlockctl, *words], text=True)

    def await_status(self, condition):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not condition(status := json.loads(self.control("status", "--json"))):
            assert time.monotonic() < deadline, status

    def counts(self):
        """Grants, and reports of refusals and of failures."""
        labels = json.loads(self.control("members", "--json"))["labels"]
        return [sum(label[name] for label in labels) for name in ("grants", "refusals", "failures")]

    def url(self, page):
        host, slash, path = page.partition("/")
        return f"http://{host}:{self.server.port}{slash}{path}"

    def moved(self, location, status=302, **more):
        location = location.replace("PORT", str(self.server.port))
        return Reply(status, headers={"Location": location}, **more)

    def play(self, *replies):
        """The server gives these replies in order, and then 200s.

        Each closes its connection: HttpClient can lose the answer on one that it reuses
        (JDK-8338569), and the second attempt would put the script out of step.
        """
        script = iter(replies)

        def answer(_):
            reply = next(script, Reply())
            return replace(reply, headers={**reply.headers, "Connection": "close"})

        self.server.answer = answer

    def fetched(self):
        return [request.host + request.path for request in self.server.requests()]

    def start(self, *arguments):
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        process = subprocess.Popen([*self.java, *arguments], encoding="utf-8", **pipes)
        self.cleanup.enter_context(process)
        self.cleanup.callback(process.kill)
        return process

    def get(self, *pages):
        return self.start("PoliteClient", *map(self.url, pages))


def finish(process, status=0):
    output, errors = process.communicate(timeout=PATIENCE_SECONDS)
    assert process.returncode == status, errors
    return output.splitlines(), errors.splitlines()


@pytest.fixture
def web(source, build, table, tmp_path):
    with SiteServer() as server, ExitStack() as cleanup:
        web = Web(source, build, server, tmp_path / "hosts", cleanup)
        (tmp_path / "rules").write_text("* limit=1\nblocked.example limit=0\n")
        web.control("create", "--keys", "3", "--rules", tmp_path / "rules")
        yield web


def test_redirected_jvms_keep_to_the_limit_until_the_body_ends(web):
    web.play(web.moved("//c.example:PORT/"), Reply(stall=math.inf), web.moved("//c.example:PORT/"))
    web.get("a.example/")
    web.server.wait_until(lambda: web.server.requests("c.example"))
    web.get("b.example/")
    web.await_status(lambda status: status["waiting"] == 1)
    # The second JVM holds nothing while it waits.
    assert json.loads(web.control("status", "--json"))["held"] == 1
    assert web.fetched() == ["a.example/", "c.example/", "b.example/"]
    assert peak(web.server.requests("c.example")) == 1


def test_locations_are_resolved_and_each_step_is_paced(web):
    web.control("rules", "set", "a.example", "gap=0.01")
    statuses = [301, 302, 303, 307, 308] * 2
    web.play(*(reply for (_, location, _), status in zip(LOCATIONS, statuses)
               for reply in (web.moved(location, status), Reply())))
    output, _ = finish(web.get(*(f"a.example{path}" for path, _, _ in LOCATIONS)))
    assert [line[:4] for line in output] == ["200 "] * len(LOCATIONS)
    assert web.fetched()[1::2] == [page for _, _, page in LOCATIONS]
    steps = web.server.requests("a.example")
    assert all(later.start >= earlier.end + 0.01 for earlier, later in zip(steps, steps[1:]))


def test_redirects_that_lead_nowhere_end_the_request(web):
    finals = [Reply(302), web.moved(""), web.moved("/x", 201)]
    web.play(*map(web.moved, BAD_LOCATIONS), *finals, *[web.moved("/")] * 21)
    pages = ["a.example/"] * (len(BAD_LOCATIONS) + len(finals) + 1)
    output, errors = finish(web.get(*pages), 1)
    assert [line[:3] for line in output] == ["302", "302", "201"]
    causes = [*BAD_LOCATIONS.values(), "too many redirects"]
    assert len(errors) == len(causes) and all(map(str.__contains__, errors, causes)), errors
    assert web.fetched() == pages + ["a.example/"] * 20


def test_failures_are_reported_and_a_second_attempt_has_its_own_lock(web):
    silence, garbled = Reply(status=None), Reply(headers={"\x1b[2J": "x"})
    web.play(silence, Reply(), garbled, garbled, Reply(), Reply(is_cut=True))
    output, errors = finish(web.get(*(f"a.example/{n}" for n in range(1, 6))), 1)
    assert len(output) == 3 and len(errors) == 2 and "".join(errors).isprintable()
    assert web.fetched() == [f"a.example/{n}" for n in (1, 1, 2, 2, 3, 4, 5)]
    assert web.counts() == [7, 0, 4]


def test_refusal_with_a_huge_head_pauses_the_site_that_gave_it(web):
    padding = {f"Padding-{number}": 30_000 * "x" for number in range(3)}
    web.play(web.moved("//b.example:PORT/"), Reply(429, retry_after="3600", headers=padding))
    client = web.get("a.example/1", "a.example/2", "b.example/3")
    assert [client.stdout.readline()[:3] for _ in range(2)] == ["429", "200"]
    web.await_status(lambda status: status["waiting"] == 1)
    assert web.fetched() == ["a.example/1", "b.example/", "a.example/2"]


def test_full_table_is_waited_for_and_a_revoked_lock_is_survived(web):
    with pytest.raises(subprocess.CalledProcessError):
        for number in range(100):
            web.control("pause", f"x{number}.example", "1h")
    times_full = json.loads(web.control("status", "--json"))["counters"]["full"]
    is_revoked = threading.Event()
    web.server.answer = lambda _: is_revoked.wait() and Reply()
    client = web.get("a.example/")
    web.await_status(lambda status: status["counters"]["full"] > times_full)
    web.control("resume", "x0.example")
    web.server.wait_until(web.fetched)
    web.control("revoke", "a.example")
    is_revoked.set()
    assert finish(client)[0] == [f"200 {web.url('a.example/')}"]


@pytest.mark.parametrize("way, thrown, failures", [
    ("timeout", "HttpTimeoutException", 1),
    ("interrupt", "InterruptedException", 0),
    ("throw", "IOException", 1),
])
def test_giving_up_on_a_body_hangs_up_and_frees_the_lock(way, thrown, failures, web):
    web.play(Reply(stall=math.inf))
    quitter = web.start("Quitter", way, web.url("a.example/"))
    assert quitter.stdout.readline() == f"{thrown}\n"
    assert json.loads(web.control("status", "--json"))["held"] == 0
    assert web.counts() == [1, 0, failures]
    web.server.wait_until(lambda: all(r.end < math.inf for r in web.server.requests()))
    finish(quitter)
