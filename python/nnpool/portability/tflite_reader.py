"""The pooling layers of a TFLite model, as TFLite's reference kernels mean them."""

import mmap
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import flatbuffers
import numpy as np
import tflite
from numpy.typing import NDArray

from .._nnpool import CHOICES
from .layer import Layer, Node, UnjudgedError, reduced_layout
from .shapes import InputShapes, OpenShape, fixed_inputs, is_open, require_fixed

_POOLS = {"MAX_POOL_2D": "max", "AVERAGE_POOL_2D": "average", "L2_POOL_2D": "l2"}
_REDUCERS = {"MEAN": "average", "REDUCE_MAX": "max"}
_TYPES = {
    tflite.TensorType.FLOAT32: "f32",
    tflite.TensorType.UINT8: "u8",
    tflite.TensorType.INT8: "s8",
    tflite.TensorType.INT16: "s16",
}


def read(path: Path, input_shape: InputShapes) -> list[Node]:
    with path.open("rb") as file:
        data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    model = tflite.Model.GetRootAs(data)
    weights = [_bytes_of(data, model.Buffers(i)) for i in range(model.BuffersLength())]
    kinds = [_kind(model.OperatorCodes(i)) for i in range(model.OperatorCodesLength())]
    if model.SubgraphsLength() == 0:
        raise ValueError("it is damaged: it has no graph")

    main = model.Subgraphs(0)
    inputs = {
        _text(main.Tensors(i).Name()): i for i in map(main.Inputs, range(main.InputsLength()))
    }
    declared = {name: _open_shape(main.Tensors(i)) for name, i in inputs.items()}
    fixed = fixed_inputs(declared, input_shape)
    resized = {inputs[name]: shape for name, shape in fixed.items() if is_open(declared[name])}
    interpreter = _resized(path, resized) if resized else None

    found = []
    for g in range(model.SubgraphsLength()):
        graph = model.Subgraphs(g)
        where = "main" if g == 0 else _text(graph.Name()) or f"subgraph {g}"
        for i in range(graph.OperatorsLength()):
            operator = graph.Operators(i)
            kind = kinds[operator.OpcodeIndex()]
            if kind not in _REDUCERS and not _may_pool(kind):
                continue
            entry = Node(_text(graph.Tensors(operator.Outputs(0)).Name()), kind, where)
            try:
                keywords = _window(kind, graph, operator, weights)
                if keywords is None:
                    continue
                x = graph.Tensors(operator.Inputs(0))
                shape = _open_shape(x)
                if is_open(shape):
                    require_fixed(declared, fixed)
                    shape = _real_shape(interpreter, g, operator.Inputs(0))
                keywords |= _quantization(entry, x, graph.Tensors(operator.Outputs(0)))
                sizes = tuple(size or 1 for size in shape or ())
                reduction = (_POOLS | _REDUCERS)[kind]
                entry.layer = Layer(sizes, _TYPES[x.Type()], reduction, keywords, kind)
                entry.run = partial(_run, data, weights, g, i)
            except UnjudgedError as error:
                entry.problem = str(error)
            found.append(entry)
    return found


def _text(name: bytes | None) -> str:
    return (name or b"").decode(errors="replace")


def _bytes_of(data: mmap.mmap, buffer: Any) -> NDArray[np.uint8]:
    """A view, which fails if the file is cut short. Large models keep their weights at the end."""
    try:
        if buffer.DataLength() > 0:
            return np.asarray(buffer.DataAsNumpy())
        return np.frombuffer(data, np.uint8, buffer.Size(), buffer.Offset() if buffer.Size() else 0)
    except (ValueError, OverflowError) as error:
        raise ValueError("it is truncated or damaged: its weights end past the file") from error


def _kind(code: Any) -> str:
    number = max(code.BuiltinCode(), code.DeprecatedBuiltinCode())
    return _text(code.CustomCode()) or tflite.BUILTIN_OPCODE2NAME.get(number, "")


def _may_pool(kind: str) -> bool:
    name = kind.lower()
    return ("pool" in name and "unpool" not in name) or name.endswith("reduce_window")


def _open_shape(tensor: Any) -> OpenShape:
    sizes = [tensor.ShapeSignature(i) for i in range(tensor.ShapeSignatureLength())]
    sizes = sizes or [tensor.Shape(i) for i in range(tensor.ShapeLength())]
    return tuple(size if size > 0 else None for size in sizes)


