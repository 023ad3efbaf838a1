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
from barrierc.passes.lowering.to_llvm import patterns_of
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


class Session:
    """A file may hold hundreds of small modules. They share their rules and what those found."""

    def __init__(self, options: Options) -> None:
        self.options = options
        self.state = Lowering(Chip(vendor=NVIDIA), options)
        self.target = self.state.target(*LEFT_TO_LIBDEVICE)
        self.rewrites = REWRITES + WORKGROUP_REDUCTIONS.given(True)
        if self.state.standalone:
            self.rewrites += EXPANSIONS.given(WARP_SIZE)
        self.patterns: dict[frozenset[str], Patterns] = {}  # by the core dialects in use

    def run(self, module: Operation) -> None:
        prepare(module, self.rewrites, self.options)
        self.convert(module)

    def convert(self, module: Operation) -> None:
        options, state = self.options, self.state
        bare = options["use-bare-ptr-memref-call-conv"]
        types = KernelTypes(module, options["index-bitwidth"], bare)
        state.start_module(types)
        dialects = state.core_dialects(module, skipped="" if state.standalone else "math")
        if dialects not in self.patterns:
            self.patterns[dialects] = patterns_of(dialects) + self._own_patterns()
        assertions.branch_to_failures(module)
        convert(module, self.patterns[dialects], self.target, types)

    def _own_patterns(self) -> Patterns:
        own = kernels.RULES + nvvm_ops.RULES + wmma.RULES + printing.CUDA + assertions.CUDA
        own += UNEXPANDED + (nvvm_ops.REDUX if self.options["has-redux"] else Patterns())
        standalone = self.state.standalone
        library = library_patterns(ROUTINES, benefit=2, skipped=NATIVE if standalone else ())
        return own.given(self.state) + library + (LEFTOVERS if standalone else Patterns())


def lower_module(module: Operation) -> None:
    """The conversion alone, which convert-to-llvm runs on a module that has an NVIDIA target."""
    Session({option.name: option.default for option in OPTIONS}).convert(module)
