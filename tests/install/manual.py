# SPDX-License-Identifier: MIT
"""Reads the fenced examples out of the manual."""

import re
import textwrap
from dataclasses import dataclass
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
FENCED = re.compile(
    r"^ *(?P<fence>```+|~~~+)(?P<info>[^\n`]*)\n(?P<text>.*?)^ *(?P=fence) *$", re.M | re.S
)


@dataclass
class Block:
    place: str
    language: str
    marks: dict
    text: str


def pages():
    return [*sorted(SOURCE.glob("*.md")), *sorted(SOURCE.glob("docs/*.md"))]


def blocks(page):
    markdown = page.read_text(encoding="utf-8")
    for match in FENCED.finditer(markdown):
        line = markdown.count("\n", 0, match.start()) + 1
        language, *marks = match["info"].split() or [""]
        yield Block(
            place=f"{page.name}:{line}",
            language=language,
            marks=dict(mark.partition("=")[::2] for mark in marks),
            text=textwrap.dedent(match["text"]),
        )