def _window(
    kind: str, graph: Any, operator: Any, weights: list[NDArray[np.uint8]]
) -> dict[str, Any] | None:
    """None for a reduction that is not over the spatial axes."""
    if kind in _REDUCERS:
        rank = graph.Tensors(operator.Inputs(0)).ShapeLength()
        axes = graph.Tensors(operator.Inputs(1))
        values = weights[axes.Buffer()].view(
            "<i8" if axes.Type() == tflite.TensorType.INT64 else "<i4"
        )
        if values.size == 0 and rank >= 4:
            raise UnjudgedError("its axes are not a constant of the model")
        layout = reduced_layout(rank, values.tolist())
        # Over the last of three axes, it is part of a normalisation.
        if layout in (None, "ncw"):
            return None
        return {"layout": layout, "like": "tflite", "kernel": "global"}
    if kind not in _POOLS:
        raise UnjudgedError("nnpool does not know this operator's rules")
    options, table = tflite.Pool2DOptions(), operator.BuiltinOptions()
    options.Init(table.Bytes, table.Pos)
    if options.FusedActivationFunction() not in range(len(CHOICES["activation"])):
        raise UnjudgedError("its fused activation is not a clamp")
    return {
        "layout": "nhwc",
        "like": "tflite",
        "kernel": [options.FilterHeight(), options.FilterWidth()],
        "stride": [options.StrideH(), options.StrideW()],
        "padding": "same" if options.Padding() == tflite.Padding.SAME else "valid",
        "activation": CHOICES["activation"][options.FusedActivationFunction()],
    }


def _quantization(entry: Node, x: Any, y: Any) -> dict[str, Any]:
    if x.Type() not in _TYPES:
        raise UnjudgedError("its type is not float32, int8, uint8 or int16")
    sides = [tensor.Quantization() for tensor in (x, y)]
    if x.Type() == tflite.TensorType.FLOAT32 or not all(q and q.ScaleLength() for q in sides):
        return {}
    before, after = ((q.Scale(0), q.ZeroPoint(0) if q.ZeroPointLength() else 0) for q in sides)
    if entry.operator == "MEAN":
        keys = ("scale", "zero_point", "output_scale", "output_zero_point")
        return dict(zip(keys, before + after, strict=True))
    if before != after:
        entry.notes.append("its input and output are quantised differently, which TFLite ignores")
    return {"scale": after[0], "zero_point": after[1]}


@contextmanager
def _quiet() -> Iterator[None]:
    """LiteRT writes its greetings straight to the standard error."""
    sys.stderr.flush()
    saved = os.dup(2)
    try:
        with open(os.devnull, "wb") as nothing:
            os.dup2(nothing.fileno(), 2)
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)


def _resized(path: Path, shapes: dict[int, tuple[int, ...]]) -> Any:
    """The format has no shape inference, so open sizes take the interpreter."""
    try:
        from ai_edge_litert.interpreter import Interpreter, OpResolverType
    except ImportError as error:
        raise ValueError(
            "--input-shape on a TFLite model needs: pip install ai-edge-litert"
        ) from error
    try:
        with _quiet():
            interpreter = Interpreter(
                str(path),
                experimental_op_resolver_type=OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES,
            )
            for index, shape in shapes.items():
                interpreter.resize_tensor_input(index, shape)
            interpreter.allocate_tensors()
    except RuntimeError as error:
        raise ValueError(f"LiteRT refuses it at this --input-shape: {error}") from error
    return interpreter


def _real_shape(interpreter: Any, graph: int, index: int) -> OpenShape:
    """A tensor whose size depends on values has no memory until the model runs."""
    try:
        shape: OpenShape = interpreter.get_tensor(index, graph).shape if interpreter else None
    except ValueError:
        shape = None
    if shape is None:
        raise UnjudgedError("the size of its input cannot be inferred")
    return shape


def _run(
    data: mmap.mmap, weights: list[NDArray[np.uint8]], g: int, i: int, x: NDArray[Any]
) -> NDArray[Any]:
    from ai_edge_litert import schema_py_generated as schema
    from ai_edge_litert.interpreter import Interpreter

    whole = schema.Model.GetRootAs(data)
    operator = schema.OperatorT.InitFromObj(whole.Subgraphs(g).Operators(i))
    model, graph = schema.ModelT(), schema.SubGraphT()
    model.version, model.subgraphs, model.buffers = whole.Version(), [graph], [schema.BufferT()]
    model.operatorCodes = [
        schema.OperatorCodeT.InitFromObj(whole.OperatorCodes(operator.opcodeIndex))
    ]
    graph.operators = [operator]
    graph.tensors = [
        schema.TensorT.InitFromObj(whole.Subgraphs(g).Tensors(index))
        for index in (*operator.inputs, *operator.outputs)
    ]
    for tensor in graph.tensors:
        model.buffers.append(schema.BufferT())
        if tensor not in (graph.tensors[0], graph.tensors[-1]):
            model.buffers[-1].data = weights[tensor.buffer]
        tensor.buffer, tensor.shapeSignature = len(model.buffers) - 1, None
    graph.tensors[0].shape = list(x.shape)
    last = len(graph.tensors) - 1
    operator.opcodeIndex, operator.inputs, operator.outputs = 0, list(range(last)), [last]
    graph.inputs, graph.outputs = [0], [last]

    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), b"TFL3")
    with _quiet():
        interpreter = Interpreter(model_content=bytes(builder.Output()))
        interpreter.allocate_tensors()
        interpreter.set_tensor(0, x)
        interpreter.invoke()
    return np.asarray(interpreter.get_tensor(last))
