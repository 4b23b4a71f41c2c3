"""Times rivals in interleaved rounds, so that a busy moment of the machine favours none."""

import timeit
from collections.abc import Callable, Mapping, Sequence

Call = Callable[[], object]

# A quick call is repeated until one measurement takes about this long.
_SAMPLE_SECONDS = 0.002


def settle(call: Call) -> None:
    """Runs a call until the allocator reuses its output's memory, unless the call is too slow to
    notice: glibc gives fresh pages to the first eight or so aligned blocks of a size."""
    spent = 0.0
    for _ in range(10):
        if spent < 0.3:
            spent += timeit.timeit(call, number=1)


def seconds(call: Call) -> float:
    """The time of one call, after one that warms up."""
    call()
    once = timeit.timeit(call, number=1)
    repeats = int(_SAMPLE_SECONDS / once)
    return min(once, timeit.timeit(call, number=repeats) / repeats) if repeats else once


def best_seconds(rivals: Mapping[str, Call], rounds: int) -> dict[str, float]:
    """The least time of one call of each rival."""
    samples = [{name: seconds(call) for name, call in rivals.items()} for _ in range(rounds)]
    return {name: min(sample[name] for sample in samples) for name in rivals}


def print_header(title: str, columns: Sequence[str]) -> None:
    print(f"\n{title}\n")
    print_row(columns)
    print_row(["---"] * len(columns))


def print_row(cells: Sequence[object]) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)
