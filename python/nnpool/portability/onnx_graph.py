"""An ONNX model without its weights, with the shape of each tensor in each subgraph."""

import math
from collections import ChainMap, defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import onnx
import onnx.inliner
from google.protobuf.message import DecodeError
from numpy.typing import NDArray
from onnx import GraphProto, ModelProto, NodeProto, TensorProto, helper, numpy_helper
from onnx.external_data_helper import load_external_data_for_tensor, uses_external_data

from .shapes import OpenShape

# Shapes, axes and scales have no more elements than this. Larger constants are weights.
_SMALL = 64

# ONNX knows no shapes for ONNX Runtime's own operators. Each has a standard operator with the same
# output shape, which takes these of its inputs.
_STAND_INS = {
    "QLinearAdd": ("Add", slice(0, 4, 3)),
    "QLinearMul": ("Mul", slice(0, 4, 3)),
    "QLinearConcat": ("Concat", slice(2, None, 3)),
    "QLinearAveragePool": ("AveragePool", slice(1)),
    "QLinearGlobalAveragePool": ("GlobalAveragePool", slice(1)),
    "QLinearSigmoid": ("Identity", slice(1)),
    "QLinearLeakyRelu": ("Identity", slice(1)),
    "QLinearSoftmax": ("Identity", slice(1)),
    "QuantizeLinear": ("QuantizeLinear", slice(3)),
    "DequantizeLinear": ("DequantizeLinear", slice(3)),
    "FusedConv": ("Conv", slice(3)),
}


@dataclass
class Scope:
    """What one graph can see. `inferred` has the same nodes, as shape inference saw them."""

    path: str
    graph: GraphProto
    inferred: GraphProto
    types: ChainMap[str, onnx.TypeProto]
    constants: ChainMap[str, TensorProto]
    producers: dict[str, NodeProto]
    # A graph's output, or a tensor that a subgraph reads, has None among its consumers.
    consumers: dict[str, list[NodeProto | None]]

    def shape(self, name: str) -> OpenShape:
        return shape_of(self.types[name]) if name in self.types else None

    def constant(self, name: str) -> NDArray[Any] | None:
        tensor = self.constants.get(name)
        if tensor is None or uses_external_data(tensor) or not _is_small(tensor):
            return None
        return numpy_helper.to_array(tensor)


def shape_of(kind: onnx.TypeProto) -> OpenShape:
    if not kind.tensor_type.HasField("shape"):
        return None
    return tuple(dim.dim_value if dim.dim_value > 0 else None for dim in kind.tensor_type.shape.dim)


def attributes(node: NodeProto) -> dict[str, Any]:
    return {field.name: helper.get_attribute_value(field) for field in node.attribute}


def load(path: Path) -> ModelProto:
    """Drops the weights, and inlines the model's own functions."""
    try:
        model = onnx.load(path, format="protobuf", load_external_data=False)
    except DecodeError as error:
        raise ValueError("it is truncated, or not an ONNX or TFLite model") from error
    if not model.HasField("graph") or not model.opset_import:
        raise ValueError("it is truncated, or not an ONNX or TFLite model")
    for graph in _graphs(model.graph):
        for tensor in _constants(graph).values():
            if not _is_small(tensor):
                tensor.CopyFrom(
                    TensorProto(name=tensor.name, dims=tensor.dims, data_type=tensor.data_type)
                )
            elif uses_external_data(tensor):
                with suppress(OSError, ValueError, onnx.checker.ValidationError):
                    load_external_data_for_tensor(tensor, str(path.parent))
                    tensor.data_location = TensorProto.DEFAULT
    return onnx.inliner.inline_local_functions(model) if model.functions else model


def inputs(model: ModelProto) -> dict[str, OpenShape]:
    weights = {tensor.name for tensor in model.graph.initializer}
    return {
        value.name: shape_of(value.type)
        for value in model.graph.input
        if value.name not in weights and value.type.HasField("tensor_type")
    }


