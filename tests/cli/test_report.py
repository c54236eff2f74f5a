# SPDX-License-Identifier: MIT
"""report: which answer it finds in its input, and whom it speaks for."""

import os
import pty

import pytest
from driver import PATIENCE, head

SITE = "example.com"
LIMIT = 65536
REFUSAL = head(429, "Retry-After: 600")
OK = head(200)
TUNNEL = b"HTTP/1.1 200 Connection established\r\n\r\n"
QUOTE = head(200, "Server: quoted")


def with_body(status, body, *fields):
    return head(status, f"Content-Length: {len(body)}", *fields) + body


def padded(size):
    return head(429, "Retry-After: 600", "X: " + "x" * (size - len(REFUSAL) - len("X: \r\n")))


INPUTS = {
    "CRLF": (REFUSAL, "refusal"),
    "LF": (REFUSAL.replace(b"\r", b""), "refusal"),
    "CR CR LF": (REFUSAL.replace(b"\r", b"\r\r"), "refusal"),
    "HTTP/2": (b"HTTP/2 429 \r\nretry-after: 600\r\n\r\n", "refusal"),
    "no reason": (b"HTTP/3 429\nretry-after: 600\n\n", "refusal"),
    "no empty line": (REFUSAL.rstrip(), "refusal"),
    "byte order mark": ("\ufeff".encode() + REFUSAL, "refusal"),
    "empty lines first": (b"\r\n\n" + REFUSAL, "refusal"),
    "at the limit": (padded(LIMIT), "refusal"),
    "early hints": (head(103, "Link: </a>") + REFUSAL, "refusal"),
    "upgrade": (head(101, "Upgrade: h2c") + REFUSAL, "refusal"),
    "tunnel that says OK": (OK + REFUSAL, "refusal"),
    "tunnel with a type": (TUNNEL[:-2] + b"Content-Type: a/b\r\n\r\n" + REFUSAL, "refusal"),
    "second URL": (head(200, "Content-Length: 5", "Content-Type: a/b") + REFUSAL, "refusal"),
    "redirect as long as the next head": (with_body(302, REFUSAL), "refusal"),
    "large redirects": (head(302, "X: " + "x" * 60000) * 50 + REFUSAL, "refusal"),
    "refusal whose body is a head": (with_body(429, QUOTE, "Retry-After: 600"), "refusal"),
    "refusal that quotes a status": (REFUSAL + b"<p>Not HTTP/1.1 200 OK\r\n</p>\r\n", "refusal"),
    "refusal full of statuses": (REFUSAL + b"." + b"HTTP/1.1 200 " * 300_000, "refusal"),
    "binary body": (REFUSAL + bytes(range(256)) * 1000, "refusal"),
    "success": (OK, "success"),
    "wait in a redirect": (head(302, "Retry-After: 600") + OK, "success"),
    "field in the body": (OK + b"RateLimit-Remaining: 0\r\nRateLimit-Reset: 600\r\n", "success"),
    "body is a head": (with_body(200, REFUSAL), "success"),
    "long body starts with a head": (with_body(200, REFUSAL + bytes(5_000_000)), "success"),
    "typed body is a head": (head(200, "Content-Type: a/b") + REFUSAL, "success"),
    "expanded body is a head":
        (head(200, "Content-Length: 9", "Content-Encoding: gzip") + REFUSAL, "success"),
    "page quotes a head": (head(404) + b"<pre>" + REFUSAL, "success"),
    "nothing": (b"", "failure"),
    "echo of nothing": (b"\n", "failure"),
    "only 100": (head(100), "failure"),
    "only a tunnel": (TUNNEL, "failure"),
    "bad gateway": (head(502), "failure"),
}


@pytest.mark.parametrize("input, outcome", INPUTS.values(), ids=INPUTS)
def test_last_head_counts(ctl, input, outcome):
    result = ctl.run("report", f"https://www.{SITE}/page", input=input)
    assert (result.returncode, result.stdout, result.stderr) == (0, b"", b"")
    assert ctl.outcome(SITE) == outcome


BAD_INPUTS = {
    "body": (b"<html>429</html>\n", "curl -D -"),
    "status alone": (b"429\n", "curl -D -"),
    "fields alone": (b"Retry-After: 600\r\n\r\n", "curl -D -"),
    "indented": (b"  HTTP/1.1 429 No\n  Retry-After: 600\n", "curl -D -"),
    "long status": (head(4290), "curl -D -"),
    "low status": (b"HTTP/1.1 000 None\r\n\r\n", "curl -D -"),
    "colour": (b"\x1b[1m" + REFUSAL, "\\x1b[1mHTTP"),
    "cut short": (b"HTTP/1.1 42", "curl -D -"),
    "over the limit": (padded(LIMIT + 1), "65536 bytes"),
    "later head over the limit": (head(302) + padded(LIMIT + 1), "65536 bytes"),
    "UTF-16": (REFUSAL.decode().encode("utf-16"), "UTF-16"),
    "unmarked UTF-16": (REFUSAL.decode().encode("utf-16-be"), "UTF-16"),
    "CR": (REFUSAL.replace(b"\n", b""), "CR alone"),
}


