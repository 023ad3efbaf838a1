"""Branches, returns, and the structured constructs that hold them."""

from __future__ import annotations

from collections.abc import Sequence

from barrierc.dialects.common.functions import BOUND_TO_FUNCTION, Entries
from barrierc.dialects.common.grammar import COMMON, Branch
from barrierc.dialects.common.loops import FIXED_BACK_EDGE, KEEPS_BLOCKS
from barrierc.dialects.spirv import spirv
from barrierc.dialects.spirv.constraints import ANY, BOOL, INTEGER
from barrierc.dialects.spirv.enums import LOOP_CONTROL, SELECTION_CONTROL
from barrierc.dialects.spirv.instructions import IN_FUNCTION, instruction
from barrierc.ir.builtin.elements import DenseElements, dense_elements
from barrierc.ir.builtin.shaped import vector
from barrierc.ir.builtin.types import I32, IntegerType
from barrierc.ir.constraints import ANY_TYPE, variadic
from barrierc.ir.declaration import (
    ANY_EFFECT,
    ANY_REGION,
    PURE,
    TERMINATOR,
    WRITES,
    AttrConstraint,
    Successor,
)
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.interfaces import BRANCHES, RETURNS, STOPS, Branches
from barrierc.ir.signature import Signature
from barrierc.ir.terms import Attribute, Type
from barrierc.ir.traits import HasParent
from barrierc.ir.tree import Block, Operation, Region
from barrierc.syntax import kinds
from barrierc.syntax.lalr.grammar import Grammar
from barrierc.syntax.printer import Printer
from barrierc.syntax.reader import Reader, Use

GRAMMAR = Grammar(
    "spirv_control",
    notations={
        "SELECTION_CONTROL": SELECTION_CONTROL,
        "LOOP_CONTROL": LOOP_CONTROL,
        "WEIGHT": kinds.Untyped(Attribute, I32),
    },
    uses=[COMMON],
)

# Terminators

BRANCH = spirv.op(
    "Branch",
    "Go to a block.",
    operands={"targetOperands": variadic(ANY)},
    successors={"target": Successor("targetOperands")},
    traits=[TERMINATOR, IN_FUNCTION, BRANCHES],
    format="$target (`(` $targetOperands^ `:` type($targetOperands) `)`)? attr-dict",
)

CONDITIONAL_BRANCH = spirv.op(
    "BranchConditional",
    "Go to one of two blocks.",
    operands={
        "condition": BOOL,
        "trueTargetOperands": variadic(ANY),
        "falseTargetOperands": variadic(ANY),
    },
    attributes={"branch_weights": kinds.I32_ARRAY.optional()},
    successors={
        "trueTarget": Successor("trueTargetOperands"),
        "falseTarget": Successor("falseTargetOperands"),
    },
    traits=[TERMINATOR, IN_FUNCTION, BRANCHES],
    rule="conditional_branch",
)

_LITERALS: AttrConstraint[Attribute] = AttrConstraint(
    "integer elements attribute",
    lambda each: isinstance(each, DenseElements) and isinstance(each.type.element, IntegerType),
)
SWITCH = spirv.op(
    "Switch",
    "Go to the block whose literal equals an integer.",
    operands={
        "selector": INTEGER,
        "defaultOperands": variadic(ANY_TYPE),
        "targetOperands": variadic(ANY_TYPE),
    },
    attributes={"literals": _LITERALS.optional(), "case_operand_segments": kinds.DENSE_I32},
    successors={
        "defaultTarget": Successor("defaultOperands"),
        "targets": Successor("targetOperands", segments="case_operand_segments"),
    },
    traits=[TERMINATOR, IN_FUNCTION, Branches("literals")],
    rule="switch",
)

_LEAVES = (TERMINATOR, IN_FUNCTION)
RETURN = instruction(
    "Return", "Leave the function.", {}, None, *_LEAVES, RETURNS, effects=PURE, format="attr-dict"
)
RETURN_VALUE = instruction(
    "ReturnValue",
    "Leave the function with a result.",
    {"value": ANY},
    None,
    *_LEAVES,
    RETURNS,
    effects=PURE,
    format="$value attr-dict `:` type($value)",
)
UNREACHABLE = instruction(
    "Unreachable", "End a block that never runs.", {}, None, *_LEAVES, STOPS, format="attr-dict"
)
instruction(
    "Kill",
    "Discard the fragment, and stop.",
    {},
    None,
    TERMINATOR,
    STOPS,
    BOUND_TO_FUNCTION,
    format="attr-dict",
)


