"""Loops and conditionals whose bounds and conditions are affine."""

from __future__ import annotations

from itertools import accumulate

from barrierc.dialects.affine import affine
from barrierc.dialects.affine.scopes import check_inputs
from barrierc.dialects.affine.speculation import map_effects
from barrierc.dialects.affine.syntax import GRAMMAR, AffineValueMap, application_text
from barrierc.dialects.common.atomics import COMBINERS, combines_floats
from barrierc.dialects.common.loops import LOOP, Counters, Span
from barrierc.dialects.common.region_branch import RegionBranch, RegionEdge, declare_yield, exits
from barrierc.dialects.memref.types import INDICES
from barrierc.dialects.scf.counted_loops import COUNTED_LOOP, steered_by
from barrierc.dialects.scf.syntax import (
    Carried,
    body_text,
    branches_text,
    carried_text,
    carry,
    name_counters,
)
from barrierc.ir.builtin.affine import AffineMap, IntegerSet, affine_map, constant_map
from barrierc.ir.builtin.affine_expressions import AffineExpr, symbol
from barrierc.ir.builtin.attributes import IntegerAttr
from barrierc.ir.builtin.elements import DenseElements, dense_elements
from barrierc.ir.builtin.locations import Location
from barrierc.ir.builtin.shaped import tensor
from barrierc.ir.builtin.types import I32, I64, INDEX, FloatType, IntegerType
from barrierc.ir.constraints import ANY_TYPE, variadic
from barrierc.ir.declaration import ANY_REGION, ONE_BLOCK, RECURSIVE, UNSPECULATABLE, AttrConstraint
from barrierc.ir.diagnostics import Invalid, note
from barrierc.ir.terms import Attribute, Type
from barrierc.ir.traits import NO_REGION_ARGUMENTS, SingleBlock
from barrierc.ir.tree import Operation, Value
from barrierc.syntax import kinds
from barrierc.syntax.builtin.affine import MAP, SET, Inputs, value_texts
from barrierc.syntax.core import number
from barrierc.syntax.notations import Number
from barrierc.syntax.printer import Printer
from barrierc.syntax.reader import Reader, Use

Applied = tuple[AffineMap, list[Value]]  # a map with its operands
Group = tuple[Inputs, tuple[AffineExpr, ...]]  # the expressions of one bound of a parallel loop

SIDES = ("lower", "upper")
COMBINED_BY = {"lower": "max", "upper": "min"}
RESULTS = {"results": variadic(ANY_TYPE)}
ONE_SYMBOL = affine_map(0, 1, [symbol(0)])
GROUP_SIZES = AttrConstraint(
    "32-bit signless integer elements attribute",
    lambda attribute: isinstance(attribute, DenseElements) and attribute.type.element is I32,
    lambda sizes: dense_elements(tensor([len(sizes)], I32), sizes),
    lambda attribute: attribute.expanded(),
)

YIELD = declare_yield(affine, "yield")
ENDS_WITH_YIELD = SingleBlock(YIELD.name)

FOR = affine.op(
    "for",
    "Run the body from the greatest lower bound up to the least upper one, carrying values along.",
    operands={**{f"{side}BoundOperands": INDICES for side in SIDES}, "inits": RESULTS["results"]},
    attributes={**{f"{side}BoundMap": MAP for side in SIDES}, "step": kinds.INDEX},
    results=RESULTS,
    regions={"region": ONE_BLOCK},
    traits=[
        ENDS_WITH_YIELD,
        LOOP,
        COUNTED_LOOP,
        steered_by(lambda op: _trip_count(op)),
        Counters(lambda op: _constant_spans(op)),
    ],
    effects=RECURSIVE | UNSPECULATABLE,
    rule="for_op",
)


def _if_edges(op: Operation) -> list[RegionEdge]:
    skipping = [] if op.regions[1].blocks else [RegionEdge(op, len(op.operands), op)]
    return skipping + exits(op)


IF = affine.op(
    "if",
    "Run one of two regions, by whether a point lies in an integer set.",
    operands={"operands": INDICES},
    attributes={"condition": SET},
    results=RESULTS,
    regions={"thenRegion": ONE_BLOCK, "elseRegion": ANY_REGION},
    traits=[ENDS_WITH_YIELD, NO_REGION_ARGUMENTS, RegionBranch(_if_edges)],
    effects=RECURSIVE,
    rule="if_op",
)

