"""`make bench-python`, second table: each feature from Python, tiny and larger than the cache.

The rival is PyTorch or, where it has no kernel, nnpool's reference kernel. All run on one thread,
and allocate their output.
"""

import argparse
import math
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any, NamedTuple

import torch
import torch.nn.functional as F
from timing import print_header, print_row, race, start

import nnpool

TINY_ELEMENTS = 1 << 10


class Feature(NamedTuple):
    rank: int
    dtype: torch.dtype
    ours: Callable[..., Any]
    theirs: Callable[[torch.Tensor], Any]


def functional(name: str, dtype: torch.dtype = torch.float32, **arguments: Any) -> Feature:
    """The function of this name in `nnpool.torch`, and in PyTorch."""
    ours, theirs = (partial(getattr(module, name), **arguments) for module in (nnpool.torch, F))
    return Feature(int(name[-2]), dtype, ours, theirs)


OVERLAPPING = {"kernel_size": 3, "stride": 2, "padding": 1}
FEATURES = {
    "1-D max": functional("max_pool1d", **OVERLAPPING),
    "1-D average": functional("avg_pool1d", kernel_size=4),
    "2-D max": functional("max_pool2d", **OVERLAPPING),
    "2-D average": functional("avg_pool2d", **OVERLAPPING),
    "3-D max": functional("max_pool3d", kernel_size=2),
    "3-D average": functional("avg_pool3d", **OVERLAPPING),
    "dilated max": functional("max_pool2d", **OVERLAPPING, dilation=2),
    "adaptive average": functional("adaptive_avg_pool2d", output_size=7),
    "adaptive max": functional("adaptive_max_pool2d", output_size=7),
    "global average": functional("adaptive_avg_pool2d", output_size=1),
    "max with indices": functional("max_pool2d", **OVERLAPPING, return_indices=True),
    "L2": Feature(
        rank=2,
        dtype=torch.float32,
        ours=partial(nnpool.pool, reduction="l2", kernel=3, stride=2, layout="nchw"),
        theirs=lambda x: F.avg_pool2d(x.square(), 3, 2).sqrt_(),
    ),
    "Lp, p = 2": functional("lp_pool2d", norm_type=2, kernel_size=3, stride=2),
    "Lp, p = 3": functional("lp_pool2d", norm_type=3, kernel_size=3, stride=2),
    "f16 average": functional("avg_pool2d", torch.float16, **OVERLAPPING),
    "bf16 max": functional("max_pool2d", torch.bfloat16, **OVERLAPPING),
    "f64 average": functional("avg_pool2d", torch.float64, **OVERLAPPING),
    "u8 max": functional("max_pool2d", torch.uint8, **OVERLAPPING),
    "u8 average": functional("avg_pool2d", torch.uint8, **OVERLAPPING),
    "s8 average": functional("avg_pool2d", torch.int8, **OVERLAPPING),
    "s16 max": functional("max_pool2d", torch.int16, **OVERLAPPING),
    "s16 average": functional("avg_pool2d", torch.int16, **OVERLAPPING),
}


@lru_cache(maxsize=4)
def random_values(dtype: torch.dtype, count: int) -> torch.Tensor:
    if dtype.is_floating_point:
        return torch.rand(count, dtype=dtype)
    return torch.randint(128, [count], dtype=dtype)


def make_input(feature: Feature, elements: int, channels_last: bool) -> torch.Tensor:
    batch, channels = (1, 8) if elements == TINY_ELEMENTS else (8, 48)
    sizes = [round((elements / batch / channels) ** (1 / feature.rank))] * feature.rank
    values = random_values(feature.dtype, batch * channels * math.prod(sizes))
    if channels_last:
        return values.view(batch, *sizes, channels).movedim(-1, 1)
    return values.view(batch, channels, *sizes)


def rival_of(feature: Feature, x: torch.Tensor) -> tuple[Callable[[], Any], Any]:
    """PyTorch's call and its result. It has some 8-bit kernels only for quantised tensors."""
    try:
        return partial(feature.theirs, x), feature.theirs(x)
    except RuntimeError:
        quantized = torch._make_per_tensor_quantized_tensor(x, 1.0, 0)
        return partial(feature.theirs, quantized), feature.theirs(quantized).int_repr()


def speed_ups(feature: Feature, x: torch.Tensor, rounds: int) -> str:
    """The rival's time over that of nnpool's own call and, if it takes the call, of the bridge."""
    ours, mark = partial(feature.ours, x), ""
    try:
        theirs, expected = rival_of(feature, x)
    except RuntimeError:
        theirs, mark = partial(ours, backend="reference"), " (reference)"
        expected = theirs()
    # PyTorch's quantised averages multiply by a float reciprocal, which flips some ties.
    tolerance = {} if x.is_floating_point() else {"rtol": 0, "atol": 1}
    torch.testing.assert_close(ours(), expected, **tolerance)
    ratios = race(theirs, ours, rounds)
    return " / ".join(f"{ratio:.1f}x" for ratio in ratios) + mark


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=9, help="for a tiny input; a large one has 1")
    parser.add_argument("--large-mib", type=int, default=64, help="the size of a large input")
    parser.add_argument("--only", default="", help="part of a feature's name")
    arguments = parser.parse_args()
    start()
    columns = [f"{layout}, {size}" for layout in ("NCHW", "NHWC") for size in ("tiny", "large")]
    print_header(
        "Speed-up of nnpool's own call / of PyTorch's under `enable()`", ["Feature", *columns]
    )
    for name, feature in FEATURES.items():
        if arguments.only in name:
            large = (arguments.large_mib << 20) // feature.dtype.itemsize
            cells = [
                speed_ups(feature, make_input(feature, elements, channels_last), rounds)
                for channels_last in (False, True)
                for elements, rounds in ((TINY_ELEMENTS, arguments.rounds), (large, 1))
            ]
            print_row([name, *cells])


if __name__ == "__main__":
    main()
