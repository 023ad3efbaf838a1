"""The chunks of our own lit tests, as input for tests that range over all dialects."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import barrierc

ROOT = Path(__file__).parents[2]


class Chunk(NamedTuple):
    name: str
    text: str


@cache
def chunks():
    paths = sorted((ROOT / "tests" / "lit").rglob("*.mlir"))
    return [
        Chunk(f"{path.relative_to(ROOT)} part {number}", text)
        for path in paths
        for number, text in enumerate(path.read_text(errors="surrogateescape").split("// -----"), 1)
    ]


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
