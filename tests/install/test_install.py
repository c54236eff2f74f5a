# SPDX-License-Identifier: MIT
"""Installs as a user would, from the tarball and from a clone, and builds against the result."""

import os
import shlex
from dataclasses import dataclass
from pathlib import Path

import manual
import pytest
from header import prototypes
from programs import attempt, need, run, words

# Unoptimised and without the optional parts, to be quick. `make distcheck` installs those.
QUICKLY = ["CFLAGS=-O0", "--disable-dependency-tracking", "--disable-option-checking",
           "--disable-java", "--disable-python", "--disable-zookeeper"]
OUTER_BUILD = {"MAKEFLAGS", "MFLAGS", "MAKELEVEL", "CFLAGS", "LDFLAGS", "DESTDIR"}
ENVIRONMENT = {name: value for name, value in os.environ.items() if name not in OUTER_BUILD}
ENVIRONMENT["CONFIG_SHELL"] = "/bin/sh"  # libtool starts sooner there than in bash

SYSTEM_LIST = Path("/usr/share/publicsuffix/public_suffix_list.dat")
OWN_SUFFIX = "own.example"  # a public suffix only in the list that the tarball's build is given


@dataclass
class Installed:
    tree: Path
    build: Path
    prefix: Path

    def make(self, *arguments):
        run("make", "-j2", *arguments, cwd=self.build, env=ENVIRONMENT)


def unpack_tarball(build, scratch):
    name = f"domlock-test-{os.getpid()}"  # so as not to overwrite a real tarball
    tarball = build / f"{name}.tar.gz"
    try:
        run("make", "dist", f"distdir={name}", cwd=build, env=ENVIRONMENT)
        run("tar", "-xf", tarball, cwd=scratch)
    finally:
        tarball.unlink(missing_ok=True)
    return scratch / name


def clone(source, scratch):
    need("git", "autoreconf")
    if attempt("git", "rev-parse", "--show-toplevel", cwd=source) != (0, f"{source}\n"):
        pytest.skip("the sources are not a git repository of this user's")
    run("git", "clone", source, "domlock", cwd=scratch)
    return scratch / "domlock"


def write_own_list(path):
    start = b"// ===BEGIN ICANN DOMAINS===\n"
    path.write_bytes(SYSTEM_LIST.read_bytes().replace(start, start + f"{OWN_SUFFIX}\n".encode()))


def readmes_commands(source, options):
    """The README's way to install, less what needs root."""
    (text,) = [b.text for b in manual.blocks(source / "README.md") if "make install" in b.text]
    text = text.replace(" && sudo ldconfig", "").replace("sudo ", "")
    return text.replace("/configure", f"/configure {shlex.join(options)}")


@pytest.fixture(scope="module", params=["tarball", "clone"])
def installed(request, source, build, tmp_path_factory):
    if build.parts[-2:] == ("_build", "sub"):
        pytest.skip("make distcheck is installing the tarball already")
    if "-fsanitize" in os.environ.get("CFLAGS", ""):
        pytest.skip("it would build a copy without the sanitizers")
    scratch = tmp_path_factory.mktemp(request.param)
    prefix = scratch / "prefix"
    options = [f"--prefix={prefix}", f"--libdir={prefix}/lib", *QUICKLY]
    if request.param == "clone":
        tree = clone(source, scratch)
        commands = readmes_commands(source, options)
        run("sh", "-ec", commands, cwd=tree, env={**ENVIRONMENT, "MAKEFLAGS": "-j2"})
        return Installed(tree, tree / "build", prefix)
    tree = unpack_tarball(build, scratch)
    if SYSTEM_LIST.exists():
        write_own_list(tree / "own-list.dat")
        options.append(f"--with-suffix-list={tree}/own-list.dat")
    run("./configure", *options, cwd=tree, env=ENVIRONMENT)  # in place, as is usual for one
    result = Installed(tree, tree, prefix)
    result.make("install")
    return result


def files(directory):
    return {path.relative_to(directory) for path in directory.rglob("*") if not path.is_dir()}


@pytest.fixture
def environment(installed, table, tmp_path):
    """For building the manual's example.c, which it writes."""
    blocks = manual.blocks(installed.tree / "docs/install.md")
    (tmp_path / "example.c").write_text(next(b.text for b in blocks if b.language == "c"))
    return {**ENVIRONMENT, "DOMLOCK_TABLE": str(table),
            "PKG_CONFIG_PATH": str(installed.prefix / "lib/pkgconfig")}


@pytest.mark.parametrize("linkage", ["shared", "static"])
def test_manuals_example_builds_with_pkg_config_and_runs(
        linkage, installed, environment, table, tmp_path):
    libraries = installed.prefix / "lib"
    static = ["--static"] if linkage == "static" else []
    flags = run("pkg-config", *static, "--cflags", "--libs", "domlock", env=environment).split()

    run(*words("CC", "cc"), *static, "example.c", *flags, "-o", "example", cwd=tmp_path)
    run("./example", cwd=tmp_path, env={**environment, "LD_LIBRARY_PATH": str(libraries)})

    assert ("libdomlock.so" in run("readelf", "-d", tmp_path / "example")) == (not static)
    assert table.is_file()


