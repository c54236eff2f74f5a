# SPDX-License-Identifier: MIT
"""Runs every fenced example in *.md and docs/*.md.

A page's blocks run in order, in one scratch directory and on one scratch table.

    c              a whole program, compiled and run
    sh             run by `sh -e`, with domlockctl on PATH; curl and wget fetch nothing
    rules, json    must load
    python, java   left to the bindings' tests
    text, console  not run

Marks may follow the language:

    file=NAME       also save the block, for later ones to use
    tested-by=PATH  do not run it: that file covers it
    from=PATH       do not run it: its lines must be in that file
"""

import json
import os
import re

import manual
import pytest
from programs import run, words

NOT_RUN = {"python", "java", "text", "console"}
REACHES_OUTSIDE = re.compile(r"\bsudo\b|DOMLOCK_TABLE=|--table\b|\bdomlockctl +-t")


class Reader:
    """Follows a page as a user would."""

    def __init__(self, build, directory):
        self.build = build
        self.directory = directory
        stand_ins = directory / ".bin"
        stand_ins.mkdir()
        for name in ("curl", "wget"):
            (stand_ins / name).write_text("#!/bin/sh\n")
            (stand_ins / name).chmod(0o755)
        path = f"{stand_ins}:{build / 'tools'}:{os.environ['PATH']}"
        self.environment = {**os.environ, "PATH": path}

    def run(self, *command):
        return run(*command, cwd=self.directory, env=self.environment)

    def follow(self, block):
        assert set(block.marks) <= {"file", "tested-by", "from"}, "unknown mark"
        if "file" in block.marks:
            (self.directory / block.marks["file"]).write_text(block.text)
        if "tested-by" in block.marks:
            assert (manual.SOURCE / block.marks["tested-by"]).is_file(), "no such test"
        elif "from" in block.marks:
            original = (manual.SOURCE / block.marks["from"]).read_text()
            assert lines(block.text) <= lines(original), "the excerpt differs from its file"
        elif block.language not in NOT_RUN:
            runners = {"c": self.c, "sh": self.sh, "rules": self.rules, "json": json.loads}
            assert block.language in runners, "the block needs a known language, or a mark"
            runners[block.language](block.text)

    def c(self, text):
        libraries = self.build / ".libs"
        (self.directory / ".example.c").write_text(text)
        self.run(
            *words("CC", "cc"), *words("CFLAGS"), "-Wall", "-Wextra", "-Werror", "-pthread",
            f"-I{manual.SOURCE / 'include'}", ".example.c", "-o", ".example", *words("LDFLAGS"),
            f"-L{libraries}", f"-Wl,-rpath,{libraries}", "-ldomlock",
        )
        self.run("./.example")

    def sh(self, text):
        assert not REACHES_OUTSIDE.search(text), "this would touch the real system"
        self.run("sh", "-exc", text)

    def rules(self, text):
        command = ("domlockctl", "-t", os.environ["DOMLOCK_TABLE"] + ".rules")
        (self.directory / ".example.rules").write_text(text)
        self.run(*command, "create", "--keys", "100", "--rules", ".example.rules")
        self.run(*command, "remove")


def lines(text):
    return {line.strip() for line in text.splitlines()} - {""}


def follow(page, build, directory):
    reader = Reader(build, directory)
    for block in manual.blocks(page):
        try:
            reader.follow(block)
        except (AssertionError, OSError, ValueError) as error:
            pytest.fail(f"{block.place}: {error}", pytrace=False)


@pytest.mark.parametrize(
    "page", [page for page in manual.pages() if any(manual.blocks(page))], ids=lambda p: p.name
)
def test_examples_work(page, build, table, tmp_path):
    follow(page, build, tmp_path)


@pytest.mark.parametrize(
    "info, text, complaint",
    [
        ("c", "int main(void) { return 3; }", "gave 3"),
        ("c", "domlock_close(dl);", "error"),
        ("sh", "false\ntrue", "gave 1"),
        ("sh", "domlockctl -t real status", "real system"),
        ("rules", "example.com limit=many", "many"),
        ("json", "{", "Expecting"),
        ("", "ls", "known language"),
        ("sh tested-by=nothing", "ls", "no such test"),
        ("c from=include/domlock.h", "int domlock_nothing(void);", "differs"),
    ],
)
def test_a_broken_example_is_caught(info, text, complaint, build, table, tmp_path):
    page = tmp_path / "page.md"
    page.write_text(f"# Title\n```{info}\n{text}\n```\n")
    with pytest.raises(pytest.fail.Exception, match=f"(?s)page.md:2: .*{complaint}"):
        follow(page, build, tmp_path)


def prose(page):
    return manual.FENCED.sub("", page.read_text(encoding="utf-8"))


def links(page):
    """Each link within the source tree, as a file and an anchor that may be empty."""
    for path, anchor in re.findall(r"\]\(([^):#]*)#?([^):]*)\)", prose(page)):
        yield (page.parent / path).resolve() if path else page, anchor


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_links_between_pages_lead_somewhere():
    broken = [
        f"{page.name}: {target.name}#{anchor}"
        for page in [*manual.pages(), manual.SOURCE / "examples/README.md"]
        for target, anchor in links(page)
        if not target.exists() or anchor and anchor not in anchors(target)
    ]
    assert broken == []


def test_readme_leads_to_every_page():
    readme = manual.SOURCE / "README.md"
    assert set(manual.pages()) - {target for target, _ in links(readme)} == {readme}
