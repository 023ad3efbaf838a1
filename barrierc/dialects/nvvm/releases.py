"""How other releases spell nvvm's ops, where that does not follow from the declarations."""

from barrierc.dialects.nvvm import nvvm
from barrierc.syntax.releases import clause_keywords, renamed, renamed_attribute, respell

# Later releases

clause_keywords(
    nvvm,
    {
        "collectorOp": "collector_a",
        "collectorOpB": "collector_b",
        "eltType": "element_type",
        "eltype": "element_type",
        "eltypeA": "element_type_a",
        "eltypeB": "element_type_b",
        "frag": "fragment",
        "intOverflowBehavior": "int_overflow",
        "isCTAOnly": "cta_only",
        "redKind": "reduction",
        "srcFormat": "source_format",
    },
)
respell(nvvm, "tcgen05.mma.ws tcgen05.mma.ws.sp", keywords={"collectorOp": "collector_b"})
respell(
    nvvm,
    "mma.sync mma.sp.sync mma.block_scale mma.sp.block_scale",
    edit=("custom<mma_types>", "clauses custom<mma_types>"),
)
respell(nvvm, "fence.proxy", edit=("attr-dict", "$kind attr-dict"))
respell(
    nvvm, "fence.sync_restrict fence.proxy.sync_restrict", edit=("attr-dict", "$order attr-dict")
)
respell(nvvm, "st.bulk", edit=("type($addr)", "type($addr) `,` type($size)"))

_TO_NEAREST = {"rnd": "#nvvm.fp_rnd_mode<rn>"}
for source in ("f32x2", "f16x2", "bf16x2"):
    narrow = [f"convert.{source}.to.f{bits}x2" for bits in (4, 6, 8)]
    respell(nvvm, " ".join(narrow), added={"pzo": "false"})
    respell(nvvm, " ".join(narrow if source == "f16x2" else narrow[:2]), added=_TO_NEAREST)
respell(nvvm, "convert.f32x2.to.f16x2 convert.f32x2.to.bf16x2", added={"pzo": "false"})
respell(nvvm, "mbarrier.init", added={"layout": "0 : i32"})
respell(nvvm, "tcgen05.alloc tcgen05.dealloc", added={"isExclusive": "false"})
respell(nvvm, "tcgen05.commit", added={"smem_a_read": "false"})
respell(
    nvvm,
    "tcgen05.mma tcgen05.mma.sp tcgen05.mma.block_scale tcgen05.mma.sp.block_scale",
    added={"collectorOpB": "#nvvm.tcgen05_mma_collectorop<discard>"},
)

# Earlier releases

for name in (
    "cp.async.mbarrier.arrive",
    "mbarrier.arrive",
    "mbarrier.arrive.expect_tx",
    "mbarrier.arrive.nocomplete",
    "mbarrier.init",
    "mbarrier.inval",
    "mbarrier.test.wait",
    "mbarrier.try_wait.parity",
):
    renamed(nvvm, f"{name}.shared", name)
renamed(nvvm, "barrier0", "barrier")
renamed(nvvm, "cvt.float.to.tf32", "convert.float.to.tf32")
renamed(nvvm, "griddepcontrol.wait", "griddepcontrol", "attr-dict", kind="wait")
renamed(
    nvvm,
    "griddepcontrol.launch.dependents",
    "griddepcontrol",
    "attr-dict",
    kind="launch_dependents",
)
renamed(nvvm, "prefetch.tensormap", "prefetch", tensormap=True)
renamed(
    nvvm, "vote.ballot.sync", "vote.sync", "$mask `,` $pred attr-dict `:` type($res)", kind="ballot"
)
respell(nvvm, "barrier", segments=3)
renamed_attribute(nvvm, "redux_kind", nvvm, "reduction_kind")
