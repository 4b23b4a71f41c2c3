"""Each keyword of `pool` and `Plan` reaches the library, and each bad value is refused by name."""

import numpy as np
import pytest

import nnpool

NAN = float("nan")
F32, U8, S8 = np.float32, np.uint8, np.int8

ROWS = [
    (F32, [1, 5, 2, 4], "max", {"kernel": 2}, [5, 4]),
    (F32, [1, 5, 2, 4], "min", {"kernel": [2], "stride": np.int64(1)}, [1, 2, 2]),
    (F32, [1, 5, 2, 4], "sum", {"kernel": np.array([2]), "stride": 1, "dilation": 2}, [3, 9]),
    (F32, [1, 5, 2, 4], "average", {"kernel": "global"}, [3]),
    (F32, [1, 5, 3], "average", {"output_size": 2}, [3, 4]),
    (F32, [1, 7], "l2", {"kernel": 2}, [5]),
    (F32, [3, -4], "lp", {"kernel": 2}, [5]),
    (F32, [3, -4], "lp", {"kernel": 2, "p": 1}, [7]),
    (F32, [1, 2, 3], "max", {"kernel": 2, "ceil_mode": True}, [2, 3]),
    (F32, [1, 2, 3], "max", {"kernel": 2, "padding": "valid"}, [2]),
    (F32, [1, 2, 3], "max", {"kernel": 2, "padding": "same"}, [2, 3]),
    (F32, [1, 2, 3], "max", {"kernel": 2, "padding": "same_upper"}, [2, 3]),
    (F32, [1, 2, 3], "max", {"kernel": 2, "padding": "same_lower"}, [1, 3]),
    (F32, [1, 2, 3], "max", {"kernel": 2, "padding": [(1, 0)]}, [1, 3]),
    (F32, [1, 2, 3], "max", {"kernel": 2, "padding": [(0, 1)]}, [2, 3]),
    (F32, [2, 4], "average", {"kernel": 2, "padding": 1}, [2, 4]),
    (F32, [2, 4], "average", {"kernel": 2, "padding": 1, "count_padding": True}, [1, 2]),
    (F32, [2, 4], "average", {"kernel": 2, "padding": 1, "like": "torch"}, [1, 2]),
    (F32, [2, 4], "average", {"kernel": 2, "padding": 1, "like": "acl"}, [1, 3, 2]),
    (F32, [2], "average", {"kernel": 2, "padding": 1, "like": "torch", "count_padding": 0}, [2]),
    (F32, [2, 4], "average", {"kernel": 2, "divisor": 3}, [2]),
    (F32, [1, 2, 3], "max", {"kernel": 2, "like": "onnx"}, [2, 3]),
    (S8, [1, 2, 3], "max", {"kernel": 3, "padding": "same", "like": "nnom"}, [2]),
    (F32, [NAN, 1], "max", {"kernel": 2}, [NAN]),
    (F32, [NAN, 1], "max", {"kernel": 2, "nan": "ignore"}, [1]),
    (F32, [NAN, 1], "max", {"kernel": 2, "like": "tensorflow"}, [1]),
    (F32, [NAN, 1], "max", {"kernel": 2, "like": "tflite", "nan": "propagate"}, [NAN]),
    (F32, [-9, 9], "max", {"kernel": 1, "activation": "relu"}, [0, 9]),
    (F32, [-9, 9], "max", {"kernel": 1, "activation": "relu6"}, [0, 6]),
    (F32, [-9, 9], "max", {"kernel": 1, "activation": "relu_n1_to_1"}, [-1, 1]),
    (F32, [-9, 9], "max", {"kernel": 1, "clamp": (-2, 3.5)}, [-2, 3.5]),
    (F32, [-9, 9], "max", {"kernel": 1, "clamp": (None, 3)}, [-9, 3]),
    (S8, [2, 3, -3, -4], "average", {"kernel": 2}, [3, -4]),
    (S8, [2, 3, -3, -4], "average", {"kernel": 2, "rounding": "half_even"}, [2, -4]),
    (S8, [2, 3, -3, -4], "average", {"kernel": 2, "rounding": "truncate"}, [2, -3]),
    (U8, [2, 3], "average", {"kernel": 2, "rounding": "half_even_centered", "zero_point": 1}, [3]),
    (U8, [99], "max", {"kernel": 1, "activation": "relu6", "scale": 0.5, "zero_point": 7}, [19]),
    (S8, [8, 12], "average", {"kernel": 2, "output_scale": 2, "output_zero_point": -1}, [4]),
    (S8, [-99, 99], "max", {"kernel": 1, "activation": "relu6", "fraction_bits": 2}, [0, 24]),
    (S8, [3, 4], "average", {"kernel": 2, "output_shift": 1}, [7]),
    (S8, [100, 100], "sum", {"kernel": 2}, [200]),
    (F32, [1, 2], "max", {"kernel": 2, "stride": None, "like": None, "threads": None}, [2]),
]  # fmt: skip


