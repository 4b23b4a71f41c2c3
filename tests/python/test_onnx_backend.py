"""ONNX's own backend cases for pooling, from the installed package."""

import importlib
import re

import numpy as np
import onnx
import pytest
from definition import mean, reduce, windows
from onnx.backend.test.case import node as backend

import nnpool

# Importing a module makes its cases. `collect_testcases` would make every operator's.
for module in "averagepool", "globalaveragepool", "globalmaxpool", "lppool", "maxpool":
    importlib.import_module(f"{backend.__name__}.{module}")
CASES = [
    case for case in backend._NodeTestCases if case.model.graph.node[0].op_type.endswith("Pool")
]

# In onnx 1.24 this case's generator counts the ceil-mode overhang as padding. In 1.21 it does not,
# and neither does ONNX Runtime. It has no pads, so its right value is the mean of the real cells.
COUNTS_OVERHANG = "test_averagepool_3d_dilations_large_count_include_pad_is_1_ceil_mode_is_True"


def test_the_cases_were_found():
    assert len(CASES) >= 51


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_backend_case(case):
    (node,) = case.model.graph.node
    operator = getattr(nnpool.onnx, re.sub("(?<!^)(?=[A-Z])", "_", node.op_type).lower())
    attributes = {each.name: onnx.helper.get_attribute_value(each) for each in node.attribute}
    for (x,), expected in case.data_sets:
        if case.name == COUNTS_OVERHANG:
            axes = [windows(32, 5, 3, dilation=2, ceil=True)] * 3
            expected = [reduce(x, axes, mean).astype(x.dtype)]
        if len(expected) == 2:
            outputs = operator(x, **attributes, return_indices=True)
        else:
            outputs = [operator(x, **attributes)]
        for got, wanted in zip(outputs, expected, strict=True):
            np.testing.assert_allclose(got, wanted, case.rtol, case.atol, strict=True)
