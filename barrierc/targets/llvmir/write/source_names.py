"""Calls a function's values and blocks as the input did. In LLVM IR they share one scope."""

from __future__ import annotations

from collections.abc import Sequence

from barrierc.ir.tree import Block, Region, Value
from barrierc.targets.llvmir.spelling import name_text

_LONGEST = 1000  # LLVM refuses local names of over 1,024 bytes; this leaves room for a suffix


def parameter_names(region: Region) -> list[str]:
    """The first of the `slot_names`, which do not depend on the rest."""
    return _distinct([_wanted(each) for each in region.entry.arguments], {}, first_number=0)


def slot_names(region: Region, count: int) -> list[str]:
    """What to write for `%0`, `%1` and so on, in a body that has just been written with those."""
    slots = {f"%{number}": "" for number in range(count)}
    for block in region.blocks:
        results = [result for op in block.ops() for result in op.results]
        named: list[Value | Block] = [block, *block.arguments, *results]
        for each in named:
            if slots.get(each.name) == "":  # not a constant, nor an earlier value that it folded to
                slots[each.name] = _wanted(each)
    taken: dict[str, int] = {}
    parameters = [_wanted(each) for each in region.entry.arguments]
    rest = list(slots.values())[len(parameters) :]
    return _distinct(parameters, taken, 0) + _distinct(rest, taken, parameters.count(""))


def _wanted(named: Value | Block) -> str:
    """Empty for a number, since LLVM IR's must count up in order."""
    if named.source_name.partition("#")[0].isdigit():
        return ""
    data = named.source_name.replace("#", ".").encode("utf-8", "surrogateescape")
    return data[:_LONGEST].decode("utf-8", "surrogateescape")


def _distinct(wanted: Sequence[str], taken: dict[str, int], first_number: int) -> list[str]:
    """Repeats become `sum.1`, `sum.2`. `taken` has each name's last suffix, and learns the new."""
    reserved, number = set(wanted), first_number
    names: list[str] = []
    for stem in wanted:
        if not stem:
            names.append(f"%{number}")
            number += 1
            continue
        name = stem
        while name in taken or (name != stem and name in reserved):
            taken[stem] += 1
            name = f"{stem}.{taken[stem]}"
        taken[name] = 0
        names.append("%" + name_text(name))
    return names
