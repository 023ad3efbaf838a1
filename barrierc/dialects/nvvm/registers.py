"""The special registers."""

from barrierc.dialects.common.intrinsics import Intrinsic
from barrierc.dialects.llvm.attributes import RANGE
from barrierc.dialects.nvvm import nvvm, require
from barrierc.dialects.nvvm.availability import ANY_CHIP, SM_30, SM_90, RequiresSM
from barrierc.ir.builtin.types import I32, I64
from barrierc.ir.declaration import PURE
from barrierc.ir.interfaces import INERT
from barrierc.ir.signature import Signature
from barrierc.ir.terms import Type


def verify_range(op: Signature) -> None:
    range = op.get("range")
    if range is not None and range.lower == range.upper:
        largest = (1 << range.width) - 1
        require(
            range.lower & largest in (0, largest),
            "invalid range attribute: Lower == Upper, but they aren't min (0) or max "
            f"({largest}) value! This is an invalid constant range.",
        )


def register(
    name: str,
    what: str,
    needs: RequiresSM = ANY_CHIP,
    ranged: bool = True,
    type: Type = I32,
    is_clock: bool = False,
) -> None:
    llvm_name = name.replace(".smem.size", "_smem_size")
    declared = nvvm.op(
        f"read.ptx.sreg.{name}",
        f"Read {what}.",
        attributes={"range": RANGE} if ranged else {},
        results={"res": type},
        traits=[needs, Intrinsic(f"llvm.nvvm.read.ptx.sreg.{llvm_name}"), *[INERT] * is_clock],
        effects=None if is_clock else PURE,
        format="(`range` $range^)? " * ranged + "attr-dict `:` type($res)",
    )
    if ranged:
        declared.verifier(verify_range)


for axis in "xyz":
    register(f"tid.{axis}", f"the thread's {axis} index in its block")
    register(f"ntid.{axis}", f"the block's {axis} extent")
    register(f"ctaid.{axis}", f"the block's {axis} index in the grid")
    register(f"nctaid.{axis}", f"the grid's {axis} extent in blocks")
    register(f"clusterid.{axis}", f"the cluster's {axis} index in the grid", SM_90)
    register(f"nclusterid.{axis}", f"the grid's {axis} extent in clusters", SM_90)
    register(f"cluster.ctaid.{axis}", f"the block's {axis} index in its cluster", SM_90)
    register(f"cluster.nctaid.{axis}", f"the cluster's {axis} extent in blocks", SM_90)

register("cluster.ctarank", "the block's linear index in its cluster", SM_90)
register("cluster.nctarank", "the number of blocks in the cluster", SM_90)
register("laneid", "the thread's index in its warp")
register("warpsize", "the number of threads in a warp")
register("warpid", "the warp's slot in its multiprocessor")
register("nwarpid", "the number of warp slots in a multiprocessor")
register("smid", "the multiprocessor's number")
register("nsmid", "the bound on multiprocessor numbers")
register("gridid", "the number of this launch")

for relation in ("eq", "le", "lt", "ge", "gt"):
    register(f"lanemask.{relation}", f"the mask of lanes that are '{relation}' this", ranged=False)
for number in range(32):
    register(f"envreg{number}", f"the driver's environment register {number}", ranged=False)

register("total.smem.size", "the block's bytes of shared memory", ranged=False)
register("dynamic.smem.size", "the block's bytes of dynamic shared memory", ranged=False)
register(
    "aggr.smem.size", "the shared bytes, reserved ones too", RequiresSM("90", 81), ranged=False
)

# Two reads of a clock differ, and their place among other ops is what they measure.
for name, what, needs, type in (
    ("clock", "the low half of the cycle counter", ANY_CHIP, I32),
    ("clock64", "the cycle counter", ANY_CHIP, I64),
    ("globaltimer", "the nanosecond timer", SM_30, I64),
    ("globaltimer.lo", "the low half of the nanosecond timer", SM_30, I32),
):
    register(name, what, needs, ranged=False, type=type, is_clock=True)
