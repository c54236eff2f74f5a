# SPDX-License-Identifier: MIT
"""save, create --from, and the files that a new table reads."""

import os
import resource
import shutil
import stat
import subprocess
from pathlib import Path

import pytest
from driver import head

REFUSED, MISSING = 75, 2
WEEK = 7 * 86400
SUFFIXES = "//" + " " * 300 + """
// ===BEGIN ICANN DOMAINS===
com.au
ne.jp
co.uk
org.za
town.example
// ===END ICANN DOMAINS===
"""
NOBODY = 65534

needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="it needs root")


@pytest.fixture
def state(tmp_path):
    (tmp_path / "disk").mkdir()
    return tmp_path / "disk/state"


@pytest.fixture
def saved(ctl, state):
    """A file with a pause and three values, whose table has gone."""
    ctl("pause", "example.com", "7d")
    for name in "abc":
        ctl("value", "set", name, "kept")
    ctl("save", state)
    ctl("remove")
    return state


def sizes(ctl):
    return {name: room["max"] for name, room in ctl.json("status")["room"].items()}


def test_all_that_was_saved_beside_a_holder_binds_in_the_new_table(bare, state):
    bare.create("* limit=1\napi.example rate=3/1d\nangry.example limit=0")
    bare("pause", "paused.example", "7d")
    bare("run", "--cost", "3", "api.example", "--", "true")
    bare("report", "strict.example", input=head(429, "Retry-After: 600"))
    bare("value", "set", "cursor", "page 7")
    holder = bare.hold("busy.example")
    before = sizes(bare), bare("rules", "dump"), bare.json("value", "get", "cursor")
    learnt = bare.key("strict.example")["learnt_interval_seconds"]

    assert bare("save", state) == ""
    holder.communicate()
    bare("remove")
    assert bare("create", "--from", state) == ""

    assert (sizes(bare), bare("rules", "dump"), bare.json("value", "get", "cursor")) == before
    for site in "paused", "api", "angry", "strict":
        bare.fails(REFUSED, "run", "--nonblock", f"{site}.example", "--", "true")
    assert WEEK - 60 < bare.key("paused.example")["pause_left_seconds"] <= WEEK
    assert bare.key("strict.example")["learnt_interval_seconds"] == learnt > 0
    bare("run", "--nonblock", "busy.example", "--", "true")
    bare("check")


def test_a_waiter_is_woken_on_time_by_a_restored_tables_clock(ctl, state):
    ctl("save", state)
    ctl("remove")
    ctl("create", "--from", state)
    ctl("pause", "example.com", "200ms")
    assert ctl("run", "example.com", "--", "echo", "granted") == "granted\n"


def test_options_override_the_file(bare, saved, table):
    bare("create", "--from", saved, "--keys", "5000", "--members", "7", "--mode", "604",
         "--rules", "-", input=b"* limit=9")
    assert sizes(bare) == dict(keys=5000, members=7, leases=200, places=200, rules=20, values=20)
    assert stat.S_IMODE(table.stat().st_mode) == 0o604
    assert bare.key("example.com")["limit"] == 9
    assert bare.key("example.com")["pause_left_seconds"] > 0


def test_the_key_mode_is_kept_and_cannot_be_changed(bare, saved, table):
    assert "registrable domains" in bare.fails(1, "create", "--from", saved, "--exact-host")
    bare("create", "--exact-host", "--keys", "10")
    bare("save", saved)
    bare("remove")
    bare("create", "--from", saved)
    assert bare("key", "www.example.com") == "www.example.com\n"


@pytest.mark.parametrize("change, cause", [
    (lambda data: b"", "is empty"),
    (lambda data: data[:5], "truncated"),
    (lambda data: data[:-1], "truncated"),
    (lambda data: data + b"\n", "truncated or damaged"),
    (lambda data: b"* limit=2\n", "not a saved state"),
    (lambda data: data.replace(b"\n", b"\r\n"), "not a saved state"),
    (lambda data: data.replace(b"state\n\x01", b"state\n\x02", 1), "version 2.*upgrade"),
], ids=["empty", "start", "cut", "longer", "rules", "as text", "newer"])
def test_a_bad_file_is_refused_with_its_cause_and_leaves_no_table(
        change, cause, bare, saved, table):
    saved.write_bytes(change(saved.read_bytes()))
    said = bare.fails(1, "create", "--from", saved)
    assert str(saved) in said and all(word in said for word in cause.split(".*"))
    assert not list(table.parent.iterdir())


def test_a_foreign_file_is_refused_by_its_start_however_large(bare, state):
    state.touch()
    os.truncate(state, 1 << 40)
    assert "not a saved state" in bare.fails(1, "create", "--from", state)


