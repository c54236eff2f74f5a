# SPDX-License-Identifier: MIT
"""Telling the table what a site answered. The policy is the library's, and is tested there."""

import email
import email.policy
import http.client
import io
import sys
import time
from http import HTTPStatus
from types import SimpleNamespace
from urllib.error import HTTPError

import pytest
from helpers import PATIENCE, SITE, in_fork, python_examples, until
from site_server import Reply, SiteServer

import domlock
from domlock import Host, LabelCounts, Raw, Reason

HOUR = 3600
WAIT = {"Retry-After": "3600"}
HEAD = b"Retry-After: 1\r\nRetry-After: 3600\r\nRetry-After: 2\r\n\r\n"
REPEATS = [("Retry-After", "1"), ("Retry-After", "3600"), ("Retry-After", "2")]
API, WWW, OTHER = f"api.{SITE}", f"www.{SITE}", "other.example"


def key(table, target=SITE):
    return table.status(target)[0]


def is_about_an_hour(seconds):
    """For a time that started at an hour, a moment ago."""
    return HOUR - 300 < seconds <= HOUR


def is_paused(table, target=SITE):
    """For an hour, so not by what a bare refusal causes."""
    look = table.peek(target)
    return look.reason is Reason.PAUSED and is_about_an_hour(look.retry_after)


@pytest.fixture
def crawl(spawn, monkeypatch):
    """Starts a process that calls the manual's fetch()."""
    [example] = [block.text for block in python_examples() if "build_opener" in block.text]
    program = example + """
import sys
with domlock.open(label=sys.argv[1]) as table:
    try:
        fetch(table, sys.argv[2])
    except OSError:
        sys.exit(3)
"""
    monkeypatch.setenv("no_proxy", "*")
    return lambda label, url: spawn(sys.executable, "-c", program, label, url)


def test_one_process_is_refused_and_another_backs_off(ours, crawl):
    def answer(request):
        return Reply(429, retry_after="3600") if request.path == "/first" else Reply()

    began = time.time()
    with SiteServer(answer) as server:
        url = f"http://{server.address}"
        refused = crawl("bulk", f"{url}/first")
        assert refused.wait(PATIENCE) == 3
        patient = crawl("news", f"{url}/second")
        until(lambda: key(ours, url).waiting)
        assert is_paused(ours, url) and len(server.requests()) == 1

        incident = key(ours, url).incident
        assert (incident.status, incident.label, incident.pid) == (429, "bulk", refused.pid)
        assert began - 1 < incident.time < time.time() + 1

        ours.resume(url)
        assert patient.wait(PATIENCE) == 0
    assert [request.status for request in server.requests()] == [429, 200]
    assert {LabelCounts("bulk", 1, 1, 0), LabelCounts("news", 1, 0, 0)} <= set(ours.labels())


class MultiItems(dict):
    """Has repeats only in multi_items(), as httpx.Headers does."""

    def multi_items(self):
        return REPEATS


def from_requests():
    return pytest.importorskip("requests.structures").CaseInsensitiveDict(WAIT)


def from_urllib3():
    return pytest.importorskip("urllib3.response").HTTPHeaderDict(REPEATS)


def from_scrapy():
    return pytest.importorskip("scrapy.http").Headers({"Retry-After": ["1", "3600", "2"]})


SHAPES = {
    "dict": lambda: WAIT,
    "number": lambda: {"retry-after": 3600},
    "pairs": lambda: REPEATS,
    "iterator of bytes": lambda: ((name.encode(), value.encode()) for name, value in REPEATS),
    "lists of values": lambda: {b"Retry-After": [b"1", b"3600", b"2"]},
    "http.client": lambda: http.client.parse_headers(io.BytesIO(HEAD)),
    "email": lambda: email.message_from_bytes(b"Server: \xff\r\n" + HEAD),
    "email.policy": lambda: email.message_from_bytes(HEAD, policy=email.policy.HTTP),
    "folded": lambda: http.client.parse_headers(io.BytesIO(b"Retry-After:\r\n 3600\r\n\r\n")),
    "multi_items": MultiItems,
    "requests": from_requests,
    "urllib3": from_urllib3,
    "scrapy": from_scrapy,
    "head as bytes": lambda: b"HTTP/1.1 429 Too Many Requests\r\n" + HEAD,
    "head as text": HEAD.decode,
}


