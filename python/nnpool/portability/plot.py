"""Draws each runtime's windows under the input's cells, one axis at a time."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from ..files import replacing
from .layer import Report

_FORMATS = (".png", ".svg", ".pdf")
_COLOURS = ("#1f6fb2", "#d9611e", "#2e8b57", "#8e4fa8", "#b8860b", "#c23b5a", "#148f99", "#6b5b4b")
_GREY = "#777777"
# The windows drawn at each end of a long axis, and the most cells that are drawn one by one.
_END_WINDOWS = 4
_MOST_CELLS = 40
_GAP = 2


class Window(NamedTuple):
    output: int
    start: int
    cells: int
    step: int
    counted: int

    @property
    def end(self) -> int:
        return self.start + (self.cells - 1) * self.step + 1


def draw(rows: list[Report], path: str | os.PathLike[str]) -> None:
    suffix = Path(path).suffix.lower()
    if suffix not in _FORMATS:
        raise ValueError(f"cannot write {path}: its name must end in {', '.join(_FORMATS)}")
    placed = [row for row in rows if row["resolved"]]
    layer = placed[0]["resolved"]
    means = "edge_divisors" in layer

    # Runtimes with equal windows share a band, and axes with equal windows share a column.
    bands: dict[str, list[Report]] = {}
    for row in placed:
        windows = [[w if means else w[:4] for w in axis] for axis in row["windows"]]
        bands.setdefault(repr(windows), []).append(row)
    columns: dict[str, list[int]] = {}
    for a, size in enumerate(layer["size"]):
        columns.setdefault(repr([size] + [row["windows"][a] for row in placed]), []).append(a)

    height = sum(map(_height, bands.values()))
    figure = Figure(figsize=(2.2 + 7 * len(columns), 1.3 + 0.24 * height), layout="constrained")
    names = ("depth", "height", "width")[-len(layer["size"]) :]
    panels = figure.subplots(1, len(columns), squeeze=False)[0]
    for panel, axes in zip(panels, columns.values(), strict=True):
        size = layer["size"][axes[0]]
        _draw_axis(panel, list(bands.values()), axes[0], size, means, labelled=panel is panels[0])
        panel.set_title(f"{' and '.join(names[a] for a in axes)}: {size} cells", fontsize=11)

    lines = ["Each bar is one window; its pale part lies outside the input."]
    lines[0] += " Its number is what it counts in the divisor, on this axis." if means else ""
    if any(not row["call"] for row in placed):
        lines.append("In brackets: its rules give these windows, but it cannot run this layer.")
    if missing := [row["title"] for row in rows if not row["resolved"]]:
        lines.append(f"These arguments mean nothing to {', '.join(missing)}.")
    figure.supxlabel("\n".join(lines), fontsize=9, color=_GREY)
    with replacing(path) as file:
        figure.savefig(file, format=suffix[1:], dpi=110)


def _height(band: list[Report]) -> float:
    """In lanes: room for the input's cells and the windows, or for the runtimes' names."""
    lanes = 1 + max(lane for axis in band[0]["windows"] for lane, _ in _stacked(axis))
    return max(lanes + 3, len(band) + 1.5)


def _stacked(listed: list[Window]) -> list[tuple[int, Window]]:
    """The windows to draw, each in the first lane where it overlaps no other."""
    windows = [Window(*window) for window in listed]
    if len(windows) > 4 * _END_WINDOWS:
        windows = windows[:_END_WINDOWS] + windows[-_END_WINDOWS:]
    ends: list[int] = []
    stacked = []
    for window in windows:
        lane = next((i for i, end in enumerate(ends) if end <= window.start), len(ends))
        ends[lane : lane + 1] = [window.end + window.step - 1]
        stacked.append((lane, window))
    return stacked


def _squeezed(windows: list[list[Window]], size: int) -> tuple[Callable[[int], float], range]:
    """Where each cell is drawn, and the cells left out of the middle of a long axis."""
    elided = [w for w in windows if w[-1].output >= len(w)]
    head = max((w[_END_WINDOWS - 1].end for w in elided), default=0)
    tail = min((w[-_END_WINDOWS].start for w in elided), default=0)
    if tail - head <= _GAP or tail > size:
        return float, range(0)

    def place(cell: int) -> float:
        hidden = min(max(cell - head, 0), tail - head)
        return cell - hidden + hidden * _GAP / (tail - head)

    return place, range(head, tail)


def _draw_axis(
    panel: Axes, bands: list[list[Report]], axis: int, size: int, means: bool, labelled: bool
) -> None:
    stacks = [_stacked(band[0]["windows"][axis]) for band in bands]
    place, hidden = _squeezed([[window for _, window in stack] for stack in stacks], size)
    left = min(0, *(stack[0][1].start for stack in stacks))
    right = max(size, *(stack[-1][1].end for stack in stacks))

    def box(start: int, end: int, y: float, **style: object) -> None:
        width = place(end) - place(start)
        panel.add_patch(Rectangle((place(start), y), width, 0.8, **style))  # type: ignore[arg-type]

    top = 0.0
    for band, stack, colour in zip(bands, stacks, _COLOURS, strict=False):
        box(0, size, top, facecolor="#e6e6e6", edgecolor="none")
        if size - len(hidden) <= _MOST_CELLS:
            for cell in (*range(hidden.start), *range(hidden.stop, size)):
                box(cell, cell + 1, top, facecolor="none", edgecolor="white")
                panel.text(
                    place(cell) + 0.5, top + 0.45, str(cell), size=7, ha="center", va="center"
                )
        if hidden:
            panel.text(hidden.start + _GAP / 2, top + 0.35, "…", ha="center", va="center")
        for lane, window in stack:
            y = top + 1.1 + lane
            dotted = window.step > 1 and window.cells <= _MOST_CELLS
            starts = range(window.start, window.end, window.step) if dotted else [window.start]
            box(window.start, window.end, y, facecolor="none", edgecolor=colour, linewidth=0.6)
            for start in starts:
                end = start + 1 if dotted else window.end
                box(start, end, y, facecolor=colour, alpha=0.2, edgecolor="none")
                if max(start, 0) < min(end, size):
                    box(max(start, 0), min(end, size), y, facecolor=colour, edgecolor="white")
            if means:
                middle = (place(max(window.start, 0)) + place(min(window.end, size))) / 2
                style = {"facecolor": colour, "edgecolor": "none", "pad": 0.2}
                panel.text(
                    middle,
                    y + 0.45,
                    str(window.counted),
                    size=8,
                    color="white",
                    ha="center",
                    va="center",
                    bbox=style,
                )
        if labelled:
            titles = [row["title"] if row["call"] else f"({row['title']})" for row in band]
            where = panel.get_yaxis_transform()
            panel.text(
                -0.01,
                top,
                "\n".join(titles),
                color=colour,
                weight="bold",
                ha="right",
                va="top",
                transform=where,
            )
            outputs = "x".join(map(str, band[0]["resolved"]["output_size"]))
            panel.text(0, top - 0.1, f"output {outputs}", size=8, color=_GREY, va="bottom")
        top += _height(band)

    for edge in (0, size):
        panel.axvline(place(edge), color=_GREY, linewidth=0.6, linestyle=":", zorder=0)
    panel.set(xlim=(place(left) - 0.3, place(right) + 0.3), ylim=(top - 1, -1))
    panel.set_axis_off()
