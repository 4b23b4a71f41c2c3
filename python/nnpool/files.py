"""Tensor files, for every command: .npy, .npz, raw bytes and images.

A file that cannot be read or written raises ValueError, with its name and the cause. Nothing here
loads a pickle, and no failure leaves a file half written.
"""

import math
import os
import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, NamedTuple

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

from ._images import image_format, read_image, write_image

TYPES: dict[str, np.dtype[Any]] = {
    "f32": np.dtype(np.float32),
    "f16": np.dtype(np.float16),
    "bf16": np.dtype(ml_dtypes.bfloat16),
    "f64": np.dtype(np.float64),
    "u8": np.dtype(np.uint8),
    "s8": np.dtype(np.int8),
    "s16": np.dtype(np.int16),
    "s32": np.dtype(np.int32),
}
RAW_SUFFIXES = (".bin", ".raw")
_TEXT_SUFFIXES = (".csv", ".tsv", ".txt", ".json")


class Tensor(NamedTuple):
    """A dense array in the machine's byte order. Only an image knows its layout: hw or hwc."""

    array: NDArray[Any]
    layout: str | None


def dtype_named(name: str) -> np.dtype[Any]:
    """The type for a key of `TYPES`, or for NumPy's name of it."""
    for short, dtype in TYPES.items():
        if name in (short, dtype.name):
            return dtype
    raise ValueError(f"type must be one of {', '.join(TYPES)}, not {name!r}")


def read_tensor(
    path: str | os.PathLike[str],
    shape: Sequence[int] | None = None,
    dtype: np.dtype[Any] | None = None,
) -> Tensor:
    """Reads a file by its suffix. `data.npz:name` picks one array of an archive.

    An unknown suffix means raw little-endian values, which need `shape` and `dtype`. A file with a
    shape and a type of its own must agree with those given. A 16-bit image gives uint16.
    """
    archive, colon, member = os.fspath(path).rpartition(".npz:")
    file = Path(archive + ".npz") if colon else Path(path)
    suffix = file.suffix.lower()
    layout = None
    with _explained(f"cannot read {path}"):
        if file.stat().st_size == 0:
            raise ValueError("the file is empty")
        if suffix == ".npy":
            array = _read_npy(file)
        elif suffix == ".npz":
            array = _read_npz(file, member if colon else None)
        elif suffix in _TEXT_SUFFIXES:
            raise ValueError("text is not read: save the values as .npy")
        elif suffix not in RAW_SUFFIXES and image_format(suffix):
            array = read_image(file)
            layout = "hwc"[: array.ndim]
        else:
            array = _read_raw(file, shape, dtype)

        # NumPy saves bfloat16 as two untyped bytes.
        if array.dtype == np.dtype("V2"):
            if dtype is None or dtype != TYPES["bf16"]:
                raise ValueError("its values have no type: if they are bfloat16, give --type bf16")
            array = array.view(dtype)
        array = np.array(array, array.dtype.newbyteorder("="), order="C")
        if shape is not None and tuple(shape) != array.shape:
            raise ValueError(f"its shape is {array.shape}, not {tuple(shape)}")
        if dtype is not None and dtype != array.dtype:
            raise ValueError(f"its type is {array.dtype}, not {dtype}")
    return Tensor(array, layout)


def write_tensor(path: str | os.PathLike[str], array: NDArray[Any], layout: str) -> None:
    """Writes .npy, .npz, raw bytes (.bin, .raw) or an image, by the suffix."""
    suffix = Path(path).suffix.lower()
    with replacing(path) as file:
        if suffix == ".npy":
            np.save(file, array, allow_pickle=False)
        elif suffix == ".npz":
            np.savez(file, output=array)
        elif suffix in RAW_SUFFIXES:
            file.write(array.tobytes())
        elif format_name := image_format(suffix):
            write_image(file, array, layout.lower(), format_name)
        else:
            raise ValueError("its name must end in .npy, .npz, .bin, .raw or an image's suffix")


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[IO[bytes]]:
    """A file that takes the place of `path` only if the block ends well."""
    target = Path(os.path.realpath(path))
    draft = target.parent / f".nnpool-{secrets.token_hex(8)}"
    with _explained(f"cannot write {path}"):
        if target.exists() and not target.is_file():
            raise ValueError("it is not a regular file")
        try:
            with draft.open("x+b") as file:
                if target.exists():
                    draft.chmod(target.stat().st_mode)
                yield file
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


@contextmanager
def _explained(action: str) -> Iterator[None]:
    """Decoders raise a dozen kinds of exception for a damaged file. This makes them one."""
    try:
        yield
    except MemoryError:
        raise
    except Exception as error:
        raise ValueError(f"{action}: {getattr(error, 'strerror', None) or error}") from error


def _read_npy(file: Path) -> NDArray[Any]:
    # Mapping compares the header with the file's length before anything is allocated.
    try:
        return np.asarray(np.lib.format.open_memmap(file, mode="r"))
    except ValueError as error:
        if "Python objects" in str(error):
            raise ValueError("it holds pickled objects, which are never loaded") from error
        raise ValueError(f"it is truncated, or not a .npy file ({error})") from error


def _read_npz(file: Path, member: str | None) -> NDArray[Any]:
    with file.open("rb") as stream, np.lib.npyio.NpzFile(stream, allow_pickle=False) as archive:
        if member is None and len(archive.files) == 1:
            member = archive.files[0]
        if member is None or member not in archive.files:
            raise ValueError(f"name one of its arrays {archive.files}, as in {file.name}:NAME")
        return np.asarray(archive[member])


def _read_raw(file: Path, shape: Sequence[int] | None, dtype: np.dtype[Any] | None) -> NDArray[Any]:
    if shape is None or dtype is None:
        raise ValueError("it is not .npy, .npz or an image, and raw bytes need --shape and --type")
    size, needed = file.stat().st_size, math.prod(shape) * dtype.itemsize
    if size != needed:
        raise ValueError(f"it has {size} bytes, but {dtype} of shape {tuple(shape)} needs {needed}")
    return np.fromfile(file, dtype).reshape(shape)
