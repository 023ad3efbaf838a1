"""How a table is laid out as plain data."""

from __future__ import annotations

from barrierc.hints import Any, Final

# Entry states by rule name, rows and productions. `build` makes them and `driver` runs them.
# A run meets few of a table's rows and productions, so each is marshalled by itself.
TableData = tuple[dict[str, int], list[Any], list[Any]]

ERROR: Final = -1
ACCEPT: Final = -2

# What becomes of a production's symbol, or of an absent `[option]`, among its children.
KEEP: Final = 0
SPLICE: Final = 1
NOTHING: Final = 2
DROP: Final = 3
