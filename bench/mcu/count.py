"""Counts the instructions of pooling layers under QEMU, and weighs their flash and stack.

`make bench-mcu` builds the firmware in build/mcu-* and runs this. docs/firmware-performance.md has
the method.
"""

import argparse
import csv
import glob
import struct
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
TUNED = HERE.parent / "mcu_layers.csv"
UNTUNED = HERE.parent / "mcu_other_layers.csv"
DEEPEST = HERE / "deepest_layers.csv"
RECORDED_PEERS = HERE.parent / "mcu_peer_instructions.csv"

# The order of `count_layer` in count.h, after the reduction and the element size.
FIELDS = ["n", "h", "w", "c", "kernel_h", "kernel_w", "stride_h", "stride_w"]
FIELDS += ["pad_top", "pad_left", "out_h", "out_w", "act_min", "act_max"]
ROOM = 192 * 1024  # BOARD_ROOM
WEIGHED = ("s8", "s8_max", "s16", "f32", "c_api_s8", "tflm_int8", "nnom_q7")
CORES = ("armv6m", "m4", "m55")


@dataclass(frozen=True)
class Peer:
    program: str
    """nnpool's program that stands against the peer."""
    source: str
    """The file that calls the peer's own library."""
    defines: tuple[str, ...] = ()


# By their names in the recorded counts.
PEERS = {
    "cmsis-nn": Peer("count_cmsis_nn", "count_cmsis_nn.c"),
    "nnom": Peer("count_nnom", "count_nnom_kernels.c"),
    "nnom-chw": Peer("count_nnom_chw", "count_nnom_kernels.c", ("-DNNOM_USING_CHW",)),
}


@dataclass(frozen=True)
class Layer:
    name: str
    packed: bytes


@dataclass(frozen=True)
class Cost:
    status: int
    instructions: int
    stack: int
    output_hash: int


def read_layers(path: Path) -> list[Layer]:
    with path.open(newline="", encoding="utf-8-sig") as file:
        reader = csv.DictReader(file, skipinitialspace=True, restval="")
        missing = [f for f in ("name", "op", "type", *FIELDS) if f not in (reader.fieldnames or ())]
        if missing:
            raise ValueError(f"{path}: no column {', '.join(missing)}")
        layers = []
        for row in reader:
            try:
                layers.append(parse_layer(row))
            except (ValueError, struct.error) as error:
                raise ValueError(f"{path}, line {reader.line_num}: {error}") from None
    if not layers:
        raise ValueError(f"{path}: no layers")
    return layers


def parse_layer(row: dict[str, str]) -> Layer:
    op, kind = row["op"].strip(), row["type"].strip()
    if op not in ("max", "average") or kind not in ("s8", "s16"):
        raise ValueError("op must be max or average, and type s8 or s16")
    value = {field: int(row[field]) for field in FIELDS}
    size = 1 if kind == "s8" else 2
    pixels = max(value["h"] * value["w"], value["out_h"] * value["out_w"])
    if min(value[f] for f in ("n", "h", "w", "c", "out_h", "out_w")) < 1:
        raise ValueError("sizes must be positive")
    if value["n"] * pixels * value["c"] * size > ROOM:
        raise ValueError(f"a tensor is larger than the boards' {ROOM} bytes")
    return Layer(row["name"].strip(), struct.pack("<16i", op == "average", size, *value.values()))


def build_of(core: str, optimisation: str = "O2") -> Path:
    return ROOT / "build" / f"mcu-{core}-gcc-{optimisation}"


def count(build: Path, program: Path, layers: list[Layer]) -> list[Cost]:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "calls").write_bytes(b"".join(layer.packed for layer in layers))
        done = subprocess.run([build / "run", program], cwd=folder, capture_output=True, text=True)
        if done.returncode != 0:
            raise ValueError(f"{program.name} failed under QEMU: {done.stderr.strip()}")
        results = Path(folder, "results").read_bytes()
    return [Cost(*fields) for fields in struct.iter_unpack("<4I", results)]


def count_nnpool(core: str, peer: str, layers: list[Layer], optimisation: str = "O2") -> list[Cost]:
    build = build_of(core, optimisation)
    costs = count(build, build / "bench" / PEERS[peer].program, layers)
    refused = [layer.name for layer, cost in zip(layers, costs, strict=True) if cost.status != 0]
    if refused and peer == "cmsis-nn":
        raise ValueError(f"nnpool refuses these layers: {', '.join(refused)}")
    return costs


def count_peer(core: str, peer: str, pattern: str, layers: list[Layer]) -> list[Cost]:
    """The least count of each layer among the built libraries that match the pattern."""
    libraries = sorted(glob.glob(pattern.replace("{core}", core)))
    if not libraries:
        raise ValueError(f"no {peer} library for {core} matches {pattern}")
    build, runs = build_of(core), []
    for library in libraries:
        with tempfile.TemporaryDirectory() as folder:
            program = Path(folder, "peer")
            sources = [str(HERE / "count.c"), str(HERE / PEERS[peer].source), library, "-lm"]
            subprocess.run(
                [build / "link", *PEERS[peer].defines, *sources, "-o", program], check=True
            )
            runs.append(count(build, program, layers))
    return [min(costs, key=lambda cost: cost.instructions) for costs in zip(*runs, strict=True)]