@pytest.mark.parametrize("tool, project", [("cmake", "CMakeLists.txt"), ("meson", "meson.build")])
@pytest.mark.parametrize("installed", ["tarball"], indirect=True)
def test_manuals_project_builds_and_runs(tool, project, installed, environment, table, tmp_path):
    need(tool)
    blocks = list(manual.blocks(installed.tree / "docs/install.md"))
    (text,) = [b.text for b in blocks if b.marks.get("file") == project]
    (commands,) = [b.text for b in blocks if b.text.startswith(f"{tool} ")]
    (tmp_path / project).write_text(text)

    run("sh", "-ec", commands, cwd=tmp_path, env=environment)

    assert run("build/example", cwd=tmp_path, env=environment) == "fetch it here\n"
    assert f"=> {installed.prefix}/lib/libdomlock.so" in run("ldd", tmp_path / "build/example")
    assert table.is_file()


@pytest.fixture
def no_system_list():
    """The start of a command that is to run with the system's suffix list out of sight."""
    need("unshare", "mount")
    if not SYSTEM_LIST.exists():
        pytest.skip(f"{SYSTEM_LIST} is missing")
    start = ("env", "-u", "DOMLOCK_SUFFIX_LIST", "unshare", "--map-root-user", "--mount",
             "sh", "-c", f'mount -t tmpfs none {SYSTEM_LIST.parent} && exec "$@"', "sh")
    if attempt(*start, "true")[0] != 0:
        pytest.skip("mount namespaces are refused here")
    return start


@pytest.mark.parametrize("installed", ["tarball"], indirect=True)
def test_built_in_suffix_list_needs_no_file(installed, no_system_list, table):
    command = (*no_system_list, installed.prefix / "bin/domlockctl")
    own_list = installed.tree / "own-list.dat"
    own_list.unlink()
    try:
        run(*command, "create", "--keys", "100")
    finally:
        write_own_list(own_list)  # configure runs again in another test
    assert run(*command, "key", f"www.site.{OWN_SUFFIX}") == f"site.{OWN_SUFFIX}\n"


def test_other_builds_need_a_file_and_say_how_to_name_one(build, no_system_list, table, tmp_path):
    if "SUFFIX_LIST_CPPFLAGS = -D" in (build / "Makefile").read_text():
        pytest.skip("this build has a list of its own")
    create = (build / "tools/domlockctl", "create", "--keys", "100")
    status, output = attempt(*no_system_list, *create)
    assert status != 0 and "DOMLOCK_SUFFIX_LIST" in output and not table.exists()

    write_own_list(tmp_path / "list")
    run(*no_system_list, "env", f"DOMLOCK_SUFFIX_LIST={tmp_path}/list", *create)
    assert table.is_file()


def test_static_library_takes_no_names_but_the_headers(installed):
    listing = run("nm", "--extern-only", "--defined-only", "--portability",
                  installed.prefix / "lib/libdomlock.a")
    names = {line.split()[0] for line in listing.splitlines() if not line.endswith(":")}
    assert names == set(prototypes(installed.prefix / "include/domlock.h"))


def test_installed_command_runs(installed, table):
    output = run(installed.prefix / "bin/domlockctl", "run", "example.com", "--", "echo", "held")
    assert output == "held\n"


def test_news_is_installed(installed):
    news = installed.prefix / "share/doc/domlock/NEWS"
    assert news.read_text() == (installed.tree / "NEWS").read_text()


def test_each_calls_name_finds_its_man_page(installed):
    for name in prototypes(installed.prefix / "include/domlock.h"):
        page = installed.prefix / f"share/man/man3/{name}.3"
        assert f"\n.Nm {name}" in page.read_text()


def test_destdir_gets_everything_and_uninstall_leaves_nothing(installed, tmp_path):
    below_prefix = files(installed.prefix)

    installed.make("install", f"DESTDIR={tmp_path}")
    assert files(tmp_path) == {installed.prefix.relative_to("/") / path for path in below_prefix}

    installed.make("uninstall", f"DESTDIR={tmp_path}")
    assert files(tmp_path) == set()
    assert files(installed.prefix) == below_prefix


def without_apt(directory):
    """A PATH with every program but apt-get, so that bootstrap installs nothing."""
    for place in os.get_exec_path():
        for program in Path(place).glob("*"):
            if program.name != "apt-get" and not (directory / program.name).is_symlink():
                (directory / program.name).symlink_to(program.absolute())
    return str(directory)


def test_bootstrap_works_afterwards_and_keeps_the_users_options(installed, tmp_path):
    need("autoreconf")
    output = run("./bootstrap", "bench", "--help", cwd=installed.tree,
                 env={**ENVIRONMENT, "PATH": without_apt(tmp_path)})
    assert "usage:" in output
    assert f"--prefix={installed.prefix}" in run("./config.status", "--config", cwd=installed.build)


@pytest.mark.parametrize("installed", ["tarball"], indirect=True)
def test_compat_says_that_it_skips_without_history_and_fails_if_it_may_not(installed):
    for may_skip, expected in ("yes", 0), ("no", 2):
        status, output = attempt("make", "compat", f"COMPAT_MAY_SKIP={may_skip}",
                                 cwd=installed.build, env=ENVIRONMENT)
        assert status == expected and "compat: skipped" in output
