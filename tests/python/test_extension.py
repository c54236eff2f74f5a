# SPDX-License-Identifier: MIT
"""A permit that was free is the same whether the C extension took it or ctypes did."""

import gc
import re
import subprocess
import sys
import warnings
import weakref
from pathlib import Path

import pytest
from helpers import SITE, holders, used

import domlock
from domlock import Ending, Raw

pytestmark = pytest.mark.usefixtures("either_way")


@pytest.fixture
def domlockctl(build):
    return lambda *words: subprocess.check_output([build / "tools/domlockctl", *words], text=True)


def test_each_way_is_the_one_that_is_tested(ours, either_way):
    with ours.acquire(SITE, timeout=1) as permit:
        assert (type(permit._claim).__module__ == "_domlock") == (either_way == "extension")


def test_the_process_has_one_library(ours, build):
    with ours.acquire(SITE):
        mapped = re.findall(r"/.*libdomlock\.so.*", Path("/proc/self/maps").read_text())
    assert set(mapped) == {str((build / ".libs/libdomlock.so").resolve())}


@pytest.mark.parametrize("either_way", ["extension"], indirect=True)
def test_the_extension_of_another_release_is_left_alone(monkeypatch):
    monkeypatch.setattr("_domlock.VERSION", "1.0.99")
    assert domlock._extension.load.__wrapped__() is None


def test_it_tells_what_was_granted_after_its_release_too(ours):
    with ours.acquire(Raw("db")) as permit:
        pass
    assert (permit.target, permit.targets, permit.index) == (Raw("db"), (Raw("db"),), 0)
    assert (permit.waited, permit.token, permit.previous) == (0, None, Ending.RELEASED)
    assert repr(permit) == "<domlock.Permit for Raw(key='db')>"


@pytest.mark.parametrize("site", ["bücher.example", "https://a.example/\udcff"])
@pytest.mark.parametrize("kind", [str, type("Subclass", (str,), {})])
def test_text_is_encoded_as_for_any_other_call(ours, kind, site):
    with ours.acquire(kind(site)):
        assert holders(ours, site) == ["ours"]
    with pytest.raises(UnicodeEncodeError):
        ours.acquire(kind("\ud800"))


def test_a_revocation_is_news_to_its_holder_and_to_the_next(ours, domlockctl):
    with pytest.raises(domlock.Stale), ours.acquire(SITE) as permit:
        domlockctl("revoke", SITE)
        assert not permit.held
    with ours.acquire(SITE) as permit:
        assert permit.previous is Ending.REVOKED


def test_it_charges_reports_and_fences(ours):
    ours.set_rule(f"{SITE} rate=100/1h")
    with ours.acquire(SITE) as permit:
        permit.charge(9)
        permit.report(429, {"Retry-After": "600"})
        ours.set_value("name", "data", fence=permit)
    assert used(ours) == 10 and ours.peek(SITE).reason is domlock.Reason.PAUSED
    with pytest.raises(domlock.Stale):
        ours.set_value("name", "late", fence=permit)


def test_a_refusal_is_counted_once(ours, theirs, domlockctl):
    with theirs.acquire(SITE):
        assert ours.try_acquire(SITE) is None
    assert re.findall(r'^\w+\{.*"busy".*\} (\d+)$', domlockctl("metrics"), re.MULTILINE) == ["1"]


def test_a_close_leaves_the_permits_of_other_members(ours, theirs):
    sites = [f"{number}.example" for number in range(6)]
    permits = [table.acquire(site) for table, site in zip([ours, theirs] * 3, sites)]
    ours.close()
    assert [permit.held for permit in permits] == [False, True] * 3
    assert [holders(theirs, site) for site in sites] == [[], ["theirs"]] * 3
    theirs.close()


def test_a_permit_dropped_by_an_exception_does_not_disturb_it(ours):
    with pytest.warns(RuntimeWarning, match=SITE) as warned, pytest.raises(KeyError):
        print(ours.acquire(SITE), {}["missing"])
    assert warned[0].filename == __file__ and holders(ours) == []


def test_a_leak_is_released_although_its_warning_is_an_error(ours, monkeypatch):
    unraisable = []
    monkeypatch.setattr(sys, "unraisablehook", lambda event: unraisable.append(event.exc_type))
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        ours.acquire(SITE)
    assert unraisable == [RuntimeWarning] and holders(ours) == []


def test_nothing_keeps_a_target_or_a_member(ours):
    table, target = domlock.open(), Raw("db")
    with table.acquire(target) as permit:
        assert permit.targets == (target,) and table.try_acquire(target) is None
    watched = weakref.ref(target), weakref.ref(table._member())
    del table, target, permit
    gc.collect()
    assert [each() for each in watched] == [None, None]
