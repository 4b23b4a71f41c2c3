"""The outputs recorded from the embedded runtimes, and faults reported against others."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from definition import assert_equal

import nnpool
from nnpool.files import TYPES

DATA = Path(__file__).parents[1] / "data"
RULES = {
    "acl": {"like": "acl"},
    "cmsis_nn": {"like": "cmsis"},
    "cmsis_q7": {"like": "cmsis", "rounding": "truncate"},
    "nnom": {"like": "nnom"},
    "tflite": {"like": "tflite"},
}
AS_RECORDED = (
    "layout padding ceil_mode count_padding activation output_shift fraction_bits scale zero_point"
)


def rows(name):
    return [json.loads(line) for line in (DATA / f"{name}.jsonl").read_text().splitlines()]


def keywords_of(row):
    pads = [row["pad"][:2], row["pad"][2:]]
    keywords = {"kernel": row["kernel"], "stride": row["stride"], "padding": pads}
    if row.get("global"):
        keywords = {"kernel": "global"}
    if "activation" not in row:
        keywords["clamp"] = row.get("clamp")
    return keywords | {name: row[name] for name in AS_RECORDED.split() if name in row}


@pytest.mark.parametrize("backend", ["cpu", "reference"])
def test_recorded_vectors(backend):
    recorded = [(row, rules) for name, rules in RULES.items() for row in rows(name)]
    assert len(recorded) == 652
    for row, rules in recorded:
        x = np.array(row["input"], TYPES[row["type"].removeprefix("q")]).reshape(row["input_shape"])
        y = nnpool.pool(x, row["op"], **keywords_of(row), **rules, backend=backend)
        assert list(y.shape) == row["output_shape"], row["id"]
        tolerance = 0.0
        if x.dtype.kind == "f" and row["op"] != "max":
            # A recorded float carries the original's own rounding error.
            cells = np.prod(row["kernel"])
            tolerance = (cells + 2) * float(np.finfo(x.dtype).eps) * float(np.abs(x).max())
        expected = np.array(row["output"], y.dtype).astype(np.float64)
        assert np.abs(y.ravel().astype(np.float64) - expected).max() <= tolerance, row["id"]


@pytest.mark.parametrize("case", rows("field_cases"), ids=lambda case: case["id"])
def test_field_case(case):
    name = re.sub("(?<=[a-z])(?=[A-Z])", "_", case["call"]).lower()
    operator = getattr(getattr(nnpool, case["convention"]), name)
    values = case["input"]["fill"] if "fill" in case["input"] else case["input"]
    x = np.resize(np.array(values, float), case["input_shape"]).astype(case["type"].lstrip("q"))
    arguments = case["args"]
    if name == "max_pool" and "indices" in case:
        arguments = arguments | {"return_indices": True}

    if "error" in case:
        with pytest.raises(ValueError, match=re.escape(case["error"])):
            operator(x, **arguments)
        return
    y = operator(x, **arguments)
    if "indices" in case:
        y, indices = y
        assert_equal(indices, np.reshape(case["indices"], case["output_shape"]))
    assert y.dtype == x.dtype
    assert_equal(y, np.array(case["output"], float).reshape(case["output_shape"]))