def recorded_counts(core: str, peer: str, layers: list[Layer]) -> list[int | None]:
    """A count holds only for a layer that has both the name and the numbers of the recorded one."""
    known = set(read_layers(TUNED) + read_layers(UNTUNED))
    with RECORDED_PEERS.open(newline="", encoding="utf-8") as file:
        counts = {
            row["layer"]: int(row["instructions"])
            for row in csv.DictReader(file)
            if (row["core"], row["peer"]) == (core, peer)
        }
    return [counts.get(layer.name) if layer in known else None for layer in layers]


@dataclass(frozen=True)
class Column:
    """One core against one peer. A layer that either side cannot run has no ratio."""

    ours: list[Cost]
    ratios: list[float | None]

    @property
    def known(self) -> list[float]:
        return [ratio for ratio in self.ratios if ratio is not None]


def compare(
    core: str, peer: str, layers: list[Layer], pattern: str | None = None, optimisation: str = "O2"
) -> Column:
    ours = count_nnpool(core, peer, layers, optimisation)
    theirs = recorded_counts(core, peer, layers)
    if pattern:
        costs = count_peer(core, peer, pattern, layers)
        theirs = [cost.instructions for cost in costs]
        for layer, a, b in zip(layers, ours, costs, strict=True):
            if peer == "cmsis-nn" and a.output_hash != b.output_hash:
                raise ValueError(f"{layer.name}: the output differs from CMSIS-NN's on {core}")
    pairs = zip(ours, theirs, strict=True)
    return Column(ours, [b / a.instructions if b and a.status == 0 else None for a, b in pairs])


def flash(core: str, optimisation: str, program: str) -> int:
    path = build_of(core, optimisation) / "bench" / f"weigh_{program}"
    text, data = subprocess.check_output(["arm-none-eabi-size", path], text=True).split()[6:8]
    return int(text) + int(data)


def most_stack(core: str, optimisation: str) -> int:
    """Of the two sets of layers, and of averages so large that they are added in parts."""
    layers = read_layers(TUNED) + read_layers(UNTUNED) + read_layers(DEEPEST)
    return max(cost.stack for cost in count_nnpool(core, "cmsis-nn", layers, optimisation))


def print_table(head: list[str], rows: list[list[str]]) -> None:
    for cells in (head, ["---"] + ["---:"] * (len(head) - 1), *rows):
        print("| " + " | ".join(cells) + " |")
    print()


def summary(column: Column) -> str:
    known = column.known
    return f"{geometric_mean(known):.2f}x (least {min(known):.1f}x)" if known else "no peer count"


def report(path: Path, cores: list[str], cmsis_nn: str | None, nnom: str | None) -> None:
    layers = read_layers(path)
    columns = [compare(core, "cmsis-nn", layers, cmsis_nn) for core in cores]
    rows = []
    for i, layer in enumerate(layers):
        ratios = [f" ({c.ratios[i]:.1f}x)" if c.ratios[i] else "" for c in columns]
        cells = [f"{c.ours[i].instructions:,}{r}" for c, r in zip(columns, ratios, strict=True)]
        rows.append([ascii(layer.name)[1:-1], *cells])
    rows.append(["**CMSIS-NN / nnpool**", *map(summary, columns)])
    compact = [compare(core, "cmsis-nn", layers, cmsis_nn, "Os") for core in cores]
    rows.append(["The same, nnpool at -Os", *map(summary, compact)])
    for peer, title in (("nnom", "NNoM / nnpool, HWC"), ("nnom-chw", "NNoM / nnpool, CHW")):
        rows.append([title, *(summary(compare(core, peer, layers, nnom)) for core in cores)])
    rows.append(["Most stack, bytes", *(str(max(x.stack for x in c.ours)) for c in columns)])
    print_table([f"{path.name}: instructions", *cores], rows)


def main() -> str | None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cores", nargs="+", choices=CORES, default=list(CORES))
    parser.add_argument("--layers", type=Path, help="a file with the columns of mcu_layers.csv")
    libraries = "built libraries to count too; {core} and wildcards are expanded"
    parser.add_argument("--cmsis-nn", help=libraries)
    parser.add_argument("--nnom", help=libraries)
    arguments = parser.parse_args()
    cores = arguments.cores
    try:
        for path in [arguments.layers] if arguments.layers else [TUNED, UNTUNED]:
            report(path, cores, arguments.cmsis_nn, arguments.nnom)
    except (OSError, ValueError, subprocess.CalledProcessError) as error:
        return str(error)
    sizes = [
        [f"{name} flash", *(f"{flash(c, 'O2', name):,} / {flash(c, 'Os', name):,}" for c in cores)]
        for name in WEIGHED
    ]
    sizes.append(["stack", *(f"{most_stack(c, 'O2')} / {most_stack(c, 'Os')}" for c in cores)])
    print_table(["Bytes, -O2 / -Os", *cores], sizes)
    return None


if __name__ == "__main__":
    sys.exit(main())
