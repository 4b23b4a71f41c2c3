"""`nnpool check`, `compare`, `identify` and `vectors`: the options of `nnpool.portability`."""

import argparse
import math
from collections.abc import Callable
from functools import partial
from itertools import product
from pathlib import Path

from .._nnpool import CHOICES
from ..files import RAW_SUFFIXES, TYPES, read_tensor, write_tensor
from ..portability import check, compare, identify, vectors
from ..portability.captures import SEARCHED
from ..portability.layer import RUNTIMES, Layer, Report
from ..portability.shapes import InputShapes
from . import reports
from .options import (
    Commands,
    add_layer_options,
    add_tensor_options,
    element_type,
    layer_keywords,
    sizes,
)


def add_commands(commands: Commands) -> None:
    def add(
        name: str, handler: Callable[[argparse.Namespace], int], summary: str, example: str
    ) -> argparse.ArgumentParser:
        parser = commands.add_parser(
            name, help=summary, description=summary, epilog=f"example: nnpool {name} {example}"
        )
        parser.add_argument("--json", action="store_true", help="print the result as JSON")
        parser.set_defaults(handler=handler)
        return parser

    parser = add(
        "check",
        _check,
        "judge a model's pooling layers in another runtime",
        "resnet18.onnx --to tflite",
    )
    parser.add_argument("model", help="a .onnx or .tflite file")
    parser.add_argument("--to", required=True, type=str.lower, choices=RUNTIMES)
    parser.add_argument(
        "--run", action="store_true", help="also run each layer on the model's own runtime"
    )
    _add_input_shape(parser)

    parser = add(
        "compare",
        _compare,
        "show how each runtime reads one layer's arguments",
        "average --shape 8x8 --type s8 --kernel 3 --stride 2 --padding same",
    )
    parser.add_argument("reduction", choices=CHOICES["reduction"])
    parser.add_argument("--plot", metavar="FILE", help="draw the windows: .png, .svg or .pdf")
    _add_input(parser, required=True)
    add_layer_options(parser, omit=("like",))

    parser = add(
        "identify",
        _identify,
        "find the rules behind a captured output",
        "in.npy out.npy --layout nhwc --kernel 3 --stride 2",
    )
    parser.add_argument("input", help=".npy, .npz, .npz:NAME, an image, or raw bytes")
    parser.add_argument("output", help="likewise")
    parser.add_argument("--reduction", choices=CHOICES["reduction"], help="if it is known")
    parser.add_argument("--probe", metavar="FILE", help="write an input that settles a doubt")
    add_layer_options(parser, omit=SEARCHED)
    add_tensor_options(parser)
    group = parser.add_argument_group("the output, if it is raw bytes")
    group.add_argument(
        "--output-shape",
        type=sizes,
        metavar="SHAPE",
        help="needed only if its length leaves a doubt",
    )
    group.add_argument(
        "--output-type", type=element_type, metavar="TYPE", help="the default is the input's"
    )

    parser = add(
        "vectors",
        _vectors,
        "write test vectors for a layer",
        "pool.h average --like cmsis --shape 1,8,8,4 --layout nhwc --type s8 --kernel 2",
    )
    parser.add_argument("output", help=".npz, or a C header: .h")
    parser.add_argument("reduction", nargs="?", choices=CHOICES["reduction"])
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--prefix", default="pool", help="of the names in a C header")
    _add_input(parser, required=False)
    add_layer_options(parser)
    group = parser.add_argument_group("or a model's layer")
    group.add_argument("--model", help="a .onnx or .tflite file")
    group.add_argument("--layer", help="its index or name, as nnpool check lists it")
    _add_input_shape(group)


def _add_input(parser: argparse.ArgumentParser, required: bool) -> None:
    group = parser.add_argument_group("the input")
    group.add_argument(
        "--shape", type=sizes, required=required, help="8x8, or any shape with its --layout"
    )
    group.add_argument(
        "--type", type=element_type, default="f32", help=f"{', '.join(TYPES)}; the default is f32"
    )


