# SPDX-License-Identifier: MIT
"""Boots a root's systemd, under systemd-nspawn."""

import os
import signal
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from polling import PATIENCE, until
from programs import attempt, run
from roots import PATH

# nspawn keeps its own state in /run, which is hidden so that none is left there.
BOOT = """
root=$1 disk=$2; shift 2
for cgroup; do echo $$ >"$cgroup/cgroup.procs"; done
mount -t overlay -o "lowerdir=$root,upperdir=$disk/upper,workdir=$disk/work" overlay "$disk/root"
mount -t tmpfs tmpfs /run
exec systemd-nspawn --boot --directory "$disk/root" --register=no --keep-unit --private-network \
    --link-journal=no --console=pipe
"""


@contextmanager
def own_cgroups():
    """One below ours in each hierarchy that systemd uses, as nspawn does not remove its own."""
    lines = Path("/proc/self/cgroup").read_text().splitlines()
    ours = dict(line.split(":", 2)[1:] for line in lines)
    made = []
    try:
        for name, kind in ("", ["-t", "cgroup2"]), ("name=systemd", ["-O", "name=systemd"]):
            for mount in attempt("findmnt", "-nfo", "TARGET", *kind)[1].split():
                made.append(tempfile.mkdtemp(prefix="domlock-test.", dir=mount + ours[name]))
        yield made
    finally:
        for cgroup in made:
            for folder, _, _ in os.walk(cgroup, topdown=False):
                os.rmdir(folder)


class Machine:
    """What it writes goes to the folder `disk`, and lasts from boot to boot."""

    def __init__(self, root, disk):
        self.root = root
        self.disk = disk
        self.init = None
        for name in "upper", "work", "root":
            (disk / name).mkdir()

    @contextmanager
    def booted(self):
        """Shuts down in good order at the end of the block."""
        with own_cgroups() as cgroups, subprocess.Popen(
            ["unshare", "--mount", "sh", "-ec", BOOT, "sh", self.root.path, self.disk, *cgroups],
            stdin=subprocess.DEVNULL,
        ) as self.nspawn:
            try:
                self.init = until(self.find_init)
                until(lambda: self.attempt("systemctl is-system-running")[1].strip(),
                      lambda state: state in ("running", "degraded"))
                yield
            finally:
                self.nspawn.terminate()
                try:
                    self.nspawn.wait(PATIENCE)
                finally:
                    self.nspawn.terminate()  # a second time, it kills the machine

    def find_init(self):
        assert self.nspawn.poll() is None, "systemd-nspawn could not boot"
        return attempt("pgrep", "--parent", str(self.nspawn.pid), "--exact", "systemd")[1].strip()

    def crash(self):
        os.kill(int(self.init), signal.SIGKILL)
        self.nspawn.wait(PATIENCE)

    def enter(self):
        return ["nsenter", "--all", "--target", self.init, "env", "-i", f"PATH={PATH}", "sh", "-ec"]

    def run(self, script):
        return run(*self.enter(), script).strip()

    def attempt(self, script):
        return attempt(*self.enter(), script)
