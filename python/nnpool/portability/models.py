"""Reads the pooling layers of a model file, whose first bytes say what format it has."""

import os
import struct
from pathlib import Path

from .layer import Node
from .shapes import InputShapes


def read_model(path: str | os.PathLike[str], input_shape: InputShapes) -> tuple[str, list[Node]]:
    """The model's runtime and its pooling operators. Raises ValueError for a bad file."""
    file = Path(path)
    try:
        with file.open("rb") as opened:
            start = opened.read(8)
        if not start:
            raise ValueError("the file is empty")
        if start.startswith((b"PK", b"\x80", b"\x89HDF")):
            raise ValueError("it is a checkpoint or an archive: export it as ONNX or TFLite")
        if start == b"version ":
            raise ValueError("it is a Git LFS pointer: run git lfs pull")
        if start[4:] == b"TFL3":
            from . import tflite_reader

            return "tflite", tflite_reader.read(file, input_shape)
        from . import onnx_reader

        return "onnx", onnx_reader.read(file, input_shape)
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise ValueError(f"{path}: {cause}") from error
    # Neither format's package checks a model, so a damaged one fails wherever it is first used.
    except (struct.error, LookupError, TypeError, AttributeError, RuntimeError) as error:
        raise ValueError(f"{path}: it is truncated or damaged") from error
