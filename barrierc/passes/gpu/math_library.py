"""Turns math ops into calls of a device library, one element at a time.

%r = math.sin %x : f16    =>    %0 = llvm.fpext %x : f16 to f32
                                %1 = llvm.call @__nv_sinf(%0)
                                %r = llvm.fptrunc %1 : f32 to f16
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping

from barrierc.dialects.llvm.types import VOID, function, pointer
from barrierc.ir.builtin.shaped import VectorType
from barrierc.ir.builtin.types import BF16, F16, F32, I1, I32, I64, bit_width
from barrierc.ir.terms import Type
from barrierc.ir.tree import Operation, Value
from barrierc.passes.gpu.lowering import declare
from barrierc.passes.lowering.to_llvm.descriptors import constant, poison
from barrierc.passes.lowering.to_llvm.elementwise import by_rows, lower_to, require_llvm_floats
from barrierc.passes.lowering.to_llvm.symbols import call, symbols_of
from barrierc.rewrite.conversion.driver import ConversionRewriter
from barrierc.rewrite.limits import unrolled
from barrierc.rewrite.naming import top_level
from barrierc.rewrite.patterns import Decline, Patterns, Rule


class Routine:
    """A library's function for each type, and perhaps a `fast`, approximate one for f32."""

    def __init__(self, names: Mapping[Type, str], fast: str = "") -> None:
        self.names = names
        self.fast = fast

    def choose(self, op: Operation, type: Type) -> tuple[str, Type]:
        """The function for elements of this type, and the type that it works on."""
        if type is BF16 or (type is F16 and F16 not in self.names):
            type = F32
        if type not in self.names:
            raise Decline(f"the device library has no such function of '{type}'")
        is_fast = self.fast and type is F32 and "afn" in op.get("fastmath")
        return self.fast if is_fast else self.names[type], type


def library_patterns(
    routines: Mapping[str, Routine], benefit: int = 1, skipped: Collection[str] = ()
) -> Patterns:
    patterns = Patterns()
    for name, routine in routines.items():
        if name not in skipped:
            lower: Callable[..., object] = lower_sincos if name == "math.sincos" else lower_to_call
            patterns.add(name, Rule(lower, benefit, True, (routine,)))
    return patterns


def _call(
    op: Operation, b: ConversionRewriter, name: str, arguments: list[Value], result: Type
) -> Operation:
    """A new declaration goes just ahead of the first function that needs it."""
    module, holder = top_level(op)
    is_new = name not in symbols_of(b, module)
    callee = declare(b, op, name, function(result, [each.type for each in arguments]))
    if is_new:
        b.move(callee, module.regions[0].entry, holder)
    return call(b, callee, arguments)


def _as_float(b: ConversionRewriter, value: Value, type: Type) -> Value:
    if value.type is type:
        return value
    grows = bit_width(value.type) < bit_width(type)
    return b.value("llvm.fpext" if grows else "llvm.fptrunc", value, result=type)


def _as_exponent(b: ConversionRewriter, value: Value) -> Value:
    if bit_width(value.type) > 32:
        raise Decline("the device library takes an integer exponent of at most 32 bits")
    return value if value.type is I32 else b.value("llvm.sext", value, result=I32)


def scalarize(op: Operation, b: ConversionRewriter) -> Value:
    """The same op on each lane, for other rules to take up."""
    if not isinstance(op.result.type, VectorType) or op.result.type.is_scalable():
        raise Decline("only a vector of fixed length can be taken apart")
    unrolled(op.result.type.element_count())

    def on_row(type: Type, rows: list[Value]) -> Value:
        assert isinstance(type, VectorType)
        result = poison(b, type)
        for lane in range(type.element_count()):
            position = constant(b, lane, I64)
            values = [b.value("llvm.extractelement", row, position) for row in rows]
            element = b.value(op.name, *values, result=type.element, extra=op.attributes())
            result = b.value("llvm.insertelement", result, element, position)
        return result

    require_llvm_floats(op, b)
    return by_rows(b, b.types.convert(op.result.type), b.operands, on_row)


def lower_to_call(op: Operation, b: ConversionRewriter, routine: Routine) -> Value:
    if isinstance(op.result.type, VectorType):
        return scalarize(op, b)
    require_llvm_floats(op, b)
    own, result = b.operands[0].type, b.types.convert(op.result.type)
    name, type = routine.choose(op, own)
    arguments = [
        _as_float(b, each, type) if each.type is own else _as_exponent(b, each)
        for each in b.operands
    ]
    if result is not I1:
        return _as_float(b, _call(op, b, name, arguments, type).result, result)
    truth = _call(op, b, name, arguments, I32).result
    return b.value("llvm.icmp", truth, constant(b, 0, I32), predicate="ne")


def lower_sincos(op: Operation, b: ConversionRewriter, routine: Routine) -> list[Value]:
    """The library gives both results through pointers."""
    angle, (_, holder) = b.operands[0], top_level(op)
    name, type = routine.choose(op, angle.type)
    with b.excursion():
        if holder.regions and holder.regions[0].blocks:  # so that a loop does not grow the stack
            b.place_at_start(holder.regions[0].entry)
        one = constant(b, 1, I32)
        slots = [b.value("llvm.alloca", one, result=pointer(), elem_type=type) for _ in op.results]
    _call(op, b, name, [_as_float(b, angle, type), *slots], VOID)
    results = [b.value("llvm.load", slot, result=type) for slot in slots]
    return [_as_float(b, each, angle.type) for each in results]


# For `standalone`: ops that neither convert-math-to-llvm nor the library takes in every type.
LEFTOVERS = Patterns()
FLOAT_CLASSES = {"math.isinf": 0x204, "math.isnormal": 0x108}  # LLVM's masks, for both signs


@LEFTOVERS.on(*FLOAT_CLASSES)
def test_class(op: Operation, b: ConversionRewriter) -> Value:
    require_llvm_floats(op, b)
    return lower_to(op, b, "llvm.intr.is.fpclass", bit=FLOAT_CLASSES[op.name])


@LEFTOVERS.on("math.clampf", benefit=0, converts=False)
def clamp_by_extremes(op: Operation, b: ConversionRewriter) -> Value:
    value, lowest, highest = op.operands
    return b.value("arith.maximumf", b.value("arith.minimumf", value, highest), lowest)


@LEFTOVERS.on("math.sincos", benefit=2, converts=False)
def split_sincos(op: Operation, b: ConversionRewriter) -> list[Value]:
    flags = op.get("fastmath")
    return [b.value(name, op.operands[0], fastmath=flags) for name in ("math.sin", "math.cos")]
