"""Replaces types throughout a tree, where every op stays what it is."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from barrierc.ir.builtin.attributes import TypeAttr, type_attr
from barrierc.ir.builtin.types import FunctionType, function_type
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.signature import Signature, signature
from barrierc.ir.terms import Attribute, Type
from barrierc.ir.tree import Operation


def retype(
    root: Operation, convert: Callable[[Type], Type], vet: Callable[[Signature], None]
) -> None:
    """`vet` sees each new signature. Like `convert`, it may raise `Invalid`."""

    def converted(type: Type) -> Type:
        if not isinstance(type, FunctionType):
            return convert(type)
        return function_type(list(map(converted, type.inputs)), list(map(converted, type.results)))

    signatures: dict[Signature, Signature] = {}
    for op in root.walk():  # every user of a value comes by too, so that its signature follows
        try:
            if op.signature not in signatures:
                signatures[op.signature] = _signature(op.signature, converted)
                vet(signatures[op.signature])
            op.signature = signatures[op.signature]
            for result, type in zip(op.results, op.signature.result_types, strict=True):
                result.type = type
            for block in [block for region in op.regions for block in region.blocks]:
                for argument in block.arguments:
                    argument.type = converted(argument.type)
        except Invalid as fault:
            raise op.locate(fault) from None


def _signature(old: Signature, convert: Callable[[Type], Type]) -> Signature:
    def attributes(named: Mapping[str, Attribute]) -> dict[str, Attribute]:
        return {
            name: type_attr(convert(each.value)) if isinstance(each, TypeAttr) else each
            for name, each in named.items()
        }

    return signature(
        old.definition,
        [convert(each) for each in old.operand_types],
        [convert(each) for each in old.result_types],
        attributes(old.properties),
        attributes(old.discardable),
    )
