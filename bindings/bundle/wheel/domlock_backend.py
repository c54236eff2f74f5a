# SPDX-License-Identifier: MIT
"""The build backend (PEP 517) of the source tree's root. It leaves the work to the Makefile."""

from __future__ import annotations

import contextlib
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

_leftovers = shutil.ignore_patterns(".git", "build", "*.cache", "*.o", "*.lo", "*.la")


def _not_sources(directory: str, names: list[str]) -> set[str]:
    """What earlier builds left, other build trees, and virtual environments."""
    return _leftovers(directory, names) | {
        name for name in names for mark in ("config.status", "pyvenv.cfg")
        if os.path.exists(os.path.join(directory, name, mark))}


def _run(tree: Path, *command: str) -> None:
    try:
        subprocess.run(command, cwd=tree, check=True)
    except (OSError, subprocess.CalledProcessError) as cause:
        packages = subprocess.check_output(["sh", "bootstrap", "list", "demo"], text=True).split()
        sys.exit(
            f"domlock: cannot build: {cause}\n"
            f"It needs Debian or Ubuntu, and these packages: {' '.join(packages)}\n"
            "Elsewhere, install the C library (docs/install.md) and then bindings/python.")


@contextlib.contextmanager
def _made(*arguments: str) -> Iterator[Path]:
    """A copy of the sources, in which make has run."""
    with tempfile.TemporaryDirectory() as scratch:
        tree = Path(scratch, "domlock")
        shutil.copytree(".", tree, symlinks=True, ignore=_not_sources)
        _run(tree, "autoreconf", "--force", "--install")
        _run(tree, "./configure", "--quiet", "--disable-dependency-tracking", "--disable-static",
             "--disable-java", "--disable-python", "--disable-zookeeper",
             f"CFLAGS={os.environ.get('CFLAGS', '-O2')}", f"PYTHON={sys.executable}")
        _run(tree, "make", f"-j{len(os.sched_getaffinity(0))}", *arguments)
        yield tree


def _deliver(tree: Path, pattern: str, directory: str) -> str:
    [made] = (tree / "bindings/bundle/dist").glob(pattern)
    shutil.copy(made, directory)
    return made.name


def build_wheel(
    wheel_directory: str, config_settings: object = None, metadata_directory: object = None
) -> str:
    with _made("wheel") as tree:
        return _deliver(tree, "*.whl", wheel_directory)


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    with _made("sdist") as tree:
        return _deliver(tree, "*.tar.gz", sdist_directory)
