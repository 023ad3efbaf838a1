"""Small NVIDIA kernels around a few lines of PTX."""

import barrierc

_KERNEL = """
llvm.mlir.global internal @s() {{addr_space = 3 : i32}} : !llvm.array<8192 x i8>
llvm.func @k(%a: !llvm.ptr, %b: !llvm.ptr) attributes {{nvvm.kernel}} {{
  %s = llvm.mlir.addressof @s : !llvm.ptr<3>
  llvm.inline_asm has_side_effects "{text}", "l,l,r" %a, %b, %s
    : (!llvm.ptr, !llvm.ptr, !llvm.ptr<3>) -> ()
  llvm.return
}}
"""
_PROLOGUE = """
.reg .b32 t, rank, s, bar, own, x, y, z; .reg .b64 a, b, at, own_a, own_b; .reg .pred first, p, q;
mov.b64 a, $0; mov.b64 b, $1; mov.b32 s, $2; add.u32 bar, s, 8184;
mov.u32 t, %tid.x; mov.u32 rank, %cluster_ctarank; setp.eq.u32 first, t, 0; mad.lo.u32 own, t, 4, s;
mad.lo.u32 x, %ctaid.x, %ntid.x, t; mul.wide.u32 at, x, 4;
add.u64 own_a, a, at; add.u64 own_b, b, at;
"""


def kernel(body):
    """It has two pointers `a` and `b`, shared memory at `s`, and room for an mbarrier at `bar`.

    `own_a`, `own_b` and `own` point to the thread's word of each. `first` holds in thread 0.
    """
    text = " ".join(f"{{ {_PROLOGUE} {body} }}".split())
    return barrierc.parse(_KERNEL.format(text=text))


def run(body, a, b, threads=32, blocks=1):
    """As one cluster."""
    launch = {"block": [threads], "grid": [blocks], "cluster": [blocks]}
    barrierc.run(kernel(body), a, b, target="sm_100a", **launch)


def problems(body, a=None, b=None, threads=32, blocks=1):
    """What a check finds, and why it is incomplete, as one text."""
    launch = {"block": [threads], "grid": [blocks], "cluster": [blocks]}
    (report,) = barrierc.check_kernels(kernel(body), arguments=[a, b], target="sm_100a", **launch)
    return "\n".join(f"{each.kind}: {each.message}" for each in report.findings + report.gaps)
