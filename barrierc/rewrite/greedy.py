"""The greedy driver: folds and rewrites ops from a worklist until nothing changes.

The order of visits, and where constants end up, decide the order and names of the ops printed.
Both are upstream's, on which users' tests depend.
"""

from __future__ import annotations

from collections.abc import Callable

from barrierc.hints import Final
from barrierc.ir.builtin.locations import UNKNOWN
from barrierc.ir.cfg import unreachable_blocks
from barrierc.ir.declaration import OpDef
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.effects import is_unused, lasting_op, may_be_removable
from barrierc.ir.signature import Signature
from barrierc.ir.terms import Attribute
from barrierc.ir.traits import Constant
from barrierc.ir.tree import Block, Operation, Region, Value
from barrierc.rewrite.folding import fold, folded_values, folding_of
from barrierc.rewrite.patterns import Decline, Patterns, Rewriter, Rule, values_of
from barrierc.rewrite.regions import (
    erase_dead_cycles,
    erase_unreachable_blocks,
    erase_unused_ops,
    merge_blocks,
    regions_within,
)
from barrierc.rewrite.steps import poison_bad_steps

NO_LIMIT: Final = -1
REGION_LEVELS: Final = ("disabled", "normal", "aggressive")

# A round that takes more visits than this is searched for a reason why it might never end.
_VISITS_PER_OP: Final = 8
_SPARE_VISITS: Final = 4096
_WIDE: Final = 32  # regions and results
_MANY_USERS: Final = 32


class GreedyConfig:
    """`region_simplify` is one of `REGION_LEVELS`; the aggressive one merges equal blocks.

    `between_rounds` may change the region further, and tells whether it did.
    """

    def __init__(
        self,
        top_down: bool = False,
        region_simplify: str = "aggressive",
        max_iterations: int = 10,
        max_rewrites: int = NO_LIMIT,
        fold: bool = True,
        between_rounds: Callable[[Region], bool] | None = None,
    ) -> None:
        self.top_down = top_down
        self.region_simplify = region_simplify
        self.max_iterations = max_iterations
        self.max_rewrites = max_rewrites
        self.fold = fold
        self.between_rounds = between_rounds


class Outcome:
    """`converged` is false if a limit was reached before the changes stopped."""

    def __init__(self) -> None:
        self.changed = False
        self.converged = True


class _Plan:
    """What can happen to ops of one kind."""

    def __init__(self, definition: OpDef, rules: list[Rule]) -> None:
        self.folding = folding_of(definition)
        self.constant = None if definition.operands else self.folding.constant
        self.removable = may_be_removable(definition)
        self.rules = rules
        self.inert = not rules and not self.folding.possible  # all it can do is lose its users


class _ConstantPool:
    """The constants gathered at the start of one block, each value once."""

    def __init__(self, block: Block) -> None:
        self.block = block
        self.by_value: dict[object, Operation] = {}
        self.members: set[Operation] = set()


