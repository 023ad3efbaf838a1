"""Drops waits and barriers that add nothing, and uses what a launch's sizes imply.

gpu.barrier memfence [#gpu.address_space<global>]     =>    gpu.barrier
gpu.barrier
"""

from __future__ import annotations

from barrierc.dialects.gpu.launch import LEVELS
from barrierc.ir.builtin.attributes import integer_attr
from barrierc.ir.builtin.shaped import DYNAMIC
from barrierc.ir.builtin.types import INDEX
from barrierc.ir.declaration import FREES
from barrierc.ir.dialect import op_named
from barrierc.ir.traits import constant_integer
from barrierc.ir.tree import Operation, Value
from barrierc.rewrite.canonical.memref.access import bypass_casts
from barrierc.rewrite.constants import Constants
from barrierc.rewrite.patterns import Patterns, Replacement, Rewriter

PATTERNS = Patterns()


@PATTERNS.on("gpu.barrier")
def merge_barriers(op: Operation, b: Rewriter) -> Replacement:
    """Subgroups may meet at a named barrier from different ops, so there every arrival counts."""
    second = op.next
    if second is None or second.name != op.name or op.operands or second.operands:
        return None
    if second.get("scope") != op.get("scope"):
        return None
    spaces = op.get("address_spaces"), second.get("address_spaces")
    union = None if None in spaces else list(dict.fromkeys(spaces[0] + spaces[1]))
    op.set_attribute("address_spaces", union)
    b.erase(second)
    return op


@PATTERNS.on("gpu.launch")
def zero_lone_ids(op: Operation, b: Rewriter) -> Replacement:
    """Along an axis of size 1, the only id is 0."""
    body = op.regions[0].entry
    lone = [
        id
        for operands, first_id, _ in (LEVELS["blocks"], LEVELS["threads"])
        for id, name in zip(body.arguments[first_id:], operands, strict=False)
        if id.is_used() and constant_integer(op.value(name)) == 1
    ]
    if not lone:
        return None
    b.place_at_start(body)
    zero = b.value("arith.constant", value=integer_attr(0, INDEX))
    for id in lone:
        b.replace_uses(id, zero)
    return op


@op_named("gpu.all_reduce").folder
@op_named("gpu.subgroup_reduce").folder
def fold_reduction(op: Operation, constants: Constants) -> Operation | Value | None:
    """Every thread runs the first block of a launch."""
    if "cluster_size" in op.definition.attributes and op.get("cluster_size") == 1:
        return op.operands[0]
    launch = op.parent()
    if op.get("uniform") or launch is None or launch.name != "gpu.launch":
        return None
    if op.block is not launch.regions[0].entry:
        return None
    op.set_attribute("uniform", True)
    return op


@op_named("gpu.subgroup_broadcast").folder
def fold_broadcast(op: Operation, constants: Constants) -> Value | None:
    source = op.value("src")
    return source if source.defined_by(op.name) else None


@op_named("gpu.memcpy").folder
@op_named("gpu.memset").folder
def fold_casts(op: Operation, constants: Constants) -> Operation | None:
    return bypass_casts(op)


def _awaits_nothing(token: Value) -> bool:
    wait = token.defined_by("gpu.wait")
    return wait is not None and not wait.operands


@PATTERNS.on("gpu.wait")
def drop_idle_tokens(op: Operation, b: Rewriter) -> Replacement:
    awaited = [token for token in op.operands if not _awaits_nothing(token)]
    if awaited == op.operands:
        return None
    op.set_operands(awaited)
    return op


@PATTERNS.on("gpu.wait")
def drop_wait(op: Operation, b: Rewriter) -> Replacement:
    if not op.results:
        return None if op.operands else []
    if len(op.operands) == 1:
        return op.operands
    if op.is_used():
        return None
    b.erase(op)
    return op


@PATTERNS.on("gpu.memcpy")
def drop_unread_copy(op: Operation, b: Rewriter) -> Replacement:
    """The copy fills a fresh buffer that is then only freed."""
    target, awaited = op.value("dst"), op.group("asyncDependencies")
    if target.op is None or target.op.name not in ("memref.alloc", "memref.alloca", "gpu.alloc"):
        return None
    if any(user is not op and user.definition.effects != FREES for user in target.users()):
        return None
    return awaited if len(awaited) == len(op.results) else None


@PATTERNS.on("gpu.alloc")
def answer_sizes(op: Operation, b: Rewriter) -> Replacement:
    shape, answered = op.type_of("memref").shape, False
    for user in op.value("memref").users():
        axis = constant_integer(user.operands[1]) if user.name == "memref.dim" else None
        if axis is not None and 0 <= axis < len(shape) and shape[axis] == DYNAMIC:
            b.replace(user, op.group("dynamicSizes")[shape[:axis].count(DYNAMIC)])
            answered = True
    return op if answered else None
