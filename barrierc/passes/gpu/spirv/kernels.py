"""Lowers kernels, the memory that they reserve, and what they print."""

from __future__ import annotations

from barrierc.dialects.common.functions import entries_at
from barrierc.dialects.gpu.functions import BUFFER_ATTRIBUTES, BUFFER_COUNT, buffers_of, is_kernel
from barrierc.dialects.spirv.attributes import InterfaceVariable
from barrierc.dialects.spirv.types import ArrayType, PointerType
from barrierc.ir.builtin.attributes import UNIT, integer_attr
from barrierc.ir.builtin.shaped import is_number
from barrierc.ir.builtin.spelling import to_bytes
from barrierc.ir.builtin.types import I8, I32
from barrierc.ir.diagnostics import REMARK, Diagnostic, report
from barrierc.ir.terms import Attribute
from barrierc.ir.tree import Operation, Value
from barrierc.passes.gpu.spirv.abi import ENTRY_POINT_ABI, INTERFACE_ABI
from barrierc.passes.lowering.to_spirv.converter import types_of
from barrierc.passes.lowering.to_spirv.func import convert_function, lower_return
from barrierc.passes.lowering.to_spirv.memref.buffers import variable_type
from barrierc.passes.lowering.to_spirv.variables import (
    add_global,
    address_of,
    function_variable,
    workgroup_variable,
)
from barrierc.rewrite.conversion.driver import ConversionRewriter
from barrierc.rewrite.naming import module_of
from barrierc.rewrite.patterns import Decline, Patterns

PATTERNS = Patterns()
PATTERNS.on("gpu.return")(lower_return)

_ON_BUFFERS = (*BUFFER_COUNT, *BUFFER_ATTRIBUTES.values())


def _missing(op: Operation, what: str) -> Decline:
    report(Diagnostic(op.location, f"match failure: missing {what}", REMARK))
    return Decline(f"it lacks the {what}")


def _bound_arguments(op: Operation) -> list[dict[str, Attribute]]:
    """Unless the kernel says otherwise, argument N is binding N of descriptor set 0."""
    inputs = op.get("function_type").inputs
    stated = [entries_at(op, "arg_attrs", index) for index in range(len(inputs))]
    unbound = [index for index, entries in enumerate(stated) if INTERFACE_ABI not in entries]
    if not unbound:
        return stated
    if len(unbound) < len(inputs):
        raise _missing(op, f"'{INTERFACE_ABI}' attribute at argument {unbound[0]}")
    classes = ["StorageBuffer" if is_number(type) else None for type in inputs]
    return [
        {**entries, INTERFACE_ABI: InterfaceVariable.of(0, index, storage_class)}
        for index, (entries, storage_class) in enumerate(zip(stated, classes, strict=True))
    ]


@PATTERNS.on("gpu.func", "func.func")
def lower_kernel(op: Operation, b: ConversionRewriter) -> Operation | None:
    is_standalone = types_of(b).options["standalone"]
    if not op.regions[0].blocks or not (is_standalone or op.name == "gpu.func"):
        return None
    is_bound = is_kernel(op) and not types_of(b).environment.is_kernel
    arguments = _bound_arguments(op) if is_bound else None
    if is_kernel(op) and op.attribute(ENTRY_POINT_ABI) is None:
        raise _missing(op, f"'{ENTRY_POINT_ABI}' attribute")
    entry = op.regions[0].entry
    buffers = buffers_of(op) if op.name == "gpu.func" else {"workgroup": [], "private": []}
    parameters = entry.arguments[: len(op.get("function_type").inputs)]
    types = [b.types.expand(parameter.type) for parameter in parameters]
    reserved: dict[Value, Value] = {}
    with b.excursion():
        b.place_at_start(entry)
        for each in buffers["workgroup"]:
            reserved[each] = workgroup_variable(b, op, variable_type(b, each.type, "Workgroup"))
        for each in buffers["private"]:
            reserved[each] = function_variable(b, op, variable_type(b, each.type, "Function"))
    b.convert_block(entry, types + [[]] * len(reserved))
    for argument, variable in reserved.items():
        b.replace_uses(argument, variable)
    made = convert_function(op, b)
    for name in made.signature.discardable:
        if name in _ON_BUFFERS or (is_standalone and not name.startswith("spirv.")):
            made.set_attribute(name, None)
    if arguments:
        made.set_attribute("arg_attrs", arguments)
    return made


@PATTERNS.on("gpu.printf")
def lower_printf(op: Operation, b: ConversionRewriter) -> list[Value]:
    """A variable's initializer must be a specialization constant, so each character is one."""
    types, module = types_of(b), module_of(op)
    if not types.environment.is_kernel:
        raise Decline("only OpenCL has printf")
    name, data = types.symbols.numbered(module, "printfMsg", ""), to_bytes(op.get("format")) + b"\0"
    array, names = ArrayType.of(len(data), I8), [f"{name}_sc{at}" for at in range(len(data))]
    pointer = PointerType.of(array, "UniformConstant")
    marks = {} if types.options["standalone"] else {"Constant": UNIT}  # no binary can hold this
    text = add_global(b, module, name, pointer, initializer=f"{name}_scc", extra=marks)
    with b.excursion():
        b.place_before(text)
        for each, byte in zip(names, data, strict=True):
            b.create("spirv.SpecConstant", sym_name=each, default_value=integer_attr(byte, I8))
        whole = text.get("initializer")
        b.create("spirv.SpecConstantComposite", type=array, sym_name=whole, constituents=names)
    start = PointerType.of(I8, "UniformConstant")
    format = b.value("spirv.Bitcast", address_of(b, text), result=start)
    b.value("spirv.CL.printf", format, b.operands, result=I32)
    return []
