"""The mbarrier family."""

from barrierc.dialects.common.availability import chip_of
from barrierc.dialects.llvm.types import VOID, pointer
from barrierc.dialects.nvvm.attributes import space_of
from barrierc.dialects.nvvm.mbarrier import is_plain
from barrierc.hardware.address_spaces import GENERIC, SHARED, SHARED_CLUSTER
from barrierc.hardware.chip import Chip
from barrierc.ir.builtin.types import I32, I64
from barrierc.ir.tree import Operation
from barrierc.targets.llvmir.write.builder import Builder, Result
from barrierc.targets.llvmir.write.dialects.nvvm import TRANSLATION, named, refuse_predicate
from barrierc.targets.llvmir.write.values import Operand, integer


def _stem(op: Operation) -> str:
    return op.name.removeprefix("nvvm.").replace("_", ".").replace("nocomplete", "noComplete")


def _unscoped(op: Operation, *variant: object) -> str:
    """The name of an intrinsic that has a generic form and a shared one."""
    return named(_stem(op), *variant, space_of(op.signature, "addr") == SHARED and "shared")


def _scoped(op: Operation, *variant: object) -> str:
    relaxed = "relaxed" in op.definition.attributes and op.get("relaxed") and "relaxed"
    space = "cluster" if _is_remote(op) else "cta"
    return named(_stem(op), *variant, relaxed, "scope", op.get("scope"), "space", space)


def _is_remote(op: Operation) -> bool:
    return space_of(op.signature, "addr") == SHARED_CLUSTER


def _shared_address(op: Operation, b: Builder) -> Operand:
    is_generic = space_of(op.signature, "addr") == GENERIC
    address = b.operand("addr")
    return b.cast("addrspacecast", address, pointer(SHARED)) if is_generic else address


@TRANSLATION.op("nvvm.mbarrier.init")
def initialize(op: Operation, b: Builder) -> Result:
    refuse_predicate(b)
    return b.intrinsic(_unscoped(op), b.operands)


@TRANSLATION.op(
    "nvvm.mbarrier.inval", "nvvm.mbarrier.arrive.nocomplete", "nvvm.mbarrier.arrive_drop.nocomplete"
)
def call_unscoped(op: Operation, b: Builder) -> Result:
    return b.intrinsic(_unscoped(op), b.operands)


@TRANSLATION.op("nvvm.cp.async.mbarrier.arrive")
def arrive_after_copies(op: Operation, b: Builder) -> Result:
    return b.intrinsic(_unscoped(op, op.get("noinc") and "noinc"), b.operands)


@TRANSLATION.op("nvvm.mbarrier.arrive", "nvvm.mbarrier.arrive_drop")
def arrive(op: Operation, b: Builder) -> Result:
    address = _shared_address(op, b)
    # The scoped intrinsics need sm_90. Where the chip is not known, a drop still uses them.
    is_old_chip = Chip(chip_of(b.module.op)).is_before("sm_90")
    if is_plain(op.signature) and (is_old_chip or not op.name.endswith("drop")):
        return b.intrinsic(named(_stem(op), "shared"), [address], I64)
    count = b.optional("count") or integer(1)
    return b.intrinsic(_scoped(op), [address, count], VOID if _is_remote(op) else I64)


@TRANSLATION.op("nvvm.mbarrier.arrive.expect_tx", "nvvm.mbarrier.arrive_drop.expect_tx")
def arrive_expecting(op: Operation, b: Builder) -> Result:
    if "predicate" in op.definition.operands:
        refuse_predicate(b)
    arguments = [_shared_address(op, b), b.operand("txcount")]
    return b.intrinsic(_scoped(op), arguments, VOID if _is_remote(op) else I64)


@TRANSLATION.op("nvvm.mbarrier.expect_tx", "nvvm.mbarrier.complete_tx")
def count_bytes(op: Operation, b: Builder) -> Result:
    return b.intrinsic(_scoped(op), b.operands)


@TRANSLATION.op("nvvm.mbarrier.test.wait", "nvvm.mbarrier.try_wait")
def wait(op: Operation, b: Builder) -> Result:
    _, token, *time_limit = b.operands
    name = _scoped(op, token.type is I32 and "parity", time_limit and "tl")
    return b.intrinsic(name, [_shared_address(op, b), token, *time_limit])
