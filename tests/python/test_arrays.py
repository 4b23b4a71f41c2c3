"""Every kind of array goes in, dense ones with no copy, and `out` is written or left untouched."""

import tracemalloc

import numpy as np
import pytest
from definition import FLOATS, INTEGERS, assert_equal, maximum, random_array, reduce, windows

import nnpool


class Foreign:
    """An array of another library: it offers DLPack and nothing else."""

    def __init__(self, array):
        self.array = array

    def __dlpack__(self, **keywords):
        return self.array.__dlpack__(**keywords)

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()


def unaligned(x):
    return np.frombuffer(bytearray(b"\0" + x.tobytes()), x.dtype, offset=1).reshape(x.shape)


def read_only(x):
    return np.frombuffer(x.tobytes(), x.dtype).reshape(x.shape)


def moved(x, source, destination):
    return np.moveaxis(np.moveaxis(x, source, destination).copy(), destination, source)


# Each gives an array with the values of `x`, and other memory.
VIEWS = {
    "plain": np.copy,
    "second axis last": lambda x: moved(x, 1, -1),
    "last axis second": lambda x: moved(x, -1, 1),
    "cropped, second axis last": lambda x: moved(np.repeat(x, 2, 2), 1, -1)[:, :, ::2],
    "column-major": np.asfortranarray,
    "every other": lambda x: np.repeat(x, 2, -1)[..., ::2],
    "negative strides": lambda x: np.flip(np.flip(x).copy()),
    "unaligned": unaligned,
    "byte-swapped": lambda x: x.astype(x.dtype.newbyteorder()),
}
INPUTS = VIEWS | {"read-only": read_only}


def expected_maxima(x, layout):
    first = np.moveaxis(x, layout.index("c"), 1)
    pooled = reduce(first, [windows(size, 2, 2) for size in first.shape[2:]], maximum)
    return np.moveaxis(pooled, 1, layout.index("c"))


@pytest.mark.parametrize("view", INPUTS)
@pytest.mark.parametrize("layout", ["nchw", "nhwc", "ncw", "ndhwc"])
def test_any_input_memory(view, layout):
    x = random_array(np.random.default_rng(0), (2, 4, 5, 6, 3)[: len(layout)])
    expected = expected_maxima(x, layout)
    for dtype in FLOATS + INTEGERS:
        scaled = (np.abs(x) * 30).astype(dtype)
        y = nnpool.pool(INPUTS[view](scaled), "max", kernel=2, layout=layout)
        assert y.dtype == dtype
        assert_equal(y, expected_maxima(scaled, layout))
    if view != "byte-swapped":
        y = nnpool.pool(Foreign(INPUTS[view](x)), "max", kernel=2, layout=layout)
        assert isinstance(y, np.ndarray)
        assert_equal(y, expected)


@pytest.mark.parametrize("source", INPUTS)
@pytest.mark.parametrize("target", VIEWS)
def test_any_output_memory(source, target):
    x = random_array(np.random.default_rng(1), (2, 3, 4, 6))
    plan = nnpool.Plan(x.shape, x.dtype, "max", kernel=2, layout="nchw", return_indices=True)
    values, indices = plan(x)
    out = (
        VIEWS[target](np.zeros_like(values)),
        VIEWS[source if source in VIEWS else target](-indices),
    )
    result = plan(INPUTS[source](x), out=out)
    assert result[0] is out[0]
    assert result[1] is out[1]
    assert_equal(out[0], expected_maxima(x, "nchw"))
    assert_equal(out[1], indices)


def test_foreign_output():
    out = Foreign(np.zeros(2, np.float32))
    assert nnpool.pool(np.arange(4, dtype=np.float32), "max", kernel=2, layout="w", out=out) is out
    assert out.array.tolist() == [1, 3]


def test_the_layout_alone_decides_the_rounding():
    x = np.tile(np.array([2, 3], np.uint8), (1, 2, 1, 1))
    keywords = {"kernel": (1, 2), "layout": "nchw", "like": "torch", "zero_point": 1}
    for view in x, moved(x, 1, -1):
        assert nnpool.pool(view, "average", **keywords).ravel().tolist() == [2, 2]


@pytest.mark.parametrize("wrap", [np.asarray, Foreign])
@pytest.mark.parametrize("view", ["plain", "second axis last", "unaligned", "read-only"])
def test_dense_input_is_not_copied(view, wrap):
    x = INPUTS[view](np.ones((2, 8, 128, 128), np.float32))
    tracemalloc.start()
    try:
        y = nnpool.pool(wrap(x), "max", kernel=4, layout="nchw")
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert y.nbytes <= peak < x.nbytes / 4
    assert np.argsort(y.strides).tolist() == np.argsort(x.strides).tolist()


def test_broadcast_input():
    x = np.broadcast_to(np.arange(4.0), (3, 2, 4))
    assert_equal(nnpool.pool(x, "sum", kernel=2, layout="chw"), [[[2, 10]]] * 3)


