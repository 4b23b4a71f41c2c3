"""Draws each layer's speed-up over its fastest peer, from the times that `nnpool-bench` wrote."""

import argparse
from pathlib import Path
from statistics import geometric_mean

import matplotlib as mpl
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullLocator
from results import against_fastest_peer, by_column, ratios, read_results

COLORS = ["#0072b2", "#d55e00", "#009e73"]
INK = "#333333"


def draw(runs: dict[str, Path]) -> Figure:
    """A row for each type and layout, and in it a line of dots for each run."""
    figure = Figure(figsize=(8.4, 4.4), layout="constrained")
    axes = figure.subplots()
    rows: list[str] = []
    for run, (label, path) in enumerate(runs.items()):
        color = COLORS[run % len(COLORS)]
        axes.scatter([], [], s=22, color=color, label=label)
        for column, results in by_column(read_results(path)).items():
            if not (values := list(ratios(results, against_fastest_peer).values())):
                continue
            if column not in rows:
                rows.append(column)
            y = rows.index(column) + (run - (len(runs) - 1) / 2) * 0.7 / len(runs)
            mean = geometric_mean(values)
            axes.scatter(values, [y] * len(values), s=22, color=color, alpha=0.45, linewidths=0)
            axes.scatter([mean], [y], s=190, color=INK, marker="|", linewidths=2)
            beside = axes.get_yaxis_transform()
            axes.text(1.01, y, f"{mean:.1f}×", color=color, va="center", transform=beside)  # noqa: RUF001
    axes.scatter([], [], s=120, color=INK, marker="|", linewidths=2, label="Geometric mean")

    axes.axvline(1, color=INK, linewidth=1)
    axes.set_xscale("log")
    axes.xaxis.set_major_locator(
        LogLocator(subs=(1, 2, 5) if axes.get_xlim()[1] < 2000 else (1, 3))
    )
    axes.xaxis.set_minor_locator(NullLocator())
    axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    axes.set_xlabel("Time of the layer's fastest peer / time of nnpool (one dot for each layer)")
    axes.set_yticks(range(len(rows)), rows)
    axes.set_ylim(len(rows) - 0.5, -0.5)
    axes.tick_params(length=0)
    axes.grid(axis="x", color="#e4e4e4")
    axes.set_axisbelow(True)
    axes.spines[:].set_visible(False)
    figure.legend(loc="outside upper center", ncols=len(runs) + 1, frameon=False)
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("picture", type=Path, help="a .svg or .png file to write")
    parser.add_argument("--run", nargs=2, action="append", required=True, metavar=("LABEL", "CSV"))
    arguments = parser.parse_args()

    mpl.rcParams["svg.hashsalt"] = "nnpool"  # The same times give the same file.
    figure = draw({label: Path(path) for label, path in arguments.run})
    figure.savefig(arguments.picture, dpi=150, metadata={"Date": None})


if __name__ == "__main__":
    main()
