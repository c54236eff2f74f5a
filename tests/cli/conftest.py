# SPDX-License-Identifier: MIT
import pytest

pytest.register_assert_rewrite("driver")

from driver import Driver, unwrapped  # noqa: E402


@pytest.fixture
def bare(build, table, monkeypatch):
    """domlockctl, on a table that does not exist yet."""
    monkeypatch.setenv("LD_LIBRARY_PATH", str(build / ".libs"), prepend=":")
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.delenv("DOMLOCK_RUN", raising=False)
    driver = Driver(unwrapped(build / "tools/domlockctl"), unwrapped(build / "tests/cli/member"))
    yield driver
    driver.close()


@pytest.fixture
def ctl(bare):
    """domlockctl, on a small table where every key has one permit."""
    bare.create()
    return bare
