"""Reads an earlier release's op that took as operands what are now its immediates.

%zero = llvm.mlir.constant(0 : i32) : i32
rocdl.raw.ptr.buffer.load %buffer, %i, %j, %zero : f32   =>   ... %buffer, %i, %j, 0 : f32
"""

from __future__ import annotations

from barrierc.hints import Final
from barrierc.ir.builtin.attributes import integer_attr
from barrierc.ir.builtin.types import I32
from barrierc.ir.declaration import OpDef
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.signature import Signature, signature, split_attributes
from barrierc.ir.terms import Type
from barrierc.ir.traits import constant_integer
from barrierc.syntax.reader import Use
from barrierc.syntax.releases import from_number, respelling_of
from barrierc.syntax.scopes import ValueNames

_EARLIER: Final[dict[OpDef, OpDef]] = {}


def with_operands_for_immediates(definition: OpDef) -> OpDef | None:
    """The earlier declaration, if there was one: each field ahead of `attr-dict` is an operand."""
    if definition not in _EARLIER and respelling_of(definition).immediates_were_operands:
        import re

        head, _, tail = (definition.format or "").partition("attr-dict")
        fields = re.findall(r"\$(\w+)", head)
        _EARLIER[definition] = OpDef(
            definition.name,
            definition.summary,
            {name: definition.operands.get(name) or I32 for name in fields},
            {name: kind for name, kind in definition.attributes.items() if name not in fields},
            definition.results,
            {},
            {},
            definition.traits,
            definition.effects,
            " `,` ".join([f"${name}" for name in fields]) + " attr-dict" + tail,
        )
    return _EARLIER.get(definition)


def fold_immediates(
    definition: OpDef, earlier: Signature, uses: list[Use], names: ValueNames
) -> tuple[Signature, list[Use]]:
    """Today's op, for one that was read by `with_operands_for_immediates`."""
    attributes = {**earlier.properties, **earlier.discardable}
    operands: list[Use] = []
    types: list[Type] = []
    for name, use, type in zip(
        earlier.definition.operands, uses, earlier.operand_types, strict=True
    ):
        if name in definition.operands:
            operands.append(use)
            types.append(type)
            continue
        value = names.values.get(use.name)
        number = None if value is None else constant_integer(value)
        if number is None:
            raise Invalid(f"needs a constant for '{name}'", "LLVM takes it as an immediate")
        attributes[name] = from_number(definition.attributes[name], integer_attr(number, I32))
    properties, discardable = split_attributes(definition, attributes)
    return signature(definition, types, earlier.result_types, properties, discardable), operands
