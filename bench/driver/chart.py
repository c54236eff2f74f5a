# SPDX-License-Identifier: MIT
"""Draws the peer matrix as plain SVG: a panel for each scenario, on a logarithmic scale."""

from __future__ import annotations

import math
from html import escape

from .matrix import COSTS, LABELS, WAITS, Column
from .results import Run, Summary, in_unit

PANEL_WIDTH = 490
LABEL_WIDTH = 160
PLOT_WIDTH = 215
HEAD_HEIGHT = 46
ROW_HEIGHT = 20
FOOT_HEIGHT = 40
MARGIN = 16
TICKS_MAX = 4
OURS, THEIRS, INK, FAINT, GRID = "#0b62c4", "#6b7280", "#1f2328", "#59636e", "#e3e6ea"


def text(x: float, y: float, words: str, colour: str = INK, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" fill="{colour}" {style}>{escape(words)}</text>'


def line(x1: float, y1: float, x2: float, y2: float, colour: str, width: int = 1) -> str:
    return (f'<line x1="{x1:.1f}" y1="{y1}" x2="{x2:.1f}" y2="{y2}" stroke="{colour}" '
            f'stroke-width="{width}"/>')


class Panel:
    def __init__(self, column: Column, found: dict[str, Summary]) -> None:
        self.column = column
        self.ranked = sorted(found.items(), key=lambda pair: (
            pair[1].cut, -pair[1].median if column.more_is_better else pair[1].median))
        self.low = math.floor(math.log10(min(each.least for each in found.values())))
        self.high = math.floor(math.log10(max(each.most for each in found.values()))) + 1
        self.bottom = HEAD_HEIGHT + ROW_HEIGHT * len(found)

    def x(self, value: float) -> float:
        return LABEL_WIDTH + PLOT_WIDTH * (math.log10(value) - self.low) / (self.high - self.low)

    def axis(self) -> list[str]:
        shapes = []
        step = math.ceil((self.high - self.low + 1) / TICKS_MAX)
        for power in range(self.low, self.high + 1):
            value = 10.0**power
            shapes.append(line(self.x(value), HEAD_HEIGHT, self.x(value), self.bottom, GRID))
            if (power - self.low) % step == 0:
                words = "".join(in_unit(value, self.column.metric, value)).replace(" million", "M")
                shapes.append(text(self.x(value), self.bottom + 14, words, FAINT,
                                   'text-anchor="middle" font-size="10"'))
        return shapes

    def row(self, y: int, name: str, summary: Summary) -> list[str]:
        is_ours = name in ("domlock", "prepared")
        colour, ink = (OURS, OURS) if is_ours else (THEIRS, INK)
        words = self.column.gave_up if summary.cut else summary.brief()
        return [
            text(LABEL_WIDTH - 10, y + 4, LABELS[name], ink, 'text-anchor="end"'),
            line(self.x(summary.least), y, self.x(summary.most), y, colour, 2),
            f'<circle cx="{self.x(summary.median):.1f}" cy="{y}" r="4" stroke="{colour}" '
            f'fill="{"white" if summary.cut else colour}"/>',
            text(LABEL_WIDTH + PLOT_WIDTH + 10, y + 4, words, ink),
        ]

    def draw(self, x: int, y: int) -> list[str]:
        better = "pairs a second; more" if self.column.more_is_better else "less"
        shapes = [
            f'<g transform="translate({x} {y})">',
            text(0, 16, self.column.title, style='font-size="14" font-weight="bold"'),
            text(0, 33, f"{better} is better", FAINT, 'font-size="11"'),
            *self.axis(),
        ]
        for index, (name, summary) in enumerate(self.ranked):
            shapes += self.row(HEAD_HEIGHT + ROW_HEIGHT * index + ROW_HEIGHT // 2, name, summary)
        return [*shapes, "</g>"]


def document(title: str, width: int, height: int, shapes: list[str]) -> str:
    return "\n".join([
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="12">',
        f"<title>{title}</title>",
        '<rect width="100%" height="100%" fill="white"/>',
        *shapes,
        "</svg>\n",
    ])


def draw(run: Run) -> str:
    shapes, height = [], MARGIN
    for side, columns in enumerate((COSTS, WAITS)):
        y = MARGIN
        for column in columns:
            if found := column.summaries(run):
                panel = Panel(column, found)
                shapes += panel.draw(MARGIN + side * PANEL_WIDTH, y)
                y += panel.bottom + FOOT_HEIGHT
        height = max(height, y)
    return document("domlock beside its peers", 2 * (PANEL_WIDTH + MARGIN), height + MARGIN, [
        *shapes,
        text(MARGIN, height, "Scales are logarithmic. A dot is the median and its line spans the "
             "rounds. A hollow dot is where the measurement gave up.", FAINT, 'font-size="11"'),
    ])
