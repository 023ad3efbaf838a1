"""spirv-lower-abi-attrs: makes entry points of the functions that have an ABI.

    spirv.func @k(%m: !T {spirv.interface_var_abi = <(0, 1)>}) attributes {spirv.entry_point_abi}

becomes

    spirv.GlobalVariable @k_arg_0 bind(0, 1) : !T
    spirv.func @k() { %m = spirv.mlir.addressof @k_arg_0 ... }
    spirv.EntryPoint "GLCompute" @k
"""

from __future__ import annotations

from barrierc.dialects.common.functions import entries_at
from barrierc.dialects.spirv.attributes import EntryPointInterface, InterfaceVariable
from barrierc.dialects.spirv.availability import target_of
from barrierc.dialects.spirv.enums import EXECUTION_MODE
from barrierc.dialects.spirv.interfaces import interface_of
from barrierc.dialects.spirv.types import (
    ArrayType,
    Member,
    PointerType,
    RuntimeArrayType,
    StructType,
    is_scalar,
    is_vector,
    part_type,
    struct_of,
)
from barrierc.ir.builder import Builder
from barrierc.ir.builtin.attributes import DenseArrayAttr
from barrierc.ir.builtin.shaped import VectorType, lane_width, total_bits
from barrierc.ir.builtin.types import I1, I32, function_type
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.queries import ops_named
from barrierc.ir.terms import Type
from barrierc.ir.traits import constant_integer
from barrierc.ir.tree import Operation, Value
from barrierc.passes.lowering.to_spirv.addressing import integer_constant
from barrierc.passes.lowering.to_spirv.environment import Environment
from barrierc.passes.options import Option, Options
from barrierc.rewrite.conversion.declined import not_legalized
from barrierc.rewrite.naming import Symbols

OPTIONS = (Option("standalone", False, "Do without a spirv.target_env"),)
ENTRY_POINT_ABI, INTERFACE_ABI = "spirv.entry_point_abi", "spirv.interface_var_abi"


def run(module: Operation, options: Options) -> None:
    target = target_of(module)
    if target is None and not options["standalone"]:
        raise module.error("missing SPIR-V target env attribute")
    environment = None if target is None else Environment(target)
    triple = module.get("vce_triple") or (target and target.triple)
    is_kernel = environment.is_kernel if environment else module.get("memory_model") == "OpenCL"
    symbols, b = Symbols(), Builder()
    entry_points = {op.get("fn") for op in ops_named(module, "spirv.EntryPoint")}
    for function in ops_named(module, "spirv.func"):
        abi = function.attribute(ENTRY_POINT_ABI)
        is_open = function.regions[0].blocks and function.get("sym_name") not in entry_points
        if not (is_open and isinstance(abi, EntryPointInterface)):
            continue
        if not is_kernel:
            _bind_arguments(function, module, symbols)
        b.location = function.location
        b.place_at_end(module.regions[0].entry)
        b.create(
            "spirv.EntryPoint",
            execution_model="Kernel" if is_kernel else "GLCompute",
            fn=function.get("sym_name"),
            interface=interface_of(function, symbols.of(module), triple.minor if triple else 0),
        )
        _state_modes(b, function, abi, environment)


def _state_modes(
    b: Builder, function: Operation, abi: EntryPointInterface, environment: Environment | None
) -> None:
    """What the target has no execution mode for stays in the attribute."""

    def state(mode: str, *values: int) -> bool:
        (needs,) = EXECUTION_MODE.needs(mode)
        if (
            environment
            and needs.capabilities
            and not any(map(environment.allows, needs.capabilities))
        ):
            return False
        name = function.get("sym_name")
        b.create("spirv.ExecutionMode", fn=name, execution_mode=mode, values=values)
        return True

    if isinstance(abi.workgroup_size, DenseArrayAttr):
        state("LocalSize", *abi.workgroup_size.values)
    left = [
        None if number is None or state(mode, number) else number
        for mode, number in (
            ("SubgroupSize", abi.subgroup_size),
            ("SignedZeroInfNanPreserve", abi.target_width),
        )
    ]
    is_spent = left == [None, None]
    function.set_attribute(
        ENTRY_POINT_ABI, None if is_spent else EntryPointInterface.of(None, *left)
    )


# Arguments


