"""Turns math ops into calls of NVIDIA's libdevice.

%r = math.tanh %x : f32    =>    %r = llvm.call @__nv_tanhf(%x) : (f32) -> f32
"""

from barrierc.ir.builtin.types import F32, F64, I32
from barrierc.ir.tree import Operation
from barrierc.passes.gpu.math_library import Routine, library_patterns
from barrierc.passes.lowering.to_llvm.converter import LLVMTypes, llvm_target
from barrierc.passes.lowering.to_llvm.elementwise import name_pairs
from barrierc.passes.options import Options
from barrierc.rewrite.conversion.driver import convert

_STEMS = {
    **name_pairs("arith", "remf:fmod maxnumf:fmax minnumf:fmin", prefix=""),
    **name_pairs(
        "math",
        "absf:fabs acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc exp "
        "exp2 expm1 floor fma fpowi:powi log log10 log1p log2 powf:pow round roundeven:rint rsqrt "
        "sin sincos sinh sqrt tan tanh",
        prefix="",
    ),
}
_WITH_FAST_VERSION = "cos exp log log10 log2 pow sin sincos tan".split()

ROUTINES = {
    **{
        name: Routine(
            {F32: f"__nv_{stem}f", F64: f"__nv_{stem}"},
            fast=f"__nv_fast_{stem}f" if stem in _WITH_FAST_VERSION else "",
        )
        for name, stem in _STEMS.items()
    },
    "math.absi": Routine({I32: "__nv_abs"}),
    "math.isfinite": Routine({F32: "__nv_finitef", F64: "__nv_isfinited"}),
    "math.isinf": Routine({F32: "__nv_isinff", F64: "__nv_isinfd"}),
    "math.isnan": Routine({F32: "__nv_isnanf", F64: "__nv_isnand"}),
}


def run(root: Operation, options: Options) -> None:
    convert(root, library_patterns(ROUTINES), llvm_target(), LLVMTypes(root))
