# SPDX-License-Identifier: MIT
"""The package domlock-service and the units of examples/deploy, under a real systemd."""

import shlex

import pytest
from machine import Machine
from polling import until

INSTALL = "dpkg --install /root/domlock-service_*.deb"
TABLE = "/dev/shm/domlock.default"
STATE = "/var/lib/domlock/state"
UNITS = "/etc/systemd/system"
PAUSE = "domlockctl --existing pause example.org 7d"
REFUSED = 75


@pytest.fixture
def machine(debian, table):
    return Machine(debian, table.parent)


@pytest.fixture
def serving(machine):
    with machine.booted():
        machine.run(INSTALL)
        yield machine


def is_paused(machine):
    status, output = machine.attempt("domlockctl --existing run --nonblock example.org -- true")
    assert status in (0, REFUSED), output
    return status == REFUSED


def exists(machine, path):
    return machine.attempt(f"test -e {path}")[0] == 0


def show(machine, unit, name):
    return machine.run(f"systemctl show --value --property={name} {unit}")


def add_crawler(machine, *edits, command="true"):
    """Installs the example's unit, with a command in place of curl."""
    script = shlex.quote(";".join([f"s/-- curl .*/-- {command}/", *edits]))
    machine.run(f"""
        sed {script} /usr/share/doc/domlock-service/examples/crawler.service \
            >{UNITS}/crawler.service
        systemctl daemon-reload
    """)


def test_only_the_service_makes_a_table_and_only_for_its_group(machine):
    with machine.booted():
        assert machine.run("ls -A /dev/shm") == ""
        machine.run(INSTALL)
        assert machine.run(f"stat -c '%U %G %a' {TABLE}") == "root domlock 660"
        assert "*.edu" in machine.run("domlockctl rules dump")
        job = "domlockctl run example.com -- true"
        as_nobody = "setpriv --reuid=nobody --regid=nogroup"
        machine.run(f"{as_nobody} --groups=domlock {job}")
        status, output = machine.attempt(f"{as_nobody} --clear-groups {job}")
        assert status != 0 and "ermission" in output, output


def test_pause_outlives_a_reboot(machine):
    with machine.booted():
        machine.run(f"{INSTALL}; {PAUSE}; touch /dev/shm/witness")
        assert "example.org" not in machine.run(f"cat {STATE}")
    with machine.booted():
        assert not exists(machine, "/dev/shm/witness")
        assert is_paused(machine)
        assert machine.run(f"stat -c '%U %G %a' {TABLE}") == "root domlock 660"


def test_timer_saves_again_and_again_and_a_crash_keeps_that(machine):
    with machine.booted():
        machine.run(f"""
            {INSTALL}
            sed s/=1min/=2s/ /lib/systemd/system/domlock-save.timer >{UNITS}/domlock-save.timer
            systemctl daemon-reload
            systemctl restart domlock-save.timer
        """)
        machine.run(PAUSE)
        # A save that was under way may lack the pause, but the one after cannot.
        for _ in range(2):
            machine.run(f"rm {STATE}")
            until(lambda: exists(machine, STATE))
        machine.crash()
    with machine.booted():
        assert is_paused(machine)


def test_damaged_state_keeps_crawlers_from_starting(machine):
    with machine.booted():
        machine.run(f"{INSTALL}; {PAUSE}; systemctl stop domlock; truncate --size=-1 {STATE}")
    with machine.booted():
        add_crawler(machine)
        assert machine.attempt("systemctl start crawler")[0] != 0
        assert show(machine, "domlock", "ActiveState") == "failed"
        assert not exists(machine, TABLE)


def test_upgrade_leaves_the_table_and_its_crawlers_alone(serving):
    add_crawler(serving, "s/oneshot/exec/", command="sleep infinity")
    serving.run("systemctl start crawler; domlockctl rules set example.net limit=7")
    crawler = show(serving, "crawler", "MainPID")
    serving.run("dpkg --install /root/*.deb")
    assert show(serving, "crawler", "MainPID") == crawler != "0"
    assert "example.net" in serving.run("domlockctl rules dump")
    assert show(serving, "domlock-save.timer", "ActiveState") == "active"


def test_removal_saves_and_a_purge_leaves_only_the_table(serving):
    serving.run(f"{PAUSE}; dpkg --remove domlock-service")
    assert show(serving, "domlock-save.timer", "ActiveState") == "inactive"
    assert exists(serving, "/etc/domlock.rules")
    serving.run(f"domlockctl remove; {INSTALL}")
    assert is_paused(serving)

    serving.run("dpkg --purge domlock-service")
    assert serving.run("find /etc /var/lib -name '*domlock*' ! -path '/var/lib/dpkg/*'") == ""
    assert is_paused(serving)


def test_dynamic_user_joins_the_default_table_and_leaves_it_there(serving):
    add_crawler(serving)
    serving.run("systemctl start crawler")
    assert exists(serving, TABLE)


def test_dynamic_user_needs_read_write_paths_for_a_table_in_run(serving):
    serving.run("""
        mkdir /run/domlock
        domlockctl --table /run/domlock/table create --mode 660 --group domlock
    """)
    in_run = "s|=domlockctl|& --table /run/domlock/table|"
    add_crawler(serving, in_run)
    serving.run("systemctl start crawler")

    add_crawler(serving, in_run, "/^ReadWritePaths=/d", "$a StandardError=file:/root/error")
    assert serving.attempt("systemctl start crawler")[0] != 0
    assert "ead-only" in serving.run("cat /root/error")
