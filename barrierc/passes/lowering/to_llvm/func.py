"""Lowers functions and calls. A memref is passed as its descriptor's fields, one by one.

    func.func @f(%m: memref<?xf32>) -> (i32, index)
        =>  llvm.func @f(!llvm.ptr, !llvm.ptr, i64, i64, i64) -> !llvm.struct<(i32, i64)>

A function marked `llvm.emit_c_interface` gets a twin, `_mlir_ciface_f`, that takes pointers to
whole descriptors.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from barrierc.dialects.llvm import llvm
from barrierc.dialects.llvm.functions import FUNC, verify_function
from barrierc.dialects.llvm.parameters import TYPE_ATTRIBUTES
from barrierc.dialects.llvm.types import VOID, LLVMFunctionType, StructType, function, pointer
from barrierc.hints import Any
from barrierc.ir.builtin.attributes import TypeAttr, type_attr
from barrierc.ir.builtin.shaped import MemRefType
from barrierc.ir.builtin.types import FunctionType
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.symbols import visibility
from barrierc.ir.terms import Attribute, Type
from barrierc.ir.tree import Operation, Value
from barrierc.passes.lowering.to_llvm import unranked
from barrierc.passes.lowering.to_llvm.addressing import index
from barrierc.passes.lowering.to_llvm.converter import INDEX_BITWIDTH, llvm_types, lower
from barrierc.passes.lowering.to_llvm.descriptors import Descriptor, extract, insert, poison, spill
from barrierc.passes.lowering.to_llvm.symbols import call, define_function, symbols_of
from barrierc.passes.options import Option
from barrierc.rewrite.conversion.driver import ConversionRewriter
from barrierc.rewrite.naming import module_of
from barrierc.rewrite.patterns import Decline, Patterns

OPTIONS = (
    INDEX_BITWIDTH,
    Option("use-bare-ptr-memref-call-conv", False, "Pass a memref as its aligned pointer alone"),
)
PATTERNS = Patterns()

C_INTERFACE = "llvm.emit_c_interface"
Entries = Mapping[str, Attribute]


def run(op: Operation, options: Mapping[str, Any]) -> None:
    lower(op, PATTERNS, options)


def uses_bare_pointers(b: ConversionRewriter, function: Operation | None) -> bool:
    marked = function is not None and function.attribute("llvm.bareptr") is not None
    return marked or llvm_types(b).bare_pointers


def _own_attributes(op: Operation) -> dict[str, Attribute]:
    """`llvm.name` on the old function sets the attribute `name` of the new one, as `name` does."""
    attributes: dict[str, Attribute] = {}
    for name, attribute in op.signature.discardable.items():
        short = name.removeprefix("llvm.")
        if short not in FUNC.attributes:
            attributes[name] = attribute
        elif fault := FUNC.attributes[short].fault(name, attribute):
            raise Invalid(fault)
        elif attributes.setdefault(short, attribute) is not attribute:
            raise Invalid(f"has both '{short}' and 'llvm.{short}', and they differ", "keep one")
    if "llvm.readnone" in attributes:
        effects: Any = llvm.lookup(llvm.attributes, "memory_effects")
        attributes["memory_effects"] = effects.of(*["none"] * len(effects.schema.parameters))
    return attributes


def _argument_attributes(
    b: ConversionRewriter, stated: Sequence[Entries], groups: list[list[Type]]
) -> list[Entries] | None:
    """An argument that is taken apart loses its attributes, as they suit no one piece."""

    def converted(name: str, attribute: Attribute) -> Attribute:
        if name in TYPE_ATTRIBUTES and isinstance(attribute, TypeAttr):
            return type_attr(b.types.convert(attribute.value))
        return attribute

    dictionaries: list[Entries] = []
    for entries, group in zip(stated, groups, strict=False):
        kept = {name: converted(name, each) for name, each in entries.items() if len(group) == 1}
        dictionaries += [kept] * len(group)
    return dictionaries if any(dictionaries) else None


def convert_function(op: Operation, b: ConversionRewriter) -> Operation:
    """Make the `llvm.func` for a function of any dialect, and move the body into it."""
    old: FunctionType = op.get("function_type")
    is_variadic = bool(getattr(op.attribute("func.varargs"), "value", False))
    type, groups = llvm_types(b).signature(old, uses_bare_pointers(b, op), is_variadic)
    attributes = _own_attributes(op)
    if no_inline := op.signature.properties.get("no_inline"):
        attributes["no_inline"] = no_inline
    made = define_function(
        b,
        extra=attributes,
        sym_name=op.get("sym_name"),
        sym_visibility=None if visibility(op) == "public" else visibility(op),
        function_type=type,
        arg_attrs=_argument_attributes(b, op.get("arg_attrs") or (), groups),
        res_attrs=op.get("res_attrs") if len(old.results) == 1 else None,
    )
    b.move_blocks(op.regions[0], made.regions[0])
    if made.regions[0].blocks:
        b.convert_block(made.regions[0].entry, groups)
    return made


@PATTERNS.on("func.func")
def lower_function(op: Operation, b: ConversionRewriter) -> list[Value]:
    made = convert_function(op, b)
    if op.attribute(C_INTERFACE) is not None and not uses_bare_pointers(b, op):
        _add_c_interface(op, made, b)
    verify_function(made)  # the attributes that were carried over may not suit it
    return []


def _add_c_interface(op: Operation, made: Operation, b: ConversionRewriter) -> None:
    if made.get("function_type").variadic:
        raise Invalid("C interface for variadic functions is not supported yet.", bare=True)
    twin = _c_interface(op, made, b)
    if made.regions[0].blocks:
        _forward_from_c(op, twin, made, b)
    else:
        _forward_to_c(op, made, twin, b)


def _c_interface(op: Operation, made: Operation, b: ConversionRewriter) -> Operation:
    """A struct is returned through a pointer that comes first."""
    name = f"_mlir_ciface_{op.get('sym_name')}"
    if name in symbols_of(b, module_of(op)):
        raise Invalid(f"needs the name '{name}' for its C interface, but it is taken")
    result = made.get("function_type").result
    leading: list[Type] = [pointer()] if isinstance(result, StructType) else []
    inputs = [
        pointer() if isinstance(each, MemRefType) else b.types.convert(each)
        for each in op.get("function_type").inputs
    ]
    stated = op.get("arg_attrs")
    attributes = made.attributes()
    for own in ("linkage", "CConv", "arg_attrs", "res_attrs"):
        attributes.pop(own, None)
    return define_function(
        b,
        extra=attributes,
        sym_name=name,
        function_type=function(VOID if leading else result, leading + inputs),
        arg_attrs=stated and [*[{}] * len(leading), *stated],
        res_attrs=None if leading else made.get("res_attrs"),
    )


def _enter(b: ConversionRewriter, function: Operation) -> list[Value]:
    type: LLVMFunctionType = function.get("function_type")
    entry = b.add_block(function.regions[0], type.inputs)
    b.place_at_end(entry)
    return list(entry.arguments)


def _forward_from_c(op: Operation, twin: Operation, made: Operation, b: ConversionRewriter) -> None:
    inputs, given = op.get("function_type").inputs, _enter(b, twin)
    arguments: list[Value] = []
    for type, value in zip(inputs, given[len(given) - len(inputs) :], strict=True):
        if isinstance(type, MemRefType):
            whole = b.value("llvm.load", value, result=b.types.convert(type))
            arguments += Descriptor(b, whole).unpack()
        else:
            arguments.append(value)
    results = call(b, made, arguments).results
    if len(given) > len(inputs):
        b.create("llvm.store", results[0], given[0])
        results = []
    b.create("llvm.return", results)


def _forward_to_c(op: Operation, made: Operation, twin: Operation, b: ConversionRewriter) -> None:
    made.set_attribute("linkage", "private")
    given, result = _enter(b, made), made.get("function_type").result
    arguments: list[Value] = []
    if isinstance(result, StructType):
        arguments.append(b.value("llvm.alloca", index(b, 1), result=pointer(), elem_type=result))
    for type in op.get("function_type").inputs:
        count = len(llvm_types(b).passed_as(type, bare=False))
        fields, given = given[:count], given[count:]
        if isinstance(type, MemRefType):
            whole = Descriptor.pack(b, b.types.convert(type), fields).value
            fields = [spill(b, whole, index(b, 1))]
        arguments += fields
    results = call(b, twin, arguments).results
    if isinstance(result, StructType):
        results = [b.value("llvm.load", arguments[0], result=result)]
    b.create("llvm.return", results)


@PATTERNS.on("func.constant")
def lower_constant(op: Operation, b: ConversionRewriter) -> Value:
    name, extra = op.get("value"), op.signature.discardable
    bare = uses_bare_pointers(b, symbols_of(b, module_of(op)).get(name))
    llvm_types(b).signature(op.type_of("result"), bare)  # declines where the function's rule does
    return b.value("llvm.mlir.addressof", result=pointer(), global_name=name, extra=extra)


def promote_operands(
    b: ConversionRewriter, originals: Sequence[Value], values: Sequence[Value], bare: bool
) -> list[Value]:
    """The arguments as which converted values are passed."""
    arguments: list[Value] = []
    for original, value in zip(originals, values, strict=True):
        if not isinstance(original.type, MemRefType):
            arguments.append(value)
        elif bare:
            llvm_types(b).passed_whole(original.type, bare)
            arguments.append(Descriptor(b, value).aligned())
        else:
            arguments += Descriptor(b, value).unpack()
    return arguments


@PATTERNS.on("func.call", "func.call_indirect")
def lower_call(op: Operation, b: ConversionRewriter) -> list[Value]:
    name = op.get("callee") if "callee" in op.definition.attributes else None
    callee = None if name is None else symbols_of(b, module_of(op)).get(name)
    bare, types = uses_bare_pointers(b, callee), op.signature.result_types
    returned = llvm_types(b).returned_as(types, bare)
    originals = [old for old, new in zip(op.operands, b.expanded, strict=True) for _ in new]
    arguments = promote_operands(b, originals, b.operands, bare)
    attributes = op.attributes()
    if len(arguments) != len(op.operands):
        attributes.pop("arg_attrs", None)
    if len(types) != 1:
        attributes.pop("res_attrs", None)
    if getattr(callee and callee.attribute("func.varargs"), "value", False):
        inputs = [each.type for each in arguments]
        attributes["var_callee_type"] = type_attr(function(returned, inputs, variadic=True))
    made = b.create("llvm.call", arguments, results=[returned] if types else [], extra=attributes)
    results = list(made.results)
    if len(types) > 1:
        results = [extract(b, made.result, at) for at in range(len(types))]
    for at, type in enumerate(types):
        if isinstance(type, MemRefType) and bare:
            whole = b.types.convert(type)
            results[at] = Descriptor.of_static(b, whole, type, results[at], results[at]).value
        elif isinstance(type, MemRefType) and not type.ranked:
            results[at] = unranked.move_to_stack(b, op, type, results[at])
    return results


def lower_return(op: Operation, b: ConversionRewriter) -> Operation:
    """For the return op of any dialect's function."""
    owner = op.ancestor("llvm.func")
    bare = uses_bare_pointers(b, owner)
    returned = llvm_types(b).returned_as(op.signature.operand_types, bare)
    parent, changes = op.parent(), op.signature.operand_types not in ([], [returned])
    if changes and parent is not None and parent.name == "func.func":
        raise Decline("its function is not lowered")
    values: list[Value] = []
    for type, value in zip(op.signature.operand_types, b.operands, strict=True):
        if isinstance(type, MemRefType) and bare:
            value = Descriptor(b, value).allocated()
        elif isinstance(type, MemRefType) and not type.ranked:
            value = unranked.copy_to_heap(b, op, type, value)
        values.append(value)
    if len(values) > 1:
        packed = poison(b, returned)
        for at, value in enumerate(values):
            packed = insert(b, packed, value, at)
        values = [packed]
    return b.create("llvm.return", values, extra=op.signature.discardable)


PATTERNS.on("func.return")(lower_return)
