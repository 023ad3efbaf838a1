"""Loops whose iterations may run in any order."""

from __future__ import annotations

from functools import cache

from barrierc.dialects.common.grammar import indices_text
from barrierc.dialects.common.loops import LOOP, Counters
from barrierc.dialects.common.mixed import Mixed, known, merge
from barrierc.dialects.memref.types import INDICES
from barrierc.dialects.scf import scf
from barrierc.dialects.scf.ops import BLOCKS, RESULTS, STAYS_IN_PLACE, VALUES
from barrierc.dialects.scf.syntax import (
    GRAMMAR,
    Carried,
    Entries,
    body_text,
    carried_text,
    carry,
    name_counters,
    with_body,
)
from barrierc.ir.builtin.shaped import DYNAMIC
from barrierc.ir.builtin.types import INDEX
from barrierc.ir.constraints import ANY_TYPE, tensor_of, variadic
from barrierc.ir.declaration import (
    GRAPH_REGIONS,
    NO_TERMINATOR,
    ONE_BLOCK,
    PURE,
    RECURSIVE,
    TERMINATOR,
    AttrConstraint,
)
from barrierc.ir.diagnostics import Invalid, note
from barrierc.ir.signature import Signature
from barrierc.ir.terms import Attribute, Type
from barrierc.ir.traits import HasParent, SingleBlock, constant_integer
from barrierc.ir.tree import Operation, Region
from barrierc.syntax import kinds
from barrierc.syntax.printer import Printer
from barrierc.syntax.reader import Reader, Use

BOUNDS = ("lowerBound", "upperBound", "step")
FORALL_BOUNDS = ("LowerBound", "UpperBound", "Step")
FORALL_FIELDS = [(f"static{name}", f"dynamic{name}") for name in FORALL_BOUNDS]
DEVICE_MAPPING: AttrConstraint[Attribute] = AttrConstraint(
    "a dialect's attribute", lambda attribute: str(attribute).startswith("#")
)

IndexList = tuple[list[Use], list[int]]

PARALLEL = scf.op(
    "parallel",
    "Run the body for each point of a grid, and reduce what it gives.",
    operands={**dict.fromkeys(BOUNDS, INDICES), "initVals": VALUES},
    results=RESULTS,
    regions={"region": ONE_BLOCK},
    traits=[
        SingleBlock("scf.reduce"),
        LOOP,
        Counters(lambda op: list(zip(*map(op.group, BOUNDS[:2]), strict=True))),
    ],
    effects=STAYS_IN_PLACE,
    rule="parallel",
)

REDUCE = scf.op(
    "reduce",
    "End an iteration. Each region combines one operand with those of other iterations.",
    operands={"operands": VALUES},
    regions={"reductions": BLOCKS},
    traits=[TERMINATOR, HasParent(PARALLEL.name)],
    effects=RECURSIVE,
    format="(`(` $operands^ `:` type($operands) `)`)? $reductions attr-dict",
)

REDUCE_RETURN = scf.op(
    "reduce.return",
    "Give the combination of two values.",
    operands={"result": ANY_TYPE},
    traits=[TERMINATOR, HasParent(REDUCE.name)],
    effects=PURE,
    format="$result attr-dict `:` type($result)",
)

FORALL = scf.op(
    "forall",
    "Run the body once for each point of a grid of threads.",
    operands={
        **{f"dynamic{name}": INDICES for name in FORALL_BOUNDS},
        "outputs": variadic(tensor_of(ANY_TYPE)),
    },
    attributes={
        **{f"static{name}": kinds.DENSE_I64 for name in FORALL_BOUNDS},
        "mapping": kinds.array_kind(DEVICE_MAPPING, "Device Mapping array attribute").optional(),
    },
    results=RESULTS,
    regions={"region": ONE_BLOCK},
    traits=[
        SingleBlock("scf.forall.in_parallel"),
        LOOP,
        Counters(lambda op: list(zip(*forall_bounds(op)[:2], strict=True))),
    ],
    effects=STAYS_IN_PLACE,
    rule="forall",
)

