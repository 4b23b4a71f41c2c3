"""Holds the firmware's instructions, flash and stack to their targets and to baseline.csv.

`make test-mcu-costs` and `make record-mcu` build the firmware and run this.
"""

import argparse
import csv
import sys
from collections.abc import Iterator
from statistics import geometric_mean

import count

BASELINE = count.HERE / "baseline.csv"
MOST_RISE = 1.01

# CMSIS-NN's instructions over nnpool's: the least geometric means at -O2, the least of any layer
# there, and the least mean of the tuned layers at -Os.
LEAST_MEAN = {
    count.TUNED: {"armv6m": 6.0, "m4": 7.0, "m55": 5.0},
    count.UNTUNED: {"armv6m": 5.0, "m4": 5.5, "m55": 4.0},
}
LEAST_RATIO = 1.2
LEAST_COMPACT_MEAN = 2.5
MOST_FLASH = {"O2": 10 * 1024, "Os": 5 * 1024}
MOST_STACK = 1024


def missed_targets(core: str, optimisation: str) -> Iterator[str]:
    for path in (count.TUNED, count.UNTUNED) if optimisation == "O2" else (count.TUNED,):
        layers = count.read_layers(path)
        column = count.compare(core, "cmsis-nn", layers, None, optimisation)
        least = LEAST_MEAN[path][core] if optimisation == "O2" else LEAST_COMPACT_MEAN
        if (mean := geometric_mean(column.known)) < least:
            yield f"{path.name} runs at {mean:.2f}x, below {least}x"
        for layer, ratio in zip(layers, column.ratios, strict=True):
            if ratio is None:
                yield f"{layer.name} has no count in {count.RECORDED_PEERS.name}"
            elif optimisation == "O2" and ratio < LEAST_RATIO:
                yield f"{layer.name} runs at {ratio:.2f}x, below {LEAST_RATIO}x"
    if (flash := count.flash(core, optimisation, "s8")) > MOST_FLASH[optimisation]:
        yield f"s8 takes {flash} bytes of flash, above {MOST_FLASH[optimisation]}"
    if (stack := count.most_stack(core, optimisation)) > MOST_STACK:
        yield f"a layer takes {stack} bytes of stack, above {MOST_STACK}"


def costs(core: str, optimisation: str) -> Iterator[tuple[str, int]]:
    def instructions(peer: str, layers: list[count.Layer]) -> list[int]:
        return [cost.instructions for cost in count.count_nnpool(core, peer, layers, optimisation)]

    def mean(counts: list[int]) -> int:
        return round(geometric_mean(counts))

    tuned = count.read_layers(count.TUNED)
    by_layer = instructions("cmsis-nn", tuned)
    yield f"{count.TUNED.stem} mean", mean(by_layer)
    if optimisation == "O2":
        yield from zip((layer.name for layer in tuned), by_layer, strict=True)
    untuned = count.read_layers(count.UNTUNED)
    yield f"{count.UNTUNED.stem} mean", mean(instructions("cmsis-nn", untuned))
    for peer in ("nnom", "nnom-chw"):
        yield f"{peer} mean", mean(instructions(peer, tuned))
    for program in count.WEIGHED:
        yield f"{program} flash", count.flash(core, optimisation, program)


def main() -> str | None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cores", nargs="+", choices=count.CORES, default=list(count.CORES))
    parser.add_argument("--record", action="store_true", help="accept costs that meet the targets")
    arguments = parser.parse_args()
    faults: list[str] = []
    measured: dict[str, int] = {}
    for core in arguments.cores:
        for optimisation in ("O2", "Os"):
            where = f"{core} -{optimisation}"
            faults += [f"{where}: {missed}" for missed in missed_targets(core, optimisation)]
            measured |= {f"{where} {what}": cost for what, cost in costs(core, optimisation)}

    with BASELINE.open(newline="", encoding="utf-8") as file:
        baseline = {row["what"]: int(row["cost"]) for row in csv.DictReader(file)}
    if not arguments.record:
        for what, cost in measured.items():
            if cost > baseline.get(what, 0) * MOST_RISE:
                faults.append(f"{what} rose from {baseline.get(what, 0)} to {cost}")
    elif not faults:
        with BASELINE.open("w", newline="", encoding="utf-8") as file:
            rows = [("what", "cost"), *(baseline | measured).items()]
            csv.writer(file, lineterminator="\n").writerows(rows)
    return "\n".join(faults) or None


if __name__ == "__main__":
    sys.exit(main())
