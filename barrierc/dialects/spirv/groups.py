"""Ops that the invocations of a group run together.

All are convergent, so no pass may merge, move or delete one.
"""

from __future__ import annotations

from barrierc.dialects.spirv.constraints import (
    ANY,
    ANY_INT32,
    BOOL,
    BOOLS,
    FLOATS,
    INTEGER,
    INTEGERS,
    PLAIN_LANES,
    POINTER,
    UNSIGNED,
    UNSIGNED32,
    vectors,
)
from barrierc.dialects.spirv.enums import GROUP_OPERATION, QUAD_SWAP_DIRECTION, SCOPE
from barrierc.dialects.spirv.instructions import Fields, instruction
from barrierc.dialects.spirv.meanings import combines
from barrierc.dialects.spirv.memory import check_pointee
from barrierc.ir.builtin.shaped import lane_count
from barrierc.ir.builtin.types import SIGNED
from barrierc.ir.constraints import Constraint, optional
from barrierc.ir.declaration import OpDef, Trait
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.interfaces import CROSS_LANE, reads, writes
from barrierc.ir.signature import Signature
from barrierc.ir.traits import Check, Holds, SameType, constant_integer
from barrierc.ir.tree import Operation

_ANY_GROUP = Holds(
    "execution_scope must be 'Workgroup' or 'Subgroup'",
    lambda op: op.get("execution_scope") in ("Workgroup", "Subgroup"),
)
_SUBGROUP = Holds(
    "execution_scope must be 'Subgroup'", lambda op: op.get("execution_scope") == "Subgroup"
)
_KEEPS_TYPE = SameType("value", "result")
_BALLOT = vectors(UNSIGNED, [4])

_REDUCTIONS = {
    "IAdd": (INTEGERS, "sum"),
    "FAdd": (FLOATS, "sum"),
    "IMul": (INTEGERS, "product"),
    "FMul": (FLOATS, "product"),
    "SMin": (INTEGERS, "signed minimum"),
    "UMin": (INTEGERS, "unsigned minimum"),
    "FMin": (FLOATS, "minimum"),
    "SMax": (INTEGERS, "signed maximum"),
    "UMax": (INTEGERS, "unsigned maximum"),
    "FMax": (FLOATS, "maximum"),
    **{f"Bitwise{each}": (INTEGERS, f"bitwise {each.lower()}") for each in ("And", "Or", "Xor")},
    **{f"Logical{each}": (BOOLS, f"logical {each.lower()}") for each in ("And", "Or", "Xor")},
}


def _group_op(
    name: str, summary: str, fields: Fields, result: Constraint, *traits: Trait, format: str
) -> OpDef:
    fields = {"execution_scope": SCOPE.kind, **fields}
    format = f"$execution_scope {format}"
    return instruction(name, summary, fields, result, *traits, CROSS_LANE, format=format)


def _subgroup_op(
    name: str, summary: str, fields: Fields, result: Constraint, *traits: Trait, format: str
) -> OpDef:
    name = f"GroupNonUniform{name}"
    return _group_op(name, summary, fields, result, _SUBGROUP, *traits, format=format)


def _verify_cluster(op: Operation) -> None:
    cluster = op.optional("cluster_size")
    if cluster is None:
        if "group_operation" in op.definition.attributes and (
            op.get("group_operation") == "ClusteredReduce"
        ):
            raise Invalid(
                "cluster size operand must be provided for 'ClusteredReduce' group operation"
            )
        return
    size = constant_integer(cluster) if cluster.defined_by("spirv.Constant") else None
    if size is None:
        raise Invalid("cluster size operand must come from a constant op")
    if size <= 0 or size & (size - 1):
        raise Invalid("cluster size operand must be a power of two")