def test_a_file_that_is_missing_or_is_none_is_refused(bare, state, table):
    said = bare.fails(MISSING, "create", "--from", state)
    assert said.endswith(f"saved state {state}: No such file or directory; check its path")
    os.mkfifo(state)
    for path in state, state.parent:
        assert "not a regular file" in bare.fails(1, "create", "--from", path)
    assert not table.exists()


@pytest.mark.parametrize("option", ["--keys", "--values", "--max-rules"])
def test_what_does_not_fit_is_refused_and_the_option_is_named(option, ctl, state, table):
    for number in range(10):
        ctl("pause", f"site{number}.example", "1h")
    for name in "abc":
        ctl("value", "set", name, "")
        ctl("rules", "set", f"{name}.example", "limit=3")
    ctl("save", state)
    ctl("remove")
    said = ctl.fails(1, "create", "--from", state, option, "2")
    assert "do not fit" in said and option in said
    assert not table.exists()


def test_an_existing_table_is_left_alone(bare, saved):
    bare.create()
    assert "exists already" in bare.fails(1, "create", "--from", saved)
    bare("create", "--from", saved, "--if-missing")
    assert bare.key("example.com")["pause_left_seconds"] == 0


def test_with_no_table_the_file_stays_and_no_table_is_made(bare, saved, table):
    before = saved.read_bytes()
    assert "no table" in bare.fails(MISSING, "save", saved)
    assert saved.read_bytes() == before and not table.exists()


def test_same_table_keeps_a_default_table_from_replacing_what_was_saved(bare, saved):
    before = saved.read_bytes()
    bare("run", "example.org", "--", "true")
    assert "another table" in bare.fails(1, "save", "--same-table", saved)
    assert saved.read_bytes() == before

    bare("save", "--same-table", saved.with_name("first"))
    bare("remove")
    bare("create", "--from", saved)
    bare("save", "--same-table", saved)
    assert saved.read_bytes() != before


def test_the_file_is_replaced_and_not_rewritten(ctl, state):
    state.write_text("old")
    with state.open() as old:
        ctl("save", state.name, cwd=state.parent)
        assert old.read() == "old"
    assert list(state.parent.iterdir()) == [state]


def test_the_contents_are_synced_before_the_rename_and_the_directory_after(ctl, state, tmp_path):
    if not shutil.which("strace"):
        pytest.skip("strace is not installed")
    subprocess.run(["strace", "-y", "-o", tmp_path / "calls", "-e", "trace=fsync,/^rename",
                    ctl.program, "save", state],
                   env=dict(os.environ, ASAN_OPTIONS="detect_leaks=0"), check=True)
    first, second, third, _ = (tmp_path / "calls").read_text().splitlines()
    assert first.startswith("fsync") and f"<{state}." in first
    assert second.startswith("rename")
    assert third.startswith("fsync") and f"<{state.parent}>" in third


def test_a_save_that_fails_leaves_the_old_file_and_nothing_else(ctl, state):
    state.write_text("old")
    said = ctl.fails(1, "save", state,
                     preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)))
    assert "ulimit -f" in said
    assert state.read_text() == "old" and list(state.parent.iterdir()) == [state]


def test_a_directory_that_could_not_be_synced_keeps_the_old_file(ctl, state):
    state.write_text("old")
    state.parent.chmod(0o300)
    as_others = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] if os.geteuid() == 0 else []
    ended = subprocess.run([*as_others, ctl.program, "save", state], capture_output=True, text=True)
    state.parent.chmod(0o700)
    assert ended.returncode != 0 and "Permission denied" in ended.stderr
    assert state.read_text() == "old" and list(state.parent.iterdir()) == [state]


def test_save_destroys_nothing_that_is_not_a_file_of_its_own(ctl, state, table):
    state.symlink_to("elsewhere")
    for path in state, state.parent, "":
        assert "not a regular file" in ctl.fails(1, "save", path)
    assert "the table itself" in ctl.fails(1, "save", table)
    assert "directory must exist" in ctl.fails(1, "save", state.parent / "missing/state")
    assert "standard output" in ctl.fails(64, "save", "-")
    assert state.is_symlink()
    ctl("check")


@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_the_file_and_the_next_table_have_the_tables_mode_whatever_the_umask(
        mode, ctl, state, table):
    table.chmod(mode)
    ctl("save", state, umask=0o027)
    assert stat.S_IMODE(state.stat().st_mode) == mode
    ctl("remove")
    state.chmod(0o644)  # as a copy might have
    ctl("create", "--from", state)
    assert stat.S_IMODE(table.stat().st_mode) == mode


@needs_root
def test_the_file_has_the_tables_owner_and_group_and_the_next_table_its_group(ctl, state, table):
    table.chmod(0o660)
    os.chown(table, NOBODY, 4242)
    ctl("save", state)
    assert (state.stat().st_uid, state.stat().st_gid) == (NOBODY, 4242)
    ctl("remove")
    ctl("create", "--from", state)
    assert table.stat().st_gid == 4242


