"""From locations to `!DILocation`, with its scope and the chain of calls that inlined it."""

from __future__ import annotations

from barrierc.dialects.llvm.attributes import is_a
from barrierc.hints import Final
from barrierc.ir.builtin.locations import (
    CallSiteLocation,
    FileLocation,
    FusedLocation,
    Location,
    NameLocation,
    SourceOffset,
)
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.terms import Attribute
from barrierc.ir.tree import Operation
from barrierc.targets.llvmir.write.debug.nodes import BLOCK, BLOCK_FILE, DebugNode, DebugNodes
from barrierc.targets.llvmir.write.module import Module, Node

_LOCAL_SCOPES: Final = ("di_subprogram", "di_lexical_block", "di_lexical_block_file")
_COLUMN_LIMIT: Final = 1 << 16  # LLVM forgets a larger column
_MOST_PARTS: Final = 10_000  # of one location, whose aliases can double it line by line


class DebugLocation(Node):
    def __init__(
        self, line: int, column: int, scope: DebugNode, inlined_at: DebugLocation | None
    ) -> None:
        super().__init__([], False)
        self.line = line
        self.column = column
        self.scope = scope
        self.inlined_at = inlined_at

    def chain(self) -> list[DebugLocation]:
        """This one, and each call that it was inlined at."""
        chain = [self]
        while (call := chain[-1].inlined_at) is not None:
            chain.append(call)
        return chain

    def subprogram(self) -> DebugNode:
        return self.scope.scopes()[-1]

    def children(self) -> list[Node]:
        return [self.scope] if self.inlined_at is None else [self.scope, self.inlined_at]

    def body(self) -> str:
        column = f", column: {self.column}" if self.column else ""
        call = "" if self.inlined_at is None else f", inlinedAt: {self.inlined_at.text}"
        return f"!DILocation(line: {self.line}{column}, scope: {self.scope.text}{call})"