@pytest.mark.parametrize("backend", ["cpu", "reference"])
@pytest.mark.parametrize(("dtype", "values", "reduction", "keywords", "expected"), ROWS)
def test_keyword(dtype, values, reduction, keywords, expected, backend):
    x = np.array(values, dtype)
    plan = nnpool.Plan(x.shape, dtype, reduction, layout="w", backend=backend, **keywords)
    for y in plan(x), nnpool.pool(x, reduction, layout="w", backend=backend, **keywords):
        assert (y.shape, y.dtype) == (plan.output_shape, plan.output_dtype)
        np.testing.assert_allclose(y, expected, rtol=1e-6)


def test_each_axis_has_its_own_values():
    x = np.arange(20, dtype=F32).reshape(4, 5)
    y = nnpool.pool(x, "min", kernel=(2, 3), stride=(3, 2), padding=[1, (2, 0)], layout="hw")
    assert y.tolist() == [[0, 0, 2], [10, 10, 12]]


@pytest.mark.parametrize(
    ("order", "expected"),
    [
        (None, 3),
        ("plane", 3),
        ("channels_first", 21),
        ("column_major", 19),
        ("channels_last", 19),
        ("image", 7),
    ],
)
def test_index_order(order, expected):
    x = np.zeros((2, 2, 2, 3), F32)
    x[1, 1, 1, 0] = 1
    _, indices = nnpool.pool(
        x, "max", kernel="global", layout="nchw", return_indices=True, index_order=order
    )
    assert indices.dtype == np.int64
    assert indices[1, 1, 0, 0] == expected


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"reduction": "mean"}, "reduction must be one of max, min, average"),
        ({"reduction": None}, "reduction must be one of"),
        ({"layout": None}, "layout is required"),
        ({"layout": "nhcw"}, "layout must name the axes"),
        ({"layout": "nhwc\0"}, "layout must be a string"),
        ({"layout": 4}, "layout must be a string"),
        ({"layout": "hwc"}, "one letter for each dimension"),
        ({"kernel": None}, "kernel is required"),
        ({"kernel": 0}, "kernel must be positive"),
        ({"kernel": 5}, "kernel is larger than the padded input"),
        ({"kernel": 2.0}, "kernel must be an integer, not 2.0"),
        ({"kernel": True}, "kernel must be an integer"),
        ({"kernel": "all"}, 'kernel must be .* or "global"'),
        ({"kernel": (2, 2, 2)}, "kernel must have one value, or one for each"),
        ({"kernel": range(10**12)}, "kernel must be one value, or one for each"),
        ({"kernel": {1, 2}}, "kernel must be an integer"),
        ({"kernel": {0: 2, 1: 2}}, "kernel must be an integer"),
        ({"kernel": 2**64 + 2}, "kernel is too large"),
        ({"stride": (1, -1)}, r"stride must be positive \(spatial axis 1\)"),
        ({"dilation": 2**62}, "overflows"),
        ({"padding": -1}, "padding must not be negative"),
        ({"padding": "full"}, "padding must be one of valid, same"),
        ({"padding": [(1, 1, 1)]}, r"padding must be a \(before, after\) pair"),
        ({"padding": 2}, "no input cell"),
        ({"padding": "same", "like": "torch"}, "not defined by this runtime"),
        ({"output_size": 2}, "output_size excludes kernel"),
        ({"like": "caffe"}, "like must be one of"),
        ({"ceil_mode": "no"}, "ceil_mode must be True or False"),
        ({"clamp": 6}, r"clamp must be a \(low, high\) pair"),
        ({"clamp": (2, 1)}, "clamp is empty"),
        ({"scale": "1"}, "scale must be a number"),
        ({"scale": 0.5}, "need an integer type"),
        ({"zero_point": 2**32}, "zero_point is too large"),
        ({"threads": -1}, "threads must not be negative"),
        ({"backend": "cuda"}, "backend must be one of cpu, reference, opencl"),
        ({"instruction_set": "mmx"}, "instruction_set"),
        ({"device": 0}, "device applies only"),
    ],
)
def test_bad_argument(keywords, message):
    keywords = {"reduction": "max", "kernel": 2, "layout": "nhwc"} | keywords
    x, out = np.ones((1, 4, 4, 2), F32), np.zeros((1, 2, 2, 2), F32)
    with pytest.raises(ValueError, match=message):
        nnpool.pool(x, **keywords, out=out)
    assert not out.any()
    with pytest.raises(ValueError, match=message):
        nnpool.Plan(x.shape, x.dtype, **keywords)


