"""Writes an `llvm.func`."""

from __future__ import annotations

from barrierc.dialects.llvm.types import LLVMFunctionType, StructType
from barrierc.hints import Final
from barrierc.ir.builtin.spelling import quote
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.tree import Operation
from barrierc.targets.llvmir.spelling import symbol_text, type_text
from barrierc.targets.llvmir.write.bodies import BodyWriter
from barrierc.targets.llvmir.write.module import Function
from barrierc.targets.llvmir.write.symbols import (
    address_of,
    calling_convention,
    check_convention,
    check_passed,
    comdat_text,
    linkage_text,
    spaced,
    stated_alignment,
)
from barrierc.targets.llvmir.write.translation import FUNCTION, run_hooks

_PLAIN: Final = frozenset(
    "sym_name sym_visibility function_type linkage visibility_ unnamed_addr CConv dso_local "
    "arg_attrs res_attrs".split()
)


def write_function(op: Operation, bodies: BodyWriter) -> None:
    module, region = bodies.module, op.regions[0]
    properties = op.signature.properties
    name: str = op.get("sym_name")
    if region.blocks and name.startswith("llvm."):
        raise Invalid("has a body, but a name that LLVM keeps for its intrinsics")
    linkage: str = op.get("linkage")
    if linkage == "appending" or (linkage == "extern_weak" and len(region.blocks) > 0):
        raise Invalid(f"is defined with the linkage '{linkage}', which LLVM does not allow")
    function = Function(op, module)
    function.calling_convention = calling_convention(op)
    plain = _PLAIN.issuperset(properties)
    if not plain:
        from barrierc.targets.llvmir.write.attributes.functions import describe_function

        describe_function(function)
    run_hooks(FUNCTION, function, op.signature.discardable)
    if function.calling_convention:
        check_convention(function.calling_convention, op.get("function_type"))
    if module.debug is not None and (subprogram := module.debug.enter(op)) is not None:
        function.metadata["dbg"] = subprogram

    head = linkage_text(op) + spaced(function.calling_convention)
    head += _prototype(op, name, bodies)
    head += spaced(op.get("unnamed_addr"))
    if module.layout.program_space:
        head += f" addrspace({module.layout.program_space})"
    head += module.group(function.attributes.text())
    if not plain:
        head += _placement(function)
    metadata = module.attachments(function.metadata, " ") if function.metadata else ""
    if region.blocks:
        module.functions += [f"\ndefine{head}{metadata} {{\n", bodies.write(region), "}\n"]
    else:
        module.functions.append(f"\ndeclare{metadata}{head}\n")


def _prototype(op: Operation, name: str, bodies: BodyWriter) -> str:
    layout = bodies.module.layout
    type: LLVMFunctionType = op.get("function_type")
    inputs = [type_text(each) for each in type.inputs]
    check_passed([type_text(type.result), *inputs], name)
    for input in type.inputs:
        if isinstance(input, StructType) and input.opaque:
            raise Invalid(f"takes a value of the opaque type '{input}'")
    returns = ""
    if "arg_attrs" in op.signature.properties or "res_attrs" in op.signature.properties:
        from barrierc.targets.llvmir.write.attributes.parameters import texts_of

        for index, text in enumerate(texts_of(op, "arg_attrs", type.inputs, layout)):
            inputs[index] += text
        returns = "".join(texts_of(op, "res_attrs", type.results, layout))
    if op.regions[0].blocks:
        names = bodies.parameter_names(op.regions[0])
        inputs = [f"{text} {names[index]}" for index, text in enumerate(inputs)]
    if type.variadic:
        inputs.append("...")
    return f"{returns} {type_text(type.result)} {symbol_text(name)}({', '.join(inputs)})"


def _placement(function: Function) -> str:
    op, text = function.op, ""
    is_defined = bool(op.regions[0].blocks)
    if is_defined and op.get("section"):
        text += f" section {quote(op.get('section'))}"
    text += spaced(comdat_text(function.module, op, is_defined))
    if stated_alignment(op):
        text += f" align {stated_alignment(op)}"
    if op.get("garbageCollector") is not None:
        text += f" gc {quote(op.get('garbageCollector'))}"
    if is_defined and op.get("personality") is not None:
        text += f" personality {address_of(function.module, op.get('personality')).typed}"
    return text
