"""`nnpool info`: what this build can do on this machine."""

import argparse

from .._nnpool import CHOICES, Plan, __version__, default_threads, instruction_sets
from .options import Commands
from .text import print_fields


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser("info", help="show the version, instruction sets and threads")
    parser.set_defaults(handler=_info)


def _target(backend: str) -> str:
    """What a back end runs an ordinary layer on."""
    plan = Plan((8, 8, 16), "f32", "max", kernel=2, layout="hwc", backend=backend)
    return plan.instruction_set


def _info(_: argparse.Namespace) -> int:
    try:
        device = _target("opencl")
    except (ValueError, RuntimeError) as error:
        device = f"none ({error})"
    print_fields(
        {
            "version": __version__,
            "instruction set": _target("cpu"),
            "available": ", ".join(instruction_sets()),
            "threads": str(default_threads()),
            "OpenCL device": device,
            "conventions": ", ".join(CHOICES["like"][1:]),
        }
    )
    return 0
