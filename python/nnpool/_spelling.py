"""What the runtimes' operator modules share. They only rename arguments: the rules are in C++."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias, TypedDict, TypeVar

Sizes: TypeAlias = int | Sequence[int]
_T = TypeVar("_T")

# By the number of spatial axes.
CHANNELS_FIRST = {1: "ncw", 2: "nchw", 3: "ncdhw"}
CHANNELS_LAST = {1: "nwc", 2: "nhwc", 3: "ndhwc"}


class Extras(TypedDict, total=False):
    """The keywords of `nnpool.pool` that every operator takes besides its own."""

    scale: float | None
    zero_point: int | None
    output_scale: float | None
    output_zero_point: int | None
    threads: int | None
    backend: str | None
    out: Any


def as_tuple(value: Any) -> tuple[Any, ...]:
    """The items of a sequence, or a lone value as the only one."""
    if isinstance(value, int):
        return (value,)
    try:
        return tuple(value)
    except TypeError:
        return (value,)


def look_up(name: str, value: Any, table: Mapping[Any, _T]) -> _T:
    """What the argument `name` means. Model files give their strings as bytes."""
    try:
        return table[value.decode() if isinstance(value, bytes) else value]
    except (KeyError, TypeError):
        known = ", ".join(map(str, table))
        raise ValueError(f"{name} must be one of {known}, not {value!r}") from None


def spatial_rank(shape: Sequence[int]) -> int:
    """For a shape with a batch and channels."""
    if len(shape) - 2 not in CHANNELS_FIRST:
        raise ValueError(f"input must have 3, 4 or 5 dimensions, not shape {tuple(shape)}")
    return len(shape) - 2
