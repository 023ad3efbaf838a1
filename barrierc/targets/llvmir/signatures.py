"""The signatures of common intrinsics that are not overloaded, for `llvm.call_intrinsic`."""

from __future__ import annotations

from barrierc.ir.diagnostics import Invalid
from barrierc.ir.spelling import quote
from barrierc.targets.llvmir.builder import Builder
from barrierc.targets.llvmir.intrinsics import immediate_operand
from barrierc.targets.llvmir.spelling import type_text

_IMMEDIATE = " immarg"

# The result, and then the arguments.
_ROWS = {
    "void": "donothing sideeffect amdgcn.endpgm",
    "void, i1": "amdgcn.kill",
    "void, i32": "set.rounding",
    "void, i32 immarg, i32": "amdgcn.s.setreg amdgcn.s.sendmsg amdgcn.s.sendmsghalt",
    "i1, ptr": "amdgcn.is.shared amdgcn.is.private nvvm.isspacep.shared nvvm.isspacep.global "
    "nvvm.isspacep.local nvvm.isspacep.const",
    "i32": "get.rounding amdgcn.groupstaticsize nvvm.activemask",
    "i32, i32 immarg": "amdgcn.s.getreg",
    "i32, i32, i32": "nvvm.mulhi.i nvvm.mulhi.ui nvvm.mul24.i nvvm.mul24.ui",
    "i32, i32, i32, i32": "amdgcn.perm amdgcn.alignbyte amdgcn.lerp amdgcn.sad.u8 nvvm.prmt",
    "i64": "readcyclecounter readsteadycounter amdgcn.dispatch.id amdgcn.s.getpc amdgcn.s.memtime "
    "amdgcn.s.memrealtime",
    "float, float": "nvvm.rsqrt.approx.f nvvm.sqrt.approx.f nvvm.lg2.approx.f nvvm.sin.approx.f "
    "nvvm.cos.approx.f",
    "float, float, float": "nvvm.div.approx.f nvvm.div.full",
    "ptr addrspace(4)": "amdgcn.implicitarg.ptr amdgcn.dispatch.ptr amdgcn.queue.ptr "
    "amdgcn.kernarg.segment.ptr",
    "<4 x float>, <4 x float>, i32 immarg": "x86.sse41.round.ps",
    "<2 x double>, <2 x double>, i32 immarg": "x86.sse41.round.pd",
    "<4 x float>, <4 x float>, <4 x float>, i32 immarg": "x86.sse41.round.ss",
    "<2 x double>, <2 x double>, <2 x double>, i32 immarg": "x86.sse41.round.sd",
}
SIGNATURES = {f"llvm.{name}": row for row, names in _ROWS.items() for name in names.split()}


def check_count(name: str, given: int, wanted: int) -> None:
    if given != wanted:
        raise _mismatch(f"has {given} operands", name, f"expects {wanted}")


def check_signature(b: Builder, name: str) -> None:
    """For one of `SIGNATURES`."""
    result, *parameters = SIGNATURES[name].split(", ")
    if type_text(b.result_type) != result:
        raise _mismatch(f"returns {type_text(b.result_type)}", name, f"actually returns {result}")
    arguments = b.group("args")
    check_count(name, len(arguments), len(parameters))
    for at, (argument, parameter) in enumerate(zip(arguments, parameters, strict=True)):
        given, wanted = type_text(argument.type), parameter.removesuffix(_IMMEDIATE)
        if given != wanted:
            raise _mismatch(f"operand #{at} has type {given}", name, f"expects {wanted}")
        if parameter.endswith(_IMMEDIATE):
            immediate_operand(b, argument, f"operand #{at}")


def _mismatch(call: str, name: str, intrinsic: str) -> Invalid:
    return Invalid(f"intrinsic call {call} but {quote(name)} {intrinsic}", bare=True)
