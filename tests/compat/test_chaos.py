# SPDX-License-Identifier: MIT
"""Members of a release and of today share one table while they are killed and stopped."""

import os
import re
import subprocess
from pathlib import Path

import pytest

KILLS = 1000
STORMS = 2  # one with room, and one short of it


# The test's own library makes the table, and audits it at the end.
@pytest.mark.parametrize("maker", ["release", "today"])
def test_both_share_a_table_made_by(maker, release, todays_library, build):
    own, other = release.library, todays_library
    if maker == "today":
        own, other = other, own
    done = subprocess.run(
        [build / "tests/proof/chaos/test_chaos"], stdout=subprocess.PIPE, text=True,
        env=dict(os.environ, LD_PRELOAD=own, CHAOS_OTHER_LIBRARY=other, CHAOS_KILLS=str(KILLS)))
    print(done.stdout)
    assert done.returncode == 0
    libraries = [Path(path) for path in re.findall(r"grants by (.*)", done.stdout)]
    assert libraries == [own, other] * STORMS