IN_PARALLEL = scf.op(
    "forall.in_parallel",
    "End a thread of a forall.",
    regions={"region": ONE_BLOCK},
    traits=[TERMINATOR, HasParent(FORALL.name), SingleBlock(), NO_TERMINATOR, GRAPH_REGIONS],
    effects=PURE,
    format="$region attr-dict",
)


# scf.parallel


@GRAMMAR.action
def parallel_head(
    reader: Reader,
    counters: list[Use],
    lowers: list[Use],
    uppers: list[Use],
    steps: list[Use],
    inits: list[Use] | None,
    types: list[Type] | None,
) -> None:
    name_counters(reader, counters)
    for name, uses in zip(BOUNDS, (lowers, uppers, steps), strict=True):
        if len(uses) != len(counters):
            raise Invalid(f"expected {len(counters)} operands")
        reader.draft.bind(name, uses)
    reader.draft.bind("initVals", inits or [], types or [])
    reader.draft.types["results"] = types or []


@GRAMMAR.printer("parallel")
def print_parallel(p: Printer, op: Operation) -> str:
    body = op.regions[0]
    lowers, uppers, steps = [p.values(op.group(name)) for name in BOUNDS]
    head = f" ({p.values(body.entry.arguments)}) = ({lowers}) to ({uppers}) step ({steps})"
    if op.results:
        head += f" init ({p.values(op.group('initVals'))}){p.arrow(op.signature.result_types)}"
    return f"{head} {p.region(body, arguments=False)}{p.dictionary(op)}"


@PARALLEL.op_verifier
def verify_parallel(op: Operation) -> None:
    steps, body = op.group("step"), op.regions[0].entry
    if not steps:
        raise Invalid("needs at least one tuple element for lowerBound, upperBound and step")
    if any(number is not None and number <= 0 for number in map(constant_integer, steps)):
        raise Invalid("constant step operand must be positive")
    for name in reversed(BOUNDS):
        if len(body.arguments) != len(op.group(name)):
            raise Invalid(
                f"expects the same number of induction variables: {len(body.arguments)} as bound "
                f"and step values: {len(op.group(name))}"
            )
    if any(argument.type is not INDEX for argument in body.arguments):
        raise Invalid("expects arguments for the induction variable to be of index type")
    end = body.terminator()
    if end.definition is not REDUCE:
        raise Invalid(
            "expects body to terminate with 'scf.reduce'",
            notes=[note(end.location, "terminator here")],
        )
    inits = op.group("initVals")
    for noun, count in (("reductions", len(end.regions)), ("initial values", len(inits))):
        if count != len(op.results):
            raise Invalid(
                f"expects number of results: {len(op.results)} to be the same as number of "
                f"{noun}: {count}"
            )
    if [each.type for each in inits] != op.signature.result_types:
        raise Invalid("expects the initial values to have the types of the results")
    for index, (result, value) in enumerate(zip(op.results, end.operands, strict=False)):
        if result.type is not value.type:
            raise end.error(
                f"expects type of {index}-th reduction operand: '{value.type}' to be the same as "
                f"the {index}-th result type: '{result.type}'"
            )


@REDUCE.op_verifier
def verify_reduce(op: Operation) -> None:
    if len(op.regions) != len(op.operands):
        raise Invalid(
            f"expects number of reduction regions: {len(op.regions)} to be the same as number of "
            f"reduction operands: {len(op.operands)}"
        )


@REDUCE.region_verifier
def verify_reductions(op: Operation) -> None:
    for index, (region, value) in enumerate(zip(op.regions, op.operands, strict=True)):
        if region.entry.argument_types() != [value.type] * 2:
            raise Invalid(
                f"expected two block arguments with type '{value.type}' in the {index}-th "
                "reduction region"
            )
        if region.entry.terminator().definition is not REDUCE_RETURN:
            raise Invalid("reduction bodies must be terminated with an 'scf.reduce.return' op")


@REDUCE_RETURN.op_verifier
def verify_reduce_return(op: Operation) -> None:
    assert op.block is not None
    for argument in op.block.arguments[:1]:
        if argument.type is not op.operands[0].type:
            raise Invalid(f"must have type '{argument.type}' (the type of the reduction inputs)")


# scf.forall


