"""Checks that includes point down only: front ends, then conventions and back ends, then core."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
INCLUDE = re.compile(r'^\s*#\s*include\s*["<]([^">]+)[">]', re.MULTILINE)

BACK_ENDS = {"reference", "cpu", "mcu", "opencl"}
LOWER = {"core", "conventions", *BACK_ENDS}

# The folders of src/ that each part may include, besides itself and the public headers.
ALLOWED = {
    "include": set(),
    "src/core": set(),
    "src/conventions": {"core"},
    **{f"src/{back_end}": {"core"} for back_end in BACK_ENDS},
    "src/api": LOWER,
    "src/portability": LOWER,
    "dropin": LOWER,
    "python": {*LOWER, "portability"},
}


def part_of(path: Path) -> str:
    parts = path.relative_to(ROOT).parts
    return "/".join(parts[:2]) if parts[0] == "src" else parts[0]


def violations(source: Path) -> Iterator[str]:
    part = part_of(source)
    for name in INCLUDE.findall(source.read_text(encoding="utf-8")):
        for folder in (source.parent, ROOT / "src", ROOT / "tests", ROOT):
            if (folder / name).is_file():
                target = part_of((folder / name).resolve())
                if target not in {part, "include", *(f"src/{lower}" for lower in ALLOWED[part])}:
                    yield f"{source.relative_to(ROOT)}: {part} may not include {name}"
                break


def main() -> None:
    found = [
        violation
        for top in ("include", "src", "dropin", "python")
        for source in sorted((ROOT / top).rglob("*"))
        if source.suffix in {".h", ".c", ".cc", ".cl"}
        for violation in violations(source)
    ]
    sys.exit("\n".join(found) or None)


if __name__ == "__main__":
    main()
