"""A layer as this package passes it around, whether from a model or from arguments."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .._nnpool import CHOICES, Call, Plan
from .._spelling import CHANNELS_FIRST, CHANNELS_LAST
from ..files import TYPES

Report: TypeAlias = dict[str, Any]
RUNTIMES = tuple(name for name in CHOICES["like"] if name != "none")


@dataclass(frozen=True)
class Layer:
    """The arguments of `nnpool.Plan`, and the runtime's name for the operator if there is one."""

    shape: tuple[int, ...]
    dtype: Any
    reduction: str
    keywords: dict[str, Any]
    operator: str = ""

    @classmethod
    def given(
        cls, shape: Sequence[int], dtype: Any, reduction: str, keywords: Mapping[str, Any]
    ) -> "Layer":
        """Only a shape of one or two sizes may leave out its layout."""
        layout = keywords.get("layout") or {1: "w", 2: "hw"}.get(len(shape))
        return cls(tuple(shape), dtype, reduction, {**keywords, "layout": layout})

    @property
    def layout(self) -> str:
        return str(self.keywords["layout"]).lower()

    def call(self) -> Call:
        return Call(self.shape, self.dtype, self.reduction, self.keywords, self.operator)

    def plan(self) -> Plan:
        """On the reference kernel, whose float results are the same on every machine."""
        return Plan(self.shape, self.dtype, self.reduction, **self.keywords, backend="reference")


@dataclass
class Node:
    """One pooling operator of a model. Without a `layer`, `problem` says why it has none."""

    name: str
    operator: str
    graph: str
    layer: Layer | None = None
    problem: str = ""
    notes: list[str] = field(default_factory=list)
    # Runs the operator alone on the model's own runtime.
    run: Callable[[NDArray[Any]], NDArray[Any]] | None = None


class UnjudgedError(Exception):
    """A valid operator that cannot be turned into a `Layer`."""


def spatial_layout(rank: int, channels_first: bool) -> str:
    """For a tensor of `rank` dimensions, two of them the batch and the channels."""
    if not 3 <= rank <= 5:
        raise UnjudgedError(f"its input has {rank} dimensions, not 3 to 5")
    return (CHANNELS_FIRST if channels_first else CHANNELS_LAST)[rank - 2]


def reduced_layout(rank: int, axes: Sequence[int]) -> str | None:
    """The layout in which `axes` are just the spatial ones, if there is one."""
    reduced = sorted({axis % rank for axis in axes}) if 3 <= rank <= 5 else None
    if reduced == list(range(2, rank)):
        return spatial_layout(rank, channels_first=True)
    if reduced == list(range(1, rank - 1)):
        return spatial_layout(rank, channels_first=False)
    return None


def flat(array: NDArray[Any]) -> NDArray[np.float64]:
    """A tensor as the C++ side takes it."""
    return np.ascontiguousarray(array, np.float64).reshape(-1)


def unflat(data: bytes, shape: Sequence[int], dtype: Any) -> NDArray[Any]:
    """A tensor as the C++ side gives it."""
    return np.frombuffer(data, np.float64).astype(TYPES.get(dtype, dtype)).reshape(shape)
