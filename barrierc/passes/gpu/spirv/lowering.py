"""convert-gpu-to-spirv: makes a `spirv.module` of each GPU module, which stays for the launches.

gpu.module @m {...}    =>    spirv.module @__spv__m Logical GLSL450 {...}
                             gpu.module @m {...}

For OpenCL the new module goes inside the old, whose kernels become empty functions.
"""

from __future__ import annotations

from barrierc.dialects.gpu import KERNEL
from barrierc.dialects.gpu.attributes import NamedBarrierType
from barrierc.dialects.gpu.functions import is_kernel
from barrierc.dialects.gpu.mma import MatrixType
from barrierc.dialects.spirv import types as spirv_types
from barrierc.dialects.spirv.attributes import TargetEnvironment
from barrierc.dialects.spirv.availability import target_of
from barrierc.ir.builder import Builder, clone_region
from barrierc.ir.builtin.attributes import UNIT
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.queries import dialects_in, ops_named
from barrierc.ir.symbols import SymbolTables, symbol_name
from barrierc.ir.terms import Type
from barrierc.ir.tree import Operation, Region
from barrierc.passes.gpu.spirv import collectives, ids, kernels, matrices
from barrierc.passes.gpu.spirv.memory_model import adopt_vulkan_model
from barrierc.passes.gpu.spirv.storage_classes import OPENCL, VULKAN, assign_storage_classes
from barrierc.passes.lowering.to_spirv import DIALECTS, patterns_of
from barrierc.passes.lowering.to_spirv.converter import USE_64BIT_INDEX, SpirvTypes
from barrierc.passes.lowering.to_spirv.environment import DEFAULT_TARGET, Environment
from barrierc.passes.lowering.to_spirv.memref.buffers import WHOLE_MODULE
from barrierc.passes.options import Option, Options
from barrierc.rewrite.conversion.casts import CAST
from barrierc.rewrite.conversion.declined import Declined, not_legalized
from barrierc.rewrite.conversion.driver import convert

OPTIONS = (
    USE_64BIT_INDEX,
    Option("standalone", False, "Lower more than upstream does, and keep only the new module"),
)
PATTERNS = kernels.PATTERNS + ids.PATTERNS + collectives.PATTERNS + matrices.PATTERNS + WHOLE_MODULE
TARGET_ENV = "spirv.target_env"


class GpuTypes(SpirvTypes):
    def lower(self, type: Type) -> Type | None:
        if isinstance(type, MatrixType):
            return matrices.cooperative_matrix(type)
        if isinstance(type, NamedBarrierType):
            return spirv_types.NamedBarrierType.of()
        return super().lower(type)


def own_target(module: Operation) -> TargetEnvironment | None:
    """The first among a GPU module's targets, or else its attribute."""
    stated = [*(module.get("targets") or ()), module.attribute(TARGET_ENV)]
    return next((each for each in stated if isinstance(each, TargetEnvironment)), None)


def run(root: Operation, options: Options) -> None:
    symbols = SymbolTables()
    for module in ops_named(root, "gpu.module"):
        environment = Environment(own_target(module) or target_of(module) or DEFAULT_TARGET)
        if options["standalone"] and environment.is_kernel:
            options = options | {USE_64BIT_INDEX.name: environment.allows("Int64")}
        b = Builder(module.location)
        body = clone_region(module.regions[0], {})
        is_nested = environment.is_kernel and not options["standalone"]
        if symbols.lookup(module if is_nested else module.parent() or module, _new_name(module)):
            raise module.error(f"has been lowered before: there is a @{_new_name(module)}")
        if is_nested:
            b.place_at_start(module.regions[0].entry)
        else:
            b.place_before(module)
        _lower_body(_new_module(b, module, body, environment, options), environment, options)
        if is_nested:
            for kernel in filter(is_kernel, module.regions[0].ops()):
                _leave_stub(kernel)
        elif options["standalone"]:
            module.erase()


def _new_name(module: Operation) -> str:
    return f"__spv__{symbol_name(module)}"


def _new_module(
    b: Builder, module: Operation, body: Region, environment: Environment, options: Options
) -> Operation:
    if environment.is_kernel:
        addressing = "Physical64" if options[USE_64BIT_INDEX.name] else "Physical32"
    elif environment.allows("Shader"):
        is_physical = environment.allows("PhysicalStorageBufferAddresses")
        addressing = "PhysicalStorageBuffer64" if is_physical else "Logical"
    else:
        help = "add the capability Shader or Kernel to it"
        message = f"cannot deduce memory model from '{TARGET_ENV}'"
        raise module.locate(Invalid(message, help, bare=True))
    target = own_target(module)
    return b.create(
        "spirv.module",
        regions=[body],
        extra=None if target is None else {TARGET_ENV: target},
        addressing_model=addressing,
        memory_model="OpenCL" if environment.is_kernel else "GLSL450",
        sym_name=_new_name(module),
    )


def _lower_body(module: Operation, environment: Environment, options: Options) -> None:
    assign_storage_classes(module, OPENCL if environment.is_kernel else VULKAN)
    needed = {"arith", "ub"} | dialects_in(module)  # folding may bring in those two
    patterns = PATTERNS + patterns_of(name for name in DIALECTS if name in needed)
    uses_matrices = bool(ops_named(module, *matrices.PATTERNS.rules))
    with Declined() as reasons:
        convert(module, patterns, environment.conversion_target(), GpuTypes(environment, options))
    left = [op for op in module.walk() if op.signature.definition.dialect != "spirv"]
    if left:
        first = min(left, key=lambda op: op.name == CAST)
        raise not_legalized(first, reasons.get(first, "SPIR-V has nothing for it"))
    if options["standalone"] and uses_matrices and not environment.is_kernel:
        adopt_vulkan_model(module)


def _leave_stub(kernel: Operation) -> None:
    b, type = Builder(kernel.location), kernel.get("function_type")
    b.place_before(kernel)
    body = Region([b.new_block(type.inputs)])
    name = symbol_name(kernel)
    b.create("func.func", regions=[body], extra={KERNEL: UNIT}, sym_name=name, function_type=type)
    b.place_at_end(body.entry)
    b.create("func.return")
    kernel.erase()
