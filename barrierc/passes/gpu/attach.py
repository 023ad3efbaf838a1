"""What the passes that give GPU modules a target have in common."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping

from barrierc.ir.builtin.attributes import UNIT, array_attr, dictionary_attr, string_attr
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.symbols import symbol_name
from barrierc.ir.terms import Attribute
from barrierc.ir.tree import Operation
from barrierc.passes.options import Option, Options

MODULE_PATTERN = Option("module", "", "Only modules whose name matches this regular expression.")


def target_options(triple: str, chip: str) -> tuple[Option, ...]:
    return (
        MODULE_PATTERN,
        Option("triple", triple, "The target triple."),
        Option("chip", chip, "The chip."),
        Option("features", "", "LLVM's target features."),
        Option("O", 2, "The optimization level."),
        Option("l", (), "Bitcode libraries to link."),
    )


def attach(
    root: Operation,
    options: Options,
    make: Callable[..., Attribute],
    flags: Mapping[str, Attribute | bool],
    **fields: object,
) -> None:
    """Add the target that `make` builds to the modules directly inside `root`."""
    entries = {name: UNIT if flag is True else flag for name, flag in flags.items() if flag}
    libraries = [string_attr(each) for each in options["l"]]
    fields.update({name: options[name] for name in ("triple", "chip", "features")})
    try:
        target = make(
            level=options["O"],
            flags=dictionary_attr(entries) if entries else None,
            link=array_attr(libraries) if libraries else None,
            **fields,
        )
    except Invalid as fault:
        raise root.locate(fault) from None
    add_target(root, options["module"], target)


def add_target(root: Operation, pattern: str, target: Attribute) -> None:
    try:
        wanted = re.compile(pattern)
    except re.error as error:
        raise root.locate(Invalid(f"bad regular expression: {error}", bare=True)) from None
    for op in [op for region in root.regions for op in region.ops()]:
        if op.name == "gpu.module" and wanted.search(symbol_name(op) or ""):
            targets = op.get("targets") or ()
            if targets[-1:] != (target,):
                op.set_attribute("targets", [*targets, target])
