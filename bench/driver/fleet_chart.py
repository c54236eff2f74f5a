# SPDX-License-Identifier: MIT
"""Draws the fleet as plain SVG: the four figures of each way, and its log second by second."""

from __future__ import annotations

import itertools
import math

from fleet.scenario import WAYS

from . import fleet
from .chart import FAINT, GRID, INK, MARGIN, OURS, THEIRS, document, line, text
from .results import Round, Run, in_unit

WIDTH = 900
LABEL_WIDTH = 100
BAR_WIDTH = 240
ROW_HEIGHT = 22
PANEL_HEIGHT = 116
LOG_WIDTH = 250
LOG_HEIGHT = 130
LOG_STEP = 25  # requests between two lines of the scale
TITLE = 'font-size="14" font-weight="bold"'
SMALL = 'font-size="11"'

PANELS = {
    "breaches": "Requests that broke a stated limit",
    "refused_share": "Share of requests refused",
    "used_share": "Share of the allowed throughput used",
    "holds": "The feed fetcher's 99th-percentile wait",
}
# From the axis up, so that the few are not lost on top of the many.
KINDS = {
    "breaches": ("#c4281c", "broke a stated limit"),
    "refusals": ("#f0a92e", "refused"),
    "pages": ("#c3cad4", "served"),
}


def box(x: float, y: float, width: float, height: float, colour: str) -> str:
    return (f'<rect x="{x:.1f}" y="{y:.1f}" width="{width:.1f}" height="{height:.1f}" '
            f'fill="{colour}"/>')


def bars(x: int, top: int, metric: str, rounds: dict[str, Round]) -> list[str]:
    full = 1 if metric == "used_share" else max(each[metric] for each in rounds.values()) or 1
    shapes = [text(x, top + 14, PANELS[metric], style=TITLE)]
    for y, (way, figures) in zip(itertools.count(top + 28, ROW_HEIGHT), rounds.items()):
        colour, ink = (OURS, OURS) if way == "domlock" else (THEIRS, INK)
        value = figures[metric]
        length = BAR_WIDTH * value / full
        shapes += [
            text(x, y + 12, WAYS[way], ink),
            box(x + LABEL_WIDTH, y, length, ROW_HEIGHT - 6, colour),
            text(x + LABEL_WIDTH + length + 6, y + 12, "".join(in_unit(value, metric, value)), ink),
        ]
    return shapes


def columns(figures: Round) -> list[list[float]]:
    """For each second, the requests of each kind."""
    seconds = itertools.takewhile(lambda second: f"{second}/pages" in figures, itertools.count())
    return [[figures[f"{second}/{kind}"] for kind in KINDS] for second in seconds]


def log(x: float, top: int, way: str, counts: list[list[float]], most: int) -> list[str]:
    bottom, step, middle = top + LOG_HEIGHT, LOG_WIDTH / len(counts), x + LOG_WIDTH / 2
    shapes = [text(x, top - 8, WAYS[way], OURS if way == "domlock" else INK)]
    for count in range(0, most + 1, LOG_STEP):
        level = round(bottom - LOG_HEIGHT * count / most)
        shapes += [line(x, level, x + LOG_WIDTH, level, GRID),
                   text(x - 4, level + 4, str(count), FAINT, f'text-anchor="end" {SMALL}')]
    for second, column in enumerate(counts):
        y: float = bottom
        for requests, (colour, _) in zip(column, KINDS.values()):
            if height := LOG_HEIGHT * requests / most:
                y -= height
                shapes.append(box(x + second * step, y, step - 0.6, height, colour))
    return [
        *shapes,
        line(middle, top, middle, bottom + 4, INK),
        text(x, bottom + 16, "0 s", FAINT, SMALL),
        text(middle, bottom + 16, "SIGKILL", INK, f'text-anchor="middle" {SMALL}'),
        text(x + LOG_WIDTH, bottom + 16, f"{len(counts)} s", FAINT, f'text-anchor="end" {SMALL}'),
    ]


def logs(top: int, rounds: dict[str, Round]) -> list[str]:
    counts = {way: columns(figures) for way, figures in rounds.items()}
    busiest = max(sum(column) for each in counts.values() for column in each)
    most = LOG_STEP * math.ceil(busiest / LOG_STEP)
    shapes = [text(MARGIN, top + 14, "Requests in each second, at all the sites", style=TITLE)]
    for x, (colour, words) in zip(itertools.count(WIDTH // 2, 90), reversed(KINDS.values())):
        shapes += [box(x, top + 4, 11, 11, colour), text(x + 16, top + 14, words)]
    for x, way in zip(itertools.count(MARGIN + 26, LOG_WIDTH + 46), counts):
        shapes += log(x, top + 48, way, counts[way], most)
    return shapes


def draw(run: Run) -> str:
    rounds = fleet.rounds(run["parts"][fleet.PART])
    shapes = []
    for index, metric in enumerate(PANELS):
        row, is_right = divmod(index, 2)
        shapes += bars(WIDTH // 2 if is_right else MARGIN, MARGIN + row * PANEL_HEIGHT, metric,
                       rounds)
    top = MARGIN + 2 * PANEL_HEIGHT
    return document("A fleet, as the sites see it", WIDTH, top + LOG_HEIGHT + 84,
                    [*shapes, *logs(top, rounds)])
