"""What a callee and a call promise about aliasing holds for one call, and so for one copy."""

from __future__ import annotations

from barrierc.analysis.dataflow.pointer_bases import ANYTHING, PointerBases
from barrierc.analysis.dataflow.solver import solve
from barrierc.dialects.common.functions import entries_at
from barrierc.dialects.llvm.metadata import AliasDomainAttr, AliasScopeAttr
from barrierc.dialects.llvm.types import PointerType
from barrierc.hints import Any
from barrierc.ir.builder import Builder
from barrierc.ir.builtin.attributes import UNIT, DistinctAttr, string_attr
from barrierc.ir.interfaces import Call, accesses_of
from barrierc.ir.tree import Operation, Value
from barrierc.passes.inlining.legality import Callee

SCOPE_LISTS = ("alias_scopes", "noalias_scopes")
DECLARATION = "llvm.intr.experimental.noalias.scope.decl"


def _is_pointer(value: Value) -> bool:
    return isinstance(value.type, PointerType)


def _addresses(op: Operation) -> list[Value]:
    accesses = accesses_of(op.definition)
    found = [op.value(each.address) for each in accesses] if accesses else op.operands
    return list(filter(_is_pointer, found))


def _append(op: Operation, name: str, more: Any) -> None:
    if more and name in op.definition.attributes:
        op.set_attribute(name, [*(op.get(name) or ()), *more])


class Promises:
    """Of one callee. `verdicts` go by an op's place in it, and name `noalias` parameters: those
    that the op may access only, and those that it cannot access.
    """

    def __init__(self, callee: Callee) -> None:
        function = self.function = callee.function
        self.unshared = [
            at
            for at in range(len(callee.body.entry.arguments))
            if entries_at(function, "arg_attrs", at).keys() & {"llvm.noalias", "llvm.byval"}
            == {"llvm.noalias"}
        ]
        self.verdicts: dict[int, tuple[list[int], list[int]]] = {}
        if self.unshared:
            self._judge(callee.ops, solve(function, PointerBases(function)))

    def _judge(self, ops: list[Operation], bases: dict[Value, frozenset[int]]) -> None:
        def based_on(values: list[Value]) -> set[int]:
            return {base for value in values for base in bases.get(value, [ANYTHING])}

        escaped = based_on([value for op in ops for value in _escaping(op)])
        for place, op in enumerate(ops):
            reached = based_on(_addresses(op))
            if SCOPE_LISTS[0] not in op.definition.attributes or ANYTHING in reached:
                continue
            is_call = op.definition.find(Call) is not None
            within = [] if is_call or not reached <= set(self.unshared) else sorted(reached)
            reached |= escaped if is_call else set()
            self.verdicts[place] = (within, [at for at in self.unshared if at not in reached])

    def keep(self, call: Operation, ops: list[Operation]) -> None:
        """`ops` are the callee's, or their copies."""
        _renew_scopes(ops)
        scopes = self._declare(call)
        for place, verdict in self.verdicts.items():
            for name, parameters in zip(SCOPE_LISTS, verdict, strict=True):
                _append(ops[place], name, [scopes[at] for at in parameters])
        for name in (*SCOPE_LISTS, "access_groups"):
            for op in ops if call.get(name) else ():
                _append(op, name, call.get(name))

    def _declare(self, call: Operation) -> dict[int, AliasScopeAttr]:
        if not self.unshared:
            return {}
        domain = AliasDomainAttr.of(DistinctAttr(UNIT), string_attr(call.get("callee")))
        scopes = {at: AliasScopeAttr.of(DistinctAttr(UNIT), domain) for at in self.unshared}
        b = Builder(call.location)
        b.place_before(call)
        for scope in scopes.values():
            b.create(DECLARATION, scope=scope)
        return scopes


def _escaping(op: Operation) -> list[Value]:
    """The pointers that the op may leave where a call can find them."""
    accesses = accesses_of(op.definition)
    if accesses:
        names = op.definition.operands.keys() - {each.address for each in accesses}
        return [value for name in names for value in op.group(name) if _is_pointer(value)]
    hands_on = op.definition.is_terminator or any(map(_is_pointer, op.results))
    is_call = op.definition.find(Call) is not None
    loses_track = is_call or (bool(op.results) and not hands_on)
    return list(filter(_is_pointer, op.operands)) if loses_track else []


def _renew_scopes(ops: list[Operation]) -> None:
    renewed: dict[Any, Any] = {}

    def renew(term: Any) -> Any:
        if term not in renewed:
            parts = {"domain": renew(term.domain)} if isinstance(term, AliasScopeAttr) else {}
            renewed[term] = term.replace(id=DistinctAttr(UNIT), **parts)
        return renewed[term]

    for op in ops:
        if op.name == DECLARATION:
            op.set_attribute("scope", renew(op.get("scope")))
        for name in SCOPE_LISTS:
            if name in op.signature.properties:
                op.set_attribute(name, [renew(scope) for scope in op.get(name)])
