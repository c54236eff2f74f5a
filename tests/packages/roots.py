# SPDX-License-Identifier: MIT
"""Small Debian systems in folders. Their mounts are private, and go with their processes."""

import re

from programs import attempt, run

PATH = "/usr/sbin:/usr/bin:/sbin:/bin"


class Root:
    def __init__(self, path):
        self.path = path

    @classmethod
    def bootstrap(cls, path, packages, *options):
        """Has what is essential, and these packages with what they depend on, but no apt."""
        sources = path.with_suffix(".list")
        sources.write_text(run(
            "apt-get", "indextargets", "--format", "deb $(REPO_URI) $(RELEASE) $(COMPONENT)",
            "Identifier: Packages", "Origin: Debian",
        ))
        assert sources.read_text(), "apt knows no source of Debian's: run apt-get update, on Debian"
        run("mmdebstrap", "--mode=unshare", "--variant=essential", "--skip=cleanup/apt",
            *(f"--include={package}" for package in packages), *options, "", path, sources)
        return cls(path)

    def copy(self, path):
        run("cp", "--archive", "--reflink=auto", self.path, path)
        return Root(path)

    def find(self, pattern):
        """The files whose names match, outside apt's downloads."""
        return [
            str(file) for file in self.path.rglob("*")
            if re.search(pattern, file.name) and self.path / "var/cache" not in file.parents
        ]

    def enter(self, *options):
        """The start of a command that runs here, with no network. Options are bwrap's."""
        return [
            "bwrap", "--bind", self.path, "/", "--proc", "/proc", "--dev", "/dev", "--chdir", "/",
            "--unshare-pid", "--unshare-ipc", "--unshare-net", "--die-with-parent",
            "--clearenv", *options, "/usr/bin/env", f"PATH={PATH}", "HOME=/root", "LC_ALL=C.UTF-8",
        ]

    def run(self, script):
        return run(*self.enter(), "sh", "-ec", script)

    def loaded_library(self, python):
        """The path of the libdomlock that this command for Python loads."""
        maps = self.run(
            f"{python} -c 'import domlock; domlock.open(); print(open(\"/proc/self/maps\").read())'"
        )
        [library] = {line.split()[-1] for line in maps.splitlines() if "libdomlock" in line}
        return library

    def uses_extension(self, python):
        return self.run(
            f"{python} -c 'import domlock\n"
            'with domlock.open().acquire("a.org") as permit: print(type(permit._claim))\''
        ) == "<class '_domlock.QuickClaim'>\n"

    def attempt(self, script):
        return attempt(*self.enter(), "sh", "-ec", script)
