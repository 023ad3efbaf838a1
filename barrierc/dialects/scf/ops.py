"""Sequential loops and conditionals."""

from __future__ import annotations

from barrierc.dialects.common.loops import LOOP, Counters
from barrierc.dialects.common.region_branch import (
    YIELDS_RESULTS,
    RegionBranch,
    RegionEdge,
    Steering,
    declare_yield,
)
from barrierc.dialects.scf import scf
from barrierc.dialects.scf.counted_loops import COUNTED_LOOP, constant_trip_count, steered_by
from barrierc.dialects.scf.syntax import (
    GRAMMAR,
    Assignments,
    Carried,
    Entries,
    assignments_text,
    body_text,
    branches_text,
    carried_text,
    carry,
    name_arguments,
)
from barrierc.ir.builtin.types import I1, INDEX, FunctionType
from barrierc.ir.constraints import ANY_TYPE, SIGNLESS_OR_INDEX, variadic
from barrierc.ir.declaration import (
    ANY_REGION,
    AT_MOST_ONE_BLOCK,
    ONE_BLOCK,
    PURE,
    RECURSIVE,
    TERMINATOR,
    UNSPECULATABLE,
    RegionConstraint,
)
from barrierc.ir.diagnostics import Invalid, note
from barrierc.ir.terms import Type
from barrierc.ir.traits import (
    NO_REGION_ARGUMENTS,
    HasParent,
    SameType,
    SingleBlock,
    constant_integer,
)
from barrierc.ir.tree import Operation, Region
from barrierc.syntax import kinds
from barrierc.syntax.printer import Printer
from barrierc.syntax.reader import Reader, Use

VALUES = variadic(ANY_TYPE)
RESULTS = {"results": VALUES}
BLOCKS = RegionConstraint(ONE_BLOCK.summary, 1, 1, variadic=True)
STAYS_IN_PLACE = RECURSIVE | UNSPECULATABLE
CARRIED_MISMATCH = "mismatch in number of loop-carried values and defined values"

YIELD = declare_yield(
    scf, "yield", "scf.execute_region", "scf.for", "scf.if", "scf.index_switch", "scf.while"
)
ENDS_WITH_YIELD = SingleBlock(YIELD.name)

FOR = scf.op(
    "for",
    "Run the body for each step from a lower bound up to an upper one, carrying values along.",
    operands={
        **dict.fromkeys(("lowerBound", "upperBound", "step"), SIGNLESS_OR_INDEX),
        "initArgs": VALUES,
    },
    attributes={"unsignedCmp": kinds.UNIT},
    results=RESULTS,
    regions={"region": ONE_BLOCK},
    traits=[
        ENDS_WITH_YIELD,
        SameType("lowerBound", "upperBound", "step"),
        LOOP,
        COUNTED_LOOP,
        steered_by(lambda op: trip_count(op)),
        Counters(lambda op: [(op.operands[0], op.operands[1])]),
    ],
    effects=STAYS_IN_PLACE,
    rule="for_op",
)

Targets = list[Region | Operation] | None


def _arm(op: Operation, source: Operation, condition: int | None) -> Targets:
    return None if condition is None else [op.regions[0 if condition else 1]]


def _after_test(op: Operation, source: Operation, condition: int | None) -> Targets:
    return None if condition is None else [op.regions[1] if condition else op]


def _case(op: Operation, source: Operation, index: int | None) -> Targets:
    if index is None:
        return None
    cases = op.get("cases")
    return [op.regions[cases.index(index) + 1 if index in cases else 0]]


IF = scf.op(
    "if",
    "Run one of two regions, by a condition.",
    operands={"condition": I1},
    results=RESULTS,
    regions={"thenRegion": ONE_BLOCK, "elseRegion": AT_MOST_ONE_BLOCK},
    traits=[ENDS_WITH_YIELD, NO_REGION_ARGUMENTS, YIELDS_RESULTS, Steering(_arm, "condition")],
    effects=RECURSIVE,
    rule="if_op",
)

CONDITION = scf.op(
    "condition",
    "Go on to a while loop's body, or leave the loop, with these values.",
    operands={"condition": I1, "args": VALUES},
    traits=[TERMINATOR, HasParent("scf.while")],
    effects=PURE,
    format="`(` $condition `)` attr-dict ($args^ `:` type($args))?",
)


def _while_edges(op: Operation) -> list[RegionEdge]:
    test, body = (region.entry for region in op.regions)
    return [
        RegionEdge(op, 0, test),
        RegionEdge(test.terminator(), 1, op),
        RegionEdge(test.terminator(), 1, body),
        RegionEdge(body.terminator(), 0, test),
    ]


