"""`vectors`: seeded inputs and their exact outputs, for people who write their own kernels."""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ..files import replacing
from .c_header import c_header
from .layer import Layer, Report, unflat
from .models import read_model
from .shapes import InputShapes


def vectors(
    shape: Sequence[int] | None = None,
    dtype: Any = "f32",
    reduction: str | None = None,
    *,
    model: str | os.PathLike[str] | None = None,
    layer: int | str | None = None,
    input_shape: InputShapes = None,
    seed: int = 0,
    path: str | os.PathLike[str] | None = None,
    prefix: str = "pool",
    **keywords: Any,
) -> Report:
    """Test vectors for a layer given as for `nnpool.Plan`, or for one `layer` of a `model`.

    `cases` has an `input` and an `output` for each pattern. `path` names a .npz file to write, or a
    .h file whose names start with `prefix`. A seed gives the same inputs on every machine.
    """
    if not 0 <= seed < 2**64:
        raise ValueError("seed must be from 0 to 2^64 - 1")
    if path is not None and Path(path).suffix.lower() not in (".npz", ".h"):
        raise ValueError(f"cannot write {path}: its name must end in .npz or .h")
    if model is not None:
        if shape is not None or reduction is not None or keywords:
            raise ValueError("a model's layer takes no reduction, shape or other layer arguments")
        name, chosen = _from_model(model, layer, input_shape)
    elif shape is None or reduction is None or layer is not None:
        raise ValueError("give a reduction and a shape, or a model and one of its layers")
    else:
        name, chosen = reduction, Layer.given(shape, dtype, reduction, keywords)

    call, plan = chosen.call(), chosen.plan()
    cases = {}
    for pattern, values in call.vectors(seed).items():
        x = unflat(values, chosen.shape, plan.input_dtype)
        y = plan(x)
        results = y if isinstance(y, tuple) else (y,)
        cases[pattern] = {"input": x, **dict(zip(("output", "indices"), results, strict=False))}
    report = {"name": name, "seed": seed, "layout": chosen.layout, **call.describe()}
    report["notes"] = _notes(chosen, report["runtime"])
    if path is not None:
        _write(Path(path), report, cases, prefix)
    return report | {"cases": cases}


def _from_model(
    model: str | os.PathLike[str], layer: int | str | None, input_shape: InputShapes
) -> tuple[str, Layer]:
    _, nodes = read_model(model, input_shape)
    named = [node for node in nodes if layer in (node.name, None)]
    named = named or [node for index, node in enumerate(nodes) if str(layer) == str(index)]
    if len(named) != 1:
        raise ValueError(
            f"layer must be the index or name of one of the model's {len(nodes)} pooling layers, "
            "as nnpool check lists them"
        )
    if named[0].layer is None:
        raise ValueError(f"layer {named[0].name!r}: {named[0].problem}")
    return named[0].name, named[0].layer


def _notes(layer: Layer, runtime: str) -> list[str]:
    """Where the runtime itself would not give these outputs."""
    if runtime == "none":
        return []
    verdict = layer.call().port(runtime)
    texts = [reason["text"] for reason in verdict["reasons"][:1]]
    return [f"the runtime itself cannot run this layer: {t}" for t in texts] or verdict["notes"]


def _write(path: Path, layer: Report, cases: dict[str, Report], prefix: str) -> None:
    header = c_header(layer, cases, prefix) if path.suffix.lower() == ".h" else None
    with replacing(path) as file:
        if header is not None:
            file.writelines(f"{line}\n".encode("ascii") for line in header)
        else:
            arrays = {f"{name}_{key}": case[key] for name, case in cases.items() for key in case}
            np.savez(file, layer=json.dumps(layer), **arrays)
