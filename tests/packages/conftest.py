# SPDX-License-Identifier: MIT
"""Builds each package, and installs it in a system of its own."""

import os
import shutil
import tempfile
from pathlib import Path
from types import SimpleNamespace

import pytest
from programs import run
from roots import PATH, Root

TOOLS = {
    "bwrap": "bubblewrap",
    "git": "git",
    "lintian": "lintian",
    "micromamba": "micromamba",
    "mmdebstrap": "mmdebstrap",
    "systemd-nspawn": "systemd-container",
}
LIBRARIES = "libpsl|libidn2|libunistring|libjansson|libcsv"


@pytest.fixture(scope="session")
def work():
    if os.geteuid() != 0:
        pytest.exit("these tests need root, to install packages in systems of their own", 1)
    if missing := [package for tool, package in TOOLS.items() if not shutil.which(tool)]:
        pytest.exit(f"these tests need the packages: {' '.join(missing)}", 1)
    with tempfile.TemporaryDirectory(prefix="domlock-packages.") as directory:
        yield Path(directory)


@pytest.fixture(scope="session")
def unpacked(work, build, version):
    run("tar", "--extract", "--file", build / f"domlock-{version}.tar.gz", "--directory", work)
    return work / f"domlock-{version}"


@pytest.fixture(scope="session")
def builder(work, unpacked):
    """Has the Build-Depends, and what it takes to install from a git URL."""
    return Root.bootstrap(
        work / "builder", ["git", "publicsuffix", "python3-venv", "python3-wheel-whl"],
        '--customize-hook=APT_CONFIG="$MMDEBSTRAP_APT_CONFIG" apt-get --yes build-dep '
        f'-o DPkg::Chroot-Directory="$1" --build-profiles nocheck {unpacked}',
    )


@pytest.fixture(scope="session")
def debs(work, unpacked, builder):
    """The folder with all that dpkg-buildpackage made."""
    folder = work / "debs"
    shutil.copytree(unpacked, folder / "domlock")
    run(*builder.enter("--bind", folder, "/mnt", "--chdir", "/mnt/domlock"),
        "env", "DEB_BUILD_OPTIONS=nocheck noautodbgsym",
        "dpkg-buildpackage", "--no-sign", "--build-profiles=nocheck")
    shutil.rmtree(folder / "domlock")
    return folder


@pytest.fixture(scope="session")
def debian(work, debs):
    """Has every package but the service, which is in /root with the others."""
    packages = [deb for deb in debs.glob("*.deb") if not deb.name.startswith("domlock-service")]
    root = Root.bootstrap(
        work / "debian", [*packages, "gcc", "libc6-dev", "pkgconf", "systemd"],
        "--hook-dir=/usr/share/mmdebstrap/hooks/file-mirror-automount",
    )
    shutil.copytree(debs, root.path / "root", dirs_exist_ok=True)
    return root


@pytest.fixture(scope="session")
def bare(work):
    """Has Python, and what a JVM needs."""
    root = Root.bootstrap(work / "bare", ["python3-venv", "libstdc++6"])
    assert root.find(f"domlock|public_?suffix|{LIBRARIES}") == []
    return root


@pytest.fixture(scope="session")
def wheel_build(work, source):
    """From the sdist, with the setuptools that pip would fetch. The git URL gets Debian's."""
    run("micromamba", "create", "--yes", "--prefix", work / "newest", "--override-channels",
        "--channel", "conda-forge", "python", "pip", "python-build", "setuptools", "wheel")
    log = run(work / "newest/bin/python", "-m", "build", "--no-isolation", "--outdir", work, source,
              env={"PATH": PATH})
    [file] = work.glob("*.whl")
    return SimpleNamespace(file=file, log=log)


@pytest.fixture(scope="session")
def wheel(work, wheel_build, bare):
    root = bare.copy(work / "wheel")
    shutil.copy(wheel_build.file, root.path / "root")
    root.run("python3 -m venv /venv; /venv/bin/pip install --no-index /root/domlock-*.whl")
    return root


@pytest.fixture(scope="session")
def git(source, builder):
    """Has the latest commit, without any change since."""
    assert builder.find("domlock") == []
    run("git", "clone", "--bare", "--no-local", source, builder.path / "srv/domlock.git")
    builder.run("""
        python3 -m venv /venv
        /venv/bin/pip install --no-index --find-links /usr/share/python-wheels \
            git+file:///srv/domlock.git
        rm -r /srv/domlock.git
    """)
    return builder


@pytest.fixture(scope="session")
def jar(work, build, version, bare):
    """Debian's Java depends on libidn2, by way of printing, so this one is cut down."""
    root = bare.copy(work / "jar")
    opt, tools = root.path / "opt", Path(os.environ["JDK"], "bin")
    shutil.copy(build / f"bindings/java/domlock-{version}-standalone.jar", opt / "domlock.jar")
    run(tools / "javac", "-cp", opt / "domlock.jar", "-d", opt,
        Path(__file__).with_name("Hold.java"))
    modules = run(tools / "jdeps", "--print-module-deps", opt / "domlock.jar").strip()
    run(tools / "jlink", "--add-modules", modules, "--output", opt / "java")
    assert root.find(LIBRARIES) == []
    return root
