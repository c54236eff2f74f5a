# SPDX-License-Identifier: MIT
"""The keys of hosts, addresses and the total."""

import pickle
import time
from ipaddress import ip_address

import pytest
from helpers import PATIENCE, SITE, holders, in_thread, on_a_loop, until, waiting

import domlock
from domlock import Address, Description, Group, Host, Rate, Raw, Reason, Scope, Total

API = f"api.{SITE}"
HERE, THERE = "127.0.0.2", "127.0.0.3"


@pytest.mark.parametrize("rule, scope, key", [
    (f"host:{API}", Scope.HOST, Host(API)),
    ("ip:127.0.0.0/24", Scope.ADDRESS, Address(HERE)),
    ("total:*", Scope.TOTAL, Total()),
])
def test_a_scope_is_held_listed_and_named_in_a_refusal(ours, theirs, rule, scope, key):
    url = f"https://{API}/page"
    ours.load_rules(f"* limit=9\n{rule} limit=1")
    with ours.acquire(url, address=HERE):
        with pytest.raises(domlock.Refused, match=f"the {scope.name.lower()} of '{url}'") as raised:
            theirs.acquire(url, 0, address=HERE)
        assert holders(theirs, key) == ["ours"]
        assert [each.key for each in theirs.status()] == [SITE]
        assert {each.key: each.limit for each in theirs.status(scopes=True)} == {SITE: 9, key: 1}
    for refusal in raised.value, pickle.loads(pickle.dumps(raised.value)):
        assert (refusal.reason, refusal.target, refusal.scope, refusal.window) == (
            Reason.BUSY, url, scope, None)
    with ours.acquire(key):
        assert theirs.try_acquire(url, address=HERE) is None


def test_pausing_a_host_spares_the_rest_of_its_site(ours):
    ours.set_rule("host:* limit=1")
    ours.pause(Host(f"https://{API}/"), 3600)
    look = ours.peek(API)
    assert (look.reason, look.scope) == (Reason.PAUSED, Scope.HOST) and ours.peek(SITE)


@pytest.mark.parametrize("text, spelling", [(HERE, HERE), ("::1", "0:0::0001")])
def test_an_address_is_text_or_an_object(ours, text, spelling):
    ours.set_rule("ip:* limit=1")
    assert Address(ip_address(spelling)) == Address(text)
    with ours.acquire("a.example", address=ip_address(text)):
        assert ours.try_acquire("b.example", address=spelling) is None
        ours.acquire("b.example", 0).release()


def test_any_of_takes_the_target_whose_address_is_free(ours):
    ours.set_rule("ip:* limit=1")
    with ours.acquire(Address(HERE)):
        with ours.acquire_any(["a.example", "b.example"], addresses=iter([HERE, THERE])) as permit:
            assert permit.targets == ("b.example",) and not ours.peek(Address(THERE))


@on_a_loop
async def test_a_task_waits_for_its_address(ours, theirs):
    ours.set_rule("ip:* limit=1")
    theirs.pause(Address(HERE), 0.05)
    async with ours.acquire_async(SITE, address=HERE):
        assert holders(theirs, Address(HERE)) == ["ours"]
        with pytest.raises(domlock.Timeout) as raised:
            await theirs.acquire_any_async(["a.example"], 0.01, addresses=[HERE])
    assert (raised.value.target, raised.value.scope) == ("a.example", Scope.ADDRESS)


def test_needs_lists_each_key_with_its_settings(ours):
    ours.load_rules(f"* limit=2\nhost:{API} rate=5000/1d,20/12s\n"
                    "ip:* limit=4 interval=250ms group=rack\ntotal:* limit=500")
    site, total = Description(SITE, None, 2, 0, 0), Description(Total(), None, 500, 0, 0)
    host = Description(Host(API), None, None, 0, 0, (Rate(20, 12), Rate(5000, 86400)))
    address = Description(Address(HERE), "rack", 4, 0, 0.25)
    assert ours.needs(f"https://{API}/", address=ip_address(HERE)) == [site, host, address, total]
    assert ours.needs(SITE) == [site, total]
    assert ours.describe(API) == site and ours.describe(Host(f"https://{API.upper()}/")) == host
    assert [key.key for key in ours.needs(Raw("db"))] == [Raw("db")]
    assert [key.key for key in ours.needs(Group("rack"))] == [Group("rack")]


@pytest.mark.parametrize("address, error, cause", [
    *((text, domlock.Invalid, "not an IP address")
      for text in ("", "localhost", "127.0.0.256", f"{HERE}:80", "127.0.0.0/24")),
    (f"{HERE}\0", domlock.Invalid, "NUL"),
    (0x7f000002, TypeError, "not int"), (HERE.encode(), TypeError, "not bytes"),
    ((HERE, 80), TypeError, "not tuple"),
])
def test_a_bad_address_takes_nothing(ours, address, error, cause):
    for call in (lambda: ours.try_acquire(SITE, address=address),
                 lambda: ours.acquire_all(["a.example", SITE], addresses=[HERE, address]),
                 lambda: ours.needs(SITE, address=address),
                 lambda: ours.peek(Address(address))):
        with pytest.raises(error, match=cause):
            call()
    assert ours.status(scopes=True) == []


def test_addresses_must_fit_their_targets(ours):
    with pytest.raises(domlock.Invalid, match="each of the 2 targets.*not 1"):
        ours.acquire_any(["a.example", "b.example"], addresses=[HERE])
    with pytest.raises(TypeError, match="not one string"):
        ours.acquire_all([SITE], addresses=HERE)
    with pytest.raises(domlock.Invalid, match="only a site"):
        ours.acquire(Raw("db"), address=HERE)


@pytest.mark.parametrize("key", [Host(API), Address(HERE), Total()], ids=repr)
def test_a_scope_with_no_rule_cannot_be_taken_and_none_has_a_shard(ours, key):
    with pytest.raises(domlock.Invalid, match="rule"):
        ours.acquire(key)
    with pytest.raises(domlock.Invalid, match="no node owns"):
        ours.shard(key, ["alpha"])


def test_waiting_for_an_address_does_not_bunch_a_sites_requests(ours, theirs):
    """Nested, they would all be granted the site while they waited, and then leave together."""
    def fetch():
        with ours.acquire(SITE, address=HERE):
            return time.monotonic()

    interval = 0.05
    ours.load_rules(f"{SITE} limit=4 interval={interval}\nip:* limit=4")
    theirs.pause(Address(HERE), 3600)
    fetches = [in_thread(fetch) for _ in range(4)]
    until(lambda: waiting(theirs, Address(HERE)) == 4)
    assert holders(theirs) == [] and theirs.peek(SITE)
    resumed_at = time.monotonic()
    theirs.resume(Address(HERE))
    for earlier, sent_at in enumerate(sorted(each.result(PATIENCE) for each in fetches)):
        assert sent_at >= resumed_at + earlier * interval


def test_a_paused_sites_waiters_do_not_use_up_the_total(ours, theirs):
    """Nested, two of them would hold the total for as long as the pause lasted."""
    ours.load_rules("* limit=4\ntotal:* limit=2")
    theirs.pause(SITE, 3600)
    fetches = [in_thread(lambda: ours.acquire(SITE).release()) for _ in range(4)]
    until(lambda: waiting(theirs) == 4)
    with theirs.acquire("a.example", 0), ours.acquire("b.example", 0):
        assert theirs.peek("c.example").scope is Scope.TOTAL
    theirs.resume(SITE)
    for each in fetches:
        each.result(PATIENCE)
