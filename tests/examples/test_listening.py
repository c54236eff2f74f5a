# SPDX-License-Identifier: MIT
"""What a site tells one crawler process binds the next, by the server's own log.

As in test_politeness.py, each bound is one that a busy machine can only make easier.
"""

import threading
import time

import pytest
from site_server import Reply, SiteServer, peak

PADDING = {f"X-Padding-{number}": 1000 * "x" for number in range(70)}

ROUNDING = 2**20 / 1e9  # seconds by which the table may round a learnt time down


@pytest.fixture
def server():
    with SiteServer() as server:
        yield server


def pages(count):
    return [f"a.example/{number}" for number in range(count)]


@pytest.mark.parametrize("headers", [{}, PADDING], ids=["bare", "head over 64 KiB"])
def test_429_with_no_wait_slows_another_crawler(headers, server, crawl, finish, domlockctl):
    domlockctl.create("* limit=4 interval=0.1\n")
    replies = [Reply(429, headers=headers)]
    server.answer = lambda _: replies.pop() if replies else Reply()
    finish(crawl(server, pages(1), label="first"))
    began_at = time.monotonic()
    finish(crawl(server, pages(10), label="second"))

    later = [request for request in server.requests() if request.agent == "second"]
    assert len(later) == 10
    # The refusal makes the interval 0.15 s, and these successes take about a twentieth off.
    assert later[-1].start >= began_at + 9 * 0.13


def test_announced_quota_holds_another_crawler_until_the_reset(server, crawl, finish, domlockctl):
    domlockctl.create("* limit=4\n")
    replies = [Reply(headers={"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": "1"})]
    server.answer = lambda _: replies.pop() if replies else Reply()
    for label in "first", "second":
        finish(crawl(server, pages(1), label=label))
    last_allowed, following = server.requests()
    assert following.start >= last_allowed.end + 1 - ROUNDING


def test_dead_site_is_probed_by_one_request_until_it_answers(server, crawl, finish, domlockctl):
    domlockctl.create("* limit=4\n")
    server.answer = lambda _: Reply(status=None)
    for _ in range(3):
        finish(crawl(server, pages(1), label="first"), 1)
    all_in_line = threading.Event()

    def answer(request):
        earlier = server.requests().index(request)
        if earlier == 3:
            all_in_line.wait()
            return Reply(status=None)
        if earlier > 4:  # goes on only if the success has opened all four permits again
            server.wait_until(lambda: len(server.requests()) == 9)
        return Reply()

    server.answer = answer
    second = crawl(server, pages(6), label="second")
    server.wait_until(lambda: len(server.requests()) >= 4)
    domlockctl.await_waiters(5)
    all_in_line.set()
    assert finish(second, 1)[0].count("200 ") == 5

    _, _, third_failure, failed_probe, good_probe, *rest = server.requests()
    assert failed_probe.start >= third_failure.end + 1 - ROUNDING
    assert good_probe.start >= failed_probe.end + 2 - ROUNDING
    assert rest[0].start >= good_probe.end and peak(rest) == 4
