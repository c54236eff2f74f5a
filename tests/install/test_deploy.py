# SPDX-License-Identifier: MIT
"""The files in examples/deploy are valid, and their commands do what they say.

No service manager or container engine is started: the commands run directly,
on a scratch table, with `true` for the crawler's fetch.
"""

import os
import re
import shlex
import shutil
import stat

import pytest
from programs import attempt, need, run


@pytest.fixture
def deploy(source, build, table, tmp_path, monkeypatch):
    """Reads an example, with this test's rule file and group for the system's."""
    monkeypatch.setenv("PATH", f"{build / 'tools'}:{os.environ['PATH']}")
    monkeypatch.chdir(tmp_path)
    shutil.copyfile(source / "examples/deploy/domlock.rules", "domlock.rules")

    def read(name):
        text = (source / "examples/deploy" / name).read_text()
        text = text.replace("/etc/domlock.rules", "domlock.rules")
        text = text.replace("/var/lib/domlock/state", "state")
        text = text.replace("--group domlock", f"--group {os.getgid()}")
        return re.sub(r"-- curl .*", "-- true", text)

    return read


def execute(unit, setting):
    commands = re.findall(rf"^{setting}=(.*)", unit, re.M)
    assert commands
    for command in commands:
        run(*shlex.split(command))


def start(deploy):
    for setting in "ExecStart", "ExecStartPost":
        execute(deploy("domlock.service"), setting)


def rules():
    return run("domlockctl", "rules", "dump")


def test_systemd_accepts_the_units(source, build, tmp_path):
    need("systemd-analyze")
    units = [tmp_path / name for name in [
        "domlock.service", "domlock-save.service", "domlock-save.timer", "crawler.service"]]
    for unit in units:
        text = (source / "examples/deploy" / unit.name).read_text()
        unit.write_text(text.replace("=domlockctl", f"={build}/tools/domlockctl"))
    status, output = attempt("systemd-analyze", "verify", "--man=no", *units)
    # An unknown setting is only a warning, and the host's own units may have some too.
    assert status == 0 and str(tmp_path) not in output, output


def test_unit_makes_a_table_that_its_group_can_use(deploy, table):
    start(deploy)
    assert stat.S_IMODE(table.stat().st_mode) == 0o660
    assert "*.edu" in rules()
    execute(deploy("crawler.service"), "ExecStart")


@pytest.mark.parametrize("setting", ["ExecStart", "ExecReload"])
def test_restart_and_reload_keep_the_table_and_load_new_rules(setting, deploy, table, tmp_path):
    start(deploy)
    run("domlockctl", "value", "set", "witness", "kept")
    (tmp_path / "domlock.rules").write_text("example.net limit=7\n")
    execute(deploy("domlock.service"), setting)
    assert "example.net" in rules()
    assert run("domlockctl", "value", "get", "witness").strip() == "kept"


@pytest.mark.parametrize("unit, setting", [("domlock.service", "ExecStop"),
                                           ("domlock-save.service", "ExecStart")])
def test_a_boot_restores_what_was_saved_under_the_rule_file(unit, setting, deploy, table, tmp_path):
    start(deploy)
    run("domlockctl", "pause", "example.com", "7d")
    execute(deploy(unit), setting)
    table.unlink()
    (tmp_path / "domlock.rules").write_text("example.net limit=7\n")

    start(deploy)

    assert "paused" in run("domlockctl", "status", "example.com")
    assert "example.net" in rules()
    assert stat.S_IMODE(table.stat().st_mode) == 0o660
    execute(deploy(unit), setting)

    # A job makes a table in place of one that was deleted.
    table.unlink()
    run("domlockctl", "run", "example.org", "--", "true")
    with pytest.raises(AssertionError, match="another table"):
        execute(deploy(unit), setting)


def test_a_restart_fails_rather_than_accept_a_table_that_a_job_made(deploy, table):
    start(deploy)
    table.unlink()
    run("domlockctl", "run", "example.org", "--", "true")
    with pytest.raises(AssertionError, match="another table"):
        start(deploy)


def test_a_boot_fails_rather_than_start_without_a_damaged_state(deploy, table, tmp_path):
    (tmp_path / "state").write_text("domlock state\n")
    with pytest.raises(AssertionError, match="truncated"):
        start(deploy)
    assert not table.exists()


def test_crawler_fails_without_the_table_and_makes_none(deploy, table):
    with pytest.raises(AssertionError, match="domlockctl create"):
        execute(deploy("crawler.service"), "ExecStart")
    assert not table.exists()


def test_compose_services_share_a_table_that_fits_their_volume(deploy, table):
    compose = pytest.importorskip("yaml").safe_load(deploy("compose.yaml"))
    keeper, crawler = compose["services"]["table"], compose["services"]["crawler"]
    health = keeper["healthcheck"]["test"][1:]
    assert attempt(*health)[0] != 0

    run(*(word.replace("exec sleep infinity", "") for word in keeper["command"]))

    run(*health)
    run(*shlex.split(crawler["command"]))
    assert "*.edu" in rules()
    megabytes = re.search(r"size=(\d+)m", compose["volumes"]["domlock"]["driver_opts"]["o"])[1]
    assert table.stat().st_size <= int(megabytes) << 20
