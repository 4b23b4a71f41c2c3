"""The pooling operators of TensorFlow Lite (LiteRT), as its reference kernels compute them.

The keywords are the fields of `Pool2DOptions`, and the input is NHWC. An enumeration is given by
its name or by its number in the schema.
"""

from typing import Any, NotRequired, Unpack

from ._nnpool import pool
from ._spelling import Extras, look_up

__all__ = ["average_pool_2d", "l2_pool_2d", "max_pool_2d"]


def _enumeration(*values: str) -> dict[str | int, str]:
    names: dict[str | int, str] = {value.upper(): value for value in values}
    return names | {value: value for value in values} | dict(enumerate(values))


_PADDINGS = _enumeration("same", "valid")
_ACTIVATIONS = _enumeration("none", "relu", "relu_n1_to_1", "relu6")


class _Pool2DOptions(Extras):
    padding: str | int
    filter_height: int
    filter_width: int
    stride_h: int
    stride_w: int
    fused_activation_function: NotRequired[str | int]


def max_pool_2d(input: Any, **options: Unpack[_Pool2DOptions]) -> Any:
    """MAX_POOL_2D."""
    return _pool_2d(input, "max", **options)


def average_pool_2d(input: Any, **options: Unpack[_Pool2DOptions]) -> Any:
    """AVERAGE_POOL_2D."""
    return _pool_2d(input, "average", **options)


def l2_pool_2d(input: Any, **options: Unpack[_Pool2DOptions]) -> Any:
    """L2_POOL_2D: the root mean square."""
    return _pool_2d(input, "l2", **options)


def _pool_2d(
    input: Any,
    reduction: str,
    *,
    padding: str | int,
    filter_height: int,
    filter_width: int,
    stride_h: int,
    stride_w: int,
    fused_activation_function: str | int = "NONE",
    **extras: Unpack[Extras],
) -> Any:
    return pool(
        input,
        reduction,
        layout="nhwc",
        like="tflite",
        kernel=(filter_height, filter_width),
        stride=(stride_h, stride_w),
        padding=look_up("padding", padding, _PADDINGS),
        activation=look_up("fused_activation_function", fused_activation_function, _ACTIVATIONS),
        **extras,
    )
