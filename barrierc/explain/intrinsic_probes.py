"""Finds which intrinsics a translation rule calls, by trying ops that fit the declaration."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import combinations, islice
from typing import Any

from barrierc.explain.syntax import enum_of
from barrierc.ir.builder import Builder
from barrierc.ir.builtin.attributes import UNIT, integer_attr
from barrierc.ir.builtin.locations import Source
from barrierc.ir.builtin.types import I1, I32, I64
from barrierc.ir.constraints import ONE, OPTIONAL, Constraint
from barrierc.ir.declaration import AttrConstraint, OpDef
from barrierc.ir.diagnostics import Collector, DiagnosticError
from barrierc.ir.terms import Type
from barrierc.ir.tree import Block, Operation
from barrierc.ir.verifier import verify
from barrierc.syntax.parser import parse
from barrierc.targets.llvmir.write.writer import translate

_TYPES = """i32 f32 i64 i16 i8 i1 f16 bf16 f64 !llvm.ptr<3> !llvm.ptr<1> !llvm.ptr !llvm.ptr<4>
    !llvm.ptr<5> !llvm.ptr<6> !llvm.ptr<7> vector<2xf16> vector<2xbf16> vector<2xi8> vector<4xi8>
    vector<4xi32> vector<4xf32> vector<4xi1>"""
_MOST_CHOICES = 6
_MOST_PAIRS = 60

# By field: the type of an operand or result, or an attribute. None leaves it out.
Sample = dict[str, Any]


def sample_intrinsics(definition: OpDef) -> list[str]:
    """Not all of them, and none for an op whose fields must fit together in special ways."""
    if definition.regions or definition.successors or definition.is_terminator:
        return []
    parameters = ", ".join(f"%{at}: {type}" for at, type in enumerate(_TYPES.split()))
    module = parse(Source(f"llvm.func @sample({parameters}) {{ llvm.return }}"))
    types = _body(module).argument_types()
    fields = {**definition.operands, **definition.results}
    choices = {name: _types_for(each, types) for name, each in fields.items()}
    choices |= {name: _attributes_for(kind) for name, kind in definition.attributes.items()}
    if not all(choices.values()):
        return []
    found = [name for sample in _samples(choices) for name in _called(module, definition, sample)]
    return list(dict.fromkeys(found))


def _body(module: Operation) -> Block:
    return module.regions[0].ops()[0].regions[0].entry


def _types_for(constraint: Constraint, types: list[Type]) -> list[Any]:
    fitting = list(filter(constraint.accepts, types))
    if constraint.arity == ONE:
        return fitting
    return [None, *fitting] if constraint.arity == OPTIONAL else [*fitting, None]


def _attributes_for(kind: AttrConstraint[Any]) -> list[Any]:
    if (enum := enum_of(kind)) is not None:
        fitting = [kind.attribute(keyword) for keyword in enum.cases]
    else:
        fitting = [UNIT, *[integer_attr(1, type) for type in (I1, I32, I64)], integer_attr(16, I32)]
    absent = [] if kind.required else [None]
    return [*absent, *[each for each in fitting if each is not None and kind.accepts(each)]]


def _samples(choices: dict[str, list[Any]]) -> Iterator[Sample]:
    """Each field's first choice, and then the same with one field or two changed."""
    first = {name: each[0] for name, each in choices.items()}
    changes = [{name: one} for name, each in choices.items() for one in each[1:_MOST_CHOICES]]
    yield first
    yield from (first | change for change in changes)
    yield from (first | a | b for a, b in islice(combinations(changes, 2), _MOST_PAIRS))


def _called(module: Operation, definition: OpDef, sample: Sample) -> list[str]:
    body = _body(module)
    values = {argument.type: argument for argument in body.arguments}
    b = Builder()
    b.place_at_start(body)
    op = b.create(
        definition.name,
        *[values.get(sample[name]) for name in definition.operands],
        results=[sample[name] for name in definition.results if sample[name] is not None],
        extra={name: sample[name] for name in definition.attributes if sample[name] is not None},
    )
    try:
        with Collector():
            verify(module)
            return re.findall(r"(?m)^declare .*?@(llvm\.[\w.]+)", "".join(translate(module)))
    except DiagnosticError:
        return []
    finally:
        op.erase()
