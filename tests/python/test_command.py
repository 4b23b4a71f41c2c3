"""`nnpool run` and `nnpool info`, and the files that they read and write."""

import subprocess
import sys

import ml_dtypes
import numpy as np
import pytest
from definition import assert_equal
from PIL import Image

import nnpool
from nnpool.cli import main, run
from nnpool.files import read_tensor

X = np.arange(2 * 4 * 6, dtype=np.int16).reshape(2, 4, 6) * 5
POOLED = X[:, 1::2, 1::2]
GREY = X[0].astype(np.uint8)
MAX = "max --kernel 2 --layout chw"


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def command(line):
    return main(line.split())


def test_info():
    line = [sys.executable, "-m", "nnpool", "info"]
    report = subprocess.run(line, capture_output=True, text=True, check=True).stdout
    for fact in nnpool.__version__, *nnpool.instruction_sets(), "tflite":
        assert fact in report


def test_report(capsys):
    np.save("x.npy", X)
    assert command(f"run x.npy y.npy {MAX} --check") == 0
    plan = nnpool.Plan(X.shape, X.dtype, "max", kernel=2, layout="chw")
    report = capsys.readouterr().out
    for fact in "(2, 4, 6)", "(2, 2, 3)", plan.kernel, plan.instruction_set, "equals the reference":
        assert fact in report


@pytest.mark.parametrize(
    ("dtype", "error", "status"), [("int16", 1, 1), ("f4", 0.1, 1), ("f4", 1e-4, 0)]
)
def test_check_sees_a_wrong_result(dtype, error, status, monkeypatch, tmp_path):
    def skewed(*arguments, **keywords):
        return nnpool.pool(*arguments, **keywords) + error

    monkeypatch.setattr(run, "pool", skewed)
    np.save("x.npy", X.astype(dtype))
    assert command("run x.npy y.npy average --kernel 2 --layout chw --check") == status
    assert (tmp_path / "y.npy").exists() == (status == 0)


def test_options_reach_the_layer():
    np.save("x.npy", X)
    options = "--kernel 3x2 --stride 1,2 --padding 1:0,1 --no-count-padding --clamp -3 99"
    assert command(f"run x.npy y.npy average --layout chw --like torch {options}") == 0
    layer = {"kernel": (3, 2), "stride": (1, 2), "padding": [(1, 0), 1], "clamp": (-3, 99)}
    expected = nnpool.pool(X, "average", layout="chw", rounding="half_even", **layer)
    assert_equal(np.load("y.npy"), expected)


@pytest.mark.parametrize(
    ("save", "source"),
    [
        (lambda: np.save("x.npy", X.astype(">i2")), "x.npy"),
        (lambda: np.save("x.npy", np.asfortranarray(X)), "x.npy"),
        (lambda: np.save("x.npy", X.astype(ml_dtypes.bfloat16)), "x.npy --type bf16"),
        (lambda: np.savez_compressed("x.npz", only=X), "x.npz"),
        (lambda: np.savez("x.npz", a=-X, b=X), "x.npz:b"),
        (lambda: X.tofile("x.raw"), "x.raw --shape 2,4,6 --type s16"),
    ],
)
def test_tensor_input(save, source):
    save()
    path, _, options = source.partition(" ")
    assert command(f"run {path} y.npy {MAX} {options}") == 0
    y = np.load("y.npy")
    assert_equal(y.view(ml_dtypes.bfloat16) if "bf16" in options else y, POOLED)


def test_tensor_output():
    np.save("x.npy", X)
    for output in "y.npz", "y.bin", "x.npy":
        assert command(f"run x.npy {output} {MAX}") == 0
        assert_equal(read_tensor(output, POOLED.shape, POOLED.dtype).array, POOLED)


def test_channels_first_image_output():
    planes = np.stack([GREY, GREY + 1, GREY + 2])
    np.save("x.npy", planes[None])
    assert command("run x.npy y.png max --kernel 2 --layout nchw") == 0
    assert_equal(Image.open("y.png"), np.moveaxis(planes[:, 1::2, 1::2], 0, -1))


@pytest.mark.parametrize(
    ("mode", "shown"),
    [(mode, mode) for mode in ("L", "LA", "RGB", "RGBA")] + [("P", "RGB"), ("1", "L")],
)
def test_image(mode, shown):
    image = Image.fromarray(np.dstack([GREY, GREY * 2, GREY[::-1], 255 - GREY])).convert("RGB")
    image.convert(mode).save("x.png")
    pixels = np.asarray(Image.open("x.png").convert(shown))
    assert command("run x.png y.png max --kernel 2") == 0
    assert_equal(Image.open("y.png"), pixels.reshape(2, 2, 3, 2, *pixels.shape[2:]).max((1, 3)))


@pytest.mark.parametrize("suffix", ["png", "pgm", "tiff"])
@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("", [65535, 301, 2]),
        ("--like tflite", [65535, 301, 2]),
        ("--like onnx --stride 2", [65534, 300, 2]),
        ("--like nnom", [65534, 300, 1]),
        ("--rounding truncate", [65534, 300, 1]),
    ],
)
def test_16_bit_image(suffix, options, expected):
    Image.fromarray(np.array([[65535, 65534, 300, 301, 1, 2]], np.uint16)).save(f"x.{suffix}")
    assert command(f"run x.{suffix} y.{suffix} average --kernel 1x2 {options}") == 0
    assert np.asarray(Image.open(f"y.{suffix}")).tolist() == [expected]


