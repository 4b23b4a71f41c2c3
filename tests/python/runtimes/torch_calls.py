"""Seeded calls of `torch.nn.functional`'s pooling, good and bad, in every memory format."""

import math

import torch

FLOATS = [torch.float32, torch.float64, torch.float16, torch.bfloat16]
INTEGERS = [torch.uint8, torch.int8, torch.int16]
TYPES = [torch.float32] * 8 + FLOATS * 2 + INTEGERS
KINDS = ["max_pool", "avg_pool", "adaptive_max_pool", "adaptive_avg_pool"]


def random_tensor(rng, rank, dtype, formats=("default", "last", "crop", "reversed", "broadcast")):
    sizes = [rng.randint(1, (20, 14, 6)[rank - 1]) for _ in range(rank)]
    shape = [rng.choice([1, 2]), rng.choice([1, 2, 3, 17]), *sizes]
    generator = torch.Generator().manual_seed(rng.getrandbits(32))
    x = torch.randn(shape, generator=generator)
    x = x.to(dtype) if dtype.is_floating_point else (x * 30).to(torch.int16).to(dtype)
    match rng.choice(formats):
        case "last":
            x = x.movedim(1, -1).contiguous().movedim(-1, 1)
        case "crop":
            x = x.repeat_interleave(2, 2).movedim(1, -1).contiguous().movedim(-1, 1)[:, :, ::2]
        case "reversed":
            x = x.transpose(1, -1).contiguous().transpose(1, -1)
        case "broadcast":
            x = x.narrow(rng.randrange(x.dim()), 0, 1).expand(shape)
    return x[0] if rng.random() < 0.2 else x


def random_arguments(rng, kind, rank):
    def per_axis(*choices):
        values = [rng.choice(choices) for _ in range(rank)]
        return values[0] if rng.random() < 0.3 else values

    if kind.startswith("adaptive"):
        arguments = {"output_size": 1 if rng.random() < 0.3 else per_axis(1, 2, 3, 5, 7)}
    else:
        arguments = {
            "kernel_size": per_axis(1, 2, 2, 3, 3, 5),
            "stride": rng.choice([None, per_axis(1, 2, 3)]),
            "padding": per_axis(0, 0, 0, 1, 1, 2),
            "ceil_mode": rng.random() < 0.5,
        }
    if kind == "max_pool":
        arguments["dilation"] = per_axis(1, 1, 1, 2, 3)
    if kind.endswith("max_pool"):
        arguments["return_indices"] = rng.random() < 0.5
    if kind == "avg_pool":
        arguments["count_include_pad"] = rng.random() < 0.5
        if rank > 1:
            arguments["divisor_override"] = rng.choice([None, None, 7])
    return arguments


def add_specials(rng, x):
    """NaN, infinity and ties. -inf is left out: channels-last 3-D max numbers it wrongly."""
    for value in math.nan, math.inf, 1.0, 1.0, 1.0:
        x[tuple(rng.randrange(size) for size in x.shape)] = value


def outcome(function, *arguments, **keywords):
    """The outputs as a tuple, or the exception."""
    try:
        result = function(*arguments, **keywords)
    except (RuntimeError, ValueError, IndexError) as error:
        return error
    return result if isinstance(result, tuple) else (result,)


def assert_same_values(got, expected, exact, context):
    # PyTorch sums some 16-bit averages in 16 bits.
    tolerance = 0 if exact else max(8 * torch.finfo(expected[0].dtype).eps, 1e-5)
    for ours, theirs in zip(got, expected, strict=True):
        torch.testing.assert_close(
            ours,
            theirs,
            rtol=tolerance,
            atol=tolerance,
            equal_nan=True,
            msg=lambda text: f"{context}\n{text}",
        )
