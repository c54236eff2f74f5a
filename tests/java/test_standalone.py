# SPDX-License-Identifier: MIT
"""The standalone jar: what it carries, and which libdomlock a JVM ends up with."""

import os
import re
import zipfile
from pathlib import Path

import pytest
from programs import attempt, run, words

UNPACKED = r".*/domlock-jni\d+/libdomlock\.so\.0 \(deleted\)"


@pytest.fixture
def standalone(build, version):
    return build / f"bindings/java/domlock-{version}-standalone.jar"


@pytest.fixture
def plain(build):
    return build / "bindings/java/domlock.jar"


@pytest.fixture
def java(build, table, tmp_path):
    """Runs on a system that has a libdomlock too, and checks that no file is left."""
    scratch = tmp_path / "a scratch: folder"
    scratch.mkdir()

    def start(*arguments, jars=(), status=0, **environment):
        ended, output = attempt(
            Path(os.environ["JDK"], "bin/java"), "--enable-native-access=ALL-UNNAMED",
            f"-Djava.io.tmpdir={scratch}",
            "-cp", ":".join(map(str, [*jars, build / "tests/java/out"])), *arguments,
            env={**os.environ, "LD_LIBRARY_PATH": str(build / ".libs"), **environment},
        )
        assert ended == status, output
        assert list(scratch.iterdir()) == []
        return output.splitlines()

    return start


def test_its_libraries_need_only_the_c_library(standalone, tmp_path):
    with zipfile.ZipFile(standalone) as jar:
        libraries = [jar.extract(name, tmp_path) for name in jar.namelist() if ".so" in name]
    needed = re.findall(r"NEEDED.*\[(.*)\]", run("readelf", "--dynamic", *libraries))
    assert len(libraries) == 2
    assert {name for name in needed if not name.startswith("ld-")} == {
        "libc.so.6", "libdomlock.so.0"
    }


def test_it_carries_the_licences(standalone, source, build):
    inside = zipfile.Path(standalone, "META-INF/")
    assert (inside / "LICENSE").read_bytes() == (source / "LICENSE").read_bytes()
    carried, wanted = (
        {file.name: file.read_bytes() for file in folder.iterdir()}
        for folder in (inside / "licenses", build / "bindings/bundle/licenses")
    )
    assert carried == wanted and {"NOTICE", "LGPL-3"} <= set(carried)


def test_its_library_wins_and_is_loaded_once_for_all_class_loaders(java, standalone, plain):
    *answers, library = java("Loaders", standalone, standalone, plain)
    assert answers == ["granted", "refused", "refused"]
    assert re.fullmatch(UNPACKED, library)


def test_a_library_that_was_loaded_before_is_kept(java, standalone, plain, build):
    library = (build / ".libs/libdomlock.so").resolve()
    assert java("Loaders", plain, standalone) == ["granted", "refused", str(library)]


def test_one_that_was_loaded_before_and_is_too_old_is_blamed(java, standalone, tmp_path):
    (tmp_path / "old.c").write_text("void domlock_open(void) {}\n")
    (tmp_path / "old.map").write_text("DOMLOCK_1 { domlock_open; };\n")
    run(*words("CC", "cc"), "-shared", "-Wl,-soname,libdomlock.so.0,--version-script=old.map",
        "old.c", "-o", "old.so", cwd=tmp_path)
    output = java("Loaders", standalone, status=1, LD_PRELOAD=str(tmp_path / "old.so"))
    assert "already loaded an older libdomlock" in "\n".join(output)


def test_the_first_jar_on_a_class_path_decides(java, standalone, plain, build):
    def uses_the_systems(*jars):
        output = java("Holder", "example.com", "held", jars=jars, LD_DEBUG="libs")
        return f"calling init: {build}/.libs/libdomlock.so.0" in "\n".join(output)

    assert uses_the_systems(plain, standalone)
    assert not uses_the_systems(standalone, plain)


def test_it_is_a_module(java, standalone):
    module = ["-p", standalone, "--add-modules=domlock", "--enable-native-access=domlock"]
    assert java(*module, "Holder", "example.com", "held", LD_LIBRARY_PATH="") == ["held"]
