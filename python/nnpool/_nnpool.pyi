from collections.abc import Callable, Sequence
from typing import Any, Literal, SupportsIndex, TypeAlias, TypedDict, Unpack, final

import numpy as np

_PerAxis: TypeAlias = SupportsIndex | Sequence[SupportsIndex]

class _Keywords(TypedDict, total=False):
    kernel: _PerAxis | Literal["global"] | None
    output_size: _PerAxis | None
    stride: _PerAxis | None
    dilation: _PerAxis | None
    padding: _PerAxis | Sequence[_PerAxis] | str | None
    like: str | None
    ceil_mode: bool | None
    count_padding: bool | None
    divisor: int | None
    rounding: str | None
    nan: str | None
    p: float | None
    activation: str | None
    clamp: tuple[float | None, float | None] | None
    scale: float | None
    zero_point: int | None
    output_scale: float | None
    output_zero_point: int | None
    fraction_bits: int | None
    output_shift: int | None
    return_indices: bool | None
    index_order: str | None
    threads: int | None
    backend: str | None
    instruction_set: str | None
    device: int | str | None

__version__: str
CHOICES: dict[str, tuple[str, ...]]

def instruction_sets() -> list[str]: ...
def default_threads() -> int: ...
def opencl_devices() -> list[tuple[str, str, str, str, int, int]]: ...
def shape_and_strides(x: Any) -> tuple[tuple[int, ...], tuple[int, ...]]: ...
def pool(
    x: Any, reduction: str, *, layout: str, out: Any = None, **keywords: Unpack[_Keywords]
) -> Any: ...

@final
class Plan:
    def __init__(
        self,
        shape: Sequence[int],
        dtype: Any,
        reduction: str,
        *,
        layout: str,
        **keywords: Unpack[_Keywords],
    ) -> None: ...
    def __call__(self, x: Any, out: Any = None) -> Any: ...
    @property
    def input_shape(self) -> tuple[int, ...]: ...
    @property
    def input_dtype(self) -> np.dtype[Any]: ...
    @property
    def output_shape(self) -> tuple[int, ...]: ...
    @property
    def output_dtype(self) -> np.dtype[Any]: ...
    @property
    def kernel(self) -> str: ...
    @property
    def instruction_set(self) -> str: ...

@final
class PlanCache:
    """For the PyTorch bridge alone."""

    def __init__(self, prepare: Callable[..., tuple[Plan, Callable[[], Any]] | None]) -> None: ...
    def run(self, x: Any, threads: int, arguments: tuple[Any, ...]) -> Any: ...

_Dict: TypeAlias = dict[str, Any]

@final
class Call:
    """For nnpool.portability alone. Its tensors are flat float64, given as bytes."""

    def __init__(
        self, shape: Sequence[int], dtype: Any, reduction: str, keywords: _Dict, operator: str = ""
    ) -> None: ...
    def describe(self) -> _Dict: ...
    def port(self, target: str) -> _Dict: ...
    def vectors(self, seed: int) -> dict[str, bytes]: ...
    def mismatches(self, x: Any, y: Any) -> bytes: ...
    def identify(self, sizes: Sequence[int], search: bool, x: Any, y: Any) -> _Dict: ...

def compare_runtimes(
    shape: Sequence[int], dtype: Any, reduction: str, keywords: _Dict
) -> list[_Dict]: ...
