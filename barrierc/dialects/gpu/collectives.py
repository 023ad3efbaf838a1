"""Ops in which the threads of a subgroup or a workgroup exchange values."""

from __future__ import annotations

from barrierc.dialects.gpu import gpu
from barrierc.dialects.gpu.syntax import GRAMMAR, Entries
from barrierc.ir.builtin.shaped import VectorType, element_of
from barrierc.ir.builtin.types import I1, I32, INDEX, FloatType
from barrierc.ir.constraints import (
    ANY_FLOAT,
    ANY_TYPE,
    SIGNLESS_INTEGER,
    any_of,
    optional,
    variadic,
    vector_of,
)
from barrierc.ir.declaration import (
    ANY_REGION,
    CONVERGENT,
    ISOLATED,
    ONE_BLOCK,
    PURE,
    RECURSIVE,
    TERMINATOR,
    UNSPECULATABLE,
)
from barrierc.ir.diagnostics import Invalid, suggestion
from barrierc.ir.interfaces import CROSS_LANE, Barrier
from barrierc.ir.signature import Signature
from barrierc.ir.terms import Type
from barrierc.ir.traits import SAME_OPERANDS_AND_RESULT_TYPE, SameType, SingleBlock
from barrierc.ir.tree import Operation, Region
from barrierc.semantics.operations import Combines
from barrierc.syntax import kinds
from barrierc.syntax.enums import Enum
from barrierc.syntax.printer import Printer
from barrierc.syntax.reader import Reader, Use

NUMBER = any_of(SIGNLESS_INTEGER, ANY_FLOAT, summary="Integer or Float")
NUMBERS = any_of(NUMBER, vector_of(NUMBER, ranks=[1], fixed=True))

REDUCTIONS = Enum(
    "built-in reduction operations supported by gpu.allreduce.",
    "add mul minui minsi minnumf maxui maxsi maxnumf and or xor minimumf maximumf",
)
REDUCTION = REDUCTIONS.attribute_kind(gpu, "all_reduce_op")
SHUFFLE_MODES = Enum("Indexing modes supported by gpu.shuffle.", "xor down up idx")
SOURCE_LANES = Enum("a lane to broadcast from", "first_active_lane specific_lane")
REDUCE_HEAD = "custom<reduction>($op) $value (`uniform` $uniform^)?"
REDUCE_TAIL = "attr-dict `:` functional-type(operands, results)"


def is_power_of_two(number: int) -> bool:
    return number > 0 and number & (number - 1) == 0


gpu.op(
    "shuffle",
    "Take a value from another lane.",
    operands={"value": NUMBERS, "offset": I32, "width": I32},
    attributes={"mode": SHUFFLE_MODES.attribute_kind(gpu, "shuffle_mode")},
    results={"shuffleResult": NUMBERS, "valid": I1},
    traits=[SameType("value", "shuffleResult"), CROSS_LANE],
    effects=CONVERGENT,
    format="$mode $value `,` $offset `,` $width attr-dict `:` type($value)",
).result_namer(lambda op: ["shuffleResult", "valid"])

ROTATE = gpu.op(
    "rotate",
    "Take a value from the lane a fixed distance ahead, wrapping around.",
    operands={"value": NUMBERS},
    attributes={
        "offset": kinds.at_least(kinds.I32, 0),
        "width": kinds.I32.where(is_power_of_two, "whose value is a power of two > 0"),
    },
    results={"rotateResult": NUMBERS, "valid": I1},
    traits=[SameType("value", "rotateResult"), CROSS_LANE],
    effects=CONVERGENT,
    format="$value `,` $offset `,` $width attr-dict `:` type($value)",
)
ROTATE.result_namer(lambda op: ["rotateResult", "valid"])

gpu.op(
    "ballot",
    "Give a mask of the lanes whose predicate holds.",
    operands={"predicate": I1},
    results={"result": SIGNLESS_INTEGER},
    traits=[CROSS_LANE],
    effects=CONVERGENT,
    format="$predicate attr-dict `:` type($result)",
)

