# SPDX-License-Identifier: MIT
"""Opening, rules, pacing, values, status and shards."""

import errno
import ipaddress
import os
import pickle
import subprocess
import time
from email.utils import formatdate

import pytest
from helpers import SITE, until

import domlock
from domlock import Description, Raw, Reason, Value

NODES = ["alpha", "beta", "gamma"]


def test_existing_does_not_create_and_exclusive_must(table):
    with pytest.raises(domlock.NotFound, match=str(table)):
        domlock.open(existing=True)
    with domlock.open(table, exclusive=True, mode=0o640, group=os.getgid(), max_keys=16):
        assert table.stat().st_mode & 0o777 == 0o640
        with pytest.raises(domlock.Conflict):
            domlock.open(exclusive=True)


def test_a_table_can_key_by_host(table):
    with domlock.open(exact_host=True, max_keys=16) as opened:
        assert opened.describe("https://www.example.com/").key == "www.example.com"


@pytest.mark.parametrize("options, warning", [
    ({"rules": "* limit=2"}, "rules= is ignored, and its own rules differ"),
    ({"rules": ""}, "rules= is ignored"),
    ({"rules": "* limt=1"}, 'would not load: rules:1: unknown setting "limt"'),
    ({"exact_host": True}, "exact_host=True is ignored"),
])
def test_open_warns_of_what_an_existing_table_ignores(ours, table, options, warning):
    with pytest.warns(UserWarning, match=f"{table}.* exists already.*{warning}") as caught:
        domlock.open(**options).close()
    assert [each.filename for each in caught] == [__file__]
    assert ours.dump_rules() == "* limit=1\n"


@pytest.mark.filterwarnings("error")
def test_open_is_silent_if_the_table_is_as_asked(table):
    with domlock.open(exact_host=True, rules="b.example gap=1s\n* limit=3", max_keys=16):
        domlock.open(exact_host=True, rules="# ours\r\n*  limit=3\r\nB.example gap=1000ms").close()
        domlock.open(read_only=True, rules=b"* limit=3\nb.example gap=1s").close()
        domlock.open().close()
        with pytest.raises(UserWarning, match="exact_host=False is ignored"):
            domlock.open(exact_host=False)


def test_doubtful_rules_load_with_a_warning(table):
    with pytest.warns(UserWarning) as caught:
        with domlock.open(rules="edu limit=1", max_keys=16) as opened:
            opened.load_rules("* limit=2\ngov.uk limit=0", origin="mine")
            opened.set_rule("example.com/search limit=0")
            assert opened.describe(SITE).limit == 0
    assert [(str(each.message)[:22], each.filename) for each in caught] == [
        (start, __file__) for start in (
            'rules:1: "edu" is only', 'mine:2: "gov.uk" is a ', "the pattern's path is ")]


@pytest.mark.parametrize("library", ["httpx", "yarl"])
def test_a_clients_url_is_a_target(ours, library):
    url = pytest.importorskip(library).URL("https://user@www.bücher.example:8443/a?b")
    with ours.acquire(url) as permit:
        assert permit.target is url and ours.try_acquire("xn--bcher-kva.example") is None
    assert ours.describe(domlock.Host(url)).key == domlock.Host("www.xn--bcher-kva.example")


@pytest.mark.parametrize("address, url", [("192.0.2.7", "http://192.0.2.7/"),
                                          ("2001:db8::7", "http://[2001:DB8:0::7]:80/")])
def test_an_address_is_a_target_as_its_text_is(ours, address, url):
    with ours.acquire(ipaddress.ip_address(address)):
        assert ours.try_acquire(url) is None


def test_a_read_only_table_looks_but_does_not_take(ours):
    with domlock.open(read_only=True) as reader, ours.acquire(SITE):
        assert reader.peek(SITE).reason is Reason.BUSY
        with pytest.raises(domlock.Error) as raised:
            reader.acquire("other.example")
        assert raised.value.errno == errno.EROFS


