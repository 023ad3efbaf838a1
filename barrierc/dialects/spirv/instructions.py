"""Declares an op together with the instruction that stands for it in a binary."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import cache

from barrierc.dialects.common.functions import Function
from barrierc.dialects.spirv import spirv
from barrierc.dialects.spirv.meanings import computes
from barrierc.dialects.spirv.opcodes import EXTENDED_SETS, OPCODES
from barrierc.dialects.spirv.tables import Requirements
from barrierc.hints import Any
from barrierc.ir.builtin.shaped import element_of
from barrierc.ir.constraints import Constraint
from barrierc.ir.declaration import ANY_EFFECT, AttrConstraint, Flag, OpDef, Trait, TreeTrait
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.interfaces import Access
from barrierc.ir.signature import Signature
from barrierc.ir.symbols import is_symbol_table
from barrierc.ir.traits import Holds
from barrierc.ir.tree import Operation

Fields = Mapping[str, Constraint | AttrConstraint[Any]]

IN_SPEC_CONSTANT = Flag("may be wrapped by spirv.SpecConstantOperation")


class Instruction(Trait):
    """`layout` names the op's operands and attributes in the order of their words.

    `opcode` is within the `extended_set`, if there is one.
    """

    def __init__(self, op_name: str, layout: Sequence[str] = ()) -> None:
        prefix, _, name = op_name.rpartition(".")
        self.extended_set, table = EXTENDED_SETS.get(prefix, ("", OPCODES))
        if not self.extended_set:
            name += prefix  # KHR.Expect is OpExpectKHR
        self.opcode = table.numbers[name]
        self.needs = table.needs[name]
        self.layout = layout


class NeedsByType(Trait):
    """`find(signature)` gives what else the op needs for its types, as `tables` spells it."""

    def __init__(self, find: Callable[[Signature], str]) -> None:
        self.find = find

    def needs(self, op: Signature) -> Requirements:
        return Requirements(self.find(op))


def instruction(
    name: str,
    summary: str,
    fields: Fields | None = None,
    result: Constraint | Mapping[str, Constraint] | None = None,
    *traits: Trait,
    effects: int | None = None,
    **more: Any,
) -> OpDef:
    """Declare an op. `fields` are its operands and attributes, in the order of the binary.

    A result without a name is called `result`; `more` goes to `Dialect.op`.
    """
    fields = fields or {}
    if any(isinstance(trait, Access) for trait in traits):
        effects = ANY_EFFECT  # as upstream, whose passes leave SPIR-V's accesses alone
    return spirv.op(
        name,
        summary,
        operands={
            key: each for key, each in fields.items() if not isinstance(each, AttrConstraint)
        },
        attributes={key: each for key, each in fields.items() if isinstance(each, AttrConstraint)},
        results={"result": result} if isinstance(result, Constraint) else result,
        traits=[*computes(name), *traits, Instruction(name, list(fields))],
        effects=effects,
        **more,
    )


@cache
def instruction_of(definition: OpDef) -> Instruction:
    found = definition.find(Instruction)
    if found is None:
        raise Invalid("has no SPIR-V instruction")
    return found


def same_element(*names: str) -> Trait:
    return Holds(
        f"all of {{{', '.join(names)}}} have same element type",
        lambda op: len({element_of(op.type_of(name)) for name in names}) == 1,
    )


@cache
def _is_function(definition: OpDef) -> bool:
    return definition.find(Function) is not None


class InFunction(TreeTrait):
    def verify_op(self, op: Operation) -> None:
        parent = op.parent()
        while parent is not None and not is_symbol_table(parent):
            if _is_function(parent.definition):
                return
            parent = parent.parent()
        raise Invalid("failed to verify that op must appear in a function-like op's block")


class InModule(TreeTrait):
    def verify_op(self, op: Operation) -> None:
        parent = op.parent()
        if parent is None or not is_symbol_table(parent):
            raise Invalid("failed to verify that op must appear in a module-like op's block")


IN_FUNCTION = InFunction()
IN_MODULE = InModule()
