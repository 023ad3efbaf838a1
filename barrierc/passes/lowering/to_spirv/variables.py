"""Adds the variables that lowered code needs to its function or its module."""

from __future__ import annotations

from barrierc.hints import Any
from barrierc.ir.terms import Type
from barrierc.ir.tree import Operation, Value
from barrierc.passes.lowering.to_spirv.converter import types_of
from barrierc.rewrite.conversion.driver import ConversionRewriter
from barrierc.rewrite.naming import module_of

GLOBAL = "spirv.GlobalVariable"


def globals_of(b: ConversionRewriter, module: Operation) -> dict[str, Operation]:
    known = types_of(b).globals
    if module not in known:
        known[module] = {
            op.get("sym_name"): op for op in module.regions[0].ops() if op.name == GLOBAL
        }
    return known[module]


def add_global(
    b: ConversionRewriter, module: Operation, name: str, type: Type, **fields: Any
) -> Operation:
    """A variable at the top of the module, which is renamed if its name is taken."""
    symbols, variables = types_of(b).symbols, globals_of(b, module)
    name = symbols.free(module, name)
    with b.excursion():
        b.place_at_start(module.regions[0].entry)
        made = b.create(GLOBAL, sym_name=name, type=type, **fields)
    symbols.of(module)[name] = variables[name] = made
    b.on_undo(lambda: (symbols.of(module).pop(name), variables.pop(name)))
    return made


def address_of(b: ConversionRewriter, variable: Operation) -> Value:
    name = variable.get("sym_name")
    return b.value("spirv.mlir.addressof", result=variable.get("type"), variable=name)


def workgroup_variable(b: ConversionRewriter, user: Operation, type: Type) -> Value:
    module = module_of(user)
    name = f"__workgroup_mem__{len(globals_of(b, module))}"
    return address_of(b, add_global(b, module, name, type))


def function_variable(b: ConversionRewriter, function: Operation, type: Type) -> Value:
    """A function's variables come first in it, in the order in which they are asked for."""
    lasts = types_of(b).last_variables
    with b.excursion():
        if function in lasts and lasts[function].block is not None:
            b.place_after(lasts[function])
        else:
            b.place_at_start(function.regions[0].entry)
        lasts[function] = b.create("spirv.Variable", results=[type], storage_class="Function")
    return lasts[function].result