WHILE = scf.op(
    "while",
    "Run two regions in turn, for as long as the first says to go on.",
    operands={"inits": VALUES},
    results=RESULTS,
    regions={"before": ONE_BLOCK, "after": ONE_BLOCK},
    traits=[SingleBlock(), LOOP, RegionBranch(_while_edges), Steering(_after_test, "condition")],
    effects=STAYS_IN_PLACE,
    rule="while_op",
)

EXECUTE_REGION = scf.op(
    "execute_region",
    "Run a region, which may have many blocks, once.",
    attributes={"no_inline": kinds.UNIT},
    results=RESULTS,
    regions={"region": ANY_REGION},
    traits=[YIELDS_RESULTS],
    effects=STAYS_IN_PLACE,
    rule="execute_region",
)

INDEX_SWITCH = scf.op(
    "index_switch",
    "Run the region for the case that an index equals, or else the default one.",
    operands={"arg": INDEX},
    attributes={"cases": kinds.DENSE_I64},
    results=RESULTS,
    regions={"defaultRegion": ONE_BLOCK, "caseRegions": BLOCKS},
    traits=[ENDS_WITH_YIELD, YIELDS_RESULTS, Steering(_case, "arg")],
    effects=STAYS_IN_PLACE,
    rule="index_switch",
)


# scf.for


@GRAMMAR.action
def for_head(
    reader: Reader,
    unsigned: str | None,
    counter: Use,
    lower: Use,
    upper: Use,
    step: Use,
    carried: Carried | None,
    type: Type | None,
) -> None:
    reader.draft.set("unsignedCmp", bool(unsigned))
    for name, use in (("lowerBound", lower), ("upperBound", upper), ("step", step)):
        reader.draft.bind(name, [use], [type or INDEX])
    name_arguments(reader, [counter], [type or INDEX])
    try:
        carry(reader, "initArgs", carried, CARRIED_MISMATCH)
    except Invalid as fault:
        raise fault.at(reader.draft.location, reader.op_prefix) from None


@GRAMMAR.printer("for_op")
def print_for(p: Printer, op: Operation) -> str:
    counter = op.regions[0].entry.arguments[0]
    lower, upper, step = op.operands[:3]
    return (
        (" unsigned " if op.get("unsignedCmp") else " ")
        + f"{counter.name} = {lower.name} to {upper.name} step {step.name}"
        + carried_text(p, op, "iter_args", "initArgs")
        + (" " if counter.type is INDEX else f"  : {p.text(counter.type)} ")
        + body_text(p, op, op.regions[0])
        + p.dictionary(op, ["unsignedCmp"])
    )


@FOR.op_verifier
def verify_for(op: Operation) -> None:
    if not op.regions[0].entry.arguments:
        raise Invalid(
            "expected body to have at least 1 argument(s) for the induction variable, but got 0"
        )
    if len(op.group("initArgs")) != len(op.results):
        raise Invalid(CARRIED_MISMATCH)


@FOR.region_verifier
def verify_counter(op: Operation) -> None:
    if op.regions[0].entry.arguments[0].type is not op.operands[0].type:
        raise Invalid("expected induction variable to be same type as bounds and step")


@FOR.effects_finder
def effects_of_for(op: Operation) -> int:
    """Only with a step of 1 is the loop sure to end."""
    return RECURSIVE if constant_integer(op.value("step")) == 1 else STAYS_IN_PLACE


def trip_count(op: Operation) -> int | None:
    """How often an scf.for runs, if that is known."""
    lower, upper, step = op.operands[:3]
    return constant_trip_count(lower, upper, step, op.get("unsignedCmp"))


# scf.if


@GRAMMAR.action
def if_op(reader: Reader, condition: Use, types: list[Type] | None, branches: None) -> None:
    reader.draft.bind("condition", [condition])
    reader.draft.types["results"] = types or []


@GRAMMAR.printer("if_op")
def print_if(p: Printer, op: Operation) -> str:
    results = f" -> ({p.types_of(op.results)})" if op.results else ""
    return f" {op.operands[0].name}{results} {branches_text(p, op)}{p.dictionary(op)}"


@IF.op_verifier
def verify_if(op: Operation) -> None:
    if op.results and not op.regions[1].blocks:
        raise Invalid("must have an else block if defining values")


# scf.while


@GRAMMAR.action
def while_head(reader: Reader, assignments: Assignments | None, type: Type) -> None:
    if not isinstance(type, FunctionType):
        raise Invalid("invalid kind of type specified")
    counts = f"expected {len(assignments or ())} got {len(type.inputs)}"
    mismatch = f"expected as many input types as operands ({counts})"
    carry(reader, "inits", (assignments or [], list(type.inputs)), mismatch)
    reader.draft.types["results"] = list(type.results)