PARALLEL = affine.op(
    "parallel",
    "Run the body for each point of a grid, in any order, and reduce what it gives.",
    operands={"mapOperands": INDICES},
    attributes={
        "reductions": kinds.array_kind(COMBINERS.integer_kind(I64), "Reduction ops"),
        **{f"{side}BoundsMap": MAP for side in SIDES},
        **{f"{side}BoundsGroups": GROUP_SIZES for side in SIDES},
        "steps": kinds.I64_ARRAY,
    },
    results=RESULTS,
    regions={"region": ONE_BLOCK},
    traits=[ENDS_WITH_YIELD, LOOP],
    effects=RECURSIVE,
    rule="parallel",
)


@FOR.effects_finder
def for_effects(op: Operation) -> int:
    lower, upper = [map_effects(*bounds_of(op, side)) for side in SIDES]
    return RECURSIVE | lower | upper if op.get("step") == 1 else FOR.effects


@IF.effects_finder
def if_effects(op: Operation) -> int:
    return RECURSIVE | map_effects(op.get("condition").constraints, op.operands)


@PARALLEL.effects_finder
def parallel_effects(op: Operation) -> int:
    lower, upper = [map_effects(*parallel_map(op, side)) for side in SIDES]
    return RECURSIVE | lower | upper


@YIELD.op_verifier
def verify_yield(op: Operation) -> None:
    parent = op.parent()
    if parent is None or parent.definition not in (FOR, IF, PARALLEL):
        raise Invalid("only terminates affine.if/for/parallel regions")
    if len(parent.results) != len(op.operands):
        raise Invalid("parent of yield must have same number of results as the yield operands")
    if parent.signature.result_types != op.signature.operand_types:
        raise Invalid("types mismatch between yield op and its parent")


def _check_bound(op: Operation, side: str, map: AffineMap, operands: list[Value]) -> None:
    if map.input_count != len(operands):
        raise Invalid(f"expected as many {side} bound operands as the map has inputs")
    check_inputs(op, operands, map.dim_count)


def _no_results(side: str) -> Invalid:
    return Invalid(f"expected {side} bound map to have at least one result")


# affine.for


def bounds_of(op: Operation, side: str) -> Applied:
    return op.get(f"{side}BoundMap"), op.group(f"{side}BoundOperands")


def constant_range(op: Operation) -> range | None:
    """The values of the counter, if both bounds are constant."""
    lower = op.get("lowerBoundMap").single_constant()
    upper = op.get("upperBoundMap").single_constant()
    return None if lower is None or upper is None else range(lower, upper, op.get("step"))


