# SPDX-License-Identifier: MIT
"""The verdict of `make check-arm64`, from what its guest may print."""

import pytest
from programs import attempt

GOOD = "guest: running good\nok 1 - one\nok 2 - two # SKIP why\n1..2\nguest: status 0\n"
BAD = "guest: running bad\nnot ok 1 - one\nnot ok 2 - two\n1..2\nguest: status 1\n"
CRASHED = "guest: running crashed\nok 1 - one\nguest: status 139\n"
END = "guest: finished\n"


@pytest.mark.parametrize("console, emulator, status, count", [
    pytest.param(GOOD + END, 0, 0, "1 passed, 0 failed, 1 skipped", id="pass"),
    pytest.param(BAD + GOOD + END, 0, 1, "1 passed, 2 failed, 1 skipped", id="failed cases"),
    pytest.param(BAD + CRASHED + END, 0, 1, "1 passed, 3 failed", id="crash"),
    pytest.param(END, 0, 1, "0 passed, 1 failed", id="no test"),
    pytest.param(GOOD + "Kernel panic\n", 0, 1, "1 passed, 1 failed, 1 skipped", id="panic"),
    pytest.param(GOOD + END, 124, 1, "1 passed, 1 failed, 1 skipped", id="time limit"),
])
def test_only_a_whole_run_without_failure_passes(
        console, emulator, status, count, source, tmp_path):
    (tmp_path / "log").write_text(console)
    given, output = attempt(source / ".ci/guest-summary", tmp_path / "log", str(emulator))
    assert (given, output.splitlines()[-1]) == (status, count)
