"""Copies cheap computations into each gpu.launch, so that its kernel takes fewer arguments.

%n = memref.dim %m, %c0             gpu.launch ... {
gpu.launch ... {              =>      %c0_0 = arith.constant 0 : index
  use(%m, %n)                         %n_1 = memref.dim %m, %c0_0
}                                     use(%m, %n_1)
"""

from __future__ import annotations

from collections.abc import Container

from barrierc.ir.builder import Builder
from barrierc.ir.queries import ops_named
from barrierc.ir.traits import constant_of
from barrierc.ir.tree import Operation, Value
from barrierc.passes.gpu.outlining import captured_values, substitute
from barrierc.passes.options import Options

CHEAP = ("memref.dim", "arith.select", "arith.cmpi")  # and constants


def run(root: Operation, options: Options) -> bool:
    launches = ops_named(root, "gpu.launch")
    for launch in reversed(launches):  # inner ones first
        body, b = launch.regions[0], Builder()
        inside = body.walk(post_order=True)
        captured = dict.fromkeys(captured_values(body, inside))
        is_sunk: dict[Operation, bool] = {}
        for value in captured:
            _decide(value, captured, is_sunk)
        b.place_at_start(body.entry)
        copies: dict[Value, Value] = {}
        for op in filter(is_sunk.get, is_sunk):
            b.clone(op, copies)
        substitute(inside, copies)
    return bool(launches)


def _is_cheap(op: Operation) -> bool:
    is_constant = op.only_result is not None and constant_of(op.only_result) is not None
    return is_constant or op.name in CHEAP


def _decide(value: Value, captured: Container[Value], is_sunk: dict[Operation, bool]) -> None:
    """An op is sunk if that captures nothing new. `is_sunk` lists it after its operands' ops."""
    path = [value.op] if value.op is not None and value.op not in is_sunk else []
    entered = set(path)  # unreachable code may use its own result
    while path:
        op = path[-1]
        verdict: bool | None = _is_cheap(op)
        for operand in op.operands if verdict else ():
            source = operand.op
            if source is not None and source not in is_sunk and source not in entered:
                entered.add(source)
                path.append(source)
                verdict = None
                break
            if operand not in captured and not (source is not None and is_sunk.get(source)):
                verdict = False
                break
        if verdict is not None:
            is_sunk[path.pop()] = verdict
