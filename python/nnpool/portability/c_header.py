"""Test vectors as a C99 header."""

import math
import re
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .layer import Report

_AXES = ("DEPTH", "HEIGHT", "WIDTH")
_PER_AXIS = {
    "size": "INPUT",
    "output_size": "OUTPUT",
    "kernel": "KERNEL",
    "stride": "STRIDE",
    "dilation": "DILATION",
    "pad_before": "PAD_BEFORE",
    "pad_after": "PAD_AFTER",
}
_SCALARS = (
    "divisor",
    "p",
    "scale",
    "zero_point",
    "output_scale",
    "output_zero_point",
    "fraction_bits",
    "output_shift",
)


def c_header(layer: Report, cases: dict[str, Report], prefix: str) -> Iterator[str]:
    """The header's lines, in ASCII."""
    if not re.fullmatch("[A-Za-z][A-Za-z0-9_]*", prefix):
        raise ValueError(f"prefix must be a C identifier, not {prefix!r}")
    return _lines(layer, cases, prefix)


def _lines(layer: Report, cases: dict[str, Report], prefix: str) -> Iterator[str]:
    upper, resolved = prefix.upper(), layer["resolved"]
    yield f"/* Test vectors from nnpool, seed {layer['seed']}. The layer {resolved['summary']}. */"
    yield from (f"/* Note: {note}. */" for note in layer["notes"])
    yield from (f"#ifndef {upper}_VECTORS_H", f"#define {upper}_VECTORS_H", "")
    yield from ("#include <math.h>", "#include <stdint.h>", "")

    first = next(iter(cases.values()))
    macros = {key.upper(): _string(layer[key]) for key in ("name", "runtime", "layout")}
    macros |= {"BATCH": resolved["batch"], "CHANNELS": resolved["channels"]}
    for key, name in _PER_AXIS.items():
        for axis, size in zip(_AXES[-len(resolved["size"]) :], resolved.get(key, ()), strict=False):
            macros[f"{name}_{axis}"] = _number(size)
    scalars = {"zero_point": 0} | layer["pool"]
    macros |= {key.upper(): _number(scalars[key]) for key in _SCALARS if key in scalars}
    if "count_padding" in resolved:
        macros["COUNT_PADDING"] = str(int(resolved["count_padding"]))
    for name, bound in zip(("CLAMP_LOW", "CLAMP_HIGH"), resolved["clamp"], strict=True):
        if bound is not None:
            macros[name] = _number(int(bound) if first["input"].dtype.kind in "iu" else bound)
    macros["CASES"] = str(len(cases))
    macros |= {f"{key.upper()}_COUNT": str(first[key].size) for key in ("input", "output")}
    yield from (f"#define {upper}_{name} {value}" for name, value in macros.items())

    yield ""
    names = ", ".join(map(_string, cases))
    yield f"static const char *const {prefix}_case_names[{upper}_CASES] = {{{names}}};"
    for key, array in first.items():
        count = f"{upper}_{'INPUT' if key == 'input' else 'OUTPUT'}_COUNT"
        yield ""
        if _stored(array).dtype != array.dtype:
            yield f"/* The bits of {array.dtype.name} values. */"
        yield f"static const {_c_type(array)} {prefix}_{key}[{upper}_CASES][{count}] = {{"
        for name, case in cases.items():
            yield f"  {{ /* {name} */"
            yield from _rows(_stored(case[key]))
            yield "  },"
        yield "};"
    yield from ("", "#endif")


def _stored(array: NDArray[Any]) -> NDArray[Any]:
    """C99 has no 16-bit floats."""
    return array.view(np.uint16) if array.dtype.name in ("float16", "bfloat16") else array


def _c_type(array: NDArray[Any]) -> str:
    name = _stored(array).dtype.name
    return {"float32": "float", "float64": "double", "bool": "uint8_t"}.get(name, f"{name}_t")


def _rows(array: NDArray[Any]) -> Iterator[str]:
    values = array.reshape(-1).tolist()
    width = 4 if array.dtype.kind == "f" else 12
    suffix = "f" if array.dtype == np.float32 else ""
    for start in range(0, len(values), width):
        yield "    " + " ".join(
            _element(value, suffix) + "," for value in values[start : start + width]
        )


def _element(value: float, suffix: str) -> str:
    if isinstance(value, int):
        return str(int(value))
    if math.isfinite(value):
        return re.sub(r"\.?0*p", "p", value.hex()) + suffix
    return "NAN" if math.isnan(value) else "INFINITY" if value > 0 else "-INFINITY"


def _number(value: float) -> str:
    return f"({value!r})" if value < 0 else repr(value)


def _string(text: str) -> str:
    """A literal with the same bytes, whatever they are: octal escapes take no next digit along."""
    escaped = re.sub(rb"[^\w ./:;-]", lambda byte: b"\\%03o" % byte[0][0], text.encode())
    return f'"{escaped.decode()}"'
