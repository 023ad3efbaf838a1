"""Turns math ops into calls of C's math library, lane by lane and in f32 at least.

%0 = math.erf %x : f32      =>   func.func private @erff(f32) -> f32
                                 %0 = call @erff(%x) : (f32) -> f32
"""

from __future__ import annotations

from itertools import product

from barrierc.dialects.math import OF_A_FLOAT
from barrierc.ir.builder import Builder
from barrierc.ir.builtin.attributes import UNIT
from barrierc.ir.builtin.shaped import VectorType
from barrierc.ir.builtin.types import BF16, F16, F32, F64, function_type
from barrierc.ir.symbols import SymbolTables, nearest_table
from barrierc.ir.terms import Type
from barrierc.ir.tree import Operation, Value
from barrierc.passes.expansion.formulas import Formula
from barrierc.passes.options import Options
from barrierc.rewrite.conversion.driver import Target, convert
from barrierc.rewrite.limits import unrolled
from barrierc.rewrite.patterns import Decline, Patterns, Rewriter

FUNCTIONS = {f"math.{name}": name for name in (*OF_A_FLOAT, "atan2", "fma")}
FUNCTIONS |= {"math.absf": "fabs", "math.powf": "pow"}
SUFFIXES: dict[Type, str] = {F32: "f", F64: ""}

RULES = Patterns()


def run(root: Operation, options: Options) -> None:
    target = Target(legal=["arith", "builtin", "func", "vector"], illegal=["math"])
    convert(root, RULES.given(SymbolTables()), target)


@RULES.on(*FUNCTIONS, converts=False)
def call_library(op: Operation, b: Rewriter, symbols: SymbolTables) -> Value:
    type = op.result.type
    if op.attribute("roundingmode") is not None and op.is_used():
        raise Decline("the library's functions take no rounding mode")
    if isinstance(type, VectorType):
        return _lane_by_lane(op, b, type)
    if type in (F16, BF16):
        wide = [b.value("arith.extf", each, result=F32) for each in op.operands]
        return b.value("arith.truncf", b.value(op.name, *wide), result=type)
    if type not in SUFFIXES:
        raise Decline(f"the library has no function of '{type}'")
    name = FUNCTIONS[op.name] + SUFFIXES[type]
    _declare(op, name, symbols)
    return b.value("func.call", op.operands, result=type, callee=name)


def _lane_by_lane(op: Operation, b: Rewriter, type: VectorType) -> Value:
    if type.is_scalable():
        raise Decline("the lanes of a scalable vector cannot be listed")
    unrolled(type.element_count())
    result = Formula(b, type).real(0)
    for position in product(*map(range, type.shape)):
        lanes = [
            b.value("vector.extract", each, result=type.element, static_position=position)
            for each in op.operands
        ]
        lane = b.value(op.name, *lanes)
        result = b.value("vector.insert", lane, result, static_position=position)
    return result


def _declare(op: Operation, name: str, symbols: SymbolTables) -> None:
    table = nearest_table(op)
    if table is None:
        raise Decline("there is no module in which to declare the function")
    type = function_type(op.signature.operand_types, op.signature.result_types)
    known = symbols.of(table).get(name)
    if known is None:
        b = Builder()
        b.place_at_start(table.regions[0].entry)
        symbols.of(table)[name] = b.create(
            "func.func",
            sym_name=name,
            function_type=type,
            sym_visibility="private",
            extra={"llvm.readnone": UNIT},
        )
    elif known.name != "func.func" or known.get("function_type") is not type:
        raise Decline(f"the module has another '{name}'")
