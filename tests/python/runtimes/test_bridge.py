"""`nnpool.torch.enable()`: what it takes is the same as PyTorch's, and the rest is PyTorch's."""

import os
import random
import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
import torch.nn.functional as F
import torch_calls as calls
import torchvision
from torch._dynamo.backends.common import aot_autograd
from torch.autograd import forward_ad
from torch.fx.experimental.proxy_tensor import make_fx

import nnpool

pytestmark = [
    pytest.mark.runtimes,
    pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::FutureWarning"),
]


class Pools(torch.nn.Module):
    """Three pooling calls: a module, a function and an adaptive one."""

    def __init__(self):
        super().__init__()
        self.first = torch.nn.MaxPool2d(3, 2, 1)

    def forward(self, x):
        return F.adaptive_avg_pool2d(F.avg_pool2d(self.first(x), 2, 1), (2, 2))


# The same in TorchScript, as source: newer releases have no `torch.jit.script`.
SCRIPT = """
def pools(x):
    first = torch.ops.aten.max_pool2d(x, [3, 3], [2, 2], [1, 1])
    second = torch.ops.aten.avg_pool2d(first, [2, 2], [1, 1])
    return torch.ops.aten.adaptive_avg_pool2d(second, [2, 2])
"""


def with_nnpool(function, *arguments, **keywords):
    """The result, and how many calls nnpool took."""
    before = nnpool.torch.calls()
    with nnpool.torch.enable():
        result = function(*arguments, **keywords)
    return result, nnpool.torch.calls() - before


@pytest.fixture
def x():
    return torch.randn(2, 3, 12, 12, generator=torch.Generator().manual_seed(0))


@pytest.mark.parametrize("rank", [1, 2, 3])
@pytest.mark.parametrize("kind", calls.KINDS)
def test_same_values_strides_and_errors(kind, rank):
    rng, function = random.Random(rank), getattr(F, f"{kind}{rank}d")
    cases = []
    for _ in range(500):
        x = calls.random_tensor(rng, rank, rng.choice(calls.TYPES))
        if x.is_floating_point() and rng.random() < 0.3:
            calls.add_specials(rng, x)
        cases.append((x, calls.random_arguments(rng, kind, rank)))

    def run_all():
        return [calls.outcome(function, x, **arguments) for x, arguments in cases]

    outcomes, taken = with_nnpool(run_all)
    answered = 0
    for (x, arguments), got, expected in zip(cases, outcomes, run_all(), strict=True):
        context = f"{x.dtype} {x.shape} {x.stride()} {arguments}"
        if isinstance(expected, Exception):
            assert repr(got) == repr(expected), context
        else:
            calls.assert_same_values(got, expected, "max" in kind, context)
            assert [y.stride() for y in got] == [y.stride() for y in expected], context
            answered += 1
    assert taken >= 0.7 * answered > 0


@pytest.mark.parametrize(
    "call",
    [
        lambda x: F.max_pool2d(x, 2, (1, 0)),
        lambda x: F.max_pool2d(x, (2, 2, 2)),
        lambda x: F.max_pool2d(x, 2, padding=()),
        lambda x: F.max_pool2d(x, 2, dilation=()),
        lambda x: F.max_pool2d(x, 2, 2**31),
        lambda x: F.max_pool2d(x[0, 0], 2),
        lambda x: F.max_pool2d(x[None, None], 2),
        lambda x: F.avg_pool2d(x.cfloat(), 2),
        lambda x: F.max_pool2d(x[:, :0], 2),
        lambda x: F.max_pool2d(x > 0, 2),
        lambda x: F.avg_pool2d(x, 2, divisor_override=0),
        lambda x: F.adaptive_avg_pool2d(x, (-1, 2)),
        lambda x: torch.ops.aten.adaptive_avg_pool2d(x, [2, 2, 2]),
    ],
)
def test_errors_are_torchs_own(call, x):
    expected = calls.outcome(call, x)
    assert isinstance(expected, Exception)
    assert repr(with_nnpool(calls.outcome, call, x)[0]) == repr(expected)


