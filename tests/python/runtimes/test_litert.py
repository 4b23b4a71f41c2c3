"""`nnpool.tflite` against LiteRT's reference kernels, on seeded layers."""

import flatbuffers
import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter, OpResolverType
from definition import assert_close, assert_equal, random_array, sprinkle

import nnpool

pytestmark = pytest.mark.runtimes


def run_operator(name, x, options, scale=None, zero_point=None):
    tensor = schema.TensorT(
        shape=list(x.shape), type=getattr(schema.TensorType, x.dtype.name.upper())
    )
    if scale is not None:
        tensor.quantization = schema.QuantizationParametersT(scale=[scale], zeroPoint=[zero_point])
    operator = schema.OperatorT(
        inputs=[0],
        outputs=[1],
        builtinOptionsType=schema.BuiltinOptions.Pool2DOptions,
        builtinOptions=schema.Pool2DOptionsT(
            padding=options["padding"],
            strideW=options["stride_w"],
            strideH=options["stride_h"],
            filterWidth=options["filter_width"],
            filterHeight=options["filter_height"],
            fusedActivationFunction=options["fused_activation_function"],
        ),
    )
    code = getattr(schema.BuiltinOperator, name.upper())
    model = schema.ModelT(
        version=3,
        operatorCodes=[schema.OperatorCodeT(deprecatedBuiltinCode=code, builtinCode=code)],
        subgraphs=[schema.SubGraphT([tensor, tensor], [0], [1], [operator])],
        buffers=[schema.BufferT()],
    )
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), b"TFL3")
    interpreter = Interpreter(
        model_content=bytes(builder.Output()),
        experimental_op_resolver_type=OpResolverType.BUILTIN_REF,
    )
    interpreter.allocate_tensors()
    interpreter.set_tensor(0, x)
    interpreter.invoke()
    return interpreter.get_tensor(1)


@pytest.mark.parametrize(
    ("name", "dtype"),
    [("l2_pool_2d", np.float32)]
    + [
        (name, dtype)
        for name in ("max_pool_2d", "average_pool_2d")
        for dtype in (np.float32, np.uint8, np.int8, np.int16)
    ],
)
def test_against_litert(name, dtype):
    rng = np.random.default_rng(0)
    for _ in range(200):
        window, stride = rng.integers(1, 6, 2).tolist(), rng.integers(1, 4, 2).tolist()
        options = {
            "filter_height": window[0],
            "filter_width": window[1],
            "stride_h": stride[0],
            "stride_w": stride[1],
            "padding": int(rng.integers(2)),
            "fused_activation_function": int(rng.integers(4)),
        }
        # Only SAME, which is 0, has a result for a window larger than the input.
        sizes = rng.integers(1, 8, 2) + options["padding"] * np.array(window)
        x = random_array(rng, (2, *sizes, rng.choice([1, 3, 19])), dtype)
        quantization = {}
        if dtype is not np.float32:
            zero_point = 0 if dtype is np.int16 else int(random_array(rng, (), dtype))
            quantization = {"scale": rng.uniform(0.01, 0.2), "zero_point": zero_point}
        elif rng.random() < 0.3:
            sprinkle(rng, x, rng.choice([np.nan, np.inf, -np.inf]))
        expected = run_operator(name, x, options, **quantization)
        got = getattr(nnpool.tflite, name)(x, **options, **quantization)
        (assert_equal if quantization or name == "max_pool_2d" else assert_close)(got, expected)
