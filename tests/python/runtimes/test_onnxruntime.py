"""`nnpool.onnx` against ONNX Runtime, on seeded layers."""

import numpy as np
import onnxruntime
import pytest
from definition import assert_close, assert_equal, random_array
from onnx import helper

import nnpool

pytestmark = pytest.mark.runtimes


def run_node(operator, x, attributes, constants=(), outputs=1):
    inputs = {"x": x} | {f"constant{i}": np.asarray(value) for i, value in enumerate(constants)}
    names = ["y", "indices"][:outputs]
    domain = "com.microsoft" if constants else ""
    graph = helper.make_graph(
        [helper.make_node(operator, list(inputs), names, domain=domain, **attributes)],
        operator,
        [
            helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(v.dtype), v.shape)
            for name, v in inputs.items()
        ],
        [helper.make_empty_tensor_value_info(name) for name in names],
    )
    opset = 21 if operator == "GlobalLpPool" else 22  # It has no kernel for the newer one.
    opsets = [helper.make_opsetid("", opset), helper.make_opsetid("com.microsoft", 1)]
    model = helper.make_model(graph, opset_imports=opsets, ir_version=10)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(model.SerializeToString(), options).run(None, inputs)


def random_layer(rng, dtype, kernels=(1, 2, 3, 4), dilates=True):
    rank = rng.integers(1, 4)
    kernel = rng.choice(kernels, rank)
    dilations = rng.choice([1, 1, 2] if dilates else [1], rank)
    sizes = (kernel - 1) * dilations + rng.integers(1, 6, rank)
    attributes = {
        "kernel_shape": kernel.tolist(),
        "strides": rng.integers(1, 4, rank).tolist(),
        "auto_pad": str(rng.choice(["NOTSET"] * 3 + ["VALID", "SAME_UPPER", "SAME_LOWER"])),
        "ceil_mode": int(rng.integers(2)),
    }
    if dilates:
        attributes["dilations"] = dilations.tolist()
    if attributes["auto_pad"] == "NOTSET":
        attributes["pads"] = rng.integers(np.tile(kernel, 2)).tolist()
    return random_array(rng, (2, rng.choice([1, 3, 16]), *sizes), dtype), attributes


def known_fault(operator, x, attributes):
    """Why ONNX Runtime departs from the operator's text here, or None."""
    auto_pad, ceil = attributes["auto_pad"], attributes["ceil_mode"]
    if auto_pad == "VALID" and ceil:
        return "it lets ceil_mode change the size under VALID"
    if auto_pad.startswith("SAME") and max(attributes.get("dilations", [1])) > 1:
        return "it works out SAME pads without the dilation"
    if attributes.get("count_include_pad") and operator == "QLinearAveragePool" and ceil:
        return "the quantised average counts the ceil-mode overhang"
    whole = list(x.shape[2:]) == attributes["kernel_shape"]
    if operator == "QLinearAveragePool" and whole:
        return "a window of the whole input rounds as the global operator does"
    return None


def layers(operator, dtype, choices, **keywords):
    rng, count = np.random.default_rng(0), 0
    while count < 200:
        x, attributes = random_layer(rng, dtype, **keywords)
        attributes |= {name: int(rng.choice(values)) for name, values in choices.items()}
        if not known_fault(operator, x, attributes):
            count += 1
            yield x, attributes


@pytest.mark.parametrize("dtype", [np.float32, np.float64, np.int8])
def test_max_pool(dtype):
    for x, attributes in layers("MaxPool", dtype, {"storage_order": [0, 1]}):
        # Its scan starts from the lowest value, and gives index -1 for a window of only that.
        x = np.maximum(x, dtype(-127))
        y, indices = run_node("MaxPool", x, attributes, outputs=2)
        got = nnpool.onnx.max_pool(x, **attributes, return_indices=True)
        assert_equal(got[0], y)
        assert_equal(got[1], indices)


def test_average_pool():
    for x, attributes in layers("AveragePool", np.float32, {"count_include_pad": [0, 1]}):
        (y,) = run_node("AveragePool", x, attributes)
        assert_close(nnpool.onnx.average_pool(x, **attributes), y)


def test_lp_pool():
    for x, attributes in layers("LpPool", np.float32, {"p": [1, 2, 3]}):
        (y,) = run_node("LpPool", x, attributes)
        assert_close(nnpool.onnx.lp_pool(x, **attributes), y)


@pytest.mark.parametrize(
    ("operator", "function"),
    [
        ("GlobalMaxPool", nnpool.onnx.global_max_pool),
        ("GlobalAveragePool", nnpool.onnx.global_average_pool),
        ("GlobalLpPool", nnpool.onnx.global_lp_pool),
    ],
)
def test_global(operator, function):
    for shape in (2, 3, 9), (1, 17, 7, 7), (2, 2, 3, 4, 5):
        x = random_array(np.random.default_rng(0), shape)
        assert_close(function(x), run_node(operator, x, {})[0])


@pytest.mark.parametrize("dtype", [np.uint8, np.int8])
def test_quantized_averages(dtype):
    """Scales are powers of two: with others, its float arithmetic flips some ties."""
    rng = np.random.default_rng(1)
    choices = {"count_include_pad": [0, 1], "channels_last": [0, 1]}
    for x, attributes in layers("QLinearAveragePool", dtype, choices, dilates=False):
        last = {"channels_last": attributes["channels_last"]}
        x = np.moveaxis(x, 1, -1).copy() if last["channels_last"] else x
        zero_points = random_array(rng, 2, dtype)
        constants = (
            np.float32(0.5),
            zero_points[0],
            np.float32(rng.choice([0.5, 1])),
            zero_points[1],
        )
        (y,) = run_node("QLinearAveragePool", x, attributes, constants)
        assert_equal(nnpool.onnx.qlinear_average_pool(x, *constants, **attributes), y)

        # The global operator multiplies by a reciprocal, which is exact for these sizes.
        x = random_array(rng, (2, *rng.choice([1, 2, 4], x.ndim - 1)), dtype)
        (y,) = run_node("QLinearGlobalAveragePool", x, last, constants)
        assert_equal(nnpool.onnx.qlinear_global_average_pool(x, *constants, **last), y)
