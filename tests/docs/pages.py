"""Reads the code blocks and links of the Markdown pages.

A comment on the line before a fence changes how its block is tested:

    <!-- from: path -->     it is an excerpt of that file, which other tests build or run
    <!-- needs: torch -->   it needs a framework that only `make test-all` installs
    <!-- exits: 2 -->       its commands end with this status

A comment whose first line is `<!-- setup` holds Python that runs unseen, to make input files.
"""

import itertools
import re
import textwrap
from dataclasses import dataclass, field
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).resolve().parents[2]
PAGES = [*ROOT.glob("*.md"), *(ROOT / "docs").rglob("*.md"), *(ROOT / "bench").rglob("*.md")]


@dataclass
class Block:
    page: Path
    line: int
    language: str
    code: str
    notes: dict[str, str] = field(default_factory=dict)

    def __str__(self):
        return f"{self.page.relative_to(ROOT)}:{self.line}"


def tokens_of(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def blocks_of(page):
    notes = {}
    for token in tokens_of(page):
        if token.type == "html_block":
            notes |= dict(re.findall(r"<!-- (from|needs|exits): (.+?) -->", token.content))
            if setup := re.match(r"\s*<!-- setup\n(.*?)-->", token.content, re.DOTALL):
                yield Block(page, token.map[0] + 1, "python", textwrap.dedent(setup[1]), notes)
                notes = {}
            continue
        if token.type == "fence":
            yield Block(page, token.map[0] + 1, token.info, token.content, notes)
        notes = {}


def links_of(page):
    for token in tokens_of(page):
        for child in token.children or ():
            if target := child.attrs.get("href") or child.attrs.get("src"):
                yield target


def anchors_of(page):
    """The fragment that links to each heading, as GitHub spells it."""
    for opening, title in itertools.pairwise(tokens_of(page)):
        if opening.type == "heading_open":
            yield re.sub(r"[^\w -]", "", title.content.lower()).replace(" ", "-")


BLOCKS = [block for page in sorted(PAGES) for block in blocks_of(page)]
