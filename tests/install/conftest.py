"""A copy of the project outside the checkout, and a way to run commands as its user would."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture(scope="session")
def run(tmp_path_factory):
    """Runs a command and gives all its output. Paths are relative in ccache's keys, so any build
    in a folder `build/*` of the project reuses the kernels that the checkout has compiled."""
    base = tmp_path_factory.getbasetemp()
    scratch = tmp_path_factory.mktemp("scratch")
    common = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    common |= {"CCACHE_BASEDIR": str(base), "TMPDIR": str(scratch)}

    def run(*command, cwd=scratch, succeeds=True, **environment):
        result = subprocess.run(
            command,
            cwd=cwd,
            env=common | {name: str(value) for name, value in environment.items()},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        assert (result.returncode == 0) == succeeds, f"{command}\n{result.stdout}"
        return result.stdout

    return run


@pytest.fixture(scope="session")
def project(run, tmp_path_factory):
    """A git repository that holds the checkout's tracked files, as they are now."""
    copy = tmp_path_factory.mktemp("nnpool")
    for name in run("git", "ls-files", cwd=ROOT).splitlines():
        (copy / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(ROOT / name, copy / name)
    run("git", "init", "--initial-branch=main", cwd=copy)
    run("git", "add", ".", cwd=copy)
    author = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    run("git", *author, "commit", "--no-gpg-sign", "-m", "Copy", cwd=copy)
    return copy
