"""Prints the reports of `nnpool.portability`, as JSON or as text.

Every line of text goes through `printable`, and none is read as markup.
"""

import json
import math
import sys
from collections import Counter
from collections.abc import Iterable
from itertools import groupby
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from ..portability.layer import Report
from .text import printable

_STYLES = {"same": "green", "different": "red", "not expressible": "yellow", "unknown": "magenta"}
_Fields = Iterable[tuple[str, str]]


def _plain(value: Any) -> Any:
    """JSON has no arrays, NaN or infinity: they become lists, "nan", "inf" and "-inf"."""
    if isinstance(value, np.ndarray):
        value = (value if value.dtype.kind in "iu" else value.astype(np.float64)).tolist()
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value


def print_json(report: Report) -> None:
    print(json.dumps(_plain(report), allow_nan=False))


def _console() -> Console:
    # A pipe has no width to wrap to.
    width = None if sys.stdout.isatty() else 1000
    return Console(markup=False, emoji=False, highlight=False, width=width)


def _print(line: str = "", style: str = "", suffix: str = "") -> None:
    text = printable(line).encode(sys.stdout.encoding or "ascii", "backslashreplace")
    line = text.decode(sys.stdout.encoding or "ascii")
    _console().print(Text.assemble(line, (suffix, style)), soft_wrap=True)


def _print_fields(fields: _Fields) -> None:
    last = ""
    for label, text in fields:
        _print(f"    {label if label != last else '':9}{text}")
        last = label


def _sizes(sizes: list[int]) -> str:
    return "x".join(map(str, sizes))


def _pads(before: list[int], after: list[int]) -> str:
    return " x ".join(map(str, zip(before, after, strict=True)))


def _listed(names: list[str]) -> str:
    return " and ".join(filter(None, (", ".join(names[:-1]), names[-1])))


def _value(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}={_value(item)}" for key, item in value.items()) + "}"
    return f"{value:.9g}" if isinstance(value, float) else str(value)


def _call(call: Report) -> str:
    arguments = ", ".join(f"{name}={_value(value)}" for name, value in call["arguments"].items())
    return f"{call['operator']}({arguments})"


def _tensor(array: NDArray[Any]) -> str:
    planes = array[0, 0] if array.shape[:2] == (1, 1) else array
    text = np.array2string(
        planes.astype(np.float64),
        max_line_width=sys.maxsize,
        separator=", ",
        threshold=128,
        formatter={"float_kind": "{:.7g}".format},
    )
    return " ".join(text.split())


def _factors(factors: list[float]) -> str:
    """Runs of equal factors, such as `1.5, 1 (54 times)`."""
    runs = [(f"{factor:.7g}", len(list(run))) for factor, run in groupby(factors)]
    return ", ".join(text if count == 1 else f"{text} ({count} times)" for text, count in runs)


def _step(step: Report, rank: int) -> str:
    names = ("depth", "height", "width")[-rank:]
    match step["step"]:
        case "cast":
            add = f"add {step['add']} and " if step["add"] else ""
            return f"{add}cast to {step['type']}"
        case "abs":
            return "take absolute values"
        case "pad":
            crops = " (a negative pad crops)" if min(step["before"] + step["after"]) < 0 else ""
            return f"pad by {_pads(step['before'], step['after'])} with {step['value']:g}{crops}"
        case "slice":
            ranges = zip(step["start"], step["stride"], step["count"], strict=True)
            slices = ", ".join(f"{a}:{a + (n - 1) * s + 1}:{s}" for a, s, n in ranges)
            return f"keep [{slices}] of the {_listed(list(names))}"
        case "multiply":
            axes = zip(names, step["factors"], strict=True)
            factors = [f"[{_factors(own)}] along the {name}" for name, own in axes if own]
            scale = [f"{step['scale']:.9g}"] if step["scale"] != 1 else []
            return "multiply by " + _listed(scale + factors)
        case "clamp":
            ends = zip(step["bounds"], ("-inf", "inf"), strict=True)
            return f"clamp to [{', '.join(end if x is None else _value(x) for x, end in ends)}]"
    text = _call(step["call"])
    if len(step["axes"]) < rank:
        text += f" over the {_listed([names[a] for a in step['axes']])} alone"
    elif len(step["call"]["resolved"]["size"]) > rank:
        text += " at a height of 1"
    if max(step["phases"]) > 1:
        text += f", between space-to-batch and batch-to-space in blocks of {_sizes(step['phases'])}"
    return text


