"""Fixtures for the tests that drive whole programs."""

import os
import re
import sys
import tempfile
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).resolve().parent / "support"))


@pytest.fixture(scope="session")
def source():
    return Path(__file__).resolve().parent.parent


@pytest.fixture(scope="session")
def build():
    return Path(os.environ["DOMLOCK_BUILD"])


@pytest.fixture(scope="session")
def version(source):
    return re.search(r"AC_INIT\(\[domlock\], \[(.*?)\]", (source / "configure.ac").read_text())[1]


@pytest.fixture
def table(monkeypatch):
    """A path on a tmpfs for this test's table, also set as $DOMLOCK_TABLE."""
    with tempfile.TemporaryDirectory(prefix="domlock-test.", dir="/dev/shm") as directory:
        path = Path(directory, "table")
        monkeypatch.setenv("DOMLOCK_TABLE", str(path))
        monkeypatch.delenv("DOMLOCK_RUN", raising=False)
        yield path
