"""Keeps a function's variables in registers, since unoptimized code uses one for every value.

That serves each small variable that is only loaded and stored, whole or at constant indices. Where
paths with different values meet, the block gets a further parameter.
"""

from __future__ import annotations

from typing import Final, NamedTuple

from barrierc.analysis.kernels import FUNCTIONS
from barrierc.dialects.spirv import control, memory
from barrierc.dialects.spirv.types import held_types, part_count, part_type
from barrierc.ir.cfg import depth_first, post_order
from barrierc.ir.terms import Type
from barrierc.ir.traits import constant_integer
from barrierc.ir.tree import Block, Operation, Region, Value
from barrierc.simulator.runtime.compiler import Compiler, Register

_MOST_SCALARS: Final = 256


class Part(NamedTuple):
    variable: Value
    path: tuple[int, ...]


class Definition:
    """One value of a variable. If paths meet in it, or it replaces a part, it has `sources`."""

    def __init__(self, variable: Value, *sources: Definition) -> None:
        self.variable = variable
        self.sources = list(sources)
        self.register: Register | None = None


State = dict[Value, Definition]


def _scalars(type: Type) -> int:
    held = held_types(type)
    if len(held) == 1:
        return (part_count(type) or 1) * _scalars(held[0])
    return sum(map(_scalars, held)) or 1


def _constant_path(chain: Operation) -> tuple[int, ...] | None:
    """None unless each index is a constant within its bounds."""
    type, path = chain.type_of("base_ptr").pointee, []
    for index in map(constant_integer, chain.group("indices")):
        if index is None or not 0 <= index < (part_count(type) or 0):
            return None
        type = part_type(type, index)
        path.append(index)
    return tuple(path)


def _promotable_parts(ops: list[Operation]) -> dict[Value, Part]:
    """By the pointer to each."""
    parts = {
        op.result: Part(op.result, ())
        for op in ops
        if op.definition is memory.VARIABLE
        and _scalars(op.type_of("pointer").pointee) <= _MOST_SCALARS
    }
    reached: set[Value] = set()
    for op in ops:
        if op.definition is memory.ACCESS_CHAIN and op.operands[0] in parts:
            whole, path = parts[op.operands[0]], _constant_path(op)
            if path is not None:
                parts[op.result] = Part(whole.variable, whole.path + path)
                reached.add(op.result)
    escaping = set()
    for op in ops:
        is_access = op.definition in (memory.LOAD, memory.STORE) or op.only_result in reached
        escaping.update([parts[each].variable for each in op.operands[is_access:] if each in parts])
    return {pointer: part for pointer, part in parts.items() if part.variable not in escaping}


class Promotion:
    """`seen` has what each load or store finds in its variable, and `made` what it leaves there."""

    def __init__(self, function: Operation) -> None:
        ops = function.regions[0].walk()
        is_all_spirv = all(op.definition.dialect == "spirv" for op in ops)
        self.parts = _promotable_parts(ops) if is_all_spirv else {}
        self.seen: dict[Operation, Definition] = {}
        self.made: dict[Operation, Definition] = {}
        self.parameters: dict[Block, list[Definition]] = {}
        self.at_end: dict[Block, State] = {}
        if self.parts:
            self._visit(function.regions[0], {})
            loaded = [each for op, each in self.seen.items() if op.definition is memory.LOAD]
            live = set(depth_first(loaded, edges=lambda each: each.sources))
            for parameters in self.parameters.values():
                parameters[:] = [each for each in parameters if each in live]

    def _visit(self, region: Region, state: State) -> State:
        """Gives the state in which a selection or a loop is left."""
        blocks, leaving = post_order(region)[::-1], state
        sources: dict[Block, list[Block]] = {block: [] for block in blocks}
        for block in blocks:
            for target in block.successors():
                sources[target].append(block)
        for block in blocks:
            state = self._join(block, sources[block]) if sources[block] else dict(state)
            for op in block.ops():
                state = self._step(op, state)
            self.at_end[block] = state
            leaving = state if block.terminator().definition is control.MERGE else leaving
        for block in blocks:
            for parameter in self.parameters.get(block, ()):
                parameter.sources = [self.at_end[b][parameter.variable] for b in sources[block]]
        return leaving

    def _join(self, block: Block, sources: list[Block]) -> State:
        first, *others = states = [self.at_end[each] for each in sources if each in self.at_end]
        state = {key: each for key, each in first.items() if all(key in other for other in others)}
        changed = {key for other in others for key in state if other[key] is not state[key]}
        if len(states) < len(sources):  # the rest are the back edges of a loop
            assert block.region is not None
            stores = [op for op in block.region.walk() if op.definition is memory.STORE]
            parts = [self.parts.get(store.operands[0]) for store in stores]
            changed.update([part.variable for part in parts if part is not None])
        self.parameters[block] = [Definition(key) for key in state if key in changed]
        return state | {each.variable: each for each in self.parameters[block]}

    def _step(self, op: Operation, state: State) -> State:
        if op.definition in (control.SELECTION, control.LOOP) and op.regions[0].blocks:
            return dict(self._visit(op.regions[0], state))
        if op.definition is memory.VARIABLE and op.result in self.parts:
            state[op.result] = self.made[op] = Definition(op.result)
        elif op.definition in (memory.LOAD, memory.STORE) and op.operands[0] in self.parts:
            variable, path = self.parts[op.operands[0]]
            self.seen[op] = state[variable]
            if op.definition is memory.STORE:
                kept = [state[variable]] if path else []
                state[variable] = self.made[op] = Definition(variable, *kept)
        return state


def promotion_in(c: Compiler) -> Promotion:
    """Of the function that is being compiled."""
    if (Promotion, c) not in c.machine.objects:
        function = c.op.ancestor(*FUNCTIONS) or c.launch.kernel
        c.machine.objects[Promotion, c] = Promotion(function)
    promotion: Promotion = c.machine.objects[Promotion, c]
    return promotion


def register_of(c: Compiler, definition: Definition) -> Register:
    """One that no store has given a register is a block's parameter, or is never used."""
    if definition.register is None:
        definition.register = c.program.new_register(None)
    return definition.register
