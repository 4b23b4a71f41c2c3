"""`identify`: the rules behind an input and an output captured from somewhere else."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .layer import Layer, Report, flat, unflat
from .spelling import spelled

# What `identify` finds for itself, or cannot vary.
SEARCHED = (
    "like",
    "padding",
    "ceil_mode",
    "count_padding",
    "divisor",
    "rounding",
    "nan",
    "activation",
    "clamp",
    "output_size",
)
_UINT16_OFFSET = 2**15


def identify(
    x: ArrayLike, y: ArrayLike, *, reduction: str | None = None, **keywords: Any
) -> Report:
    """Finds the padding, divisor, rounding and clamp under which `x` pools to `y`.

    It takes the `layout`, `kernel`, `stride`, `dilation` and quantisation of `nnpool.pool`.
    `matches` lists the rules that reproduce `y`. With several, `telling_input` is an input on which
    they part; with none, `nearest` has the closest rules and where they fail.
    """
    for name in SEARCHED:
        if keywords.get(name) is not None:
            raise ValueError(f"{name} does not apply: identify finds the rules")
    if keywords.get("kernel") is None:
        raise ValueError("kernel is required: identify does not search for the window")
    given, observed = np.asarray(x), np.asarray(y)
    stored, offset = _poolable(given, observed)
    if offset:
        keywords["zero_point"] = (keywords.get("zero_point") or 0) - offset
        if keywords.get("output_zero_point") is not None:
            keywords["output_zero_point"] -= offset
    reduction = reduction or (None if keywords.get("p") is None else "lp")
    padding = None if isinstance(keywords["kernel"], str) else "same"
    layer = Layer.given(
        stored.shape, stored.dtype, reduction or "max", keywords | {"padding": padding}
    )
    call = layer.call()

    if padding is None and observed.size == np.prod(layer.plan().output_shape):
        observed = observed.reshape(layer.plan().output_shape)
    axes = list(zip(layer.layout, given.shape, observed.shape, strict=False))
    if (
        observed.ndim != given.ndim
        or observed.size == 0
        or any(a != b for axis, a, b in axes if axis in "nc")
    ):
        raise ValueError(
            f"an output of shape {observed.shape} cannot come from an input of shape "
            f"{given.shape} in layout {layer.layout}"
        )
    sizes = [size for axis, _, size in axes if axis not in "nc"]
    found = call.identify(sizes, reduction is None, flat(stored), flat(observed) - offset)

    for rules in filter(None, (*found["matches"], found["nearest"])):
        rules["runtimes"] = [spelled(runtime) for runtime in rules["runtimes"]]
    if nearest := found["nearest"]:
        position = np.unravel_index(nearest["position"], observed.shape)
        nearest["position"] = list(map(int, position))
        nearest["expected"] += offset
        nearest["observed"] = float(observed[position])
    telling = found["telling_input"] and unflat(found["telling_input"], given.shape, np.float64)
    found["telling_input"] = (
        (telling + offset).astype(given.dtype if offset else stored.dtype) if len(telling) else None
    )
    notes = [f"uint16 is judged as int16, with {offset} taken off each value"] if offset else []
    return found | {"outputs": observed.size, "notes": notes}


def _poolable(x: NDArray[Any], y: NDArray[Any]) -> tuple[NDArray[Any], int]:
    """The input in a type that nnpool has, and what was taken off each value to fit it."""
    for name, array in (("input", x), ("output", y)):
        if array.dtype.kind not in "biuf" and array.dtype.name != "bfloat16":
            raise ValueError(f"the {name} must hold real numbers, not {array.dtype}")
    if x.dtype.kind in "biu" and (flat(y) != np.floor(flat(y))).any():
        return x.astype(np.float32), 0
    if x.dtype.name == "uint16":
        offset = _UINT16_OFFSET if x.size and x.max() >= _UINT16_OFFSET else 0
        return (x.astype(np.int32) - offset).astype(np.int16), offset
    return x.astype(np.uint8 if x.dtype == bool else x.dtype.newbyteorder("="), copy=False), 0
