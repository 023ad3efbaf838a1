"""The global variables that an entry point must list."""

from __future__ import annotations

from collections.abc import Mapping

from barrierc.ir.tree import Operation

_LISTS_ALL = 4  # from version 1.4 on; before, only inputs and outputs


def is_listed(variable: Operation, minor: int) -> bool:
    return minor >= _LISTS_ALL or variable.get("type").storage_class in ("Input", "Output")


def interface_of(function: Operation, symbols: Mapping[str, Operation], minor: int) -> list[str]:
    """The names of those that the function uses, itself or through its callees."""
    functions, seen = [function], {function}
    used: dict[str, None] = {}
    for each in functions:
        for op in each.walk():
            if op.name == "spirv.mlir.addressof":
                used[op.get("variable")] = None
            elif op.name == "spirv.FunctionCall" and symbols[op.get("callee")] not in seen:
                functions.append(symbols[op.get("callee")])
                seen.add(functions[-1])
    return [name for name in used if is_listed(symbols[name], minor)]
