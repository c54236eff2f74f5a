"""The testing page cites cases by name, so a renamed or deleted case must fail here."""

import re
from pathlib import Path

TESTS = Path(__file__).resolve().parents[1]


def guarantee_rows():
    page = (TESTS.parent / "docs/testing.md").read_text()
    return re.findall(r"^\| (G\d+) .*?\|(.*)\|$", page, re.MULTILINE)


def test_page_has_every_guarantee():
    design = (TESTS.parent / "docs/design.md").read_text()
    stated = re.findall(r"^\| \*\*(G\d+) ", design, re.MULTILINE)
    assert stated[:10] == [f"G{n}" for n in range(1, 11)]
    assert [name for name, _ in guarantee_rows()] == stated


def test_every_cited_case_is_in_the_program_named_before_it():
    cited = [name for _, row in guarantee_rows() for name in re.findall(r"`(\w+)`", row)]
    assert cited
    for name in cited:
        if name.startswith("test_"):
            (program,) = TESTS.glob(f"**/{name}.c")
            cases = re.findall(r"^TEST\w*\((\w+)", program.read_text(), re.MULTILINE)
        else:
            assert name in cases
