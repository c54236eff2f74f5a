# SPDX-License-Identifier: MIT
"""bench/saving.py prints a row for each size, and leaves no file."""

import subprocess
import sys


def test_it_prints_a_row_for_each_size(source, tmp_path):
    printed = subprocess.check_output(
        [sys.executable, source / "bench/saving.py", "--keys", "10", "2000", "--rounds", "2"],
        cwd=tmp_path, text=True)
    assert [row.split()[1] for row in printed.splitlines()[2:]] == ["10", "2,000"]
    assert not list(tmp_path.iterdir())
