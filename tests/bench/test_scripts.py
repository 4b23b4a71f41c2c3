"""The benchmark's report, chart and layer generator."""

import csv
import subprocess
import sys
from pathlib import Path

import pytest

SCRIPTS = Path(__file__).parents[2] / "bench" / "cpu"
HEADER = "layer,type,layout,threads,implementation,microseconds\n"
TIMES = {
    "a": {"nnpool": 2, "floor": 1, "onednn": 8, "xnnpack": 4},
    "b|*": {"nnpool": 4, "floor": 1, "onednn": 128},
    "c": {"nnpool": 1, "floor": 1, "pytorch": 1},
}


def run(script, *arguments):
    command = [sys.executable, SCRIPTS / script, *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def write_times(path, times):
    rows = (
        f"{layer},f32,nhwc,1,{name},{time}\n"
        for layer, by_name in times.items()
        for name, time in by_name.items()
    )
    path.write_text(HEADER + "".join(rows))
    return path


def first_row(report, title):
    line = report.split(f"\n{title}:\n\n")[1].splitlines()[2]
    return [cell.strip() for cell in line[1:-1].split(" | ")]


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ("Fastest peer / nnpool", ["3", "4.00", "2.00", "1.00", "c"]),
        ("oneDNN / nnpool", ["2", "11.31", "18.00", "4.00", "a"]),
        ("nnpool / floor", ["3", "2.00", "2.00", "4.00", r"b\|\*"]),
    ],
)
def test_report_gives_mean_median_and_worst(tmp_path, title, expected):
    report = run("report.py", write_times(tmp_path / "times.csv", TIMES))
    assert first_row(report, title) == ["f32 NHWC", *expected]


def test_report_borrows_only_peers_and_says_so(tmp_path):
    now = write_times(tmp_path / "now.csv", {"a": {"nnpool": 0.5, "floor": 1}})
    report = run("report.py", now, "--peers-from", write_times(tmp_path / "earlier.csv", TIMES))
    assert first_row(report, "Fastest peer / nnpool")[2] == "8.00"
    assert "for tuning only" in report


def test_chart_shows_the_geometric_mean(tmp_path):
    picture = tmp_path / "chart.svg"
    run("chart.py", picture, "--run", "Layers", write_times(tmp_path / "times.csv", TIMES))
    assert "4.0\N{MULTIPLICATION SIGN}" in picture.read_text(encoding="utf-8")


def test_generator_follows_its_seed_and_its_windows_fit():
    table = run("generate_layers.py", "--seed", "7", "--count", "400")
    assert table == run("generate_layers.py", "--seed", "7", "--count", "400")
    layers = list(csv.DictReader(table.splitlines()))
    others = list(csv.DictReader(run("generate_layers.py", "--seed", "8").splitlines()))
    assert [layer["c"] for layer in others] != [layer["c"] for layer in layers[: len(others)]]
    assert len({layer["name"] for layer in layers}) == 400
    assert {"1", "3", "24", "2048"} <= {layer["c"] for layer in layers}
    for layer in layers:
        assert int(layer["pad_bottom"]) < int(layer["kernel_h"]) <= int(layer["h"])
        assert int(layer["pad_right"]) < int(layer["kernel_w"]) <= int(layer["w"])
