# SPDX-License-Identifier: MIT
"""Writes a run into the manual: the figures and the charts of performance.md and fleet.md."""

from __future__ import annotations

import json
from pathlib import Path
from typing import NamedTuple

from . import chart, fleet, fleet_chart, report
from .results import FORMAT, Failed, Run, troubles

BEGIN = "<!-- figures: written by `make bench-publish` -->\n"
END = "<!-- end of figures -->\n"


class Page(NamedTuple):
    name: str  # of its .md and its .svg
    subject: str
    figures: str
    picture: str


def render(path: Path) -> list[Page]:
    """The pages that the run in this file has figures for."""
    try:
        run: Run = json.loads(path.read_bytes())
        if run["format"] != FORMAT:
            raise Failed(f"{path} is of format {run['format']}, not {FORMAT}; measure again")
        if run["quick"]:
            raise Failed(f"{path} is of a --quick run, which is too rough to publish")
        if failures := troubles(run, "failed"):
            raise Failed(f"{path} is of a run that had a failure: {next(iter(failures))}")
        pages = []
        if list(run["parts"]) != [fleet.PART]:
            pages.append(Page("performance", "domlock beside its peers", report.as_markdown(run),
                              chart.draw(run)))
        if fleet.rounds(run["parts"].get(fleet.PART, {})):
            pages.append(Page("fleet", "The fleet, three ways", report.fleet_as_markdown(run),
                              fleet_chart.draw(run)))
        if not pages:
            raise Failed(f"{path} is of a run that measured nothing")
        return pages
    except (ArithmeticError, AttributeError, KeyError, TypeError, ValueError) as error:
        raise Failed(f"{path} is not the JSON of a run: {error!r}") from None


def rewritten(path: Path, page: Page) -> str:
    before, _, rest = path.read_text(encoding="utf-8").partition(BEGIN)
    _, end, after = rest.partition(END)
    if not end:
        raise Failed(f"{path} lacks the lines {BEGIN.strip()} and {END.strip()}")
    picture = f"![{page.subject}; the tables below have the same figures]({page.name}.svg)"
    return f"{before}{BEGIN}\n{picture}\n\n{page.figures}\n{END}{after}"


def publish(path: Path, docs: Path) -> None:
    """Writes nothing unless every page can take its figures."""
    texts = {}
    for page in render(path):
        texts[f"{page.name}.md"] = rewritten(docs / f"{page.name}.md", page)
        texts[f"{page.name}.svg"] = page.picture
    for name, text in texts.items():
        (docs / name).write_text(text, encoding="utf-8")