class DebugInfo:
    """The debug info of one module."""

    def __init__(self, module: Module) -> None:
        self.module = module
        self.nodes = DebugNodes(module)
        self.subprograms: dict[Operation, DebugNode] = {}  # by function
        self.scope: DebugNode | None = None  # of the function being written
        self.attachments: dict[Location, str] = {}  # in that function
        self.uniqued: dict[tuple[int, int, DebugNode, DebugLocation | None], DebugLocation] = {}
        self.translated: dict[
            tuple[Location, DebugNode | None, DebugLocation | None], DebugLocation | None
        ] = {}
        self.part_limit = 0  # the size of `translated` at which the current location is too large

    def declare(self, function: Operation) -> None:
        subprogram = _subprogram_in(function.location)
        if subprogram is not None:
            self.subprograms[function] = self.nodes.node(subprogram)

    def enter(self, function: Operation) -> Node | None:
        """Start on a function, and give its subprogram."""
        self.scope = self.subprograms.get(function)
        self.attachments = {}
        return self.scope

    def attachment(self, location: Location) -> str:
        """What follows an instruction of the current function: `, !dbg !N`, or nothing."""
        text = self.attachments.get(location)
        if text is None:
            node = self.locate(location)
            text = self.attachments[location] = "" if node is None else ", !dbg " + node.text
        return text

    def locate(self, location: Location) -> DebugLocation | None:
        """In the current function."""
        if self.scope is None and isinstance(location, SourceOffset):
            return None
        return self._locate_in(location, self.scope)

    def locate_loop(self, location: Location | None) -> DebugLocation | None:
        """The start or end of a loop must name its own scope."""
        return None if location is None else self._locate_in(location, None)

    def _locate_in(self, location: Location, scope: DebugNode | None) -> DebugLocation | None:
        self.part_limit = len(self.translated) + _MOST_PARTS
        return self._translate(location, scope, None)

    def _translate(
        self, location: Location, scope: DebugNode | None, call: DebugLocation | None
    ) -> DebugLocation | None:
        """None for a place that has no line or no scope."""
        location = location.resolved()
        while isinstance(location, NameLocation):
            location = location.child.resolved()
        if isinstance(location, FileLocation):
            return None if scope is None else self._at(location.line, location.column, scope, call)
        key = location, scope, call
        if key in self.translated:
            return self.translated[key]
        if len(self.translated) > self.part_limit:
            raise Invalid(f"has a location of over {_MOST_PARTS:,} calls and fusions")
        node: DebugLocation | None = None
        if isinstance(location, CallSiteLocation):
            caller = self._translate(location.caller, scope, call) or call
            if caller is not None:  # a callee without a scope of its own counts as its caller
                node = self._translate(location.callee, None, caller) or caller
        elif isinstance(location, FusedLocation):
            if any([is_a(location.metadata, each) for each in _LOCAL_SCOPES]):
                scope = self.nodes.node(location.metadata)
            node = self._translate(location.parts[0], scope, call)
            for part in location.parts[1:]:
                other = self._translate(part, scope, call)
                node = None if node is None or other is None else self._merge(node, other)
        self.translated[key] = node
        return node

    def _at(
        self, line: int, column: int, scope: DebugNode, call: DebugLocation | None
    ) -> DebugLocation:
        column = column if column < _COLUMN_LIMIT else 0
        key = line, column, scope, call
        node = self.uniqued.get(key)
        if node is None:
            node = self.uniqued[key] = DebugLocation(line, column, scope, call)
            node.text = self.module.later(node)
        return node

    # One location for two, by the rules of LLVM's `DILocation::getMergedLocation`

    def _merge(self, first: DebugLocation, second: DebugLocation) -> DebugLocation:
        """From the innermost inlined call that both lie in, go inward while they agree."""
        if first is second:
            return first
        firsts, seconds = first.chain(), second.chain()
        depths = {(each.subprogram(), each.inlined_at): at for at, each in enumerate(firsts)}
        for depth, common in enumerate(seconds):
            start = depths.get((common.subprogram(), common.inlined_at))
            if start is None:
                continue
            merged = self._merge_in_subprogram(firsts[start], common, common.inlined_at)
            for step in range(1, min(start, depth) + 1):
                left, right = firsts[start - step], seconds[depth - step]
                if left.subprogram() is not right.subprogram():
                    break
                merged = self._merge_in_subprogram(left, right, merged)
            return merged
        return self._at(0, 0, first.scope, None)

    def _merge_in_subprogram(
        self, first: DebugLocation, second: DebugLocation, call: DebugLocation | None
    ) -> DebugLocation:
        enclosing = set(first.scope.scopes())
        scope = next(each for each in second.scope.scopes() if each in enclosing)
        if not _in_one_file(scope, first, second):
            alike, line, column = _scope_at_common_place(first, second)
            is_other_block = alike is not scope and alike.name in (BLOCK, BLOCK_FILE)
            scope = self.nodes.reparented(alike, scope) if is_other_block else alike
            if not _in_one_file(scope, first, second):  # both were included from that place
                return self._at(line, column, scope, call)
        if first.line != second.line:
            return self._at(0, 0, scope, call)
        return self._at(
            first.line, first.column if first.column == second.column else 0, scope, call
        )


def _in_one_file(scope: DebugNode, first: DebugLocation, second: DebugLocation) -> bool:
    return scope.child("file") is first.scope.child("file") is second.scope.child("file")


def _places(location: DebugLocation) -> list[tuple[DebugNode, int, int]]:
    """Each scope around a location, with its line and column. A change of file has none itself."""
    places: list[tuple[DebugNode, int, int]] = []
    line, column = location.line, location.column
    for scope in location.scope.scopes():
        if scope.name != BLOCK_FILE:
            line, column = scope.number("line"), scope.number("column")
        places.append((scope, line, column))
    return places


def _scope_at_common_place(
    first: DebugLocation, second: DebugLocation
) -> tuple[DebugNode, int, int]:
    """The innermost scopes of the two that start at one place; at worst, their subprogram."""
    scopes: dict[tuple[DebugNode | None, int, int], list[DebugNode]] = {}
    for scope, line, column in _places(first):
        scopes.setdefault((scope.child("file"), line, column), []).append(scope)
    places = _places(second)
    for scope, line, column in places:
        if alike := scopes.get((scope.child("file"), line, column)):
            return scope if scope in alike else alike[0], line, column
    return places[-1]


def _subprogram_in(location: Location) -> Attribute | None:
    """The first that a location holds, at any depth."""
    pending, seen = [location], set[Location]()
    while pending:
        each = pending.pop()
        if isinstance(each, SourceOffset) or each in seen:
            continue
        seen.add(each)
        each = each.resolved()
        if isinstance(each, FusedLocation):
            if is_a(each.metadata, "di_subprogram"):
                return each.metadata
            pending += reversed(each.parts)
        elif isinstance(each, CallSiteLocation):
            pending += [each.caller, each.callee]
        elif isinstance(each, NameLocation):
            pending.append(each.child)
    return None
