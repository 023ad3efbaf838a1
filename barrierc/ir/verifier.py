"""Verifies an op tree.

Each isolated op, such as a function, reports its own first error. Within one, the order is
upstream's: an op's own checks, then its regions, then the checks on those, and dominance last.
"""

from __future__ import annotations

from barrierc.ir.builtin.types import quoted_types
from barrierc.ir.cfg import Dominance
from barrierc.ir.declaration import BEHAVIOUR, NO_TERMINATOR, PREDICATE, STRUCTURE, TreeTrait
from barrierc.ir.diagnostics import Diagnostic, DiagnosticError, Invalid, note
from barrierc.ir.dialect import find_dialect
from barrierc.ir.invariants import (
    check_branch_operands,
    check_constraints,
    check_counts,
    check_region_and_successor_counts,
    check_regions,
)
from barrierc.ir.signature import Signature
from barrierc.ir.symbols import SymbolTables, is_symbol_table, symbol_name
from barrierc.ir.tree import Block, BlockArgument, Operation, Value


def verify(root: Operation) -> None:
    """Raise `DiagnosticError` unless the op and all inside it are valid."""
    Verifier().verify_isolated(root)


def verify_signature(op: Signature) -> None:
    """Raise `Invalid` if no op of this signature can be valid, wherever it stands."""
    _verify_declared(op, None)


class Scope:
    """What the walk of one isolated op leaves for its end."""

    def __init__(self, root: Operation) -> None:
        self.root = root
        self.outsider: Operation | None = None  # uses a value from outside the root
        self.undominated: DiagnosticError | None = None


class Verifier:
    def __init__(self) -> None:
        self.dominance = Dominance()
        self.symbols = SymbolTables()
        self.symbol_users: list[Operation] = []

    def verify_isolated(self, op: Operation) -> None:
        scope = Scope(op)
        self._verify_op(op, scope)
        if scope.undominated is not None:
            raise scope.undominated

    def _verify_op(self, op: Operation, scope: Scope) -> None:
        try:
            if op.successors and op.next is not None:
                raise Invalid(
                    "operation with block successors must terminate its parent block", bare=True
                )
            _verify_attributes(op)
            if op.definition.registered:
                _verify_declared(op.signature, op)
            if op.definition.symbol_checks:
                self.symbol_users.append(op)
            if op.regions:
                self._verify_regions(op, scope)
        except Invalid as fault:
            raise op.locate(fault) from None

    def _verify_regions(self, op: Operation, scope: Scope) -> None:
        first_user = len(self.symbol_users)
        isolated: list[Operation] = []
        for region in op.regions:
            for block in region.blocks:
                self._verify_block(block, scope, isolated)
        failures: list[Diagnostic] = []
        for each in isolated:
            try:
                self.verify_isolated(each)
            except DiagnosticError as failure:
                failures.extend(failure.diagnostics)
        if failures:
            raise DiagnosticError(*failures)

        if op is scope.root and scope.outsider is not None:
            reason = note(op.location, "required by region isolation constraints")
            raise scope.outsider.error("using value defined outside the region", notes=[reason])
        for trait in op.definition.traits:
            if isinstance(trait, TreeTrait):
                trait.verify_regions(op)
        if is_symbol_table(op):
            self._verify_symbols(op, first_user)
        for check in op.definition.region_checks:
            check(op)

    def _verify_block(self, block: Block, scope: Scope, isolated: list[Operation]) -> None:
        if block.first is None and not _may_lack_terminator(block):
            raise Invalid("empty block: expect at least a terminator", bare=True)
        block.number_ops()
        region = block.region
        dominator = block  # the last other block found to dominate this one
        op = block.first
        while op is not None:
            for index in range(op.operand_count()):
                operand = op.operand_at(index)
                definer = operand.op
                home = operand.defining_block() if definer is None else definer.block
                if home is block:
                    if definer is None or definer.order < op.order:
                        continue
                elif home is dominator:
                    continue
                elif (
                    home is not None
                    and home.region is region
                    and self.dominance.dominates(home, block)
                ):
                    dominator = home
                    continue
                self._check_distant_use(op, operand, scope)
            if op.regions and op.signature.definition.is_isolated:
                isolated.append(op)
            elif not op.signature.self_contained or op.regions or op.successors:
                self._verify_op(op, scope)
            op = op.next
        _check_terminator(block)

    def _check_distant_use(self, op: Operation, operand: Value, scope: Scope) -> None:
        assert op.block is not None
        root = scope.root
        if root.definition.is_isolated and not any(each.defines(operand) for each in root.regions):
            scope.outsider = scope.outsider or op
        elif (
            scope.undominated is None
            and not self.dominance.value_dominates(operand, op)
            and self.dominance.is_reachable(op.block)
        ):
            scope.undominated = _dominance_error(op, operand)

    def _verify_symbols(self, table: Operation, first_user: int) -> None:
        if len(table.regions) != 1 or len(table.regions[0].blocks) != 1:
            raise Invalid("Operations with a 'SymbolTable' must have exactly one block")
        index = self.symbols.of(table)
        for op in table.regions[0].entry.ops():
            name = symbol_name(op)
            if name is not None and index[name] is not op:
                earlier = note(index[name].location, "see existing symbol definition here")
                message = f"redefinition of symbol named '{name}'"
                raise DiagnosticError(Diagnostic(op.location, message, notes=[earlier]))
        users = self.symbol_users[first_user:]
        del self.symbol_users[first_user:]
        for user in users:
            try:
                for check in user.definition.symbol_checks:
                    check(user, self.symbols)
            except Invalid as fault:
                raise user.locate(fault) from None


