# SPDX-License-Identifier: MIT
"""Rules and targets that work, but probably not as was meant."""

import os

import pytest
from driver import assert_is_text


def warnings_of(ctl, *arguments, **options):
    result = ctl.run(*arguments, **options)
    assert result.returncode == 0, result.stderr
    assert_is_text(result.stderr)
    return [line.partition("warning: ")[2] for line in result.stderr.decode().splitlines()
            if "warning: " in line]


@pytest.mark.parametrize("pattern, dumped, words", [
    ("example.com/search", "example.com",
     "path is dropped, so the rule is for the whole of example.com"),
    ("https://www.example.com/?q=\x1b[2J", "example.com", "path is dropped"),
    ("host:api.example.com/v1", "host:api.example.com", "the whole of host:api.example.com"),
    ("*.edu/admin", "*.edu", "the whole of *.edu"),
    ("example.com:8080", "example.com", "port is dropped"),
    ("[::1]:8080", "[::1]", "port is dropped"),
    ("bob:secret@example.com", "example.com", "user is dropped"),
    ("default", "default", "write * for every site"),
    ("“EDU”", "edu", "or *.edu for those that end in it"),
    ("total:", "total", "write total:*"),
    ("gov.uk", "gov.uk", "www.gov.uk and all else under it; those need a rule for *.gov.uk"),
    ("10.1", "10.0.0.1", "is read as the one address 10.0.0.1"),
])
def test_doubtful_rule_loads_with_a_warning(ctl, pattern, dumped, words):
    [loaded] = warnings_of(ctl, "rules", "load", "-", input=f"\n{pattern} limit=0".encode())
    [was_set] = warnings_of(ctl, "rules", "set", pattern, "limit=0")
    assert words in was_set and "secret" not in was_set
    assert (loaded, ctl("rules", "dump")) == (f"standard input:2: {was_set}", f"{dumped} limit=0\n")


def test_sound_rules_give_none(ctl, source):
    patterns = ["*", "*.edu", "https://www.example.com/", "example.org:", "localhost", "192.0.2.7",
                "2001:db8::1", "[::1]", "gov.uk", "*.gov.uk", "www.nhs.uk", "github.io",
                "raw:a/b:1", "host:intranet", "host:*", "ip:192.0.2.0/24", "total:*"]
    rules = "".join(f"{pattern} limit=1\n" for pattern in patterns).encode()
    assert warnings_of(ctl, "rules", "load", "-", input=rules) == []
    assert warnings_of(ctl, "rules", "load", source / "examples/polite.rules") == []


@pytest.mark.parametrize("command", [["create"], ["key", "a.com"]])
def test_every_reader_of_a_rule_file_warns_of_the_first_twenty(bare, command):
    rules = "".join(f"word{number} limit=1\n" for number in range(25)).encode("utf-16")
    *shown, rest = warnings_of(bare, *command, "--rules", "-", input=rules)
    assert (len(shown), rest) == (20, "5 more rules are in doubt")


@pytest.fixture
def default_rules(tmp_path, monkeypatch):
    path = tmp_path / "default.rules"
    path.write_text("\nedu limit=1\n")
    monkeypatch.setenv("DOMLOCK_RULES", str(path))
    return path


@pytest.mark.parametrize("command", ["create", "create --if-missing", "key a.com",
                                     "rules set a.com limit=1", "value set a b"])
def test_command_that_takes_the_variables_rules_warns_of_them(bare, default_rules, command):
    [warning] = warnings_of(bare, *command.split())
    assert warning.startswith(f"{default_rules}:2: ") and "*.edu" in warning


def test_variables_rules_give_none_where_others_are_used(bare, default_rules, tmp_path):
    assert warnings_of(bare, "create", "--rules", "-", input=b"* limit=1") == []
    assert warnings_of(bare, "key", "a.com") == []
    bare("save", tmp_path / "state")
    bare("remove")
    assert warnings_of(bare, "create", "--from", tmp_path / "state") == []

    default_rules.unlink()
    assert warnings_of(bare, "create", "--if-missing") == []
    os.mkfifo(default_rules)
    assert warnings_of(bare, "create", "--if-missing") == []


def test_pause_of_a_public_suffix_says_what_it_misses(ctl):
    [warning] = warnings_of(ctl, "pause", "nhs.uk", "1m")
    assert "misses www.nhs.uk" in warning and "'*.nhs.uk'" in warning
    assert ctl.key("nhs.uk")["state"] == "paused"
    for sound in "www.nhs.uk", "example.com", "192.0.2.7", "localhost", "raw:nhs.uk", "*":
        assert warnings_of(ctl, "pause", sound, "1m") == []


def test_table_of_exact_hosts_has_no_doubt_about_www(bare):
    rules = b"gov.uk limit=0"
    assert warnings_of(bare, "create", "--exact-host", "--rules", "-", input=rules) == []
    assert warnings_of(bare, "pause", "example.com", "1m") == []


def test_raw_option_with_a_raw_prefix_says_which_key_that_is(ctl):
    [warning] = warnings_of(ctl, "pause", "--raw", "raw:api", "1m")
    assert "the key is raw:raw:api" in warning
    assert warnings_of(ctl, "pause", "--raw", "api", "1m") == []


@pytest.mark.parametrize("target, cause", [
    ('"example.org"', 'quotation mark "'), ("“example.org”", "quotation mark “"),
    ("1,example.org", '","'), ("*.org", "is a pattern"),
    ("https://example.org,bob@a.org", "several fields")])
def test_mistaken_target_runs_nothing(bare, target, cause):
    bare.create("example.org limit=0")
    assert cause in bare.fails(125, "run", target, "--", "true")


def test_durations_of_commands_are_those_of_rules(ctl):
    assert ctl("pause", "a.com", "1 hour 30 min").startswith("a.com is paused for 1h")
    for command in ["pause", "b.com"], ["delay", "b.com"]:
        assert "decimal comma" in ctl.fails(64, *command, "1,5s")
