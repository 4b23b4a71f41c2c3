"""The `nnpool` command.

Each module of commands has `add_commands(commands)`, which adds its parsers and gives each a
`handler`. A handler returns the exit status, and raises ValueError for bad input.
"""

import argparse
import signal
import sys
from collections.abc import Sequence

from .. import __version__
from . import info, portability, run
from .text import printable

BAD_INPUT = 2


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="nnpool", description="Exact, fast neural-network pooling."
    )
    parser.add_argument("--version", action="version", version=f"nnpool {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for module in (run, portability, info):
        module.add_commands(commands)
    arguments = parser.parse_args(argv)
    try:
        status: int = arguments.handler(arguments)
        sys.stdout.flush()
    except BrokenPipeError:
        sys.stdout = None
        return 128 + signal.SIGPIPE
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except (ValueError, OSError, MemoryError) as error:
        cause = "out of memory" if isinstance(error, MemoryError) else printable(str(error))
        print(f"nnpool {arguments.command}: error: {cause}", file=sys.stderr)
        return BAD_INPUT
    return status
