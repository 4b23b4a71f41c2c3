"""From the arguments of PyTorch's operators to the keywords of `nnpool.pool`.

The functions and the bridge both use these. The defaults are those of aten's schemas.
"""

from collections.abc import Sequence
from typing import Any, TypeAlias

from .._spelling import CHANNELS_FIRST, Sizes, as_tuple

Layer: TypeAlias = dict[str, Any]
OutputSize: TypeAlias = int | Sequence[int | None] | None


def layout_of(shape: Sequence[int], rank: int) -> str:
    if len(shape) not in (rank + 1, rank + 2):
        raise ValueError(
            f"input must have {rank + 1} or {rank + 2} dimensions, not shape {tuple(shape)}"
        )
    return CHANNELS_FIRST[rank][-len(shape) :]


def max_layer(
    shape: Sequence[int],
    rank: int,
    kernel_size: Sizes,
    stride: Sizes | None = None,
    padding: Sizes = 0,
    dilation: Sizes = 1,
    ceil_mode: bool = False,
) -> Layer:
    layer = _windows(shape, rank, kernel_size, stride, padding, ceil_mode)
    layer["dilation"] = dilation
    return layer


def average_layer(
    shape: Sequence[int],
    rank: int,
    kernel_size: Sizes,
    stride: Sizes | None = None,
    padding: Sizes = 0,
    ceil_mode: bool = False,
    count_include_pad: bool = True,
    divisor_override: int | None = None,
) -> Layer:
    layer = _windows(shape, rank, kernel_size, stride, padding, ceil_mode)
    layer["count_padding"] = count_include_pad
    layer["divisor"] = divisor_override
    return layer


def adaptive_layer(shape: Sequence[int], rank: int, output_size: OutputSize) -> Layer:
    layout = layout_of(shape, rank)
    sizes = as_tuple(output_size)
    if sizes and sizes[0] is output_size:  # A lone value stands for every axis.
        sizes *= rank
    if len(sizes) != rank:
        raise ValueError(f"output_size must be an int or have {rank} values, not {len(sizes)}")
    if None in sizes:
        pairs = zip(sizes, shape[-rank:], strict=True)
        sizes = tuple(whole if size is None else size for size, whole in pairs)
    return {"layout": layout, "like": "torch", "output_size": sizes}


def _windows(
    shape: Sequence[int],
    rank: int,
    kernel_size: Sizes,
    stride: Sizes | None,
    padding: Sizes,
    ceil_mode: bool,
) -> Layer:
    if not (type(kernel_size) is int and type(padding) is int and 2 * padding <= kernel_size):
        _check_pads(as_tuple(kernel_size), as_tuple(padding), rank)
    return {
        "layout": layout_of(shape, rank),
        "like": "torch",
        "kernel": kernel_size,
        "stride": stride,
        "padding": padding,
        "ceil_mode": ceil_mode,
    }


def _check_pads(windows: tuple[Any, ...], pads: tuple[Any, ...], rank: int) -> None:
    try:
        for window, pad in zip(windows * rank, pads * rank, strict=False):
            if 2 * pad > window > 0:
                raise ValueError(f"padding {pads} must be at most half of kernel_size {windows}")
    except TypeError:
        raise ValueError("kernel_size and padding must be integers") from None
