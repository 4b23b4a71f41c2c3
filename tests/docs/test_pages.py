"""Every example in the docs is compiled or run, or is an excerpt of a file that is."""

import doctest
import itertools
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from pages import BLOCKS, PAGES, ROOT, anchors_of, links_of

SCRIPTS = {"python", "pycon", "console"}
PROGRAMS = {"c", "cpp"}
NOT_CODE = {"text", "csv", "json", "mermaid"}

EXCERPTS = [block for block in BLOCKS if "from" in block.notes]
EXAMPLES = [block for block in BLOCKS if "from" not in block.notes]

COMPILERS = {"c": ["cc", "-std=c99"], "cpp": ["c++", "-std=c++17"]}
GIVEN = {
    "c": ["#include <nnpool/c_api.h>", "#include <assert.h>"],
    "cpp": ["#include <nnpool/nnpool.h>", "#include <cassert>", "#include <vector>"],
}


def run(*command, status=0, **options):
    result = subprocess.run(command, capture_output=True, text=True, timeout=300, **options)
    assert result.returncode == status, f"{command}\n{result.stdout}{result.stderr}"
    return result.stdout


def grouped(blocks, key):
    return [list(group) for _, group in itertools.groupby(sorted(blocks, key=key), key)]


def scripts():
    """Each page's scripts without those that need a framework, and again with them."""
    for blocks in grouped([b for b in EXAMPLES if b.language in SCRIPTS], lambda b: b.page):
        plain = [block for block in blocks if "needs" not in block.notes]
        if plain:
            yield pytest.param(plain, id=str(plain[0]))
        if plain != blocks:
            yield pytest.param(blocks, id=f"{blocks[0]}-all", marks=pytest.mark.runtimes)


def run_console(block):
    commands = re.findall(r"^\$ ((?:.*\\\n)*.*)", block.code, re.MULTILINE)
    assert commands, f"{block} has no line that starts with '$ '"
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    for command in commands:
        status = int(block.notes.get("exits", 0))
        run("bash", "-o", "pipefail", "-c", command, status=status, env=os.environ | {"PATH": path})


@pytest.mark.parametrize("blocks", list(scripts()))
def test_scripts_run_in_order(blocks, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    for block in blocks:
        if block.language == "console":
            run_console(block)
        elif block.language == "python":
            exec(compile("\n" * block.line + block.code, block.page, "exec"), names)
        else:
            session = doctest.DocTestParser().get_doctest(
                block.code, names, str(block), str(block.page), block.line
            )
            runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS)
            result = runner.run(session, clear_globs=False)
            assert (result.failed, result.attempted > 0) == (0, True), str(block)
            names |= session.globs


def programs():
    """A block with a main() is a program. The rest of a page's blocks are the body of one."""
    blocks = [block for block in EXAMPLES if block.language in PROGRAMS]
    whole = [block for block in blocks if "int main(" in block.code]
    for block in whole:
        yield pytest.param(block.language, block.code, id=str(block))
    for parts in grouped([b for b in blocks if b not in whole], lambda b: (b.page, b.language)):
        language = parts[0].language
        lines = [line for part in parts for line in part.code.splitlines()]
        includes = [line for line in lines if line.startswith("#include")]
        body = [line for line in lines if line not in includes]
        code = "\n".join([*GIVEN[language], *includes, "int main(void) {", *body, "}\n"])
        yield pytest.param(language, code, id=str(parts[0]))


@pytest.mark.parametrize(("language", "code"), list(programs()))
def test_programs_build_and_run(language, code, tmp_path):
    source = tmp_path / f"example.{language}"
    source.write_text(code)
    build = ROOT / "build/release"
    libraries = ["-Wl,--start-group", *build.rglob("libnnpool*.a"), "-Wl,--end-group"]
    includes = [f"-I{folder}" for folder in (ROOT / "include", *ROOT.glob("dropin/*/include"))]
    run(
        *COMPILERS[language],
        "-Wall",
        "-Werror",
        "-Wno-unused",
        *includes,
        "-c",
        source,
        cwd=tmp_path,
    )
    run("c++", "example.o", *libraries, "-fopenmp", "-ldl", "-o", "example", cwd=tmp_path)
    run(tmp_path / "example", cwd=tmp_path)


@pytest.mark.parametrize("block", EXCERPTS, ids=str)
def test_excerpts_are_in_their_files(block):
    def stripped(text):
        return "\n".join(line.strip() for line in text.strip().splitlines())

    assert stripped(block.code) in stripped((ROOT / block.notes["from"]).read_text())


def test_no_example_escapes():
    tested = {*SCRIPTS, *PROGRAMS, *NOT_CODE, "sh"}
    assert [f"{b} ({b.language})" for b in EXAMPLES if b.language not in tested] == []


def test_make_targets_exist():
    makefiles = "\n".join(path.read_text() for path in [ROOT / "Makefile", *ROOT.glob("mk/*.mk")])
    targets = " ".join(re.findall(r"^([a-z][a-z0-9 -]*):(?!=)", makefiles, re.MULTILINE)).split()
    named = {
        (page.name, target)
        for page in PAGES
        for words in re.findall(r"(?:^|`)make((?: [a-z][a-z0-9-]*)+)", page.read_text(), re.M)
        for target in words.split()
    }
    assert named
    assert {(page, target) for page, target in named if target not in targets} == set()


def test_links_lead_to_files_and_headings():
    def exists(page, link):
        path, _, fragment = link.partition("#")
        target = page.parent / path if path else page
        return target.exists() and (not fragment or fragment in anchors_of(target))

    links = [(page, link) for page in PAGES for link in links_of(page) if ":" not in link]
    assert links
    assert [(page.name, link) for page, link in links if not exists(page, link)] == []