def _layer(layer: Report) -> str:
    pool, resolved = layer["source"]["pool"], layer["source"]["resolved"]
    parts = [f"{resolved['type']} {layer['layout']} {_sizes(layer['shape'])}"]
    if pool["kernel"] == "global":
        parts.append(f"global {pool['reduction']}")
    else:
        parts += [f"{key} {_sizes(resolved[key])}" for key in ("kernel", "stride")]
        if max(resolved["dilation"]) > 1:
            parts.append(f"dilation {_sizes(resolved['dilation'])}")
        rule = pool.get("padding")
        pads = _pads(resolved["pad_before"], resolved["pad_after"])
        parts.append(rule.upper() if isinstance(rule, str) else f"pads {pads}")
    parts += [key.replace("_", " ") for key in ("ceil_mode", "count_padding") if pool.get(key)]
    return ", ".join([*parts, *filter(None, [pool.get("activation")])])


def _verdict_fields(layer: Report, report: Report) -> _Fields:
    rank = len(layer["shape"] or ()) - 2
    for reason in layer["reasons"]:
        yield "why", reason["text"]
    if call := layer["call"]:
        lifted = " at a height of 1" if len(call["resolved"]["size"]) > rank else ""
        yield "use" if layer["verdict"] == "same" else "nearest", _call(call) + lifted
    if example := layer["example"]:
        titles = {"source": report["from"], "target": report["to"]}
        width = max(5, *map(len, titles.values())) + 2
        yield "example", f"{'input':{width}}{_tensor(example['input'])}"
        for side, title in titles.items():
            indices = example.get(f"{side}_indices")
            at = "" if indices is None else f" at {_tensor(indices)}"
            yield "example", f"{title:{width}}{_tensor(example[f'{side}_output'])}{at}"
    for number, step in enumerate(layer["rewrite"], 1):
        yield "rewrite", f"{number}. {_step(step, rank)}"
    if not layer["rewrite"] and layer["verdict"] in ("different", "not expressible"):
        yield "rewrite", "no exact one is known"
    if run := layer.get("run"):
        outcome = f"DEPARTS from its rules: {run['text']}" if run["departs"] else "keeps its rules"
        yield "run", f"{report['ran_on']} {outcome}"


def print_check(report: Report) -> None:
    layers = report["layers"]
    first_with: dict[tuple[tuple[str, str], ...], int] = {}
    noted: dict[str, list[str]] = {}
    for layer in layers:
        where = "" if layer["graph"] == "main" else f", in {layer['graph']}"
        heading = f"{layer['index']:<4}{layer['name']} ({layer['operator']}{where}): "
        _print(heading, f"bold {_STYLES[layer['verdict']]}", layer["verdict"])
        if layer["source"]:
            _print_fields([("layer", _layer(layer))])
        fields = tuple(_verdict_fields(layer, report))
        first = first_with.setdefault(fields, layer["index"])
        repeated = first != layer["index"] and len(fields) > 2
        _print_fields([("why", f"as for layer {first}")] if repeated else fields)
        _print()
        for note in layer["notes"]:
            noted.setdefault(note, []).append(str(layer["index"]))
    for note, indices in noted.items():
        _print(f"Note on layer{'s' if len(indices) > 1 else ''} {_listed(indices)}: {note}.")
    counts = Counter(layer["verdict"] for layer in layers)
    parts = [f"{counts[verdict]} {verdict}" for verdict in _STYLES if counts[verdict]]
    departing = sum(bool(layer.get("run", {}).get("departs")) for layer in layers)
    tally = ", ".join(parts) or "no pooling layers"
    tally += f"; {report['ran_on']} departs from its rules on {departing}" if departing else ""
    _print(f"{report['model']}, from {report['from']} to {report['to']}: {tally}")


