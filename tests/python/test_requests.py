# SPDX-License-Identifier: MIT
"""What is particular to requests: urllib3's retries, mounting, and responses that are dropped."""

import gc
import io
import math
import pickle
import socket

import pytest
from clients import Fleet
from helpers import holders, used
from site_server import Reply, SiteServer

import domlock

requests = pytest.importorskip("requests")
Retry = pytest.importorskip("urllib3").Retry

HERE = "127.0.0.1"


def failing(times, reply):
    """A server that gives the reply so many times, and then succeeds."""
    server = SiteServer(lambda _: reply if len(server.requests()) <= times else Reply())
    return server


@pytest.mark.parametrize("reply", [Reply(500), Reply(None)], ids=["status", "hung up"])
def test_each_retry_takes_a_permit_among_processes(ours, spawn, reply):
    ours.set_rule("* gap=30ms rate=100/1d")
    with failing(2, reply) as server:
        url = f"http://{server.address}/"
        session = domlock.requests.Session(ours, max_retries=Retry(4, status_forcelist=[500]))
        with session:
            assert session.get(url).status_code == 200
            fleet = Fleet(spawn, "requests", [url], [url])
            assert fleet.outcomes() == [200, 200]
    log = server.requests()
    assert used(ours, HERE) == len(log) == 5
    assert all(later.start - earlier.end >= 0.03 for earlier, later in zip(log, log[1:]))


def test_retry_after_a_timeout_starts_once_the_last_attempt_is_closed(ours):
    with failing(1, Reply(delay=math.inf)) as server:
        with domlock.requests.Session(ours, max_retries=Retry(100)) as session:
            response = session.get(f"http://{server.address}/", timeout=0.2)
    first, second, *_ = server.requests()
    assert response.status_code == 200 and first.end <= second.start


def test_no_permit_is_held_while_a_retry_backs_off(ours):
    class Watching(Retry):
        def sleep(self, response=None):
            seen.append((response.status, holders(ours, HERE)))

    seen, retries = [], Watching(2, status_forcelist=[500])
    with failing(2, Reply(500)) as server:
        with domlock.requests.Session(ours, max_retries=retries) as session:
            response = session.get(f"http://{server.address}/")
    assert seen == [(500, [])] * 2
    assert [step.status for step in response.raw.retries.history] == [500, 500]


@pytest.mark.parametrize("raises", [True, False])
def test_retries_run_out_as_they_would_and_each_refusal_is_reported_once(ours, raises):
    ours.set_rule("* max_pause=10ms")
    retries = Retry(1, status_forcelist=[429], raise_on_status=raises)
    session = domlock.requests.Session(ours, max_retries=retries)
    with failing(9, Reply(429)) as server, session:
        if raises:
            with pytest.raises(requests.exceptions.RetryError):
                session.get(f"http://{server.address}/")
        else:
            assert session.get(f"http://{server.address}/").status_code == 429
    assert ours.labels()[0].refusals == len(server.requests()) == 2
    assert holders(ours, HERE) == []


def test_retry_sends_a_file_again_from_where_it_began(ours):
    body = io.BytesIO(b"skipped, sent")
    body.seek(9)
    session = domlock.requests.Session(ours, max_retries=Retry(1, status_forcelist=[500]))
    with failing(1, Reply(500)) as server, session:
        session.put(f"http://{server.address}/", data=body)
    assert [request.body for request in server.requests()] == [b"sent"] * 2


def test_upload_in_chunks_holds_a_permit(ours):
    def chunks():
        yield ",".join(holders(ours, HERE)).encode()

    with SiteServer() as server, domlock.requests.Session(ours) as session:
        session.post(f"http://{server.address}/", data=chunks())
    assert (server.requests()[0].body, holders(ours, HERE)) == (b"ours", [])


def test_dropped_response_gives_its_permit_back_with_no_garbage_collection(ours):
    gc.disable()
    try:
        with SiteServer() as server, domlock.requests.Session(ours, wait_timeout=0) as session:
            for _ in range(3):
                assert session.get(f"http://{server.address}/", stream=True).status_code == 200
    finally:
        gc.enable()


def test_body_read_as_a_file_or_absent_gives_the_permit_back(ours):
    with SiteServer() as server, domlock.requests.Session(ours, wait_timeout=0) as session:
        head = session.head(f"http://{server.address}/", stream=True)
        response = session.get(f"http://{server.address}/", stream=True)
        assert (head.status_code, response.raw.read(), holders(ours, HERE)) == (200, b"ok\n", [])


def test_hook_that_raises_leaves_no_permit_with_its_error(ours):
    with failing(1, Reply(404)) as server, domlock.requests.Session(ours) as session:
        session.hooks["response"].append(lambda response, **_: response.raise_for_status())
        with pytest.raises(requests.HTTPError) as raised:
            session.get(f"http://{server.address}/")
        assert (holders(ours, HERE), raised.value.response.content) == ([], b"ok\n")


def test_redirect_is_followed_whatever_its_body(ours):
    garbled = Reply(302, headers={"Location": "/next", "Content-Encoding": "gzip"})
    with failing(1, garbled) as server, domlock.requests.Session(ours) as session:
        assert session.get(f"http://{server.address}/").status_code == 200


@pytest.mark.parametrize("robots", [None, "mybot"])
def test_dead_proxy_is_not_held_against_the_site(ours, robots):
    with socket.socket() as deaf, domlock.requests.Session(ours, robots=robots) as session:
        deaf.bind((HERE, 0))
        with pytest.raises(requests.exceptions.ProxyError):
            session.get("http://a.example/",
                        proxies={"http": f"http://{HERE}:{deaf.getsockname()[1]}"})
    assert ours.labels()[0].failures == 0


def test_plain_adapter_cannot_be_mounted_over_ours_unnoticed(ours):
    with SiteServer() as server, domlock.requests.Session(ours) as session:
        session.mount("http://", requests.adapters.HTTPAdapter(max_retries=3))
        with pytest.raises(TypeError, match="mount a domlock.requests.Adapter"):
            session.get(f"http://{server.address}/")
    assert server.requests() == []


def test_adapter_limits_a_plain_session_and_its_pickled_copy(ours):
    with SiteServer() as server, requests.Session() as session, ours.acquire(HERE):
        session.mount("http://", domlock.requests.Adapter(ours, wait_timeout=0, robots="bot"))
        for each in session, pickle.loads(pickle.dumps(session)):
            with pytest.raises(domlock.Refused):
                each.get(f"http://{server.address}/")
    assert server.requests() == []