@pytest.mark.parametrize("shape", SHAPES)
def test_headers_are_taken_as_clients_give_them(ours, theirs, shape):
    with ours.acquire(SITE) as permit:
        permit.report(HTTPStatus.TOO_MANY_REQUESTS, SHAPES[shape]())
    assert is_paused(theirs)


@pytest.mark.parametrize("name, value", [
    *[("Server", f"x{end}Retry-After: 3600") for end in ("\n", "\r", "\r\n", "\0", "\x85", "Ċ")],
    (b"Server", b"x\nRetry-After: 3600"),
    ("Server\nRetry-After", "3600"),
    ("\nRetry-After", "3600"),
    ("Retry-After\0x", "3600"),
    ("Retry-After: 3600\nServer", "x"),
    ("", "Retry-After: 3600"),
    (None, "Retry-After: 3600"),
    ("Retry-After", None),
    ("Server", "x\n\nHTTP/1.1 200 OK\n"),
    ("S\ud800", "\udcff\ud800\U0001f600"),
])
def test_an_odd_header_neither_becomes_another_nor_hides_one(ours, name, value):
    ours.report(SITE, 403, [(name, value)])  # only a Retry-After makes this a refusal
    assert key(ours).incident is None
    ours.report(SITE, 403, [(name, value), *WAIT.items(), (name, value)])
    assert is_paused(ours)


def test_headers_over_the_limit_are_refused_by_naming_it(ours):
    room = 65536 - len("Server: \nRetry-After: 3600\n")
    with pytest.raises(domlock.Invalid, match="65,?536"):
        ours.report(SITE, 429, {"Server": "é" * (room + 1), **WAIT})
    assert ours.peek(SITE)
    ours.report(SITE, 429, {"Server": "é" * room, **WAIT})
    assert is_paused(ours)


@pytest.mark.parametrize("status", [-1, 99, 1000, 2**64 + 429])
def test_a_status_out_of_range_is_invalid(ours, status):
    with pytest.raises(domlock.Invalid, match="status"):
        ours.report(SITE, status, WAIT)
    assert ours.peek(SITE)


@pytest.mark.parametrize("arguments", [
    {}, {"headers": WAIT}, {"status": "429"}, {"status": True}, {"status": OSError()},
    {"error": "timed out"}, {"status": 429, "error": OSError()},
    {"headers": WAIT, "error": OSError()},
])
def test_a_report_takes_a_status_or_an_exception(ours, arguments):
    with pytest.raises(TypeError):
        ours.report(SITE, **arguments)


def test_failures_in_a_row_are_an_incident_with_no_status(ours, theirs):
    for failures, error in enumerate([TimeoutError(), ConnectionResetError(), EOFError()], 1):
        with ours.acquire(SITE, PATIENCE) as permit:
            permit.report(error=error)
        assert key(theirs).failures == failures
    incident = key(theirs).incident
    assert (incident.status, incident.label) == (None, "ours")
    assert LabelCounts("ours", grants=3, refusals=0, failures=3) in theirs.labels()
    ours.report(SITE, 200)
    assert key(theirs).failures == 0


def raised_by_urllib(status):
    return HTTPError(SITE, status, "", http.client.parse_headers(io.BytesIO(HEAD)), None)


def raised_by_requests(status):
    requests = pytest.importorskip("requests")
    response = requests.Response()
    response.status_code, response.headers = status, from_requests()
    return requests.HTTPError(response=response)


def raised_by_scrapy(status):
    error = Exception()
    error.response = SimpleNamespace(status=status, headers=WAIT)
    return error


@pytest.mark.parametrize("raised", [raised_by_urllib, raised_by_requests, raised_by_scrapy])
def test_an_error_that_holds_an_answer_counts_as_that_answer(ours, raised):
    ours.report(SITE, error=raised(404))
    assert ours.peek(SITE) and key(ours).failures == 0
    ours.report(SITE, error=raised(429))
    assert is_paused(ours)


