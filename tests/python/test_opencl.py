"""`backend="opencl"` from Python and the command line. The kernels have their tests in C++."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import nnpool

IMAGE = np.random.default_rng(1).integers(0, 256, (1, 20, 20, 32), dtype=np.uint8)
LAYER = {"kernel": 3, "stride": 2, "padding": "same", "layout": "nhwc", "like": "tflite"}
EXPECTED = nnpool.pool(IMAGE, "average", **LAYER, backend="reference")


def python(*arguments, **environment):
    return subprocess.run(
        [sys.executable, *map(str, arguments)],
        env=os.environ | environment,
        capture_output=True,
        text=True,
        timeout=120,
    )


def test_pool_gives_the_reference_for_any_strides():
    channels_first_in_memory = np.ascontiguousarray(IMAGE.transpose(0, 3, 1, 2))
    for x in (
        IMAGE,
        channels_first_in_memory.transpose(0, 2, 3, 1),
        IMAGE[:, ::-1].copy()[:, ::-1],
    ):
        np.testing.assert_array_equal(
            nnpool.pool(x, "average", **LAYER, backend="opencl"), EXPECTED
        )


def test_threads_share_a_plan():
    plan = nnpool.Plan(IMAGE.shape, IMAGE.dtype, "average", **LAYER, backend="opencl")
    assert plan.kernel == "pool_channels"
    with ThreadPoolExecutor(4) as threads:
        for y in threads.map(plan, [IMAGE] * 40):
            np.testing.assert_array_equal(y, EXPECTED)


def test_a_device_is_chosen_by_number_or_by_name():
    def chosen(device):
        plan = nnpool.Plan(IMAGE.shape, "u8", "average", **LAYER, backend="opencl", device=device)
        return plan.instruction_set

    name = nnpool.opencl_devices()[0].name
    assert chosen(0) == chosen(np.int64(0)) == chosen(name[1:].upper()) == name
    for device in (99, -1, "abacus", 0.0, True):
        with pytest.raises(ValueError, match="device"):
            chosen(device)


def test_what_the_device_does_not_take_is_refused_by_name():
    with pytest.raises(ValueError, match="OpenCL back end does not take type f64"):
        nnpool.pool(IMAGE.astype(np.float64), "max", **LAYER, backend="opencl")
    with pytest.raises(ValueError, match="does not take return_indices"):
        nnpool.pool(IMAGE, "max", **LAYER, backend="opencl", return_indices=True)


def run_on_opencl(folder, **environment):
    np.save(folder / "x.npy", IMAGE)
    options = [f"--{name}={value}" for name, value in LAYER.items()]
    command = ["run", folder / "x.npy", folder / "y.npy", "average", "--backend=opencl", *options]
    return python("-m", "nnpool", *command, **environment)


def test_the_command_runs_on_the_device_that_info_lists(tmp_path):
    name = nnpool.opencl_devices()[0].name
    assert f"OpenCL device 0  {name} (" in python("-m", "nnpool", "info").stdout
    assert name in run_on_opencl(tmp_path).stdout
    np.testing.assert_array_equal(np.load(tmp_path / "y.npy"), EXPECTED)


@pytest.mark.parametrize(
    ("variable", "cause"),
    [("NNPOOL_OPENCL_LIBRARY", "no OpenCL library"), ("OCL_ICD_VENDORS", "no OpenCL device")],
)
def test_without_opencl_the_cause_is_named_and_the_rest_works(tmp_path, variable, cause):
    (tmp_path / "empty").mkdir()
    environment = {variable: str(tmp_path / "empty")}
    info = python("-m", "nnpool", "info", **environment)
    assert info.returncode == 0
    assert cause in info.stdout
    refused = run_on_opencl(tmp_path, **environment)
    assert refused.returncode == 2
    assert cause in refused.stderr
    assert not (tmp_path / "y.npy").exists()


def test_the_opencl_library_is_loaded_only_when_it_is_needed():
    script = """
import nnpool, numpy
def loaded(): return "libOpenCL" in open("/proc/self/maps").read()
nnpool.pool(numpy.ones(4), "max", kernel=2, layout="w")
print(loaded())
nnpool.opencl_devices()
print(loaded())
"""
    assert python("-c", script).stdout.split() == ["False", "True"]