def test_a_file_of_version_1_restores_whole(bare):
    """saved-1.state was made with a clock that is far ahead, so no time has gone since."""
    bare("create", "--from", Path(__file__).with_name("saved-1.state"))
    assert sizes(bare) == dict(keys=100, members=4, leases=5, places=6, rules=7, values=8)
    assert bare("key", "a.b.town.example") == "b.town.example\n"
    assert bare.json("value", "get", "cursor")["value"] == "page 7"
    assert bare.key("api.example")["rates"] == [dict(max=5, window_seconds=86400, used=3)]
    assert bare.key("delayed.example")["delay_seconds"] == 30
    assert bare.key("host:a.hosts.example")["delay_seconds"] == 40
    assert bare.key("dead.example")["failures"] == 2
    assert bare.key("metered.example")["allowance"] == 17
    strict = bare.key("strict.example")
    assert strict["incident"]["status"] == 429 and strict["learnt_interval_seconds"] > 0
    for target, field, seconds in [(["other.example"], "pause_left_seconds", 3600),
                                   (["paused.example"], "pause_left_seconds", WEEK),
                                   (["--raw", "x" * 100], "pause_left_seconds", 2 * WEEK),
                                   (["interval.example"], "rest_left_seconds", 86400),
                                   (["gap.example"], "rest_left_seconds", 2 * 86400)]:
        assert bare.key(*target)[field] == pytest.approx(seconds, abs=600)


@pytest.fixture
def rule_file(tmp_path, monkeypatch):
    monkeypatch.setenv("DOMLOCK_RULES", str(tmp_path / "rules"))
    return tmp_path / "rules"


def test_a_table_that_a_job_makes_has_the_variables_rules(bare, rule_file):
    rule_file.write_text("angry.example limit=0\n")
    assert "blocked" in bare.fails(REFUSED, "run", "--nonblock", "angry.example", "--", "true")


def test_an_unusable_rule_file_is_an_error_but_only_for_a_new_table(bare, rule_file, table):
    said = bare.fails(125, "run", "example.com", "--", "true")
    assert f"{rule_file}: No such file" in said and "$DOMLOCK_RULES" in said
    rule_file.write_text("* limit=2\nangry.example limt=0\n")
    assert f"{rule_file}:2" in bare.fails(125, "run", "example.com", "--", "true")
    assert f"{rule_file}:2" in bare.fails(1, "create")
    assert not table.exists()

    bare.create("* limit=7")
    bare("run", "example.com", "--", "true")
    assert bare.key("example.com")["limit"] == 7


def test_saved_rules_outrank_the_variable_and_an_empty_one_is_unset(
        bare, saved, rule_file, monkeypatch):
    bare("create", "--from", saved)
    assert bare.key("example.com")["limit"] == 1
    bare("remove")
    monkeypatch.setenv("DOMLOCK_RULES", "")
    bare("run", "example.com", "--", "true")
    assert bare.key("example.com")["limit"] == 2


@pytest.fixture
def suffix_list(tmp_path):
    (tmp_path / "list.dat").write_text(SUFFIXES)
    return tmp_path / "list.dat"


def test_the_suffix_list_is_the_options_or_else_the_variables(bare, suffix_list, monkeypatch):
    assert bare("key", "a.b.town.example") == "town.example\n"
    monkeypatch.setenv("DOMLOCK_SUFFIX_LIST", str(suffix_list))
    assert bare("key", "a.b.town.example") == "b.town.example\n"
    monkeypatch.setenv("DOMLOCK_SUFFIX_LIST", "/no/such/list")
    assert "/no/such/list: No such file" in bare.fails(1, "create")
    bare("create", "--keys", "10", "--suffix-list", suffix_list)
    assert bare("key", "a.b.town.example") == "b.town.example\n"


def test_a_saved_table_keeps_its_list_unless_the_option_names_another(
        bare, saved, suffix_list, monkeypatch):
    monkeypatch.setenv("DOMLOCK_SUFFIX_LIST", str(suffix_list))
    for options, key in ([], "town.example"), (["--suffix-list", suffix_list], "b.town.example"):
        bare("create", "--from", saved, *options)
        assert bare("key", "a.b.town.example") == f"{key}\n"
        assert bare.key("example.com")["pause_left_seconds"] > 0
        bare("remove")


@pytest.mark.parametrize("text", ["", "<html>" + SUFFIXES[:320], SUFFIXES.replace("org.za", "")])
def test_a_file_that_is_not_a_whole_list_makes_no_table(text, bare, suffix_list, table):
    suffix_list.write_text(text)
    assert "not a whole Public Suffix List" in bare.fails(1, "create", "--suffix-list", suffix_list)
    assert not table.exists()
