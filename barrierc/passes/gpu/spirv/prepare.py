"""prepare-for-spirv: rewrites what other targets take but SPIR-V does not.

Branches become structured, memory gets its storage classes, and vectors are taken lane by lane.
A reduction over the workgroup goes through workgroup memory, as Vulkan has none.
"""

from __future__ import annotations

from math import prod

from barrierc.analysis.kernels import Kernels
from barrierc.dialects.gpu.attributes import AXES
from barrierc.dialects.spirv.attributes import (
    EntryPointInterface,
    ResourceLimits,
    TargetEnvironment,
    VceTriple,
)
from barrierc.dialects.spirv.availability import target_of
from barrierc.dialects.spirv.enums import STORAGE_CLASS
from barrierc.ir.builder import Builder
from barrierc.ir.builtin.attributes import dense_array
from barrierc.ir.builtin.shaped import MemRefType, memref
from barrierc.ir.builtin.types import I32, INDEX
from barrierc.ir.cfg import unreachable_blocks
from barrierc.ir.declaration import TERMINATOR
from barrierc.ir.interfaces import Call, accesses_of
from barrierc.ir.queries import dialects_in, ops_named
from barrierc.ir.symbols import symbol_name
from barrierc.ir.tree import Block, Operation, Value
from barrierc.passes.gpu.codegen.freestanding import copy_by_loops
from barrierc.passes.gpu.reductions import combine, constant
from barrierc.passes.gpu.spirv.abi import ENTRY_POINT_ABI
from barrierc.passes.gpu.spirv.lanes import ACCESSES, only_if, split_access
from barrierc.passes.gpu.spirv.lowering import TARGET_ENV, own_target
from barrierc.passes.gpu.spirv.scalarize import refuse_huge_vectors, scalarize
from barrierc.passes.gpu.spirv.storage_classes import OPENCL, VULKAN, assign_storage_classes
from barrierc.passes.gpu.spirv.structuring import Structurer
from barrierc.passes.lowering.to_spirv.converter import storage_class_of
from barrierc.passes.lowering.to_spirv.environment import Environment
from barrierc.passes.options import Options
from barrierc.passes.vector import contractions, outer_products
from barrierc.rewrite.greedy import rewrite_greedily

# For input that states no target: Vulkan 1.1 and its options. A binary declares those it uses.
ANY_VULKAN = TargetEnvironment.of(
    VceTriple.of(
        3,
        """Shader Int8 Int16 Int64 Float16 Float64 Int64Atomics StorageBuffer8BitAccess
        StorageBuffer16BitAccess GroupNonUniformArithmetic GroupNonUniformBallot
        GroupNonUniformShuffle GroupNonUniformShuffleRelative GroupNonUniformClustered
        GroupNonUniformRotateKHR AtomicFloat32AddEXT AtomicFloat64AddEXT AtomicFloat32MinMaxEXT
        AtomicFloat64MinMaxEXT CooperativeMatrixKHR VulkanMemoryModel
        VulkanMemoryModelDeviceScope""".split(),
        """SPV_KHR_8bit_storage SPV_KHR_subgroup_rotate SPV_EXT_shader_atomic_float_add
        SPV_EXT_shader_atomic_float_min_max SPV_KHR_cooperative_matrix
        SPV_KHR_vulkan_memory_model""".split(),
    ),
    ResourceLimits.of(),
)
# Such input numbers its memory spaces as LLVM does.
_LLVM_NUMBERS = {**VULKAN, 1: "StorageBuffer", 4: "StorageBuffer", 5: "Function"}


def state_interface(module: Operation, host: Kernels) -> None:
    """Give a GPU module its target, and each kernel the size that Vulkan must know beforehand."""
    target = own_target(module) or target_of(module) or ANY_VULKAN
    module.set_attribute("targets", None)
    module.set_attribute(TARGET_ENV, target)
    for kernel in Kernels(module).all:
        abi = kernel.attribute(ENTRY_POINT_ABI)
        if not isinstance(abi, EntryPointInterface):
            abi = EntryPointInterface.of()
        if abi.workgroup_size is None and not Environment(target).is_kernel:
            block = host.geometry(kernel).block
            if block is None:
                help = "state it, as in `attributes {known_block_size = array<i32: 64, 1, 1>}`"
                raise kernel.error("needs one fixed workgroup size to be compiled for Vulkan", help)
            sizes = dense_array(block, I32)
            abi = EntryPointInterface.of(sizes, abi.subgroup_size, abi.target_width)
        kernel.set_attribute(ENTRY_POINT_ABI, abi)


