"""The pooling layers of an ONNX model, as ONNX's specification at opset 22 means them."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import ModelProto, NodeProto, TensorProto, helper, numpy_helper

from . import onnx_graph
from .layer import Layer, Node, UnjudgedError, reduced_layout, spatial_layout
from .onnx_graph import Scope, attributes
from .shapes import InputShapes, fixed_inputs, require_fixed

_POOLS = {
    "MaxPool": "max",
    "AveragePool": "average",
    "LpPool": "lp",
    "GlobalMaxPool": "max",
    "GlobalAveragePool": "average",
    "GlobalLpPool": "lp",
    "QLinearAveragePool": "average",
    "QLinearGlobalAveragePool": "average",
}
_REDUCERS = {"ReduceMean": "average", "ReduceMax": "max"}
_DOMAINS = ("", "ai.onnx", "com.microsoft")
_TYPES: dict[int, str] = {
    TensorProto.FLOAT: "f32",
    TensorProto.FLOAT16: "f16",
    TensorProto.BFLOAT16: "bf16",
    TensorProto.DOUBLE: "f64",
    TensorProto.UINT8: "u8",
    TensorProto.INT8: "s8",
    TensorProto.INT16: "s16",
}


class _UnsizedError(UnjudgedError):
    pass


def read(path: Path, input_shape: InputShapes) -> list[Node]:
    """Starts again whenever `_pin_size` corrects a layer's size, since later sizes follow it."""
    model = onnx_graph.load(path)
    declared = onnx_graph.inputs(model)
    fixed = fixed_inputs(declared, input_shape)
    prepared = onnx_graph.for_inference(model, fixed)
    editable = list(onnx_graph.nodes(prepared))
    notes: dict[int, str] = {}
    while True:
        found = []
        places = [(s, node) for s in onnx_graph.scopes(model, prepared) for node in s.graph.node]
        for place, (scope, node) in enumerate(places):
            entry = Node(
                _text(node.name or "".join(node.output[:1])), _text(node.op_type), scope.path
            )
            try:
                if not _fill(entry, model, scope, node):
                    continue
            except UnjudgedError as error:
                if isinstance(error, _UnsizedError):
                    require_fixed(declared, fixed)
                entry.problem = str(error)
            if place not in notes and (note := _pin_size(entry, scope, node, editable[place])):
                notes[place] = note
                onnx_graph.forget_shapes(prepared)
                break
            if place in notes:
                entry.notes.append(notes[place])
            found.append(entry)
        else:
            return found


def _text(name: str | bytes) -> str:
    """Protobuf gives bytes for a name that is not UTF-8."""
    return name.decode(errors="replace") if isinstance(name, bytes) else name


def _fill(entry: Node, model: ModelProto, scope: Scope, node: NodeProto) -> bool:
    """Tells whether the node is a pooling layer."""
    kind = entry.operator
    if node.domain not in _DOMAINS or kind not in _POOLS | _REDUCERS:
        if "Pool" in kind and "Roi" not in kind:
            raise UnjudgedError("nnpool does not know this operator's rules")
        return False
    shape = scope.shape(node.input[0])
    settings = attributes(node)
    if kind in _REDUCERS:
        layout = _reduced_layout(scope, node, settings.get("axes"))
        if layout is None:
            return False
    else:
        layout = spatial_layout(len(shape or "ncw"), not settings.get("channels_last"))
    if shape is None or any(
        n is None and axis in "dhw" for n, axis in zip(shape, layout, strict=True)
    ):
        raise _UnsizedError("the size of its input cannot be inferred")

    keywords: dict[str, Any] = {"layout": layout, "like": "onnx", **_window(kind, settings)}
    sizes = [size or 1 for size in shape]
    indexed = any(name and scope.consumers[name] for name in node.output[1:])
    if indexed:
        keywords["return_indices"] = True
        keywords["index_order"] = "column_major" if settings.get("storage_order") else None
        # An open batch is judged as two images: runtimes number the second one differently.
        if any(own is None or own[:1] == (None,) for own in onnx_graph.inputs(model).values()):
            sizes[0] = max(sizes[0], 2)
    reduction = (_POOLS | _REDUCERS)[kind]
    chain = [node]  # The nodes that `--run` runs.
    element = scope.types[node.input[0]].tensor_type.elem_type
    if kind.startswith("QLinear"):
        keywords |= _quantization(scope, node.input[1:3], node.input[3:5])
    elif reduction != "lp" and not indexed and (quantized := _between_quantizers(scope, node)):
        chain, element, scales = quantized
        keywords |= scales | {"rounding": "half_even_centered"}
        entry.operator = f"QDQ {kind}"
    if element not in _TYPES:
        raise UnjudgedError(f"its type is {TensorProto.DataType.Name(element).lower()}")
    entry.layer = Layer(tuple(sizes), _TYPES[element], reduction, keywords, entry.operator)
    entry.run = partial(_run, model, scope, chain)
    return True


