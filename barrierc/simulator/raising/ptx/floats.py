"""Float arithmetic, with PTX's rounding modes, flushing and saturation."""

from __future__ import annotations

from barrierc.ir.builtin.types import F32, F64, I1
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.terms import Type
from barrierc.ir.tree import Value
from barrierc.simulator.raising.expansion import Expansion
from barrierc.simulator.raising.numbers import extreme_number
from barrierc.simulator.raising.ptx.instruction import Instruction, instruction

DIRECTED = {"rz": "toward_zero", "rm": "downward", "rp": "upward"}

# By opcode: the number of operands, the llvm op, and the op that takes a directed rounding.
_ROUNDED = {
    "add": (2, "fadd", "arith.addf"),
    "sub": (2, "fsub", "arith.subf"),
    "mul": (2, "fmul", "arith.mulf"),
    "div": (2, "fdiv", "arith.divf"),
    "rcp": (1, "fdiv", "arith.divf"),
    "fma": (3, "intr.fma", "math.fma"),
    "mad": (3, "intr.fma", "math.fma"),
}
# By opcode: the nvvm op for f32, if there is one, and the function that is approximated.
_APPROXIMATED = {
    "sin": ("nvvm.sin", "math.sin"),
    "cos": ("nvvm.cos", "math.cos"),
    "lg2": ("nvvm.log2", "math.log2"),
    "ex2": ("nvvm.ex2", "math.exp2"),
    "sqrt": ("nvvm.sqrt.approx", "math.sqrt"),
    "rsqrt": ("nvvm.rsqrt", "math.rsqrt"),
    "tanh": ("", "math.tanh"),
}
# The masks of llvm.is.fpclass. PTX counts the zeros as normal.
_CLASSES = {
    "finite": 0x1F8,
    "infinite": 0x204,
    "number": 0x3FC,
    "notanumber": 0x003,
    "normal": 0x168,
    "subnormal": 0x090,
}


def flush(b: Expansion, value: Value) -> Value:
    return b.value("arith.flush_denormals", value)


def clamp(i: Instruction, b: Expansion, value: Value) -> Value:
    """`.sat` turns a NaN into 0, and `.relu` keeps it."""
    if i.flag("sat"):
        return b.apply("intr.minnum", b.apply("intr.maxnum", value, 0), 1)
    return b.apply("intr.maximum", value, 0) if i.flag("relu") else value


def compute(i: Instruction, b: Expansion, type: Type) -> Value:
    """The destination of any instruction on floats of one type."""
    flushes, mode = i.flag("ftz"), i.choice("approx full")
    if mode and type is F32 and (value := _as_nvvm_op(i, b, mode, flushes)):
        return value
    count = _ROUNDED[i.name][0] if i.name in _ROUNDED else max(1, len(i.operands))
    operands = [flush(b, each) if flushes else each for each in i.read_all(type, count)]
    if i.name in _ROUNDED:
        value = _rounded(i, b, operands)
    elif i.name in ("min", "max"):
        value = _extreme(i, b, operands)
    elif i.name == "copysign" and count == 2:
        value = b.apply("intr.copysign", *reversed(operands))
    elif count > 1:
        raise Invalid("there are more operands than expected")
    elif i.name in ("abs", "neg"):
        value = b.apply("intr.fabs" if i.name == "abs" else "fneg", *operands)
    elif i.name == "sqrt" and not mode:
        value = b.value("nvvm.sqrt", *operands, rnd=i.require("rn rz rm rp"))
    elif i.name in _APPROXIMATED and mode == "approx":
        value = b.value(_APPROXIMATED[i.name][1], *operands)
    else:
        raise Invalid(f"the type '{type}' is not understood")
    return clamp(i, b, flush(b, value) if flushes else value)


def _as_nvvm_op(i: Instruction, b: Expansion, mode: str, flushes: bool) -> Value | None:
    if i.name == "div":
        is_full = mode == "full"
        return b.value(
            "nvvm.divf", *i.read_all(F32, 2), ftz=flushes, approx=not is_full, full=is_full
        )
    if i.name == "rcp" and flushes:
        return b.value("nvvm.rcp.approx.ftz.f", i.read(F32))
    name = _APPROXIMATED.get(i.name, ("", ""))[0]
    return b.value(name, i.read(F32), ftz=flushes) if name else None


def _rounded(i: Instruction, b: Expansion, operands: list[Value]) -> Value:
    _, nearest, directed = _ROUNDED[i.name]
    if i.name == "rcp":
        operands = [b.constant(1, operands[0].type), *operands]
    mode = DIRECTED.get(i.choice("rn rz rm rp"))
    return b.value(directed, *operands, roundingmode=mode) if mode else b.apply(nearest, *operands)


def _extreme(i: Instruction, b: Expansion, operands: list[Value]) -> Value:
    if len(operands) not in (2, 3):
        raise Invalid("two or three sources are needed")
    keeps_nan, xors_signs, first = i.flag("NaN"), i.flag("xorsign"), operands[0]
    compared = [b.apply("intr.fabs", each) for each in operands] if i.flag("abs") else operands

    result = compared[0]
    for each in compared[1:]:
        if keeps_nan:
            result = b.apply(f"intr.{i.name}imum", result, each)
        else:
            result = extreme_number(b, i.name, result, each)
    if xors_signs:
        signs = [b.apply("intr.copysign", 1, each) for each in (first, operands[1])]
        return b.apply("intr.copysign", result, b.apply("fmul", *signs))
    return result


@instruction("fma", "rcp", "copysign", *_APPROXIMATED)
def float_only(i: Instruction, b: Expansion) -> None:
    (name, type), target = i.type(), i.next()
    if not name.startswith(("f", "bf")):
        raise Invalid("a float type is needed")
    i.write(target, compute(i, b, type))


@instruction("testp")
def test_class(i: Instruction, b: Expansion) -> None:
    mask, target = _CLASSES[i.require(" ".join(_CLASSES))], i.next()
    value = i.read(F32 if i.require("f32 f64") == "f32" else F64)
    i.write(target, b.value("llvm.intr.is.fpclass", value, result=I1, bit=mask))
