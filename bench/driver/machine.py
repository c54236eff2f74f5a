# SPDX-License-Identifier: MIT
"""The hardware and the versions that a run's figures belong to."""

from __future__ import annotations

import ctypes
import importlib.metadata
import os
import platform
import re
import shlex
import subprocess
from contextlib import suppress
from pathlib import Path

from .results import Skipped
from .rig import Rig, zookeeper_support


def found_in(path: Path | str, pattern: str) -> str:
    """The pattern's first group, or "" if the file or the match is missing."""
    try:
        match = re.search(pattern, Path(path).read_text(errors="replace"), re.MULTILINE)
    except OSError:
        return ""
    return match[1] if match else ""


def memory_gib(field: str) -> float:
    return int(found_in("/proc/meminfo", rf"^{field}: +(\d+) kB") or 0) / 2**20


def hardware() -> dict[str, str]:
    virtual = found_in("/proc/cpuinfo", r"^flags.* (hypervisor)")
    return {
        "CPU": found_in("/proc/cpuinfo", r"^model name\s*: (.*)") or platform.machine(),
        "virtual CPUs" if virtual else "CPUs": str(len(os.sched_getaffinity(0))),
        "L3 cache": found_in("/sys/devices/system/cpu/cpu0/cache/index3/size", "(.+)") or "unknown",
        "memory": f"{memory_gib('MemTotal'):.0f} GiB",
        "huge pages": found_in("/sys/kernel/mm/transparent_hugepage/enabled", r"\[(\w+)") or "none",
        "load before the run": f"{os.getloadavg()[0]:.2f}",
    }


def version_in(text: str) -> str:
    match = re.search(r"\d+(\.\d+)+", text)
    return match[0] if match else ""


def version_of(*command: str) -> str:
    try:
        return version_in(subprocess.run(command, capture_output=True, text=True).stdout)
    except OSError:
        return ""


def version_of_library(path: Path) -> str:
    version = ctypes.CDLL(str(path)).domlock_version
    version.restype = ctypes.c_char_p
    return str(version().decode())


def versions(rig: Rig) -> dict[str, str]:
    """Of what is installed."""
    compiler, flags = (
        found_in(rig.build / "Makefile", f"^{name} = (.*)") for name in ("CC", "CFLAGS"))
    jars = zookeeper_support().JARS
    found = {
        "domlock": version_of(str(rig.domlockctl), "--version"),
        "Linux": version_in(platform.release()),
        "libc": " ".join(platform.libc_ver()).strip(),
        "compiler": f"{compiler} {version_of(*shlex.split(compiler), '--version')} {flags}",
        "Redis": version_of("redis-server", "--version"),
        "hiredis": version_of("pkg-config", "--modversion", "hiredis"),
        "Java": version_of("java", "--version"),
        "Python": platform.python_version(),
    }
    for name, jar in (("ZooKeeper", "zookeeper"), ("Curator", "curator-recipes")):
        found[name] = version_in(" ".join(path.name for path in jars.glob(f"{jar}-[0-9]*.jar")))
    for name in "Scrapy", "httpx", "requests", "mitmproxy":
        with suppress(importlib.metadata.PackageNotFoundError):
            found[name] = importlib.metadata.version(name)
    found["wget"] = version_of("wget", "--version")
    with suppress(Skipped):
        found["PyrateLimiter"] = rig.pyrate_limiter.version
    with suppress(Skipped, OSError):
        found["the release"] = version_of_library(rig.release)
    return {name: version for name, version in found.items() if version}
