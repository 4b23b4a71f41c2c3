"""Prints a table of ordinary layers, drawn from a seed, that no kernel was tuned to."""

import argparse
import csv
import random
import sys
from dataclasses import astuple, dataclass, fields

# Square windows and their strides. Each pass through the list takes every entry once, so any
# seed gives the same mix of kinds. `None` is a global window.
WINDOWS = [
    *[(2, 2), (2, 1), (3, 2), (3, 1), (3, 3), (4, 4), (4, 2), (5, 3), (5, 2), (5, 1)],
    *[(6, 4), (7, 3), (7, 1), (8, 8), (10, 10), (11, 1), (2, 2), (3, 2), None, None],
]
CHANNELS = [1, 3, 8, 12, 17, 24, 40, 48, 64, 96, 100, 144, 256, 384, 728, 1024, 2048]
SIDES = [7, 7, 10, 13, 15, 19, 23, 27, 30, 37, 45, 50, 61, 75, 97, 120, 149, 200, 299, 416, 640]
# From a layer that fits the first-level cache to one that is well past the second.
ELEMENTS = range(6_000, 1_500_000)


@dataclass
class Layer:
    name: str
    origin: str
    op: str
    n: int
    h: int
    w: int
    c: int
    kernel_h: int
    kernel_w: int
    stride_h: int
    stride_w: int
    pad_top: int = 0
    pad_bottom: int = 0
    pad_left: int = 0
    pad_right: int = 0
    ceil_mode: int = 0
    count_padding: int = 0


def draw_shape(rng: random.Random, least_side: int) -> tuple[int, int, int, int]:
    channels = rng.choice(CHANNELS)
    while True:
        batch = rng.choice([1, 1, 1, 1, 2, 4])
        height = rng.choice(SIDES)
        width = height if rng.random() < 0.6 else rng.randint(height * 2 // 3, height * 3 // 2)
        if min(height, width) >= least_side and batch * height * width * channels in ELEMENTS:
            return batch, height, width, channels


def same_pads(size: int, window: int, stride: int) -> tuple[int, int]:
    total = max(window - (size % stride or stride), 0)
    return total // 2, total - total // 2


def draw_layer(rng: random.Random, prefix: str, op: str, window: tuple[int, int] | None) -> Layer:
    n, h, w, c = draw_shape(rng, window[0] + 2 if window else 2)
    kernel, stride = ((window[0],) * 2, (window[1],) * 2) if window else ((h, w), (1, 1))
    if window and rng.random() < 0.06:  # Along one axis only.
        size, step = window
        kernel, stride = rng.choice([((size, 1), (step, 1)), ((1, size), (1, step))])
    kind = "{}x{}s{}".format(*kernel, max(stride)) if window else "global"
    name = f"{prefix}_{op}_{kind}_{h}x{w}x{c}"
    layer = Layer(name, "generated", op, n, h, w, c, *kernel, *stride)

    overlaps = window is not None and window[0] > window[1]
    padding = rng.choice(["none", "centered", "same", "ceil"] if overlaps else ["none"])
    if padding == "centered":
        layer.pad_top = layer.pad_bottom = (kernel[0] - 1) // 2
        layer.pad_left = layer.pad_right = (kernel[1] - 1) // 2
        layer.count_padding = int(op == "average" and rng.random() < 0.5)
    elif padding == "same":
        layer.pad_top, layer.pad_bottom = same_pads(h, kernel[0], stride[0])
        layer.pad_left, layer.pad_right = same_pads(w, kernel[1], stride[1])
    layer.ceil_mode = int(padding == "ceil")
    return layer


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=len(WINDOWS))
    arguments = parser.parse_args()

    rng = random.Random(arguments.seed)
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(column.name for column in fields(Layer))
    for i in range(arguments.count):
        op = ("max", "average")[(arguments.seed + i) % 2]
        layer = draw_layer(rng, f"g{arguments.seed}.{i}", op, WINDOWS[i % len(WINDOWS)])
        writer.writerow(astuple(layer))


if __name__ == "__main__":
    main()
