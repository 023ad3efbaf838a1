"""Gives every llvm.func a debug scope, so that the locations in it become a line table.

llvm.func @f() {...} loc("a.py":9:3)    =>    llvm.func @f() {...} loc(fused<#subprogram>[...])
"""

from __future__ import annotations

import posixpath
from functools import cache

from barrierc.dialects.llvm import llvm
from barrierc.dialects.llvm.debug_info import EMISSION_KINDS, File
from barrierc.hints import Any
from barrierc.ir.builtin.attributes import UNIT, DistinctAttr, string_attr
from barrierc.ir.builtin.locations import (
    UNKNOWN,
    CallSiteLocation,
    FileLocation,
    FusedLocation,
    Location,
    NameLocation,
    SourceOffset,
    file_location,
    fuse,
)
from barrierc.ir.terms import Attribute, intern
from barrierc.ir.tree import Operation
from barrierc.passes.options import Option, Options

OPTIONS = (Option("emission-kind", "LineTablesOnly", "How much to emit", EMISSION_KINDS.split()),)


def run(module: Operation, options: Options) -> bool:
    unit = _scope_in(module.location, "di_compile_unit") or _kind("di_compile_unit").of(
        id=DistinctAttr(UNIT),
        source_language="DW_LANG_C",
        file=_file_of(_position(module.location)),
        producer=string_attr("MLIR"),
        is_optimized=True,
        emission_kind=options["emission-kind"],
    )
    for function in module.walk():
        if function.name == "llvm.func":
            scope = _scope_in(function.location, "di_subprogram")
            if scope is None:
                scope = _subprogram(function, unit)
                function.location = fuse([function.location], scope)
            _scope_other_files(function, scope)
    return False


def _kind(mnemonic: str) -> Any:
    return llvm.lookup(llvm.attributes, mnemonic)


def _scope_in(location: Location, mnemonic: str) -> Any:
    """The attribute of this kind that is fused into the location, at any depth."""
    pending: list[Attribute] = [location.resolved()]
    while pending:
        each = pending.pop()
        if isinstance(each, FusedLocation):
            if isinstance(each.metadata, _kind(mnemonic)):
                return each.metadata
            pending += reversed(each.parts)
        elif isinstance(each, NameLocation):
            pending.append(each.child)
        elif isinstance(each, CallSiteLocation):
            pending += [each.caller, each.callee]
    return None


def _position(location: Location) -> FileLocation | None:
    """Unlike a diagnostic's, that of a call site is the caller's."""
    location = location.resolved()
    if isinstance(location, NameLocation):
        return _position(location.child)
    if isinstance(location, CallSiteLocation):
        return _position(location.caller)
    if isinstance(location, FusedLocation):
        return next(filter(None, map(_position, location.parts)), None)
    return location.file_position()


def _file_of(position: FileLocation | None) -> File:
    return _file_named(position.file if position else "<unknown>")


@cache
def _file_named(path: str) -> File:
    folder, name = posixpath.split(path)
    return File.of(string_attr(name), string_attr(folder))


def _subprogram(function: Operation, unit: Any) -> Attribute:
    position, name = _position(function.location), string_attr(function.get("sym_name"))
    file, line = (_file_of(position), position.line) if position else (unit.file, 1)
    is_defined = bool(function.regions[0].blocks)
    made: Attribute = _kind("di_subprogram").of(
        id=DistinctAttr(UNIT) if is_defined else None,
        compile_unit=unit if is_defined else None,
        scope=file,
        name=name,
        linkage_name=name,
        file=file,
        line=line,
        scope_line=line,
        subprogram_flags=frozenset(["Optimized", *["Definition"] * is_defined]),
        type=_kind("di_subroutine_type").of(calling_convention="DW_CC_normal"),
    )
    return made


def _scope_other_files(function: Operation, scope: Attribute) -> None:
    """A line is taken for one of its scope's file, so inlined code needs a scope of its own."""
    home = _position(function.location)
    for op in function.regions[0].walk():
        location = op.location
        if isinstance(location, SourceOffset) and home and location.source.name == home.file:
            continue
        location = location.resolved()
        if isinstance(location, CallSiteLocation):
            callee = _in_file_scope(location.callee, scope)
            op.location = intern(CallSiteLocation, callee, location.caller)
        elif home and (position := _position(location)) and position.file != home.file:
            op.location = fuse([location], _file_scope(position, scope))
        elif location is UNKNOWN and op.name == "llvm.call":  # LLVM wants one, if only line 0
            op.location = file_location(home.file if home else "<unknown>", 0, 0)


def _in_file_scope(callee: Location, outer: Attribute) -> Location:
    callee = callee.resolved()
    scope = _file_scope(_position(callee), outer)
    if isinstance(callee, CallSiteLocation):
        callee = _in_file_scope(callee.callee, scope)
    return fuse([callee], scope)


def _file_scope(position: FileLocation | None, outer: Attribute) -> Attribute:
    made: Attribute = _kind("di_lexical_block_file").of(
        scope=outer, file=_file_of(position), discriminator=0
    )
    return made
