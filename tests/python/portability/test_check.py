"""`nnpool check` on model files. tests/portability holds the verdicts themselves to execution."""

import numpy as np
import onnx
import pytest
from model_files import (
    command,
    command_json,
    graph,
    node,
    onnx_file,
    onnx_model,
    tflite_bytes,
    tflite_file,
    window,
)
from onnx import TensorProto, helper

import nnpool
from nnpool.cli.reports import _step
from nnpool.portability import check, port

STEM = {"kernel_shape": [3, 3], "strides": [2, 2], "pads": [1, 1, 1, 1]}
HALVE = {"kernel_shape": [2, 2], "strides": [2, 2]}
HOSTILE = 'a\x1b[2J[red]b[/red]"\\ */ ??/\n\u202e名'


def test_the_same_layer_gets_the_targets_arguments(tmp_path, capsys):
    model = onnx_file(tmp_path, [node("MaxPool", **STEM)], ["batch", 8, 113, 113])
    status, report = command_json(capsys, "check", model, "--to", "tflite")
    (layer,) = report["layers"]
    assert (status, layer["verdict"], layer["call"]["operator"]) == (0, "same", "MAX_POOL_2D")
    assert layer["call"]["arguments"] == window(3, 2, "SAME")
    assert "ONNX propagates NaN, but TFLite skips it" in layer["notes"]


def test_a_shifted_same_gets_a_rewrite(tmp_path, capsys):
    model = onnx_file(tmp_path, [node("MaxPool", **STEM)], [1, 8, 112, 112])
    status, report = command_json(capsys, "check", model, "--to", "tflite")
    (layer,) = report["layers"]
    assert (status, layer["verdict"]) == (1, "not expressible")
    pad, pool = layer["rewrite"]
    assert pad == {"step": "pad", "before": [1, 1], "after": [0, 0], "value": "-inf"}
    assert pool["call"]["arguments"] == window(3, 2, "VALID")
    text = command(capsys, "check", model, "--to", "tflite")[1]
    assert "1. pad by (1, 0) x (1, 0) with -inf" in text
    assert "tflite  [[3, 4]]" in text


def test_an_example_runs_with_the_reported_arguments(tmp_path):
    model = tflite_file(
        tmp_path, "AVERAGE_POOL_2D", [1, 8, 8, 4], "int8", (0.1, -3), **window(3, 2, "SAME")
    )
    (layer,) = check(model, "nnom")["layers"]
    assert [reason["cause"] for reason in layer["reasons"]] == ["windows", "rounding"]
    example = layer["example"]
    for side, call in (("source", layer["source"]), ("target", layer["call"])):
        y = nnpool.pool(example["input"], layout=example["layout"], **call["pool"])
        np.testing.assert_array_equal(y, example[f"{side}_output"])
    assert not np.array_equal(example["source_output"], example["target_output"])


@pytest.mark.parametrize(
    ("shape", "keywords", "to", "words"),
    [
        ((9, 9), {"kernel": 3, "dilation": 2}, "tflite", "space-to-batch"),
        ((1, 1, 4, 4, 4), {"kernel": 2, "layout": "ncdhw"}, "cmsis", "over the depth alone"),
        ((8, 8), {"kernel": 3, "stride": 2, "padding": 1}, "tflite", "keep [0:7:2, 0:7:2]"),
        (
            (8, 8),
            {"kernel": 3, "stride": 2, "padding": [(2, 0)] * 2},
            "tflite",
            "multiply by [3, 1 (3 times)]",
        ),
        ((8, 8), {"kernel": 2, "activation": "relu"}, "torch", "clamp to [0, inf]"),
    ],
)
def test_each_kind_of_step_is_printed(shape, keywords, to, words):
    steps = port(shape, "f32", "average", to=to, like="onnx", **keywords)["rewrite"]
    assert words in " ".join(_step(step, 3 if len(shape) == 5 else 2) for step in steps)


def test_subgraphs_and_functions_are_read(tmp_path):
    branches = {
        "then_branch": graph([node("MaxPool", "r", "a", **STEM)]),
        "else_branch": graph([node("AveragePool", "r", "b", **HALVE)]),
    }
    nodes = [helper.make_node("Halve", ["x"], ["r"], domain="own"), node("If", "c", **branches)]
    model = onnx_model(nodes, [1, 2, 16, 16], constants={"c": True})
    body = [node("MaxPool", "i", "o", **HALVE)]
    model.functions.append(
        helper.make_function("own", "Halve", ["i"], ["o"], body, model.opset_import)
    )
    model.opset_import.append(helper.make_opsetid("own", 1))
    onnx.save(model, tmp_path / "model.onnx")
    layers = check(tmp_path / "model.onnx", "tflite")["layers"]
    assert {(layer["graph"], layer["shape"][2], layer["verdict"]) for layer in layers} == {
        ("main", 16, "same"),
        ("main/If/else_branch", 8, "same"),
        ("main/If/then_branch", 8, "not expressible"),
    }


