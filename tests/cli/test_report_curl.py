# SPDX-License-Identifier: MIT
"""report, behind a real curl and a server on the loopback interface."""

import shutil
import socketserver
import threading

import pytest
from driver import PATIENCE, head

pytestmark = pytest.mark.skipif(not shutil.which("curl"), reason="curl is not installed")

SITE = "127.0.0.1"
CHUNKED = "Transfer-Encoding: chunked"


def sized(status, body, *fields):
    return head(status, f"Content-Length: {len(body)}", *fields) + body


def chunked(status, body, *fields):
    return head(status, CHUNKED, *fields) + b"%x\r\n%s\r\n0\r\n\r\n" % (len(body), body)


REFUSAL = sized(429, b"slow down", "Retry-After: 600")
TUNNEL = b"HTTP/1.1 200 Connection established\r\n\r\n"
PROXY = ["--proxytunnel", "--proxy", "{url}"]
RETRY = ["--retry", "1"]


class Script(socketserver.StreamRequestHandler):
    """Answers each request with the server's next response, and hangs up after the last."""

    def handle(self):
        for line in self.rfile:
            if line == b"\r\n" and self.server.responses:
                self.wfile.write(self.server.responses.pop(0))
            if line == b"\r\n" and not self.server.responses:
                return


@pytest.fixture
def server():
    with socketserver.TCPServer((SITE, 0), Script) as server:
        thread = threading.Thread(target=server.serve_forever, args=[0.01])
        thread.start()
        yield server
        server.shutdown()
        thread.join()


CASES = {
    "refusal": ([], [REFUSAL], "refusal"),
    "continue": ([], [head(100) + REFUSAL], "refusal"),
    "redirect": (["-L"], [sized(302, b"moved", "Location: /b"), REFUSAL], "refusal"),
    "tunnel": (PROXY, [TUNNEL, REFUSAL], "refusal"),
    "retry": (RETRY, [sized(503, b"busy"), sized(200, b"here")], "success"),
    "chunked retry": (RETRY, [chunked(504, b"late"), REFUSAL], "refusal"),
    "large body": ([], [sized(200, bytes(20_000_000))], "success"),
    "body is a head": ([], [sized(200, REFUSAL)], "success"),
    "no answer": ([], [], "failure"),
    "no answer through a tunnel": (PROXY, [TUNNEL], "failure"),
}


def fetch(ctl, server, options, responses):
    """curl's exit status."""
    url = f"http://{SITE}:{server.server_address[1]}/"
    server.responses = list(responses)
    curl = ctl.spawn(shutil.which("curl"), "--disable", "--silent", "-D", "-", url,
                     *(option.format(url=url) for option in options), env={})
    ctl("report", url, input=None, stdin=curl.stdout)
    curl.stdout.close()
    assert server.responses == []
    return curl.wait(PATIENCE)


@pytest.mark.parametrize("output", [[], ["-o", "body"]], ids=["with body", "without"])
@pytest.mark.parametrize("options, responses, outcome", CASES.values(), ids=CASES)
def test_curl_is_understood_and_never_cut_off(ctl, server, tmp_path, monkeypatch, output, options,
                                              responses, outcome):
    monkeypatch.chdir(tmp_path)
    status = fetch(ctl, server, options + output, responses)
    assert (ctl.outcome(SITE), status == 0) == (outcome, outcome != "failure")


def test_chunked_body_that_is_a_head_is_ignored(ctl, server):
    assert fetch(ctl, server, [], [chunked(200, REFUSAL)]) == 0
    assert ctl.outcome(SITE) == "success"
