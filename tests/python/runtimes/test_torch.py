"""Tensors in `pool`, and the functions of `nnpool.torch` against PyTorch's own."""

import io
import random
import subprocess
import sys

import pytest
import torch
import torch.nn.functional as F
import torch_calls as calls

import nnpool

pytestmark = pytest.mark.runtimes


def known_fault(name, x, arguments, expected):
    """Why PyTorch's answer here is not the one to compare with, or None."""
    if isinstance(expected, Exception):
        for text, reason in {
            "not implemented for": "it has no kernel for this type",
            "could not infer output dtype": "it has no integer mean",
            "smaller than kernel size": "3-D average alone refuses a window larger than the input",
            "numeric_limits": "channels-last integer max numbers its cells in the element's width",
            "non-empty 4D or 5D": "it refuses some strides of an unbatched volume",
            "channels_last_3d": "it refuses an unbatched channels-last volume",
        }.items():
            if text in str(expected):
                return reason
        return None
    dilation = arguments.get("dilation", 1)
    dilations = dilation if isinstance(dilation, list) else [dilation] * int(name[-2])
    if any(d > size for d, size in zip(dilations[::-1], x.shape[::-1], strict=False)):
        return "a window that misses the input gets an index outside it"
    if name == "max_pool1d" and not arguments["return_indices"] and expected[0].numel() == 0:
        return "max_pool1d alone returns an empty result for a window that does not fit"
    return None


@pytest.mark.parametrize("rank", [1, 2, 3])
@pytest.mark.parametrize("kind", calls.KINDS)
def test_against_torch(kind, rank):
    rng, name, compared = random.Random(rank), f"{kind}{rank}d", 0
    for _ in range(400):
        x = calls.random_tensor(rng, rank, rng.choice(calls.TYPES))
        if x.is_floating_point() and rng.random() < 0.3:
            calls.add_specials(rng, x)
        arguments = calls.random_arguments(rng, kind, rank)
        context = f"{name} {x.dtype} {x.shape} {x.stride()} {arguments}"
        expected = calls.outcome(getattr(F, name), x, **arguments)
        got = calls.outcome(getattr(nnpool.torch, name), x, **arguments)
        if known_fault(name, x, arguments, expected):
            continue
        if isinstance(expected, Exception):
            assert isinstance(got, ValueError), f"{context}: {expected}"
        else:
            assert not isinstance(got, Exception), f"{context}: {got}"
            calls.assert_same_values(got, expected, "max" in kind, context)
            compared += 1
    assert compared >= 30


@pytest.mark.parametrize("rank", [1, 2, 3])
def test_lp_against_torch(rank):
    rng, name = random.Random(rank), f"lp_pool{rank}d"
    for _ in range(100):
        x = torch.randn([2, 3, *[rng.randint(3, 7) for _ in range(rank)]], dtype=torch.float64)
        p = rng.choice([1, 2, 3, 4, 1.5])
        arguments = p, rng.randint(1, 3), rng.randint(1, 3), rng.random() < 0.5
        got, expected = getattr(nnpool.torch, name)(x, *arguments), getattr(F, name)(x, *arguments)
        torch.testing.assert_close(got, expected, equal_nan=True)


@pytest.mark.filterwarnings("ignore:.*quantize")
@pytest.mark.parametrize("rank", [1, 2, 3])
@pytest.mark.parametrize("kind", ["avg_pool", "adaptive_avg_pool"])
def test_quantized_against_torch(kind, rank):
    """Divisors are powers of two: with others, PyTorch's float reciprocal flips some ties."""
    rng, name = random.Random(rank), f"{kind}{rank}d"
    for _ in range(100):
        shape = [2, rng.choice([1, 3, 40]), *[rng.choice([4, 8]) for _ in range(rank)]]
        stored = torch.randint(256, shape, dtype=torch.uint8)
        if rank > 1 and rng.random() < 0.5:
            stored = stored.movedim(1, -1).contiguous().movedim(-1, 1)
        zero_point = rng.randrange(256)
        arguments = [2] if "adaptive" in kind else [2, rng.randint(1, 2), rng.randint(0, 1)]
        quantized = torch._make_per_tensor_quantized_tensor(stored, 0.25, zero_point)
        expected = getattr(F, name)(quantized, *arguments).int_repr()
        got = getattr(nnpool.torch, name)(stored, *arguments, scale=0.25, zero_point=zero_point)
        assert torch.equal(got, expected), f"{shape} {stored.stride()} {arguments} {zero_point}"