def test_unknown_keyword():
    with pytest.raises(TypeError, match="unexpected keyword argument 'strides'"):
        nnpool.pool(np.ones(4), "max", kernel=2, strides=2, layout="w")


def test_the_callers_keywords_are_left_alone():
    keywords = {"kernel": 2, "layout": "w", "out": np.empty(2)}
    nnpool.pool(np.ones(4), "max", **keywords)
    assert "out" in keywords


@pytest.mark.parametrize(
    ("spelling", "name"),
    [(np.float16, "float16"), ("f16", "float16"), ("u8", "uint8"), ("bfloat16", "bfloat16"),
     (bool, "bool"), (float, "float64"), (">f4", "float32"), (np.dtype("int16"), "int16")],
)  # fmt: skip
def test_plan_type(spelling, name):
    assert nnpool.Plan([4], spelling, "max", kernel=2, layout="w").input_dtype == name


@pytest.mark.parametrize(
    ("shape", "dtype", "message"),
    [
        ((4,), None, "dtype must be"),
        ((4,), "complex64", "dtype must be"),
        ((4,), "int32", "type must be float32.* not int32"),
        ((-4,), F32, "size must be positive"),
        ((2**62,), F32, "too large"),
        ((1,) * 6, F32, "shape must be one to five sizes"),
        ((), F32, "one letter for each dimension"),
    ],
)
def test_bad_plan(shape, dtype, message):
    with pytest.raises(ValueError, match=message):
        nnpool.Plan(shape, dtype, "max", kernel=1, layout="w")


def test_plan_refuses_another_input():
    plan = nnpool.Plan((4, 6), F32, "max", kernel=2, layout="hw")
    with pytest.raises(ValueError, match=r"input must have shape \(4, 6\), not \(6, 4\)"):
        plan(np.ones((6, 4), F32))
    with pytest.raises(ValueError, match="input must have type float32, not float64"):
        plan(np.ones((4, 6)))


@pytest.mark.parametrize("instruction_set", nnpool.instruction_sets())
def test_plan_describes_itself(instruction_set):
    keywords = {"kernel": 2, "layout": "hwc", "instruction_set": instruction_set}
    plan = nnpool.Plan((8, 8, 16), F32, "max", **keywords)
    assert plan.instruction_set == instruction_set
    assert f"(8, 8, 16) -> (4, 4, 16): {plan.kernel} on {instruction_set}" in repr(plan)
