"""Lowers a GPU module, with the core dialects in it, to llvm and nvvm.

gpu.func @k() kernel {               llvm.func @k() attributes {gpu.kernel, nvvm.kernel} {
  %x = gpu.thread_id x         =>      %0 = nvvm.read.ptx.sreg.tid.x : i32
  gpu.barrier                          nvvm.barrier
"""

from __future__ import annotations

from collections.abc import Sequence

from barrierc.dialects.gpu.attributes import NamedBarrierType
from barrierc.dialects.gpu.mma import MatrixType
from barrierc.dialects.llvm.types import pointer
from barrierc.dialects.nvgpu.types import TensorMap
from barrierc.hardware.chip import WARP_SIZE, Chip
from barrierc.hardware.vendors import NVIDIA
from barrierc.ir.terms import Type
from barrierc.ir.tree import Operation
from barrierc.passes.gpu import assertions, kernels, printing
from barrierc.passes.gpu.lowering import COMMON_OPTIONS, Lowering, prepare
from barrierc.passes.gpu.math_library import LEFTOVERS, library_patterns
from barrierc.passes.gpu.nvvm import ops as nvvm_ops
from barrierc.passes.gpu.nvvm import wmma
from barrierc.passes.gpu.nvvm.math import ROUTINES
from barrierc.passes.gpu.nvvm.types import NvidiaTypes
from barrierc.passes.gpu.rewrites import EXPANSIONS, REWRITES, UNEXPANDED, WORKGROUP_REDUCTIONS
from barrierc.passes.options import Option, Options
from barrierc.rewrite.conversion.driver import convert
from barrierc.rewrite.patterns import Patterns

OPTIONS = (
    *COMMON_OPTIONS,
    Option("has-redux", False, "The chip has the redux instruction, as from sm_80"),
    Option("allow-pattern-rollback", True, "Accepted for upstream's sake, without effect"),
)

LEFT_TO_LIBDEVICE = [
    "llvm.frem",
    *[
        f"llvm.intr.{name}"
        for name in "copysign cos exp exp2 fabs ceil floor log log10 log2 pow roundeven round "
        "sincos sin sqrt".split()
    ],
]
# PTX has an exact instruction for each of these.
NATIVE = [
    "arith.maxnumf",
    "arith.minnumf",
    *[
        f"math.{name}"
        for name in "absf absi ceil copysign floor fma isfinite isinf isnan round roundeven rsqrt "
        "sqrt".split()
    ],
]


class KernelTypes(NvidiaTypes):
    def lower(self, type: Type) -> Type | Sequence[Type] | None:
        if isinstance(type, NamedBarrierType):
            return nvvm_ops.BARRIER_HANDLE
        if isinstance(type, TensorMap):  # convert-nvgpu-to-nvvm leaves a kernel's arguments alone
            return pointer()
        return wmma.fragment_type(type) if isinstance(type, MatrixType) else super().lower(type)


def run(module: Operation, options: Options) -> None:
    rewrites = REWRITES + WORKGROUP_REDUCTIONS.given(True)
    if options["standalone"]:
        rewrites += EXPANSIONS.given(WARP_SIZE)
    prepare(module, rewrites, options)
    lower_module(module, options)


def lower_module(module: Operation, options: Options) -> None:
    """The conversion alone, which convert-to-llvm runs on a module that has an NVIDIA target."""
    options = {option.name: option.default for option in OPTIONS} | options
    types = KernelTypes(module, options["index-bitwidth"], options["use-bare-ptr-memref-call-conv"])
    state = Lowering(Chip(vendor=NVIDIA), types, options)
    own = kernels.RULES + nvvm_ops.RULES + wmma.RULES + printing.CUDA + assertions.CUDA + UNEXPANDED
    own += nvvm_ops.REDUX if options["has-redux"] else Patterns()
    library = library_patterns(ROUTINES, benefit=2, skipped=NATIVE if state.standalone else ())
    core = state.core_patterns(module, skipped="" if state.standalone else "math")
    if state.standalone:
        library += LEFTOVERS
    target = state.target(*LEFT_TO_LIBDEVICE)
    assertions.branch_to_failures(module)
    convert(module, core + own.given(state) + library, target, types)
