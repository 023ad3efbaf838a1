"""Turns math ops into calls of AMD's OCML.

%r = math.tanh %x : f32    =>    %r = llvm.call @__ocml_tanh_f32(%x) : (f32) -> f32
"""

from barrierc.dialects.rocdl.availability import GFX900_UP
from barrierc.hardware.chip import Chip
from barrierc.ir.builtin.shaped import element_of
from barrierc.ir.builtin.types import F16, F32, F64
from barrierc.ir.tree import Operation, Value
from barrierc.passes.gpu.math_library import Routine, library_patterns, scalarize
from barrierc.passes.lowering.amdgpu_to_rocdl import chip_named
from barrierc.passes.lowering.to_llvm.converter import LLVMTypes, llvm_target
from barrierc.passes.lowering.to_llvm.elementwise import by_rows, name_pairs
from barrierc.passes.options import Option, Options
from barrierc.rewrite.conversion.driver import ConversionRewriter, convert
from barrierc.rewrite.patterns import Decline, Patterns

OPTIONS = (Option("chipset", "", "The chip to lower for, such as gfx942"),)

_STEMS = {
    "arith.remf": "fmod",
    **name_pairs(
        "math",
        "acos acosh asin asinh atan atan2 atanh cbrt ceil cos cosh erf erfc exp exp2 expm1 floor "
        "fpowi:pown log log10 log1p log2 powf:pow rsqrt sin sinh tan tanh",
        prefix="",
    ),
}
LEFT_TO_LLVM = ("exp", "log")  # in f32

ROUTINES = {
    name: Routine(
        {
            type: f"__ocml_{stem}_{type}"
            for type in (F16, F32, F64)
            if type is not F32 or stem not in LEFT_TO_LLVM
        }
    )
    for name, stem in _STEMS.items()
}

MEDIAN = Patterns()
SCALAR_MEDIAN = Patterns()  # for `standalone`: LLVM cannot select the median of vectors
SCALAR_MEDIAN.on("math.clampf", benefit=2)(scalarize)


@MEDIAN.on("math.clampf")
def clamp_by_median(op: Operation, b: ConversionRewriter, chip: Chip) -> Value:
    if chip not in GFX900_UP or element_of(op.result.type) not in (F16, F32):
        raise Decline(f"the median instruction takes f16 or f32, on {GFX900_UP}")
    type = b.types.convert(op.result.type)
    return by_rows(b, type, b.operands, lambda row, rows: b.value("rocdl.fmed3", *rows, result=row))


def run(root: Operation, options: Options) -> None:
    chip = chip_named(root, options["chipset"] or "gfx000")
    target = llvm_target()
    target.allow("rocdl")
    convert(root, library_patterns(ROUTINES) + MEDIAN.given(chip), target, LLVMTypes(root))
