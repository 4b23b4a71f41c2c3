"""The pooling functions of `tf.nn`, with their arguments. For a converted model, see `tflite`."""

from collections.abc import Sequence
from typing import Any, TypeAlias, Unpack

import numpy as np

from . import _nnpool
from ._spelling import CHANNELS_FIRST, CHANNELS_LAST, Extras, Sizes, as_tuple, look_up, spatial_rank

__all__ = [
    "avg_pool",
    "avg_pool1d",
    "avg_pool2d",
    "avg_pool3d",
    "max_pool",
    "max_pool1d",
    "max_pool2d",
    "max_pool3d",
    "max_pool_with_argmax",
    "pool",
]

_Padding: TypeAlias = str | Sequence[Sequence[int]]
_PADDINGS = {"SAME": "same", "VALID": "valid", "same": "same", "valid": "valid"}
_REDUCTIONS = {"MAX": "max", "AVG": "average"}
_FORMATS = {
    rank: {None: last, last.upper(): last, CHANNELS_FIRST[rank].upper(): CHANNELS_FIRST[rank]}
    for rank, last in CHANNELS_LAST.items()
}


class _Operator:
    """One reduction at one number of spatial axes, or at the input's."""

    def __init__(self, reduction: str, rank: int | None = None) -> None:
        self._reduction = reduction
        self._rank = rank

    def run(
        self,
        input: Any,
        ksize: Sizes,
        strides: Sizes | None,
        padding: _Padding,
        data_format: str | None = None,
        name: str | None = None,
        **extras: Unpack[Extras],
    ) -> Any:
        """`ksize` and `strides` have one value, one a spatial axis or one a dimension.

        `padding` is "SAME", "VALID", or a (before, after) pair for each dimension.
        """
        layout = _layout(input, data_format, self._rank)
        return _pool(input, self._reduction, layout, ksize, strides, padding, **extras)


max_pool = _Operator("max").run
max_pool1d = _Operator("max", 1).run
max_pool2d = _Operator("max", 2).run
max_pool3d = _Operator("max", 3).run
avg_pool = _Operator("average").run
avg_pool1d = _Operator("average", 1).run
avg_pool2d = _Operator("average", 2).run
avg_pool3d = _Operator("average", 3).run


def max_pool_with_argmax(
    input: Any,
    ksize: Sizes,
    strides: Sizes,
    padding: str,
    data_format: str = "NHWC",
    output_dtype: Any = np.int64,
    include_batch_in_index: bool = False,
    name: str | None = None,
    **extras: Unpack[Extras],
) -> Any:
    """The maxima, and their indices (y * width + x) * channels + c as int64."""
    if np.dtype(getattr(output_dtype, "name", output_dtype)) != np.int64:
        raise ValueError(f"output_dtype must be int64, not {output_dtype}")
    layout = look_up("data_format", data_format, {"NHWC": "nhwc"})
    order = "channels_last" if include_batch_in_index else "image"
    indices = {"return_indices": True, "index_order": order}
    return _pool(input, "max", layout, ksize, strides, padding, **indices, **extras)


def pool(
    input: Any,
    window_shape: Sizes,
    pooling_type: str,
    strides: Sizes | None = None,
    padding: str = "VALID",
    data_format: str | None = None,
    dilations: Sizes | None = None,
    name: str | None = None,
    **extras: Unpack[Extras],
) -> Any:
    """Pooling with dilation. `pooling_type` is "MAX" or "AVG"."""
    reduction = look_up("pooling_type", pooling_type, _REDUCTIONS)
    layout = _layout(input, data_format, None)
    return _pool(
        input, reduction, layout, window_shape, strides, padding, dilation=dilations, **extras
    )


def _layout(input: Any, data_format: str | None, rank: int | None) -> str:
    rank = rank or spatial_rank(_nnpool.shape_and_strides(input)[0])
    return look_up("data_format", data_format, _FORMATS[rank])


def _split(name: str, values: Any, layout: str, plain: Any) -> tuple[tuple[Any, ...], Any]:
    """The spatial axes' values, and the channels'. The batch's must be `plain`."""
    items = as_tuple(values)
    if len(items) != len(layout):
        return items, plain
    if as_tuple(items[0]) != as_tuple(plain):
        raise ValueError(f"{name} must be {plain} on the batch dimension")
    return (items[1:-1], items[-1]) if layout[-1] == "c" else (items[2:], items[1])


def _pool(
    input: Any,
    reduction: str,
    layout: str,
    ksize: Sizes,
    strides: Sizes | None,
    padding: _Padding,
    **keywords: Any,
) -> Any:
    kernel, depth = _split("ksize", ksize, layout, 1)
    stride, depth_stride = _split("strides", 1 if strides is None else strides, layout, 1)
    keywords |= {"like": "tensorflow", "padding": _padding(padding, layout)}
    if depth == 1 and depth_stride == 1:
        return _nnpool.pool(
            input, reduction, layout=layout, kernel=kernel, stride=stride, **keywords
        )

    # Pooling across the channels is 1-D pooling of each pixel.
    shape = _nnpool.shape_and_strides(input)[0]
    whole_groups = depth == depth_stride and depth > 0 and shape[-1] % depth == 0
    alone = {*kernel, *stride} == {1} and isinstance(padding, str)
    if not (whole_groups and alone and layout == "nhwc" and len(shape) == 4) or (
        reduction != "max" or keywords.get("return_indices") or keywords.get("out") is not None
    ):
        raise ValueError(
            "ksize and strides must be 1 on the channels, except in a plain NHWC max_pool2d"
            " of whole groups of channels, with no spatial window"
        )
    pixels = input.reshape(-1, shape[-1])
    pooled = _nnpool.pool(pixels, reduction, layout="nw", kernel=depth, **keywords)
    return pooled.reshape(*shape[:-1], shape[-1] // depth)


def _padding(padding: _Padding, layout: str) -> Any:
    if isinstance(padding, str | bytes):
        return look_up("padding", padding, _PADDINGS)
    pads, channels = _split("padding", padding, layout, (0, 0))
    if len(as_tuple(padding)) != len(layout) or as_tuple(channels) != (0, 0):
        raise ValueError("padding must have a pair for each dimension, and (0, 0) on the channels")
    return pads
