"""Lowers a GPU module, with amdgpu and the core dialects in it, to llvm and rocdl.

gpu.func @k() kernel {               llvm.func @k() attributes {gpu.kernel, rocdl.kernel} {
  %x = gpu.thread_id x         =>      %0 = rocdl.workitem.id.x : i32
  gpu.barrier memfence []              rocdl.s.barrier
"""

from __future__ import annotations

from collections.abc import Sequence
from math import prod

from barrierc.analysis.target import resolve_chip
from barrierc.dialects.gpu.attributes import NamedBarrierType
from barrierc.dialects.llvm.types import pointer
from barrierc.hardware.address_spaces import SHARED
from barrierc.hardware.vendors import DATA_LAYOUTS
from barrierc.ir.builtin.attributes import DenseArrayAttr, string_attr
from barrierc.ir.builtin.shaped import MemRefType
from barrierc.ir.builtin.types import F32
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.terms import Type
from barrierc.ir.tree import Operation
from barrierc.passes.gpu import assertions, kernels, printing
from barrierc.passes.gpu.lowering import COMMON_OPTIONS, Lowering, prepare
from barrierc.passes.gpu.math_library import LEFTOVERS, library_patterns
from barrierc.passes.gpu.rewrites import (
    EXPANSIONS,
    REWRITES,
    SWIZZLES,
    UNEXPANDED,
    WORKGROUP_REDUCTIONS,
)
from barrierc.passes.gpu.rocdl import barriers
from barrierc.passes.gpu.rocdl import ops as rocdl_ops
from barrierc.passes.gpu.rocdl.math import LEFT_TO_LLVM, MEDIAN, ROUTINES, SCALAR_MEDIAN
from barrierc.passes.lowering import amdgpu_to_rocdl
from barrierc.passes.lowering.to_llvm import patterns_of
from barrierc.passes.lowering.to_llvm.converter import fits_pointer
from barrierc.passes.options import Option, Options
from barrierc.rewrite.conversion.driver import convert

RUNTIMES = {"unknown": printing.NO_RUNTIME, "HIP": printing.HIP, "OpenCL": printing.OPENCL}
OPTIONS = (
    *COMMON_OPTIONS,
    *amdgpu_to_rocdl.OPTIONS,
    Option("runtime", "unknown", "The runtime, which decides how to print", list(RUNTIMES)),
)

LEFT_TO_OCML = [
    "llvm.frem",
    *[f"llvm.intr.{name}" for name in "cos exp2 ceil floor log10 log2 pow sin".split()],
]
NATIVE = ["math.ceil", "math.floor", "math.rsqrt"]  # which LLVM selects for every float type


class KernelTypes(amdgpu_to_rocdl.AMDTypes):
    def lower(self, type: Type) -> Type | Sequence[Type] | None:
        return pointer(SHARED) if isinstance(type, NamedBarrierType) else super().lower(type)


def run(module: Operation, options: Options) -> None:
    chip = resolve_chip(module, amdgpu_to_rocdl.chip_named(module, options["chipset"]).name)
    bare = options["use-bare-ptr-memref-call-conv"]
    if bare:
        _check_bare_pointers(module)
    if module.attribute("llvm.data_layout") is None:
        module.set_attribute("llvm.data_layout", string_attr(DATA_LAYOUTS["amdgcn"]))
    types = KernelTypes(module, options["index-bitwidth"], bare)
    state = Lowering(chip, options)
    state.start_module(types)
    rewrites = REWRITES + WORKGROUP_REDUCTIONS.given(False) + SWIZZLES.given(chip)
    target = state.target(*LEFT_TO_OCML)
    if state.standalone:
        rewrites += EXPANSIONS.given(chip.lanes)
        library = library_patterns(ROUTINES, benefit=2, skipped=NATIVE) + LEFTOVERS
        library += SCALAR_MEDIAN
        target.forbid("amdgpu")
    else:  # upstream tries LLVM's intrinsic first, even where the back end has no code for it
        library = library_patterns(ROUTINES)
        for name in LEFT_TO_LLVM:
            target.allow_if(f"llvm.intr.{name}", lambda op: op.result.type is F32)
    prepare(module, rewrites, options)

    own = kernels.RULES + rocdl_ops.RULES + assertions.TRAPS + UNEXPANDED
    own += RUNTIMES[options["runtime"]]
    patterns = patterns_of(state.core_dialects(module)) + amdgpu_to_rocdl.patterns(chip)
    patterns += own.given(state)
    unfinished = barriers.Unfinished()
    patterns += barriers.RULES.given(state, unfinished)
    assertions.branch_to_failures(module)
    convert(module, patterns + library + MEDIAN.given(chip), target, types)
    unfinished.finish(module)
    _state_flat_sizes(module)


def _state_flat_sizes(module: Operation) -> None:
    """The back end takes the bounds on a block's threads from an attribute of their own."""
    for function in module.regions[0].ops():
        sizes = function.attribute("rocdl.reqd_work_group_size")
        if isinstance(sizes, DenseArrayAttr):
            threads = prod(sizes.values)
            function.set_attribute(
                "rocdl.flat_work_group_size", string_attr(f"{threads},{threads}")
            )


def _check_bare_pointers(module: Operation) -> None:
    for function in module.regions[0].ops():
        inputs = function.get("function_type").inputs if function.name == "gpu.func" else ()
        if any(isinstance(type, MemRefType) and not fits_pointer(type) for type in inputs):
            message = (
                "bare pointer calling convention requires all memrefs to have static shape and use "
                "the identity map"
            )
            raise function.locate(Invalid(message, bare=True))
