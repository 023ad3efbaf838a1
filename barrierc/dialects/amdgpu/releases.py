"""How later releases spell amdgpu's ops, where that does not follow from the declarations."""

from barrierc.dialects.amdgpu import amdgpu
from barrierc.syntax.releases import respell

for access in ("load", "store"):
    respell(amdgpu, f"raw_buffer_{access}", edit=("(`sgprOffset` $sgprOffset^)?", "clauses"))
for atomic in ("cmpswap", "fadd", "fmax", "smax", "umin"):
    respell(amdgpu, f"raw_buffer_atomic_{atomic}", edit=("(`sgprOffset` $sgprOffset^)?", "clauses"))
respell(
    amdgpu,
    "mfma",
    format="""clauses custom<matrix_shape>($m, $n, $k) $sourceA `*` $sourceB `+` $destC attr-dict
        `:` type($sourceA) `,` type($sourceB) `,` type($destC)""",
)