@pytest.mark.parametrize("input, cause", BAD_INPUTS.values(), ids=BAD_INPUTS)
def test_what_is_not_a_head_names_its_cause_and_changes_nothing(ctl, table, input, cause):
    before = table.read_bytes()
    assert cause in ctl.fails(1, "report", SITE, input=input)
    assert table.read_bytes() == before


def test_endless_input_that_is_no_head_is_refused(ctl):
    with open("/dev/zero") as zeros:
        assert "curl -D -" in ctl.fails(1, "report", SITE, input=None, stdin=zeros)


def test_terminal_is_not_waited_for(ctl):
    master, terminal = pty.openpty()
    with open(master), open(terminal):
        assert "terminal" in ctl.fails(64, "report", SITE, input=None, stdin=terminal)
    assert ctl.outcome(SITE) == "success"


def test_closed_input_is_not_taken_for_no_answer(ctl):
    assert "standard input" in ctl.fails(1, "report", SITE, preexec_fn=lambda: os.close(0))
    assert ctl.outcome(SITE) == "success"


def test_report_creates_no_table(bare, table):
    assert "domlockctl create" in bare.fails(2, "report", SITE, input=REFUSAL)
    assert not table.exists()


def test_report_takes_a_raw_key(ctl):
    ctl("report", "--raw", SITE, input=REFUSAL)
    assert (ctl.outcome(f"raw:{SITE}"), ctl.outcome(SITE)) == ("refusal", "success")


def test_slow_download_keeps_no_member_slot(ctl):
    report = ctl.start("report", SITE)
    with report.stdin as pipe:
        pipe.write(REFUSAL + bytes(1 << 20))  # more than a pipe holds, so it is being read
        assert ctl.json("members")["members"] == []
    assert report.wait(PATIENCE) == 0


def run_job(ctl, *options, script='"$0" report example.com', **more):
    """The PID of a `run` whose command has reported REFUSAL."""
    job = ctl.start("run", "--label=bulk", *options, SITE, "--", "sh", "-c", script, ctl.program,
                    **more)
    assert job.communicate(REFUSAL, timeout=PATIENCE) == (b"", b"")
    return job.pid


def blamed(ctl, *options):
    incident = ctl.key(*options, SITE)["incident"]
    return incident and (incident["label"], incident["pid"])


def test_report_speaks_for_the_job_also_when_that_has_the_last_slot(bare):
    bare("create", "--keys", "10", "--members", "1")
    pid = run_job(bare)
    assert blamed(bare) == ("bulk", pid)


def test_report_finds_the_jobs_table_from_another_directory(ctl, table):
    other = table.with_name("other: one")
    ctl("-t", other, "create", "--keys", "10")
    pid = run_job(ctl, "-t", f"./{other.name}", script=f'cd / && "$0" report {SITE}',
                  cwd=other.parent)
    assert (blamed(ctl, "-t", other), blamed(ctl)) == (("bulk", pid), None)


def test_naming_the_jobs_own_table_changes_nothing(ctl, table):
    pid = run_job(ctl, script=f'"$0" -t ./{table.name} report {SITE}', cwd=table.parent)
    assert blamed(ctl) == ("bulk", pid)


def test_job_is_not_mistaken_for_a_member_of_another_table(ctl, table):
    other = f"{table}-other"
    ctl("-t", other, "create", "--keys", "200")
    ctl.hold("-t", other, "--label=innocent", "a.example")
    run_job(ctl, script=f'"$0" -t {other} report {SITE}')
    assert (blamed(ctl, "-t", other)[0], blamed(ctl)) == ("domlockctl", None)


def test_report_outlives_the_job(ctl, monkeypatch):
    monkeypatch.setenv("DOMLOCK_RUN", ctl("run", SITE, "--", "printenv", "DOMLOCK_RUN").strip())
    ctl("report", SITE, input=REFUSAL)
    assert ctl.outcome(SITE) == "refusal"


def test_run_leaves_the_choice_of_table_to_other_commands(ctl, table, monkeypatch):
    monkeypatch.delenv("DOMLOCK_TABLE")
    assert "DOMLOCK_TABLE=" not in ctl("-t", table, "run", SITE, "--", "env")


@pytest.mark.parametrize("value", ["1", "x:/dev/shm/a", "1:name", "-1:/dev/shm/a"])
def test_variable_that_run_did_not_set_is_named(ctl, monkeypatch, value):
    monkeypatch.setenv("DOMLOCK_RUN", value)
    assert "DOMLOCK_RUN" in ctl.fails(1, "report", SITE, input=REFUSAL)
