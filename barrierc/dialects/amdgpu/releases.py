"""How other releases spell amdgpu's ops, where that does not follow from the declarations."""

from barrierc.dialects.amdgpu import amdgpu
from barrierc.dialects.rocdl import rocdl
from barrierc.syntax.releases import renamed_attribute, respell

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

# Earlier releases
renamed_attribute(amdgpu, "mfma_perm_b", rocdl, "mfma_perm_b")
renamed_attribute(amdgpu, "sched_barrier_opt", rocdl, "sched_group_mask")
