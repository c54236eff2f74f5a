# SPDX-License-Identifier: MIT
"""Which URLs a robots.txt forbids, and to whom."""

import itertools
import re

import pytest

pytest.importorskip("protego")

from domlock._robots_rules import Rules  # noqa: E402


def allows(text, path, agent="mybot"):
    return Rules(agent, text).allow(f"https://a.example{path}")


@pytest.mark.parametrize("pattern, forbidden, allowed", [
    ("/a", "/ab", "/A"),
    ("/", "", None),
    ("/*.pdf$", "/a.pdf#page=2", "/a.pdf?b"),
    ("*.pdf", "/a/b.pdf?c", "/apdf"),
    ("/*&sort=", "/list?a=1&sort=1", "/list?sort=1"),
    ("/*?x=1$", "/a?x=1", "/a?x=12"),
    ("/*?", "/a?", "/a"),
    ("/a=b;c", "/a=b;c", "/a=b"),
    ("/a$b", "/a$b", "/a"),
    ("/a%2Ab", "/a*b", "/a-b"),
    ("/%7euser/%62", "/~user/b", "/user/b"),
    ("/a%2fb", "/a%2Fb", "/a/b"),
    ("/größe", "/gr%c3%b6%C3%9Fe", "/grosse"),
    ("/a b # why", "/a%20b", "/a"),
    ("/*f[", "/?f%5B0%5D=1", "/?f=1"),
    ("//[", "//[x", "/"),
    ("private", "/private", "/a/private"),
])
def test_pattern(pattern, forbidden, allowed):
    text = f"User-agent: *\nDisallow: {pattern}"
    assert not allows(text, forbidden)
    assert allowed is None or allows(text, allowed)


def test_every_short_pattern_means_what_its_regular_expression_does():
    def words(letters, longest):
        return ["/" + "".join(word) for length in range(longest + 1)
                for word in itertools.product(letters, repeat=length)]

    for start, end in itertools.product(words("ab*", 4), ("", "$")):
        rules = Rules("mybot", f"User-agent: *\nDisallow: {start}{end}")
        expression = re.compile(start.replace("*", ".*") + end)
        for path in words("ab", 5):
            assert rules.allow(f"http://a.example{path}") != bool(expression.match(path))


def test_many_wildcards_do_not_stop_the_process():
    text = "User-agent: *\nDisallow: /" + "*-" * 60 + "*.pdf"
    assert allows(text, "/" + "a-" * 200) and not allows(text, "/" + "a-" * 200 + ".pdf")


@pytest.mark.parametrize("rules, is_allowed", [
    ("Disallow: /a/b\nAllow: /a", False), ("Disallow: /a\nAllow: /a/b", True),
    ("Disallow: /a/b\nAllow: /a/b", True), ("Disallow:", True), ("Disallow: # nothing", True),
    ("Dissallow: /a", False), ("  disallow /a", False), ("Follow: /a", True)])
def test_longest_rule_decides(rules, is_allowed):
    assert allows(f"User-agent: *\n{rules}", "/a/b") == is_allowed


@pytest.mark.parametrize("agent, forbidden", [
    ("MyBot", "bc"), ("mybot/2.0", "bc"), ("Mozilla/5.0 (compatible; mybot/2.0)", "bc"),
    ("bot", "d"), ("otherbot", "a"), ("mybot-news", "a"), ("friend", "")])
def test_crawler_has_the_groups_that_name_it_or_else_those_for_all(agent, forbidden):
    text = """
        User-agent: *
        Disallow: /a
        User-agent: someone
        User-agent: mybot
        Disallow: /b
        User-agent: friend
        Disallow:
        User-agent: bot
        Disallow: /d
        User-agent: MYBOT/1.0
        Disallow: /c
        """
    assert "".join(page for page in "abcd" if not allows(text, f"/{page}", agent)) == forbidden
