"""Builds formulas of SPIR-V instructions, which it finds by what they compute.

An integer that the target lacks is held in the low bits of an i32. Its other bits may be anything,
so whatever reads them must first extend it.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache

from barrierc.dialects.spirv import arithmetic, casts, extended, spirv
from barrierc.dialects.spirv.types import is_scalar, is_vector
from barrierc.hints import Any, TypeVar
from barrierc.ir.builtin.shaped import element_of, lane_width, shaped_like
from barrierc.ir.builtin.types import I1, I32, IntegerType
from barrierc.ir.terms import Type
from barrierc.ir.tree import Operation, Value
from barrierc.passes.lowering.to_spirv.converter import types_of
from barrierc.rewrite.constants import filled, lane_format
from barrierc.rewrite.conversion.driver import ConversionRewriter
from barrierc.rewrite.patterns import Decline
from barrierc.semantics.operations import Computes

F = TypeVar("F", bound=Callable[..., Any])

_TOPICS = (arithmetic, casts, extended)  # which declare the instructions
_EXTENDED_SETS = {"GL.": "Shader", "CL.": "Kernel"}
# These have other operands than their operation, or leave NaNs or ties to the device.
_INEXACT = ("VectorTimesScalar", "GL.FMax", "GL.FMin", "GL.NClamp", "GL.Round")


@cache
def _instructions() -> dict[str, str]:
    """By the operation or predicate, after the family's prefix: `add`, `GL.smax`, `Logicaleq`."""
    table = {}
    for full_name, definition in spirv.ops.items():
        name, trait = full_name.removeprefix("spirv."), definition.find(Computes)
        if trait is not None and name not in _INEXACT:
            family = next((p for p in (*_EXTENDED_SETS, "Logical") if name.startswith(p)), "")
            kind = "f" if trait.operation == "fcmp" else ""  # `ult` is a predicate of both
            table[family + kind + (trait.predicate or trait.operation)] = name
    return table


class Recipes(dict[str, Callable[..., Any]]):
    """By operation, functions of a `Formula` and the converted operands."""

    def of(self, *operations: str) -> Callable[[F], F]:
        def register(function: F) -> F:
            self.update(dict.fromkeys(operations, function))
            return function

        return register


def is_boolean(type: Type) -> bool:
    return element_of(type) is I1


class Formula:
    """The instructions for one `operation` of `op`. Calling it makes one: `f("IAdd", x, y)`.

    `type` is the converted result type, and `source` the unconverted type of the first operand.
    """

    def __init__(self, b: ConversionRewriter, op: Operation, operation: str = "") -> None:
        self.b = b
        self.op = op
        self.operation = operation
        self.environment = types_of(b).environment
        types = op.signature.operand_types + op.signature.result_types
        self.type = b.types.convert(op.results[0].type if op.results else types[0])
        self.source = types[0]

    def require_numbers(self) -> None:
        for type in (self.type, *(each.type for each in self.b.operands)):
            if not (is_scalar(type) or is_vector(type)):
                raise Decline(f"SPIR-V has no arithmetic on '{type}'")

    def has_flag(self, flag: str) -> bool:
        """Of fast math."""
        return "fastmath" in self.op.definition.attributes and flag in self.op.get("fastmath")

    def __call__(self, name: str, *operands: Value, **attributes: Any) -> Value:
        return self.b.value(f"spirv.{name}", *operands, **attributes)

    def instruction(self, operation: str) -> str:
        """The core's or else that of an extended set which the target has; empty if none."""
        sets = [
            prefix for prefix, needs in _EXTENDED_SETS.items() if self.environment.allows(needs)
        ]
        found = (_instructions().get(prefix + operation) for prefix in ("", *sets))
        return next(filter(None, found), "")

    def compute(self, operation: str, *operands: Value, **attributes: Any) -> Value:
        """By one instruction."""
        name = self.instruction(operation)
        if not name:
            raise Decline(f"the spirv.target_env has no instruction for '{operation}'")
        return self(name, *operands, **attributes)

    def compare(self, predicate: str, left: Value, right: Value) -> Value:
        family = "Logical" if is_boolean(left.type) else ""
        return self(_instructions()[family + predicate], left, right)

    def compare_floats(self, predicate: str, left: Value, right: Value) -> Value:
        return self(_instructions()[f"f{predicate}"], left, right)

    def constant(self, number: int, type: Type | None = None) -> Value:
        """An integer or a float's bits in every lane; by default, of the formula's own type."""
        type = type or self.type
        return self("Constant", result=type, value=filled(type, number))

    def constants(self, *numbers: int) -> list[Value]:
        return [self.constant(number) for number in numbers]

    def real(self, number: float, type: Type | None = None) -> Value:
        type = type or self.type
        return self.constant(lane_format(type).encode(number), type)

    def spare_bits(self, original: Type) -> int:
        """How many more bits hold an integer than it has."""
        element = element_of(original)
        if not isinstance(element, IntegerType):
            return 0
        return lane_width(self.b.types.convert(element)) - element.width

    def extend(self, value: Value, signed: bool, original: Type | None = None) -> Value:
        """The same number in all the bits that hold it. A boolean becomes an i32."""
        if is_boolean(value.type):
            return self.from_boolean(value, -1 if signed else 1, shaped_like(value.type, I32))
        spare = self.spare_bits(original or self.source)
        if not spare:
            return value
        if not signed:
            ones = (1 << lane_width(value.type) - spare) - 1
            return self("BitwiseAnd", value, self.constant(ones, value.type))
        shift = self.constant(spare, value.type)
        return self("ShiftRightArithmetic", self("ShiftLeftLogical", value, shift), shift)

    def from_boolean(self, value: Value, true: int, type: Type) -> Value:
        """`true` or else zero. Users' CHECK lines expect the lesser constant first."""
        made = {number: self.constant(number, type) for number in sorted((0, true))}
        return self("Select", value, made[true], made[0])

    def lowest_bit(self, value: Value) -> Value:
        one = self.constant(1, value.type)
        return self("IEqual", self("BitwiseAnd", value, one), one)