@GRAMMAR.action
def conditional_branch(
    reader: Reader,
    condition: Use,
    true_weight: Attribute | None,
    false_weight: Attribute | None,
    on_true: Branch,
    on_false: Branch,
    entries: Entries | None,
) -> None:
    draft = reader.draft
    draft.bind("condition", [condition])
    draft.successors = [on_true[0], on_false[0]]
    draft.bind("trueTargetOperands", *on_true[1:])
    draft.bind("falseTargetOperands", *on_false[1:])
    draft.set("branch_weights", true_weight and [true_weight, false_weight])
    draft.update(entries)


def _successor_texts(p: Printer, op: Operation) -> list[str]:
    return [p.successor(block, op.successor_operands(at)) for at, block in enumerate(op.successors)]


@GRAMMAR.printer("conditional_branch")
def print_conditional_branch(p: Printer, op: Operation) -> str:
    weights = "" if op.get("branch_weights") is None else f" {list(op.get('branch_weights'))}"
    targets = ", ".join(_successor_texts(p, op))
    return f" {op.operands[0].name}{weights}, {targets}{p.dictionary(op, ['branch_weights'])}"


@CONDITIONAL_BRANCH.verifier
def verify_weights(op: Signature) -> None:
    weights = op.get("branch_weights")
    if weights is not None and len(weights) != 2:
        raise Invalid("must have exactly two branch weights")
    if weights == (0, 0):
        raise Invalid("branch weights cannot both be zero")


def literals_attribute(type: Type, literals: Sequence[int]) -> Attribute | None:
    return dense_elements(vector(len(literals), type), literals) if literals else None


def literals_of(switch: Operation) -> Sequence[int]:
    literals: DenseElements | None = switch.get("literals")
    return () if literals is None else literals.expanded()


@GRAMMAR.action
def switch(
    reader: Reader,
    selector: Use,
    type: Type,
    default: Branch,
    cases: list[tuple[int, Branch]],
    entries: Entries | None,
) -> None:
    if not isinstance(type, IntegerType):
        raise Invalid(f"'selector' must be {INTEGER.summary}, but got '{type}'")
    draft, branches = reader.draft, [branch for _, branch in cases]
    draft.bind("selector", [selector], [type])
    draft.successors = [branch[0] for branch in [default, *branches]]
    draft.bind("defaultOperands", *default[1:])
    draft.bind(
        "targetOperands",
        [use for branch in branches for use in branch[1]],
        [each for branch in branches for each in branch[2]],
    )
    draft.set("literals", literals_attribute(type, [literal for literal, _ in cases]))
    draft.set("case_operand_segments", [len(branch[1]) for branch in branches])
    draft.update(entries)


@GRAMMAR.printer("switch")
def print_switch(p: Printer, op: Operation) -> str:
    type: IntegerType = op.type_of("selector")
    labels = ["default", *[str(literal % (1 << type.width)) for literal in literals_of(op)]]
    lines = [f"{p.newline(2)}{label}: {to}" for label, to in zip(labels, _successor_texts(p, op))]
    ending = (p.newline() if len(lines) > 1 else "") + "]"
    attributes = p.dictionary(op, SWITCH.attributes)
    return f" {op.operands[0].name} : {p.text(type)}, [{','.join(lines)}{ending}{attributes}"


@SWITCH.op_verifier
def verify_switch(op: Operation) -> None:
    literals, type = op.get("literals"), op.type_of("selector")
    if literals is not None and literals.type.element is not type:
        raise Invalid(
            f"'selector' type ('{type}') should match literals type ('{literals.type.element}')"
        )
    count = 0 if literals is None else literals.type.element_count()
    if count != len(op.successors) - 1:
        raise Invalid(
            f"number of literals ({count}) should match number of targets "
            f"({len(op.successors) - 1})"
        )


@RETURN.op_verifier
@RETURN_VALUE.op_verifier
def verify_return(op: Operation) -> None:
    function = op.ancestor("spirv.func")
    if function is None:
        return
    results = function.get("function_type").results
    if not op.operands:
        if results:
            raise Invalid("cannot be used in functions returning value")
    elif len(results) != 1:
        raise Invalid(f"returns 1 value but enclosing function requires {len(results)} results")
    elif op.operands[0].type is not results[0]:
        raise Invalid(
            f" return value's type ('{op.operands[0].type}') mismatch with function's result type "
            f"('{results[0]}')"
        )


@UNREACHABLE.op_verifier
def verify_unreachable(op: Operation) -> None:
    """Shaders do end so, after a construct or call that never comes back. No pass deletes those."""
    block = op.block
    assert block is not None and block.region is not None
    if block is block.region.entry and not any(
        each.definition.effects & WRITES for each in block.ops()[:-1]
    ):
        raise Invalid("cannot be used in reachable block")