@pytest.mark.filterwarnings("ignore:.*quantize")
@pytest.mark.parametrize(
    "call",
    [
        lambda x: F.max_pool2d(x[:0], 2),
        lambda x: F.max_pool2d(x.long(), 2),
        lambda x: F.avg_pool2d(x, 2, divisor_override=-2),
        lambda x: F.adaptive_avg_pool2d(x, 0),
        lambda x: torch.tensor(Pools()(x.to("meta")).shape),
        lambda x: F.max_pool2d(x.to_mkldnn(), 2).to_dense(),
        lambda x: Pools()(torch.quantize_per_tensor(x, 0.1, 99, torch.quint8)).int_repr(),
    ],
)
@pytest.mark.parametrize("mode", [torch.enable_grad, torch.inference_mode])
def test_other_calls_are_torchs_own(call, mode, x):
    with mode():
        got, taken = with_nnpool(call, x)
    assert torch.equal(got, call(x))
    assert taken == 0


@pytest.mark.parametrize("mode", [torch.enable_grad, torch.no_grad, torch.inference_mode])
@pytest.mark.parametrize("scripted", [False, True])
def test_inference_is_taken(scripted, mode, x):
    model = torch.jit.CompilationUnit(SCRIPT).pools if scripted else Pools()
    with mode():
        got, taken = with_nnpool(model, x)
    assert taken == 3
    torch.testing.assert_close(got, Pools()(x))
    assert got.untyped_storage().resizable()
    assert got.is_inference() == (mode is torch.inference_mode)


def test_calls_that_differ_in_one_thing_get_their_own_plans(x):
    def run_all():
        last = x.contiguous(memory_format=torch.channels_last)
        inputs = x, last, x.double(), x.half(), x.bfloat16(), x[:1], x.transpose(2, 3)
        windows = (
            [2],
            [[2], [1, 1]],
            [[2, 1], [1]],
            [2, 2, 1],
            [2, 2, 1, True],
            [2, 2, 1, False, False],
        )
        windows += tuple([2, 2, 0, False, True, divisor] for divisor in (None, 1, 2))
        return [F.avg_pool2d(each, *window) for each in inputs for window in windows]

    outputs, taken = with_nnpool(run_all)
    assert taken == len(outputs)
    for got, expected in zip(outputs, run_all(), strict=True):
        calls.assert_same_values([got], [expected], False, "")
        assert got.stride() == expected.stride()


def test_threads_with_more_kinds_of_call_than_are_kept():
    inputs = [torch.randn(1, 4, 32, 16 + width) for width in range(300)] * 3
    with nnpool.torch.enable(), ThreadPoolExecutor(4) as threads:
        outputs = list(threads.map(lambda x: F.max_pool2d(x, 2), inputs))
    assert all(torch.equal(y, F.max_pool2d(x, 2)) for x, y in zip(inputs, outputs, strict=True))


@pytest.mark.parametrize(("name", "pools"), [("squeezenet1_1", 4), ("googlenet", 14)])
@pytest.mark.parametrize("memory_format", [torch.contiguous_format, torch.channels_last])
def test_whole_model(name, pools, memory_format):
    torch.manual_seed(0)
    model = torchvision.models.get_model(
        name, **{"googlenet": {"init_weights": False}}.get(name, {})
    )
    image = torch.randn(1, 3, 96, 96).contiguous(memory_format=memory_format)
    with torch.no_grad():
        got, taken = with_nnpool(model.eval(), image)
        torch.testing.assert_close(got, model(image))
    assert taken == pools


def backward(x):
    x = x.clone().requires_grad_()
    Pools()(x).square().sum().backward()
    return x.grad


def forward_mode(x):
    with forward_ad.dual_level():
        return forward_ad.unpack_dual(Pools()(forward_ad.make_dual(x, x.flip(0)))).tangent


def autocast(x):
    with torch.autocast("cpu"):
        return F.max_pool3d(x.bfloat16(), 2)


