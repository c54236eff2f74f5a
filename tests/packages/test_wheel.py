# SPDX-License-Identifier: MIT
"""The wheel that works alone, as the newest setuptools builds it from the sdist."""

import json
import re

import pytest

PYTHON = "/venv/bin/python"


def metadata(root, expression):
    """Evaluates an expression about `package`, the installed distribution."""
    return json.loads(root.run(
        f"{PYTHON} -c 'import importlib.metadata, json, domlock; "
        f"package = importlib.metadata.distribution(\"domlock\"); print(json.dumps({expression}))'"
    ))


def test_building_warns_of_nothing_deprecated(wheel_build):
    assert "adding 'domlock/libdomlock.so.0'" in wheel_build.log
    assert not re.findall(r".*Deprecat.*", wheel_build.log)


def test_its_name_promises_the_stable_abi_and_the_glibc_that_it_needs(wheel_build, wheel, version):
    name = re.fullmatch(rf"domlock-{version}-cp39-abi3-manylinux_2_(\d+)_\w+\.whl",
                        wheel_build.file.name)
    needed = re.findall(r"\(GLIBC_2\.(\d+)", "".join(
        wheel.run(f"ldd -v {binary} | sed '/^\\t\\/lib.*:$/,$d'")
        for binary in ("/venv/bin/domlockctl", "/venv/libexec/domlock/domlockctl-top",
                       wheel.loaded_library(PYTHON))))
    assert int(name[1]) == max(map(int, needed))


@pytest.mark.parametrize("system", ["wheel", "git"])
def test_it_states_its_version_and_extras_and_carries_the_licences(system, request, version):
    root = request.getfixturevalue(system)
    assert metadata(root, "[domlock.__version__, package.version]") == [version, version]
    assert set(metadata(root, 'package.metadata.get_all("Provides-Extra")')) == {
        "aiohttp", "httpx", "proxy", "requests", "scrapy"}
    names = metadata(root, "[file.name for file in package.files]")
    assert {"LICENSE", "NOTICE", "LGPL-3", "libidn2-dev.copyright", "py.typed"} <= set(names)


@pytest.mark.parametrize("system", ["wheel", "git"])
def test_its_extension_takes_a_free_permit(system, request):
    assert request.getfixturevalue(system).uses_extension(PYTHON)


def test_its_licence_is_an_expression(wheel):
    expression = metadata(wheel, 'package.metadata["License-Expression"]')
    assert {"MIT", "LGPL-3.0-or-later", "MPL-2.0"} <= set(expression.split(" AND "))


def test_its_library_is_used_unless_the_variable_names_another(wheel):
    own = wheel.loaded_library(PYTHON)
    assert own.endswith("/site-packages/domlock/libdomlock.so.0")
    wheel.run(f"cp {own} /tmp/libdomlock-other.so")
    other = wheel.loaded_library(f"DOMLOCK_LIBRARY=/tmp/libdomlock-other.so {PYTHON}")
    assert other == "/tmp/libdomlock-other.so"


def test_its_tool_finds_top(wheel):
    status, output = wheel.attempt("/venv/bin/domlockctl create; /venv/bin/domlockctl top")
    assert status != 0 and "terminal" in output, output


def test_its_tool_says_that_it_lacks_zookeeper(wheel):
    status, output = wheel.attempt("/venv/bin/domlockctl run --zookeeper 127.0.0.1:1 a.org -- true")
    assert status != 0 and "this optional part" in output, output
