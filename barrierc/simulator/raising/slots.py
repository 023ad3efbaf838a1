"""The operands and results of inline assembly, as its constraints number them."""

from __future__ import annotations

from barrierc.ir.diagnostics import Invalid
from barrierc.ir.terms import Type
from barrierc.ir.tree import Value
from barrierc.simulator.raising.expansion import Expansion


class Slot:
    """What `$n` stands for. `value` is what it holds at first; `output` is the type it gives."""

    def __init__(self, constraint: str, value: Value | None, output: Type | None) -> None:
        self.constraint = constraint
        self.value = value
        self.output = output


def pass_through(b: Expansion, slots: list[Slot]) -> None:
    """For text that writes no register: each output is the input that is tied to it."""
    for slot in dict.fromkeys(slots):
        if slot.output is not None:
            value = slot.value or b.undefined(slot.output)
            b.results.append(b.reinterpret(value, slot.output))


def bind_slots(b: Expansion) -> list[Slot]:
    """By number. An input that is tied to an output shares its slot."""
    listed = [each.strip() for each in b.op.get("constraints").split(",")]
    constraints = [each for each in listed if each and not each.startswith("~")]
    if any("*" in each or each.startswith(("+", "!")) for each in constraints):
        raise Invalid("it has an operand that is not passed in a register")
    outputs = [each.lstrip("=&") for each in constraints if each.startswith("=")]
    inputs = constraints[len(outputs) :]
    if (len(outputs), len(inputs)) != (len(b.result_members()), len(b.operands)):
        raise Invalid("its constraints do not match its operands and results")
    slots = [Slot(each, None, type) for each, type in zip(outputs, b.result_members(), strict=True)]
    ties = {str(number): slot for number, slot in enumerate(slots)}
    for constraint, value in zip(inputs, b.operands, strict=True):
        slot = ties.get(constraint) or Slot(constraint, None, None)
        slot.value = (b.members(value) or [value])[0]  # of a struct, LLVM passes the first member
        slots.append(slot)
    return slots