def _trip_count(op: Operation) -> int | None:
    values = constant_range(op)
    return None if values is None else max(0, -((values.start - values.stop) // values.step))


def _constant_spans(op: Operation) -> list[Span]:
    values = constant_range(op)
    return [] if values is None else [(values.start, values.stop)]


@GRAMMAR.action
def value_bound(reader: Reader, use: Use) -> AffineValueMap:
    return AffineValueMap(ONE_SYMBOL, [], [use])


@GRAMMAR.action
def constant_bound(reader: Reader, literal: Number) -> AffineValueMap:
    bound = number(reader, literal, INDEX)
    if not isinstance(bound, IntegerAttr):
        raise Invalid("expected valid affine map representation for loop bounds")
    return AffineValueMap(constant_map(bound.value), [], [])


def _set_bound(reader: Reader, side: str, keyword: str | None, bound: AffineValueMap) -> None:
    map = bound.check(AffineMap)
    if len(map.results) > 1 and keyword is None:
        raise Invalid(
            f"{side} loop bound affine map with multiple results requires "
            f"'{COMBINED_BY[side]}' prefix"
        )
    reader.draft.set(f"{side}BoundMap", map)
    reader.draft.bind(f"{side}BoundOperands", bound.uses)


@GRAMMAR.action
def lower_bound(reader: Reader, keyword: str | None, bound: AffineValueMap) -> None:
    _set_bound(reader, "lower", keyword, bound)


@GRAMMAR.action
def upper_bound(reader: Reader, keyword: str | None, bound: AffineValueMap) -> None:
    _set_bound(reader, "upper", keyword, bound)


@GRAMMAR.action
def step(reader: Reader, stride: Attribute) -> int:
    if not isinstance(stride, IntegerAttr) or stride.value <= 0:
        raise Invalid("expected step to be representable as a positive signed integer")
    return stride.value


@GRAMMAR.action
def for_head(
    reader: Reader,
    located_counter: tuple[Use, Location | None],
    lower: None,
    upper: None,
    step: int | None,
    carried: Carried | None,
) -> None:
    counter, location = located_counter
    for use in [use for side in SIDES for use in reader.draft.operands[f"{side}BoundOperands"]]:
        if use.name == counter.name:
            earlier = note(reader.location(use.offset), "previously referenced here")
            message = f"region entry argument '{use.name}' is already in use"
            raise Invalid(message, bare=True, notes=[earlier])
    reader.draft.set("step", step or 1)
    name_counters(reader, [counter])
    reader.draft.arguments[-1].location = location
    carry(
        reader, "inits", carried, "mismatch between the number of loop-carried values and results"
    )


def _bound_text(p: Printer, op: Operation, side: str) -> str:
    map, operands = bounds_of(op, side)
    if map is ONE_SYMBOL:
        return operands[0].name
    if not operands and map.single_constant() is not None:
        return str(map.single_constant())
    keyword = f"{COMBINED_BY[side]} " if len(map.results) > 1 else ""
    return keyword + application_text(p, map, map.dim_count, operands)


@GRAMMAR.printer("for_op")
def print_for(p: Printer, op: Operation) -> str:
    body = op.regions[0]
    counter = p.argument(body.entry.arguments[0], typed=False)
    head = f" {counter} = {_bound_text(p, op, 'lower')} to {_bound_text(p, op, 'upper')}"
    if op.get("step") != 1:
        head += f" step {op.get('step')}"
    head += carried_text(p, op, "iter_args", "inits")
    return f"{head} {body_text(p, op, body)}{p.dictionary(op, FOR.attributes)}"


@FOR.op_verifier
def verify_for(op: Operation) -> None:
    if op.regions[0].entry.argument_types()[:1] != [INDEX]:
        raise Invalid("expected body to have a single index argument for the induction variable")
    if op.get("step") <= 0:
        raise Invalid(f"expected step to be a positive integer, got {op.get('step')}")
    for side in SIDES:
        _check_bound(op, side, *bounds_of(op, side))
        if not bounds_of(op, side)[0].results:
            raise _no_results(side)
    if len(op.group("inits")) != len(op.results):
        raise Invalid("mismatch between the number of loop-carried values and results")


# affine.if


@GRAMMAR.action
def if_op(reader: Reader, condition: None, types: list[Type] | None, branches: None) -> None:
    reader.draft.types["results"] = types or []


@GRAMMAR.action
def condition(reader: Reader, applied: AffineValueMap) -> None:
    reader.draft.set("condition", applied.check(IntegerSet))
    reader.draft.bind("operands", applied.uses)


@GRAMMAR.printer("if_op")
def print_if(p: Printer, op: Operation) -> str:
    condition = op.get("condition")
    head = application_text(p, condition, condition.constraints.dim_count, op.operands)
    head += p.arrow(op.signature.result_types)
    return f" {head} {branches_text(p, op)}{p.dictionary(op, IF.attributes)}"


@IF.op_verifier
def verify_if(op: Operation) -> None:
    constraints = op.get("condition").constraints
    if constraints.input_count != len(op.operands):
        raise Invalid(
            "operand count and condition integer set dimension and symbol count must match"
        )
    check_inputs(op, op.operands, constraints.dim_count)


# affine.parallel


def parallel_map(op: Operation, side: str) -> Applied:
    """The map that holds the expressions of all the lower, or all the upper, bounds."""
    count = op.get("lowerBoundsMap").input_count
    operands = op.operands[:count] if side == "lower" else op.operands[count:]
    return op.get(f"{side}BoundsMap"), operands


def parallel_bounds(op: Operation, side: str) -> list[Applied]:
    """For each dimension, the part of that map which bounds it."""
    map, operands = parallel_map(op, side)
    sizes = op.get(f"{side}BoundsGroups")
    return [
        (map.with_results(map.results[end - size : end]), operands)
        for size, end in zip(sizes, accumulate(sizes), strict=True)
    ]


@GRAMMAR.action
def group(reader: Reader, inputs: Inputs, *expressions: AffineExpr) -> Group:
    return inputs, expressions


def _join(groups: list[Group]) -> tuple[AffineMap, list[Use]]:
    """One map for all the groups, in which each value is a dimension, or a symbol, just once."""
    joint = Inputs(of_values=True)
    shared: dict[tuple[str, bool], AffineExpr] = {}
    results: list[AffineExpr] = []
    for inputs, expressions in groups:
        renamed: dict[AffineExpr, AffineExpr] = {}
        for use in inputs.dims + inputs.symbols:
            old = inputs.named[use.name]
            if (use.name, old.symbolic) not in shared:
                shared[use.name, old.symbolic] = joint.add(use, old.symbolic)
            renamed[old] = shared[use.name, old.symbolic]
        results += [each.substitute(renamed) for each in expressions]
    return joint.map(results), joint.dims + joint.symbols


@GRAMMAR.action
def steps(reader: Reader, given: Group) -> list[int | None]:
    map, uses = _join([given])
    numbers = map.evaluate([None] * len(uses))
    if None in numbers:
        raise Invalid("steps must be constant integers")
    return numbers


@GRAMMAR.action
def reductions(reader: Reader, *names: str) -> tuple[str, ...]:
    for name in names:
        if name not in COMBINERS.cases:
            raise Invalid(f'invalid reduction value: "{name}"')
    return names


@GRAMMAR.action
def parallel_head(
    reader: Reader,
    counters: list[Use],
    lowers: list[Group],
    uppers: list[Group],
    steps: list[int] | None,
    reductions: tuple[str, ...] | None,
    types: list[Type] | None,
) -> None:
    draft = reader.draft
    operands: list[Use] = []
    for side, groups in zip(SIDES, (lowers, uppers), strict=True):
        map, uses = _join(groups)
        operands += uses
        draft.set(f"{side}BoundsMap", map)
        draft.set(f"{side}BoundsGroups", [len(expressions) for _, expressions in groups])
    draft.bind("mapOperands", operands)
    draft.set("steps", [1] * len(counters) if steps is None else steps)
    draft.set("reductions", reductions or ())
    draft.types["results"] = types or []
    name_counters(reader, counters)


def _bounds_text(op: Operation, side: str) -> str:
    groups = [value_texts(*bound) for bound in parallel_bounds(op, side)]
    return ", ".join(
        texts[0] if len(texts) == 1 else f"{COMBINED_BY[side]}({', '.join(texts)})"
        for texts in groups
    )


@GRAMMAR.printer("parallel")
def print_parallel(p: Printer, op: Operation) -> str:
    body, steps = op.regions[0], op.get("steps")
    lowers, uppers = [_bounds_text(op, side) for side in SIDES]
    head = f" ({p.values(body.entry.arguments)}) = ({lowers}) to ({uppers})"
    if any(each != 1 for each in steps):
        head += f" step ({', '.join(map(str, steps))})"
    if op.results:
        names = ", ".join(f'"{name}"' for name in op.get("reductions"))
        head += f" reduce ({names}) -> ({p.types_of(op.results)})"
    return f"{head} {body_text(p, op, body)}{p.dictionary(op, PARALLEL.attributes)}"


@PARALLEL.op_verifier
def verify_parallel(op: Operation) -> None:
    counters, steps = op.regions[0].entry.argument_types(), op.get("steps")
    lowers, uppers = groups = [op.get(f"{side}BoundsGroups") for side in SIDES]
    if not len(counters) == len(lowers) == len(uppers) == len(steps):
        raise Invalid(
            f"the number of region arguments ({len(counters)}) and the number of map groups for "
            f"lower ({len(lowers)}) and upper bound ({len(uppers)}), and the number of steps "
            f"({len(steps)}) must all match"
        )
    if any(step <= 0 for step in steps):
        raise Invalid("expected its steps to be positive")
    if any(type is not INDEX for type in counters):
        raise Invalid("expects arguments for the induction variable to be of index type")
    for side, sizes in zip(SIDES, groups, strict=True):
        if any(size <= 0 for size in sizes):
            raise _no_results(side)
        if sum(sizes) != len(op.get(f"{side}BoundsMap").results):
            raise Invalid(f"expected {side} bounds map to have {sum(sizes)} results")
    if len(op.get("reductions")) != len(op.results):
        raise Invalid("a reduction must be specified for each output")
    for side in SIDES:
        _check_bound(op, side, *parallel_map(op, side))


@PARALLEL.region_verifier
def verify_reductions(op: Operation) -> None:
    for name, type in zip(op.get("reductions"), op.signature.result_types, strict=True):
        wanted = FloatType if combines_floats(name) else IntegerType
        if name != "assign" and not isinstance(type, wanted):
            raise Invalid("result type cannot match reduction attribute")
