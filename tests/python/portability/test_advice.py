"""Holds `check`'s advice, and `--run`, to the real PyTorch, ONNX Runtime and LiteRT."""

import random

import numpy as np
import pytest
from model_files import command, node, onnx_file, onnx_model, tflite_bytes, tflite_file, window
from onnx import TensorProto, helper

import nnpool
from nnpool.portability import check, port

pytestmark = pytest.mark.runtimes


def run_onnx(model, x):
    import onnxruntime

    return onnxruntime.InferenceSession(model.SerializeToString()).run(None, {"x": x})[0]


def on_onnx(operator, arguments, x):
    element = helper.np_dtype_to_tensor_dtype(x.dtype)
    return run_onnx(onnx_model([node(operator, **arguments)], x.shape, element), x)


def on_torch(operator, arguments, x):
    import torch

    return getattr(torch.nn.functional, operator)(torch.from_numpy(x.copy()), **arguments).numpy()


def on_tflite(operator, arguments, x):
    from ai_edge_litert.interpreter import Interpreter, OpResolverType

    x = np.ascontiguousarray(np.moveaxis(x, 1, -1))
    options = {"axes": arguments["axis"]} if "axis" in arguments else arguments
    interpreter = Interpreter(
        model_content=tflite_bytes(
            operator, x.shape, x.dtype, (1, 0) if x.dtype == np.int8 else None, **options
        ),
        experimental_op_resolver_type=OpResolverType.BUILTIN_REF,
    )
    interpreter.allocate_tensors()
    interpreter.set_tensor(0, x)
    interpreter.invoke()
    return np.moveaxis(interpreter.get_tensor(1), -1, 1)


def follow(steps, x, run):
    """Does as a 2-D rewrite says, with the runtime's own operator and argument names."""
    for step in steps:
        match step["step"]:
            case "pad":
                pads = [(0, 0), (0, 0), *zip(step["before"], step["after"], strict=True)]
                x = np.pad(x, np.maximum(pads, 0), constant_values=step["value"])
                crops = zip(np.minimum(pads, 0), x.shape, strict=True)
                x = x[tuple(slice(-before, size + after) for (before, after), size in crops)]
            case "pool":
                call, (h, w) = step["call"], step["phases"]
                parts = {
                    (i, j): run(call["operator"], call["arguments"], x[..., i::h, j::w])
                    for i, j in np.ndindex(h, w)
                }
                x = np.empty(np.multiply(parts[0, 0].shape, (1, 1, h, w)), x.dtype)
                for (i, j), part in parts.items():
                    x[..., i::h, j::w] = part
            case "slice":
                (top, left), (h, w) = step["start"], step["stride"]
                x = x[..., top::h, left::w][..., : step["count"][0], : step["count"][1]]
            case "multiply":
                x = x * step["scale"] * np.outer(*(factors or 1 for factors in step["factors"]))
            case "abs":
                x = np.abs(x)
            case "clamp":
                x = x.clip(*step["bounds"])
            case "cast":
                x = (x + np.int32(step["add"])).astype(nnpool.files.TYPES[step["type"]])
    return x


