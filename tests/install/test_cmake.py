"""The C and C++ routes: find_package, add_subdirectory, FetchContent and pkg-config."""

import json
import platform
import re
import shlex
import shutil
from pathlib import Path

import pytest

# What the programs in examples/ print.
PRINTED = {"max_pool": "6 8 14 16 ", "average_pool": "3 5 8 9 ", "nnapi_average": "5 "}

# For builds whose flags differ from the checkout's, so that the cache has no kernels for them.
ONE_TARGET = f"-DNNPOOL_CPU_TARGETS={'neon' if platform.machine() == 'aarch64' else 'sse4'}"
NO_TARGET = "-DNNPOOL_CPU_TARGETS=none"


def install(run, project, tmp_path_factory, *options):
    """Installs, then moves the tree and removes the build: neither may be needed afterwards."""
    folder = tmp_path_factory.mktemp("install")
    build = project / "build/install"
    run("cmake", "-S", project, "-B", build, "-DCMAKE_INSTALL_LIBDIR=lib", *options)
    run("cmake", "--build", build)
    run("cmake", "--install", build, "--prefix", folder / "first")
    shutil.rmtree(build)
    return (folder / "first").rename(folder / "moved")


@pytest.fixture(scope="module")
def static(run, project, tmp_path_factory):
    return install(run, project, tmp_path_factory)


@pytest.fixture(scope="module")
def shared(run, project, tmp_path_factory):
    return install(run, project, tmp_path_factory, "-DBUILD_SHARED_LIBS=ON")