# Structured constructs

SELECTION, LOOP = [
    spirv.op(
        f"mlir.{name}",
        summary,
        attributes={control.mnemonic: control.kind, **more},
        results={"results": variadic(ANY_TYPE)},
        regions={"body": ANY_REGION},
        traits=[IN_FUNCTION, KEEPS_BLOCKS, *([FIXED_BACK_EDGE] if name == "loop" else [])],
        effects=ANY_EFFECT,
        rule=name,
    )
    for name, control, more, summary in (
        (
            "selection",
            SELECTION_CONTROL,
            {},
            "Hold a header, the blocks it chooses from, and a merge.",
        ),
        (
            "loop",
            LOOP_CONTROL,
            {"parameters": kinds.I32_ARRAY.optional()},
            "Hold an entry, a header, a body, a continue block and a merge.",
        ),
    )
]

# Each of these flags of a loop takes the next of its `parameters`.
WITH_PARAMETER = LOOP_CONTROL.cases.keys() - {
    "Unroll",
    "DontUnroll",
    "DependencyInfinite",
    "NoFusionINTEL",
}


@LOOP.verifier
def verify_parameters(op: Signature) -> None:
    parameters, wanted = op.get("parameters"), len(WITH_PARAMETER & op.get("loop_control"))
    if parameters is not None and len(parameters) != wanted:
        raise Invalid(f"has {len(parameters)} parameters, but its flags take {wanted}")


MERGE = spirv.op(
    "mlir.merge",
    "Leave a selection or loop with these results.",
    operands={"operands": variadic(ANY_TYPE)},
    traits=[TERMINATOR, HasParent(SELECTION.name, LOOP.name)],
    effects=PURE,
    format="attr-dict ($operands^ `:` type($operands))?",
)


@GRAMMAR.action
def construct(
    reader: Reader,
    control: frozenset[str] | None,
    types: list[Type] | None,
    entries: Entries | None,
    body: Region,
) -> None:
    name, *_ = reader.draft.definition.attributes
    reader.draft.set(name, control or frozenset())
    reader.draft.types["results"] = types or []
    reader.draft.update(entries)


@GRAMMAR.printer("selection")
@GRAMMAR.printer("loop")
def print_construct(p: Printer, op: Operation) -> str:
    enum = LOOP_CONTROL if op.definition is LOOP else SELECTION_CONTROL
    control = op.get(enum.mnemonic)
    return (
        (f" control({enum.spell(p, control)})" if control else "")
        + (f" -> {p.types_of(op.results)}" if op.results else "")
        + p.dictionary(op, [enum.mnemonic], keyword=True)
        + f" {p.region(op.regions[0])}"
    )


def _check_merge(op: Operation) -> None:
    *others, last = op.regions[0].blocks
    if last.first is not last.last or last.terminator().definition is not MERGE:
        raise Invalid("last block must be the merge block with only one 'spirv.mlir.merge' op")
    if any(block.terminator().definition is MERGE for block in others):
        raise Invalid("should not have 'spirv.mlir.merge' op outside the merge block")
    if last.terminator().signature.operand_types != op.signature.result_types:
        raise Invalid("result types do not match types yielded with `spirv.mlir.merge`")


@SELECTION.region_verifier
def verify_selection(op: Operation) -> None:
    if op.regions[0].blocks:
        _check_merge(op)
        if len(op.regions[0].blocks) == 1:
            raise Invalid("must have a selection header block")


def _only_branches(block: Block, target: Block) -> bool:
    return block.first is block.last and (
        block.terminator().definition is BRANCH and block.successors() == [target]
    )


@LOOP.region_verifier
def verify_loop(op: Operation) -> None:
    blocks = op.regions[0].blocks
    if not blocks:
        return
    _check_merge(op)
    if len(blocks) == 1:
        raise Invalid("must have an entry block branching to the loop header block")
    if len(blocks) == 2:
        raise Invalid("must have a loop header block branched from the entry block")
    header = blocks[1]
    if not _only_branches(blocks[0], header):
        raise Invalid("entry block must only have one 'spirv.Branch' op to the second block")
    if len(blocks) == 3:
        raise Invalid("requires a loop continue block branching to the loop header block")
    if header not in blocks[-2].successors():
        raise Invalid(
            "second to last block must be the loop continue block that branches to the loop "
            "header block"
        )
    if any(header in block.successors() for block in blocks[1:-2]):
        raise Invalid(
            "can only have the entry and loop continue block branching to the loop header block"
        )
