# SPDX-License-Identifier: MIT
"""Help, bad usage, output errors and completion."""

import os
import re
import subprocess

import pytest


def commands(ctl):
    return re.findall(r"^  ([a-z]+(?: [a-z]+)?)  ", ctl("--help"), re.MULTILINE)


def test_every_command_has_help_and_all_of_it_is_in_the_man_page(bare, source):
    page = (source / "docs/man/domlockctl.1").read_text().replace("\\-", "-")
    assert len(commands(bare)) > 20
    for command in commands(bare):
        text = bare(*command.split(), "--help")
        assert text.startswith(f"Usage: domlockctl {command} ")
        assert max(map(len, text.splitlines())) <= 80, command
        assert f"\n.SS {command}" in page
        assert {option for option in re.findall(r"--[a-z-]+", text) if option not in page} == set()


def test_version_is_the_librarys(bare, build):
    version = re.search(r"Version: (\S+)", (build / "src/domlock.pc").read_text())[1]
    assert bare("--version") == f"domlockctl {version}\n"


@pytest.mark.parametrize("command, cause", [
    ("", "expected a command"),
    ("frobnicate", "frobnicate"),
    ("rules", "'domlockctl rules --help'"),
    ("value frob\x1b", "frob\\x1b"),
    ("-t", "needs an argument"),
    ("status --colour", "--colour"),
    ("status a b", "'b'"),
    ("status --sort size", "size"),
    ("status --top -1", "-1"),
    ("top -d 0", "interval"),
    ("run a.com", "expected TARGET -- COMMAND"),
    ("run -- true", "expected TARGET -- COMMAND"),
    ("run a.com curl -s", "'--' must come before"),
    ("run -w soon a.com -- true", "soon"),
    ("run -n -w 1 a.com -- true", "exclude"),
    ("run --priority urgent a.com -- true", "'urgent' is not a priority: low, normal or high"),
    ("run -n --wait-for-room a.com -- true", "exclude"),
    ("run --zookeeper zk:1 --wait-for-room a.com -- true", "exclude"),
    ("run --zookeeper= --cost 1 a.com -- true", "--cost and --zookeeper exclude"),
    ("run --zookeeper= --and b.com a.com -- true", "--and and --zookeeper exclude"),
    ("run --zookeeper= --address ::1 a.com -- true", "--address and --zookeeper exclude"),
    ("run --cost 0 a.com -- true", "'0' is not a whole number from 1 to 1000000000"),
    ("run --cost 1.5 a.com -- true", "'1.5'"),
    ("run --cost 1000000001 a.com -- true", "'1000000001'"),
    (f"run a.com {'--and b.com ' * 8} -- true", "at most 8 targets; put some of them in a group"),
    ("run a.com --address ::1 --and b.com --address ::2 -- true", "--address may be given once"),
    ("charge a.com", "expected TARGET COST"),
    ("charge a.com -- -1", "'-1'"),
    ("create --format 3", "'3' is not a whole number from 1 to 2"),
    ("run -E 256 a.com -- true", "256"),
    ("run --ttl 0 a.com -- true", "--ttl"),
    (f"run --label {'x' * 64} a.com -- true", "63"),
    ("create --keys 0", "'0'"),
    ("create --keys 10k", "10k"),
    ("create --mode 999", "999"),
    ("create --group no-such-group", "no-such-group"),
    ("create --existing", "forbids"),
    ("pause a.com", "DURATION"),
    ("pause a.com soon", "soon"),
    ("report", "expected TARGET"),
    ("forget", "expected TARGET"),
    ("revoke", "--member"),
    ("revoke a.com --member 1", "--member"),
    ("value set a", "VALUE"),
    ("members --await=", "empty"),
    ("members -w 1", "--await"),
    ("watch --events joined,grants", "grants"),
    ("key --rules -", "standard input"),
])
def test_bad_usage_names_its_cause_and_touches_nothing(bare, table, command, cause):
    assert cause in bare.fails(64, *command.split())
    assert not table.exists()


def test_table_option_may_stand_anywhere_and_beats_the_environment(bare, table):
    other = f"{table}-other"
    bare("-t", other, "create", "--keys", "10")
    bare("value", "-t", other, "set", "a", "b")
    assert bare("value", "get", "a", f"--table={other}") == "b"
    assert not table.exists()


def test_failing_to_write_is_a_failure(ctl):
    ctl("value", "set", "a", "b")
    with open("/dev/full", "w") as full:
        for command in ["--help", "status", "status --json", "key a.com", "metrics", "rules dump",
                        "value get a", "check", "top --json"]:
            assert "No space left" in ctl.fails(1, *command.split(), stdout=full)


def test_closed_output_does_not_become_the_table(ctl):
    assert "standard output" in ctl.fails(1, "sweep", preexec_fn=lambda: os.close(1))
    ctl("check")


@pytest.mark.parametrize("line, offered", [
    ("r", "remove report resume revoke rules run"),
    ("-t status rules ", "dump load remove set"),
    ("value s", "set"),
    ("value set --i", "--if-version"),
    ("run -w 1s --t", "--table --ttl"),
    ("run --priority ", "high low normal"),
    ("ch", "charge check"),
    ("f", "forget"),
    ("watch --hi", "--history"),
    ("run --a", "--address --and --any-owner"),
    ("create --format ", "1 2"),
    ("status --sort ", "age busy held key waiting"),
    ("top -s r", "rate"),
    ("run a.com -- mapfil", "mapfile"),
])
def test_bash_completes(bare, source, line, offered):
    script = """source "$1"; shift; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
                _domlockctl "$1" "${!#}"; echo "${COMPREPLY[@]}" """
    result = subprocess.run(
        ["bash", "-c", script, "bash", source / "tools/completion/domlockctl.bash", bare.program,
         *line.split(" ")], capture_output=True, text=True)
    assert (sorted(set(result.stdout.split())), result.stderr) == (offered.split(), "")
