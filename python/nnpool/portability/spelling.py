"""Renames a call's arguments from nnpool's keywords to those of the runtime's own operator."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..files import TYPES
from .layer import Report


def spelled(call: Report) -> Report:
    """Adds the `arguments` to a call from the C++ side."""
    arguments = _SPELLINGS[call["runtime"]](call["operator"], call["pool"], call["resolved"])
    return call | {"arguments": {k: v for k, v in arguments.items() if v is not None}}


def _named_padding(pool: Report) -> str | None:
    padding = pool.get("padding")
    return padding.upper() if isinstance(padding, str) else None


def _spatial_axes(layer: Report) -> list[int]:
    return [axis + (2 if layer["channels_first"] else 1) for axis in range(len(layer["size"]))]


def _height_and_width(values: list[int]) -> dict[str, int]:
    return dict(zip("hw", values, strict=True))


def _lone(sizes: list[int]) -> int | list[int]:
    return sizes[0] if len(sizes) == 1 else sizes


def _four_pads(prefix: str, layer: Report) -> Report:
    (top, left), (bottom, right) = layer["pad_before"], layer["pad_after"]
    pads = {"left": left, "right": right, "top": top, "bottom": bottom}
    return {f"{prefix}_{side}": pad for side, pad in pads.items()}


def _onnx(operator: str, pool: Report, layer: Report) -> Report:
    power = {"p": int(pool["p"]) if "p" in pool else None}
    if pool["kernel"] == "global":
        return power if "Global" in operator else {"axes": _spatial_axes(layer)}
    rule = _named_padding(pool)
    return power | {
        "kernel_shape": layer["kernel"],
        "strides": layer["stride"],
        "dilations": pool.get("dilation"),
        "auto_pad": "SAME_UPPER" if rule == "SAME" else rule,
        "pads": None if rule else layer["pad_before"] + layer["pad_after"],
        "ceil_mode": 1 if pool.get("ceil_mode") else None,
        "count_include_pad": int(pool["count_padding"]) if "count_padding" in pool else None,
        "storage_order": 1 if pool.get("index_order") == "column_major" else None,
    }


def _torch(operator: str, pool: Report, layer: Report) -> Report:
    indices = {"return_indices": pool.get("return_indices")}
    if "output_size" in pool:
        return {"output_size": pool["output_size"], **indices}
    return {
        "norm_type": pool.get("p"),
        "kernel_size": _lone(layer["kernel"]),
        "stride": _lone(layer["stride"]),
        "padding": None if "p" in pool else _lone(layer["pad_before"]),
        "dilation": pool.get("dilation"),
        "ceil_mode": pool.get("ceil_mode"),
        "count_include_pad": pool.get("count_padding"),
        "divisor_override": pool.get("divisor"),
        **indices,
    }


def _tensorflow(operator: str, pool: Report, layer: Report) -> Report:
    if pool["kernel"] == "global":
        return {"axis": _spatial_axes(layer), "keepdims": True}
    if operator == "pool":
        return {
            "window_shape": layer["kernel"],
            "pooling_type": "MAX" if pool["reduction"] == "max" else "AVG",
            "padding": "VALID",
            "dilations": layer["dilation"],
        }
    return {
        "ksize": layer["kernel"],
        "strides": layer["stride"],
        "padding": _named_padding(pool) or [[0, 0], *pool["padding"], [0, 0]],
    }


def _tflite(operator: str, pool: Report, layer: Report) -> Report:
    if pool["kernel"] == "global":
        return {"axis": _spatial_axes(layer), "keep_dims": True}
    return {
        "padding": _named_padding(pool),
        "stride_w": layer["stride"][1],
        "stride_h": layer["stride"][0],
        "filter_width": layer["kernel"][1],
        "filter_height": layer["kernel"][0],
        "fused_activation_function": pool.get("activation", "").upper() or None,
    }


def _nnapi(operator: str, pool: Report, layer: Report) -> Report:
    rule = _named_padding(pool)
    activation = pool.get("activation", "none").replace("_n1_to_", "").upper()
    return {
        **(
            {"padding": f"ANEURALNETWORKS_PADDING_{rule}"} if rule else _four_pads("padding", layer)
        ),
        "stride_width": layer["stride"][1],
        "stride_height": layer["stride"][0],
        "filter_width": layer["kernel"][1],
        "filter_height": layer["kernel"][0],
        "fuse_code": f"ANEURALNETWORKS_FUSED_{activation}",
    }


def _cmsis(operator: str, pool: Report, layer: Report) -> Report:
    dtype = TYPES[layer["type"]]
    limits: Any = np.iinfo(dtype) if dtype.kind == "i" else np.finfo(dtype)
    ends = np.array([limits.min, limits.max], dtype).tolist()
    bounds = (
        end if own is None else type(end)(own)
        for own, end in zip(layer["clamp"], ends, strict=True)
    )
    return {
        "filter_dims": _height_and_width(layer["kernel"]),
        "stride": _height_and_width(layer["stride"]),
        "padding": _height_and_width(layer["pad_before"]),
        "output_dims": _height_and_width(layer["output_size"]),
        "activation": dict(zip(("min", "max"), bounds, strict=True)),
    }


def _nnom(operator: str, pool: Report, layer: Report) -> Report:
    shift = {"output_shift": pool.get("output_shift")}
    if pool["kernel"] == "global":
        return shift
    padding = f"PADDING_{_named_padding(pool)}"
    return {"kernel": layer["kernel"], "stride": layer["stride"], "padding": padding, **shift}


def _acl(operator: str, pool: Report, layer: Report) -> Report:
    return {
        "pool_size": _height_and_width(layer["kernel"]),
        "stride_x": layer["stride"][1],
        "stride_y": layer["stride"][0],
        **_four_pads("pad", layer),
        "round": "CEIL" if pool.get("ceil_mode") else "FLOOR",
        "exclude_padding": not pool["count_padding"] if "count_padding" in pool else None,
        "fixed_point_position": pool.get("fraction_bits"),
    }


_SPELLINGS: dict[str, Callable[[str, Report, Report], Report]] = {
    "onnx": _onnx,
    "torch": _torch,
    "tensorflow": _tensorflow,
    "tflite": _tflite,
    "nnapi": _nnapi,
    "cmsis": _cmsis,
    "nnom": _nnom,
    "acl": _acl,
}
