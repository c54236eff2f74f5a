# SPDX-License-Identifier: MIT
"""Gives the wheel its extension, tag and licences. `make wheel` runs this on a copy."""

import glob
import os
import re
import subprocess
from typing import Any

from setuptools import Distribution, Extension, setup
from setuptools.command.build_ext import build_ext

EXTENSIONS = glob.glob("*.abi3.so")  # none if Python's headers are missing
BINARIES = "domlock/libdomlock.so.0", "domlockctl", "domlockctl-top", *EXTENSIONS
PART_OF_GLIBC = re.compile(r"(lib(c|dl|m|pthread|rt)|ld-linux.*|ld64)\.so\.\d")


def system_tag() -> str:
    """manylinux promises that some version of glibc is enough (PEP 600). linux promises nothing."""
    listing = subprocess.check_output(
        ["readelf", "--wide", "--dynamic", "--version-info", *BINARIES],
        env=dict(os.environ, LC_ALL="C"), text=True)
    libraries = re.findall(r"\(NEEDED\).*\[(.*)\]", listing)
    versions = re.findall(r"Name: GLIBC_(\S+)", listing)
    if not (versions and all(version.startswith("2.") for version in versions)
            and all(map(PART_OF_GLIBC.fullmatch, libraries))):
        return "linux"
    return f"manylinux_2_{max(int(version.split('.')[1]) for version in versions)}"


class BinaryDistribution(Distribution):
    def has_ext_modules(self) -> bool:
        return True


class CopyExtension(build_ext):
    """make has built it already."""

    def build_extension(self, ext: Extension) -> None:
        self.mkpath(self.build_lib)
        self.copy_file(f"{ext.name}.abi3.so", self.build_lib)


# Its module depends on the version of setuptools.
commands: Any = Distribution()
bdist_wheel: Any = commands.get_command_class("bdist_wheel")


class Wheel(bdist_wheel):  # type: ignore[misc]
    def run(self) -> None:
        # Not in setup.cfg, where an older setuptools silently lets pyproject.toml override it.
        self.distribution.metadata.license_files = ["LICENSE", *sorted(glob.glob("bundled/*"))]
        super().run()

    def get_tag(self) -> tuple[str, str, str]:
        """ctypes loads the library in any Python. The extension keeps to the stable ABI of 3.9."""
        _, _, platform = super().get_tag()
        python, abi = ("cp39", "abi3") if EXTENSIONS else ("py3", "none")
        return python, abi, platform.replace("linux", system_tag(), 1)


setup(distclass=BinaryDistribution, cmdclass={"bdist_wheel": Wheel, "build_ext": CopyExtension},
      ext_modules=[Extension(file.partition(".")[0], [], py_limited_api=True)
                   for file in EXTENSIONS])
