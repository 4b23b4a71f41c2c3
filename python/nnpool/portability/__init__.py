"""Why pooling differs between runtimes: `check`, `compare`, `identify` and `vectors`.

Each gives the dictionary that its command prints with --json, but with NumPy arrays for tensors.
The reasoning is in C++, in src/portability; this package reads and writes the files.
"""

from .captures import identify
from .comparison import compare
from .generation import vectors
from .verdicts import check, port

__all__ = ["check", "compare", "identify", "port", "vectors"]
