"""The C and C++ routes: find_package, add_subdirectory, FetchContent and pkg-config."""

import json
import platform
import re
import shutil

import pytest

# What the two programs in examples/ print.
PRINTED = {"max_pool": "6 8 14 16 ", "average_pool": "3 5 8 9 "}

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


def build_and_run(run, consumer, route, *options):
    build = consumer / "build"
    options = (f"-DROUTE={route}", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", *options)
    output = run("cmake", "-S", consumer, "-B", build, *options) + run("cmake", "--build", build)
    assert "warning" not in output.lower()
    assert {name: run(build / name) for name in PRINTED} == PRINTED

    # The consumer gets an include path and a language standard, and nothing it did not ask for.
    for entry in json.loads((build / "compile_commands.json").read_text()):
        flags = [word for word in entry["command"].split() if word.startswith("-")]
        if entry["file"].endswith(("/max_pool.cc", "/average_pool.c")):
            assert [f for f in flags if not re.match("-I|-isystem|-std=|-o$|-c$", f)] == []
        assert "-Wall" not in flags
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


def test_add_subdirectory(run, consumer, project):
    run("git", "clone", project, consumer / "third_party/nnpool")
    build_and_run(run, consumer, "add_subdirectory", ONE_TARGET)


def test_fetch_content(run, consumer, project):
    options = [f"-DNNPOOL_URL={project.as_uri()}", NO_TARGET, "-DNNPOOL_OPENCL=OFF"]
    build_and_run(run, consumer, "FetchContent", *options)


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


def test_a_shared_library_exports_only_the_public_api(run, shared):
    library = shared / "lib/libnnpool.so"
    exported = run("nm", "--dynamic", "--defined-only", "--demangle", "--just-symbols", library)
    assert {"nnpool_plan_create", "nnpool::version()"} <= set(exported.splitlines())
    headers = "".join(header.read_text() for header in (shared / "include").rglob("*.h"))
    public = set(re.findall(r"\w+", re.sub("//.*", "", headers)))
    for symbol in exported.splitlines():
        name = re.sub(r"^(typeinfo|vtable)( name)? for |(\[abi|\(|operator).*", "", symbol)
        assert name.startswith("nnpool"), symbol
        assert set(re.findall(r"\w+", name)) <= public, symbol
    assert "hwy" not in run("readelf", "--dynamic", library)


def test_a_static_library_claims_no_name_outside_its_own(run, static):
    symbols = run("readelf", "--syms", "--wide", "--demangle", static / "lib/libnnpool.a")
    defined = re.findall(r" (GLOBAL|WEAK) +(\w+) +\d+ (.*)", symbols)
    assert ("GLOBAL", "HIDDEN", "nnpool_plan_create") in defined
    for binding, visibility, name in defined:
        if binding == "GLOBAL":
            assert "nnpool" in name
        # Linked into a user's shared library, it adds nothing of its own to the exports.
        assert visibility == "HIDDEN" or not name.startswith(("nnpool", "hwy")), name


def test_a_missing_prerequisite_is_named_with_its_command(run, project, tmp_path):
    for package, command in {"OpenMP": "libomp-dev", "GTest": "libgtest-dev"}.items():
        options = ["-DNNPOOL_TESTS=ON", f"-DCMAKE_DISABLE_FIND_PACKAGE_{package}=ON"]
        output = run("cmake", "-S", project, "-B", tmp_path / package, *options, succeeds=False)
        assert f"sudo apt-get install {command}" in output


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
