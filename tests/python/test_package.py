# SPDX-License-Identifier: MIT
"""Installing with pip, offline, and finding the C library."""

import shutil
import subprocess
import sys

import pytest
from helpers import without

USE = """if True:
    import os, domlock
    with domlock.open(max_keys=16) as table, table.acquire("www.example.com"):
        print(table.status()[0].key, os.path.dirname(domlock.__file__))
    """


def run(*command, **options):
    subprocess.run(command, check=True, env=without("LD_PRELOAD", "PYTHONPATH"), **options)


def package_files(directory):
    return {path.relative_to(directory) for path in directory.rglob("*")
            if path.is_file() and "__pycache__" not in path.parts}


@pytest.fixture
def assert_installs(source, build, table, tmp_path):
    def check(requirement):
        site = tmp_path / "site"
        run(sys.executable, "-m", "pip", "install", "--quiet", "--no-index", "--no-cache-dir",
            "--no-build-isolation", "--no-compile", "--target", site, requirement)
        assert package_files(site / "domlock") == package_files(source / "bindings/python/domlock")
        # Found by its soname, as an installed library is.
        environment = dict(
            without("DOMLOCK_LIBRARY"), PYTHONPATH=site, LD_LIBRARY_PATH=build / ".libs")
        printed = subprocess.check_output([sys.executable, "-c", USE], env=environment, text=True)
        assert printed == f"example.com {site / 'domlock'}\n"

    return check


def test_the_built_wheel_installs(build, assert_installs):
    [wheel] = build.glob("bindings/python/domlock-*-py3-none-any.whl")
    assert_installs(wheel)


def test_a_local_git_url_installs(source, tmp_path, assert_installs):
    if not shutil.which("git"):
        pytest.skip("git is not installed")
    repository = tmp_path / "repository"
    git = ["git", "-C", repository, "-c", "user.name=Test", "-c", "user.email=test@localhost",
           "-c", "commit.gpgsign=false"]
    run("git", "init", "--quiet", repository)
    run(*git, "--work-tree", source, "add", "--force", "bindings/python", "LICENSE")
    run(*git, "commit", "--quiet", "--message", "The binding")
    assert_installs(f"git+file://{repository}#subdirectory=bindings/python")


@pytest.mark.parametrize("library", ["/no/such/libdomlock.so", "libc.so.6"])
def test_a_missing_or_wrong_library_says_how_to_install_it(table, library):
    ended = subprocess.run(
        [sys.executable, "-c", USE], env=dict(without(), DOMLOCK_LIBRARY=library), text=True,
        stderr=subprocess.PIPE)
    message = ended.stderr.splitlines()[-1]
    assert ended.returncode == 1 and message.startswith("ImportError: cannot load")
    assert library in message and "sudo make install" in message
