# SPDX-License-Identifier: MIT
"""The benchmark takes these sites' word, so their counting is tested, at times that are given."""

import importlib

import pytest


@pytest.fixture
def site(source, monkeypatch):
    for folder in "bench", "examples":
        monkeypatch.syspath_prepend(source / folder)
    return importlib.import_module("limited_sites").Site


def statuses(site, *times):
    return [site.answer(100 + now).status for now in times]


def test_a_bucket_allows_a_seconds_worth_and_then_its_rate(site):
    bucket = site("unannounced-bucket-2")
    assert statuses(bucket, 0.75, 0.75, 0.75) == [200, 200, 429]
    assert statuses(bucket, 1, 1.25, 1.25) == [429, 200, 429]
    assert statuses(bucket, 9, 9, 9) == [200, 200, 429]


def test_windows_start_afresh_at_each_whole_second(site):
    windows = site("unannounced-windows-2")
    assert statuses(windows, 0.75, 0.75, 0.75) == [200, 200, 429]
    assert statuses(windows, 1, 1, 1.875) == [200, 200, 429]


@pytest.mark.parametrize("counter", ["bucket", "windows"])
def test_only_an_announcing_site_tells_what_remains_and_rounds_its_reset_up(site, counter):
    silent, telling = site(f"unannounced-{counter}-2"), site(f"announced-{counter}-2")
    for remaining in "100":
        assert list(silent.answer(100.75).headers) == ["Date"]
        headers = telling.answer(100.75).headers
        assert (headers["RateLimit-Remaining"], headers["RateLimit-Reset"]) == (remaining, "1")


def test_the_settling_and_the_settled_requests_are_counted_apart(site):
    windows = site("unannounced-windows-2")
    statuses(windows, 0, 0, 0, 0, 1, 1, 1, 2, 3, 3, 3)
    assert windows.figures(1, 2) == {
        "settling_refusals": 2, "used_share": 0.75, "refusals": 1, "refused_share": 0.25}


def test_a_site_that_nobody_came_to_was_not_used(site):
    assert site("announced-bucket-2").figures(1, 2)["used_share"] == 0