def _verify_attributes(op: Operation) -> None:
    for name, attribute in op.signature.discardable.items():
        dialect = find_dialect(name.partition(".")[0]) if "." in name else None
        if dialect is not None and dialect.verify_attribute is not None:
            dialect.verify_attribute(op, name, attribute)


def _verify_declared(signature: Signature, op: Operation | None) -> None:
    """The checks of the signature, unless it has passed them, and between them those of `op`."""
    definition = signature.definition
    fresh = not signature.verified
    if op is not None:
        check_region_and_successor_counts(op)
    if fresh:
        check_counts(signature)
    in_tree = _verify_traits(signature, op, STRUCTURE)
    if fresh:
        check_constraints(signature)
        _verify_traits(signature, op, PREDICATE)
    if op is not None and op.regions:
        check_regions(op)
    in_tree = _verify_traits(signature, op, BEHAVIOUR) or in_tree
    if op is not None and op.successors:
        check_branch_operands(op)
    if op is not None and definition.is_terminator and op.next is not None:
        raise Invalid("must be the last operation in the parent block")
    if fresh:
        for check in definition.signature_checks:
            check(signature)
        _check_inferred_results(signature)
        signature.verified = True
        signature.self_contained = not (in_tree or _needs_place(signature))
    if op is not None:
        for op_check in definition.op_checks:
            op_check(op)


def _verify_traits(signature: Signature, op: Operation | None, stage: int) -> bool:
    """Check the traits of one stage, and say whether any of them needs to see the tree."""
    in_tree = False
    for trait in signature.definition.traits:
        if trait.stage() == stage:
            if not signature.verified:
                trait.verify(signature)
            if isinstance(trait, TreeTrait):
                in_tree = True
                if op is not None:
                    trait.verify_op(op)
    return in_tree


def _needs_place(signature: Signature) -> bool:
    definition = signature.definition
    return bool(
        definition.op_checks
        or definition.symbol_checks
        or definition.regions
        or definition.successors
        or definition.is_terminator
        or any("." in name for name in signature.discardable)
    )


def _check_inferred_results(signature: Signature) -> None:
    infer = signature.definition.infer_results
    if infer is not None and (inferred := list(infer(signature))) != signature.result_types:
        raise Invalid(
            f"inferred type(s) {quoted_types(inferred)} are incompatible with return type(s) of "
            f"operation {quoted_types(signature.result_types)}"
        )


def _may_lack_terminator(block: Block) -> bool:
    parent = block.parent()
    if parent is None or block.region is None:
        return True
    definition = parent.definition
    return len(block.region.blocks) == 1 and (
        not definition.registered or definition.has(NO_TERMINATOR)
    )


def _check_terminator(block: Block) -> None:
    last = block.last
    if last is None:
        return
    for successor in last.successors:
        if block.region is None or successor.region is not block.region:
            raise last.error("branching to block of a different region")
        if successor is block.region.entry:
            raise Invalid("entry block of region may not have predecessors", bare=True)
    definition = last.definition
    if definition.registered and not definition.is_terminator and not _may_lack_terminator(block):
        message = f"block with no terminator, has '{last.name}'"
        raise DiagnosticError(Diagnostic(last.location, message))


def _dominance_error(op: Operation, operand: Value) -> DiagnosticError:
    message = f"operand #{op.operands.index(operand)} does not dominate this use"
    home, here = operand.defining_block(), op.block
    assert here is not None
    if home is here:
        place = "in the same block"
    elif home is None or home.region is None:
        place = "that is detached"
    elif home.region is here.region:
        place = "in the same region"
    elif any(
        each.block is not None and each.block.region is home.region for each in _ancestors(op)
    ):
        place = "in a parent region"
    elif here.region is not None and here.region.defines(operand):
        place = "in a child region"
    else:
        place = "neither in a parent nor in a child region"
    if isinstance(operand, BlockArgument):
        number = operand.block.region.blocks.index(operand.block) if operand.block.region else 0
        remark = note(
            operand.location, f"operand defined as a block argument (block #{number} {place})"
        )
    else:
        assert operand.op is not None
        remark = note(operand.op.location, f"operand defined here (op {place})")
    return DiagnosticError(Diagnostic(op.location, message, notes=[remark]))


def _ancestors(op: Operation) -> list[Operation]:
    parent = op.parent()
    return [] if parent is None else [parent, *_ancestors(parent)]
