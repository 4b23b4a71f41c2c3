"""Each runtime's operators against the definition, on seeded layers of one to three axes.

These cover the whole kind of fault behind each reported case: sizes, divisors, padding, rounding,
overflow, NaN and infinities, indices, dilation, bins, batches and odd channel counts.
"""

import definition as define
import numpy as np
import pytest
from definition import FLOATS, INTEGERS, assert_close, assert_equal, random_array, reduce, windows

import nnpool

seeds = pytest.mark.parametrize("seed", range(60))


class Layer:
    """A random channels-first input and window."""

    def __init__(self, seed, types=FLOATS, rank=None):
        self.rng = np.random.default_rng(seed)
        self.rank = rank or 1 + seed % 3
        self.sizes = self.draw(1, (14, 9, 6)[self.rank - 1])
        shape = (self.rng.integers(1, 3), self.rng.choice([1, 3, 5, 9]), *self.sizes)
        self.x = random_array(self.rng, shape, types[seed % len(types)])
        self.kernel = [int(self.rng.integers(1, size + 2)) for size in self.sizes]
        self.stride = self.draw(1, 3)
        self.ceil = bool(self.rng.integers(2))

    def draw(self, low, high):
        return self.rng.integers(low, high + 1, self.rank).tolist()

    def below(self, limits):
        return [int(self.rng.integers(limit)) for limit in limits]

    def axes(self, before, after, dilation=None, ceil=False):
        rows = self.sizes, self.kernel, self.stride, before, after, dilation or [1] * self.rank
        return [windows(*row, ceil) for row in zip(*rows, strict=True)]

    def named_axes(self, padding):
        rows = zip(self.sizes, self.kernel, self.stride, strict=True)
        pads = [define.same_pads(*row) if padding == "SAME" else (0, 0) for row in rows]
        return self.axes(*zip(*pads, strict=True))

    def channels_last(self):
        return np.moveaxis(self.x, 1, -1).copy()


def refused(axes, call):
    """Whether the layer has no value. Then `call` must say why."""
    if all(axes) and all(window.cells for axis in axes for window in axis):
        return False
    with pytest.raises(ValueError, match=r"larger than the padded input|no input cell"):
        call()
    return True


def first(y):
    return np.moveaxis(y, -1, 1)