BROADCAST = gpu.op(
    "subgroup_broadcast",
    "Give every lane the value of one.",
    operands={"src": ANY_TYPE, "lane": optional(I32)},
    attributes={"broadcast_type": SOURCE_LANES.attribute_kind(gpu, "broadcast")},
    results={"result": ANY_TYPE},
    traits=[SameType("result", "src"), CROSS_LANE],
    effects=CONVERGENT,
    format="$src `,` $broadcast_type ($lane^)? attr-dict `:` type($result)",
)
# A named lane must be active, so its value does not depend on which others are.
BROADCAST.effects_finder(lambda op: PURE if op.group("lane") else CONVERGENT)

ALL_REDUCE = gpu.op(
    "all_reduce",
    "Combine a value of every thread in the workgroup.",
    operands={"value": NUMBER},
    attributes={"op": REDUCTION.optional(), "uniform": kinds.UNIT},
    results={"result": NUMBER},
    regions={"body": ANY_REGION},
    traits=[
        Combines("op"),
        SAME_OPERANDS_AND_RESULT_TYPE,
        ISOLATED,
        CROSS_LANE,
        Barrier("workgroup"),
    ],
    format=f"{REDUCE_HEAD} $body {REDUCE_TAIL}",
)

SUBGROUP_REDUCE = gpu.op(
    "subgroup_reduce",
    "Combine a value of every lane in the subgroup, or in each cluster of lanes.",
    operands={"value": NUMBERS},
    attributes={
        "op": REDUCTION,
        "uniform": kinds.UNIT,
        "cluster_size": kinds.I32.optional(),
        "cluster_stride": kinds.I32.default(1),
    },
    results={"result": NUMBERS},
    traits=[Combines("op"), SAME_OPERANDS_AND_RESULT_TYPE, CROSS_LANE],
    effects=CONVERGENT,
    format=f"{REDUCE_HEAD} (`cluster` `(` `size` `=` $cluster_size^ "
    f"(`,` `stride` `=` $cluster_stride^)? `)`)? {REDUCE_TAIL}",
)

gpu.op(
    "yield",
    "End a region with these values.",
    operands={"values": variadic(ANY_TYPE)},
    traits=[TERMINATOR],
    effects=PURE,
    format="attr-dict ($values^ `:` type($values))?",
)

WARP_REGION = gpu.op(
    "warp_execute_on_lane_0",
    "Run a region once per warp, on whole vectors that outside are spread over its lanes.",
    operands={"laneid": INDEX, "args": variadic(ANY_TYPE)},
    attributes={"warp_size": kinds.I64},
    results={"results": variadic(ANY_TYPE)},
    regions={"warpRegion": ONE_BLOCK},
    traits=[SingleBlock()],
    effects=RECURSIVE | UNSPECULATABLE,
    rule="warp_region",
)


@GRAMMAR.action
def reduction(reader: Reader, word: str | None) -> str | None:
    if word is not None and word not in REDUCTIONS.cases:
        raise Invalid("invalid op kind", suggestion(word, REDUCTIONS.cases))
    return word


@GRAMMAR.printer("reduction")
def print_reduction(p: Printer, op: Operation, word: str | None) -> str:
    return word or ""


def _check_reduction(word: str, type: Type) -> None:
    if word not in ("add", "mul") and word.endswith("f") != isinstance(element_of(type), FloatType):
        raise Invalid(
            f"`{word}` reduction operation is not compatible with type '{type}'", bare=True
        )


@ROTATE.verifier
def verify_rotate(op: Signature) -> None:
    if op.get("offset") >= op.get("width"):
        raise Invalid(f"offset must be in the range [0, {op.get('width')})")


@BROADCAST.verifier
def verify_broadcast(op: Signature) -> None:
    specific = op.get("broadcast_type") == "specific_lane"
    if specific != bool(op.count("lane")):
        verb = "must" if specific else "can only"
        raise Invalid(f"lane {verb} be specified for `specific_lane` broadcast")