def _window(kind: str, settings: dict[str, Any]) -> dict[str, Any]:
    keywords = {"p": settings.get("p", 2)} if kind.endswith("LpPool") else {}
    if "Global" in kind or kind in _REDUCERS:
        return keywords | {"kernel": "global"}
    pads = settings.get("pads", [])
    rule = _text(settings.get("auto_pad", "")).lower()
    return keywords | {
        "kernel": settings.get("kernel_shape"),
        "stride": settings.get("strides"),
        "dilation": settings.get("dilations"),
        "padding": list(zip(pads, pads[len(pads) // 2 :], strict=False))
        if rule in ("", "notset")
        else rule,
        "ceil_mode": bool(settings.get("ceil_mode")),
        "count_padding": bool(settings.get("count_include_pad")) or None,
    }


def _reduced_layout(scope: Scope, node: NodeProto, axes: Sequence[int] | None) -> str | None:
    shape = scope.shape(node.input[0])
    if len(node.input) > 1 and node.input[1]:
        given = scope.constant(node.input[1])
        if given is None:
            if shape is not None and len(shape) < 4:
                return None
            raise UnjudgedError("its axes are not a constant of the model")
        axes = given.reshape(-1).tolist()
    if not axes:
        return None
    if shape is None:
        return reduced_layout(len(axes) + 2, axes) if len(axes) > 1 else None
    return None if len(axes) == 1 and _normalizes(scope, node) else reduced_layout(len(shape), axes)


def _normalizes(scope: Scope, node: NodeProto) -> bool:
    """Whether the node is the mean or the variance of a spelled-out normalisation or softmax."""
    before = scope.producers.get(node.input[0])
    if before is not None and before.op_type in ("Pow", "Mul") and _squares(scope, before):
        return True
    return any(
        after is not None and after.op_type == "Sub" and node.input[0] in after.input
        for after in scope.consumers[node.output[0]]
    )


def _squares(scope: Scope, node: NodeProto) -> bool:
    if node.op_type == "Mul":
        return len(set(node.input)) == 1
    power = scope.constant(node.input[1])
    return power is None or bool((power == 2).all())


def _quantization(scope: Scope, before: Sequence[str], after: Sequence[str]) -> dict[str, Any]:
    """From the names of a scale and an optional zero point, on each side."""
    keywords: dict[str, Any] = {"zero_point": 0, "output_zero_point": 0}
    for prefix, names in (("", before), ("output_", after)):
        for key, name in zip(("scale", "zero_point"), filter(None, names), strict=False):
            value = scope.constant(name)
            if value is None or value.size != 1:
                raise UnjudgedError("its quantisation is not one constant for the whole tensor")
            keywords[prefix + key] = value.item()
    return keywords


def _between_quantizers(
    scope: Scope, node: NodeProto
) -> tuple[list[NodeProto], int, dict[str, Any]] | None:
    """The nodes, stored type and quantisation of a layer that runtimes run on integers."""
    before = scope.producers.get(node.input[0])
    afters = scope.consumers[node.output[0]]
    after = afters[0] if len(afters) == 1 else None
    if before is None or after is None:
        return None
    if (before.op_type, after.op_type) != ("DequantizeLinear", "QuantizeLinear"):
        return None
    stored = {
        scope.types[name].tensor_type.elem_type if name in scope.types else None
        for name in (before.input[0], after.output[0])
    }
    element = stored.pop()
    if stored or element not in (TensorProto.UINT8, TensorProto.INT8, TensorProto.INT16):
        return None
    return [before, node, after], element, _quantization(scope, before.input[1:], after.input[1:])


def _pin_size(entry: Node, scope: Scope, node: NodeProto, editable: NodeProto) -> str | None:
    """Before opset 22, shape inference keeps a last window that starts beyond the input, which
    runtimes drop. This respells such a node, so that the layers after it get their real sizes."""
    layer, inferred = entry.layer, scope.shape(node.output[0]) if node.output else None
    if layer is None or inferred is None or not layer.keywords.get("ceil_mode"):
        return None
    try:
        axes = layer.call().describe()["resolved"]
    except ValueError:
        return None
    if list(inferred[2:]) == axes["output_size"] or not axes["channels_first"]:
        return None
    fields = ("size", "output_size", "kernel", "stride", "dilation", "pad_before")
    after = [
        max((outputs - 1) * stride + (kernel - 1) * dilation + 1 - size - before, 0)
        for size, outputs, kernel, stride, dilation, before in zip(
            *map(axes.get, fields), strict=True
        )
    ]
    kept = [a for a in editable.attribute if a.name not in ("ceil_mode", "pads", "auto_pad")]
    del editable.attribute[:]
    editable.attribute.extend([*kept, helper.make_attribute("pads", axes["pad_before"] + after)])
    return (
        f"ONNX's shape inference gives it {list(inferred[2:])} outputs, not {axes['output_size']}"
    )


def _run(model: ModelProto, scope: Scope, chain: list[NodeProto], x: NDArray[Any]) -> NDArray[Any]:
    import onnxruntime

    source, result = chain[0].input[0], chain[-1].output[0]
    names = {name for node in chain for name in node.input[1:] if name}
    element = helper.np_dtype_to_tensor_dtype(x.dtype)
    graph = helper.make_graph(
        chain,
        "layer",
        [helper.make_tensor_value_info(source, element, x.shape)],
        [helper.make_tensor_value_info(result, element, None)],
        [numpy_helper.from_array(np.asarray(scope.constant(name)), name) for name in names],
    )
    alone = helper.make_model(
        graph, opset_imports=model.opset_import, ir_version=max(model.ir_version, 4)
    )
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(
        alone.SerializeToString(), options, ["CPUExecutionProvider"]
    )
    return np.asarray(session.run(None, {source: x})[0])