@seeds
def test_torch_max(seed):
    layer = Layer(seed, FLOATS + INTEGERS)
    x = layer.x
    if x.dtype not in INTEGERS:
        define.sprinkle(layer.rng, x, -np.inf, 1, *[np.nan] * (seed % 2))
    pads = layer.below([k // 2 + 1 for k in layer.kernel])
    axes = layer.axes(pads, pads, ceil=layer.ceil)
    operator = getattr(nnpool.torch, f"max_pool{layer.rank}d")
    arguments = x, layer.kernel, layer.stride, pads, 1, layer.ceil
    if not refused(axes, lambda: operator(*arguments)):
        y, indices = operator(*arguments, return_indices=True)
        assert_equal(y, reduce(x, axes, define.maximum))
        assert_equal(operator(*arguments), y)
        assert_equal(indices, reduce(x, axes, define.argmax))


@seeds
def test_torch_average(seed):
    layer = Layer(seed)
    pads = layer.below([k // 2 + 1 for k in layer.kernel])
    axes = layer.axes(pads, pads, ceil=layer.ceil)
    operator = getattr(nnpool.torch, f"avg_pool{layer.rank}d")
    arguments = layer.x, layer.kernel, layer.stride, pads, layer.ceil
    if not refused(axes, lambda: operator(*arguments)):
        assert_close(operator(*arguments), reduce(layer.x, axes, define.padded_mean))
        assert_close(operator(*arguments, False), reduce(layer.x, axes, define.mean))
        sevenths = reduce(layer.x, axes, lambda cells, *_: cells.sum() / 7)
        assert_close(operator(*arguments, False, 7), sevenths)


@seeds
def test_torch_adaptive(seed):
    layer = Layer(seed, FLOATS + INTEGERS)
    x, counts = layer.x, layer.draw(1, 5)
    axes = [define.bins(*row) for row in zip(layer.sizes, counts, strict=True)]
    y, indices = getattr(nnpool.torch, f"adaptive_max_pool{layer.rank}d")(x, counts, True)
    assert_equal(y, reduce(x, axes, define.maximum))
    assert_equal(indices, reduce(x, axes, define.argmax))
    y = getattr(nnpool.torch, f"adaptive_avg_pool{layer.rank}d")(x, counts)
    if x.dtype in INTEGERS:
        assert_equal(
            y, reduce(x, axes, lambda cells, *_: define.half_even(cells.sum(), cells.size))
        )
    else:
        assert_close(y, reduce(x, axes, define.mean))


def test_torch_spellings():
    x = np.arange(24.0).reshape(2, 3, 4)
    assert nnpool.torch.max_pool2d(x, 2, stride=[]).tolist() == [[[5, 7]], [[17, 19]]]
    assert nnpool.torch.adaptive_avg_pool2d(x, (None, 1)).shape == (2, 3, 1)
    assert nnpool.torch.adaptive_avg_pool2d(x, np.int64(2)).shape == (2, 2, 2)
    signed = np.array([[3.0, -4.0]])
    norms = [nnpool.torch.lp_pool1d(signed, p, 2).item() for p in (1, 2, np.inf, -np.inf)]
    assert norms == [-1, 5, 4, 3]


def test_torch_rounds_by_memory_format():
    x = np.tile(np.array([2, 3], np.uint8), (1, 2, 1, 1))
    last = first(np.moveaxis(x, 1, -1).copy())
    assert nnpool.torch.avg_pool2d(x, (1, 2), scale=1, zero_point=1).ravel().tolist() == [2, 2]
    assert nnpool.torch.avg_pool2d(last, (1, 2), scale=1, zero_point=1).ravel().tolist() == [3, 3]


def onnx_window(layer):
    """Random attributes, and the windows that the operators' text gives them."""
    layer.kernel = [min(k, 4) for k in layer.kernel]
    dilations = layer.draw(1, 2)
    auto_pad = layer.rng.choice(["NOTSET", "NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER"])
    attributes = {"auto_pad": str(auto_pad), "ceil_mode": int(layer.ceil), "dilations": dilations}
    before = after = [0] * layer.rank
    if auto_pad == "NOTSET":
        before, after = layer.below(layer.kernel), layer.below(layer.kernel)
        attributes["pads"] = before + after
    elif auto_pad != "VALID":
        layer.stride = np.minimum(layer.stride, layer.kernel).tolist()
        rows = zip(layer.sizes, layer.kernel, layer.stride, dilations, strict=True)
        pads = list(zip(*(define.same_pads(*row) for row in rows), strict=True))
        before, after = pads if auto_pad == "SAME_UPPER" else pads[::-1]
    axes = layer.axes(before, after, dilations, layer.ceil and auto_pad == "NOTSET")
    return attributes | {"kernel_shape": layer.kernel, "strides": layer.stride}, axes


@seeds
def test_onnx_floats(seed):
    layer = Layer(seed)
    x, (attributes, axes) = layer.x, onnx_window(layer)
    if refused(axes, lambda: nnpool.onnx.max_pool(x, **attributes)):
        return
    assert_close(nnpool.onnx.average_pool(x, **attributes), reduce(x, axes, define.mean))
    counted = nnpool.onnx.average_pool(x, **attributes, count_include_pad=1)
    assert_close(counted, reduce(x, axes, define.padded_mean))
    for p in 1, 2, 3:
        norms = reduce(x, axes, lambda cells, *_, p=p: np.linalg.norm(cells, p))
        assert_close(nnpool.onnx.lp_pool(x, **attributes, p=p), norms)

    define.sprinkle(layer.rng, x, -np.inf, -np.inf, 1)
    planes = np.arange(x.shape[0] * x.shape[1]).reshape(*x.shape[:2], *[1] * layer.rank)
    cells = np.unravel_index(reduce(x, axes, define.argmax), layer.sizes)
    for storage_order, order in enumerate("CF"):
        y, indices = nnpool.onnx.max_pool(
            x, **attributes, storage_order=storage_order, return_indices=True
        )
        assert_equal(y, reduce(x, axes, define.maximum))
        within = np.ravel_multi_index(cells, layer.sizes, order=order)
        assert_equal(indices, planes * np.prod(layer.sizes) + within)


@seeds
def test_onnx_requantized_dilated_average(seed):
    layer = Layer(seed, INTEGERS)
    x, (attributes, axes) = layer.x, onnx_window(layer)

    def call():
        return nnpool.onnx.qlinear_average_pool(x, 0.5, 3, 2, 10, count_include_pad=1, **attributes)

    def average(cells, padded, _):
        return define.half_even((cells - 3).sum() + 40 * padded, 4 * padded)

    if not refused(axes, call):
        assert_equal(call(), reduce(x, axes, average))


def test_onnx_global():
    x = np.array([[[[3.0, -4.0]], [[6.0, 8.0]]]])
    assert nnpool.onnx.global_max_pool(x).tolist() == [[[[3]], [[8]]]]
    assert nnpool.onnx.global_average_pool(x).ravel().tolist() == [-0.5, 7]
    assert nnpool.onnx.global_lp_pool(x).ravel().tolist() == [5, 10]
    stored = np.array([[[2], [3]]], np.uint8)
    assert nnpool.onnx.qlinear_global_average_pool(stored, 1, 1, 1, 1, channels_last=1).item() == 3


@seeds
def test_tensorflow(seed):
    layer = Layer(seed)
    padding = ("SAME", "VALID")[seed // 3 % 2]
    axes, x = layer.named_axes(padding), layer.channels_last()
    average = getattr(nnpool.tensorflow, f"avg_pool{layer.rank}d")
    if refused(axes, lambda: average(x, layer.kernel, layer.stride, padding)):
        return
    means = reduce(layer.x, axes, define.mean)
    assert_close(first(average(x, layer.kernel, layer.stride, padding)), means)
    data_format = ("NCW", "NCHW", "NCDHW")[layer.rank - 1]
    whole = [1, 1, *layer.kernel], [1, 1, *layer.stride]
    assert_close(nnpool.tensorflow.avg_pool(layer.x, *whole, padding, data_format), means)
    y = nnpool.tensorflow.max_pool(x, [1, *layer.kernel, 1], layer.stride, padding)
    assert_equal(first(y), reduce(layer.x, axes, define.maximum))

    if layer.rank == 2:
        channels = x.shape[-1]
        cells = np.moveaxis(reduce(layer.x, axes, define.argmax), 1, -1)
        within = cells * channels + np.arange(channels)
        images = np.arange(len(x)).reshape(-1, 1, 1, 1) * x[0].size
        for batched in False, True:
            _, indices = nnpool.tensorflow.max_pool_with_argmax(
                x, layer.kernel, layer.stride, padding, include_batch_in_index=batched
            )
            assert_equal(indices, within + batched * images)


def test_tensorflow_spellings():
    x = np.arange(8.0).reshape(1, 1, 2, 4)
    groups = [1, 1, 1, 2]
    assert nnpool.tensorflow.max_pool2d(x, groups, groups, "VALID").tolist() == [[[[1, 3], [5, 7]]]]
    explicit = [[0, 0], [0, 0], [1, 0], [0, 0]]
    assert nnpool.tensorflow.max_pool2d(x, [1, 2], 1, explicit).tolist() == x.tolist()
    row = np.array([1.0, 2, 4, 9]).reshape(1, 4, 1)
    assert nnpool.tensorflow.pool(row, [2], "AVG", dilations=[2]).ravel().tolist() == [2.5, 5.5]


@seeds
def test_tflite_integers(seed):
    layer = Layer(seed, INTEGERS, rank=2)
    padding = ("SAME", "VALID")[seed // 3 % 2]
    axes, x = layer.named_axes(padding), layer.channels_last()
    names = "filter_height", "filter_width", "stride_h", "stride_w"
    options = dict(zip(names, layer.kernel + layer.stride, strict=True))
    options |= {"padding": padding, "scale": 0.125, "zero_point": 21}
    if refused(axes, lambda: nnpool.tflite.max_pool_2d(x, **options)):
        return
    y = nnpool.tflite.max_pool_2d(x, **options)
    assert_equal(first(y), reduce(layer.x, axes, define.maximum))
    means = reduce(layer.x, axes, lambda cells, *_: define.half_away(cells.sum(), cells.size))
    assert_equal(first(nnpool.tflite.average_pool_2d(x, **options)), means)
    for relu6 in "RELU6", 3:
        y = nnpool.tflite.average_pool_2d(x, **options, fused_activation_function=relu6)
        assert_equal(first(y), means.clip(21, 21 + 48))


@pytest.mark.parametrize("layout", ["hwc", "chw"])
@pytest.mark.parametrize(
    ("dtype", "side", "value"),
    [
        (np.int8, 17, -128),
        (np.int16, 257, 32767),
        (np.uint8, 4200, 255),
        (np.float16, 80, 60000),
        (FLOATS[2], 80, 1.5),
        (np.float32, 2048, 0.1),
    ],
)
def test_the_average_of_equal_cells_is_that_cell(dtype, side, value, layout):
    x = np.full([2 if axis == "c" else side for axis in layout], value, dtype)
    for window in {"kernel": "global"}, {"kernel": side - 1, "stride": 1}, {"output_size": 2}:
        y = nnpool.pool(x, "average", layout=layout, **window)
        np.testing.assert_allclose(y.astype(np.float64), float(x.flat[0]), rtol=1e-5)


X = np.ones((1, 1, 4, 4), np.float32)
TFLITE = {"filter_height": 1, "filter_width": 1, "stride_h": 1, "stride_w": 1, "padding": "SAME"}


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: nnpool.torch.max_pool1d(X, 2), "input must have 2 or 3 dimensions"),
        (lambda: nnpool.torch.max_pool2d(X, 2, 0), "stride must be positive"),
        (lambda: nnpool.torch.max_pool2d(X, 3, padding=(0, 2)), "at most half"),
        (lambda: nnpool.torch.max_pool2d(X, None, padding=1), "must be integers"),
        (lambda: nnpool.torch.max_pool2d(X, 2**32 + 2), "larger than the padded input"),
        (lambda: nnpool.torch.max_pool2d(X, 3, dilation=2**31), "dilated kernel is larger"),
        (lambda: nnpool.torch.avg_pool2d(X, 2, divisor_override=0), "divisor must be positive"),
        (lambda: nnpool.torch.adaptive_avg_pool2d(X, [2]), "output_size must be an int or have 2"),
        (lambda: nnpool.onnx.max_pool(X[0, 0], [2]), "3, 4 or 5 dimensions"),
        (lambda: nnpool.onnx.max_pool(X, [2]), "kernel_shape must have 2 values"),
        (lambda: nnpool.onnx.max_pool(X, [2, 2], pads=[1, 1]), "pads must have 4 values"),
        (lambda: nnpool.onnx.max_pool(X, [2, 2], dilations=[0, 1]), "dilation must be positive"),
        (lambda: nnpool.onnx.max_pool(X, [2, 2], auto_pad="SAME"), "auto_pad must be one of"),
        (lambda: nnpool.onnx.lp_pool(X, [2, 2], pads=[1] * 4, auto_pad="VALID"), "with auto_pad"),
        (lambda: nnpool.tensorflow.avg_pool(X, 1, 0, "SAME"), "stride must be positive"),
        (lambda: nnpool.tensorflow.avg_pool(X, [2, 1, 1, 1], 1, "SAME"), "on the batch"),
        (lambda: nnpool.tensorflow.avg_pool(X, *[[1, 1, 1, 2]] * 2, "SAME"), "on the channels"),
        (lambda: nnpool.tensorflow.max_pool(X, 1, 1, [[1, 1]] * 2), "a pair for each dimension"),
        (lambda: nnpool.tensorflow.max_pool(X, 1, 1, "SAME", "NCW"), "data_format must be one of"),
        (
            lambda: nnpool.tflite.l2_pool_2d(X, **TFLITE | {"stride_w": 0}),
            "stride must be positive",
        ),
        (lambda: nnpool.tflite.l2_pool_2d(X, **TFLITE, fused_activation_function="TANH"), "fused"),
    ],
)
def test_refusal(call, message):
    with pytest.raises(ValueError, match=message):
        call()
