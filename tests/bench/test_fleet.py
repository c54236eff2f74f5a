# SPDX-License-Identifier: MIT
"""The fleet's judge, on small logs whose figures are known, and the page that it leads to."""

import importlib
import json
import shutil
from xml.etree import ElementTree

import pytest


@pytest.fixture
def load(source, monkeypatch):
    for folder in "bench", "examples":
        monkeypatch.syspath_prepend(source / folder)
    return importlib.import_module


@pytest.fixture
def visits(load):
    def visits(site, *starts, status=200, path="/page/1", agent="httpx", lasting=0.1):
        return [load("site_server").Request(site, path, agent, b"", start, start + lasting, status)
                for start in starts]

    return visits


@pytest.fixture
def judge(load):
    def judge(log, seconds=10):
        return load("fleet.judge").figures(sorted(log, key=lambda each: each.start), seconds)

    return judge


@pytest.mark.parametrize("site, starts, breaches, strict", [
    ("library.test", [0, 1, 2.5], 0, 0),
    ("library.test", [0, 0.97, 2], 0, 1),
    ("library.test", [0, 0.9, 1.8, 3], 2, 2),
    ("api.test", [0] * 25 + [5] * 25, 0, 0),
    ("api.test", [0] * 25 + [4.97], 0, 1),
    ("api.test", [4] * 25 + [6] * 3, 3, 3),  # a window begins at any moment
    ("shop.test", [0] * 99, 0, 0),  # it states no limit
])
def test_a_stated_rate_is_broken_by_a_request_that_comes_too_soon(
        judge, visits, site, starts, breaches, strict):
    figures = judge(visits(site, *starts))
    assert (figures["breaches"], figures["strict_breaches"]) == (breaches, strict)


def test_robots_txt_is_free_of_stated_limits_and_wget_is_told_apart(judge, visits):
    figures = judge(visits("library.test", 0, 0.1, path="/robots.txt")
                    + visits("api.test", *[0] * 26, path="/robots.txt")
                    + visits("library.test", 0.2, 1.3) + visits("library.test", 0.5, agent="wget"))
    assert [figures[name] for name in ("breaches", "python_breaches", "pages")] == [2, 0, 3]


def test_sites_on_one_address_are_counted_together(judge, visits):
    four = visits("ann.test", 1, 1.01) + visits("bob.test", 1.02, 1.03)
    assert judge(four + visits("cy.test", 1.11))["breaches"] == 0
    assert judge(four + visits("cy.test", 1.09))["address/breaches"] == 1


def test_a_retry_after_binds_every_program_but_not_what_was_on_its_way(judge, visits):
    figures = judge(visits("news.test", 1, status=429, lasting=0)
                    + visits("news.test", 1.02, 1.5, 2.01, agent="scrapy"))
    assert (figures["retry-after/breaches"], figures["strict_breaches"]) == (1, 2)


def test_refusals_are_a_share_of_the_requests_to_live_sites_in_time(judge, visits):
    figures = judge(visits("shop.test", 1, 2, 3) + visits("shop.test", 4, 10.1, status=429)
                    + visits("gone.test", 1, 2, status=None))
    assert [figures[name] for name in ("refusals", "refused_share", "dead_requests")] == [1, .25, 2]
    assert [figures[f"4/{kind}"] for kind in ("pages", "refusals", "breaches")] == [0, 1, 0]


def test_each_server_counts_alike_for_throughput_and_an_excess_earns_nothing(judge, visits):
    figures = judge(visits("shop.test", *[1] * 25) + visits("shop.test", 2, status=429)
                    + visits("library.test", *[1] * 30))
    assert (figures["bucket/used_share"], figures["crawl-delay/used_share"]) == (0.5, 1)
    assert figures["used_share"] == pytest.approx(1.5 / 6)
    assert figures["hidden_used_share"] == pytest.approx(0.5 / 3)


@pytest.mark.parametrize("site, status, holds", [
    ("ann.test", 200, 15), ("shop.test", 200, 7.5), ("library.test", 200, 1.5),
    ("ann.test", 429, None)])
def test_a_feed_waits_from_when_it_is_due_until_it_is_served(
        load, judge, visits, site, status, holds):
    """Of so few polls, the 99th percentile is the longest. One is 1.5 s late, or never served."""
    scenario = load("fleet.scenario")
    log = []
    for each in scenario.SERVER_OF:
        for number, due in enumerate(scenario.polls(each, 10)):
            late = (each, number) == (site, 1)
            log += visits(each, due + 1.5 * late, path=f"/feed/{number}", agent="feeds",
                          status=status if late else 200)
    wait = 1.5 if holds else 10 - scenario.polls(site, 10)[1]
    figures = judge(log)
    assert figures["wait_ns"] == pytest.approx(1e9 * wait)
    assert figures["holds"] == pytest.approx(holds or wait / 0.1)


def test_the_99th_percentile_leaves_out_one_in_a_hundred(load):
    assert load("fleet.judge").percentile_99(range(200, 0, -1)) == 198


@pytest.fixture
def publish(load, judge, visits, source, tmp_path):
    """Of a run of the fleet alone, in which some figures of each way are as given."""
    def publish(**ways):
        figures = judge(visits("shop.test", 1))
        outcomes = {way: {"rounds": [figures | changes]} for way, changes in ways.items()}
        (tmp_path / "run.json").write_text(json.dumps({
            "format": 1, "date": "today", "quick": False, "machine": {}, "versions": {},
            "parts": {"fleet": {**outcomes, "rival": load("driver.fleet").rival(outcomes)}}}))
        shutil.copyfile(source / "docs/fleet.md", tmp_path / "fleet.md")
        load("driver.publish").publish(tmp_path / "run.json", tmp_path)
        assert not (tmp_path / "performance.svg").exists()
        ElementTree.parse(tmp_path / "fleet.svg")
        return [line.split("|")[-2].strip() for line in (tmp_path / "fleet.md").open()
                if line.startswith("| The fleet: ")]

    return publish


@pytest.mark.parametrize("breaches, used_share, refusals, holds, verdict", [
    (0, 0.8, 10, 3, "met"), (1, 0.79, 11, 3.1, "missed")])
def test_the_four_targets_are_judged(publish, breaches, used_share, refusals, holds, verdict):
    ours = dict(breaches=breaches, used_share=used_share, refusals=refusals, holds=holds)
    assert publish(own={"refusals": 500}, pyrate={"refusals": 100}, domlock=ours) == [verdict] * 4


@pytest.mark.parametrize("share, refusals, verdict", [
    (0.73, 20, "missed"), (0.71, 20, "skipped"), (0.8, 0, "missed")])
def test_a_rival_counts_if_it_fetches_nearly_as_much(publish, share, refusals, verdict):
    assert publish(own={"hidden_used_share": share, "refusals": refusals},
                   domlock={"hidden_used_share": 0.8, "refusals": 5})[2] == verdict