@pytest.mark.parametrize(
    "transform",
    [
        backward,
        forward_mode,
        autocast,
        torch.vmap(Pools()),
        torch.func.grad(lambda x: Pools()(x).sum()),
        torch.func.functionalize(Pools()),
    ],
)
def test_transforms(transform, x):
    torch.testing.assert_close(with_nnpool(transform, x)[0], transform(x))


def test_training_is_left_to_torch(x):
    got, taken = with_nnpool(backward, x)
    assert taken == 0
    assert torch.equal(got, backward(x))


def compiled(x):
    """The graphs that Dynamo captures, around a graph break and with pooling left eager."""
    graphs = []

    def backend(graph, _):
        graphs.append(graph.code)
        return graph

    def model(x):
        return torch.compiler.disable(F.max_pool2d, recursive=False)(Pools()(x), 1) + 1

    torch.compiler.reset()
    torch.testing.assert_close(torch.compile(model, backend=backend)(x), Pools()(x) + 1)
    return graphs


def lowered(x):
    """The aten graph that a compiler such as Inductor is given."""
    graphs = []

    def compiler(graph, _):
        graphs.append(graph.code)
        return graph

    torch.compiler.reset()
    with torch.inference_mode():
        torch.compile(Pools(), backend=aot_autograd(fw_compiler=compiler))(x)
    return graphs


def exported(x):
    program = torch.export.export(Pools(), (x,), dynamic_shapes=[{0: torch.export.Dim("batch")}])
    return [program.graph_module.code, program.run_decompositions().graph_module.code]


@pytest.mark.filterwarnings("error:.*Dynamo")
@pytest.mark.parametrize(
    "capture", [compiled, lowered, exported, lambda x: make_fx(Pools())(x).code]
)
def test_captured_graphs_are_unchanged(capture, x):
    assert with_nnpool(capture, x)[0] == capture(x)


def test_switching(x):
    def taken():
        before = nnpool.torch.calls()
        F.max_pool2d(x, 2)
        return nnpool.torch.calls() - before, nnpool.torch.is_enabled()

    nnpool.torch.enable()
    with nnpool.torch.enable():
        assert taken() == (1, True)
    with nnpool.torch.disable():
        assert taken() == (0, False)
    assert taken() == (1, True)
    nnpool.torch.disable()
    nnpool.torch.disable()
    with pytest.raises(ZeroDivisionError), nnpool.torch.enable():
        _ = 1 / 0
    assert taken() == (0, False)


def test_it_runs_on_torchs_threads_quietly():
    source = """
        import os, nnpool, torch
        nnpool.torch.enable()
        def threads_after(work, count):
            torch.set_num_threads(count)
            work()
            return len(os.listdir("/proc/self/task"))
        torch.set_num_threads(1)
        x = torch.ones(8, 64, 64, 64)
        pool = lambda: torch.nn.functional.max_pool2d(x, 2)
        assert threads_after(x.neg, 1) == threads_after(pool, 1)
        assert threads_after(int, 2) < threads_after(pool, 2) == threads_after(x.neg, 2)
        assert nnpool.torch.calls() == 2
    """
    command = [sys.executable, "-c", textwrap.dedent(source)]
    finished = subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)
    assert (finished.returncode, finished.stderr) == (0, "")


def test_forked_workers():
    x = torch.randn(4, 32, 96, 96)

    def in_a_worker(_):
        before = nnpool.torch.calls()
        return F.max_pool2d(x, 2), nnpool.torch.calls() - before, os.getpid()

    with nnpool.torch.enable():
        expected = F.max_pool2d(x, 2)
        loader = torch.utils.data.DataLoader(
            [0, 1],
            num_workers=2,
            collate_fn=in_a_worker,
            multiprocessing_context="fork",
            timeout=60,
        )
        for got, taken, process in loader:
            assert (taken, process == os.getpid()) == (1, False)
            assert torch.equal(got, expected)
