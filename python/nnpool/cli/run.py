"""`nnpool run`: pools one file into another."""

import argparse
import time
from collections.abc import Callable
from typing import Any

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

from .._nnpool import CHOICES, Plan, pool
from ..files import read_tensor, write_tensor
from .options import Commands, add_layer_options, add_tensor_options, layer_keywords
from .text import print_fields

# A small layer is run again for this long, so that its time is not that of a cold start.
_TIMING_SECONDS = 0.02


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser(
        "run",
        help="pool a tensor file or an image",
        epilog="example: nnpool run photo.jpg small.png average --kernel 3 --stride 2",
    )
    parser.add_argument("input", help=".npy, .npz, an image, or raw bytes")
    parser.add_argument("output", help=".npy, .npz, an image, or .bin")
    parser.add_argument("reduction", choices=CHOICES["reduction"])
    parser.add_argument("--check", action="store_true", help="compare with the reference kernel")
    parser.add_argument("--threads", type=int, help="the most threads to use")
    parser.add_argument("--backend", choices=CHOICES["backend"])
    parser.add_argument("--device", help="an OpenCL device's number, or part of its name")
    add_layer_options(parser)
    add_tensor_options(parser)
    parser.set_defaults(handler=_run)


def _run(arguments: argparse.Namespace) -> int:
    stored, layout = read_tensor(arguments.input, arguments.shape, arguments.type)
    reduction = arguments.reduction
    layer: dict[str, Any] = {"layout": layout, **layer_keywords(arguments)}
    # There are no uint16 kernels, but float64 holds the sums of a 16-bit image exactly.
    widened = stored.dtype == np.uint16 and layout is not None
    x = stored.astype(np.float64) if widened else stored

    place = {name: getattr(arguments, name) for name in ("threads", "backend", "device")}
    plan = Plan(x.shape, x.dtype, reduction, **layer, **place)
    y = np.empty(plan.output_shape, plan.output_dtype)
    seconds = _best_time(plan, x, y)
    agreement = _agreement(x, y, reduction, layer) if arguments.check else "not compared"
    if widened and reduction not in ("sum", "lp"):
        y = _rounding(layer)(y).clip(0, 65535).astype(np.uint16)
    if agreement is not None:
        write_tensor(arguments.output, y, layer["layout"])

    fields = {
        "input": f"{stored.dtype} {layer['layout']} {stored.shape}",
        "output": f"{y.dtype} {layer['layout']} {y.shape}",
        "kernel": plan.kernel,
        "instruction set": plan.instruction_set,
        "time": f"{seconds * 1e6:,.1f} us",
    }
    if arguments.check:
        fields["result"] = agreement or "DIFFERS from the reference, and was not written"
    print_fields(fields)
    return 1 if agreement is None else 0


def _rounding(layer: dict[str, Any]) -> Callable[[NDArray[Any]], Any]:
    """How the layer rounds unsigned integers. What it makes of 1.5 and 2.5 tells its rule."""
    rules = {name: layer.get(name) for name in ("like", "rounding")}
    pairs = np.array([[1, 2], [2, 3]], np.uint8)
    match pool(pairs, "average", kernel=2, layout="cw", **rules).ravel().tolist():
        case [1, 2]:
            return np.trunc
        case [2, 2]:
            return np.rint
    return lambda y: np.floor(y + 0.5)


def _best_time(plan: Plan, x: NDArray[Any], y: NDArray[Any]) -> float:
    times: list[float] = []
    deadline = time.perf_counter() + _TIMING_SECONDS
    while (start := time.perf_counter()) < deadline or not times:
        plan(x, out=y)
        times.append(time.perf_counter() - start)
    return min(times)


def _agreement(
    x: NDArray[Any], y: NDArray[Any], reduction: str, layer: dict[str, Any]
) -> str | None:
    """How `y` agrees with the reference kernel, or None if it breaks the library's promise."""
    expected = pool(x, reduction, **layer, backend="reference")
    with np.errstate(all="ignore"):
        same = (y == expected) | ((y != y) & (expected != expected))
        if same.all():
            return "equals the reference"
        if x.dtype.kind in "biu" or reduction in ("max", "min"):
            return None
        unclamped: dict[str, Any] = {**layer, "clamp": None, "activation": None}
        magnitude = pool(np.abs(x.astype(np.float64)), reduction, **unclamped, backend="reference")
        exact, limits = expected.astype(np.float64), ml_dtypes.finfo(y.dtype)
        rounding = float(limits.eps) * np.abs(exact) + float(limits.smallest_subnormal)
        near = np.abs(y.astype(np.float64) - exact) <= 1e-5 * magnitude + rounding
    return "equals the reference, within float rounding" if (same | near).all() else None
