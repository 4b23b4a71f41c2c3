"""`check --run`: holds a model's own runtime to the rules that it claims."""

import importlib
import math
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .captures import identify
from .layer import Layer, Node, Report, flat, unflat

_PACKAGES = {
    "onnx": ("ONNX Runtime", "onnxruntime", "onnxruntime"),
    "tflite": ("LiteRT", "ai_edge_litert", "ai-edge-litert"),
}
# Finite, and far from overflow.
_PATTERNS = ("random", "ties", "negative")
_MOST_ELEMENTS = 2**22


def require_runtime(runtime: str) -> str:
    """The name and version of the installed runtime."""
    title, module, package = _PACKAGES[runtime]
    try:
        return f"{title} {importlib.import_module(module).__version__}"
    except ImportError as error:
        raise ValueError(f"--run needs {title}: pip install {package}") from error


def run_node(node: Node) -> Report:
    """Whether the runtime `departs` from the layer's rules and, if so, where."""
    assert node.layer is not None
    assert node.run is not None
    layer = _thinned(node.layer)
    call, plan = layer.call(), layer.plan()
    inputs = call.vectors(0)
    for pattern in _PATTERNS:
        x = unflat(inputs[pattern], layer.shape, layer.dtype)
        try:
            y = node.run(x)
        except Exception as error:  # Each runtime has exceptions of its own.
            return {"departs": True, "text": f"it refuses the layer: {str(error).strip()}"}
        if y.size != math.prod(plan.output_shape):
            text = f"its output has the shape {y.shape}, not {plan.output_shape}"
            return {"departs": True, "text": text}
        wrong = np.flatnonzero(np.frombuffer(call.mismatches(flat(x), flat(y)), np.uint8))
        if wrong.size:
            return _departure(layer, x, y.reshape(plan.output_shape), wrong)
    return {"departs": False}


def _thinned(layer: Layer) -> Layer:
    """One image, with its real channels if they fit: runtimes choose their kernels by those."""
    sizes = dict(zip(layer.layout, layer.shape, strict=True)) | {"n": 1}
    plane = math.prod(sizes.values()) // sizes["c"]
    sizes["c"] = min(sizes["c"], max(_MOST_ELEMENTS // plane, 1))
    keywords = layer.keywords | {"return_indices": None, "index_order": None}
    return replace(layer, shape=tuple(sizes.values()), keywords=keywords)


def _departure(layer: Layer, x: NDArray[Any], y: NDArray[Any], wrong: NDArray[np.intp]) -> Report:
    position = tuple(map(int, np.unravel_index(wrong[0], y.shape)))
    expected, observed = layer.plan()(x)[position].item(), y[position].item()
    text = (
        f"{wrong.size} of {y.size} outputs are off: at {list(position)} it gives {observed:.7g}, "
        f"not {expected:.7g}"
    )
    known = (
        "layout",
        "kernel",
        "dilation",
        "scale",
        "zero_point",
        "output_scale",
        "output_zero_point",
        "p",
    )
    stride = None if layer.keywords["kernel"] == "global" else layer.keywords["stride"] or 1
    keywords = {name: layer.keywords.get(name) for name in known}
    matches = identify(x, y, reduction=layer.reduction, stride=stride, **keywords)["matches"]
    return {
        "departs": True,
        "text": text + (f"; it {matches[0]['summary']}" if matches else ""),
        "wrong_outputs": wrong.size,
        "position": list(position),
        "expected": expected,
        "observed": observed,
    }