@ALL_REDUCE.region_verifier
def verify_all_reduce(op: Operation) -> None:
    blocks, type = op.regions[0].blocks, op.result.type
    if bool(blocks) == (op.get("op") is not None):
        raise Invalid("expected either an op attribute or a non-empty body", bare=True)
    if not blocks:
        _check_reduction(op.get("op"), type)
        return
    if len(blocks[0].arguments) != 2:
        raise Invalid("expected two region arguments", bare=True)
    if blocks[0].argument_types() != [type, type]:
        raise Invalid("incorrect region argument type", bare=True)
    yields = [block.last for block in blocks if block.last and block.last.name == "gpu.yield"]
    for each in yields:
        if len(each.operands) != 1:
            raise Invalid("expected one gpu.yield operand", bare=True)
        if each.operands[0].type is not type:
            raise Invalid("incorrect gpu.yield type", bare=True)
    if not yields:
        raise Invalid("expected gpu.yield op in region", bare=True)


@SUBGROUP_REDUCE.verifier
def verify_subgroup_reduce(op: Signature) -> None:
    _check_reduction(op.get("op"), op.type_of("result"))
    size, stride = op.get("cluster_size"), op.get("cluster_stride")
    if size is not None and not is_power_of_two(size):
        raise Invalid(f"cluster size {size} is not a power of two")
    if stride != 1 and size is None:
        raise Invalid("cluster stride can only be specified if cluster size is specified")
    if not is_power_of_two(stride):
        raise Invalid(f"cluster stride {stride} is not a power of two")


@GRAMMAR.action
def warp_head(
    reader: Reader,
    lane: Use,
    size: int,
    arguments: tuple[list[Use], list[Type]] | None,
    results: list[Type] | None,
) -> None:
    reader.draft.bind("laneid", [lane])
    reader.draft.set("warp_size", size)
    reader.draft.bind("args", *(arguments or ([], [])))
    reader.draft.types["results"] = list(results or ())


@GRAMMAR.action
def warp_region(reader: Reader, head: None, body: Region, entries: Entries) -> None:
    reader.ensure_terminator(body, "gpu.yield")
    reader.draft.update(entries)


@GRAMMAR.printer("warp_region")
def print_warp_region(p: Printer, op: Operation) -> str:
    text = f"({op.operands[0].name})[{op.get('warp_size')}]"
    if arguments := op.group("args"):
        text += f" args({p.values(arguments)} : {p.types_of(arguments)})"
    if op.results:
        text += f" -> ({p.types_of(op.results)})"
    body = p.region(op.regions[0], terminator=bool(op.results))
    return f"{text} {body}{p.dictionary(op, ['warp_size'])}"


@WARP_REGION.op_verifier
def verify_warp_region(op: Operation) -> None:
    body = op.regions[0].entry
    if len(op.group("args")) != len(body.arguments):
        raise Invalid("expected same number op arguments and block arguments.")
    if body.last is None or body.last.name != "gpu.yield":
        raise Invalid("expected body to be terminated with 'gpu.yield'")
    if len(body.last.operands) != len(op.results):
        raise Invalid("expected same number of yield operands and return values.")
    inside, outside = [*body.arguments, *body.last.operands], [*op.group("args"), *op.results]
    for whole, share in zip(inside, outside, strict=True):
        if whole.type is not share.type:
            _check_distribution(whole.type, share.type, op.get("warp_size"))


def _check_distribution(whole: Type, share: Type, lanes: int) -> None:
    if not (isinstance(whole, VectorType) and isinstance(share, VectorType)):
        raise Invalid("expected vector type for distributed operands.")
    if whole.rank != share.rank or whole.element is not share.element:
        raise Invalid("expected distributed vectors to have same rank and element type.")
    for index, (extent, part) in enumerate(zip(whole.shape, share.shape, strict=True)):
        if extent % part:
            raise Invalid(
                f"expected expanded vector dimension #{index} ({extent}) to be a multipler of the "
                f"distributed vector dimension ({part})"
            )
    if whole.element_count() != share.element_count() * lanes:
        raise Invalid(
            f"incompatible distribution dimensions from '{whole}' to '{share}' "
            f"with warp size = {lanes}"
        )
