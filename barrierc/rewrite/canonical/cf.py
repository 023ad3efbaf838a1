"""Simplifies branches whose outcome is known, that only lead to branches, or that need not be."""

from __future__ import annotations

from barrierc.dialects.common.branches import case_values
from barrierc.ir.builtin.attributes import bool_attr
from barrierc.ir.builtin.elements import dense_elements
from barrierc.ir.builtin.shaped import vector
from barrierc.ir.traits import constant_integer
from barrierc.ir.tree import Block, Operation, Value
from barrierc.rewrite.branches import only_branch_to
from barrierc.rewrite.merging import drop_uniform_arguments
from barrierc.rewrite.patterns import Patterns, Replacement, Rewriter

PATTERNS = Patterns()

LONG_CHAIN = 16  # blocks

Edge = tuple[Block, list[Value]]  # a successor, and the values passed to it


def _edges(op: Operation) -> list[Edge]:
    return [(block, op.successor_operands(at)) for at, block in enumerate(op.successors)]


def _jump(b: Rewriter, edge: Edge) -> Operation:
    return b.create("cf.br", edge[1], successors=[edge[0]])


def _next_hop(block: Block) -> Block | None:
    last = block.last
    return last.successors[0] if last is not None and last.name == "cf.br" else None


def _is_relay(block: Block) -> bool:
    """Whether it does nothing but branch on."""
    onward = block.last
    if onward is not block.first or _next_hop(block) is None:
        return False
    return all(user is onward for each in block.arguments for user in each.use_counts())


def _beyond(edge: Edge) -> Edge:
    """Where an edge into a relay leads."""
    relay, passed = edge
    ((target, onward),) = _edges(relay.terminator())
    given: dict[Value, Value] = dict(zip(relay.arguments, passed, strict=True))
    return target, [given.get(value, value) for value in onward]


def _skip_relay(edge: Edge) -> Edge:
    """The edge itself unless it leads to a relay."""
    if not _is_relay(edge[0]):
        return edge
    seen: set[Block] = set()
    hop: Block | None = edge[0]
    while hop is not None and (len(seen) < LONG_CHAIN or _is_relay(hop)):
        if hop in seen:  # there would be no end to skipping round a cycle
            return edge
        seen.add(hop)
        hop = _next_hop(hop)
    return _beyond(edge)


@PATTERNS.on("cf.br", "cf.cond_br", "cf.switch", benefit=2)
def shorten_long_relay_chain(op: Operation, b: Rewriter) -> Replacement:
    """From its far end, in one sweep. Each branch into it would else walk it step by step."""
    for block in op.successors:
        chain: dict[Block, None] = {}
        while block not in chain and _is_relay(block):
            chain[block] = None
            block = block.successors()[0]
        if len(chain) > LONG_CHAIN:
            for branch in [relay.terminator() for relay in reversed(chain)]:
                (edge,) = _edges(branch)
                if _is_relay(edge[0]):
                    b.start_at(branch)
                    b.replace(branch, _jump(b, _beyond(edge)))
            return op
    return None


@PATTERNS.on("cf.assert")
def drop_true_assertion(op: Operation, b: Rewriter) -> Replacement:
    return [] if constant_integer(op.operands[0]) == 1 else None


# Unconditional branches


@PATTERNS.on("cf.br")
def merge_with_successor(op: Operation, b: Rewriter) -> Replacement:
    block, successor, passed = op.block, op.successors[0], op.operands
    if block is None or successor is block or only_branch_to(successor) is None:
        return None
    if any(value in successor.arguments for value in passed):
        return None
    b.erase(op)
    b.inline_block(successor, block, None, passed)
    return op


@PATTERNS.on("cf.br")
def branch_past_relay(op: Operation, b: Rewriter) -> Replacement:
    (edge,) = _edges(op)
    shorter = _skip_relay(edge)
    return None if shorter is edge else _jump(b, shorter)


# Conditional branches


@PATTERNS.on("cf.cond_br")
def branch_on_constant(op: Operation, b: Rewriter) -> Replacement:
    condition = constant_integer(op.operands[0])
    return None if condition is None else _jump(b, _edges(op)[0 if condition else 1])


@PATTERNS.on("cf.cond_br")
def branch_past_relays(op: Operation, b: Rewriter) -> Replacement:
    edges = _edges(op)
    (yes, if_true), (no, if_false) = shorter = [_skip_relay(edge) for edge in edges]
    if shorter == edges:
        return None
    weights = op.attribute("branch_weights")
    condition = op.operands[0]
    return b.create(
        op.name, condition, if_true, if_false, successors=[yes, no], branch_weights=weights
    )


