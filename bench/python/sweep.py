"""`make bench-python`: each feature from Python against PyTorch, output allocation included.

Both sides get the same call on one thread: nnpool's through the function of the same name in
`nnpool.torch` or, with --bridge, through PyTorch's own under `nnpool.torch.enable()`.
"""

import argparse
import math
import random
import statistics
from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

import torch
import torch.nn.functional as F
from timing import print_header, print_row, seconds, settle

import nnpool

# The elements of each size of input. The last is 64 MB of float32.
SIZES = {"tiny": 1 << 10, "cached": 1 << 18, "large": 1 << 24}


class Feature(NamedTuple):
    function: str
    arguments: dict[str, Any]
    dtype: torch.dtype = torch.float32


OVERLAPPING = {"kernel_size": 3, "stride": 2, "padding": 1}
FEATURES = {
    "1-D max": Feature("max_pool1d", OVERLAPPING),
    "1-D average": Feature("avg_pool1d", {"kernel_size": 4}),
    "2-D max": Feature("max_pool2d", OVERLAPPING),
    "2-D average": Feature("avg_pool2d", OVERLAPPING),
    "3-D max": Feature("max_pool3d", {"kernel_size": 2}),
    "3-D average": Feature("avg_pool3d", OVERLAPPING),
    "dilated max": Feature("max_pool2d", OVERLAPPING | {"dilation": 2}),
    "adaptive average": Feature("adaptive_avg_pool2d", {"output_size": 7}),
    "adaptive max": Feature("adaptive_max_pool2d", {"output_size": 7}),
    "global average": Feature("adaptive_avg_pool2d", {"output_size": 1}),
    "max with indices": Feature("max_pool2d", OVERLAPPING | {"return_indices": True}),
    "Lp, p = 2": Feature("lp_pool2d", {"norm_type": 2, "kernel_size": 3, "stride": 2}),
    "Lp, p = 3": Feature("lp_pool2d", {"norm_type": 3, "kernel_size": 3, "stride": 2}),
    "f16 average": Feature("avg_pool2d", OVERLAPPING, torch.float16),
    "bf16 max": Feature("max_pool2d", OVERLAPPING, torch.bfloat16),
    "f64 average": Feature("avg_pool2d", OVERLAPPING, torch.float64),
    "u8 max": Feature("max_pool2d", OVERLAPPING, torch.uint8),
    "s16 max": Feature("max_pool2d", OVERLAPPING, torch.int16),
}


def make_input(shape: list[int], dtype: torch.dtype, channels_last: bool) -> torch.Tensor:
    x = (torch.rand(shape) * (1 if dtype.is_floating_point else 200)).to(dtype)
    return x.movedim(1, -1).contiguous().movedim(-1, 1) if channels_last else x


def speed_up(feature: Feature, x: torch.Tensor, rounds: int, bridge: bool) -> float | None:
    """PyTorch's time over nnpool's, or None where PyTorch has no kernel."""
    theirs, ours = (
        partial(getattr(module, feature.function), x, **feature.arguments)
        for module in (F, F if bridge else nnpool.torch)
    )
    switch = nnpool.torch.enable if bridge else nnpool.torch.disable
    try:
        expected = theirs()
    except RuntimeError:
        return None
    settle(theirs)
    with switch():
        torch.testing.assert_close(ours(), expected)
        settle(ours)
    their_times, our_times = [], []
    for _ in range(rounds):
        their_times.append(seconds(theirs))
        with switch():
            our_times.append(seconds(ours))
    return min(their_times) / min(our_times)


def shape_of(rank: int, elements: int) -> list[int]:
    channels = 8 if elements < 1 << 12 else 48
    batch = 8 if elements > 1 << 22 else 1
    return [batch, channels, *[round((elements / channels / batch) ** (1 / rank))] * rank]


def features(rounds: int, bridge: bool) -> None:
    cases = [(size, last) for last in (False, True) for size in SIZES]
    columns = [f"{'NHWC' if last else 'NCHW'}, {size}" for size, last in cases]
    print_header("PyTorch's time over nnpool's", ["Feature", *columns])
    for name, feature in FEATURES.items():
        cells = []
        for size, last in cases:
            x = make_input(shape_of(int(feature.function[-2]), SIZES[size]), feature.dtype, last)
            ratio = speed_up(feature, x, 1 if size == "large" else rounds, bridge)
            cells.append("none" if ratio is None else f"{ratio:.1f}x")
        print_row([name, *cells])


def ordinary_layers(seed: int) -> Iterator[tuple[Feature, list[int]]]:
    rng = random.Random(seed)
    windows = [(2, 2), (2, 2), (3, 2), (3, 2), (3, 1), (2, 1), (3, 3), (4, 4), (5, 1), (5, 3)]
    for _ in range(30):
        window, stride = rng.choice(windows)
        channels = rng.choice([3, 16, 24, 40, 64, 96, 160, 256, 512])
        side = max(7, round(math.sqrt(2 ** rng.uniform(16, 20) / channels)))
        arguments = {
            "kernel_size": window,
            "stride": stride,
            "padding": rng.choice([0, (window - 1) // 2]),
        }
        function = rng.choice(["max_pool2d", "avg_pool2d"])
        yield Feature(function, arguments), [1, channels, side, side + rng.randrange(8)]


def layers(rounds: int, bridge: bool, seed: int) -> None:
    columns = ["Layout", "Geometric mean", "Median", "Worst", "The worst layer"]
    print_header(f"PyTorch's time over nnpool's on 30 float32 layers, seed {seed}", columns)
    for last in False, True:
        results = {}
        for feature, shape in ordinary_layers(seed):
            name = f"`{feature.function}{tuple(feature.arguments.values())}` of {shape}"
            x = make_input(shape, torch.float32, last)
            results[name] = speed_up(feature, x, rounds, bridge) or 0
        ratios = list(results.values())
        summary = statistics.geometric_mean(ratios), statistics.median(ratios), min(ratios)
        worst = min(results, key=results.__getitem__)
        print_row(["NHWC" if last else "NCHW", *(f"{ratio:.1f}x" for ratio in summary), worst])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--seed", type=int, default=0, help="draws other layers")
    parser.add_argument("--bridge", action="store_true")
    parser.add_argument("--only", choices=["layers", "features"])
    arguments = parser.parse_args()
    print(f"PyTorch {torch.__version__}, nnpool on {nnpool.instruction_sets()[0]}")
    torch.set_num_threads(1)
    if arguments.only != "features":
        layers(arguments.rounds, arguments.bridge, arguments.seed)
    if arguments.only != "layers":
        features(arguments.rounds, arguments.bridge)


if __name__ == "__main__":
    main()
