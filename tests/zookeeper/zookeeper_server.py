# SPDX-License-Identifier: MIT
"""A real ZooKeeper on loopback, from Debian's jars, for tests and benchmarks.

    with Server() as server:
        subprocess.run([program, "--hosts", server.hosts])
"""

from __future__ import annotations

import ctypes
import os
import re
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Sequence

JARS = Path(os.environ.get("DOMLOCK_JARS", "/usr/share/java"))
SERVER_JARS = ("zookeeper", "slf4j-nop")
CURATOR_JARS = (*SERVER_JARS, "curator-client", "curator-framework", "curator-recipes", "guava")
START_SECONDS = 60
PR_SET_PDEATHSIG = 1

_libc = ctypes.CDLL(None)


def classpath(jars: Sequence[str]) -> str:
    return os.pathsep.join(str(JARS / f"{jar}.jar") for jar in jars)


def missing(jars: Sequence[str] = SERVER_JARS) -> str | None:
    """What keeps a program that needs these jars from running, if anything does."""
    if not shutil.which("java"):
        return "java is not installed"
    for jar in jars:
        if not (JARS / f"{jar}.jar").exists():
            return f"{jar}.jar is not in {JARS}"
    return None


def die_with_parent() -> None:
    """A preexec_fn, so that a killed test or benchmark leaves no process behind."""
    _libc.prctl(PR_SET_PDEATHSIG, signal.SIGKILL)


def reserve_port() -> socket.socket:
    """A loopback port that refuses connections, and that the kernel hands to nobody else."""
    holder = socket.socket()
    holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    holder.bind(("127.0.0.1", 0))
    return holder


class Server:
    """One server, standalone unless it joins others. It keeps its port and data until close().

    The defaults are ZooKeeper's own. Sessions may last from 2 to `max_session_ticks` ticks.
    """

    def __init__(
        self, tick_ms: int = 2000, max_session_ticks: int = 20, java_options: Sequence[str] = ()
    ) -> None:
        self._holder = reserve_port()
        self.port: int = self._holder.getsockname()[1]
        self.hosts = f"127.0.0.1:{self.port}"
        self._java_options = java_options
        self._main = "ZooKeeperServerMain"
        self._process: subprocess.Popen[bytes] | None = None
        self._directory = Path(tempfile.mkdtemp(prefix="domlock-zookeeper."))
        (self._directory / "zoo.cfg").write_text(
            f"tickTime={tick_ms}\n"
            f"maxSessionTimeout={tick_ms * max_session_ticks}\n"
            f"dataDir={self._directory}/data\n"
            "clientPortAddress=127.0.0.1\n"
            f"clientPort={self.port}\n"
        )

    def __enter__(self) -> Server:
        try:
            self.start()
        except BaseException:
            self.close()
            raise
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def join(self, number: int, settings: Sequence[str]) -> None:
        """Before the start, makes it this member of the ensemble that `settings` describe."""
        self._main = "quorum.QuorumPeerMain"
        (self._directory / "data").mkdir()
        (self._directory / "data/myid").write_text(str(number))
        with (self._directory / "zoo.cfg").open("a") as file:
            file.writelines(f"{line}\n" for line in settings)

    def start(self) -> None:
        self.launch()
        self.await_service()

    def launch(self) -> None:
        command = [
            "java",
            "-XX:-UsePerfData",
            "-XX:+DisableAttachMechanism",  # with no agent asked for either, JMX stays off
            "-Djava.net.preferIPv4Stack=true",
            "-Djdk.net.hosts.file=/etc/hosts",  # never ask DNS for this machine's name
            "-Dzookeeper.admin.enableServer=false",
            "-Dzookeeper.jmx.log4j.disable=true",
            "-Dzookeeper.4lw.commands.whitelist=srvr,dump",
            *self._java_options,
            "-cp",
            classpath(SERVER_JARS),
            f"org.apache.zookeeper.server.{self._main}",
            str(self._directory / "zoo.cfg"),
        ]
        with (self._directory / "log").open("wb") as out:
            self._process = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=out, stderr=out,
                preexec_fn=die_with_parent,
            )

    def await_service(self) -> None:
        """Returns once the server takes sessions."""
        assert self._process
        deadline = time.monotonic() + START_SECONDS
        while not self.mode():
            if self._process.poll() is not None or time.monotonic() > deadline:
                self.kill()
                log = (self._directory / "log").read_text()
                raise RuntimeError(f"ZooKeeper did not start: {log}")
            time.sleep(0.02)

    def mode(self) -> str:
        """One of "standalone", "leader" and "follower", or "" while it does not serve."""
        try:
            found = re.search(r"^Mode: (\w+)", self.ask("srvr", seconds=1), re.M)
        except OSError:
            return ""
        return found[1] if found else ""

    def ask(self, word: str, seconds: float = 30) -> str:
        """The answer to one of ZooKeeper's four-letter commands."""
        with socket.create_connection(("127.0.0.1", self.port), seconds) as connection:
            connection.sendall(word.encode())
            with connection.makefile() as answer:
                return answer.read()

    def freeze(self) -> None:
        """Stops the process: the kernel still accepts connections, and nothing answers."""
        assert self._process
        self._process.send_signal(signal.SIGSTOP)
        os.waitpid(self._process.pid, os.WUNTRACED)

    def thaw(self) -> None:
        assert self._process
        self._process.send_signal(signal.SIGCONT)

    def kill(self) -> None:
        if self._process:
            self._process.kill()
            self._process.wait()
            self._process = None

    def close(self) -> None:
        self.kill()
        self._holder.close()
        shutil.rmtree(self._directory)
