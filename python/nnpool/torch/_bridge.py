"""Overrides aten's CPU pooling kernels, which eager code and TorchScript both reach.

A kernel takes a call only where it would give what PyTorch gives. Every other call, and so every
error, goes to the kernel that it replaced. The 1-D operators missing here call the 2-D ones.
"""

import functools
import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

import torch
from torch.autograd import forward_ad

from .._nnpool import Plan, PlanCache
from .._spelling import as_tuple
from ._layers import Layer, adaptive_layer, average_layer, max_layer
from ._switch import Tally

_Key = torch._C.DispatchKey
_WIDE_FLOATS = (torch.float32, torch.float64)
_FLOATS = (*_WIDE_FLOATS, torch.float16, torch.bfloat16)
_NUMBERS = (*_FLOATS, torch.uint8, torch.int8, torch.int16)
# PyTorch refuses an argument above this.
_LARGEST_ARGUMENT = 2**31 - 1
# PyTorch allocates, so that a result can be resized and profiled like any other. This is the
# `empty_strided` that compiled models call, which skips the dispatcher.
_empty_strided = torch._C._dynamo.guards._empty_strided_cpu


class _Operator(NamedTuple):
    name: str
    rank: int
    reduction: str
    layer: Callable[..., Layer]
    # The types that PyTorch has a kernel for.
    types: tuple[Any, ...] = _FLOATS
    indices: bool = False
    # Whether it is written in other operators, and gets its gradient from them.
    composite: bool = False
    # Whether a channels-last input gives a channels-last output.
    keeps_format: bool = True


_OPERATORS = (
    _Operator("max_pool1d", 1, "max", max_layer, composite=True),
    _Operator("max_pool2d", 2, "max", max_layer, _NUMBERS, composite=True),
    _Operator("max_pool3d", 3, "max", max_layer, _NUMBERS, composite=True),
    _Operator("max_pool2d_with_indices", 2, "max", max_layer, _NUMBERS, indices=True),
    _Operator("max_pool3d_with_indices", 3, "max", max_layer, _NUMBERS, indices=True),
    _Operator("avg_pool2d", 2, "average", average_layer),
    _Operator("avg_pool3d", 3, "average", average_layer, _WIDE_FLOATS, keeps_format=False),
    _Operator("adaptive_avg_pool2d", 2, "average", adaptive_layer, composite=True),
    _Operator(
        "adaptive_avg_pool3d", 3, "average", adaptive_layer, composite=True, keeps_format=False
    ),
    _Operator("adaptive_max_pool2d", 2, "max", adaptive_layer, indices=True),
    _Operator("adaptive_max_pool3d", 3, "max", adaptive_layer, indices=True, keeps_format=False),
)


class _Prepared(NamedTuple):
    plan: Plan
    allocate: Callable[[], Any]


def install(taken: Tally) -> Any:
    """Registers the kernels, which last as long as the library that this returns."""
    if not hasattr(torch.library, "get_kernel"):
        raise ImportError(
            f"nnpool.torch.enable needs PyTorch 2.9 or newer, not {torch.__version__}"
        )
    library = torch.library.Library("aten", "IMPL")
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "(?s).*Overriding a previously registered kernel")
        for operator in _OPERATORS:
            for key, original in _originals(operator).items():
                kernel = _kernel(operator, original, taken)
                library.impl(operator.name, kernel, key, with_keyset=True)
    return library


def _originals(operator: _Operator) -> dict[str, Callable[..., Any]]:
    """The dispatch keys to override, and what each does today."""
    overload = getattr(torch.ops.aten, operator.name).default
    if not operator.composite:
        return {"CPU": torch.library.get_kernel(overload, "CPU").call_boxed}

    def pass_on(keyset: Any, *arguments: Any) -> Any:
        return overload.redispatch(keyset.remove(_Key.BackendSelect), *arguments)

    # A composite operator that had a CPU kernel would no longer decompose in torch.compile and
    # torch.export. It is met at autograd or, in inference mode, just before the back end.
    decompose = torch.library.get_kernel(overload, "AutogradCPU").call_boxed
    return {"AutogradCPU": decompose, "BackendSelect": pass_on}


def _plain_keysets() -> frozenset[int]:
    """The dispatch keys of a dense CPU tensor that no mode, subclass or transform is watching."""
    keysets = [torch._C.DispatchKeySet(_Key.CPU)]
    for key in _Key.BackendSelect, _Key.ADInplaceOrView, _Key.AutogradCPU:
        keysets += [keyset.add(key) for keyset in keysets]
    return frozenset(keyset.raw_repr() for keyset in keysets)


