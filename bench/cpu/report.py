"""Prints the times that `nnpool-bench` wrote as Markdown tables."""

import argparse
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from statistics import geometric_mean, median

from results import (
    Ratio,
    Result,
    against_fastest_peer,
    borrow_peers,
    by_column,
    ratios,
    read_results,
)

Worst = Callable[..., str]

# A title, the ratio, and which end of it is bad for nnpool.
SUMMARIES: list[tuple[str, Ratio, Worst]] = [
    ("Fastest peer / nnpool", against_fastest_peer, min),
    ("oneDNN / nnpool", lambda result: result.speedup("onednn"), min),
    ("nnpool / floor", lambda result: result.over_floor("nnpool"), max),
    ("Fastest peer / floor", lambda result: result.over_floor(result.fastest_peer), min),
]


def text(name: str) -> str:
    """A user's name for a layer, as a table's cell that shows it literally."""
    return "".join(f"\\{c}" if c in "\\|`*<>[]&" else c for c in name)


def number(value: float | None) -> str:
    return "-" if value is None else f"{value:.2f}"


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Pads the cells, so that the table reads well in a terminal too."""
    lines = [header, *rows]
    widths = [max(3, *map(len, cells)) for cells in zip(*lines, strict=True)]
    lines.insert(1, ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])])
    print(f"\n{title}\n")
    for first, *rest in lines:
        cells = [first.ljust(widths[0]), *map(str.rjust, rest, widths[1:])]
        print(f"| {' | '.join(cells)} |")


def print_layers(column: str, results: list[Result]) -> None:
    print_table(
        f"{column}, layer by layer:",
        [
            "Layer",
            "nnpool, us",
            "Fastest peer",
            "Peer / nnpool",
            "oneDNN / nnpool",
            "nnpool / floor",
        ],
        (
            [
                text(result.layer),
                number(result.microseconds["nnpool"]),
                result.fastest_peer or "-",
                *(number(ratio(result)) for _, ratio, _ in SUMMARIES[:3]),
            ]
            for result in results
        ),
    )


def print_summary(title: str, ratio: Ratio, worst: Worst, results: list[Result]) -> None:
    rows = []
    for column, members in by_column(results).items():
        if values := ratios(members, ratio):
            layer = worst(values, key=values.get)
            figures = geometric_mean(values.values()), median(values.values()), values[layer]
            rows.append([column, str(len(values)), *map(number, figures), text(layer)])
    if rows:
        header = ["Tensor", "Layers", "Geometric mean", "Median", "Worst", "Worst layer"]
        print_table(f"{title}:", header, rows)


def print_winners(results: list[Result]) -> None:
    rows = []
    for column, members in by_column(results).items():
        if wins := Counter(result.fastest_peer for result in members if result.fastest_peer):
            rows.append([column, ", ".join(f"{peer} {n}" for peer, n in wins.most_common())])
    if rows:
        print_table("Layers on which each peer is the fastest:", ["Tensor", "Peers"], rows)


def print_features(results: list[Result]) -> None:
    """One row for each feature, type and layout, and a cell for each size."""
    rows: dict[tuple[str, str], dict[str, str]] = {}
    for result in results:
        feature, size = result.layer.split("/")
        rival = result.fastest_peer or "reference"
        cell = f"{number(result.speedup(rival))} {rival} ({result.over_floor('nnpool'):.1f})"
        rows.setdefault((feature, result.column), {})[size] = cell
    sizes = ["tiny", "cached", "large"]
    print_table(
        "The time of the fastest peer, or else of the reference, over nnpool's (nnpool / floor):",
        ["Feature", "Tensor", *map(str.capitalize, sizes)],
        ([*key, *(cells.get(size, "-") for size in sizes)] for key, cells in rows.items()),
    )
    print_summary("C API / C++ API", lambda result: result.speedup("nnpool-c"), max, results)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("times", type=Path, help="the CSV file")
    parser.add_argument("--features", action="store_true", help="it is from a run of --features")
    parser.add_argument("--brief", action="store_true", help="leave out the tables of layers")
    parser.add_argument(
        "--peers-from", type=Path, metavar="CSV", help="for tuning: an earlier run's peers"
    )
    arguments = parser.parse_args()

    results = read_results(arguments.times)
    if arguments.peers_from:
        borrow_peers(results, read_results(arguments.peers_from))
        print("The peers' times are from an earlier run: these ratios are for tuning only.")
    if arguments.features:
        print_features(results)
        return
    if not arguments.brief:
        for column, members in by_column(results).items():
            print_layers(column, members)
    print_winners(results)
    for title, ratio, worst in reversed(SUMMARIES):
        print_summary(title, ratio, worst, results)


if __name__ == "__main__":
    main()
