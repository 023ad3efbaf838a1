"""Follows a piece of PTX through its registers, guards and labels.

A guard becomes an `scf.if`, and text with labels an `scf.execute_region` of blocks, so that the
assembly's own block is never split: it may be the only one that its region can have.
"""

from __future__ import annotations

from collections.abc import Sequence
from importlib import import_module

from barrierc.ir.diagnostics import Invalid
from barrierc.ir.tree import Block, BlockArgument, Region, Value
from barrierc.simulator.raising import internal  # noqa: F401 (declares the ptx ops)
from barrierc.simulator.raising.expansion import Expansion
from barrierc.simulator.raising.ptx.instruction import Instruction, handler_of
from barrierc.simulator.raising.ptx.registers import Registers
from barrierc.simulator.raising.ptx.syntax import Label, Statement, parse_ptx
from barrierc.simulator.raising.slots import Slot

_TABLES = "integers floats conversions memory synchronization warp copies matrices tcgen05"
for _table in _TABLES.split():
    import_module(f"{__package__}.{_table}")

_BRANCHES = ("bra", "bra.uni")


def expand(b: Expansion, text: str, slots: list[Slot]) -> None:
    whole = parse_ptx(text)
    registers = Registers(b, slots)
    statements = [each for each in whole.body if isinstance(each, Statement)]
    if any(each.opcode in _BRANCHES for each in statements):
        _run_with_labels(b, registers, whole.body)
    else:
        _run(b, registers, statements)
    b.results = [registers.read(each, each.type) for each in registers.outputs]


def _run(b: Expansion, registers: Registers, statements: Sequence[Statement]) -> None:
    for statement in statements:
        if statement.guard is None:
            _execute(b, registers, statement)
        else:
            _execute_guarded(b, registers, statement)


def _execute(b: Expansion, registers: Registers, statement: Statement) -> None:
    handler, modifiers = handler_of(statement.opcode)
    instruction = Instruction(b, registers, statement, modifiers)
    try:
        handler(instruction, b)
        instruction.finish()
    except Invalid as fault:
        raise Invalid(f"in '{statement.opcode}', {fault.message}") from None


def _guard(registers: Registers, statement: Statement) -> Value:
    assert statement.guard is not None
    return registers.condition(statement.scope, statement.guard)


def _execute_guarded(b: Expansion, registers: Registers, statement: Statement) -> None:
    condition, before = _guard(registers, statement), dict(registers.values)
    taken, skipped = Block(), Block()
    with b.excursion():
        b.place_at_end(taken)
        _execute(b, registers, statement)
        written = {
            each: new for each, new in registers.values.items() if before.get(each) is not new
        }
        b.create("scf.yield", list(written.values()))
        registers.values = before
        b.place_at_end(skipped)
        b.create("scf.yield", [registers.read(each, new.type) for each, new in written.items()])
    choice = b.create(
        "scf.if",
        condition,
        results=[each.type for each in written.values()],
        regions=[Region([taken]), Region([skipped] if written else [])],
    )
    registers.values.update(zip(written, choice.results, strict=True))


def _run_with_labels(b: Expansion, registers: Registers, body: list[Statement | Label]) -> None:
    """Every label's block takes every register, and those that none needs are dropped after."""
    inner = [each.scope for each in body if isinstance(each, Statement)]
    carried = registers.all_in(dict.fromkeys(each for scope in inner for each in scope.outwards()))
    blocks = {
        each: b.new_block([register.type for register in carried])
        for each in body
        if isinstance(each, Label)
    }
    region = Region([Block()])

    def current() -> list[Value]:
        return [registers.read(each, each.type) for each in carried]

    def branch(statement: Statement) -> None:
        target, following = blocks[_target(statement)], region.add(Block())
        if statement.guard is None:
            b.create("llvm.br", current(), successors=[target])
        else:
            condition = _guard(registers, statement)
            b.create("llvm.cond_br", condition, current(), [], successors=[target, following])
        b.place_at_end(following)

    with b.excursion():
        b.place_at_end(region.entry)
        for each in body:
            if isinstance(each, Label):
                b.create("llvm.br", current(), successors=[blocks[each]])
                b.place_at_end(region.add(blocks[each]))
                registers.values.update(zip(carried, blocks[each].arguments, strict=True))
            elif each.opcode in _BRANCHES:
                branch(each)
            else:
                _run(b, registers, [each])
        b.create("scf.yield", [registers.read(each, each.type) for each in registers.outputs])
    _tidy(region)
    types = [each.type for each in registers.outputs]
    results = b.create("scf.execute_region", results=types, regions=[region]).results
    registers.values = dict(zip(registers.outputs, results, strict=True))


def _target(branch: Statement) -> Label:
    name = branch.operands[0] if len(branch.operands) == 1 else None
    for scope in branch.scope.outwards():
        if isinstance(name, str) and name in scope.labels:
            return scope.labels[name]
    raise Invalid("it branches to a label that it does not define")


def _tidy(region: Region) -> None:
    """Drop what follows an unguarded branch, and the block arguments that need not be."""
    while True:
        unreached = [block for block in region.blocks[1:] if not block.predecessors()]
        for block in reversed(unreached):
            block.terminator().erase()
            region.blocks.remove(block)
        dropped = [
            _drop_argument(each) for block in region.blocks for each in block.arguments[::-1]
        ]
        if not (unreached or any(dropped)):
            return


def _drop_argument(argument: BlockArgument) -> bool:
    """Do so if nothing reads it, or if every edge brings the same value."""
    block, at = argument.block, argument.index()
    edges = list(block.use_counts())  # a label is always its branch's first successor
    incoming = {edge.successor_operands(0)[at] for edge in edges} - {argument}
    if len(incoming) == 1:
        argument.replace_uses(incoming.pop())
    if argument.is_used():
        return False
    for edge in edges:
        group = next(iter(edge.definition.successors.values())).operands
        passed = edge.group(group)
        edge.set_group(group, passed[:at] + passed[at + 1 :])
    block.arguments.remove(argument)
    return True
