"""Decides which op a call is: a call proper, inline assembly, or an intrinsic."""

from __future__ import annotations

from barrierc.dialects.llvm.calls import CALL, INLINE_ASM
from barrierc.dialects.llvm.types import VOID, LLVMFunctionType, function
from barrierc.ir.builtin.attributes import dictionary_attr, string_attr, type_attr
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.dialect import op_named
from barrierc.targets.llvmir.read.attributes import (
    AttributeSet,
    parameter_array,
)
from barrierc.targets.llvmir.read.importer import Importer
from barrierc.targets.llvmir.read.parse.entities import (
    CallSite,
    InlineAssembly,
    Instruction,
    Operand,
    Property,
    Symbol,
)
from barrierc.targets.llvmir.read.parse.instructions import callee_name


def resolve_call(importer: Importer, call: Instruction, site: CallSite, offset: int) -> None:
    """Give the instruction its op's name, operands and attributes."""
    call.operands = [each.operand for each in site.arguments]
    name = callee_name(site)
    if isinstance(site.callee, InlineAssembly):
        _assembly(importer, call, site, site.callee, offset)
    elif name.startswith("llvm."):
        from barrierc.targets.llvmir.read.intrinsics import resolve_intrinsic

        resolve_intrinsic(importer, call, site, name)
    else:
        _call(importer, call, site, site.callee, offset)
    if "op_bundle_operands" in op_named(call.name).operands:
        _add_bundles(call, site)
    elif site.bundles:
        raise Invalid(f"'{call.name}' cannot have operand bundles")


def _assembly(
    importer: Importer, call: Instruction, site: CallSite, assembly: InlineAssembly, offset: int
) -> None:
    if "unwind" in assembly.flags:
        raise Invalid("inline assembly that unwinds is out of barrierc's scope")
    pointees = [
        {
            each.name: type_attr(each.arguments[0])
            for each in argument.attributes
            if _is_pointee(each)
        }
        for argument in site.arguments
    ]
    attributes = AttributeSet(importer, site.attributes)
    call.name = INLINE_ASM.name
    call.values = {
        **attributes.take_declared(INLINE_ASM),
        "asm_string": assembly.text,
        "constraints": assembly.constraints,
        "has_side_effects": "sideeffect" in assembly.flags,
        "is_align_stack": "alignstack" in assembly.flags,
        "asm_dialect": "intel" if "inteldialect" in assembly.flags else "att",
        "tail_call_kind": site.tail,
        "operand_attrs": [dictionary_attr(each) for each in pointees] if any(pointees) else None,
    }
    _drop_hints(importer, attributes, offset)


def _is_pointee(stated: Property) -> bool:
    return stated.name == "elementtype" and not stated.is_string


def _called_type(call: Instruction, site: CallSite) -> LLVMFunctionType:
    types = tuple([each.type for each in call.operands])
    stated = site.stated
    if not isinstance(stated, LLVMFunctionType):
        return function(stated, types)
    if stated.inputs != (types[: len(stated.inputs)] if stated.variadic else types):
        raise Invalid("the arguments do not match the stated function type")
    return stated


def _suits(called: LLVMFunctionType, symbol: Symbol) -> bool:
    type = symbol.type
    if not isinstance(type, LLVMFunctionType) or called.result is not type.result:
        return False
    return type.inputs == (called.inputs[: len(type.inputs)] if type.variadic else called.inputs)


def _call(
    importer: Importer, call: Instruction, site: CallSite, callee: Operand, offset: int
) -> None:
    type = _called_type(call, site)
    attributes = AttributeSet(importer, site.attributes)
    values = call.values = attributes.take_declared(CALL)
    symbol = importer.module.symbols.get(callee_name(site))
    if symbol is None or symbol.kind not in ("function", "ifunc"):
        call.operands.insert(0, callee)
    elif _suits(type, symbol):
        assert isinstance(symbol.type, LLVMFunctionType)
        type, values["callee"] = symbol.type, symbol.name
    else:
        importer.warn(offset, f"incompatible call and callee types: '{type}' and '{symbol.type}'")
        call.picks = [len(call.operands), *range(len(call.operands))]
        call.operands.append(callee)
    values["var_callee_type"] = type if type.variadic else None
    values["CConv"], values["TailCallKind"] = site.convention, site.tail
    values["fastmathFlags"] = site.fastmath
    values["memory_effects"] = attributes.take_memory()
    values["arg_attrs"] = parameter_array(importer, [each.attributes for each in site.arguments])
    values["res_attrs"] = parameter_array(
        importer, [site.result_attributes] * (call.type is not VOID)
    )
    _drop_hints(importer, attributes, offset)


def _drop_hints(importer: Importer, attributes: AttributeSet, offset: int) -> None:
    for name in [*attributes.keywords, *attributes.strings]:
        importer.drop_hint(offset, f"unhandled call attribute: {name}")


def _add_bundles(call: Instruction, site: CallSite) -> None:
    start = len(call.operands)
    for _, operands in site.bundles:
        call.operands += operands
    if call.picks is not None:
        call.picks += range(start, len(call.operands))
    call.group_sizes = [start, len(call.operands) - start]
    if site.bundles:
        call.values["op_bundle_sizes"] = [len(operands) for _, operands in site.bundles]
        call.values["op_bundle_tags"] = [string_attr(tag) for tag, _ in site.bundles]
