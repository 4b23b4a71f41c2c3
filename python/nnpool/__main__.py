"""`python -m nnpool`: the same as the `nnpool` command."""

import sys

from .cli import main

sys.exit(main())
