"""`make bench-python`, first table: seeded float32 layers from Python, against PyTorch.

All run on one thread, and allocate their output.
"""

import argparse
import math
import random
import statistics
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import torch
import torch.nn.functional as F
from timing import print_header, print_row, race, start

import nnpool

LAYERS = 30
FORMATS = {"NCHW": torch.contiguous_format, "NHWC": torch.channels_last}


class Layer(NamedTuple):
    function: str
    window: int
    stride: int
    padding: int
    shape: list[int]

    def __str__(self) -> str:
        return f"`{self.function}({self.window}, {self.stride}, {self.padding})` of {self.shape}"


def ordinary_layers(seed: int) -> Iterator[Layer]:
    rng = random.Random(seed)
    windows = [(2, 2), (2, 2), (3, 2), (3, 2), (3, 1), (2, 1), (3, 3), (4, 4), (5, 1), (5, 3)]
    for _ in range(LAYERS):
        window, stride = rng.choice(windows)
        channels = rng.choice([3, 16, 24, 40, 64, 96, 160, 256, 512])
        side = max(7, round(math.sqrt(2 ** rng.uniform(16, 20) / channels)))
        padding = rng.choice([0, (window - 1) // 2])
        function = rng.choice(["max_pool2d", "avg_pool2d"])
        yield Layer(function, window, stride, padding, [1, channels, side, side + rng.randrange(8)])


def speed_ups(layer: Layer, memory_format: torch.memory_format, rounds: int) -> list[float]:
    x = torch.rand(layer.shape).contiguous(memory_format=memory_format)
    theirs, ours = (
        partial(getattr(module, layer.function), x, layer.window, layer.stride, layer.padding)
        for module in (F, nnpool.torch)
    )
    torch.testing.assert_close(ours(), theirs())
    return race(theirs, ours, rounds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--seed", type=int, default=0, help="draws other layers")
    arguments = parser.parse_args()
    start()
    layers = list(ordinary_layers(arguments.seed))
    columns = ["Layout", "Through", "Geometric mean", "Median", "Worst", "The worst layer"]
    print_header(f"Speed-up on {LAYERS} float32 layers, seed {arguments.seed}", columns)
    for layout, memory_format in FORMATS.items():
        rows = [speed_ups(layer, memory_format, arguments.rounds) for layer in layers]
        routes = zip(("`nnpool.torch`", "`enable()`"), zip(*rows, strict=True), strict=True)
        for route, ratios in routes:
            summary = statistics.geometric_mean(ratios), statistics.median(ratios), min(ratios)
            worst = layers[ratios.index(min(ratios))]
            print_row([layout, route, *(f"{ratio:.1f}x" for ratio in summary), worst])


if __name__ == "__main__":
    main()
