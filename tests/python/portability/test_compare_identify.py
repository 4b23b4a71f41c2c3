"""`nnpool compare` and `nnpool identify`."""

import numpy as np
import pytest
from model_files import command, command_json
from PIL import Image

import nnpool
from nnpool.portability import compare, identify

SAME = ("--kernel", 3, "--stride", 2, "--padding", "same")
WINDOW = ("--layout", "nhwc", "--kernel", 3, "--stride", 2)
X = np.random.default_rng(0).integers(-128, 128, (1, 10, 10, 4), np.int8)


def pooled(x=X, reduction="average", **keywords):
    return nnpool.pool(x, reduction, **{"layout": "nhwc", "kernel": 3, "stride": 2} | keywords)


def runtimes(rules):
    return {runtime["runtime"]: runtime["except"] for runtime in rules["runtimes"]}


def test_compare_groups_the_runtimes_that_agree(capsys):
    arguments = ("compare", "average", "--shape", "8x8", "--type", "s8", *SAME)
    status, report = command_json(capsys, *arguments)
    assert (status, report["groups"]) == (0, [["onnx"], ["tflite", "nnapi"], ["nnom"]])
    rows = {row["runtime"]: row for row in report["runtimes"]}
    assert rows["nnom"]["resolved"]["pad_before"] == [1, 1]
    assert rows["tflite"]["resolved"]["edge_divisors"] == [9, 4]
    assert "not defined" in rows["torch"]["refusal"]
    assert "TFLite and NNAPI agree" in command(capsys, *arguments)[1]


@pytest.mark.parametrize(
    "keywords",
    [
        {"kernel": 3, "stride": 2, "padding": "same"},
        {"kernel": 5, "dilation": 2, "padding": 2},
        {"kernel": "global"},
        {"output_size": 7},
    ],
)
@pytest.mark.parametrize("shape", [(12,), (1000, 30)])
def test_compare_draws_a_plot(tmp_path, shape, keywords):
    compare(shape, "s8", "average", plot=tmp_path / "windows.png", **keywords)
    with Image.open(tmp_path / "windows.png") as picture:
        assert (0x1F, 0x6F, 0xB2, 255) in {colour for _, colour in picture.getcolors(2**20)}


def test_compare_refuses_what_no_runtime_reads(tmp_path, capsys):
    status, _, error = command(capsys, "compare", "max", "--shape", "2x2", "--kernel", 3)
    assert status == 2
    assert "kernel is larger" in error
    with pytest.raises(ValueError, match=r"must end in \.png"):
        compare((4, 4), "f32", "max", kernel=2, plot=tmp_path / "windows.txt")
    assert not list(tmp_path.iterdir())


def test_identify_names_the_nearest_runtime():
    y = pooled(like="nnom", padding="same", count_padding=True)
    (match,) = identify(X, y, layout="nhwc", kernel=3, stride=2)["matches"]
    assert (
        match["summary"]
        == "takes the mean, pads by (1, 0) x (1, 0), counts padding as zero, truncates"
    )
    assert runtimes(match)["nnom"] == ["counts padding"]


def test_identify_finds_zero_padding_and_a_clamp():
    x = -np.abs(X.astype(np.float32))
    y = pooled(np.pad(x, [(0, 0), (1, 1), (1, 1), (0, 0)]), "max", clamp=(-20, None))
    (match,) = identify(x, y, layout="nhwc", kernel=3, stride=2)["matches"]
    assert "pads with zero, clamps to [-20, inf]" in match["summary"]


def test_identify_offers_an_input_that_settles_a_doubt(tmp_path, capsys):
    x, files = np.full_like(X, 7), [tmp_path / name for name in ("x.npy", "y.npy", "probe.npy")]
    np.save(files[0], x)
    np.save(files[1], pooled(x, like="tflite", padding="same"))
    status, out, _ = command(capsys, "identify", *files[:2], *WINDOW, "--probe", files[2])
    assert status == 0
    assert "cannot tell" in out
    probe = np.load(files[2])
    found = identify(
        probe, pooled(probe, like="tflite", padding="same"), layout="nhwc", kernel=3, stride=2
    )
    assert [runtimes(match)["tflite"] for match in found["matches"]] == [[]]


