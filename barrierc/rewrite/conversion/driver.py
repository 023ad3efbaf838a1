"""The conversion driver: rewrites ops, in order, until those that remain are legal.

Replacements are only recorded while rules run, so a rule still sees the original op with its
original operands, and finds the converted ones on the rewriter. Where a converted value meets an
unconverted user, or the reverse, a cast right after the definition bridges the two:

    %0 = arith.addi %a, %a : index          %0 = unrealized_conversion_cast %a : index to i64
    return %0 : index                  =>   %1 = llvm.add %0, %0 : i64
                                            %2 = unrealized_conversion_cast %1 : i64 to index
                                            return %2 : index

A rule that declines, or whose new ops cannot be made legal, is taken back.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from barrierc.hints import Final
from barrierc.ir.builder import Builder
from barrierc.ir.builtin.locations import Location
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.signature import Signature
from barrierc.ir.terms import Type
from barrierc.ir.tree import Block, BlockArgument, Operation, Region, Value
from barrierc.ir.verifier import verify_signature
from barrierc.rewrite.branches import (
    EdgeEdits,
    passes_operands,
    why_not_splittable,
)
from barrierc.rewrite.conversion.casts import CAST, reconcile
from barrierc.rewrite.conversion.declined import not_legalized, note_declined
from barrierc.rewrite.conversion.legality import ILLEGAL, LEGAL, Target, TypeConverter
from barrierc.rewrite.conversion.rewrite_cache import record_rewrite
from barrierc.rewrite.conversion.value_mapping import (
    ValueMapping,
    blocks_by_dominance,
    can_materialize,
)
from barrierc.rewrite.folding import fold_fully, folding_of, may_fold
from barrierc.rewrite.patterns import Decline, Patterns, Rewriter, Rule, values_of
from barrierc.rewrite.steps import poison_bad_steps

__all__ = [
    "ConversionRewriter",
    "Decline",
    "Patterns",
    "Target",
    "TypeConverter",
    "convert",
]

MAX_DEPTH: Final = 64  # of rules applied to the ops that other rules made

Checkpoint = tuple[int, int, int, int]


class ConversionRewriter(Rewriter):
    """`operands` holds the converted operands of the op at hand; `types` is the type converter.

    A rule may also return a list with a list of values for each result. Change blocks and regions
    only through the rewriter, so that it can take the rule back.
    """

    def __init__(self, types: TypeConverter) -> None:
        super().__init__()
        self.types = types
        self.operands: list[Value] = []
        self.expanded: list[list[Value]] = []  # the values that stand for each original operand
        self.subject: Operation | None = None
        self.mapping = ValueMapping()
        self.created: list[Operation] = []
        self.pending: list[Operation] = []  # by the rule at hand, and so yet to be made legal
        self.replaced: list[Operation | Value] = []
        self.erased: set[Operation] = set()
        self.retyped: dict[Block, Sequence[Sequence[Type]]] = {}  # for each old argument
        self.undo_log: list[Callable[[], object]] = []

    # The converted operands, by their declared names

    def groups(self, name: str) -> list[list[Value]]:
        """For each operand of a group, the values that stand for it."""
        assert self.subject is not None
        start, end = self.subject.signature.operand_spans()[name]
        return self.expanded[start:end]

    def group(self, name: str) -> list[Value]:
        return [value for values in self.groups(name) for value in values]

    def operand(self, name: str) -> Value:
        values = self.group(name)
        if len(values) != 1:
            raise Decline(f"its operand '{name}' becomes {len(values)} values where one is needed")
        return values[0]

    def optional(self, name: str) -> Value | None:
        return self.operand(name) if self.groups(name) else None

    def successor_operands(self, index: int) -> list[Value]:
        assert self.subject is not None
        start, end = self.subject.signature.successor_span(index)
        return [value for values in self.expanded[start:end] for value in values]

    def converted(self, value: Value) -> list[Value]:
        """The values that stand for any original value, cast to the converted types if need be."""
        types = self.types.expand(value.type)
        if not types:
            return []
        found = self.mapping.lookup(value, types)
        if found is None:
            inputs = self.mapping.latest(value)
            if not can_materialize(inputs):
                raise Decline("an operand comes from an op that ends its block")
            found = self.mapping.materialize_cast(inputs, types, value.type, self.location)
            cast = found[0].op
            assert cast is not None
            self.created.append(cast)
        return found

    def begin_rule(self, op: Operation, converts: bool) -> None:
        self.start_at(op)
        self.subject = op
        self.pending = []
        self.operands = []
        self.expanded = []
        for at in range(op.operand_count()):
            operand = op.operand_at(at)
            values = self.converted(operand) if converts else self.mapping.latest(operand)
            self.expanded.append(values)
            for value in values:
                self.operands.append(value)

    # Changes

    def insert(self, op: Operation) -> Operation:
        if self.block is not None:
            self.block.insert(op, self.before)
            self.created.append(op)
            self.pending.append(op)
        return op

    def clone(self, op: Operation, values: dict[Value, Value] | None = None) -> Operation:
        copy = super().clone(op, values)
        self.pending.extend(copy.walk()[1:])
        return copy

    def modified(self, op: Operation) -> None:
        self.pending.append(op)

    def on_undo(self, undo: Callable[[], object]) -> None:
        self.undo_log.append(undo)

    def replace_uses(self, old: Value, new: Value) -> None:
        self.replace_value(old, [new])

    def replace_value(self, old: Value, new: Sequence[Value]) -> None:
        self.mapping.map(old, list(new))
        self.replaced.append(old)

    def replace(self, op: Operation, replacement: Value | Sequence[Value] | Operation) -> None:
        self.replace_by_any(op, replacement)

    def replace_by_any(self, op: Operation, replacement: object) -> None:
        """As `replace`, but a result may be replaced by a list of values."""
        parts = replacement if isinstance(replacement, (list, tuple)) else values_of(replacement)
        if op.only_result is not None and len(parts) == 1:
            self.mapping.map(op.only_result, values_of(parts[0]))
        elif parts or op.results:
            for result, part in zip(op.results, parts, strict=True):
                self.mapping.map(result, values_of(part))
        self.erase(op)

    def erase(self, op: Operation) -> None:
        self.replaced.append(op)
        self.erased.add(op)
        if op.regions:
            self.erased.update(op.walk())

    def split_block(self, block: Block, first: Operation | None) -> Block:
        if reason := why_not_splittable(block):
            raise Decline(reason)
        return super().split_block(block, first)

    def convert_block(self, block: Block, types: Sequence[Sequence[Type]] | None = None) -> None:
        """Give a block new arguments: for each old one, those of `types` or of the converter."""
        old = block.arguments
        if types is None:
            if not old:
                return
            types = [self.types.expand(argument.type) for argument in old]
        if [type for group in types for type in group] == block.argument_types():
            return
        block.set_arguments([])
        self.retyped[block] = types
        self.on_undo(lambda: self._restore_arguments(block, old))
        for argument, group in zip(old, types, strict=True):
            new = [block.add_argument(type, argument.location) for type in group]
            self.replace_value(argument, new)

    def _restore_arguments(self, block: Block, arguments: list[BlockArgument]) -> None:
        block.set_arguments(arguments)
        self.retyped.pop(block, None)

    def convert_region(
        self, region: Region, entry_types: Sequence[Sequence[Type]] | None = None
    ) -> None:
        for block in region.blocks[1:]:
            self.convert_block(block)
        if region.blocks:
            self.convert_block(region.entry, entry_types)

    # Taking back, and making final

    def checkpoint(self) -> Checkpoint:
        return (
            len(self.created),
            len(self.replaced),
            len(self.mapping.history),
            len(self.undo_log),
        )

    def roll_back(self, checkpoint: Checkpoint) -> None:
        created, replaced, mapped, undos = checkpoint
        while len(self.replaced) > replaced:
            old = self.replaced.pop()
            if isinstance(old, Operation):
                self.erased.difference_update(old.walk())
        while len(self.undo_log) > undos:
            self.undo_log.pop()()
        while len(self.created) > created:
            op = self.created.pop()
            self.mapping.casts.pop(op, None)
            op.erase()
        self.mapping.forget_since(mapped)

    def keep_changes(self) -> None:
        """Nothing that was done so far will be taken back."""
        self.created.clear()
        self.undo_log.clear()
        self.mapping.history.clear()

    def commit(self) -> None:
        for old in self.replaced:
            if isinstance(old, Operation):
                old.erase()
        replacements = {value for values in self.mapping.next.values() for value in values}
        for old in self.replaced:
            for value in values_of(old):
                if value.source_name:
                    self._pass_name_on(value)
                if value.is_used() or value in replacements:
                    self._redirect_uses(value)
        edits = EdgeEdits()
        for block, groups in self.retyped.items():
            self._mend_branches(block, groups, edits)
        edits.apply()
        casts = [cast for cast in self.mapping.casts if cast.block is not None]
        for cast in reconcile(casts):
            made = self._materialize(cast)
            if made is not None:
                cast.replace_uses(made)
                cast.erase()

    def _materialize(self, cast: Operation) -> list[Value] | None:
        builder = Builder(cast.location)
        builder.place_before(cast)
        original, inputs, types = self.mapping.casts[cast], cast.operands, self.types
        return types.emit_cached(
            (original, cast.signature),
            builder,
            inputs,
            lambda: types.materialize(builder, inputs, cast.signature.result_types, original),
        )

    def _pass_name_on(self, old: Value) -> None:
        """The parts of a value, such as a memref's pointers and sizes, are named as a group."""
        parts = self.mapping.latest(old)
        stem = old.source_name.replace("#", "_")
        for index, part in enumerate(parts):
            if not part.source_name:
                part.source_name = old.source_name if len(parts) == 1 else f"{stem}#{index}"

    def _mend_branches(
        self, block: Block, groups: Sequence[Sequence[Type]], edits: EdgeEdits
    ) -> None:
        """Cast what the branches that were not converted pass to a block that was."""
        for branch, index in self.edges.into(block):
            passed = branch.successor_operands(index)
            if [each.type for each in passed] != block.argument_types() and passes_operands(branch):
                builder = Builder(branch.location)
                builder.place_before(branch)
                new: list[Value] = []
                for value, types in zip(passed, groups, strict=True):
                    cast = builder.create(CAST, [value], results=types)
                    self.mapping.casts[cast] = value.type
                    new.extend(cast.results)
                edits.set_operands((branch, index), new)

    def _redirect_uses(self, old: Value) -> None:
        """Point the users that were not converted at a value of the type that they expect."""
        found = self.mapping.lookup(old, [old.type])
        if found is None or found[0] is old:
            inputs = self.mapping.lookup(old, None)
            location = old.location if isinstance(old, BlockArgument) else self.location
            if old.op is not None:
                location = old.op.location
            if inputs is None or inputs[0] is old:
                inputs = []  # the value was dropped, but some op still uses it
            if not (inputs and can_materialize(inputs)):
                self._cast_at_each_use(old, inputs, location)
                return
            found = self.mapping.materialize_cast(inputs, [old.type], old.type, location)
        new = found[0]
        is_erased = old.op is not None and old.op.block is None
        for user in old.users():
            if is_erased or user is not new.op:  # in a graph region, an op may use its own result
                user.replace_operand(old, new)

    def _cast_at_each_use(self, old: Value, inputs: list[Value], location: Location) -> None:
        builder = Builder(location)
        for user in old.users():
            builder.place_before(user)
            cast = builder.create(CAST, inputs, results=[old.type])
            self.mapping.casts[cast] = old.type
            user.replace_operand(old, cast.results[0])