@pytest.mark.parametrize("memory_format", [torch.contiguous_format, torch.channels_last])
@pytest.mark.parametrize("dtype", [*calls.FLOATS, *calls.INTEGERS, torch.bool])
def test_a_tensor_gives_a_tensor(dtype, memory_format):
    x = torch.randint(2, (3, 5, 8, 6))[1:].to(dtype).contiguous(memory_format=memory_format)
    plan = nnpool.Plan(x.shape, x.dtype, "max", kernel=2, layout="nchw")
    y = plan(x)
    assert y.dtype == dtype
    assert y.is_contiguous(memory_format=memory_format)
    assert torch.equal(y.float(), F.max_pool2d(x.float(), 2))
    out = torch.empty(y.shape, dtype=dtype)
    assert plan(x, out=out) is out
    assert torch.equal(out, y)
    assert plan.output_shape == y.shape


def test_the_result_is_an_ordinary_tensor():
    y = nnpool.pool(torch.arange(8.0)[4:], "sum", kernel=2, layout="w")
    torch.save(y, saved := io.BytesIO())
    saved.seek(0)
    assert torch.load(saved).tolist() == y.share_memory_().tolist() == [9, 13]
    assert nnpool.torch.max_pool2d(torch.empty(0, 3, 4, 4), 2).shape == (0, 3, 2, 2)


def test_a_negated_view():
    x = torch.complex(torch.zeros(2), torch.tensor([1.0, 2.0])).conj().imag
    assert x.is_neg()
    assert nnpool.pool(x, "max", kernel=2, layout="w").item() == -1


def test_a_gradient_is_never_dropped_silently():
    x = torch.ones(2, requires_grad=True)
    with pytest.raises(ValueError, match="input requires a gradient"):
        nnpool.pool(x, "sum", kernel=2, layout="w")
    with torch.no_grad():
        assert nnpool.pool(x, "sum", kernel=2, layout="w").item() == 2


@pytest.mark.filterwarnings("ignore:.*quantize")
@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda x: x.to("meta"), "CPU memory"),
        (lambda x: x.to_sparse(), "dense tensor"),
        (lambda x: x.to(torch.int64), "input type must be"),
        (lambda x: x.to(torch.complex64), "input must be float32"),
        (lambda x: torch.quantize_per_tensor(x, 1, 0, torch.quint8), "int_repr"),
    ],
)
def test_bad_tensor(make, message):
    with pytest.raises(ValueError, match=message):
        nnpool.pool(make(torch.ones(4)), "max", kernel=2, layout="w")


def test_out_of_memory():
    with pytest.raises(MemoryError):
        nnpool.pool(torch.ones(2, 2), "max", output_size=1 << 24, layout="hw")


def test_a_release_without_dlpacks_c_interface():
    source = """
import torch, nnpool
torch.Tensor.__dlpack_c_exchange_api__ = None
x = torch.rand(2, 3, 4, 4).bfloat16().contiguous(memory_format=torch.channels_last)
got, expected = nnpool.torch.max_pool2d(x, 2), torch.max_pool2d(x, 2)
assert torch.equal(got, expected) and got.stride() == expected.stride()
assert torch.equal(nnpool.torch.max_pool2d(x, 2, out=got.zero_()), expected)
"""
    subprocess.run([sys.executable, "-c", source], check=True, timeout=120)
