# SPDX-License-Identifier: MIT
"""What the tests of domlock.proxy share. Starting one takes seconds, so they start few."""

import contextlib
import importlib.util
import os
import re
import shutil
import signal
import ssl
import subprocess
import sys
import tempfile
from pathlib import Path
from subprocess import PIPE

import pytest
from helpers import PATIENCE

import domlock

CLIENTS = Path(__file__).with_name("proxy_clients")
NAMES = [f"site{number}.test" for number in range(100)]
# ASan's library, which the proxy needs if libdomlock was built with it, breaks other programs.
WITHOUT_ASAN = "env", "-u", "LD_PRELOAD"


def needs(*programs):
    missing = [name for name in programs if not shutil.which(name)]
    if not importlib.util.find_spec("mitmproxy"):
        missing.append("mitmproxy")
    return pytest.mark.skipif(bool(missing), reason=f"needs {', '.join(missing)}")


def certify(path):
    """Writes a self-signed certificate for all of NAMES, and returns a server's context."""
    key = path.with_suffix(".key")
    subprocess.run(
        [*WITHOUT_ASAN, "openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt",
         "ec_paramgen_curve:P-256", "-nodes", "-subj", f"/CN={path.stem}", "-keyout", key, "-out",
         path, "-addext", "subjectAltName=" + ",".join(f"DNS:{name}" for name in NAMES)],
        check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(path, key)
    return context


class World:
    """A table, a home and a certificate for the sites, and the processes that use them."""

    def __init__(self, home, stack):
        self.home, self._stack = home, stack
        self.table_path = Path(stack.enter_context(
            tempfile.TemporaryDirectory(prefix="domlock-test.", dir="/dev/shm")), "table")
        self.table = stack.enter_context(
            domlock.open(self.table_path, label="test", rules="* limit=1", max_keys=1024))
        self.site_ca = home / "sites.pem"
        self.tls = certify(self.site_ca)
        self._names = iter(NAMES)
        self.scratch = home / "tmp"
        self.scratch.mkdir()
        self.environment = {
            **{name: value for name, value in os.environ.items()
               if not re.match(r"(?i).*_proxy$|XDG_|WGETRC|CURL_HOME|DOMLOCK_CACHE", name)},
            "HOME": str(home), "TMPDIR": str(self.scratch), "DOMLOCK_TABLE": str(self.table_path)}
        if "asan" in os.environ.get("LD_PRELOAD", ""):
            # mitmproxy 8 calls crypt(), which ASan can wrap only if it is there from the start.
            self.environment["LD_PRELOAD"] += " libcrypt.so.1"

    def new_name(self):
        """Of a site that the table has learnt nothing about."""
        return next(self._names)

    def start(self, *command, variables=(), **options):
        """In a session of its own, which ends with the world, descendants and all."""
        options = {"stdin": PIPE, "stdout": PIPE, "stderr": PIPE, "text": True, **options}
        process = self._stack.enter_context(subprocess.Popen(
            list(map(str, command)), env={**self.environment, **dict(variables)}, cwd=self.home,
            start_new_session=True, **options))
        self._stack.callback(_kill_session, process)
        return process

    def proxy(self, *options, command=(), **keywords):
        tail = ["--", *WITHOUT_ASAN, *command] if command else []
        return self.start(sys.executable, CLIENTS / "launch.py", "--upstream-ca", self.site_ca,
                          *options, *tail, **keywords)


def _kill_session(process):
    if process.returncode is None:  # else its number may be another's by now
        os.killpg(process.pid, signal.SIGKILL)


@contextlib.contextmanager
def new_world(home):
    with contextlib.ExitStack() as stack:
        yield World(home, stack)


def finish(process, status=0, input=None):
    """Returns its output and its errors."""
    output, errors = process.communicate(input, timeout=PATIENCE)
    assert process.returncode == status, errors
    return output, errors


def url_of(server, name, path="/"):
    return f"{'https' if server.tls else 'http'}://{name}:{server.port}{path}"


def paths(server):
    return [request.path for request in server.requests()]
