"""`compare`: one set of arguments, as every runtime reads them."""

import os
from collections.abc import Sequence
from typing import Any

from .._nnpool import compare_runtimes
from .layer import Layer, Report
from .spelling import spelled


def compare(
    shape: Sequence[int],
    dtype: Any,
    reduction: str,
    *,
    plot: str | os.PathLike[str] | None = None,
    **keywords: Any,
) -> Report:
    """Takes the arguments of `nnpool.Plan` but `like`, and gives one entry for each runtime.

    `groups` lists the runtimes that agree on every finite input. `plot` names a picture of their
    windows to write: .png, .svg or .pdf.
    """
    if keywords.get("like") is not None:
        raise ValueError("like does not apply: compare shows every runtime")
    layer = Layer.given(shape, dtype, reduction, keywords)
    rows = compare_runtimes(layer.shape, dtype, reduction, layer.keywords)
    if plot is not None:
        from .plot import draw

        draw(rows, plot)
    groups: dict[int, list[str]] = {}
    for row in rows:
        del row["windows"]
        if row["call"]:
            row["call"] = spelled(row["call"])
            groups.setdefault(row["group"], []).append(row["runtime"])
    return {"groups": list(groups.values()), "runtimes": rows}
