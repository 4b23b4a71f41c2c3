"""The pooling functions of `torch.nn.functional`, on any array."""

import math
from typing import Any, Unpack

from .._nnpool import pool, shape_and_strides
from .._spelling import Extras, Sizes
from ._layers import Layer, OutputSize, adaptive_layer, average_layer, max_layer


class Operators:
    """The functions for one number of spatial axes. The input's batch dimension is optional."""

    def __init__(self, rank: int) -> None:
        self._rank = rank

    def max_pool(
        self,
        input: Any,
        kernel_size: Sizes,
        stride: Sizes | None = None,
        padding: Sizes = 0,
        dilation: Sizes = 1,
        ceil_mode: bool = False,
        return_indices: bool = False,
        **extras: Unpack[Extras],
    ) -> Any:
        """The maxima and, if asked, their indices within each plane."""
        shape = shape_and_strides(input)[0]
        layer = max_layer(shape, self._rank, kernel_size, stride, padding, dilation, ceil_mode)
        return pool(input, "max", return_indices=return_indices, **layer, **extras)

    def avg_pool(
        self,
        input: Any,
        kernel_size: Sizes,
        stride: Sizes | None = None,
        padding: Sizes = 0,
        ceil_mode: bool = False,
        count_include_pad: bool = True,
        divisor_override: int | None = None,
        **extras: Unpack[Extras],
    ) -> Any:
        """The averages. Stored integers round as a quantised tensor's do."""
        shape, strides = shape_and_strides(input)
        layer = average_layer(
            shape,
            self._rank,
            kernel_size,
            stride,
            padding,
            ceil_mode,
            count_include_pad,
            divisor_override,
        )
        return self._average(input, shape, strides, layer, extras)

    def lp_pool(
        self,
        input: Any,
        norm_type: float,
        kernel_size: Sizes,
        stride: Sizes | None = None,
        ceil_mode: bool = False,
        **extras: Unpack[Extras],
    ) -> Any:
        """(cells * mean(x^p))^(1/p), with no absolute value unless p is infinite."""
        shape = shape_and_strides(input)[0]
        layer = max_layer(shape, self._rank, kernel_size, stride, ceil_mode=ceil_mode)
        if norm_type in (math.inf, -math.inf):
            return pool(abs(input), "max" if norm_type > 0 else "min", **layer, **extras)
        return pool(input, "lp", p=norm_type, **layer, **extras)

    def adaptive_max_pool(
        self,
        input: Any,
        output_size: OutputSize,
        return_indices: bool = False,
        **extras: Unpack[Extras],
    ) -> Any:
        """The maxima of `output_size` bins. None keeps an axis's size."""
        layer = adaptive_layer(shape_and_strides(input)[0], self._rank, output_size)
        return pool(input, "max", return_indices=return_indices, **layer, **extras)

    def adaptive_avg_pool(
        self, input: Any, output_size: OutputSize, **extras: Unpack[Extras]
    ) -> Any:
        """The averages of `output_size` bins. None keeps an axis's size."""
        shape, strides = shape_and_strides(input)
        layer = adaptive_layer(shape, self._rank, output_size)
        return self._average(input, shape, strides, layer, extras)

    def _average(
        self,
        input: Any,
        shape: tuple[int, ...],
        strides: tuple[int, ...],
        layer: Layer,
        extras: Extras,
    ) -> Any:
        # PyTorch picks its quantised kernel by the memory format, and only the channels-last one
        # subtracts the zero point before it rounds.
        batched = len(shape) == self._rank + 2
        if extras.get("zero_point") and batched and _channels_last(shape, strides):
            layer["rounding"] = "half_even_centered"
        return pool(input, "average", **layer, **extras)


def _channels_last(shape: tuple[int, ...], strides: tuple[int, ...]) -> bool:
    """Whether the channels are innermost. A lone channel is, and others in 1-D never count."""
    return shape[1] == 1 or (len(shape) > 3 and strides[1] == 1)
