"""Fills in the sizes that a model leaves open, from --input-shape."""

from collections.abc import Mapping, Sequence
from typing import TypeAlias

# A size is None where the model does not fix it, and so is a shape of unknown rank.
OpenShape: TypeAlias = tuple[int | None, ...] | None
InputShapes: TypeAlias = Sequence[int] | Mapping[str, Sequence[int]] | None


def is_open(shape: OpenShape) -> bool:
    """Whether more than the batch size is unknown."""
    return shape is None or None in shape[1:]


def fixed_inputs(
    declared: Mapping[str, OpenShape], given: InputShapes
) -> dict[str, tuple[int, ...]]:
    """The whole shape of each input that `given` names. A lone shape is for the one open input."""
    if given is None:
        return {}
    if not isinstance(given, Mapping):
        names = [name for name, shape in declared.items() if is_open(shape)] or list(declared)
        if len(names) != 1:
            raise ValueError(f"--input-shape must name its input, as NAME=SHAPE: one of {names}")
        given = {names[0]: given}
    if unknown := given.keys() - declared.keys():
        raise ValueError(
            f"--input-shape names {min(unknown)!r}, but the inputs are {list(declared)}"
        )
    return {name: _completed(name, declared[name], tuple(sizes)) for name, sizes in given.items()}


def _completed(name: str, declared: OpenShape, sizes: tuple[int, ...]) -> tuple[int, ...]:
    if not sizes or not all(0 < size < 2**31 for size in sizes):
        raise ValueError(f"--input-shape needs sizes from 1 to 2^31 - 1, not {sizes}")
    if declared is None:
        return sizes
    if len(sizes) == declared[1:].count(None):
        rest = iter(sizes)
        return (declared[0] or 1, *(size or next(rest) for size in declared[1:]))
    if len(sizes) != len(declared) or any(
        own not in (None, size) for own, size in zip(declared[1:], sizes[1:], strict=True)
    ):
        raise ValueError(f"--input-shape {shown(sizes)} does not fit {name!r}: {shown(declared)}")
    return (declared[0] or sizes[0], *sizes[1:])


def require_fixed(declared: Mapping[str, OpenShape], fixed: Mapping[str, object]) -> None:
    """For a model with a layer of unknown size: refuses it if --input-shape could help."""
    for name, shape in declared.items():
        if name not in fixed and is_open(shape):
            raise ValueError(
                f"input {name!r} has unknown sizes ({shown(shape)}): give them with --input-shape"
            )


def shown(shape: OpenShape) -> str:
    return "?" if shape is None else "x".join("?" if n is None else str(n) for n in shape)
