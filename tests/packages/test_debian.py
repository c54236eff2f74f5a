# SPDX-License-Identifier: MIT
"""The Debian packages, as they are built and as dpkg installs them."""

import manual
import pytest
from programs import run


def test_lintian_has_no_error_or_warning(debs):
    [changes] = debs.glob("*.changes")
    run("lintian", "--allow-root", "--fail-on", "error,warning", changes)


def test_packages_have_this_version(debs, version):
    found = {run("dpkg-deb", "--field", deb, "Version").strip() for deb in debs.glob("*.deb")}
    assert found == {version}


@pytest.mark.parametrize("static", ["", "--static"], ids=["shared", "static"])
def test_manuals_program_builds_and_runs(static, debian, source):
    blocks = manual.blocks(source / "docs/install.md")
    [example] = [block for block in blocks if block.language == "c"]
    (debian.path / "tmp/fetch.c").write_text(example.text)
    debian.run(f"cd /tmp; cc {static} fetch.c $(pkg-config {static} --cflags --libs domlock)")
    assert debian.run("/tmp/a.out") == "fetch it here\n"


def test_zookeeper_library_links(debian):
    (debian.path / "tmp/zk.c").write_text(
        "#include <domlock-zk.h>\nint main(void) { domlock_zk_close(0); }\n"
    )
    debian.run("cd /tmp; cc zk.c $(pkg-config --cflags --libs domlock-zk); ./a.out")


@pytest.mark.parametrize("command, complaint", [
    ("top", "terminal"),
    ("run --zookeeper '' example.com -- true", "ZooKeeper"),
])
def test_tool_finds_its_helpers(command, complaint, debian):
    status, output = debian.attempt(f"domlockctl create; domlockctl {command}")
    assert status != 0 and complaint in output, output


def test_python_binding_uses_the_systems_library(debian):
    assert debian.loaded_library("python3") in debian.run("dpkg --listfiles libdomlock0").split()


def test_python_binding_has_its_extension(debian):
    assert debian.uses_extension("python3")
