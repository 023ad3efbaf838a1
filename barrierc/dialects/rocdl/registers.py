"""Where a thread is in its grid."""

from barrierc.dialects.llvm.attributes import RANGE
from barrierc.dialects.llvm.types import LLVM_TYPE
from barrierc.dialects.rocdl.availability import ALL, GFX1200_UP, GFX1250_UP
from barrierc.dialects.rocdl.intrinsics import intrinsic
from barrierc.ir.builtin.types import I32
from barrierc.ir.declaration import PURE

# A name that ends in a dot has an x, a y and a z.
REGISTERS = {
    "workitem.id.": ("The thread's index in its workgroup.", ALL),
    "workgroup.id.": ("The workgroup's index in the grid.", ALL),
    "cluster.id.": ("The cluster's index in the grid.", GFX1250_UP),
    "cluster.workgroup.id.": ("The workgroup's index in its cluster.", GFX1250_UP),
    "wave.id": ("The wave's index in its workgroup.", GFX1200_UP),
    "wavefrontsize": ("The number of lanes in a wave.", ALL),
}

for stem, (summary, chips) in REGISTERS.items():
    for axis in "xyz" if stem.endswith(".") else [""]:
        intrinsic(
            stem + axis,
            summary,
            chips,
            "(`range` $range^)? attr-dict `:` type($res)",
            result=LLVM_TYPE,
            effects=PURE,
            returns=I32,
            hints={"range": RANGE.optional()},
        )
