"""Counts the ops of each name, in upstream's layout. It changes nothing."""

from __future__ import annotations

import json
from collections import Counter

from barrierc.ir.tree import Operation
from barrierc.passes.options import Option, Options

OPTIONS = (Option("json", False, "Give a JSON object in place of a table"),)

_MARGIN = 2


def describe(root: Operation, options: Options) -> str:
    counts = dict(sorted(Counter(op.name for op in root.walk()).items()))
    if options["json"]:
        return json.dumps(counts, indent=_MARGIN, separators=(",", " : ")) + "\n"
    parts = {name: _split(name) for name in counts}
    left, right = (max(len(each[side]) for each in parts.values()) for side in (0, 1))
    lines = ["Operations encountered:", "-----------------------"]
    for name, (dialect, rest) in parts.items():
        prefix = f"{dialect}." if dialect else ""
        lines.append(f"{prefix:>{_MARGIN + left + 1}}{rest:<{right}} , {counts[name]}")
    return "\n".join(lines) + "\n"


def _split(name: str) -> tuple[str, str]:
    dialect, _, rest = name.partition(".")
    return (dialect, rest) if rest else ("", dialect)