def test_a_report_counts_after_an_expiry(ours, theirs):
    with pytest.raises(domlock.Stale), ours.acquire(SITE, ttl=0.001) as permit:
        until(lambda: not permit.held)
        permit.report(429, WAIT)
    assert is_paused(theirs)


def test_a_report_counts_after_a_release(ours, theirs):
    with ours.acquire(SITE) as permit:
        pass
    permit.report(429, WAIT)
    assert is_paused(theirs)


def test_a_report_needs_an_open_table(ours, theirs):
    permit = ours.acquire(SITE)
    ours.close()
    with pytest.raises(domlock.Closed):
        permit.report(429, WAIT)
    assert theirs.peek(SITE)


def test_a_forked_child_reports_on_the_table(ours):
    in_fork(lambda: ours.report(SITE, 429, WAIT))
    assert is_paused(ours)


def test_a_permit_for_any_reports_on_the_one_granted(ours, theirs):
    with theirs.acquire(OTHER), ours.acquire_any([OTHER, SITE]) as permit:
        permit.report(429, WAIT)
    assert is_paused(theirs) and theirs.peek(OTHER)


@pytest.mark.parametrize("named, answered, spared", [(None, SITE, OTHER), (OTHER, OTHER, SITE)])
def test_a_permit_for_all_reports_on_its_first_target_or_the_one_named(
        ours, theirs, named, answered, spared):
    # This makes permit.target the second.
    with pytest.raises(domlock.Stale), theirs.acquire(OTHER, ttl=0.001) as lost:
        with ours.acquire_all([SITE, OTHER], PATIENCE) as permit:
            assert permit.target == lost.target
            permit.report(429, WAIT, target=named)
    assert is_paused(theirs, answered) and theirs.peek(spared)


def test_a_raw_key_can_be_reported_on(ours):
    with ours.acquire(Raw("llm")) as permit:
        permit.report(429, WAIT)
    assert is_paused(ours, Raw("llm"))


def test_an_announced_quota_is_counted_down(ours, theirs):
    assert key(ours).allowance is None
    ours.report(SITE, 200, {"X-RateLimit-Remaining": "2", "X-RateLimit-Reset": "3600"})
    assert is_about_an_hour(key(theirs).allowance_left)
    for left in 1, 0:
        theirs.acquire(SITE, PATIENCE).release()
        assert key(ours).allowance == left
    assert is_paused(ours)


def test_forgetting_drops_what_was_learnt_and_keeps_the_pause(ours, theirs):
    ours.report(SITE, 429, WAIT)
    assert key(theirs).learnt_interval > 0
    theirs.forget(SITE)
    assert key(ours).learnt_interval == 0 and is_paused(ours)


def test_a_hosts_delay_spares_its_siblings_until_it_is_forgotten(ours, theirs):
    ours.learn_delay(Host(API), HOUR)
    assert key(theirs, Host(API)).is_cached and key(theirs, Host(API)).delay == HOUR
    ours.acquire(API).release()
    assert is_about_an_hour(theirs.peek(API).retry_after) and theirs.peek(WWW)
    ours.forget(API)
    assert key(theirs, Host(API)).delay == 0


def test_pausing_the_star_stops_every_site_and_no_raw_key(ours, theirs):
    ours.pause("*", HOUR)
    assert is_paused(theirs) and is_paused(theirs, OTHER) and theirs.peek(Raw("db"))
    ours.resume("*")
    assert theirs.peek(SITE)
    with pytest.raises(domlock.Invalid, match="limit=0"):
        ours.pause(f"*.{SITE}", HOUR)


def test_the_settings_for_backing_off_are_described(ours):
    ours.set_rule(f"{SITE} gap_factor=2.5 max_pause=90s")
    for site, settings in {SITE: (2.5, 90), OTHER: (0, HOUR)}.items():
        found = ours.describe(site)
        assert (found.gap_factor, found.max_pause) == settings
    assert key(ours).gap_factor == 2.5


def test_on_the_first_format_a_report_only_pauses(table):
    with domlock.open(format=1, max_keys=16) as old:
        with old.acquire(SITE) as permit:
            permit.report(429, WAIT)
        assert is_paused(old) and old.labels() == []
        assert (key(old).learnt_interval, key(old).allowance, key(old).incident) == (0, None, None)