@pytest.fixture(params=["static", "shared"])
def prefix(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def consumer(project, tmp_path):
    for folder in ("tests/install/consumer", "examples"):
        shutil.copytree(project / folder, tmp_path, dirs_exist_ok=True)
    return tmp_path


def compile_commands(build):
    """The words of each command, by the stem of its source."""
    entries = json.loads((build / "compile_commands.json").read_text())
    return {Path(entry["file"]).stem: shlex.split(entry["command"]) for entry in entries}


def build_and_run(run, consumer, route, *options):
    build = consumer / "build"
    options = (f"-DROUTE={route}", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", *options)
    output = run("cmake", "-S", consumer, "-B", build, *options) + run("cmake", "--build", build)
    assert "warning" not in output.lower()
    assert {name: run(build / name) for name in PRINTED} == PRINTED

    # The consumer gets an include path and a language standard, and nothing it did not ask for.
    commands = compile_commands(build)
    for name in PRINTED:
        flags = [word for word in commands[name] if word.startswith("-")]
        assert [f for f in flags if not re.match("-I|-isystem|-std=|-o$|-c$", f)] == []
    assert not any("-Wall" in command for command in commands.values())
    assert "Total Tests: 0" in run("ctest", "--test-dir", build, "--show-only")
    assert "Installing" not in run("cmake", "--install", build, "--prefix", consumer / "prefix")
    cache = run("cmake", "-N", "-L", build)
    assert "CMAKE_BUILD_TYPE:STRING=\n" in cache
    options = re.findall(r"^(\w+):", cache, re.MULTILINE)
    assert [
        o for o in options if not o.startswith(("CMAKE_", "FETCHCONTENT_", "NNPOOL_", "nnpool_"))
    ] == []


def test_find_package(run, consumer, prefix):
    build_and_run(run, consumer, "find_package", f"-DCMAKE_PREFIX_PATH={prefix}")


def test_a_project_in_c_alone_links_a_shared_library_or_is_told_why_not(
    run, consumer, shared, static
):
    (consumer / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.21)\n"
        "project(consumer C)\n"
        "find_package(nnpool REQUIRED)\n"
        "add_executable(average_pool average_pool.c)\n"
        "target_link_libraries(average_pool PRIVATE nnpool::nnpool)\n"
    )
    run("cmake", "-B", "shared", f"-DCMAKE_PREFIX_PATH={shared}", cwd=consumer)
    run("cmake", "--build", "shared", cwd=consumer)
    assert run(consumer / "shared/average_pool") == PRINTED["average_pool"]

    options = ["-B", "static", f"-DCMAKE_PREFIX_PATH={static}"]
    assert "add CXX" in " ".join(run("cmake", *options, cwd=consumer, succeeds=False).split())


def test_add_subdirectory(run, consumer, project):
    run("git", "clone", project, consumer / "third_party/nnpool")
    build_and_run(run, consumer, "add_subdirectory", ONE_TARGET)


def test_fetch_content(run, consumer, project):
    options = [f"-DNNPOOL_URL={project.as_uri()}", NO_TARGET, "-DNNPOOL_OPENCL=OFF"]
    build_and_run(run, consumer, "FetchContent", *options)


def test_a_parents_fast_math_does_not_reach_the_library(run, consumer, project):
    run("git", "clone", project, consumer / "third_party/nnpool")
    options = ["-DROUTE=add_subdirectory", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON"]
    run("cmake", "-B", "build", *options, "-DCMAKE_CXX_FLAGS=-ffast-math", cwd=consumer)
    commands = compile_commands(consumer / "build")
    for source, finite in {"max_pool": 1, "reference": 0, "resolve": 0}.items():
        command = commands[source][: commands[source].index("-o")]
        macros = run(*command, "-dM", "-E", "-xc++", "/dev/null")
        assert f"#define __FINITE_MATH_ONLY__ {finite}" in macros, source


def test_a_firmware_project_with_its_own_toolchain_file(run, project, tmp_path):
    options = ["--toolchain", project / "tests/mcu/board/toolchain.cmake", "-DCORE=m4"]
    run("cmake", "-S", project / "tests/mcu/firmware", "-B", tmp_path, *options, "-DOPTIMIZE=-Os")
    run("cmake", "--build", tmp_path, "--target", "example")
    run(tmp_path / "run", "example", cwd=tmp_path)


def test_pkg_config_from_c(run, consumer, prefix):
    flags = run(
        "pkg-config", "--cflags", "--libs", "nnpool", PKG_CONFIG_PATH=prefix / "lib/pkgconfig"
    )
    strict = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror"]
    run("cc", *strict, "average_pool.c", *flags.split(), cwd=consumer)
    assert run(consumer / "a.out", LD_LIBRARY_PATH=prefix / "lib") == PRINTED["average_pool"]


def test_each_installed_header_stands_alone_without_warnings(run, static):
    strict = ["-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Werror", "-fsyntax-only"]
    headers = sorted((static / "include/nnpool").glob("*.h"))
    assert headers
    run("c++", "-std=c++17", *strict, f"-I{static}/include", "-xc++", *headers)


SYMBOLS = {
    "libnnpool": {"nnpool_plan_create", "nnpool::version()"},
    "libnnpool_nnapi": {"nnpool::nnapi::lastError()"},
}


@pytest.mark.parametrize("name", SYMBOLS)
def test_a_shared_library_exports_only_the_public_api(run, shared, name):
    library = shared / f"lib/{name}.so"
    exported = run("nm", "--dynamic", "--defined-only", "--demangle", "--just-symbols", library)
    assert SYMBOLS[name] <= set(exported.splitlines())
    headers = "".join(header.read_text() for header in (shared / "include").rglob("*.h"))
    public = set(re.findall(r"\w+", re.sub("//.*", "", headers)))
    for symbol in exported.splitlines():
        path = re.sub(r"^(typeinfo|vtable)( name)? for |(\[abi|\(|operator).*", "", symbol)
        assert path.startswith("nnpool"), symbol
        assert set(re.findall(r"\w+", path)) <= public, symbol
    assert not re.search("libhwy|libOpenCL", run("readelf", "--dynamic", library))


def test_a_static_library_claims_no_name_outside_its_own(run, static):
    archives = [static / f"lib/{name}.a" for name in SYMBOLS]
    symbols = run("readelf", "--syms", "--wide", "--demangle", *archives)
    defined = re.findall(r" (GLOBAL|WEAK) +(\w+) +\d+ (.*)", symbols)
    assert ("GLOBAL", "HIDDEN", "nnpool_plan_create") in defined
    for binding, visibility, name in defined:
        if binding == "GLOBAL":
            assert "nnpool" in name
        # Linked into a user's shared library, it adds nothing of its own to the exports.
        assert visibility == "HIDDEN" or not name.startswith(("nnpool", "hwy")), name


# A package, and the options that need it and hide it.
PREREQUISITES = {
    "libomp-dev": ["-DCMAKE_DISABLE_FIND_PACKAGE_OpenMP=ON"],
    "opencl-c-headers": ["-DNNPOOL_OPENCL=ON", "-DNNPOOL_OPENCL_DIR:PATH="],
    "python3-dev": ["-DNNPOOL_PYTHON=ON", "-DCMAKE_DISABLE_FIND_PACKAGE_Python=ON"],
    "libcsv-dev": ["-DNNPOOL_BENCH=ON", "-DNNPOOL_CSV_LIBRARY:FILEPATH="],
    "libgtest-dev": ["-DNNPOOL_TESTS=ON", "-DCMAKE_DISABLE_FIND_PACKAGE_GTest=ON"],
    "nlohmann-json3-dev": ["-DNNPOOL_TESTS=ON", "-DCMAKE_DISABLE_FIND_PACKAGE_nlohmann_json=ON"],
    "ocl-icd-opencl-dev": ["-DNNPOOL_TESTS=ON", "-DCMAKE_DISABLE_FIND_PACKAGE_OpenCL=ON"],
}


@pytest.mark.parametrize("package", PREREQUISITES)
def test_a_missing_prerequisite_is_named_with_its_command(run, project, tmp_path, package):
    output = run("cmake", "-S", project, "-B", tmp_path, *PREREQUISITES[package], succeeds=False)
    assert f"sudo apt-get install {package}" in output


def test_make_names_the_packages_that_it_may_not_install(run, project, tmp_path):
    # A user who is not root, on a system with no sudo, where only `cmake` is installed.
    tools = {"id": "echo 1000", "dpkg-query": '[ "$3" = cmake ] && echo installed'}
    for name, script in tools.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)
    (tmp_path / "grep").symlink_to(shutil.which("grep"))
    assert run(project / "mk/apt-install", "cmake", PATH=tmp_path) == ""
    output = run(project / "mk/apt-install", "cmake", "g++", PATH=tmp_path, succeeds=False)
    assert "apt-get install g++\n" in output


def test_a_highway_that_is_too_old_gives_way_to_the_pinned_release(run, project, tmp_path):
    (tmp_path / "old/hwy").mkdir(parents=True)
    (tmp_path / "old/hwy/base.h").touch()
    version = "#define HWY_MAJOR 1\n#define HWY_MINOR 0\n#define HWY_PATCH 2\n"
    (tmp_path / "old/hwy/highway.h").write_text(version)
    # FetchContent's own override stands in for the download.
    (tmp_path / "pinned").mkdir()
    options = [
        f"-DNNPOOL_HIGHWAY_DIR={tmp_path}/old",
        f"-DFETCHCONTENT_SOURCE_DIR_NNPOOL_HIGHWAY={tmp_path}/pinned",
    ]
    output = run("cmake", "-S", project, "-B", tmp_path / "build", *options)
    assert f" in {tmp_path}/pinned" in output
    assert "sudo apt-get install libhwy-dev" in output
