# SPDX-License-Identifier: MIT
"""Follows docs/start.md with the real clients, a loopback site and a scratch /etc.

A `text` block is what the commands before it print, but for the table's size. No service manager is
started: tests/packages has the units under a real one.
"""

import os
import re
import subprocess
import sys

import manual
import pytest
from helpers import PATIENCE
from proxy_helpers import needs
from site_server import SiteServer

import domlock

pytestmark = [
    needs("bash", "curl", "wget"),
    pytest.mark.skipif("asan" in os.environ.get("LD_PRELOAD", ""),
                       reason="ASan's library breaks other programs"),
]

STAND_INS = {
    "python3": f'exec "{sys.executable}" "$@"',
    "scrapy": 'exec python3 -m scrapy "$@"',
    "sudo": 'exec "$@"',
    "groupadd": "",
    "usermod": "",
    "systemctl": r"""
        case $* in
        "enable --now domlock") setting='ExecStart\(Post\)\?' ;;
        "reload domlock") setting=ExecReload ;;
        *) exit 1 ;;
        esac
        sed -n "s|/etc/|etc/|g; s|/var/lib/domlock/||g; s|--group domlock||; s/^$setting=//p" \
            etc/systemd/system/domlock.service | sh -e""",
}


@pytest.fixture
def shell(source, build, table, tmp_path):
    """Runs commands in a folder that stands for both the source tree and the root."""
    (tmp_path / "examples").symlink_to(source / "examples")
    (tmp_path / "etc/systemd/system").mkdir(parents=True)
    (tmp_path / "bin").mkdir()
    for name, script in STAND_INS.items():
        (tmp_path / "bin" / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / "bin" / name).chmod(0o755)
    environment = {name: value for name, value in os.environ.items()
                   if not re.match(r"(?i).*_proxy$|XDG_|WGETRC|CURL_HOME", name)}
    environment.update(HOME=str(tmp_path), PATH=f"{tmp_path}/bin:{build}/tools:{os.defpath}")

    def run(commands):
        result = subprocess.run(["sh", "-ec", commands], cwd=tmp_path, env=environment, text=True,
                                stdin=subprocess.DEVNULL, capture_output=True, timeout=PATIENCE)
        assert result.returncode == 0, commands + result.stderr
        return result.stdout

    return run


def words(text):
    """Leaves out a key's rest, which status shows only within a second of the last request."""
    return [re.sub(r"[\d.]+ MiB", "N MiB", line).split() for line in text.strip().splitlines()
            if not re.fullmatch(r"rest +\S+ left", line)]


def test_each_step_prints_what_the_page_shows(shell, source, table, tmp_path):
    for module in "protego", "requests", "scrapy":
        pytest.importorskip(module)
    with SiteServer() as server:
        printed = ""
        for block in manual.blocks(source / "docs/start.md"):
            text = (block.text.replace("https://example.com", f"http://{server.address}")
                    .replace("example.com", "127.0.0.1").replace("/etc/", "etc/")
                    .replace("/dev/shm/domlock.default", str(table)))
            if block.language == "text":
                assert words(printed) == words(text), block.place
            elif "file" in block.marks:
                (tmp_path / block.marks["file"]).write_text(text)
            elif block.marks.get("tested-by") == "tests/python/test_start.py":
                printed = shell(text)

    with domlock.open(existing=True) as opened:
        grants = {counts.label: counts.grants for counts in opened.labels() if counts.grants}
        assert opened.describe("127.0.0.1").interval == 10
    assert set(grants) == {"scrapy bulk", "feeds", "nightly", "wget"}
    assert sum(grants.values()) == len(server.requests())
