"""Times rivals in interleaved rounds, so that a busy moment of the machine favours none."""

import timeit
import warnings
from collections.abc import Callable, Mapping, Sequence

import torch

import nnpool

Call = Callable[[], object]

# A quick call is repeated until one measurement takes about this long.
_SAMPLE_SECONDS = 0.002
# A call this slow gains nothing that shows from a warm cache or from reused memory.
_SLOW_SECONDS = 0.2


def start() -> None:
    """Names what is measured, and goes down to one thread, for PyTorch and for nnpool."""
    print(f"PyTorch {torch.__version__}, nnpool on {nnpool.instruction_sets()[0]}")
    warnings.filterwarnings("ignore", ".*quantize")
    torch.set_num_threads(1)
    assert nnpool.default_threads() == 1, "nnpool does not share PyTorch's OpenMP"


def seconds(call: Call, warm_ups: int = 1) -> float:
    """The time of one call. The warm-up ends early once it has taken `_SLOW_SECONDS`."""
    times = [timeit.timeit(call, number=1)]
    while len(times) <= warm_ups and sum(times) < _SLOW_SECONDS:
        times.append(timeit.timeit(call, number=1))
    once = min(times)
    repeats = int(_SAMPLE_SECONDS / once)
    return min(once, timeit.timeit(call, number=repeats) / repeats) if repeats else once


def best_seconds(rivals: Mapping[str, Call], rounds: int) -> dict[str, float]:
    """The least time of one call of each rival."""
    samples = [{name: seconds(call) for name, call in rivals.items()} for _ in range(rounds)]
    return {name: min(sample[name] for sample in samples) for name in rivals}


def race(theirs: Call, ours: Call, rounds: int) -> list[float]:
    """The speed-up over `theirs` of `ours` and, if nnpool takes the call, of the bridge."""
    their_times, our_times, bridged_times = [], [], []
    bridged = True
    for round_number in range(rounds):
        # glibc gives fresh pages to the first eight or so aligned blocks of a size.
        warm_ups = 10 if round_number == 0 else 1
        their_times.append(seconds(theirs, warm_ups))
        our_times.append(seconds(ours, warm_ups))
        if bridged:
            before = nnpool.torch.calls()
            with nnpool.torch.enable():
                bridged_times.append(seconds(theirs, warm_ups))
            bridged = nnpool.torch.calls() > before
    rivals = [our_times, bridged_times] if bridged else [our_times]
    return [min(their_times) / min(times) for times in rivals]


def print_header(title: str, columns: Sequence[str]) -> None:
    print(f"\n{title}\n")
    print_row(columns)
    print_row(["---"] * len(columns))


def print_row(cells: Sequence[object]) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)