@PATTERNS.on("cf.cond_br")
def branch_both_ways_to_one_block(op: Operation, b: Rewriter) -> Replacement:
    (block, if_true), (other, if_false) = _edges(op)
    if block is not other or (if_true != if_false and len(block.use_counts()) > 1):
        return None
    chosen = [
        x if x is y else b.value("arith.select", op.operands[0], x, y)
        for x, y in zip(if_true, if_false, strict=True)
    ]
    return _jump(b, (block, chosen))


def _deciding_branch(op: Operation) -> Operation | None:
    """A like branch on the same value, by which alone this one is reached."""
    earlier = only_branch_to(op.block)
    if earlier is None or earlier.name != op.name or earlier.operands[0] is not op.operands[0]:
        return None
    return earlier


@PATTERNS.on("cf.cond_br")
def branch_on_decided_condition(op: Operation, b: Rewriter) -> Replacement:
    earlier = _deciding_branch(op)
    if earlier is None:
        return None
    return _jump(b, _edges(op)[0 if earlier.successors[0] is op.block else 1])


@PATTERNS.on("cf.cond_br")
def propagate_condition(op: Operation, b: Rewriter) -> Replacement:
    """In a block that only one side reaches, the condition is a constant."""
    condition, changed = op.operands[0], False
    uses = condition.use_counts()
    for block, truth in zip(op.successors, (True, False), strict=True):
        if len(uses) == 1 or only_branch_to(block) is None:
            continue
        users = [user for user in reversed(block.ops()) if user in uses]
        if users:
            known, changed = b.value("arith.constant", value=bool_attr(truth)), True
            for user in users:
                user.replace_operand(condition, known)
                b.modified(user)
    return op if changed else None


@PATTERNS.on("cf.cond_br")
def branch_away_from_unreachable(op: Operation, b: Rewriter) -> Replacement:
    for side, block in enumerate(op.successors):
        if block.first is not None and block.first.name == "ub.unreachable":
            return _jump(b, _edges(op)[1 - side])
    return None


# Switches

PATTERNS.on("cf.switch")(drop_uniform_arguments)  # before dropping cases leaves a single edge


def _cases(op: Operation) -> tuple[Edge, list[tuple[int, Edge]]]:
    default, *edges = _edges(op)
    return default, list(zip(case_values(op), edges, strict=True))


def _switch(b: Rewriter, flag: Value, default: Edge, cases: list[tuple[int, Edge]]) -> Operation:
    values, edges = [value for value, _ in cases], [edge for _, edge in cases]
    return b.create(
        "cf.switch",
        flag,
        default[1],
        [value for _, passed in edges for value in passed],
        successors=[block for block, _ in [default, *edges]],
        case_values=dense_elements(vector(len(values), flag.type), values) if values else None,
        case_operand_segments=[len(passed) for _, passed in edges],
    )


def _take_case(op: Operation, b: Rewriter, flag: int) -> Operation:
    default, cases = _cases(op)
    return _jump(b, next((edge for value, edge in cases if value == flag), default))


@PATTERNS.on("cf.switch")
def switch_with_only_default(op: Operation, b: Rewriter) -> Replacement:
    return _jump(b, _edges(op)[0]) if len(op.successors) == 1 else None


@PATTERNS.on("cf.switch")
def drop_cases_like_default(op: Operation, b: Rewriter) -> Replacement:
    default, cases = _cases(op)
    kept = [(value, edge) for value, edge in cases if edge != default]
    return None if kept == cases else _switch(b, op.operands[0], default, kept)


@PATTERNS.on("cf.switch")
def switch_on_constant(op: Operation, b: Rewriter) -> Replacement:
    flag = constant_integer(op.operands[0])
    return None if flag is None else _take_case(op, b, flag)


@PATTERNS.on("cf.switch")
def switch_past_relays(op: Operation, b: Rewriter) -> Replacement:
    default, cases = _cases(op)
    shorter = _skip_relay(default), [(value, _skip_relay(edge)) for value, edge in cases]
    return None if shorter == (default, cases) else _switch(b, op.operands[0], *shorter)


@PATTERNS.on("cf.switch")
def switch_on_decided_value(op: Operation, b: Rewriter) -> Replacement:
    earlier = _deciding_branch(op)
    if earlier is None:
        return None
    decided = case_values(earlier)
    for value, block in zip(decided, earlier.successors[1:], strict=True):
        if block is op.block:
            return _take_case(op, b, value)
    default, cases = _cases(op)
    excluded = set(decided)
    kept = [(value, edge) for value, edge in cases if value not in excluded]
    return None if kept == cases else _switch(b, op.operands[0], default, kept)
