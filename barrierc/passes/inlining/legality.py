"""Whether a function's body may take the place of a call."""

from __future__ import annotations

from barrierc.analysis.call_graph import has_final_body, is_function
from barrierc.dialects.common.functions import BOUND_TO_FUNCTION
from barrierc.ir.builtin.attributes import StringAttr
from barrierc.ir.builtin.types import INDEX
from barrierc.ir.declaration import PURE
from barrierc.ir.effects import effects_of
from barrierc.ir.interfaces import RETURNS, Call
from barrierc.ir.traits import SingleBlock, constant_of
from barrierc.ir.tree import BlockArgument, Operation, Region
from barrierc.rewrite.branches import is_unterminated

# The dialects whose regions take a body. Upstream leaves calls in the others, such as gpu's.
HOSTS = ("affine", "func", "llvm", "memref", "scf", "spirv")
# A function that has one of these, as an attribute or passed through to LLVM, stays whole.
KEEPING = "no_inline noduplicate personality presplitcoroutine returns_twice strictfp".split()


def _is_kept(function: Operation) -> bool:
    passed = function.get("passthrough") if "passthrough" in function.definition.attributes else ()
    words = {each.value for each in passed or () if isinstance(each, StringAttr)}
    return (
        not words.union(function.signature.properties).isdisjoint(KEEPING)
        or getattr(function.get("function_type"), "variadic", False)
        or any("llvm.inalloca" in each for each in function.get("arg_attrs") or ())
    )


def _can_move(op: Operation, function: Operation) -> bool:
    definition = op.definition
    if definition.has(RETURNS):
        return op.parent() is function
    if "TailCallKind" in definition.attributes and op.get("TailCallKind") == "musttail":
        return False
    return definition.registered and not definition.has(BOUND_TO_FUNCTION)


def is_straight(body: Region) -> bool:
    """Whether its ops can stand in a block without a branch."""
    return len(body.blocks) == 1 and body.entry.terminator().definition.has(RETURNS)


class Callee:
    """What is known of a function for as long as it stays as it is."""

    def __init__(self, function: Operation) -> None:
        self.function = function
        self.body = function.regions[0]
        self.ops = function.walk()[1:]
        self.size = len(self.ops)
        self.dialects = {op.definition.dialect for op in self.ops}
        self.is_straight = is_straight(self.body)
        self.can_move = (
            has_final_body(function)
            and not _is_kept(function)
            and all(_can_move(op, function) for op in self.ops)
        )

    def can_replace(self, call: Operation) -> bool:
        host = call.parent()
        if host is None or call.block is None or host.definition.dialect not in HOSTS:
            return False
        if call.definition.is_terminator or call.attribute("no_inline") or not self.can_move:
            return False
        if call.definition.dialect != self.function.definition.dialect:
            return False
        if "op_bundle_operands" in call.definition.operands and call.get("op_bundle_sizes"):
            return False
        if not self.is_straight and not _may_branch(host, call):
            return False
        if host.definition.dialect == "affine":
            return all(self._suits_affine_loop(op, call) for op in self.body.ops())
        return "affine" not in self.dialects or is_function(host)

    def _suits_affine_loop(self, op: Operation, call: Operation) -> bool:
        """What was a symbol at the top of a function may be none inside a loop."""
        from barrierc.dialects.affine.scopes import AffineScope

        is_pure = not op.regions and effects_of(op) == PURE
        if "map" not in op.definition.attributes or op.definition.dialect != "affine":
            return is_pure
        trait, scope = call.definition.find(Call), AffineScope(call, in_doubt=False)
        assert trait is not None
        passed, map = trait.arguments_of(call), op.get("map")
        for at, operand in enumerate(op.operands[len(op.operands) - map.input_count :]):
            is_dimension = at < map.dim_count
            if operand.type is not INDEX or constant_of(operand) or (is_pure and is_dimension):
                continue
            is_valid = scope.is_dimension if is_dimension else scope.is_symbol
            if not (isinstance(operand, BlockArgument) and is_valid(passed[operand.index()])):
                return False
        return True


def _may_branch(host: Operation, call: Operation) -> bool:
    assert call.block is not None
    is_limited = any(kind.most is not None for kind in host.definition.regions.values())
    return not (is_limited or host.definition.find(SingleBlock) or is_unterminated(call.block))
