"""Lowers functions and calls. Those with several results stay, as SPIR-V has none such.

func.func @f(%i: index) -> index    =>    spirv.func @f(%i: i32) -> i32 "None"
"""

from __future__ import annotations

from collections.abc import Mapping

from barrierc.dialects.spirv.memory import is_imported
from barrierc.hints import Any
from barrierc.ir.builtin.types import FunctionType, function_type
from barrierc.ir.tree import Operation, Value
from barrierc.passes.lowering.to_spirv.converter import EMULATIONS, lower, types_of
from barrierc.rewrite.conversion.driver import ConversionRewriter
from barrierc.rewrite.patterns import Decline, Patterns

OPTIONS = EMULATIONS
PATTERNS = Patterns()


def run(op: Operation, options: Mapping[str, Any]) -> None:
    lower(op, PATTERNS, options)


def _check_results(count: int) -> None:
    if count > 1:
        raise Decline("a SPIR-V function has one result at most")


def convert_function(op: Operation, b: ConversionRewriter) -> Operation:
    """Make the `spirv.func` for a function of any dialect, and move the body into it."""
    old: FunctionType = op.get("function_type")
    _check_results(len(old.results))
    for result in b.types.convert_all(old.results) if op.regions[0].blocks else ():
        if missing := types_of(b).environment.lacks_for_type(result):
            raise Decline(f"returning '{result}' needs {missing}, which the spirv.target_env lacks")
    made = b.create(
        "spirv.func",
        extra=op.attributes(),
        function_type=function_type(*map(b.types.convert_all, (old.inputs, old.results))),
        function_control=frozenset(),
    )
    parent = op.parent()
    is_in_spirv = parent is not None and parent.name == "spirv.module"
    if is_in_spirv and not op.regions[0].blocks and not is_imported(made):
        raise Decline("a SPIR-V module takes a function with no body only if it has Import linkage")
    b.move_blocks(op.regions[0], made.regions[0])
    b.convert_region(made.regions[0])
    return made


PATTERNS.on("func.func")(convert_function)


@PATTERNS.on("func.return")
def lower_return(op: Operation, b: ConversionRewriter) -> Operation:
    _check_results(len(b.operands))
    return b.create("spirv.ReturnValue", *b.operands) if b.operands else b.create("spirv.Return")


@PATTERNS.on("func.call")
def lower_call(op: Operation, b: ConversionRewriter) -> list[Value]:
    _check_results(len(op.results))
    results = b.types.convert_all(op.signature.result_types)
    call = b.create("spirv.FunctionCall", b.operands, results=results, extra=op.attributes())
    return call.results
