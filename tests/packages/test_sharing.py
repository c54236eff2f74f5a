# SPDX-License-Identifier: MIT
"""The wheel, the git URL, the jar and the Debian packages share one limit.

Each is installed in a system that has no other domlock. The systems have one folder in common.
"""

import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest
from polling import PATIENCE

REFUSED = 75

PYTHON = ["-c", Path(__file__).with_name("hold.py").read_text(), "{}"]
# Two JVMs with one PID and one /tmp would want the same file of counters, and print a warning.
JAVA = ["/opt/java/bin/java", "-XX:-UsePerfData"]
TOOL = ["run", "--nonblock", "--quiet", "{}", "--", "sh", "-c", "echo held; cat"]
# Each names the fixture for its system, and a command that behaves as hold.py does.
MEMBERS = {
    "wheel": ("wheel", ["/venv/bin/python", *PYTHON]),
    "wheel-tool": ("wheel", ["/venv/bin/domlockctl", *TOOL]),
    "git": ("git", ["/venv/bin/python", *PYTHON]),
    "jar": ("jar", [*JAVA, "-cp", "/opt/domlock.jar:/opt", "Hold", "{}"]),
    "deb": ("debian", ["python3", *PYTHON]),
    "deb-tool": ("debian", ["domlockctl", *TOOL]),
}


@pytest.fixture
def hold(request, table):
    """Starts a member, says whether it got a permit, and keeps that to the end of the block."""

    @contextmanager
    def start(member, target):
        system, command = MEMBERS[member]
        enter = request.getfixturevalue(system).enter(
            "--bind", table.parent, "/run/domlock",
            "--setenv", "DOMLOCK_TABLE", f"/run/domlock/{table.name}",
        )
        command = [target if word == "{}" else word for word in command]
        with subprocess.Popen(
            [*enter, *command], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        ) as process:
            try:
                said = process.stdout.readline()
                assert said in ("held\n", ""), member
                held = bool(said)
                if not held:
                    assert process.wait(PATIENCE) == REFUSED, member
                yield held
                process.stdin.close()
                assert process.wait(PATIENCE) == (0 if held else REFUSED), member
            finally:
                process.kill()

    return start


@pytest.mark.parametrize("creator", MEMBERS)
def test_each_creates_a_table_whose_limit_all_share(creator, hold, table):
    # It takes the suffix list to see that these hosts are of one site, and not of "co.uk".
    with hold(creator, "https://bücher.co.uk/") as first:
        assert first and table.exists()
        with hold(creator, "https://other.co.uk/") as elsewhere:
            assert elsewhere
            for other in MEMBERS:
                with hold(other, "https://www.xn--bcher-kva.co.uk/") as second:
                    assert second, other
                    with hold(creator, "https://shop.bücher.co.uk/") as third:
                        assert not third, other
