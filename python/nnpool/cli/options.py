"""The options that several commands share: a layer's arguments, and a raw file's description."""

import argparse
import re
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from .._nnpool import CHOICES
from ..files import TYPES, dtype_named

if TYPE_CHECKING:
    Commands: TypeAlias = argparse._SubParsersAction[argparse.ArgumentParser]
else:
    Commands = argparse._SubParsersAction


def sizes(text: str) -> tuple[int, ...]:
    """Reads `3`, `3,2` or `3x2`."""
    return tuple(int(size) for size in re.split("[,x]", text))


def kernel(text: str) -> tuple[int, ...] | str:
    return text if text == "global" else sizes(text)


def padding(text: str) -> list[int | tuple[int, ...]] | str:
    """Reads a rule's name, or each axis's pad as `1` or as `before:after`."""
    if text.lower() in CHOICES["padding"]:
        return text.lower()
    return [
        tuple(map(int, pads.split(":"))) if ":" in pads else int(pads)
        for pads in re.split("[,x]", text)
    ]


def element_type(text: str) -> np.dtype[Any]:
    try:
        return dtype_named(text)
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from error


# Each keyword of `nnpool.pool` that describes the layer, as `add_argument` takes it.
LAYER_OPTIONS: dict[str, dict[str, Any]] = {
    "layout": {"help": "the axes by letter, such as nhwc, nchw, hwc or ncw"},
    "kernel": {"type": kernel, "help": "3, 3x2 or global"},
    "output_size": {"type": sizes, "metavar": "SIZE", "help": "adaptive bins, instead of a kernel"},
    "stride": {"type": sizes, "help": "the default is the kernel, or the runtime's"},
    "dilation": {"type": sizes},
    "padding": {
        "type": padding,
        "help": f"1, one an axis (1,2), before:after (0:1,0:1), {', '.join(CHOICES['padding'])}",
    },
    "like": {"choices": CHOICES["like"], "help": "whose rules and defaults to follow"},
    "ceil_mode": {"action": "store_true", "help": "round the output size up"},
    "count_padding": {
        "action": argparse.BooleanOptionalAction,
        "help": "whether padding counts in a divisor",
    },
    "divisor": {"type": int, "help": "one divisor for every window"},
    "rounding": {"choices": CHOICES["rounding"]},
    "nan": {"choices": CHOICES["nan"]},
    "p": {"type": float, "help": "the power of lp"},
    "activation": {"choices": CHOICES["activation"]},
    "clamp": {"type": float, "nargs": 2, "metavar": ("LOW", "HIGH"), "help": "in stored values"},
    "scale": {"type": float},
    "zero_point": {"type": int, "metavar": "N"},
    "output_scale": {"type": float, "metavar": "SCALE"},
    "output_zero_point": {"type": int, "metavar": "N"},
    "fraction_bits": {"type": int, "metavar": "BITS"},
    "output_shift": {"type": int, "metavar": "BITS"},
}


def add_layer_options(parser: argparse.ArgumentParser, *, omit: tuple[str, ...] = ()) -> None:
    group = parser.add_argument_group("the layer")
    for name, settings in LAYER_OPTIONS.items():
        if name not in omit:
            group.add_argument("--" + name.replace("_", "-"), default=None, **settings)


def layer_keywords(arguments: argparse.Namespace) -> dict[str, Any]:
    """The layer options that were given, as keywords of `nnpool.pool`."""
    values = {name: getattr(arguments, name, None) for name in LAYER_OPTIONS}
    return {name: value for name, value in values.items() if value is not None}


def add_tensor_options(parser: argparse.ArgumentParser) -> None:
    """Adds --shape and --type, which give the `shape` and `dtype` of `read_tensor`."""
    group = parser.add_argument_group("the input, if it is raw bytes")
    group.add_argument("--shape", type=sizes, help="such as 1,32,32,8")
    group.add_argument("--type", type=element_type, help=", ".join(TYPES))
