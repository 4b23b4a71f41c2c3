"""Usage: tidy_database.py BUILD_FOLDER... > compile_commands.json

Merges compile databases for clang-tidy. It keeps the project's own sources, each once: the vector
code is listed for every instruction set, and nanobind's sources are not ours to lint. It fails if a
source is in no database, because that would go unlinted.
"""

import json
import subprocess
import sys
from pathlib import Path

# `make lint-peers` reads these.
PEERS = Path("bench/cpu/peers").resolve()


def main() -> None:
    tracked = subprocess.check_output(["git", "ls-files"], text=True).splitlines()
    ours = {Path(name).resolve() for name in tracked}
    entries = {
        entry["file"]: entry
        for folder in sys.argv[1:]
        for entry in json.loads(Path(folder, "compile_commands.json").read_text())
        if Path(entry["file"]).resolve() in ours
    }
    sources = {path for path in ours if path.suffix in {".c", ".cc"} and path.parent != PEERS}
    if unseen := sources - {Path(name).resolve() for name in entries}:
        sys.exit("\n".join(f"{path} is in no build of TIDY_BUILDS" for path in sorted(unseen)))
    for entry in entries.values():
        # Clang does not take these options of GCC's.
        entry["command"] = entry["command"].replace(" -fno-tree-pre -fno-align-jumps", "")
    json.dump(list(entries.values()), sys.stdout)


if __name__ == "__main__":
    main()
