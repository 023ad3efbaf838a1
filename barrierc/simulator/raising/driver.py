"""Finds the ops to raise, expands each signature once, and pastes the expansions into a copy."""

from __future__ import annotations

from collections.abc import Callable
from importlib import import_module
from typing import Any

from barrierc.analysis.known_bits import KnownBitsAnalysis
from barrierc.dialects.llvm.types import StructType
from barrierc.ir.builder import Builder
from barrierc.ir.builtin.attributes import wrap_signed
from barrierc.ir.builtin.types import I32, IntegerType
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.effects import is_dead
from barrierc.ir.signature import Signature
from barrierc.ir.symbols import symbol_name
from barrierc.ir.tree import Operation, Value, new_operation
from barrierc.rewrite.patterns import Rewriter
from barrierc.simulator.raising.expansion import Expansion, pack
from barrierc.simulator.raising.reflection import REFLECTORS, Reflection

INLINE_PTX = "nvvm.inline_ptx"
_CALLS = ("llvm.call", "func.call")
_SPELLINGS = frozenset({"llvm.inline_asm", "llvm.call_intrinsic", *_CALLS})
# By how a callee's name starts, the module whose `expand(b, name)` raises the call.
_CALLEES = {
    "llvm.": "intrinsics",
    "__nv_": "libraries",
    "__ocml_": "libraries",
    "__ockl_": "libraries",
}


def raise_ops(root: Operation) -> Operation:
    """A raised copy of a verified tree, or the tree itself if there is nothing to raise."""
    ops = root.walk()
    is_copy = any(op.name == INLINE_PTX for op in ops)
    if is_copy:
        root = Builder().clone(root, {})
        _number_placeholders(root)
        ops = root.walk()
    defined = {symbol_name(op) for op in ops if op.regions and op.regions[0].blocks}
    expansions = Expansions()
    found = [
        (at, expansion)
        for at, op in enumerate(ops)
        if op.name in _SPELLINGS
        and not (op.name in _CALLS and _callee(op.signature) in defined)
        and isinstance(expansion := expansions.of(op), Expansion)
    ]
    if found and not is_copy:
        root = Builder().clone(root, {})
        ops = root.walk()
    for at, expansion in found:
        _paste(expansion, ops[at])
    return root


def why_unraised(op: Operation) -> str:
    """For a call or a piece of assembly that `raise_ops` left; empty for any other op."""
    outcome = Expansions().of(op) if op.name in _SPELLINGS else ""
    return outcome if isinstance(outcome, str) else ""


def _number_placeholders(root: Operation) -> None:
    """Make `llvm.inline_asm` of each `nvvm.inline_ptx`, as its lowering does."""
    from barrierc.passes.lowering.to_llvm.nvvm import inline

    for op in root.walk():
        if op.name == INLINE_PTX:
            b = Rewriter()
            b.place_before(op)
            b.location = op.location
            try:
                replacement: Any = inline(op, b)
            except Invalid:
                continue
            op.replace_uses(
                replacement.results if isinstance(replacement, Operation) else replacement
            )
            op.erase()


def _callee(op: Signature) -> str:
    if op.name not in _CALLS:
        return str(op.get("intrin"))
    return op.get("callee") or ""


def _expand(b: Expansion) -> None:
    if b.op.name == "llvm.inline_asm":
        import_module(f"{__package__}.assembly").expand(b)
        return
    name = _callee(b.op)
    module = next((module for start, module in _CALLEES.items() if name.startswith(start)), None)
    if module is None:
        raise Invalid("")
    import_module(f"{__package__}.{module}").expand(b, name)


class Expansions:
    """Remembers each outcome by the signature, and by the operands that had to be constants."""

    def __init__(self) -> None:
        self.known = KnownBitsAnalysis()
        self.reflection = Reflection()
        self.immediates: dict[Signature, list[int]] = {}
        self.outcomes: dict[tuple[object, ...], Expansion | str] = {}

    def of(self, op: Operation) -> Expansion | str:
        """The expansion, or else why there is none."""
        if op.name != "llvm.inline_asm" and _callee(op.signature) in REFLECTORS:
            return self._reflect(op)
        immediates = self.immediates.setdefault(op.signature, [])
        outcome = self.outcomes.get(self._key(op, immediates))
        if outcome is None:

            def number_at(position: int) -> int | None:
                if position not in immediates:
                    immediates.append(position)
                return self._number(op.operands[position])

            outcome = _attempt(op.signature, number_at)
            self.outcomes[self._key(op, immediates)] = outcome
        return outcome

    def _reflect(self, op: Operation) -> Expansion | str:
        answer = self.reflection.answer(op)
        if answer is None or op.signature.result_types != [I32]:
            return "what it asks about the compilation is not known"
        b = Expansion(op.signature, lambda position: None)
        b.results = [b.constant(answer)]
        return b

    def _key(self, op: Operation, immediates: list[int]) -> tuple[object, ...]:
        return op.signature, *[self._number(op.operands[at]) for at in immediates]

    def _number(self, value: Value) -> int | None:
        if not isinstance(value.type, IntegerType):
            return None
        number = self.known.of(value).number()
        width = value.type.width
        return number if number is None or width == 1 else wrap_signed(number, width)


def _attempt(op: Signature, number_at: Callable[[int], int | None]) -> Expansion | str:
    b = Expansion(op, number_at)
    try:
        _expand(b)
    except Invalid as fault:
        return fault.message
    types = [each.type for each in b.results]
    if types not in (op.result_types, list(b.result_members())):
        return f"it gives {', '.join(map(str, types)) or 'nothing'}, not '{b.result_type}'"
    kept = {each.op for each in b.results}
    for each in reversed(b.entry.ops()):
        if each not in kept and is_dead(each):
            each.erase()
    return b


def _paste(expansion: Expansion, op: Operation) -> None:
    b = Builder(op.location)
    b.place_before(op)
    values: dict[Value, Value] = dict(zip(expansion.entry.arguments, op.operands, strict=True))
    for each in expansion.entry.ops():
        if each.regions:
            for inner in b.clone(each, values).walk():
                inner.location = b.location
        else:
            copy = new_operation(each.signature, [values[x] for x in each.operands], b.location)
            values.update(zip(each.results, b.insert(copy).results, strict=True))
    results = [values[each] for each in expansion.results]
    if [each.type for each in results] == op.signature.result_types:
        op.replace_uses(results)
    elif isinstance(op.result.type, StructType):
        _forward_members(b, op.result, results)
    elif op.result.is_used():  # of type void
        op.result.replace_uses(b.value("llvm.mlir.poison", result=op.result.type))
    op.erase()


def _forward_members(b: Builder, whole: Value, members: list[Value]) -> None:
    """Assembly gives several registers as a struct, which its users mostly take apart at once."""
    for user in whole.users():
        if user.name == "llvm.extractvalue" and len(user.get("position")) == 1:
            user.result.replace_uses(members[user.get("position")[0]])
            user.erase()
    if whole.is_used():
        whole.replace_uses(pack(b, members, whole.type))
