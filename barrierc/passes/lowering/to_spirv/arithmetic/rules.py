"""The rule for every op that says what it computes."""

from __future__ import annotations

from barrierc.dialects.spirv.types import is_vector
from barrierc.hints import Any
from barrierc.ir.builtin.shaped import element_of, lane_count, shaped_like
from barrierc.ir.builtin.types import I1, FloatType
from barrierc.ir.dialect import Dialect
from barrierc.ir.tree import Operation, Value
from barrierc.passes.lowering.to_spirv.arithmetic import casts, floats, integers
from barrierc.passes.lowering.to_spirv.arithmetic.formulas import Formula, is_boolean
from barrierc.rewrite.conversion.driver import ConversionRewriter
from barrierc.rewrite.patterns import Decline, Patterns
from barrierc.semantics.operations import OPERATIONS, operation_of, ops_computing

_RECIPES = integers.RECIPES | floats.RECIPES | casts.RECIPES
_READS_CONSTANTS = ("pow",)


def apply(f: Formula, *operands: Value) -> Any:
    """The result or results of the formula's operation."""
    if is_boolean(operands[0].type) and f.operation in integers.ON_BOOLEANS:
        return integers.on_booleans(f, *operands)
    recipe = _RECIPES.get(f.operation)
    if recipe is None and not f.instruction(f.operation):
        recipe = floats.SUBSTITUTES.get(f.operation)
    return recipe(f, *operands) if recipe else f.compute(f.operation, *operands, result=f.type)


def require_floats(op: Operation, b: ConversionRewriter) -> None:
    """A float that is held in an integer can only be moved."""
    for type in op.signature.operand_types + op.signature.result_types:
        element = element_of(type)
        if isinstance(element, FloatType) and not isinstance(b.types.convert(element), FloatType):
            raise Decline(f"the spirv.target_env has no arithmetic on '{element}'")


def lower_computation(op: Operation, b: ConversionRewriter) -> Any:
    f = Formula(b, op, operation_of(op))
    if f.operation == "select":
        return _select(f, *b.operands)
    f.require_numbers()
    if f.operation != "bitcast":
        require_floats(op, b)
    rounds = "roundingmode" in op.signature.properties and f.operation != "fpcast"
    if rounds and op.get("roundingmode") != "to_nearest_even":
        raise Decline("in SPIR-V only a conversion has a rounding mode")
    return apply(f, *b.operands)


def _select(f: Formula, condition: Value, *choices: Value) -> Value:
    """One condition chooses between whole vectors only since SPIR-V 1.4."""
    if condition.type is I1 and is_vector(f.type) and f.environment.minor < 4:
        lanes, mask = [condition] * lane_count(f.type), shaped_like(f.type, I1)
        condition = f.b.value("spirv.CompositeConstruct", lanes, result=mask)
    return f("Select", condition, *choices)


def computations(dialect: Dialect) -> Patterns:
    patterns = Patterns()
    for name, operation in ops_computing(dialect, OPERATIONS).items():
        patterns.on(name, uniform=operation not in _READS_CONSTANTS)(lower_computation)
    return patterns
