# SPDX-License-Identifier: MIT
"""Gives each test each release, as build-release.sh left it."""

import os
from dataclasses import dataclass
from pathlib import Path

import pytest


@dataclass
class Release:
    upgraded: Path
    domlockctl: Path
    library: Path


@pytest.fixture(scope="session", params=os.environ["DOMLOCK_RELEASES"].split())
def release(request, build):
    top = (build / "compat" / request.param).resolve()
    return Release(top / "upgraded", top / "released/domlockctl", top / "released/libdomlock.so.0")


@pytest.fixture(scope="session")
def todays_library(build):
    return (build / ".libs/libdomlock.so.0").resolve(strict=True)
