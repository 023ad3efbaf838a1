"""Writes global variables, aliases and indirect functions."""

from __future__ import annotations

from barrierc.dialects.llvm.globals import thread_local_text
from barrierc.dialects.llvm.types import (
    LLVMFunctionType,
    TargetExtensionType,
    TileType,
    is_scalable,
    pointer,
    types_held,
)
from barrierc.ir.builtin.spelling import quote
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.terms import Type
from barrierc.ir.tree import Operation
from barrierc.targets.llvmir.spelling import symbol_text, type_text
from barrierc.targets.llvmir.write.aliases import check_alias
from barrierc.targets.llvmir.write.attributes.sets import Attributes
from barrierc.targets.llvmir.write.bodies import BodyWriter
from barrierc.targets.llvmir.write.constants.literals import from_attribute
from barrierc.targets.llvmir.write.symbols import (
    ELSEWHERE,
    address_of,
    comdat_text,
    linkage_text,
    spaced,
    stated_alignment,
)
from barrierc.targets.llvmir.write.translation import GLOBAL, run_hooks
from barrierc.targets.llvmir.write.values import Address, Constant, Expression, undef


def write_symbol(op: Operation, bodies: BodyWriter) -> None:
    _WRITERS[op.name](op, bodies)


def _initializer(op: Operation, bodies: BodyWriter) -> Constant:
    *ops, last = op.regions[0].ops()
    for each in ops:
        bodies.evaluate(each)
    if len(last.operands) != 1:
        raise Invalid("has an initializer that returns no value")
    return bodies.constant(last.operands[0])


def _keywords(op: Operation) -> str:
    return linkage_text(op) + spaced(thread_local_text(op)) + spaced(op.get("unnamed_addr"))


def _check_held(type: Type) -> None:
    if is_scalable(type):
        raise Invalid("cannot hold a scalable vector")
    for held in (type, *types_held(type)):
        is_local = isinstance(held, TargetExtensionType) and not held.may_be_global()
        if is_local or isinstance(held, (LLVMFunctionType, TileType)):
            raise Invalid(f"cannot hold a value of type '{held}'")


def _write_variable(op: Operation, bodies: BodyWriter) -> None:
    module, type, linkage = bodies.module, op.get("global_type"), op.get("linkage")
    _check_held(type)
    value: Constant | None = None
    if op.regions[0].blocks:
        value = _initializer(op, bodies)
    elif op.get("value") is not None:
        value = from_attribute(op.get("value"), type, module)
    elif linkage != "external":
        value = undef(type)
    if linkage == "extern_weak":
        value = None
    if value is not None:
        module.layout.alignment(type)  # refuses a type that has no size
    if linkage == "common" and (
        op.get("constant") or op.get("comdat") or not (value and value.is_zero())
    ):
        raise Invalid(
            "is 'common', and so must start as zero, and be neither constant nor in a comdat"
        )
    text = f"{symbol_text(op.get('sym_name'))} ="
    text += " external" if value is None and linkage == "external" else ""
    text += _keywords(op)
    text += type_text(pointer(op.get("addr_space"))).removeprefix("ptr")
    text += " externally_initialized" if op.get("externally_initialized") else ""
    text += f" {'constant' if op.get('constant') else 'global'} {type_text(type)}"
    parts = [
        text if value is None else f"{text} {value.text}",
        op.get("section") and f"section {quote(op.get('section'))}",
        comdat_text(module, op, value is not None and linkage != ELSEWHERE),
        f"align {stated_alignment(op)}" if stated_alignment(op) else "",
    ]
    attributes = Attributes()
    if op.get("target_specific_attrs"):
        from barrierc.targets.llvmir.write.attributes.functions import add_listed

        add_listed(attributes, op.get("target_specific_attrs"), "target_specific_attrs")
    if module.debug is not None:
        nodes = [module.debug.nodes.global_variable(each) for each in op.get("dbg_exprs") or ()]
        parts += [f"!dbg {node.text}" for node in nodes]
    run_hooks(GLOBAL, (module, address_of(module, op.get("sym_name"))), op.signature.discardable)
    module.globals.append(", ".join(filter(None, parts)) + module.group(attributes.text()))


def _write_alias(op: Operation, bodies: BodyWriter) -> None:
    target = _initializer(op, bodies)
    if not isinstance(target, (Address, Expression)):
        raise Invalid("must give the address of a global or a function")
    check_alias(op, bodies.module)
    bodies.module.aliases.append(
        f"{symbol_text(op.get('sym_name'))} ={_keywords(op)} alias "
        f"{type_text(op.get('alias_type'))}, "
        f"{target.text if isinstance(target, Expression) else target.typed}"
    )


def _write_indirect_function(op: Operation, bodies: BodyWriter) -> None:
    resolver = address_of(bodies.module, op.get("resolver"))
    bodies.module.ifuncs.append(
        f"{symbol_text(op.get('sym_name'))} ={linkage_text(op)} ifunc "
        f"{type_text(op.get('i_func_type'))}, {resolver.typed}"
    )


_WRITERS = {
    "llvm.mlir.global": _write_variable,
    "llvm.mlir.alias": _write_alias,
    "llvm.mlir.ifunc": _write_indirect_function,
}