def _columns(layer: Report, runs: bool) -> dict[str, str]:
    """A runtime that cannot run the layer has no arithmetic to show."""
    cells = {"output": _sizes(layer["output_size"])}
    if "stride" in layer:
        cells["stride"] = _sizes(layer["stride"])
        cells["pads"] = _pads(layer["pad_before"], layer["pad_after"])
    if runs and "edge_divisors" in layer:
        cells["corner divisors"] = "first {}, last {}".format(*layer["edge_divisors"])
    if runs and "rounding" in layer:
        cells["rounding"] = layer["rounding"].removeprefix("rounds ")
    if runs and "nan" in layer:
        cells["NaN"] = layer["nan"]
    return cells


def print_compare(report: Report) -> None:
    rows = report["runtimes"]
    letters = "ABCDEFGH"
    known = next(row["resolved"] for row in rows if row["resolved"])
    headings = _columns(known, runs=True)
    table = Table("runtime", "", *headings, box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for row in sorted(rows, key=lambda row: len(letters) if row["group"] is None else row["group"]):
        runs = row["group"] is not None
        cells = _columns(row["resolved"], runs).values() if row["resolved"] else ()
        group = letters[row["group"]] if runs else "-"
        table.add_row(row["title"], group, *cells, style="" if runs else "dim")
    _console().print(table)
    _print()

    titles = {row["runtime"]: row["title"] for row in rows}
    for letter, group in zip(letters, report["groups"], strict=False):
        names = _listed([titles[runtime] for runtime in group])
        _print(f"{letter}  {names} " + ("agree on every finite input" if group[1:] else "alone"))
    for row in rows:
        if refusal := row["refusal"]:
            name = "" if refusal.startswith(row["title"]) else f"{row['title']}: "
            _print(f"-  {name}{refusal}")


def _rules_fields(rules: Report) -> _Fields:
    yield "rules", f"it {rules['summary']}"
    alike: dict[str, list[str]] = {}
    for runtime in rules["runtimes"]:
        alike.setdefault(" and ".join(runtime["except"]), []).append(runtime["title"])
    for exception, titles in alike.items():
        yield "as", _listed(titles) + (f", except that it {exception}" if exception else "")


def print_identify(report: Report, saved: str | None) -> None:
    matches, count = report["matches"], report["outputs"]
    if nearest := report["nearest"]:
        _print("No known rules reproduce this output. The nearest:")
        _print_fields(_rules_fields(nearest))
        wrong = (
            f"{nearest['wrong_outputs']} of {count} outputs, by up to "
            f"{nearest['largest_error']:.7g}; {nearest['wrong_at_edges']} of them by padding"
        )
        first = (
            f"at {nearest['position']}: {nearest['observed']:.7g}, not {nearest['expected']:.7g}"
        )
        _print_fields([("wrong", wrong), ("first", first)])
        _print("Check the kernel, stride and layout, and give any zero point, scales or shift.")
    elif len(matches) == 1:
        _print(f"One set of rules reproduces all {count} outputs:")
        _print_fields(_rules_fields(matches[0]))
    else:
        least = "at least " if report["more"] else ""
        _print(f"This data cannot tell {least}{len(matches)} sets of rules apart:")
        for number, match in enumerate(matches, 1):
            _print(f"{number}")
            _print_fields(_rules_fields(match))
        if (telling := report["telling_input"]) is not None:
            _print(
                f"There is an input on which they give {report['told_apart']} different outputs."
            )
            if telling.size <= 64:
                _print_fields([("input", _tensor(telling))])
            _print(
                f"It is in {saved}: capture its output."
                if saved
                else "Save it with --probe FILE, and capture its output."
            )
    for note in report["notes"]:
        _print(f"Note: {note}.")


def print_vectors(report: Report, path: str) -> None:
    first = next(iter(report["cases"].values()))
    _print(f"Wrote {path}")
    fields = [
        ("layer", f"it {report['resolved']['summary']}"),
        *((key, f"{array.dtype} {report['layout']} {array.shape}") for key, array in first.items()),
        ("cases", ", ".join(report["cases"])),
        *(("note", note) for note in report["notes"]),
    ]
    _print_fields(fields)
