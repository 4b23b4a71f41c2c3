"""Writes small ONNX and TFLite models with the formats' own packages, and runs the command."""

import json

import flatbuffers
import numpy as np
import onnx
import tflite
from onnx import TensorProto, helper, numpy_helper

from nnpool.cli import main


def command(capsys, *arguments):
    """The exit status, the standard output and the standard error."""
    status = main([str(argument) for argument in arguments])
    return status, *capsys.readouterr()


def command_json(capsys, *arguments):
    status, out, _ = command(capsys, *arguments, "--json")
    return status, json.loads(out, parse_constant=lambda name: 1 / 0)


def node(kind, source="x", result="y", extra=(), **attributes):
    domain = "com.microsoft" if kind.startswith("QLinear") else None
    return helper.make_node(kind, [source, *extra], [result], domain=domain, **attributes)


def graph(nodes, inputs=(), constants=None):
    outputs = [helper.make_empty_tensor_value_info(name) for name in nodes[-1].output]
    tensors = [numpy_helper.from_array(np.asarray(v), k) for k, v in (constants or {}).items()]
    return helper.make_graph(nodes, "graph", list(inputs), outputs, tensors)


def onnx_model(nodes, shape, element=TensorProto.FLOAT, opset=22, constants=None):
    x = helper.make_tensor_value_info("x", element, shape)
    opsets = [helper.make_opsetid("", opset), helper.make_opsetid("com.microsoft", 1)]
    return helper.make_model(graph(nodes, [x], constants), opset_imports=opsets, ir_version=10)


def onnx_file(folder, *arguments, **keywords):
    onnx.save(onnx_model(*arguments, **keywords), folder / "model.onnx")
    return folder / "model.onnx"


def tflite_bytes(
    kind, shape, dtype="float32", quantization=None, name="y", axes=None, graphs=1, **options
):
    """One operator. `options` are the fields of Pool2DOptions, and a size of -1 is open."""
    builder = flatbuffers.Builder()

    def table(name, **fields):
        getattr(tflite, f"{name}Start")(builder)
        for field, value in fields.items():
            if value is not None:
                getattr(tflite, f"{name}Add{field}")(builder, value)
        return getattr(tflite, f"{name}End")(builder)

    def tables(offsets):
        builder.StartVector(4, len(offsets), 4)
        for offset in reversed(offsets):
            builder.PrependUOffsetTRelative(offset)
        return builder.EndVector()

    def numbers(values, dtype=np.int32):
        return builder.CreateNumpyVector(np.array(values, dtype))

    def tensor(name, shape, dtype, buffer=0):
        scale, zero_point = quantization or (None, None)
        return table(
            "Tensor",
            Name=builder.CreateString(name),
            Shape=numbers(np.abs(shape)),
            ShapeSignature=numbers(shape),
            Type=getattr(tflite.TensorType, np.dtype(dtype).name.upper()),
            Buffer=buffer,
            Quantization=table(
                "QuantizationParameters",
                Scale=numbers([scale], np.float32),
                ZeroPoint=numbers([zero_point], np.int64),
            )
            if scale and not buffer
            else None,
        )

    weights = builder.CreateByteVector(np.array(axes or [0] * 16, np.int32).tobytes())
    buffers = [table("Buffer"), table("Buffer", Data=weights)]
    tensors = [tensor("x", shape, dtype), tensor(name, [1] * len(shape), dtype)]
    if axes:
        tensors.append(tensor("axes", [len(axes)], np.int32, buffer=1))
        options = {"KeepDims": True}
    else:
        fields = {key.title().replace("_", ""): value for key, value in options.items()}
        options = fields | {"Padding": getattr(tflite.Padding, fields.get("Padding", "VALID"))}
        activation = options.get("FusedActivationFunction", "NONE")
        options["FusedActivationFunction"] = getattr(tflite.ActivationFunctionType, activation)
    family = "ReducerOptions" if axes else "Pool2DOptions"
    operator = table(
        "Operator",
        Inputs=numbers([0, 2] if axes else [0]),
        Outputs=numbers([1]),
        BuiltinOptionsType=getattr(tflite.BuiltinOptions, family),
        BuiltinOptions=table(family, **options),
    )
    main = table(
        "SubGraph",
        Tensors=tables(tensors),
        Inputs=numbers([0]),
        Outputs=numbers([1]),
        Operators=tables([operator]),
    )
    custom = None if hasattr(tflite.BuiltinOperator, kind) else builder.CreateString(kind)
    number = getattr(tflite.BuiltinOperator, kind, tflite.BuiltinOperator.CUSTOM)
    code = table(
        "OperatorCode",
        DeprecatedBuiltinCode=number,
        BuiltinCode=number,
        CustomCode=custom,
        Version=1,
    )
    model = table(
        "Model",
        Version=3,
        OperatorCodes=tables([code]),
        Subgraphs=tables([main] * graphs),
        Buffers=tables(buffers),
    )
    builder.Finish(model, b"TFL3")
    return bytes(builder.Output())


def tflite_file(folder, *arguments, **keywords):
    (folder / "model.tflite").write_bytes(tflite_bytes(*arguments, **keywords))
    return folder / "model.tflite"


def window(kernel, stride, padding="VALID", **more):
    """Square Pool2DOptions."""
    sizes = {
        "filter_width": kernel,
        "filter_height": kernel,
        "stride_w": stride,
        "stride_h": stride,
    }
    return sizes | {"padding": padding, **more}
