# SPDX-License-Identifier: MIT
"""Keys against public test data, the manual, and a second reading of the suffix list."""

import json
import os
import re
import subprocess
from pathlib import Path
from urllib.parse import urlsplit

import pytest

SUFFIX_LIST = Path("/usr/share/publicsuffix/public_suffix_list.dat")


@pytest.fixture
def data():
    if not os.environ.get("DOMLOCK_TEST_DATA"):
        pytest.skip("DOMLOCK_TEST_DATA is not set")
    return Path(os.environ["DOMLOCK_TEST_DATA"])


@pytest.fixture
def parse(build):
    def run(targets):
        """Maps each target to (host, key), both "-" if it is refused."""
        lines = "".join(t.encode(errors="surrogatepass").hex() + "\n" for t in targets)
        done = subprocess.run([build / "tests/text/print_keys"], input=lines, text=True,
                              stdout=subprocess.PIPE, check=True)
        answers = [tuple(line.split()) for line in done.stdout.splitlines()]
        assert len(answers) == len(targets)
        return dict(zip(targets, answers))
    return run


@pytest.fixture(scope="module")
def icann_rules():
    if not SUFFIX_LIST.exists():
        pytest.skip(f"{SUFFIX_LIST} is missing")
    section = SUFFIX_LIST.read_text("utf-8").split("===END ICANN DOMAINS===")[0]
    return {punycode(line) for line in section.splitlines() if line and line[0] != "/"}


def punycode(name):
    return ".".join(label if label.isascii() else "xn--" + label.encode("punycode").decode()
                    for label in name.lower().split("."))


def registrable(host, rules):
    """The algorithm of publicsuffix.org, except that a bare suffix is its own key."""
    if re.fullmatch(r"[0-9.]+", host):
        return host
    labels = host.split(".")
    for start in range(len(labels)):
        name, parent = ".".join(labels[start:]), ".".join(labels[start + 1:])
        if "!" + name in rules:
            return name
        if name in rules or "*." + parent in rules or not parent:
            return ".".join(labels[max(start - 1, 0):])


def test_every_rule_of_the_list_gives_the_key_that_its_algorithm_does(parse, icann_rules):
    names = {rule.lstrip("!*.") for rule in icann_rules}
    hosts = [prefix + name for name in names for prefix in ("", "a.", "b.a.", "c.b.a.")]
    assert len(hosts) > 20000
    assert parse(hosts) == {host: (host, registrable(host, icann_rules)) for host in hosts}


def test_real_urls_get_the_keys_that_python_works_out(data, parse, icann_rules):
    urls = (data / "smallweb-urls.txt").read_text("utf-8").splitlines()
    hosts = {url: punycode(urlsplit(url.strip()).hostname.rstrip(".")) for url in urls}
    assert len(urls) > 30000
    assert parse(urls) == {url: (host, registrable(host, icann_rules))
                           for url, host in hosts.items()}


def test_the_suffix_lists_own_cases(data, parse):
    expected = {}
    for line in (data / "psl-tests.txt").read_text("utf-8").splitlines():
        if not line or line.startswith(("//", "null")):
            continue
        host, domain = line.split()
        if host.startswith("."):
            expected[host] = "-"
        elif host.endswith("uk.com"):  # in the private section
            expected[host] = "uk.com"
        else:
            expected[host] = punycode(host if domain == "null" else domain)
    assert len(expected) > 70
    assert {host: key for host, (_, key) in parse(list(expected)).items()} == expected


def is_absolute_web_url(case):
    """Under a base of the same scheme, "http:x" and "http:/x" are relative."""
    found = re.match(r"[\0- ]*(https?:)([/\\]{2})?", re.sub("[\t\n\r]", "", case["input"]), re.I)
    return found and (found[2] or not (case["base"] or "").startswith(found[1].lower()))


def expected_host(case):
    """The browser's answer, with the differences that docs/keys.md lists."""
    if case.get("failure") or "\0" in case["input"]:
        return "-"
    if case["input"] == "http://foo.09..":  # ends in a number, once its dots are gone
        return "-"
    if re.search(r"[^\w.:\[\]-]", case["hostname"]):  # which no DNS name has
        return "-"
    return case["hostname"].rstrip(".") or "-"


def test_the_host_is_the_one_that_a_browser_sees(data, parse):
    cases = json.loads((data / "wpt-urltestdata.json").read_text("utf-8"))
    expected = {case["input"]: expected_host(case) for case in cases
                if isinstance(case, dict) and is_absolute_web_url(case)}
    assert len(expected) > 300
    assert {url: host for url, (host, _) in parse(list(expected)).items()} == expected


def test_the_manuals_examples_of_keys_are_right(source, parse):
    page = (source / "docs/keys.md").read_text("utf-8")
    expected = dict(re.findall(r"^\| `([^`]+)` \| `([^`]+)` \|$", page, re.M))
    no_key = page.split("## Targets that have no key")[1].split("##")[0].split("|---|---|")[1]
    expected.update((target, "-") for target in re.findall("`([^`]+)`", no_key))
    assert len(expected) > 20
    assert {target: key for target, (_, key) in parse(list(expected)).items()} == expected