def run(module: Operation, options: Options) -> None:
    for launch in ops_named(module.parent() or module, "gpu.launch_func"):
        if symbol_name(module) in launch.get("kernel").path[:-1]:
            help = "run --gpu-select-module first, which leaves the host code out"
            raise launch.error("would no longer fit its kernel in SPIR-V", help)
    target = own_target(module) or target_of(module) or ANY_VULKAN
    environment = Environment(target)
    if not environment.is_kernel:
        for function in ops_named(module, "gpu.func", "func.func"):
            _remove_branches(function)
    classes = OPENCL if environment.is_kernel else VULKAN
    assign_storage_classes(module, _LLVM_NUMBERS if target is ANY_VULKAN else classes)
    for view in [view for op in ops_named(module, "memref.alloca") for view in _place_variable(op)]:
        _refuse_escapes(view)
    for op in ops_named(module, "memref.copy"):
        b = Builder(op.location)
        b.place_before(op)
        copy_by_loops(op, b)
    refuse_huge_vectors(module)
    for op in ops_named(module, *ACCESSES):
        split_access(op)
    if "vector" in dialects_in(module):
        rewrite_greedily(module, contractions.PATTERNS.given("dot") + outer_products.PATTERNS)
    scalarize(module)
    if environment.is_kernel:
        return
    for op in ops_named(module, "gpu.all_reduce"):
        _reduce_in_memory(op)


def _remove_branches(function: Operation) -> None:
    body = function.regions[0]
    if len(body.blocks) > 1:
        if function.get("function_type").results or unreachable_blocks(body):
            raise function.error("has branches that Vulkan cannot take", "run --inline first")
        Structurer(function).run()


def _place_variable(alloca: Operation) -> list[Value]:
    """Gives the values that moved to the storage class Function."""
    if storage_class_of(alloca.type_of("memref")) == "Workgroup":
        b = Builder(alloca.location)
        b.place_before(alloca)
        alloca.replace_uses([b.value("memref.alloc", *alloca.operands, result=alloca.result.type)])
        alloca.erase()
        return []
    views, moved = [alloca.result], []
    for view in views:
        type = view.type
        if isinstance(type, MemRefType) and type.ranked and storage_class_of(type) != "Function":
            space = STORAGE_CLASS.attribute("Function")
            view.set_type(memref(type.shape, type.element, type.layout, space))
            moved.append(view)
            users = [user for user in view.users() if not accesses_of(user.definition)]
            views += [result for user in users for result in user.results]
    return moved


def _refuse_escapes(view: Value) -> None:
    """A signature, a loop or a cell of memory would still state the old storage class."""
    for user in view.users():
        definition = user.definition
        others = [
            each.type
            for each in user.operands
            if each is not view and isinstance(each.type, MemRefType)
        ]
        if accesses_of(definition):
            escapes = any(isinstance(type.element, MemRefType) for type in others)
        else:
            passes_on = user.regions or definition.has(TERMINATOR) or definition.find(Call)
            escapes = bool(passes_on) or any(
                storage_class_of(each) != "Function" for each in others
            )
        if escapes:
            help = "give the memref the memory space #spirv.storage_class<Function> throughout"
            raise user.error("passes on a 'memref.alloca' as if it were a buffer", help)


def _reduce_in_memory(op: Operation) -> None:
    """Each round folds the upper half of the values into the lower."""
    kernel = op.ancestor("gpu.func", "func.func")
    abi = kernel and kernel.attribute(ENTRY_POINT_ABI)
    sizes = getattr(getattr(abi, "workgroup_size", None), "values", ())
    if not (sizes and op.get("uniform")) or len(op.regions[0].blocks) > 1:
        help = "it must lie in a kernel, be marked 'uniform', and have one block at most"
        raise op.error("cannot be lowered for Vulkan", help)
    b, count = Builder(op.location), prod(sizes)
    b.place_before(op)
    thread = zero = constant(b, 0, INDEX)
    for axis, size in reversed(list(zip(AXES.cases, sizes))):
        row = b.value("arith.muli", thread, constant(b, size, INDEX))
        thread = b.value("arith.addi", row, b.value("gpu.thread_id", dimension=axis))
    type = memref([count], op.result.type, space=STORAGE_CLASS.attribute("Workgroup"))
    buffer = b.value("memref.alloc", result=type)
    b.create("memref.store", op.operands[0], buffer, thread)
    b.create("gpu.barrier", address_spaces=["workgroup"])
    while count > 1:
        half = (count + 1) // 2
        is_active = b.value("arith.cmpi", thread, constant(b, count - half, INDEX), predicate="ult")
        with b.excursion():
            b.place_at_end(body := Block())
            other = b.value("arith.addi", thread, constant(b, half, INDEX))
            values = [b.value("memref.load", buffer, index) for index in (thread, other)]
            b.create("memref.store", _combine(b, op, values), buffer, thread)
        only_if(b, is_active, body.ops(), [])
        b.create("gpu.barrier", address_spaces=["workgroup"])
        count = half
    op.replace_uses([b.value("memref.load", buffer, zero)])
    b.create("gpu.barrier", address_spaces=["workgroup"])  # a loop may come here again
    op.erase()


def _combine(b: Builder, op: Operation, values: list[Value]) -> Value:
    if op.get("op") is not None:
        return combine(b, op.get("op"), *values)
    body = op.regions[0].entry
    copies: dict[Value, Value] = dict(zip(body.arguments, values, strict=True))
    for each in body.ops()[:-1]:
        b.clone(each, copies)
    return copies[body.terminator().operands[0]]