@GRAMMAR.action
def while_op(reader: Reader, head: None, test: Region, body: Region, entries: Entries) -> None:
    reader.draft.update(entries)


@GRAMMAR.printer("while_op")
def print_while(p: Printer, op: Operation) -> str:
    test, body = op.regions
    carried = " " + assignments_text(test.entry.arguments, op.operands) if op.operands else ""
    type = p.function_type(op.signature.operand_types, op.signature.result_types)
    regions = f"{p.region(test, arguments=False)} do {p.region(body)}"
    return f"{carried} : {type} {regions}{p.dictionary(op, keyword=True)}"


@WHILE.op_verifier
def verify_while(op: Operation) -> None:
    ends = [region.entry.last for region in op.regions]
    for name, end, wanted in zip(op.definition.regions, ends, (CONDITION, YIELD), strict=True):
        if end is None:
            raise Invalid("expects a non-empty block")
        if end.definition is not wanted:
            raise Invalid(
                f"expects the '{name}' region to terminate with '{wanted.name}'",
                notes=[note(end.location, "terminator here")],
            )


# scf.execute_region


@GRAMMAR.action
def execute_region(
    reader: Reader, types: list[Type] | None, no_inline: str | None, body: Region, entries: Entries
) -> None:
    reader.draft.types["results"] = types or []
    reader.draft.set("no_inline", bool(no_inline))
    reader.draft.update(entries)


@GRAMMAR.printer("execute_region")
def print_execute_region(p: Printer, op: Operation) -> str:
    head = p.arrow(op.signature.result_types) + (" no_inline" if op.get("no_inline") else "")
    return f"{head} {p.region(op.regions[0])}{p.dictionary(op, ['no_inline'])}"


@EXECUTE_REGION.op_verifier
def verify_execute_region(op: Operation) -> None:
    if not op.regions[0].blocks:
        raise Invalid("region needs to have at least one block")
    if op.regions[0].entry.arguments:
        raise Invalid("region cannot have any arguments")


# scf.index_switch


@GRAMMAR.action
def index_switch(
    reader: Reader,
    index: Use,
    entries: Entries,
    types: list[Type] | None,
    cases: list[tuple[int, Region]],
    default: Region,
) -> None:
    draft = reader.draft
    draft.bind("arg", [index])
    draft.types["results"] = types or []
    draft.set("cases", [number for number, _ in cases])
    draft.update(entries)
    draft.regions = [default, *[region for _, region in cases]]
    reader.ensure_terminator(default, YIELD.name)


@GRAMMAR.printer("index_switch")
def print_index_switch(p: Printer, op: Operation) -> str:
    default, *regions = op.regions
    text = f" {op.operands[0].name}{p.dictionary(op, ['cases'])} "
    if op.results:
        text += f"-> {p.types_of(op.results)} "
    for number, region in zip(op.get("cases"), regions, strict=True):
        text += f"{p.newline()}case {number} {p.region(region)}"
    has_end = bool(op.results or default.entry.terminator().signature.discardable)
    return f"{text}{p.newline()}default {p.region(default, arguments=False, terminator=has_end)}"


@INDEX_SWITCH.op_verifier
def verify_index_switch(op: Operation) -> None:
    cases = op.get("cases")
    if len(cases) != len(op.regions) - 1:
        raise Invalid(f"has {len(op.regions) - 1} case regions but {len(cases)} case values")
    seen: set[int] = set()
    for number in cases:
        if number in seen:
            raise Invalid(f"has duplicate case value: {number}")
        seen.add(number)
    for index, region in enumerate(op.regions):
        _verify_case(op, region, f"case region #{index - 1}" if index else "default region")


def _verify_case(op: Operation, region: Region, name: str) -> None:
    end = region.entry.terminator()
    if region.entry.arguments:
        raise Invalid(f"{name} should have no arguments")
    if end.definition is not YIELD:
        raise Invalid(f"expected region to end with scf.yield, but got {end.name}")
    if len(end.operands) != len(op.results):
        raise Invalid(
            f"expected each region to return {len(op.results)} values, but {name} returns "
            f"{len(end.operands)}",
            notes=[note(end.location, "see yield operation here")],
        )
    for index, (result, operand) in enumerate(zip(op.results, end.operands, strict=True)):
        if result.type is not operand.type:
            raise Invalid(
                f"expected result #{index} of each region to be '{result.type}'",
                notes=[note(end.location, f"{name} returns '{operand.type}' here")],
            )