def test_format_1_refuses_what_it_has_no_room_for(table):
    with domlock.open(format=1, max_keys=16) as old:
        with old.acquire("held.example", cost=1) as permit:
            for call in (lambda: old.acquire(SITE, cost=2),
                         lambda: old.acquire(SITE, address="127.0.0.2"),
                         lambda: old.try_acquire_all([SITE, Raw("db")]),
                         lambda: old.acquire(domlock.Total()),
                         lambda: old.set_rule(f"{SITE} rate=5/1s"),
                         lambda: permit.charge(1)):
                with pytest.raises(domlock.Invalid, match="format 1"):
                    call()
        assert old.status(scopes=True) == [] and old.needs(SITE) == [old.describe(SITE)]


def test_a_saved_table_is_restored(table, tmp_path):
    state = tmp_path / "state"
    with domlock.open(max_keys=16) as first:
        first.pause("example.com", 3600)
        first.save(state)
    domlock.remove()
    with domlock.open(max_keys=16) as other, pytest.raises(domlock.Conflict, match="another table"):
        other.save(state, same_table=True)
    domlock.remove()
    with domlock.open(saved_state=state) as restored:
        assert restored.peek("example.com").reason == domlock.Reason.PAUSED
        restored.save(str(state), same_table=True)


@pytest.mark.parametrize("option, error, cause", [
    ("saved_state", domlock.Invalid, "not a saved state"),
    ("suffix_list", domlock.Error, "not a whole Public Suffix List"),
])
def test_a_wrong_file_makes_no_table(option, error, cause, table):
    with pytest.raises(error, match=cause):
        domlock.open(**{option: __file__})
    assert not table.exists()


def test_a_full_table_says_so(table):
    with domlock.open(max_members=1, max_keys=16), pytest.raises(domlock.Full):
        domlock.open()


@pytest.mark.parametrize("options", [{"max_keys": 2**32 + 16}, {"group": -1}, {"label": "a\0b"},
                                     {"format": 3}, {"format": -1}, {"slot_timeout": -1}])
def test_options_are_not_wrapped_or_cut(table, options):
    with pytest.raises(domlock.Invalid, match=next(iter(options))):
        domlock.open(**options)
    assert not table.exists()


def test_removal_is_refused_with_members_and_loud_if_forced(ours):
    def is_removed():
        try:
            ours.acquire(SITE).release()
        except domlock.Removed:
            return True

    with pytest.raises(domlock.Error) as raised:
        domlock.remove()
    assert raised.value.errno == errno.EBUSY
    domlock.remove(force=True)
    until(is_removed)


def test_rules_change_for_every_member(ours, theirs):
    ours.load_rules(b"* limit=5\n")
    ours.set_rule(f"{SITE} gap=2s interval=250ms")
    assert theirs.describe(f"https://www.{SITE}/") == Description(SITE, None, 5, 2, 0.25)
    dumped = theirs.dump_rules()
    ours.remove_rule(SITE)
    assert theirs.describe(SITE).gap == 0
    with pytest.raises(domlock.NotFound):
        ours.remove_rule(SITE)
    ours.load_rules(dumped)
    assert theirs.describe(SITE).gap == 2


def test_a_bad_rule_is_explained_and_changes_nothing(ours):
    before = ours.dump_rules()
    with pytest.raises(domlock.Invalid, match=r"my\.rules.*2.*limt"):
        ours.load_rules("* limit=3\na.example limt=2\n", origin="my.rules")
    with pytest.raises(domlock.Invalid, match="NUL"):
        ours.set_rule("a.example limit=1\0000")
    assert ours.dump_rules() == before


def test_a_pause_holds_others_off_until_resumed(ours, theirs):
    ours.pause(SITE, 3600)
    assert theirs.peek(SITE).reason is Reason.PAUSED
    assert 3000 < theirs.status(SITE)[0].pause_left <= 3601
    ours.resume(SITE)
    assert theirs.peek(SITE)


def test_a_learnt_delay_paces_others(ours, theirs):
    ours.learn_delay(SITE, 3600)
    ours.acquire(SITE).release()
    assert theirs.peek(SITE).reason is Reason.RESTING and theirs.status(SITE)[0].delay == 3600


@pytest.mark.parametrize("header, seconds", [
    ("120", 120), (b"7", 7), ("999999", 500), (None, 9), ("soon", 9), ("1\0002", 9),
    ("Sun, 06 Nov 1994 08:49:37 GMT", 0), (formatdate(time.time() + 86400, usegmt=True), 500),
], ids=["text", "bytes", "capped", "missing", "nonsense", "nul", "past", "future"])
def test_retry_after(header, seconds):
    assert domlock.retry_after(header, default=9, cap=500) == seconds