@pytest.mark.parametrize(
    ("axes", "layout"),
    [([2, 3], "nchw"), ([-1, -2], "nchw"), ([1, 2], "nhwc"), ([1], None), ([3], None)],
)
@pytest.mark.parametrize("opset", [13, 18])
def test_a_mean_over_the_spatial_axes_is_global_pooling(tmp_path, axes, layout, opset):
    mean = node("ReduceMean", axes=axes) if opset < 18 else node("ReduceMean", extra=["axes"])
    model = onnx_file(tmp_path, [mean], [1, 4, 5, 6], opset=opset, constants={"axes": axes})
    layers = check(model, "torch")["layers"]
    assert [layer["layout"] for layer in layers] == ([layout] if layout else [])
    assert all(layer["source"]["pool"]["kernel"] == "global" for layer in layers)


def test_a_layer_normalisation_is_not_pooling(tmp_path):
    nodes = [
        node("ReduceMean", "x", "mean", axes=[-1]),
        node("Sub", "x", "centred", ["mean"]),
        node("Mul", "centred", "square", ["centred"]),
        node("ReduceMean", "square", "variance", axes=[-1]),
        node("ReduceMax", "centred", name="pool", axes=[-1]),
    ]
    layers = check(onnx_file(tmp_path, nodes, [1, 4, 8], opset=13), "torch")["layers"]
    assert [layer["name"] for layer in layers] == ["pool"]


def test_open_sizes_need_input_shape(tmp_path, capsys):
    model = onnx_file(tmp_path, [node("MaxPool", **STEM)], ["n", 3, "h", "w"])
    status, out, error = command(capsys, "check", model, "--to", "tflite")
    assert (status, out) == (2, "")
    assert "'x' has unknown sizes (?x3x?x?): give them with --input-shape" in error
    for shape, expected in (
        ("1,3,9,9", 0),
        ("8x8", 1),
        ("x=4,3,9,9", 0),
        ("1,4,9,9", 2),
        ("z=9,9", 2),
        ("0,9", 2),
    ):
        assert (
            command(capsys, "check", model, "--to", "tflite", "--input-shape", shape)[0] == expected
        )


@pytest.mark.parametrize("present", [True, False])
def test_external_weights_do_not_matter(tmp_path, present):
    nodes = [node("Conv", "x", "c", ["w"]), node("MaxPool", "c", **HALVE)]
    model = onnx_model(nodes, [1, 3, 10, 10], constants={"w": np.ones((16, 3, 3, 3), np.float32)})
    onnx.save(model, tmp_path / "model.onnx", save_as_external_data=True, location="weights")
    if not present:
        (tmp_path / "weights").unlink()
    assert check(tmp_path / "model.onnx", "tflite")["layers"][0]["shape"] == [1, 16, 8, 8]


def test_later_layers_get_the_size_that_runtimes_give(tmp_path):
    nodes = [
        node("MaxPool", "x", "m", kernel_shape=[2, 2], strides=[2, 2], pads=[1] * 4, ceil_mode=1),
        node("GlobalMaxPool", "m"),
    ]
    first, second = check(onnx_file(tmp_path, nodes, [1, 1, 5, 5], opset=17), "torch")["layers"]
    assert second["shape"] == [1, 1, 3, 3]
    assert first["verdict"] == "same"


def test_quantised_onnx_layers_are_judged_on_integers(tmp_path):
    nodes = [
        node("QLinearAveragePool", "x", "a", ["s", "z", "s", "z"], **HALVE),
        node("QLinearAdd", "a", "b", ["s", "z", "a", "s", "z", "s", "z"]),
        node("DequantizeLinear", "b", "c", ["s", "z"]),
        node("AveragePool", "c", "d", kernel_shape=[3, 3]),
        node("QuantizeLinear", "d", "y", ["s", "z"]),
    ]
    constants = {"s": np.float32(0.5), "z": np.int8(3)}
    model = onnx_file(tmp_path, nodes, [1, 2, 8, 8], TensorProto.INT8, constants=constants)
    even, odd = check(model, "tflite")["layers"]
    assert (even["verdict"], even["reasons"][0]["cause"]) == ("different", "rounding")
    assert (odd["operator"], odd["shape"], odd["verdict"]) == (
        "QDQ AveragePool",
        [1, 2, 4, 4],
        "same",
    )
    assert check(model, "onnx")["ports"]