class _Driver(Rewriter):
    def __init__(
        self,
        scope: Region,
        rules_for: Callable[[OpDef], list[Rule]],
        settings: GreedyConfig,
    ) -> None:
        super().__init__()
        self.scope = scope
        self.rules_for = rules_for
        self.settings = settings
        self.plans: dict[OpDef, _Plan] = {}
        self.constant_keys: dict[Signature, object] = {}
        self.worklist: list[Operation] = []
        self.queued: set[Operation] = set()
        self.awaited: set[Operation] = set()
        self.reasons_to_stay: dict[Operation, Operation] = {}
        self.regions: list[Region] = []  # the scope and all inside it
        self.frozen: set[Block] = set()  # whose ops may form a cycle, and are left alone
        self.swept = False  # did the last round end by deleting every unused value?
        self.pooled = False  # has a constant been moved or merged?

    def plan(self, op: Operation) -> _Plan:
        definition = op.signature.definition
        plan = self.plans.get(definition)
        if plan is None:
            plan = self.plans[definition] = _Plan(definition, self.rules_for(definition))
        return plan

    # Keeping the worklist

    def push(self, op: Operation) -> None:
        if op not in self.queued:
            self.queued.add(op)
            self.worklist.append(op)

    def modified(self, op: Operation) -> None:
        """Queue the op and those around it, if it lies in the scope."""
        top: Operation | None = op
        while top is not None and top.block is not None and top.block.region is not self.scope:
            top = top.block.parent()
        if top is None or top.block is None:
            return
        link: Operation | None = op
        while link is not None:
            plan = self.plan(link)
            # A wide op costs too much to look at after each change inside it. The next round does.
            width = len(link.regions) + len(link.signature.result_types)
            can_wait = width > _WIDE and link is not op
            if (plan.removable or not plan.inert) and not can_wait:
                self.push(link)
            link = None if link is top else link.parent()

    def moved(self, op: Operation) -> None:
        self.modified(op)

    def insert(self, op: Operation) -> Operation:
        if self.block is not None:
            self.block.insert(op, self.before)
            self.modified(op)
        return op

    def erase(self, op: Operation) -> None:
        for region in op.regions:
            for inner in reversed(region.ops()):
                self.erase(inner)
        for at in range(op.operand_count()):
            operand = op.operand_at(at)
            # With this user gone, the definition may be dead, or may suit a one-use rule.
            if operand.op is not None and operand.user_count() <= 2:
                self.modified(operand.op)
        super().erase(op)

    # One round

    def gather(self, region: Region, pool: _ConstantPool | None) -> None:
        """Queue a region's ops, and pool its constants."""
        if not region.blocks:
            return
        self.regions.append(region)
        owner = region.op
        if pool is None or owner is None or keeps_constants(owner):
            pool = _ConstantPool(region.blocks[0])
        top_down = self.settings.top_down
        owner_is_queued = False
        for block in region.blocks:
            for op in block.ops():
                plan = self.plan(op)
                constant = plan.constant
                if constant is not None and not self.pool(op, constant, pool):
                    continue
                if top_down and (not plan.inert or self.may_be_dead(op, plan)):
                    self.push(op)
                for inner in op.regions:
                    self.gather(inner, pool)
                if top_down:
                    continue
                if not owner_is_queued:
                    self.modified(op)
                    owner_is_queued = op.block is block  # unless it went to the pool
                elif plan.removable or not plan.inert:
                    self.push(op)

    def may_be_dead(self, op: Operation, plan: _Plan) -> bool:
        return plan.removable and (not self.swept or op.only_result is None) and is_unused(op)

    def pool(self, op: Operation, constant: Constant, pool: _ConstantPool) -> bool:
        """Move a constant to the pool; False if an equal one there replaced it."""
        signature = op.signature
        key = self.constant_keys.get(signature)
        if key is None:
            value = constant.value_of(signature)
            key = (signature.definition.dialect, value, signature.result_types[0])
            self.constant_keys[signature] = key
        known = pool.by_value.get(key)
        if known is not None:
            self.replace_uses(op.result, known.result)
            self.erase(op)
            self.pooled = True
            known.location = UNKNOWN  # it now stands for several lines
            return False
        if op.block is not pool.block:
            op.location = UNKNOWN
        if op.block is not pool.block or not (op.previous is None or op.previous in pool.members):
            op.detach()
            pool.block.insert(op, pool.block.first)
            self.pooled = True
        pool.by_value[key] = op
        pool.members.add(op)
        return True

    def drain(self) -> bool:
        changed = False
        rewrites_left = self.settings.max_rewrites
        visits, patience = 0, _VISITS_PER_OP * len(self.worklist) + _SPARE_VISITS
        while self.worklist and rewrites_left != 0:
            visits += 1
            if visits == patience:
                patience *= 2
                self.break_cycles()
                continue
            op = self.worklist.pop()
            if self.awaited and op not in self.queued:
                continue  # it was brought forward
            self.queued.discard(op)
            if op.block is None or (self.frozen and op.block in self.frozen):
                continue
            plan = self.plan(op)
            if self.remove_if_dead(op, plan) or self.try_folding(op, plan):
                changed = True
            elif plan.rules and self.try_rules(op, plan):
                changed = True
                rewrites_left -= 1
        return changed

    def break_cycles(self) -> None:
        """A rule that looks through definitions never ends on a value that feeds itself.

        Only a block that has become unreachable, or one of a graph region, can hold such a value.
        """
        regions = regions_within(self.scope)
        erase_unreachable_blocks(self, regions)
        for region in regions:
            self.frozen.update(unreachable_blocks(region))
            self.frozen.update([block for block in region.blocks if _uses_ahead(block)])

    def remove_if_dead(self, op: Operation, plan: _Plan) -> bool:
        if not plan.removable or not is_unused(op):
            return False
        # Each change in a loop's body queues the loop again, so remember why it has to stay.
        reason = self.reasons_to_stay.get(op) if op.regions else None
        if reason is None or not op.encloses(reason) or lasting_op(reason) is None:
            reason = lasting_op(op)
        if reason is not None:
            if op.regions:
                self.reasons_to_stay[op] = reason
            return False
        self.erase(op)
        return True

    def try_folding(self, op: Operation, plan: _Plan) -> bool:
        folded = fold(op, plan.folding) if self.settings.fold else None
        if folded is None:
            return False
        if not folded:
            self.modified(op)
            return True
        if self.postpone(op, folded[0]):
            return True
        self.start_at(op)
        values = folded_values(self, op, folded)
        if values is not None:
            self.replace(op, values)
        return values is not None

    def postpone(self, op: Operation, replacement: Value | Attribute) -> bool:
        """Let the replacement fold first, or many users would move up a chain link by link."""
        maker = replacement.op if isinstance(replacement, Value) else None
        if maker is None or op.only_result is None or op.only_result.user_count() <= _MANY_USERS:
            return False
        if maker not in self.queued or maker in self.awaited:
            return False
        self.awaited.add(maker)
        self.push(op)
        self.worklist.append(maker)
        return True

    def try_rules(self, op: Operation, plan: _Plan) -> bool:
        for rule in plan.rules:
            if rule.fruitless.include(op):
                continue
            self.start_at(op)
            try:
                replacement = rule.apply(op, self)
            except Decline:
                continue
            except Invalid as fault:
                raise op.locate(fault) from None
            if replacement is None:
                rule.fruitless.add(op)
                continue
            if replacement is op:
                self.modified(op)
            else:
                self.replace(op, values_of(replacement))
            return True
        return False

    def simplify(self, rewritten: bool) -> bool:
        if rewritten:
            self.regions = regions_within(self.scope)
            erase_unreachable_blocks(self, self.regions)
        changed = erase_dead_cycles(self, self.regions)
        if rewritten or changed:
            erase_unused_ops(self, self.regions)
            self.swept = self.settings.region_simplify == "normal"
        if self.settings.region_simplify == "aggressive":
            changed |= merge_blocks(self, self.regions)
        return changed

    def run(self, outcome: Outcome) -> None:
        settings = self.settings
        rounds_left = settings.max_iterations
        while rounds_left != 0:
            rounds_left -= 1
            self.worklist.clear()
            self.queued.clear()
            self.awaited.clear()
            self.regions = []
            self.gather(self.scope, None)
            if settings.top_down:
                self.worklist.reverse()
            changed = erase_unreachable_blocks(self, self.regions)
            changed |= self.drain()
            if settings.region_simplify != "disabled":
                changed |= self.simplify(changed)
            if settings.between_rounds is not None and settings.between_rounds(self.scope):
                changed, self.swept = True, False
            outcome.changed |= changed or self.pooled
            if not changed:
                return
        outcome.converged = False


def _uses_ahead(block: Block) -> bool:
    """Whether an op uses its own result, or that of a later op of the block."""
    return any(
        operand.op is not None and operand.op.block is block and not operand.op.is_before(op)
        for op in block.ops()
        for operand in op.operands
    )


def keeps_constants(op: Operation) -> bool:
    definition = op.signature.definition
    return definition.is_isolated or not definition.registered


def rewrite_by(
    root: Operation, rules_for: Callable[[OpDef], list[Rule]], settings: GreedyConfig
) -> Outcome:
    """As `rewrite_greedily`, asking for the rules of each kind of op when it first appears."""
    outcome = Outcome()
    for region in root.regions:
        _Driver(region, rules_for, settings).run(outcome)
    if outcome.changed:
        poison_bad_steps(root)
    return outcome


def rewrite_greedily(
    root: Operation, patterns: Patterns, settings: GreedyConfig | None = None
) -> Outcome:
    """Rewrite all that is inside `root`."""
    return rewrite_by(root, lambda op: patterns.rules.get(op.name, []), settings or GreedyConfig())
