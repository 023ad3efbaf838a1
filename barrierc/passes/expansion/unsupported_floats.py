"""Does the arithmetic of some float types in a wider one.

%0 = arith.addf %a, %a : bf16      =>   %0 = arith.extf %a : bf16 to f32
                                        %1 = arith.addf %0, %0 : f32
                                        %2 = arith.truncf %1 : f32 to bf16
"""

from __future__ import annotations

from barrierc.ir.builder import Builder
from barrierc.ir.builtin.locations import UNKNOWN
from barrierc.ir.builtin.shaped import element_of, shaped_like
from barrierc.ir.builtin.types import FloatType, scalar_named
from barrierc.ir.declaration import OpDef
from barrierc.ir.diagnostics import DiagnosticError, Invalid
from barrierc.ir.queries import signatures_in
from barrierc.ir.terms import Type
from barrierc.ir.tree import Operation, Value
from barrierc.passes.options import Option, Options
from barrierc.rewrite.conversion.driver import ConversionRewriter, Target, TypeConverter, convert
from barrierc.rewrite.patterns import Decline, Patterns
from barrierc.semantics.operations import Combines, Computes

OPTIONS = (
    Option("source-types", (), "The float types that the target cannot compute in"),
    Option("target-type", "f32", "The float type to compute in instead"),
)

CONTRACT = ("contract",)  # lets a later fold drop the rounding between two ops
ON_BITS = ("bitcast", "flush", "fpcast", "select")  # these depend on the format, or on none


class _Widening(TypeConverter):
    def __init__(self, sources: list[FloatType], target: FloatType) -> None:
        super().__init__()
        self.sources = sources
        self.target = target

    def lower(self, type: Type) -> Type:
        return shaped_like(type, self.target) if element_of(type) in self.sources else type

    def materialize(
        self, b: Builder, inputs: list[Value], types: list[Type], original: Type
    ) -> list[Value]:
        return [b.value("arith.extf", inputs[0], result=types[0], fastmath=CONTRACT)]


def _refusal(message: str) -> DiagnosticError:
    return Invalid(message, bare=True).at(UNKNOWN, "")


def _float_named(name: str, role: str) -> FloatType:
    type = scalar_named(name)
    if not isinstance(type, FloatType):
        raise _refusal(f"could not map {role} type '{name}' to a known floating-point type")
    return type


def _is_arithmetic(definition: OpDef) -> bool:
    computes = definition.find(Computes)
    if definition.dialect not in ("arith", "vector"):
        return False
    return computes.operation not in ON_BITS if computes else definition.find(Combines) is not None


def run(root: Operation, options: Options) -> None:
    wide = _float_named(options["target-type"], "target")
    sources = [_float_named(name, "source") for name in options["source-types"]]
    if wide in sources:
        raise _refusal("target type cannot be an unsupported source type")
    types, rules, target = _Widening(sources, wide), Patterns(), Target()
    target.allow("arith")  # which has the conversions
    for definition in {each.definition for each in signatures_in(root)}:
        if _is_arithmetic(definition):
            rules.on(definition.name)(widen)
            target.allow_if(definition.name, types.has_legal_types)
        else:
            target.allow(definition.name)
    convert(root, rules, target, types)


def widen(op: Operation, b: ConversionRewriter) -> Value:
    if (parent := op.parent()) is not None and parent.name == "vector.mask":
        raise Decline("it is masked; run --lower-vector-mask first")
    type = b.types.convert(op.result.type)
    groups = [b.group(name) for name in op.definition.operands]
    result = b.value(op.name, *groups, result=type, extra=op.attributes())
    if type is op.result.type:
        return result
    rounding = op.attribute("roundingmode")
    return b.value(
        "arith.truncf", result, result=op.result.type, fastmath=CONTRACT, roundingmode=rounding
    )
