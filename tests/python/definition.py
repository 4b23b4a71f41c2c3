"""Pooling by its definition, in NumPy and exact fractions. It shares nothing with the library."""

import itertools
import math
from fractions import Fraction
from typing import NamedTuple

import ml_dtypes
import numpy as np

FLOATS = [np.float32, np.float16, ml_dtypes.bfloat16, np.float64]
INTEGERS = [np.uint8, np.int8, np.int16]


class Window(NamedTuple):
    cells: list[int]
    padded: int  # How many cells lie in the input or its declared padding.


def windows(size, kernel, stride, before=0, after=0, dilation=1, ceil=False):
    """One axis's windows; none if the kernel does not fit."""
    room = Fraction(size + before + after - dilation * (kernel - 1) - 1, stride)
    count = (math.ceil(room) if ceil else math.floor(room)) + 1
    if ceil and (count - 1) * stride >= size + before:
        count -= 1
    spans = [[j * stride - before + i * dilation for i in range(kernel)] for j in range(count)]
    return [
        Window([at for at in span if 0 <= at < size], sum(at < size + after for at in span))
        for span in spans
    ]


def same_pads(size, kernel, stride, dilation=1):
    """(before, after), with the odd pad after."""
    total = max((-(-size // stride) - 1) * stride + dilation * (kernel - 1) + 1 - size, 0)
    return total // 2, total - total // 2


def bins(size, count):
    spans = [range(j * size // count, -(-(j + 1) * size // count)) for j in range(count)]
    return [Window(list(span), len(span)) for span in spans]


def reduce(x, axes, function):
    """Calls `function(cells, padded count, positions in the plane)` on channels-first `x`."""
    plane = np.arange(math.prod(x.shape[2:])).reshape(x.shape[2:])
    values = x.astype(np.float64).reshape(*x.shape[:2], -1)
    results = []
    for n, c, *spans in itertools.product(*map(range, x.shape[:2]), *axes):
        positions = plane[np.ix_(*(span.cells for span in spans))].ravel()
        padded = math.prod(span.padded for span in spans)
        results.append(function(values[n, c, positions], padded, positions))
    return np.array(results).reshape(*x.shape[:2], *map(len, axes))


def maximum(cells, *_):
    return cells.max()


def mean(cells, *_):
    return cells.mean()


def padded_mean(cells, padded, _):
    return cells.sum() / padded


def argmax(cells, _, positions):
    """The last NaN, or else the first maximum."""
    nans = np.flatnonzero(np.isnan(cells))
    return positions[nans[-1] if nans.size else cells.argmax()]


def half_away(total, count):
    return int(math.copysign((2 * abs(total) + count) // (2 * count), total))


def half_even(total, count):
    return round(Fraction(int(total), count))


def random_array(rng, shape, dtype=np.float32):
    if dtype in INTEGERS:
        limits = np.iinfo(dtype)
        return rng.integers(limits.min, limits.max, shape, dtype, endpoint=True)
    return rng.standard_normal(shape).astype(dtype)


def sprinkle(rng, x, *values):
    """Replaces about a fifth of `x` with each of `values`."""
    for value in values:
        x[rng.random(x.shape) < 0.2] = value
    return x


def assert_equal(got, expected):
    got, expected = np.asarray(got), np.asarray(expected)
    assert got.shape == expected.shape
    np.testing.assert_array_equal(got.astype(np.float64), expected.astype(np.float64))


def assert_close(got, expected):
    """For float results of inputs of about unit magnitude."""
    got, expected = np.asarray(got), np.asarray(expected)
    assert got.shape == expected.shape
    np.testing.assert_allclose(
        got.astype(np.float64),
        expected.astype(np.float64),
        rtol=1e-5 + float(ml_dtypes.finfo(got.dtype).eps),
        atol=1e-5,
    )
