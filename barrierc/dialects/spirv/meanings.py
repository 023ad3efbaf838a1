"""What each arithmetic instruction computes, and how each reduction or atomic combines."""

from __future__ import annotations

from barrierc.ir.declaration import Trait
from barrierc.semantics.operations import OPERATIONS, Combines, Computes

# An instruction whose name in lower case is an operation computes that. These are the others.
_ROWS = """
    IAdd:add ISub:sub IMul:mul UMod:urem SNegate:neg FNegate:fneg FMod:floormod BitCount:ctpop
    BitwiseAnd:and BitwiseOr:or BitwiseXor:xor LogicalAnd:and LogicalOr:or LogicalXor:xor
    LogicalNot:not ShiftLeftLogical:shl ShiftRightLogical:lshr ShiftRightArithmetic:ashr
    BitFieldInsert:insertfield BitFieldSExtract:sbitfield BitFieldUExtract:ubitfield
    IAddCarry:uadd.with.overflow ISubBorrow:usub.with.overflow SMulExtended:smul.extended
    UMulExtended:umul.extended VectorTimesScalar:fmul SConvert:sext UConvert:zext FConvert:fpcast
    ConvertFToS:fptosi ConvertFToU:fptoui ConvertSToF:sitofp ConvertUToF:uitofp
    FMin:minnum FMax:maxnum NMin:minnum NMax:maxnum NClamp:fclamp FMix:mix Trunc:ftrunc SAbs:abs
    SSign:sign InverseSqrt:rsqrt FindILsb:findlsb FrexpStruct:frexp
    fmin:minnum fmax:maxnum fmod:frem rint:roundeven trunc:ftrunc pown:powi clz:ctlz s_abs:abs
    s_min:smin s_max:smax u_min:umin u_max:umax
    Exchange:xchg IIncrement:add IDecrement:sub
"""
_RENAMED = dict(row.split(":") for row in _ROWS.split())


def _operation(name: str) -> str:
    name = name.rpartition(".")[2]
    return _RENAMED.get(name) or name.lower()


def computes(name: str) -> list[Trait]:
    """The trait of an instruction, if it is arithmetic."""
    operation = _operation(name)
    return [Computes(operation)] if operation in OPERATIONS else []


def combines(name: str) -> Trait:
    """`name` is the last part of a reduction's or an atomic's, such as `IAdd`."""
    return Combines(_operation(name))