def test_identify_says_where_the_nearest_rules_part(tmp_path, capsys):
    y = pooled(like="tflite", padding="same")
    y[0, 2, 3, 1] += 3
    np.savez(tmp_path / "capture.npz", x=X, y=y)
    files = [f"{tmp_path}/capture.npz:{name}" for name in "xy"]
    status, report = command_json(capsys, "identify", *files, *WINDOW)
    nearest = report["nearest"]
    assert (status, nearest["position"], nearest["wrong_outputs"]) == (1, [0, 2, 3, 1], 1)
    assert nearest["observed"] - nearest["expected"] == 3
    assert "1 of 100 outputs, by up to 3" in command(capsys, "identify", *files, *WINDOW)[1]


def test_identify_reads_tensors_as_users_have_them(tmp_path, capsys):
    x = X.astype(np.int16) * 100
    y = pooled(x, like="nnom", padding="same")
    np.save(tmp_path / "x.npy", np.asfortranarray(x.astype(">i2")))
    np.save(tmp_path / "y.npy", y.astype(np.int64))
    x.tofile(tmp_path / "x.bin")
    y.tofile(tmp_path / "y.bin")
    for suffix in ("npy", "bin"):
        files = (tmp_path / f"x.{suffix}", tmp_path / f"y.{suffix}")
        raw = ("--shape", "1,10,10,4", "--type", "s16")
        (match,) = command_json(capsys, "identify", *files, *WINDOW, *raw)[1]["matches"]
        assert runtimes(match) == {"nnom": []}
    files[1].write_bytes(y.tobytes()[:-2])
    status, _, error = command(capsys, "identify", *files, *WINDOW, *raw)
    assert status == 2
    assert "truncated" in error


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_identify_reads_images(tmp_path, capsys, dtype):
    x = np.random.default_rng(1).integers(0, np.iinfo(dtype).max, (16, 16), dtype)
    Image.fromarray(x).save(tmp_path / "x.png")
    Image.fromarray((x.reshape(8, 2, 8, 2).sum((1, 3)) // 4).astype(dtype)).save(tmp_path / "y.png")
    report = command_json(
        capsys, "identify", tmp_path / "x.png", tmp_path / "y.png", "--kernel", 2
    )[1]
    assert [match["rounding"] for match in report["matches"]] in (["truncates"], ["rounds down"])


def test_identify_takes_the_zero_points_of_uint16():
    x = np.random.default_rng(1).integers(30000, 40000, (8, 8), np.uint16)
    y = x.reshape(4, 2, 4, 2).max((1, 3)) + 2
    (match,) = identify(x, y, kernel=2, zero_point=5, output_zero_point=7)["matches"]
    assert match["reduction"] == "max"


@pytest.mark.parametrize(
    ("y", "cause"),
    [
        (np.zeros((1, 5, 5, 3)), "cannot come from"),
        (np.zeros((1, 2, 5, 4)), "no padding turns 10 cells into 2"),
        (np.zeros((1, 5, 5, 4), complex), "real numbers"),
    ],
)
def test_identify_refuses_an_impossible_output(y, cause):
    with pytest.raises(ValueError, match=cause):
        identify(X, y, layout="nhwc", kernel=3, stride=2)


def test_identify_takes_a_global_output_without_its_spatial_axes():
    x = np.random.default_rng(2).integers(-128, 128, (1, 56, 56, 32), np.int8)
    y = nnpool.pool(x, "average", layout="nhwc", kernel="global", like="nnom").reshape(1, 32)
    (match,) = identify(x, y, layout="nhwc", kernel="global")["matches"]
    assert runtimes(match) == {"nnom": []}


def test_identify_reads_the_bf16_vectors_that_nnpool_writes(tmp_path, capsys):
    layer = ("--type", "bf16", "--kernel", 2)
    command(capsys, "vectors", tmp_path / "v.npz", "average", "--shape", "6x6", *layer)
    files = [f"{tmp_path}/v.npz:random_{side}" for side in ("input", "output")]
    (match,) = command_json(capsys, "identify", *files, *layer)[1]["matches"]
    assert match["summary"] == "takes the mean"
