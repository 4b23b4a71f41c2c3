"""ONNX's pooling operators at opset 22, and ONNX Runtime's two quantised averages.

Attributes are keywords with ONNX's names. The input is (N, C, then one to three spatial axes).
"""

from collections.abc import Sequence
from typing import Any, TypedDict, Unpack

from ._nnpool import pool, shape_and_strides
from ._spelling import CHANNELS_FIRST, CHANNELS_LAST, Extras, as_tuple, look_up, spatial_rank

__all__ = [
    "average_pool",
    "global_average_pool",
    "global_lp_pool",
    "global_max_pool",
    "lp_pool",
    "max_pool",
    "qlinear_average_pool",
    "qlinear_global_average_pool",
]

_AUTO_PADS = {
    "NOTSET": None,
    "VALID": "valid",
    "SAME_UPPER": "same_upper",
    "SAME_LOWER": "same_lower",
}
_STORAGE_ORDERS = {0: "channels_first", 1: "column_major"}
_LAYOUTS = {0: CHANNELS_FIRST, 1: CHANNELS_LAST}


class _Placing(TypedDict, total=False):
    strides: Sequence[int] | None
    pads: Sequence[int] | None
    dilations: Sequence[int] | None
    auto_pad: str | bytes
    ceil_mode: int


class _Window(_Placing, Extras, total=False):
    """The optional attributes of every windowed operator, and nnpool's own keywords."""


def max_pool(
    x: Any,
    kernel_shape: Sequence[int],
    *,
    storage_order: int = 0,
    return_indices: bool = False,
    **attributes: Unpack[_Window],
) -> Any:
    """MaxPool. With `return_indices` it gives both outputs, (Y, Indices)."""
    order = look_up("storage_order", storage_order, _STORAGE_ORDERS)
    return _windowed(
        x, "max", kernel_shape, return_indices=return_indices, index_order=order, **attributes
    )


def average_pool(
    x: Any,
    kernel_shape: Sequence[int],
    *,
    count_include_pad: int = 0,
    **attributes: Unpack[_Window],
) -> Any:
    """AveragePool. On stored integers it rounds as QLinearAveragePool does."""
    return _windowed(x, "average", kernel_shape, count_padding=count_include_pad, **attributes)


def lp_pool(
    x: Any, kernel_shape: Sequence[int], *, p: float = 2, **attributes: Unpack[_Window]
) -> Any:
    """LpPool: the p-th root of the sum of |x|^p."""
    return _windowed(x, "lp", kernel_shape, p=p, **attributes)


def global_max_pool(x: Any, **extras: Unpack[Extras]) -> Any:
    """GlobalMaxPool."""
    return _global(x, "max", **extras)


def global_average_pool(x: Any, **extras: Unpack[Extras]) -> Any:
    """GlobalAveragePool. On stored integers it rounds as QLinearGlobalAveragePool does."""
    return _global(x, "average", **extras)


def global_lp_pool(x: Any, *, p: float = 2, **extras: Unpack[Extras]) -> Any:
    """GlobalLpPool."""
    return _global(x, "lp", p=p, **extras)


def qlinear_average_pool(
    x: Any,
    x_scale: float,
    x_zero_point: int,
    y_scale: float,
    y_zero_point: int,
    kernel_shape: Sequence[int],
    *,
    count_include_pad: int = 0,
    channels_last: int = 0,
    **attributes: Unpack[_Placing],
) -> Any:
    """com.microsoft.QLinearAveragePool."""
    return _windowed(
        x,
        "average",
        kernel_shape,
        count_padding=count_include_pad,
        channels_last=channels_last,
        **_quantization(x_scale, x_zero_point, y_scale, y_zero_point),
        **attributes,
    )


def qlinear_global_average_pool(
    x: Any,
    x_scale: float,
    x_zero_point: int,
    y_scale: float,
    y_zero_point: int,
    *,
    channels_last: int = 0,
) -> Any:
    """com.microsoft.QLinearGlobalAveragePool."""
    quantization = _quantization(x_scale, x_zero_point, y_scale, y_zero_point)
    return _global(x, "average", channels_last=channels_last, **quantization)


def _quantization(*values: float) -> dict[str, Any]:
    names = ("scale", "zero_point", "output_scale", "output_zero_point")
    return dict(zip(names, values, strict=True))


def _layout(x: Any, channels_last: int) -> str:
    return look_up("channels_last", channels_last, _LAYOUTS)[spatial_rank(shape_and_strides(x)[0])]


def _global(x: Any, reduction: str, *, channels_last: int = 0, **keywords: Any) -> Any:
    layout = _layout(x, channels_last)
    return pool(x, reduction, kernel="global", layout=layout, like="onnx", **keywords)


def _windowed(
    x: Any,
    reduction: str,
    kernel_shape: Sequence[int],
    *,
    strides: Sequence[int] | None = None,
    pads: Sequence[int] | None = None,
    dilations: Sequence[int] | None = None,
    auto_pad: str | bytes = "NOTSET",
    channels_last: int = 0,
    **keywords: Any,
) -> Any:
    layout = _layout(x, channels_last)
    rank = len(layout) - 2
    pads = _counted("pads", pads, 2 * rank)
    rule = look_up("auto_pad", auto_pad, _AUTO_PADS)
    if rule and any(pads):
        raise ValueError("pads cannot be given with auto_pad")
    return pool(
        x,
        reduction,
        layout=layout,
        like="onnx",
        kernel=_counted("kernel_shape", kernel_shape, rank),
        stride=_counted("strides", strides, rank),
        dilation=_counted("dilations", dilations, rank),
        padding=rule or list(zip(pads[:rank], pads[rank:], strict=True)),
        **keywords,
    )


def _counted(name: str, attribute: Sequence[int] | None, count: int) -> tuple[int, ...]:
    """ONNX never repeats one value for all axes. An absent attribute gives no values."""
    values = () if attribute is None else as_tuple(attribute)
    if len(values) not in (0, count):
        raise ValueError(f"{name} must have {count} values for this input, not {len(values)}")
    return values
