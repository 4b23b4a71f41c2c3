"""`make bench-torch`: whole models with the bridge, wide windows, and the cost of a tiny call."""

import argparse
from functools import partial

import torch
import torch.nn.functional as F
import torchvision
from timing import best_seconds, print_header, print_row, seconds, start

import nnpool

# Each model's image size, and the options that build it as it is used for inference.
MODELS = {
    "googlenet": (224, {"aux_logits": False, "init_weights": False}),
    "squeezenet1_1": (224, {}),
    "inception_v3": (299, {"aux_logits": False, "init_weights": False}),
    "resnet18": (224, {}),
}
FORMATS = (torch.contiguous_format, torch.channels_last)


def model_times(name: str, rounds: int) -> list[float]:
    """Seconds for the default layout without and with nnpool, and then for channels last."""
    size, options = MODELS[name]
    variants = []
    for memory_format in FORMATS:
        model = torchvision.models.get_model(name, **options).eval().to(memory_format=memory_format)
        run = partial(model, torch.randn(1, 3, size, size).contiguous(memory_format=memory_format))
        expected = run()
        with nnpool.torch.enable():
            torch.testing.assert_close(run(), expected, rtol=1e-3, atol=1e-4)
        variants += [(nnpool.torch.disable, run), (nnpool.torch.enable, run)]

    best = [float("inf")] * len(variants)
    for _ in range(rounds):
        for i, (switch, run) in enumerate(variants):
            with switch():
                best[i] = min(best[i], seconds(run))
    return best


def whole_models(rounds: int, thread_counts: list[int]) -> None:
    columns = ["Model", "Threads", "Stock, ms", "With nnpool", "Stock `channels_last`", "With both"]
    print_header("Eager inference at batch 1: speed-up over stock in the default layout", columns)
    for threads in thread_counts:
        torch.set_num_threads(threads)
        for name in MODELS:
            stock, *others = model_times(name, rounds)
            print_row([name, threads, f"{stock * 1e3:.1f}", *(f"{stock / t:.2f}x" for t in others)])
    torch.set_num_threads(1)


def wide_windows(rounds: int) -> None:
    columns = ["Function", "Stock, ms", "With nnpool, ms", "Speed-up"]
    print_header("A 31x31 window at stride 1 on 1x1x512x512, one thread", columns)
    x = torch.randn(1, 1, 512, 512)
    for function in F.max_pool2d, F.avg_pool2d:
        run = partial(function, x, 31, 1, 15)
        stock = min(seconds(run) for _ in range(2))
        expected = run()
        with nnpool.torch.enable():
            torch.testing.assert_close(run(), expected)
            ours = min(seconds(run) for _ in range(rounds))
        cells = f"{stock * 1e3:.0f}", f"{ours * 1e3:.2f}", f"{stock / ours:.0f}x"
        print_row([f"`{function.__name__}`", *cells])


def tiny_times(reduction: str, rounds: int) -> dict[str, float]:
    x = torch.randn(1, 4, 8, 8)
    array = x.numpy()
    function = F.max_pool2d if reduction == "max" else F.avg_pool2d
    plan = nnpool.Plan(x.shape, x.dtype, reduction, kernel=2, layout="nchw")
    rivals = {
        "PyTorch": lambda: function(x, 2),
        "`pool`, tensor": lambda: nnpool.pool(x, reduction, kernel=2, layout="nchw"),
        "`Plan`, tensor": lambda: plan(x),
        "`pool`, NumPy": lambda: nnpool.pool(array, reduction, kernel=2, layout="nchw"),
        "`Plan`, NumPy": lambda: plan(array),
    }
    times = best_seconds(rivals, rounds)
    with nnpool.torch.enable():
        return times | best_seconds({"PyTorch with `enable()`": rivals["PyTorch"]}, rounds)


def tiny_calls(rounds: int) -> None:
    print_header("A 2x2 window on 1x4x8x8, output included", ["Call", "Max, us", "Average, us"])
    maxima, averages = tiny_times("max", 5 * rounds), tiny_times("average", 5 * rounds)
    for name in maxima:
        print_row([name, f"{maxima[name] * 1e6:.1f}", f"{averages[name] * 1e6:.1f}"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=6)
    parser.add_argument("--threads", type=int, nargs="+", default=[1, 2], help="for the models")
    parser.add_argument("--only", choices=["models", "wide", "tiny"])
    arguments = parser.parse_args()
    models = partial(whole_models, thread_counts=arguments.threads)
    tables = {"models": models, "wide": wide_windows, "tiny": tiny_calls}
    start()
    with torch.no_grad():
        for name, table in tables.items():
            if arguments.only in (None, name):
                table(arguments.rounds)


if __name__ == "__main__":
    main()
