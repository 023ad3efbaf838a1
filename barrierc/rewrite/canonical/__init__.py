"""Each dialect's folders and canonicalization patterns, in a module named after the dialect.

Such a module attaches folders (`@op_named(...).folder`) and the dialect's constant maker
(`@dialect.materializer`), and has its rules in `PATTERNS`. It loads when a driver first needs it.
"""

from __future__ import annotations

import os
from functools import cache
from importlib import import_module

from barrierc.hints import TYPE_CHECKING

if TYPE_CHECKING:
    from barrierc.rewrite.patterns import Patterns


@cache
def load_dialect(name: str) -> Patterns | None:
    """Attach a dialect's folders, and give its patterns if it has any."""
    if not name.isalpha() or not {name, f"{name}.py"} & set(os.listdir(__path__[0])):
        return None
    patterns: Patterns | None = getattr(import_module(f"{__name__}.{name}"), "PATTERNS", None)
    return patterns
