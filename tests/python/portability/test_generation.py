"""`nnpool vectors`."""

import json
import subprocess

import numpy as np
import pytest
from model_files import command, tflite_file, window

import nnpool
from nnpool.portability import vectors

LAYER = {"layout": "nhwc", "kernel": 2, "like": "tflite"}


def test_an_archive_holds_its_layer_and_tells_roundings_apart(tmp_path, capsys):
    layer = (
        "--shape",
        "1,8,8,2",
        "--type",
        "s8",
        "--layout",
        "nhwc",
        "--kernel",
        2,
        "--like",
        "tflite",
    )
    assert command(capsys, "vectors", tmp_path / "v.npz", "average", *layer)[0] == 0
    with np.load(tmp_path / "v.npz") as archive:
        pool = json.loads(archive["layer"].item())["pool"]
        x, y = archive["ties_input"], archive["ties_output"]
        assert (archive["lowest_input"] == -128).all()
        assert {-128, 127} <= set(archive["extremes_input"].ravel())
    np.testing.assert_array_equal(nnpool.pool(x, layout="nhwc", **pool), y)
    for rounding in ("half_even", "truncate"):
        assert (nnpool.pool(x, layout="nhwc", **pool, rounding=rounding) != y).any()


def test_a_seed_fixes_the_vectors():
    def first(seed):
        return vectors((1, 2, 2, 1), "s8", "average", seed=seed, **LAYER)["cases"]["random"][
            "input"
        ]

    # The low byte of the second output of the standard's mt19937_64, from its default seed.
    assert first(5489).ravel()[0] == 4620546740167642908 % 256 - 128
    assert not np.array_equal(first(1), first(2))


def compiled_output(folder, statements):
    source = f'#include <stdio.h>\n#include "v.h"\nint main(void) {{ {statements} return 0; }}\n'
    (folder / "main.c").write_text(source)
    flags = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror"]
    subprocess.run(["cc", *flags, "main.c", "-o", "main"], cwd=folder, check=True)
    return subprocess.run([folder / "main"], capture_output=True, check=True).stdout


@pytest.mark.parametrize(
    ("dtype", "reduction"), [("s8", "sum"), ("f32", "max"), ("f16", "average"), ("f64", "l2")]
)
def test_a_header_compiles_to_the_same_bytes(tmp_path, dtype, reduction):
    cases = vectors((1, 4, 6, 3), dtype, reduction, path=tmp_path / "v.h", **LAYER)["cases"]
    for key in ("input", "output"):
        data = compiled_output(tmp_path, f"fwrite(pool_{key}, sizeof pool_{key}, 1, stdout);")
        expected = np.stack([case[key] for case in cases.values()]).ravel()
        np.testing.assert_array_equal(np.frombuffer(data, expected.dtype), expected)


def test_a_models_name_stays_text_in_c(tmp_path, capsys):
    name = '*/ "\\\n#error ??/ 名1'
    model = tflite_file(tmp_path, "MAX_POOL_2D", [1, 4, 4, 1], name=name, **window(3, 2, "SAME"))
    assert command(capsys, "vectors", tmp_path / "v.h", "--model", model, "--layer", 0)[0] == 0
    printed = compiled_output(tmp_path, 'printf("%s%d", POOL_NAME, POOL_PAD_AFTER_WIDTH);')
    assert printed.decode() == name + "1"


def test_a_layer_that_the_runtime_lacks_is_noted():
    (note,) = vectors((1, 8, 8, 1), "s8", "max", dilation=2, **LAYER)["notes"]
    assert "TFLite has no dilated max pooling" in note


@pytest.mark.parametrize(
    ("name", "keywords", "cause"),
    [
        ("v.txt", {}, r"\.npz or \.h"),
        ("v.h", {"prefix": "a b"}, "C identifier"),
        ("v.h", {"seed": -1}, "seed"),
        ("v.h", {"stride": 0}, "stride must be positive"),
        ("v.h", {"shape": (1, 2**14, 2**14, 1)}, "too large"),
    ],
)
def test_bad_arguments_write_nothing(tmp_path, name, keywords, cause):
    with pytest.raises(ValueError, match=cause):
        vectors(reduction="max", path=tmp_path / name, **{"shape": (1, 4, 4, 1)} | LAYER | keywords)
    assert not list(tmp_path.iterdir())