def random_layer(rng):
    dtype, reduction = rng.choice(
        [
            ("f32", "max"),
            ("f32", "average"),
            ("f32", "average"),
            ("f32", "l2"),
            ("f32", "lp"),
            ("s8", "max"),
        ]
    )
    kernel = [rng.randint(1, 4) for _ in "hw"]
    keywords = {
        "like": rng.choice(["onnx", "torch", "tflite", "nnom", "acl"]),
        "layout": "nchw",
        "kernel": kernel,
        "stride": [rng.randint(1, 3) for _ in "hw"],
        "dilation": rng.choice([1, 1, 1, 2]),
        "padding": rng.choice(
            [
                "same",
                "valid",
                [k // 2 for k in kernel],
                [(rng.randrange(k), rng.randrange(k)) for k in kernel],
            ]
        ),
        "ceil_mode": rng.random() < 0.3,
        "activation": rng.choice([None, None, None, "relu6"]),
    }
    if rng.random() < 0.1:
        keywords = {"like": keywords["like"], "layout": "nchw", "kernel": "global"}
    return (2, 3, rng.randint(3, 10), rng.randint(3, 10)), dtype, reduction, keywords


@pytest.mark.parametrize(
    ("to", "run"), [("onnx", on_onnx), ("torch", on_torch), ("tflite", on_tflite)]
)
def test_advice_gives_the_layers_output_on_the_real_runtime(to, run):
    rng, followed = random.Random(0), {"same": 0, "rewrite": 0}
    for seed in range(400):
        shape, dtype, reduction, keywords = random_layer(rng)
        try:
            verdict = port(shape, dtype, reduction, to=to, **keywords)
        except ValueError:
            continue
        same = verdict["verdict"] == "same"
        steps = (
            [{"step": "pool", "call": verdict["call"], "phases": [1, 1]}]
            if same
            else verdict["rewrite"]
        )
        if steps:
            x = (
                np.random.default_rng(seed)
                .integers(-20, 20, shape)
                .astype(nnpool.files.TYPES[dtype])
            )
            expected = nnpool.pool(x, reduction, **keywords)
            np.testing.assert_allclose(
                follow(steps, x, run), expected, 1e-5, 1e-5, err_msg=f"{shape} {keywords} {steps}"
            )
            followed["same" if same else "rewrite"] += 1
    assert min(followed.values()) > 50


@pytest.mark.parametrize("opset", [18, 19, 22])
@pytest.mark.parametrize(
    ("x", "attributes", "expected"),
    [
        ([2, 4, 6], {"kernel_shape": [2], "strides": [2], "ceil_mode": 1}, [3, 6]),
        ([[6]], {"kernel_shape": [3, 1], "pads": [1, 0, 1, 0]}, [[2]]),
    ],
)
def test_run_finds_a_wrong_divisor_where_onnx_runtime_has_one(
    tmp_path, opset, x, attributes, expected
):
    x = np.array([[x]], np.float32)
    layer = ([node("AveragePool", count_include_pad=1, **attributes)], x.shape)
    wrong = not np.allclose(run_onnx(onnx_model(*layer, opset=opset), x), expected)
    report = check(onnx_file(tmp_path, *layer, opset=opset), "onnx", run=True)
    assert report["layers"][0]["run"]["departs"] == wrong
    assert report["ports"] != wrong


def test_run_explains_a_departure(tmp_path, capsys, monkeypatch):
    from nnpool.portability import onnx_reader

    def counts_the_overhang(model, scope, chain, x):
        return nnpool.pool(
            x, "average", layout="ncw", kernel=2, padding=[(0, 1)], count_padding=True
        )

    monkeypatch.setattr(onnx_reader, "_run", counts_the_overhang)
    pool = node("AveragePool", kernel_shape=[2], strides=[2], ceil_mode=1, count_include_pad=1)
    status, out, _ = command(
        capsys, "check", onnx_file(tmp_path, [pool], [1, 4, 3]), "--to", "torch", "--run"
    )
    assert status == 1
    assert "DEPARTS from its rules: 4 of 8 outputs are off: at [0, 0, 1]" in out
    assert "pads by (0, 1), counts padding" in out


def test_run_takes_quantised_layers_and_reductions(tmp_path):
    nodes = [
        node("DequantizeLinear", "x", "a", ["s", "z"]),
        node("ReduceMean", "a", "b", ["axes"], keepdims=0),
        node("QuantizeLinear", "b", "y", ["s", "z"]),
    ]
    constants = {"s": np.float32(0.5), "z": np.int8(3), "axes": [2, 3]}
    for model in (
        lambda: onnx_file(tmp_path, nodes, ["n", 4, 5, 5], TensorProto.INT8, constants=constants),
        lambda: tflite_file(tmp_path, "MEAN", [1, 6, 6, 4], axes=[1, 2]),
        lambda: tflite_file(
            tmp_path, "AVERAGE_POOL_2D", [1, 8, 8, 4], "int8", (0.1, 5), **window(3, 2, "SAME")
        ),
    ):
        assert check(model(), "torch", run=True)["layers"][0]["run"] == {"departs": False}


def test_input_shape_resizes_a_tflite_model(tmp_path):
    model = tflite_file(
        tmp_path, "MAX_POOL_2D", [-1, -1, -1, 4], "int8", (1, 0), **window(3, 2, "SAME")
    )
    assert check(model, "nnom", input_shape=(9, 9))["ports"]
    assert not check(model, "nnom", input_shape=(1, 8, 8, 4))["ports"]