for name, (type, noun) in _REDUCTIONS.items():
    _subgroup_op(
        name,
        f"Take the {noun} over the active invocations, or a scan of it.",
        {"group_operation": GROUP_OPERATION.kind, "value": type, "cluster_size": optional(INTEGER)},
        type,
        combines(name),
        format="""$group_operation $value (`cluster_size` `(` $cluster_size^ `)`)? attr-dict
            `:` type($value) (`,` type($cluster_size)^)? `->` type(results)""",
    ).op_verifier(_verify_cluster)
    if not name.startswith(("Bitwise", "Logical")):
        _group_op(
            f"KHR.Group{name}" if name.endswith("Mul") else f"Group{name}",
            f"Take the {noun} over the whole group, or a scan of it.",
            {"group_operation": GROUP_OPERATION.kind, "x": type},
            type,
            _ANY_GROUP,
            SameType("x", "result"),
            combines(name),
            format="$group_operation operands attr-dict `:` type($x)",
        )

BROADCAST = _group_op(
    "GroupBroadcast",
    "Give the whole group one invocation's value.",
    {"value": PLAIN_LANES, "localid": INTEGERS},
    PLAIN_LANES,
    _ANY_GROUP,
    _KEEPS_TYPE,
    format="operands attr-dict `:` type($value) `,` type($localid)",
)


@BROADCAST.verifier
def verify_broadcast(op: Signature) -> None:
    count = lane_count(op.type_of("localid"))
    if count > 3:
        raise Invalid(
            f"localid is a vector and can be with only  2 or 3 components, actual number is {count}"
        )


# Votes

_subgroup_op(
    "Elect", "Hold in one active invocation.", {}, BOOL, format="attr-dict `:` type($result)"
)

for name, result, summary in (
    ("All", BOOL, "Tell whether a predicate holds in all active invocations."),
    ("Any", BOOL, "Tell whether a predicate holds in any active invocation."),
    ("Ballot", _BALLOT, "Gather a predicate into a mask, with a bit for each invocation."),
):
    spelled = "$predicate attr-dict `:` type($result)"
    _subgroup_op(name, summary, {"predicate": BOOL}, result, format=spelled)

for name, type, result, summary in (
    ("AllEqual", PLAIN_LANES, BOOL, "Tell whether all active invocations have one value."),
    ("InverseBallot", _BALLOT, BOOL, "Tell whether a ballot has the invocation's own bit."),
    ("BallotFindLSB", _BALLOT, UNSIGNED, "Find the lowest bit that is set in a ballot."),
    ("BallotFindMSB", _BALLOT, UNSIGNED, "Find the highest bit that is set in a ballot."),
):
    spelled = "$value attr-dict `:` type($value) `,` type($result)"
    _subgroup_op(name, summary, {"value": type}, result, format=spelled)

_subgroup_op(
    "BallotBitCount",
    "Count the bits that are set in a ballot.",
    {"group_operation": GROUP_OPERATION.kind, "value": vectors(UNSIGNED32, [4])},
    UNSIGNED,
    format="$group_operation $value attr-dict `:` type($value) `->` type($result)",
)

_subgroup_op(
    "BallotBitExtract",
    "Tell whether a ballot has a bit.",
    {"value": _BALLOT, "index": UNSIGNED},
    BOOL,
    format="operands attr-dict `:` type(operands)",
)

# What came before the GroupNonUniform ops.
for name, fields, result, summary in (
    ("All", {"predicate": BOOL}, BOOL, "Tell whether a predicate holds in all active invocations."),
    ("Any", {"predicate": BOOL}, BOOL, "Tell whether a predicate holds in any active invocation."),
    ("AllEqual", {"predicate": BOOL}, BOOL, "Tell whether all active invocations agree."),
    ("FirstInvocation", {"value": PLAIN_LANES}, PLAIN_LANES, "Take the first active value."),
    ("ReadInvocation", {"value": PLAIN_LANES, "id": INTEGER}, PLAIN_LANES, "Take another's value."),
):
    instruction(
        f"KHR.Subgroup{name}",
        summary,
        fields,
        result,
        SameType(next(iter(fields)), "result"),
        CROSS_LANE,
        format="operands attr-dict `:` type(operands)",
    )

