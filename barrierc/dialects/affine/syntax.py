"""The grammar of the affine dialect, and how its ops spell a map with its operands."""

from __future__ import annotations

from collections.abc import Sequence

from barrierc.dialects.common.grammar import COMMON
from barrierc.dialects.memref import syntax as memref
from barrierc.dialects.scf import syntax as scf
from barrierc.hints import Any
from barrierc.ir.builtin.affine import AffineMap, IntegerSet
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.terms import Attribute
from barrierc.ir.tree import Operation, Value
from barrierc.syntax.builtin import affine
from barrierc.syntax.kinds import OfClass
from barrierc.syntax.lalr.grammar import Grammar
from barrierc.syntax.lexer import HASH_KEY
from barrierc.syntax.printer import Printer
from barrierc.syntax.reader import Reader, Use

GRAMMAR = Grammar(
    "affine_ops",
    notations={"MAP_OR_SET": OfClass(Attribute, "affine_map", "affine_set", HASH_KEY)},
    uses=[affine.GRAMMAR, scf.GRAMMAR, memref.GRAMMAR, COMMON],
    wrong={"for_head to": "expected 'to' between bounds"},
)
GRAMMAR.action(scf.with_body)
GRAMMAR.printer("hints")(memref.print_prefetch_hints)

# Parts of formats.
APPLIED_MAP = "custom<applied_map>($map, $mapOperands)"
SUBSCRIPTED = "$memref `` custom<access>($map, $indices)"
HINTS = "custom<hints>($isWrite, $localityHint, $isDataCache)"


class AffineValueMap:
    """A map or set with the values for its dimensions and symbols."""

    def __init__(self, subject: Attribute, dims: Sequence[Use], symbols: Sequence[Use]) -> None:
        self.subject = subject
        self.dims = dims
        self.symbols = symbols
        self.uses = [*dims, *symbols]

    def check(self, cls: type[AffineMap | IntegerSet]) -> Any:
        """The subject, which must be of this class and have as many inputs as there are values."""
        subject = self.subject
        if not isinstance(subject, cls):
            raise Invalid("invalid kind of attribute specified")
        map = subject.constraints if isinstance(subject, IntegerSet) else subject
        noun = "affine map" if map is subject else "integer set"
        for kind, count, uses in (
            ("dim", map.dim_count, self.dims),
            ("symbol", map.symbol_count, self.symbols),
        ):
            if count != len(uses):
                raise Invalid(f"{kind} operand count and {noun} {kind} count must match")
        return subject


@GRAMMAR.action
def application(
    reader: Reader, subject: Attribute, dims: list[Use], symbols: list[Use] | None
) -> AffineValueMap:
    return AffineValueMap(subject, dims, symbols or [])


def application_text(
    p: Printer, subject: Attribute, dim_count: int, values: Sequence[Value]
) -> str:
    dims, symbols = values[:dim_count], values[dim_count:]
    return f"{p.text(subject)}({p.values(dims)})" + (f"[{p.values(symbols)}]" if symbols else "")


@GRAMMAR.action
def applied_map(reader: Reader, applied: AffineValueMap) -> tuple[Attribute, list[Use]]:
    """Only affine.apply insists here on the right split between dimensions and symbols."""
    map = applied.subject
    if not isinstance(map, AffineMap):
        raise Invalid("invalid kind of attribute specified")
    is_apply = reader.draft.definition.name == "affine.apply"
    if is_apply and (len(applied.dims), len(applied.symbols)) != (map.dim_count, map.symbol_count):
        raise Invalid("dimension or symbol index mismatch")
    return map, applied.uses


@GRAMMAR.printer("applied_map")
def print_applied_map(p: Printer, op: Operation, map: AffineMap, values: list[Value]) -> str:
    return application_text(p, map, map.dim_count, values)


@GRAMMAR.printer("access")
def print_subscripts(p: Printer, op: Operation, map: AffineMap, values: list[Value]) -> str:
    return f"[{', '.join(affine.value_texts(map, values))}]"