def for_inference(model: ModelProto, fixed: Mapping[str, tuple[int, ...]]) -> ModelProto:
    """A copy with its inputs' sizes fixed, and with only operators whose shapes ONNX knows."""
    copy = ModelProto()
    copy.CopyFrom(model)
    for value in copy.graph.input:
        tensor = value.type.tensor_type
        if value.name in fixed:
            value.type.CopyFrom(helper.make_tensor_type_proto(tensor.elem_type, fixed[value.name]))
        elif len(tensor.shape.dim) > 1 and tensor.shape.dim[0].dim_value < 1:
            tensor.shape.dim[0].dim_value = 1
    for graph in _graphs(copy.graph):
        for node in graph.node:
            foreign = node.domain == "com.microsoft" and node.op_type in _STAND_INS
            if foreign and not attributes(node).get("channels_last"):
                node.op_type, kept = _STAND_INS[node.op_type]
                node.domain = ""
                node.input[:] = node.input[kept]
    return copy


def forget_shapes(model: ModelProto) -> None:
    """Drops the stored shapes of all but the inputs, so that they are inferred afresh."""
    for graph in _graphs(model.graph):
        for value in (*graph.value_info, *graph.output):
            if value.type.HasField("tensor_type"):
                value.type.tensor_type.ClearField("shape")


def scopes(model: ModelProto, prepared: ModelProto) -> list[Scope]:
    """Each graph of `model`, with the shapes inferred for `prepared`, its `for_inference`."""
    with suppress(onnx.shape_inference.InferenceError):
        prepared = onnx.shape_inference.infer_shapes(prepared, data_prop=True)
    return list(_scopes("main", model.graph, prepared.graph, None))


def nodes(model: ModelProto) -> Iterator[NodeProto]:
    """In the order of `scopes`."""
    for graph in _graphs(model.graph):
        yield from graph.node


def _scopes(
    path: str, graph: GraphProto, inferred: GraphProto, outer: Scope | None
) -> Iterator[Scope]:
    constants = _constants(graph)
    types = {n: helper.make_tensor_type_proto(t.data_type, t.dims) for n, t in constants.items()}
    for value in (*inferred.output, *inferred.input, *inferred.value_info):
        if value.name not in types or shape_of(value.type) is not None:
            types[value.name] = value.type
    consumers: dict[str, list[NodeProto | None]] = defaultdict(list)
    for inner in _graphs(graph):
        for node in inner.node:
            for name in node.input:
                consumers[name].append(node if inner is graph else None)
        for value in inner.output:
            consumers[value.name].append(None)
    scope = Scope(
        path,
        graph,
        inferred,
        outer.types.new_child(types) if outer else ChainMap(types),
        outer.constants.new_child(constants) if outer else ChainMap(constants),
        {name: node for node in graph.node for name in node.output},
        consumers,
    )
    yield scope
    for node, twin in zip(graph.node, inferred.node, strict=True):
        for (name, inner), (_, other) in zip(_subgraphs(node), _subgraphs(twin), strict=True):
            yield from _scopes(f"{path}/{node.name or node.op_type}/{name}", inner, other, scope)


def _subgraphs(node: NodeProto) -> Iterator[tuple[str, GraphProto]]:
    for field in node.attribute:
        for graph in [field.g] if field.HasField("g") else field.graphs:
            yield field.name, graph


def _graphs(graph: GraphProto) -> Iterator[GraphProto]:
    yield graph
    for node in graph.node:
        for _, inner in _subgraphs(node):
            yield from _graphs(inner)


def _constants(graph: GraphProto) -> dict[str, TensorProto]:
    found = {tensor.name: tensor for tensor in graph.initializer}
    for node in graph.node:
        if node.op_type == "Constant":
            for field in node.attribute:
                if field.HasField("t"):
                    found[node.output[0]] = field.t
                elif field.name == "value_ints":
                    found[node.output[0]] = TensorProto(
                        data_type=TensorProto.INT64, dims=[len(field.ints)], int64_data=field.ints
                    )
        elif node.op_type == "Identity" and node.input[0] in found:
            found[node.output[0]] = found[node.input[0]]
    return found


def _is_small(tensor: TensorProto) -> bool:
    return math.prod(tensor.dims) <= _SMALL
