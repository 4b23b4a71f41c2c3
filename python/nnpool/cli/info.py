"""`nnpool info`: what this build can do on this machine."""

import argparse

from .._nnpool import CHOICES, Plan, __version__, default_threads, instruction_sets
from .._opencl import opencl_devices
from .options import Commands
from .text import print_fields


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser("info", help="show the version, instruction sets and devices")
    parser.set_defaults(handler=_info)


def _instruction_set() -> str:
    """What an ordinary layer runs on."""
    return Plan((8, 8, 16), "f32", "max", kernel=2, layout="hwc").instruction_set


def _devices() -> dict[str, str]:
    try:
        return {f"OpenCL device {i}": str(device) for i, device in enumerate(opencl_devices())}
    except OSError as error:
        return {"OpenCL devices": f"none: {error}"}


def _info(_: argparse.Namespace) -> int:
    print_fields(
        {
            "version": __version__,
            "instruction set": _instruction_set(),
            "available": ", ".join(instruction_sets()),
            "threads": str(default_threads()),
            **_devices(),
            "conventions": ", ".join(CHOICES["like"][1:]),
        }
    )
    return 0
