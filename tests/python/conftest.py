# SPDX-License-Identifier: MIT
"""Two members of one small table. The tests run under environment.sh."""

import faulthandler
import importlib.util
import subprocess
import sys

import clients
import pytest

import domlock


def pytest_configure(config):
    # Warnings from finalizers cannot be raised where they happen, so pytest passes them on.
    for warning in "RuntimeWarning", "pytest.PytestUnraisableExceptionWarning":
        config.addinivalue_line("filterwarnings", f"error::{warning}")


@pytest.fixture(autouse=True)
def no_hang():
    faulthandler.dump_traceback_later(120, exit=True, file=sys.__stderr__)
    yield
    faulthandler.cancel_dump_traceback_later()


@pytest.fixture(params=["extension", "ctypes"])
def either_way(request, monkeypatch):
    """Each way in turn of taking a permit that is free. It must come before a table is opened."""
    if request.param == "ctypes":
        monkeypatch.setattr("domlock._extension.load", lambda: None)
    elif not importlib.util.find_spec("_domlock"):
        pytest.skip("the extension was not built (Debian: libpython3-dev)")
    return request.param


@pytest.fixture
def ours(table):
    with domlock.open(label="ours", rules="* limit=1", max_keys=256, max_rules=64) as opened:
        yield opened


@pytest.fixture
def theirs(ours):
    with domlock.open(label="theirs") as opened:
        yield opened


@pytest.fixture
def spawn():
    """Starts processes, and kills those that the test leaves running."""
    started = []

    def start(*command, **options):
        started.append(subprocess.Popen(command, text=True, **options))
        return started[-1]

    yield start
    for process in started:
        with process:
            process.kill()


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    """No test reaches the user's own copies of robots.txt."""
    monkeypatch.setenv("DOMLOCK_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture(params=clients.KINDS)
def kind(request):
    """Each adapter in turn."""
    try:
        importlib.import_module(f"domlock.{request.param.partition('-')[0]}")
    except ImportError as error:
        pytest.skip(str(error))
    return request.param