def _add_input_shape(parser: argparse._ActionsContainer) -> None:
    def named_shape(text: str) -> tuple[str, tuple[int, ...]]:
        name, _, shape = text.rpartition("=")
        return name, sizes(shape)

    parser.add_argument(
        "--input-shape",
        type=named_shape,
        action="append",
        metavar="[NAME=]SHAPE",
        help="for sizes that the model leaves open: 1,3,224,224, or just those: 224x224",
    )


def _input_shapes(arguments: argparse.Namespace) -> InputShapes:
    shapes = dict(arguments.input_shape or ())
    return shapes[""] if list(shapes) == [""] else shapes or None


def _show(arguments: argparse.Namespace, report: Report, as_text: Callable[[Report], None]) -> None:
    if arguments.json:
        reports.print_json(report)
    else:
        as_text(report)


def _check(arguments: argparse.Namespace) -> int:
    report = check(
        arguments.model, arguments.to, input_shape=_input_shapes(arguments), run=arguments.run
    )
    _show(arguments, report, reports.print_check)
    return 0 if report["ports"] else 1


def _compare(arguments: argparse.Namespace) -> int:
    layer = (arguments.shape, arguments.type, arguments.reduction)
    report = compare(*layer, plot=arguments.plot, **layer_keywords(arguments))
    _show(arguments, report, reports.print_compare)
    return 0


def _raw_output_shape(layer: Layer, file: Path, itemsize: int) -> tuple[int, ...]:
    """The one shape of the file's length, among those that the usual paddings give."""
    length, shapes, refusals = file.stat().st_size, set(), []
    window = {key: layer.keywords.get(key) for key in ("layout", "kernel", "stride", "dilation")}
    for padding, ceil_mode in product(("valid", "same", 1, 2, 3), (False, True)):
        keywords = window | {"padding": padding, "ceil_mode": ceil_mode}
        try:
            shapes.add(Layer(layer.shape, "f32", "max", keywords).plan().output_shape)
        except ValueError as error:
            refusals.append(error)
    if not shapes:
        raise refusals[0]
    fitting = [shape for shape in shapes if math.prod(shape) * itemsize == length]
    if len(fitting) != 1:
        raise ValueError(
            f"cannot read {file}: its {length} bytes are not just one of the usual outputs "
            f"{sorted(shapes)}: it is truncated, or needs --output-shape or --output-type"
        )
    return fitting[0]


def _identify(arguments: argparse.Namespace) -> int:
    x, layout = read_tensor(arguments.input, arguments.shape, arguments.type)
    keywords = {"layout": layout, **layer_keywords(arguments)}
    layer = Layer.given(x.shape, x.dtype, "max", keywords)
    shape, dtype = arguments.output_shape, arguments.output_type
    if dtype is None and x.dtype == TYPES["bf16"]:
        dtype = x.dtype  # NumPy's files do not record this type.
    if shape is not None or Path(arguments.output).suffix.lower() in RAW_SUFFIXES:
        dtype = x.dtype if dtype is None else dtype
        shape = shape or _raw_output_shape(layer, Path(arguments.output), dtype.itemsize)
    y = read_tensor(arguments.output, shape, dtype).array
    report = identify(x, y, reduction=arguments.reduction, **keywords)
    saved = arguments.probe if report["telling_input"] is not None else None
    if saved:
        write_tensor(saved, report["telling_input"], layer.layout)
    _show(arguments, report, partial(reports.print_identify, saved=saved))
    return 0 if report["matches"] else 1


def _vectors(arguments: argparse.Namespace) -> int:
    report = vectors(
        arguments.shape,
        arguments.type,
        arguments.reduction,
        model=arguments.model,
        layer=arguments.layer,
        input_shape=_input_shapes(arguments),
        seed=arguments.seed,
        path=arguments.output,
        prefix=arguments.prefix,
        **layer_keywords(arguments),
    )
    if arguments.json:
        # The tensors are in the file.
        reports.print_json(report | {"path": arguments.output, "cases": list(report["cases"])})
    else:
        reports.print_vectors(report, arguments.output)
    return 0
