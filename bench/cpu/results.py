"""The times that `nnpool-bench` writes, and the ratios that the report and the chart show."""

import csv
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path

NOT_PEERS = ("nnpool", "nnpool-c", "floor", "reference")


@dataclass
class Result:
    """The times of one layer in one type and layout, on one number of threads."""

    layer: str
    type: str
    layout: str
    threads: int
    microseconds: dict[str, float] = field(default_factory=dict)

    @property
    def column(self) -> str:
        threads = "" if self.threads == 1 else f", {self.threads} threads"
        return f"{self.type} {self.layout.upper()}{threads}"

    @property
    def fastest_peer(self) -> str | None:
        peers = [name for name in self.microseconds if name not in NOT_PEERS]
        return min(peers, key=self.microseconds.__getitem__, default=None)

    def speedup(self, other: str | None) -> float | None:
        """`other`'s time over nnpool's, if `other` has this layer."""
        if other not in self.microseconds:
            return None
        return self.microseconds[other] / self.microseconds["nnpool"]

    def over_floor(self, name: str | None) -> float | None:
        if name not in self.microseconds:
            return None
        return self.microseconds[name] / self.microseconds["floor"]


Ratio = Callable[[Result], float | None]


def read_results(path: Path) -> list[Result]:
    results: dict[tuple[str, str, str, int], Result] = {}
    with path.open(newline="", encoding="utf-8", errors="replace") as file:
        for row in csv.DictReader(file):
            key = (row["layer"], row["type"], row["layout"], int(row["threads"]))
            result = results.setdefault(key, Result(*key))
            result.microseconds[row["implementation"]] = float(row["microseconds"])
    return list(results.values())


def borrow_peers(results: list[Result], earlier: list[Result]) -> None:
    """Gives each result the times of the peers that only the earlier run has."""
    known = {(result.layer, result.column): result.microseconds for result in earlier}
    for result in results:
        for name, time in known.get((result.layer, result.column), {}).items():
            if name not in NOT_PEERS:
                result.microseconds.setdefault(name, time)


def by_column(results: Iterable[Result]) -> dict[str, list[Result]]:
    columns: dict[str, list[Result]] = {}
    for result in results:
        columns.setdefault(result.column, []).append(result)
    return columns


def ratios(results: Iterable[Result], ratio: Ratio) -> dict[str, float]:
    """The ratio of each layer that has one."""
    return {r.layer: value for r in results if (value := ratio(r)) is not None}


def against_fastest_peer(result: Result) -> float | None:
    return result.speedup(result.fastest_peer)
