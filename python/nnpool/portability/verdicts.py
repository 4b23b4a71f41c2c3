"""`check` and `port`: what becomes of a model's layers, or of one layer, in another runtime."""

import os
from collections.abc import Sequence
from typing import Any

import numpy as np

from .._nnpool import Call
from .departures import require_runtime, run_node
from .layer import RUNTIMES, Layer, Node, Report, spatial_layout, unflat
from .models import read_model
from .shapes import InputShapes
from .spelling import spelled


def check(
    model: str | os.PathLike[str], to: str, *, input_shape: InputShapes = None, run: bool = False
) -> Report:
    """Judges each pooling layer of an ONNX or TFLite file in the runtime `to`.

    `input_shape` gives the sizes that the model leaves open: a shape, or one for each input by
    name. `run` also runs each layer on the model's own runtime. `ports` in the result tells whether
    every layer is the same, and none departs from its rules. Bad input raises ValueError.
    """
    _require_target(to)
    runtime, nodes = read_model(model, input_shape)
    report: Report = {"model": os.fspath(model), "from": runtime, "to": to}
    if run:
        report["ran_on"] = require_runtime(runtime)
    known: dict[str, Report] = {}
    layers: list[Report] = []
    for index, node in enumerate(nodes):
        key = repr((node.layer, node.problem, node.graph == "main"))
        if key not in known:
            known[key] = _judge(node, to, run)
        found = {"index": index, "name": node.name, "operator": node.operator, "graph": node.graph}
        layers.append(found | known[key] | {"notes": known[key]["notes"] + node.notes})
    ports = all(
        layer["verdict"] == "same" and not (layer.get("run") or {}).get("departs")
        for layer in layers
    )
    return report | {"ports": ports, "layers": layers}


def port(shape: Sequence[int], dtype: Any, reduction: str, *, to: str, **keywords: Any) -> Report:
    """The verdict of `check` on one layer, given as for `nnpool.Plan`: `like` is its runtime."""
    _require_target(to)
    return _verdict(Layer.given(shape, dtype, reduction, keywords).call(), to)


def _require_target(to: str) -> None:
    if to not in RUNTIMES:
        raise ValueError(f"to must be one of {', '.join(RUNTIMES)}, not {to!r}")


def _judge(node: Node, to: str, run: bool) -> Report:
    problem = node.problem
    if node.layer is not None:
        try:
            found = {"shape": list(node.layer.shape), "layout": node.layer.layout}
            found |= _verdict(node.layer.call(), to)
            return found | ({"run": run_node(node)} if run else {})
        except (ValueError, TypeError) as error:
            # A subgraph may be a branch that is never taken at this size.
            if node.graph == "main":
                raise ValueError(f"layer {node.name!r} ({node.operator}): {error}") from error
            problem = str(error)
    reasons = [{"cause": "unread", "text": problem}]
    nothing = dict.fromkeys(("shape", "layout", "source", "call", "example"))
    return nothing | {"verdict": "unknown", "reasons": reasons, "rewrite": [], "notes": []}


def _verdict(source: Call, to: str) -> Report:
    verdict = {"source": source.describe(), **source.port(to)}
    for holder in (verdict, *verdict["rewrite"]):
        if holder.get("call"):
            holder["call"] = spelled(holder["call"])
    if verdict["example"]:
        verdict["example"] = _example(verdict["example"])
    return verdict


def _example(raw: Report) -> Report:
    """All its tensors are channels first, at the source's rank."""
    layer = raw["source"][0]
    planes, rank = [layer["batch"], layer["channels"]], len(layer["size"])
    example = {
        "layout": spatial_layout(rank + 2, channels_first=True),
        "input": unflat(raw["input"], planes + layer["size"], layer["type"]),
    }
    for side in ("source", "target"):
        resolved, output, indices = raw[side]
        shape = planes + resolved["output_size"][-rank:]
        widened = resolved["reduction"] == "sum" and layer["type"][0] in "us"
        example[f"{side}_output"] = unflat(output, shape, "s32" if widened else layer["type"])
        if indices:
            example[f"{side}_indices"] = np.reshape(indices, shape)
    return example
