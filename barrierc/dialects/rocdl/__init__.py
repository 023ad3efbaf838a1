"""The intrinsics of LLVM's AMDGPU back end."""

from barrierc.ir.diagnostics import Invalid
from barrierc.ir.dialect import Dialect
from barrierc.ir.terms import Attribute
from barrierc.ir.tree import Operation

rocdl = Dialect(
    "rocdl",
    topics=(
        "registers",
        "target",
        "sync",
        "scheduling",
        "memory",
        "lanes",
        "arithmetic",
        "mfma",
        "wmma",
        "conversions",
        "releases",
    ),
)


@rocdl.attribute_verifier
def verify_kernel_mark(op: Operation, name: str, attribute: Attribute) -> None:
    if name == "rocdl.kernel" and op.name != "llvm.func":
        raise Invalid(
            f"'\"{name}\"' attribute attached to unexpected op",
            help="only an llvm.func can be marked as a kernel",
            bare=True,
        )
