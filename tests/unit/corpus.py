"""The chunks of our own lit tests, as input for tests that range over all dialects."""

import re
from collections import Counter, defaultdict
from functools import cache
from pathlib import Path
from typing import NamedTuple

import barrierc

ROOT = Path(__file__).parents[2]


class Chunk(NamedTuple):
    name: str
    text: str
    run_lines: str


@cache
def chunks(suffix="mlir"):
    found = []
    for path in sorted((ROOT / "tests" / "lit").rglob(f"*.{suffix}")):
        whole = path.read_text(errors="surrogateescape")
        run_lines = "\n".join(line for line in whole.split("\n") if "RUN:" in line)
        for number, text in enumerate(whole.split("// -----"), 1):
            found.append(Chunk(f"{path.relative_to(ROOT)} part {number}", text, run_lines))
    return found


@cache
def llvmir_chunks():
    """Without their comments, which are most of their text."""
    return [each._replace(text=re.sub(r"(?m)^ *;.*\n?", "", each.text)) for each in chunks("ll")]


def parse(text):
    with barrierc.Collector():
        return barrierc.parse(text, allow_unregistered=True)


@cache
def valid_chunks():
    found = []
    for chunk in chunks():
        try:
            parse(chunk.text)
        except barrierc.DiagnosticError:
            continue
        found.append(chunk)
    return found


def wrong_use_lists(root):
    """The values and blocks whose use list, where it is built, disagrees with the tree."""
    ops, found, defined = root.walk(), defaultdict(Counter), []
    for op in ops:
        for used in [*op.operands, *op.successors]:
            found[used][op] += 1
        blocks = [block for region in op.regions for block in region.blocks]
        defined += [*op.results, *blocks, *[each for block in blocks for each in block.arguments]]
    return [each for each in defined if each.uses is not None and each.use_counts() != found[each]]