def _collect(op: Operation, found: list[Operation]) -> None:
    """The op and all inside it, definitions before their uses."""
    found.append(op)
    for region in op.regions:
        for block in blocks_by_dominance(region):
            inner = block.first
            while inner is not None:
                _collect(inner, found)
                inner = inner.next


class _Legalizer:
    def __init__(self, patterns: Patterns, target: Target, types: TypeConverter) -> None:
        self.rules = patterns.rules
        self.target = target
        self.rewriter = ConversionRewriter(types)
        self.reasons: list[str] = []
        self.faults: dict[Signature, str] = {}
        self.rewrite_cache = types.rewrite_cache

    def legalize(self, op: Operation, depth: int) -> bool:
        if op in self.rewriter.erased or self.target.status(op) == LEGAL:
            return True
        if depth and op.signature.name == CAST:  # a rule may always make one
            return True
        if depth > MAX_DEPTH:
            return False
        foldable = op.block is not None and may_fold(op, folding_of(op.signature.definition))
        if foldable and self._try_folding(op, depth):
            return True
        rules = self.rules.get(op.signature.name)
        if rules is not None:
            for rule in rules:
                if self._try_rule(op, rule, depth):
                    return True
        elif objection := self.target.objection_to(op):
            self.reasons.append(objection)
        elif depth:
            self.reasons.append(f"it needs '{op.name}', which this pass does not lower")
        return False

    def _try_folding(self, op: Operation, depth: int) -> bool:
        rewriter = self.rewriter
        checkpoint = rewriter.checkpoint()
        operands, signature = op.operands, op.signature
        rewriter.start_at(op)
        rewriter.pending = []
        values = fold_fully(rewriter, op)
        if values is None:
            return False
        if not values:
            return self.legalize(op, depth + 1)
        # Skipping to each value's replacement keeps the chains short where many folds follow on.
        rewriter.replace_by_any(op, [rewriter.mapping.latest(value) for value in values])
        said = len(self.reasons)
        if self._legalize_pending(checkpoint, depth):
            return True
        del self.reasons[said:]
        op.set_operands(operands)
        op.signature = signature
        return False

    def _try_rule(self, op: Operation, rule: Rule, depth: int) -> bool:
        rewriter = self.rewriter
        checkpoint = rewriter.checkpoint()
        try:
            rewriter.begin_rule(op, rule.converts)
            replacement = self._apply_cached(op, rule) if rule.uniform else rule.apply(op, rewriter)
        except Decline as decline:
            self.reasons.append(decline.reason)
            rewriter.roll_back(checkpoint)
            return False
        except Invalid as fault:
            raise op.locate(fault) from None
        if replacement is None:
            rewriter.roll_back(checkpoint)
            return False
        if op not in rewriter.erased:
            if replacement is op:
                rewriter.modified(op)
            else:
                rewriter.replace_by_any(op, replacement)
        return self._legalize_pending(checkpoint, depth)

    def _apply_cached(self, op: Operation, rule: Rule) -> list[Value] | None:
        """Apply a uniform rule, from the cache if it is there."""
        rewriter, key = self.rewriter, (rule, op.signature)
        cached = self.rewrite_cache.get(key)
        if cached is not None:
            return cached.replay(rewriter, rewriter.operands)
        replacement = rule.apply(op, rewriter)
        if replacement is None:
            return None
        values = values_of(replacement)
        self.rewrite_cache[key] = record_rewrite(rewriter.operands, rewriter.pending, values)
        return values

    def _can_be_valid(self, signature: Signature) -> bool:
        """Rules need not know all that their new ops demand of a type, such as its width."""
        if signature.verified or not signature.definition.registered:
            return True
        fault = self.faults.get(signature)
        if fault is None:
            try:
                verify_signature(signature)
                fault = ""
            except Invalid as invalid:
                fault = f"it would become an invalid '{signature.name}': {invalid.message}"
            self.faults[signature] = fault
        if fault:
            self.reasons.append(fault)
        return not fault

    def _legalize_pending(self, checkpoint: Checkpoint, depth: int) -> bool:
        for op in self.rewriter.pending:
            if not (self._can_be_valid(op.signature) and self.legalize(op, depth + 1)):
                self.rewriter.roll_back(checkpoint)
                return False
        return True


def convert(
    root: Operation,
    patterns: Patterns,
    target: Target,
    types: TypeConverter | None = None,
) -> None:
    """Convert `root` and all inside it.

    An op that stays illegal is an error. A `Declined` hears why rules left any other as it is.
    """
    legalizer = _Legalizer(patterns, target, types or TypeConverter())
    ops: list[Operation] = []
    _collect(root, ops)
    for op in ops:
        legalizer.reasons.clear()
        legalizer.rewriter.keep_changes()
        if legalizer.legalize(op, 0):
            continue
        reason = "; ".join(dict.fromkeys(legalizer.reasons))
        if target.status(op) == ILLEGAL:
            raise not_legalized(op, reason or "this pass has no rule for it", forbidden=True)
        if reason:
            note_declined(op, reason)
    legalizer.rewriter.commit()
    poison_bad_steps(root)
