"""Exact, fast neural-network pooling, by the rules of any runtime.

`pool` and `Plan` take every kind of layer. `nnpool.torch`, `nnpool.onnx`, `nnpool.tflite` and
`nnpool.tensorflow` hold each runtime's own operators. `nnpool.portability`, imported on its own,
explains how they differ.
"""

from . import onnx, tensorflow, tflite, torch
from ._nnpool import Plan, __version__, default_threads, instruction_sets, pool
from ._opencl import OpenclDevice, opencl_devices

__all__ = [
    "OpenclDevice",
    "Plan",
    "__version__",
    "default_threads",
    "instruction_sets",
    "onnx",
    "opencl_devices",
    "pool",
    "tensorflow",
    "tflite",
    "torch",
]
