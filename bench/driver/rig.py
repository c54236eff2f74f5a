# SPDX-License-Identifier: MIT
"""What the contestants run on: the build, a scratch directory, and servers started on demand."""

from __future__ import annotations

import importlib
import os
import socket
import sys
import tempfile
import time
from contextlib import ExitStack
from functools import cached_property
from importlib.metadata import Distribution, distributions
from pathlib import Path
from types import ModuleType

from .programs import need, output_of, started
from .results import Failed, Skipped

SOURCE = Path(__file__).resolve().parents[2]
START_SECONDS = 30
JAVA = ("java", "-XX:-UsePerfData", "-Djdk.net.hosts.file=/etc/hosts")  # no files, and no DNS


def zookeeper_support() -> ModuleType:
    """The tests' way to find the jars and start a server."""
    sys.path.append(str(SOURCE / "tests" / "zookeeper"))
    return importlib.import_module("zookeeper_server")


def accepts(path: Path) -> bool:
    with socket.socket(socket.AF_UNIX) as client:
        return client.connect_ex(str(path)) == 0


class Rig:
    """Everything that it starts or makes lasts until `cleanup` is closed."""

    def __init__(self, build: Path, cleanup: ExitStack) -> None:
        self.build = build
        self._cleanup = cleanup
        library = build / ".libs" / "libdomlock.so"
        # The program itself: libtool's wrapper script would be most of what is timed.
        self.domlockctl = build / "tools" / ".libs" / "domlockctl"
        self.probe = build / "bench" / "probe"
        for path in (library, self.domlockctl, self.probe):
            if not path.exists():
                raise Failed(f"{path} is missing; use `make bench`, with shared libraries")
        self.scratch = Path(cleanup.enter_context(
            tempfile.TemporaryDirectory(prefix="domlock-bench.", dir="/dev/shm")))
        self.urls = self.scratch / "urls"
        search = [str(library.parent), os.environ.get("LD_LIBRARY_PATH")]
        os.environ.update(
            LD_LIBRARY_PATH=os.pathsep.join(filter(None, search)),
            DOMLOCK_LIBRARY=str(library),
            DOMLOCK_TABLE=str(self.scratch / "absent"),  # never the user's own
        )

    def built(self, name: str, packages: str) -> Path:
        if not (self.build / name).exists():
            raise Skipped(f"{name} was not built (Debian: {packages})")
        return self.build / name

    @cached_property
    def release(self) -> Path:
        """The latest release's library, which `make bench` builds."""
        library = self.build / "bench" / "release" / "libdomlock.so.0"
        if not library.exists():
            raise Skipped("the release was not built: `make bench` needs the whole git history")
        return library

    @cached_property
    def newest_python(self) -> Path:
        """One with an aiohttp that is new enough for its adapter, which Debian 12's is not."""
        python = self.build / "newest" / "bin" / "python"
        if not python.exists():
            raise Skipped("needs aiohttp 3.12 or later: run `./bootstrap newest` first")
        return python

    @cached_property
    def pyrate_limiter(self) -> Distribution:
        """The one that `./bootstrap bench` installed, or else this Python's own."""
        prefix = self.build / "bench" / "pyrate-limiter"
        # With no Python in the prefix, the package's depth there is up to micromamba.
        folders = [str(package.parent) for package in prefix.rglob("pyrate_limiter")]
        for found in distributions(name="pyrate_limiter", path=[*folders, *sys.path]):
            if found.version.startswith("4.") and sys.version_info >= (3, 10):
                return found
        raise Skipped("needs PyrateLimiter 4, on Python 3.10 or later: run `./bootstrap bench` "
                      "with micromamba on the PATH, or install pyrate-limiter with pip")

    @cached_property
    def redis(self) -> Path:
        """The socket of a server that saves nothing and has no TCP port."""
        path = self.scratch / "redis.socket"
        server = self._cleanup.enter_context(started([
            need("redis-server", "redis-server"), "--port", 0, "--unixsocket", path,
            "--dir", self.scratch, "--save", "", "--logfile", "/dev/stderr",
            "--loglevel", "warning",
        ]))
        deadline = time.monotonic() + START_SECONDS
        while not accepts(path):
            if server.process.poll() is not None:
                raise server.ending()
            if time.monotonic() > deadline:
                raise Failed("Redis did not start")
            time.sleep(0.02)
        return path

    @cached_property
    def zookeeper(self) -> str:
        """The address of a server that, like Redis here, does not wait for the disk."""
        support = zookeeper_support()
        if reason := support.missing():
            raise Skipped(f"{reason} (Debian: libzookeeper-java)")
        try:
            server = support.Server(java_options=["-Dzookeeper.forceSync=no"])
            return str(self._cleanup.enter_context(server).hosts)
        except RuntimeError as error:
            raise Failed(str(error)) from None

    def java_with(self, classpath: object, *sources: str) -> list[str]:
        """Compiles files of bench/, and returns a command that lacks only the class to run."""
        classes = self.scratch / "classes"
        output_of([need("javac", "default-jdk-headless"), "-cp", classpath, "-d", classes,
                   *(SOURCE / "bench" / source for source in sources)])
        return [*JAVA, "-cp", f"{classes}{os.pathsep}{classpath}"]

    @cached_property
    def java_with_curator(self) -> list[str]:
        support = zookeeper_support()
        if reason := support.missing(support.CURATOR_JARS):
            raise Skipped(f"{reason} (Debian: libcurator-recipes-java)")
        return self.java_with(
            support.classpath(support.CURATOR_JARS), "probes/Probe.java", "CuratorBench.java")