def test_lists_and_buffers():
    assert nnpool.pool([1.0, 3.0], "average", kernel=2, layout="w").tolist() == [2]
    assert nnpool.pool(memoryview(b"\1\7"), "max", kernel=2, layout="w").tolist() == [7]


@pytest.mark.parametrize(
    ("reduction", "keywords", "dtype", "expected"),
    [
        ("max", {}, bool, [0, 1, 1]),
        ("min", {}, bool, [0, 0, 1]),
        ("sum", {}, np.int32, [0, 1, 2]),
        ("average", {"divisor": 1}, np.uint8, [0, 1, 2]),
        ("max", {"output_scale": 0.25}, np.uint8, [0, 4, 4]),
        ("max", {"clamp": (2, 9)}, np.uint8, [2, 2, 2]),
    ],
)
def test_mask(reduction, keywords, dtype, expected):
    mask = np.array([0, 0, 0, 1, 1, 1], bool)
    for x in mask, Foreign(mask):
        y = nnpool.pool(x, reduction, kernel=2, layout="w", **keywords)
        assert (y.dtype, y.tolist()) == (dtype, expected)


def test_empty_batch():
    x = np.empty((0, 3, 4, 6), np.int8)
    y, indices = nnpool.pool(x, "max", kernel=2, layout="nchw", return_indices=True)
    assert (y.shape, y.dtype, indices.shape) == ((0, 3, 2, 3), np.int8, (0, 3, 2, 3))
    assert nnpool.Plan(x.shape, x.dtype, "max", kernel=2, layout="nchw")(x, out=y) is y
    with pytest.raises(ValueError, match="kernel is larger"):
        nnpool.pool(x, "max", kernel=5, layout="nchw")


@pytest.mark.parametrize(
    ("x", "message"),
    [
        (np.ones((1, 0, 4)), "channels must be positive"),
        (np.ones((1, 1, 0)), "size must be positive"),
        (np.ones((1, 1, 4), np.int64), "input type must be float32.* not int64"),
        (np.ones((1, 1, 4), np.uint16), "input type must be float32.* not uint16"),
        (np.ones((1, 1, 4), object), "not object"),
        (Foreign(np.ones((1, 1, 4), np.complex64)), "input must be float32"),
        (np.ma.ones((1, 1, 4)), "masked array"),
        (np.ones((1,) * 6), "one to five dimensions"),
        (np.float32(1), "one to five dimensions"),
        (None, "input type must be"),
    ],
)
def test_bad_input(x, message):
    with pytest.raises(ValueError, match=message):
        nnpool.pool(x, "max", kernel=1, layout="ncw")


@pytest.mark.parametrize(
    ("out", "message"),
    [
        (np.zeros(3), r"out must have shape \(2,\), not \(3,\)"),
        (np.zeros((1, 2)), "out must have shape"),
        (np.zeros(2, np.float32), "out must have type float64, not float32"),
        (read_only(np.zeros(2)), "out is read-only"),
        (Foreign(read_only(np.zeros(2))), "writable"),
        (np.lib.stride_tricks.as_strided(np.zeros(1), (2,), (0,)), "out is broadcast"),
        ([0.0, 0.0], "out must be an array"),
    ],
)
def test_bad_output(out, message):
    with pytest.raises(ValueError, match=message):
        nnpool.pool(np.ones(4), "max", kernel=2, layout="w", out=out)
    assert not np.any(getattr(out, "array", out))


@pytest.mark.parametrize(
    ("source", "target"),
    [(np.s_[:4], np.s_[3:5]), (np.s_[::2], np.s_[:2]), (np.s_[:4], np.s_[::4])],
)
def test_overlap_is_refused(source, target):
    memory = np.arange(8.0)
    with pytest.raises(ValueError, match="output overlaps the input"):
        nnpool.pool(memory[source], "max", kernel=2, layout="w", out=memory[target])
    assert memory.tolist() == list(range(8))


def test_interleaved_views_do_not_overlap():
    memory = np.arange(8.0)
    nnpool.pool(memory[::2], "sum", kernel=2, layout="w", out=memory[1:4:2])
    assert memory.tolist() == [0, 2, 2, 10, 4, 5, 6, 7]


@pytest.mark.slow
def test_more_than_2_to_the_31_elements():
    x = np.zeros((2**16 + 64, 2**15), np.uint8)
    x[-1, -1] = 9
    y, indices = nnpool.pool(
        x, "max", kernel=(2, 2), stride=(2**16 + 62, 2**15 - 2), layout="hw", return_indices=True
    )
    assert y.tolist() == [[0, 0], [0, 9]]
    assert indices[1, 1] == x.size - 1
    y = nnpool.pool(x, "max", kernel=64, layout="hw")
    assert (y[-1, -1], y.sum()) == (9, 9)
