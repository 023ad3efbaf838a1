"""The memref ops that have a body."""

from __future__ import annotations

from barrierc.dialects.common.region_branch import YIELDS_RESULTS, declare_yield
from barrierc.dialects.memref import memref
from barrierc.dialects.memref.access import INDEXED, NUMBER
from barrierc.dialects.memref.syntax import GRAMMAR
from barrierc.dialects.memref.types import INDICES, element_type
from barrierc.ir.constraints import ANY_TYPE, memref_of, variadic
from barrierc.ir.declaration import (
    ANY_REGION,
    ONE_BLOCK,
    PURE,
    READS,
    RECURSIVE,
    TERMINATOR,
    UNSPECULATABLE,
    WRITES,
)
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.interfaces import updates
from barrierc.ir.terms import Attribute, Type
from barrierc.ir.traits import NO_REGION_ARGUMENTS, HasParent, SingleBlock
from barrierc.ir.tree import Operation, Region
from barrierc.syntax.printer import Printer
from barrierc.syntax.reader import Reader, Use

Entries = dict[str, Attribute] | None

SCOPE_RETURN = declare_yield(memref, "alloca_scope.return", "memref.alloca_scope")

memref.op(
    "alloca_scope",
    "Run a body, and then free what it allocated on the stack.",
    results={"results": variadic(ANY_TYPE)},
    regions={"bodyRegion": ONE_BLOCK},
    traits=[SingleBlock(SCOPE_RETURN.name), NO_REGION_ARGUMENTS, YIELDS_RESULTS],
    effects=RECURSIVE | UNSPECULATABLE,
    rule="alloca_scope",
)

GENERIC_ATOMIC_RMW = memref.op(
    "generic_atomic_rmw",
    "Replace an element atomically by what the body computes from it.",
    operands={"memref": memref_of(NUMBER), "indices": INDICES},
    results={"result": NUMBER},
    regions={"atomic_body": ANY_REGION},
    traits=[
        element_type("result", "result type matches element type of memref"),
        SingleBlock("memref.atomic_yield"),
        INDEXED,
        updates("memref indices"),
    ],
    effects=READS | WRITES,
    rule="generic_atomic_rmw",
)

ATOMIC_YIELD = memref.op(
    "atomic_yield",
    "Give the element's new value.",
    operands={"result": ANY_TYPE},
    traits=[TERMINATOR, HasParent(GENERIC_ATOMIC_RMW.name)],
    effects=PURE,
    format="$result attr-dict `:` type($result)",
)


@GRAMMAR.action
def alloca_scope(reader: Reader, types: list[Type] | None, body: Region, entries: Entries) -> None:
    reader.draft.types["results"] = types or []
    reader.ensure_terminator(body, SCOPE_RETURN.name)
    reader.draft.update(entries)


@GRAMMAR.printer("alloca_scope")
def print_alloca_scope(p: Printer, op: Operation) -> str:
    results = f" -> ({p.types_of(op.results)})" if op.results else ""
    return f" {results} {p.region(op.regions[0], terminator=bool(op.results))}{p.dictionary(op)}"


@GRAMMAR.action
def generic_atomic_rmw(
    reader: Reader,
    memory: Use,
    indices: list[Use] | None,
    type: Type,
    body: Region,
    entries: Entries,
) -> None:
    reader.draft.bind("memref", [memory], [type])
    reader.draft.bind("indices", indices or [])
    reader.draft.update(entries)


@GRAMMAR.printer("generic_atomic_rmw")
def print_generic_atomic_rmw(p: Printer, op: Operation) -> str:
    memory, *indices = op.operands
    access = f"{memory.name}[{p.values(indices)}] : {p.text(memory.type)}"
    return f" {access} {p.region(op.regions[0])}{p.dictionary(op)}"


@GENERIC_ATOMIC_RMW.op_verifier
def verify_generic_atomic_rmw(op: Operation) -> None:
    body = op.regions[0]
    if not body.blocks or len(body.entry.arguments) != 1:
        raise Invalid("expected single number of entry block arguments")
    if body.entry.arguments[0].type is not op.result.type:
        raise Invalid("expected block argument of the same type result type")
    for inner in body.walk():
        if inner.definition.effects & ~(RECURSIVE | UNSPECULATABLE):
            message = f"body of '{op.name}' should contain only operations with no side effects"
            raise inner.locate(Invalid(message, bare=True))


@ATOMIC_YIELD.op_verifier
def verify_atomic_yield(op: Operation) -> None:
    parent = op.parent()
    assert parent is not None
    given, wanted = op.operands[0].type, parent.result.type
    if given is not wanted:
        raise Invalid(f"types mismatch between yield op: '{given}' and its parent: '{wanted}'")