instruction(
    "KHR.SubgroupBallot",
    "Gather a predicate into a mask, with a bit for each invocation.",
    {"predicate": BOOL},
    vectors(ANY_INT32, [4]),
    CROSS_LANE,
    format="$predicate attr-dict `:` type($result)",
)

# Exchanges


def _exchange(name: str, source: str, summary: str, *traits: Trait) -> OpDef:
    return _subgroup_op(
        name,
        f"Take the value of the invocation {summary}.",
        {"value": PLAIN_LANES, source: INTEGER},
        ANY if name in ("ShuffleUp", "ShuffleDown", "ShuffleXor") else PLAIN_LANES,
        _KEEPS_TYPE,
        *traits,
        format=f"operands attr-dict `:` type($value) `,` type(${source})",
    )


def _check_unsigned_source(op: Signature) -> None:
    if getattr(op.operand_types[1], "signedness", "") == SIGNED:
        raise Invalid("second operand must be a singless/unsigned integer")


for name, source, summary in (
    ("Shuffle", "id", "with this id"),
    ("ShuffleXor", "mask", "whose id differs in these bits"),
    ("ShuffleUp", "delta", "whose id is lower by this much"),
    ("ShuffleDown", "delta", "whose id is higher by this much"),
):
    _exchange(name, source, summary, Check(_check_unsigned_source))

_exchange("QuadBroadcast", "index", "at this place in the same quad")
SUBGROUP_BROADCAST = _exchange("Broadcast", "id", "whose id all name")


@SUBGROUP_BROADCAST.op_verifier
def verify_subgroup_broadcast(op: Operation) -> None:
    """The id may be computed since version 1.5."""
    source = op.value("id").op
    if source is not None and source.name in ("spirv.Constant", "spirv.mlir.referenceof"):
        return
    around = op.ancestor("spirv.module")
    stated = None if around is None else around.get("vce_triple")
    while stated is None and around is not None:
        stated = getattr(around.attribute("spirv.target_env"), "triple", None)
        around = around.parent()
    if stated is None or stated.minor < 5:
        raise Invalid("id must be the result of a constant op")


_subgroup_op(
    "BroadcastFirst",
    "Take the value of the first active invocation.",
    {"value": PLAIN_LANES},
    PLAIN_LANES,
    _KEEPS_TYPE,
    format="$value attr-dict `:` type($value)",
)

_subgroup_op(
    "QuadSwap",
    "Swap values with another invocation of the same quad.",
    {"value": PLAIN_LANES, "direction": QUAD_SWAP_DIRECTION.kind},
    PLAIN_LANES,
    _KEEPS_TYPE,
    format="$direction $value attr-dict `:` type($value)",
)

_group_op(
    "GroupNonUniformRotateKHR",
    "Rotate values among the invocations of a group or cluster.",
    {"value": PLAIN_LANES, "delta": UNSIGNED, "cluster_size": optional(UNSIGNED)},
    PLAIN_LANES,
    _ANY_GROUP,
    _KEEPS_TYPE,
    format="""$value `,` $delta (`,` `cluster_size` `(` $cluster_size^ `)`)? attr-dict
        `:` type($value) `,` type($delta) (`,` type($cluster_size)^)? `->` type(results)""",
).op_verifier(_verify_cluster)

# Blocks of memory


def _check_block(op: Signature) -> None:
    check_pointee(op.type_of("ptr"), op.type_of("value"), by_lane=True)


instruction(
    "INTEL.SubgroupBlockRead",
    "Load a block, with a part for each invocation.",
    {"ptr": POINTER},
    {"value": ANY},
    Check(_check_block),
    reads("ptr"),
    CROSS_LANE,
    format="$ptr attr-dict `:` type($ptr) `->` type($value)",
)

instruction(
    "INTEL.SubgroupBlockWrite",
    "Store a block, with a part from each invocation.",
    {"ptr": POINTER, "value": ANY},
    None,
    Check(_check_block),
    writes("ptr"),
    CROSS_LANE,
    rule="block_write",
)
