"""The package among threads, after a fork, short of memory, and with no framework."""

import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from definition import assert_equal, random_array

import nnpool


def run_python(source):
    command = [sys.executable, "-c", "import numpy as np, nnpool\n" + textwrap.dedent(source)]
    subprocess.run(command, check=True, timeout=120)


def test_one_plan_in_many_threads():
    rng = np.random.default_rng(0)
    inputs = [random_array(rng, (1, 64, 64, 32)).transpose(0, 3, 1, 2) for _ in range(4)]
    inputs += [x.copy() for x in inputs]
    expected = [nnpool.pool(x, "average", kernel=3, layout="nchw") for x in inputs]
    plan = nnpool.Plan(inputs[0].shape, np.float32, "average", kernel=3, layout="nchw", threads=2)
    with ThreadPoolExecutor(8) as threads:
        for got, wanted in zip(threads.map(plan, inputs * 8), expected * 8, strict=True):
            assert_equal(got, wanted)


def test_other_threads_run_during_a_call():
    # With so long a switch interval, the main thread runs only when the worker gives up the GIL.
    run_python("""
        import sys, threading
        sys.setswitchinterval(1000)
        x, y, stop = np.ones((256, 256)), np.empty((128, 128)), []
        def work():
            while not stop:
                nnpool.pool(x, "max", kernel=2, layout="hw", out=y)
        worker = threading.Thread(target=work)
        worker.start()
        stop.append(True)
        worker.join()
    """)


def test_fork_after_a_threaded_call():
    run_python("""
        import os, signal
        x = np.random.default_rng(0).random((4, 128, 128, 16), np.float32)
        plan = nnpool.Plan(x.shape, x.dtype, "max", kernel=2, layout="nhwc", threads=2)
        y = plan(x)
        if os.fork() == 0:
            signal.alarm(60)
            again = nnpool.pool(x, "max", kernel=2, layout="nhwc", threads=2)
            os._exit(0 if (plan(x) == y).all() and (again == y).all() else 1)
        assert os.wait()[1] == 0
    """)


def test_out_of_memory_is_an_error():
    run_python("""
        import pytest, resource
        resource.setrlimit(resource.RLIMIT_AS, (16 << 30, 16 << 30))
        with pytest.raises(MemoryError):
            nnpool.pool(np.ones((2, 2)), "max", output_size=1 << 17, layout="hw")
        with pytest.raises(MemoryError):
            nnpool.pool(np.broadcast_to(1.0, (1 << 17, 1 << 17)), "max", kernel=999, layout="hw")
        assert nnpool.pool(np.ones(2), "sum", kernel=2, layout="w") == 2
    """)


def test_no_framework_is_imported():
    run_python("""
        import sys
        nnpool.torch.max_pool1d(np.ones((1, 2)), 2)
        nnpool.onnx.max_pool(np.ones((1, 1, 2)), [2])
        nnpool.tensorflow.max_pool(np.ones((1, 2, 1)), 2, 2, "SAME")
        nnpool.torch.disable()
        assert not {"torch", "onnx", "tflite", "tensorflow", "PIL"} & set(sys.modules)
    """)


def test_calls_keep_no_references():
    x, out = np.ones((1, 2, 4, 4))[..., ::-1], np.empty((1, 2, 2, 2))
    watched = x, out, x.dtype
    before = [sys.getrefcount(each) for each in watched]
    for _ in range(10):
        nnpool.pool(x, "max", kernel=2, layout="nchw", out=out)
        nnpool.Plan(x.shape, x.dtype, "max", kernel=2, layout="nchw")(x)
    assert [sys.getrefcount(each) for each in watched] == before