def _bind_arguments(function: Operation, module: Operation, symbols: Symbols) -> None:
    entry, b = function.regions[0].entry, Builder(function.location)
    b.place_at_start(entry)
    for index, argument in enumerate(entry.arguments):
        abi = entries_at(function, "arg_attrs", index).get(INTERFACE_ABI)
        if not isinstance(abi, InterfaceVariable):
            reason = f"its argument {index} has no '{INTERFACE_ABI}'"
            raise not_legalized(function, reason, forbidden=True)
        try:
            type = _variable_type(argument.type, abi)
        except Invalid as fault:
            raise not_legalized(function, fault.message, forbidden=True) from None
        variable = Builder(function.location).create(
            "spirv.GlobalVariable",
            sym_name=f"{function.get('sym_name')}_arg_{index}",
            type=type,
            descriptor_set=abi.descriptor_set,
            binding=abi.binding,
        )
        name = symbols.add(module, variable, function)
        address = b.value("spirv.mlir.addressof", result=type, variable=name)
        if isinstance(argument.type, PointerType):
            argument.replace_uses(address)
            if type is not argument.type:
                _follow_layout(address)
        else:
            argument.replace_uses(_load_value(b, address, argument.type))
    entry.set_arguments([])
    function.set_attribute("arg_attrs", None)
    function.set_attribute(
        "function_type", function_type([], function.get("function_type").results)
    )


def _variable_type(type: Type, abi: InterfaceVariable) -> PointerType:
    """A buffer is a struct. A truth value has no size, so it is passed as a word."""
    if not isinstance(type, PointerType):
        held = struct_of([(I32 if type is I1 else type, None, ())])
        type = PointerType.of(held, abi.storage_class or "StorageBuffer")
    if type.storage_class == "UniformConstant" and not isinstance(type.pointee, StructType):
        return type
    if not isinstance(type.pointee, StructType):
        raise Invalid(f"a buffer must be a struct, and '{type.pointee}' is none")
    return PointerType.of(_laid_out(type.pointee)[0], type.storage_class)


def _load_value(b: Builder, address: Value, type: Type) -> Value:
    assert isinstance(address.type, PointerType)
    held, zero = part_type(address.type.pointee), integer_constant(b, 0, I32)
    pointer = PointerType.of(held, address.type.storage_class)
    member = b.value("spirv.AccessChain", address, [zero], result=pointer)
    value = b.value("spirv.Load", member, result=held)
    return b.value("spirv.INotEqual", value, zero) if type is I1 else value


def _laid_out(type: Type) -> tuple[Type, int, int]:
    """The type with std430's offsets and strides where it states none; its size and alignment."""
    if (is_scalar(type) or is_vector(type)) and lane_width(type) >= 8:
        size = total_bits(type) // 8
        is_triple = isinstance(type, VectorType) and type.shape == (3,)
        return type, size, size // 3 * 4 if is_triple else size
    if isinstance(type, (ArrayType, RuntimeArrayType)):
        element, size, alignment = _laid_out(type.element)
        stride = type.stride or _round_up(size, alignment)
        if isinstance(type, RuntimeArrayType):
            return RuntimeArrayType.of(element, stride), 0, alignment
        array = ArrayType.of(type.length, element, stride, type.sized_by)
        return array, stride * type.length, alignment
    if not isinstance(type, StructType):
        raise Invalid(f"'{type}' has no layout in a buffer")
    members: list[Member] = []
    end, widest = 0, 1
    for old, stated, decorations in type.members:
        element, size, alignment = _laid_out(old)
        offset = _round_up(end, alignment) if stated is None else stated
        members.append((element, offset, decorations))
        end, widest = max(end, offset + size), max(widest, alignment)
    if tuple(members) != type.members:
        type = struct_of(members, type.decorations)
    return type, _round_up(end, widest), widest


def _round_up(size: int, alignment: int) -> int:
    return -(-size // alignment) * alignment


def _follow_layout(pointer: Value) -> None:
    """Give the pointers that derive from this one the types that its layout implies."""
    assert isinstance(pointer.type, PointerType)
    for user in pointer.users():
        user.refresh_signature()
        if user.name == "spirv.AccessChain":
            part = pointer.type.pointee
            for index in user.group("indices"):
                part = part_type(part, constant_integer(index) or 0)
            user.result.set_type(PointerType.of(part, pointer.type.storage_class))
            _follow_layout(user.result)