@pytest.mark.parametrize(
    ("text", "dtype", "expected"),
    [
        ("P1 2 1 0 1", np.uint8, [255, 0]),
        ("P2\r\n# A comment\r\n2 1\r\n255\r\n3 15\r\n", np.uint8, [3, 15]),
        ("P2 2 1 65535 3 999", np.uint16, [3, 999]),
    ],
)
def test_plain_netpbm(text, dtype, expected, tmp_path):
    (tmp_path / "x.pnm").write_bytes(text.encode())
    x = read_tensor("x.pnm").array
    assert (x.dtype, x.tolist()) == (dtype, [expected])


def test_a_photograph_is_turned_as_its_camera_says():
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(GREY).save("x.png", exif=exif)
    assert_equal(read_tensor("x.png").array, np.rot90(GREY, -1))


# One black pixel of 16-bit RGB, which Pillow cannot write.
DEEP_PNG = bytes.fromhex(
    "89504e470d0a1a0a0000000d4948445200000001000000011002000000c0e78f9d0000"
    "000b49444154789c636000030000070001b286acf40000000049454e44ae426082"
)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (f"missing.npy y.npy {MAX}", "cannot read missing.npy: No such file"),
        (f"\x1b[2J.npy y.npy {MAX}", r"cannot read \x1b[2J.npy"),
        (f"empty.npy y.npy {MAX}", "the file is empty"),
        (f"cut.npy y.npy {MAX}", "truncated"),
        (f"text.npy y.npy {MAX}", "not a .npy file"),
        (f"pickled.npy y.npy {MAX}", "pickled objects"),
        (f"pickled.npz y.npy {MAX}", "allow_pickle"),
        (f"two.npz y.npy {MAX}", "name one of its arrays ['a', 'b']"),
        (f"text.npz y.npy {MAX}", "not a zip file"),
        (f"bf16.npy y.npy {MAX}", "--type bf16"),
        (f"text.bin y.npy {MAX}", "need --shape and --type"),
        (f"text.bin y.npy {MAX} --shape 2,4,6 --type u8", "it has 16 bytes"),
        (f"x.npy y.npy {MAX} --type f32", "its type is int16, not float32"),
        ("text.png y.npy max --kernel 2", "not an image"),
        ("cut.png y.npy max --kernel 2", "truncated"),
        ("deep.png y.npy max --kernel 1", "16-bit colour"),
        ("deep.ppm y.npy max --kernel 1", "16-bit colour"),
        ("ten_bits.pgm y.npy max --kernel 1", "0 to 1023, would be rescaled"),
        ("postscript.png y.npy max --kernel 1", "not an image"),
        (f"text.csv y.npy {MAX} --shape 1,4,4 --type u8", "text is not read"),
        ("frames.gif y.npy max --kernel 1", "several frames"),
        ("x.npy y.npy max --kernel 2", "layout is required"),
        (f"x.npy y.npy {MAX} --stride 0", "stride must be positive"),
        (f"x.npy y.npy {MAX} --stride 99999999999999999999", "stride is too large"),
        ("x.npy y.npy max --layout chw --output-size 99999999", "out of memory"),
        (f"x.npy y.png {MAX}", "PNG cannot hold 2-channel int16"),
        (f"x.npy y.txt {MAX}", "must end in .npy"),
        (f"x.npy nowhere/y.npy {MAX}", "cannot write nowhere/y.npy: No such file"),
        (f"x.npy folder.npy {MAX}", "not a regular file"),
        ("alpha.png old.jpg max --kernel 2", "JPEG would lose the alpha channel"),
        ("alpha.png y.ppm max --kernel 2", "PPM would lose the alpha channel"),
    ],
)
def test_bad_input(line, message, tmp_path, capsys):
    np.save("x.npy", X)
    np.save("bf16.npy", X.astype(ml_dtypes.bfloat16))
    np.save("pickled.npy", np.array([{}]))
    np.savez("pickled.npz", np.array([{}]))
    np.savez("two.npz", a=X, b=X)
    Image.fromarray(np.dstack([GREY] * 4)).save("alpha.png")
    Image.fromarray(GREY).save("frames.gif", save_all=True, append_images=[Image.fromarray(~GREY)])
    (tmp_path / "empty.npy").touch()
    (tmp_path / "folder.npy").mkdir()
    (tmp_path / "deep.png").write_bytes(DEEP_PNG)
    (tmp_path / "deep.ppm").write_bytes(b"P6 1 1 65535 " + bytes(6))
    (tmp_path / "ten_bits.pgm").write_bytes(b"P5 1 1 1023 " + bytes(2))
    Image.fromarray(GREY).save("postscript.png", "EPS")
    (tmp_path / "cut.npy").write_bytes((tmp_path / "x.npy").read_bytes()[:-1])
    (tmp_path / "cut.png").write_bytes((tmp_path / "alpha.png").read_bytes()[:50])
    for name in "text.npy", "text.npz", "text.png", "text.bin", "text.csv", "old.jpg":
        (tmp_path / name).write_text("not a tensor....")

    def contents():
        return {path: path.is_file() and path.read_bytes() for path in tmp_path.iterdir()}

    before = contents()
    assert command(f"run {line}") == 2
    printed = capsys.readouterr()
    assert (printed.out, printed.err.count("\n")) == ("", 1)
    assert message in printed.err
    assert contents() == before
