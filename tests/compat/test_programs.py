# SPDX-License-Identifier: MIT
"""A release's C programs, Python package and jar run on today's libraries."""

import os
import re
import subprocess
import sys
from pathlib import Path
from subprocess import PIPE

import pytest

SUITES = re.findall(r"^[^#\s]+", Path(__file__).with_name("suites").read_text(), re.MULTILINE)

# Released cases that rely on what docs/compatibility.md does not promise. No other reason will do.
EXCUSED = {
    # Expects the word after domlock_zk_options to be unknown. The struct has grown by `flags`.
    "options_may_grow_only_by_zeros",
    # Waits to see a `sync` on its way to ZooKeeper, which is no longer the heartbeat.
    "test_command_outlasts_a_broken_connection_and_many_heartbeats",
}

PYTHON_HOLDER = """if True:
    import sys, domlock
    with domlock.open() as table, table.acquire("example.com"):
        print("held", flush=True)
        sys.stdin.read()
    """


@pytest.mark.parametrize("language", ["C", "Python", "Java"])
def test_it_is_todays_library_that_is_loaded(language, release, todays_library, table):
    tree = release.upgraded
    command = {
        "C": [tree / "tests/java/holder", "example.com", "held"],
        "Python": [tree / "tests/python/environment.sh", sys.executable, "-c", PYTHON_HOLDER],
        "Java": [tree / "tests/java/jvm.sh", "Holder", "example.com", "held"],
    }[language]
    with subprocess.Popen(command, stdin=PIPE, stdout=PIPE, text=True,
                          env=dict(os.environ, DOMLOCK_BUILD=tree)) as holder:
        assert holder.stdout.readline() == "held\n"
        mapped = Path(f"/proc/{holder.pid}/maps").read_text()
    assert holder.returncode == 0
    assert set(re.findall(r"/.*libdomlock\.so.*", mapped)) == {str(todays_library)}


@pytest.fixture(scope="session")
def logs(release):
    """Runs all the suites with the release's own harness, which is to build nothing more."""
    command = ["make", "-s", f"-j{len(os.sched_getaffinity(0))}", "check-TESTS",
               f"TESTS={' '.join(SUITES)}", "check_PROGRAMS=", "check_LTLIBRARIES="]
    paths = {suite: release.upgraded / f"{suite.removesuffix('.py')}.log" for suite in SUITES}
    for path in paths.values():
        path.unlink(missing_ok=True)
    # pytest can leave the excused out, which saves waiting for them to time out.
    selection = f"-k 'not ({' or '.join(EXCUSED)})'"
    subprocess.run(command, cwd=release.upgraded,
                   env=dict(os.environ, MAKEFLAGS="", PYTEST_ADDOPTS=selection))
    return paths


@pytest.mark.parametrize("suite", SUITES)
def test_the_releases_own_tests_pass(suite, logs):
    log = logs[suite].read_text(errors="replace")
    print(log)

    def cases(result):
        return set(re.findall(rf"^{result}: {re.escape(suite)} (?:\d+ )?- (.*)", log, re.MULTILINE))

    failed = cases("FAIL")
    assert failed <= EXCUSED
    # A failed case makes its program's exit status an error too.
    assert cases("ERROR") <= ({"exited with status 1"} if failed else set())
    assert cases("PASS")
    if skipped := cases("SKIP"):
        assert os.environ["DOMLOCK_MAY_SKIP"] == "yes", skipped
        pytest.skip(f"all passed but {skipped}")
