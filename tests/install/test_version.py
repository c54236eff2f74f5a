# SPDX-License-Identifier: MIT
"""The places that state the version by hand agree with configure.ac."""

import re

import pytest

PLACES = {
    "NEWS": r"\Adomlock (\S+)",
    "bindings/python/domlock/__init__.py": r'^__version__ = "(.*)"',
    "debian/changelog": r"\Adomlock \((.*)\)",
    "docs/java.md": r"(?:domlock[-:]|<version>)(\d[\d.]*\d)",
    "docs/man/domlock_explain.3": r"^\.Qq ([\d.]+) ",
    "docs/python.md": r"domlock-(\S+)-py3",
    "include/domlock.h": r'version, such as "(.*)"',
}


@pytest.mark.parametrize("place", PLACES)
def test_it_states_this_version(place, source, version):
    assert set(re.findall(PLACES[place], (source / place).read_text(), re.MULTILINE)) == {version}
