"""The Python routes: a wheel, the sdist and a git URL, into an environment of their own."""

import sys

import numpy as np
import pytest

# See the `run` fixture. Python's own name for the compiler would be another key in the cache.
CACHED = {"SKBUILD_BUILD_DIR": "build/python", "CC": "cc", "CXX": "c++"}


@pytest.fixture(scope="module")
def dist(run, project):
    """`build` makes the sdist, and then the wheel from that sdist."""
    run(sys.executable, "-m", "build", project, **CACHED)
    return project / "dist"


@pytest.fixture(scope="module")
def environment(run, tmp_path_factory):
    folder = tmp_path_factory.mktemp("environment")
    run(sys.executable, "-m", "venv", folder)
    return folder


@pytest.mark.parametrize("route", ["wheel", "sdist", "git"])
def test_an_install_runs_the_command(route, run, project, dist, environment, tmp_path):
    source = {
        "wheel": next(dist.glob("*.whl")),
        "sdist": next(dist.glob("*.tar.gz")),
        "git": f"git+{project.as_uri()}",
    }[route]
    pip = environment / "bin/pip"
    run(pip, "uninstall", "--yes", "nnpool")
    run(pip, "install", "--no-compile", source, **CACHED)

    (extension,) = environment.glob("lib/*/site-packages/nnpool/*.so")
    needed = run("ldd", extension)
    assert "libhwy" not in needed
    assert "libOpenCL" not in needed

    np.save(tmp_path / "in.npy", np.arange(16, dtype=np.int8).reshape(1, 4, 4, 1))
    layer = ["average", "--kernel", "2", "--layout", "nhwc", "--like", "tflite", "--check"]
    run(environment / "bin/nnpool", "run", "in.npy", "out.npy", *layer, cwd=tmp_path)
    assert np.load(tmp_path / "out.npy").ravel().tolist() == [3, 5, 11, 13]