def forall_bounds(op: Operation) -> list[list[Mixed]]:
    """The lower bounds, the upper bounds and the steps."""
    return [merge(op.get(numbers), op.group(values)) for numbers, values in FORALL_FIELDS]


@GRAMMAR.action
def forall_head(
    reader: Reader, counters: list[Use], bounds: list[IndexList], shared: Carried | None
) -> None:
    if len(bounds) == 1:
        bounds = [([], [0] * len(counters)), bounds[0], ([], [1] * len(counters))]
    for (static, dynamic), (uses, numbers) in zip(FORALL_FIELDS, bounds, strict=True):
        reader.draft.bind(dynamic, uses)
        reader.draft.set(static, numbers)
    name_counters(reader, counters)
    carry(reader, "outputs", shared, "mismatch between out operands and types")


@GRAMMAR.action
def forall(reader: Reader, head: None, body: Region, entries: Entries) -> None:
    with_body(reader, head, body, entries)
    end = body.blocks[-1].terminator()
    if end.definition is IN_PARALLEL and end.location is reader.draft.location:
        end.set_regions([Region()])  # it was left out, and so has no region yet
        reader.ensure_terminator(end.regions[0], "")


@GRAMMAR.printer("forall")
def print_forall(p: Printer, op: Operation) -> str:
    counters = op.regions[0].entry.arguments[: len(op.get("staticStep"))]
    lowers, uppers, steps = [
        indices_text(op.group(values), op.get(numbers)) for numbers, values in FORALL_FIELDS
    ]
    starts, _, strides = forall_bounds(op)
    is_normal = set(map(known, starts)) <= {0} and set(map(known, strides)) <= {1}
    bounds = f"in ({uppers})" if is_normal else f"= ({lowers}) to ({uppers}) step ({steps})"
    shared = carried_text(p, op, "shared_outs", "outputs")
    entries = p.dictionary(op, [numbers for numbers, _ in FORALL_FIELDS])
    return f" ({p.values(counters)}) {bounds}{shared} {body_text(p, op, op.regions[0])}{entries}"


@FORALL.op_verifier
def verify_forall(op: Operation) -> None:
    rank, outputs = len(op.get("staticLowerBound")), op.group("outputs")
    arguments = op.regions[0].entry.arguments
    if len(op.results) != len(outputs):
        raise Invalid(f"produces {len(op.results)} results, but has only {len(outputs)} outputs")
    if len(arguments) != rank + len(outputs):
        raise Invalid(f"region expects {rank} arguments")
    for index, counter in enumerate(arguments[:rank]):
        if counter.type is not INDEX:
            raise Invalid(f"expects {index}-th block argument to be an index")
    for index, values in enumerate(zip(outputs, arguments[rank:], op.results, strict=True)):
        if len({each.type for each in values}) > 1:
            raise Invalid(
                f"type mismatch between {index}-th output and corresponding block argument"
            )
    _check_grid(op.signature)


@cache
def _check_grid(op: Signature) -> None:
    """No `verifier`, since upstream reports the faults of the body first."""
    rank = len(op.get("staticLowerBound"))
    mapping = [each for each in op.get("mapping") or () if not str(each).startswith("#gpu.mask")]
    if mapping and len(mapping) != rank:
        raise Invalid("mapping attribute size must match op rank")
    for name, noun in zip(FORALL_BOUNDS, ("lower bound", "upper bound", "step"), strict=True):
        numbers = op.get(f"static{name}")
        if len(numbers) != rank:
            raise Invalid(f"expected {rank} {noun} values, got {len(numbers)}", bare=True)
        if numbers.count(DYNAMIC) != op.count(f"dynamic{name}"):
            raise Invalid(f"expected {numbers.count(DYNAMIC)} dynamic {noun} values", bare=True)


@IN_PARALLEL.op_verifier
def verify_in_parallel(op: Operation) -> None:
    """The ops that belong here write to shared tensors, and no dialect of barrierc has one."""
    loop = op.parent()
    for inner in op.regions[0].ops():
        if inner.definition.registered or loop is None or not loop.results:
            raise Invalid("expected only ParallelCombiningOpInterface ops")