def test_values_are_shared_and_versioned(ours, theirs):
    assert theirs.get_value("name") is None
    version = ours.set_value("name", b"a\0b", if_version=0)
    assert theirs.get_value("name") == Value(b"a\0b", version)
    with pytest.raises(domlock.Conflict):
        theirs.set_value("name", "late", if_version=0)
    newer = theirs.set_value("name", "é" * 2048, if_version=version)
    assert ours.values() == {"name": Value("é".encode() * 2048, newer)}
    with pytest.raises(domlock.Invalid):
        ours.set_value("name", bytes(4097))
    with pytest.raises(domlock.Conflict):
        ours.delete_value("name", if_version=version)
    ours.delete_value("name")
    assert theirs.values() == {}


def test_an_ephemeral_value_goes_with_its_member(ours, theirs):
    version = theirs.set_value("here", b"", ephemeral=True)
    assert ours.get_value("here") == Value(b"", version)
    theirs.close()
    assert ours.get_value("here") is None


def test_a_fenced_write_needs_its_permit(ours, theirs):
    with ours.acquire(Raw("leader"), ttl=100) as lead:
        ours.set_value("name", "mine", fence=lead)
        with pytest.raises(domlock.Invalid, match="another Table"):
            theirs.set_value("name", "borrowed", fence=lead)
        lead.renew(0.001)
        until(lambda: not lead.held)
        with pytest.raises(domlock.Stale):
            ours.set_value("name", "deposed", fence=lead)
        with pytest.raises(domlock.Stale):
            lead.release()
    assert ours.get_value("name").data == b"mine"


def test_status_names_holders_and_members(ours, theirs):
    ours.set_rule(f"{SITE} limit=2")
    with theirs.acquire(SITE, ttl=100, token=True) as first, ours.acquire(SITE):
        [key] = ours.status()
    assert (key.key, key.truncated, key.limit, key.reason) == (SITE, False, 2, Reason.BUSY)
    by_label = {holder.member.label: holder for holder in key.holders}
    assert by_label["theirs"].token == first.token and 0 < by_label["theirs"].time_left <= 100
    assert by_label["ours"].time_left is None
    assert {(member.label, member.pid, member.is_self) for member in ours.members()} == {
        ("ours", os.getpid(), True), ("theirs", os.getpid(), False)}


def test_a_listing_says_when_it_cut_a_key(ours):
    with ours.acquire(Raw("k" * 1000)):
        assert ours.status()[0].truncated


def test_shards_agree_with_domlockctl_in_any_order(ours, build):
    sites = [f"site{number}.example" for number in range(30)]
    printed = subprocess.run(
        [build / "tools/domlockctl", "shard", "--nodes", ",".join(NODES), *sites],
        check=True, text=True, stdout=subprocess.PIPE).stdout.split()
    assert set(printed) == set(NODES)
    assert [domlock.shard(f"https://www.{site}/", NODES) for site in sites] == printed
    assert [ours.shard(site, reversed(NODES)) for site in sites] == printed


def test_a_rule_group_is_one_shard(ours):
    sites = [f"site{number}.example" for number in range(30)]
    ours.load_rules("".join(f"{site} group=cdn\n" for site in sites))
    assert len({ours.shard(site, NODES) for site in sites}) == 1


@pytest.mark.parametrize("nodes", [[], ["a", "a"], ["a", ""], ["a\0b"]])
def test_bad_node_lists_are_refused(table, nodes):
    with pytest.raises(domlock.Invalid):
        domlock.shard(SITE, nodes)
    assert not table.exists()


def test_targets_pickled_by_the_first_release_load():
    pickled = (b"\x80\x02]cdomlock._convert\nRaw\n)\x81}X\x03\x00\x00\x00keyX\x01\x00\x00\x00asba"
               b"cdomlock._convert\nGroup\n)\x81}X\x04\x00\x00\x00nameX\x01\x00\x00\x00gsba.")
    assert pickle.loads(pickled) == [domlock.Raw("a"), domlock.Group("g")]