def test_indices_matter_only_if_used(tmp_path):
    pool = helper.make_node("MaxPool", ["x"], ["y", "i"], **HALVE)
    assert check(onnx_file(tmp_path, [pool, node("Relu", "y", "z")], [1, 2, 4, 4]), "tflite")[
        "ports"
    ]
    (layer,) = check(onnx_file(tmp_path, [pool], [1, 2, 4, 4]), "torch")["layers"]
    assert layer["example"]["source_indices"].ravel().tolist() == [3, 7]
    assert layer["example"]["target_indices"].ravel().tolist() == [3, 3]


def test_tflite_layers(tmp_path):
    fused = window(2, 2, fused_activation_function="RELU6")
    model = tflite_file(tmp_path, "MAX_POOL_2D", [-1, 8, 8, 4], "int8", (0.1, -128), **fused)
    assert check(model, "cmsis")["layers"][0]["call"]["arguments"]["activation"] == {
        "min": -128,
        "max": -68,
    }
    assert check(model, "onnx")["layers"][0]["rewrite"][-1] == {
        "step": "clamp",
        "bounds": [None, -68],
    }
    assert check(tflite_file(tmp_path, "MEAN", [1, 7, 7, 4], axes=[1, 2]), "onnx")["ports"]
    assert check(tflite_file(tmp_path, "MEAN", [1, 7, 7, 4], axes=[3]), "onnx")["layers"] == []
    with pytest.raises(ValueError, match="--input-shape"):
        check(tflite_file(tmp_path, "MAX_POOL_2D", [1, -1, -1, 4], **fused), "onnx")


def test_tflite_subgraphs_are_read(tmp_path):
    model = tflite_file(tmp_path, "L2_POOL_2D", [1, 8, 8, 4], graphs=2, **window(2, 2))
    assert [layer["graph"] for layer in check(model, "nnapi")["layers"]] == ["main", "subgraph 1"]


def test_what_cannot_be_judged_does_not_pass(tmp_path, capsys):
    for model in (
        lambda: tflite_file(tmp_path, "FlexMaxPool3D", [1, 4, 4, 4, 1]),
        lambda: tflite_file(tmp_path, "MEAN", [1, 7, 7, 4], "int8", (0.1, 0), axes=[1, 2]),
        lambda: onnx_file(
            tmp_path, [node("ReduceMax", axes=[2, 3])], [1, 1, 4, 4], TensorProto.INT64, 13
        ),
    ):
        status, out, _ = command(capsys, "check", model(), "--to", "cmsis")
        assert status == 1
        assert out.endswith(": 1 unknown\n")


def test_a_bad_layer_is_named(tmp_path, capsys):
    model = onnx_file(
        tmp_path, [node("MaxPool", name="p", kernel_shape=[2], strides=[0])], [1, 1, 4]
    )
    status, _, error = command(capsys, "check", model, "--to", "torch")
    assert status == 2
    assert "layer 'p' (MaxPool): stride must be positive" in error


@pytest.mark.parametrize("whole", ["onnx", "tflite"])
def test_a_damaged_file_gets_a_message(tmp_path, whole):
    if whole == "onnx":
        data = onnx_model([node("MaxPool", **STEM)], [1, 1, 8, 8]).SerializeToString()
    else:
        data = tflite_bytes("MAX_POOL_2D", [1, 8, 8, 4], **window(2, 2))
    path = tmp_path / "model"
    for length in range(1, len(data) - 24, 3):
        path.write_bytes(data[:length])
        with pytest.raises(ValueError, match="truncated"):
            check(path, "torch")
    refused = 0
    for at in range(len(data)):
        path.write_bytes(
            data[:at] + bytes([data[at] ^ (0x80, 0x01, 0x14)[at % 3]]) + data[at + 1 :]
        )
        try:
            check(path, "torch")
        except ValueError:
            refused += 1
    assert refused > 20


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (None, "No such file"),
        (b"", "empty"),
        (b"PK\x03\x04", "checkpoint"),
        (b"hello", "not an ONNX"),
    ],
)
def test_a_wrong_file_gets_a_message(tmp_path, capsys, data, cause):
    if data is not None:
        (tmp_path / "model.onnx").write_bytes(data)
    status, _, error = command(capsys, "check", tmp_path / "model.onnx", "--to", "torch")
    assert status == 2
    assert cause in error


def test_names_stay_text(tmp_path, capsys):
    model = onnx_file(tmp_path, [node("MaxPool", name=HOSTILE, **HALVE)], [1, 1, 4, 4])
    assert command_json(capsys, "check", model, "--to", "torch")[1]["layers"][0]["name"] == HOSTILE
    text = command(capsys, "check", model, "--to", "torch")[1]
    assert r'a\x1b[2J[red]b[/red]"\ */ ??/\n\u202e名 (MaxPool): same' in text
