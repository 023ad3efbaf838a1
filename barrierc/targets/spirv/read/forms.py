"""What the reader must know of each instruction that stands for an op, worked out once."""

from __future__ import annotations

from functools import cache
from itertools import takewhile

from barrierc.dialects.spirv import constants, spirv
from barrierc.dialects.spirv.enums import enum_of
from barrierc.dialects.spirv.instructions import IN_MODULE, Instruction, instruction_of
from barrierc.hints import Final
from barrierc.ir.builtin.attributes import array_attr, integer_attr, string_attr, type_attr
from barrierc.ir.builtin.types import I32
from barrierc.ir.constraints import ONE, VARIADIC
from barrierc.ir.declaration import OpDef
from barrierc.ir.signature import NO_ATTRIBUTES
from barrierc.ir.terms import Attribute
from barrierc.ir.traits import SameType, SameTypeThroughout
from barrierc.syntax import kinds
from barrierc.targets.spirv.read.declarations import DeclarationReader, lookup
from barrierc.targets.spirv.words import LONGEST_INSTRUCTION, OP, Cursor, enum_value

CORE: Final = ""  # the name of the set of instructions that is not an extended one
# No trait ties the operands of the ops with these rules, but their usual text has one type for all.
_RULES_WITH_ONE_TYPE: Final = ("ternary", "two_halves")


class Form:
    """`tied` are the operands that must have one type: the result's, if `ties_result`."""

    def __init__(self, definition: OpDef) -> None:
        self.definition = definition
        self.has_result = bool(definition.results)
        self.result = next(iter(definition.results.values()), None)
        self.operands = list(definition.operands.values())
        self.layout: list[str] = list(instruction_of(definition).layout)
        self.tied, self.ties_result = _tied_operands(definition)
        # Most instructions hold nothing but ids. These bounds on their length tell which.
        operands = definition.operands
        leading = [operands[name].arity for name in takewhile(operands.__contains__, self.layout)]
        self.fewest_ids = [group.arity for group in operands.values()].count(ONE)
        self.most_ids = LONGEST_INSTRUCTION if VARIADIC in leading else len(leading)
        if any([kind.required for kind in definition.attributes.values()]):
            self.most_ids = -1

    def read(
        self, cursor: Cursor, declared: DeclarationReader
    ) -> tuple[list[int], dict[str, Attribute]]:
        """The ids of the op's operands, and its attributes."""
        if self.fewest_ids <= cursor.end - cursor.at <= self.most_ids:
            return cursor.rest(), NO_ATTRIBUTES
        ids: list[int] = []
        attributes: dict[str, Attribute] = {}
        flags: object = ()  # the last that were read
        for name in self.layout:
            group = self.definition.operands.get(name)
            if group is not None:
                if group.arity == VARIADIC:
                    ids += cursor.rest()
                elif group.arity == ONE or cursor.more():
                    ids.append(cursor.word())
                continue
            kind = self.definition.attributes[name]
            if not (kind.required or cursor.more()):
                continue
            if (enum := enum_of(kind)) is not None:
                word = cursor.word()
                flags = enum_value(enum, declared.number(word) if enum.by_id else word)
                attributes[name] = enum.attribute(flags)
            elif kind is kinds.I32_ARRAY:
                attributes[name] = array_attr([integer_attr(word, I32) for word in cursor.rest()])
            elif kind is kinds.I32:
                attributes[name] = integer_attr(cursor.word(), I32)
            elif kind is kinds.STRING:
                attributes[name] = string_attr(lookup(declared.strings, cursor.word(), "a string"))
            elif kind.required:
                attributes[name] = type_attr(declared.type(cursor.word()))
            elif isinstance(flags, frozenset) and "Aligned" in flags:
                attributes[name] = integer_attr(cursor.word(), I32)
        return ids, attributes


def _tied_operands(definition: OpDef) -> tuple[list[int], bool]:
    throughout, some = definition.find(SameTypeThroughout), definition.find(SameType)
    if throughout is not None or definition.rule in _RULES_WITH_ONE_TYPE:
        everything = list(range(len(definition.operands)))
        return everything, throughout is not None and throughout.with_results
    names = [] if some is None else list(some.names)
    tied = [index for index, name in enumerate(definition.operands) if name in names]
    return tied, any([name in names for name in definition.results])


@cache
def all_forms() -> dict[str, dict[int, Form]]:
    """Of the instructions that may appear in a function, by the name of their set and opcode."""
    forms: dict[str, dict[int, Form]] = {}
    for definition in spirv.load_all().ops.values():
        instruction = definition.find(Instruction)
        if not (
            instruction is None
            or definition.has(IN_MODULE)
            or definition in (constants.REPLICATE, constants.NULL)
        ):
            forms.setdefault(instruction.extended_set, {})[instruction.opcode] = Form(definition)
    # Forgetting the promise to stay in bounds changes no defined behaviour.
    forms[CORE][OP["InBoundsAccessChain"]] = forms[CORE][OP["AccessChain"]]
    return forms