def _kernel(operator: _Operator, original: Callable[..., Any], taken: Tally) -> Callable[..., Any]:
    plain_keysets = _plain_keysets()
    run = PlanCache(functools.partial(_prepare, operator)).run

    def kernel(keyset: Any, x: Any, *arguments: Any) -> Any:
        if (
            keyset.raw_repr() in plain_keysets
            and not (x.requires_grad and torch.is_grad_enabled())
            and forward_ad._current_level < 0
            and (result := run(x, torch.get_num_threads(), arguments)) is not None
        ):
            taken.calls += 1
            return result
        return original(keyset, x, *arguments)

    # Dynamo compiles any Python frame that runs inside a compiled function, unless told not to.
    frames = torch._C._dynamo.eval_frame
    skip = frames._FrameAction.SKIP
    frames.set_code_exec_strategy(kernel.__code__, frames._FrameExecStrategy(skip, skip))
    return kernel


def _prepare(operator: _Operator, x: Any, threads: int, *arguments: Any) -> _Prepared | None:
    """How to run one kind of call, or None to leave it to PyTorch."""
    shape, strides, dtype = x.shape, x.stride(), x.dtype
    try:
        layer = operator.layer(shape, operator.rank, *arguments)
        plan = Plan(
            shape,
            dtype,
            operator.reduction,
            return_indices=operator.indices,
            threads=threads,
            **layer,
        )
    except ValueError:
        return None
    if dtype not in operator.types or _is_corner(operator, shape, strides, dtype, layer):
        return None
    form = plan.output_shape, _output_strides(operator, shape, strides, plan.output_shape)
    values = functools.partial(_empty_strided, *form, dtype)
    indices = functools.partial(_empty_strided, *form, torch.int64)
    return _Prepared(plan, (lambda: (values(), indices())) if operator.indices else values)


def _output_strides(
    operator: _Operator, shape: tuple[int, ...], strides: tuple[int, ...], pooled: tuple[int, ...]
) -> tuple[int, ...]:
    """Those that PyTorch gives an output of shape `pooled`."""
    is_mean = operator.name == "adaptive_avg_pool3d" and pooled[-3:] == (1, 1, 1)
    keeps = (operator.keeps_format or is_mean) and len(shape) == operator.rank + 2
    order = _channels_last(len(shape))
    if not (keeps and operator.rank > 1 and _looks_channels_last(shape, strides)):
        order = sorted(order, reverse=True)
    return _dense_strides(pooled, order)


def _is_corner(
    operator: _Operator, shape: tuple[int, ...], strides: tuple[int, ...], dtype: Any, layer: Layer
) -> bool:
    """Whether PyTorch raises here, or answers in a way of its own, although nnpool has a result."""
    sizes = shape[-operator.rank :]

    def per_axis(name: str) -> list[tuple[int, int]]:
        values = as_tuple(layer.get(name) or ()) * operator.rank
        return list(zip(values, sizes, strict=False))

    windows = [*per_axis("kernel"), *per_axis("stride"), *per_axis("dilation")]
    return (
        0 in shape
        or [] in (layer.get("padding"), layer.get("dilation"))
        or any(value > _LARGEST_ARGUMENT for value, _ in windows)
        # A window can miss the input altogether, and its index then points outside it.
        or any(dilation > size for dilation, size in per_axis("dilation"))
        or (operator.name == "avg_pool3d" and any(k > size for k, size in per_axis("kernel")))
        # Its channels-last integer kernels number the cells in the element's own width.
        or (not dtype.is_floating_point and _looks_channels_last(shape, strides))
        # It takes an unbatched channels-last volume for a batch of images.
        or (operator.rank == 3 and len(shape) == 4 and strides[-1] != 1)
    )


def _channels_last(dimensions: int) -> list[int]:
    """The dimensions of a channels-last tensor, innermost first."""
    return [1, *range(dimensions - 1, 1, -1), 0]


def _looks_channels_last(shape: tuple[int, ...], strides: tuple[int, ...]) -> bool:
    """PyTorch's guess of a memory format, for which it has no Python function."""
    least = 0
    for dimension in _channels_last(len(shape)):
        if strides[dimension] < least or (dimension == 0 and least == strides[1]):
            return False
        least = strides[dimension] * shape[dimension]
    return strides[1] != 0


def _dense_strides(shape: tuple[int, ...], innermost_first: list[int]) -> tuple[int, ...]:
    strides, step = [0] * len(shape), 1
    for dimension in innermost_first:
        strides[dimension] = step
        step *= shape[dimension]
    return tuple(strides)
