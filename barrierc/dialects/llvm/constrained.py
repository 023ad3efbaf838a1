"""The float arithmetic that states the environment in which it runs. barrierc has only `fma`."""

from __future__ import annotations

from barrierc.dialects.llvm import llvm
from barrierc.dialects.llvm.attributes import FASTMATH
from barrierc.dialects.llvm.types import FLOATS, LLVM_TYPE
from barrierc.ir.builtin.types import I64
from barrierc.ir.declaration import PURE
from barrierc.ir.traits import SAME_OPERANDS_AND_RESULT_TYPE
from barrierc.semantics.operations import Computes
from barrierc.semantics.softfloat import LLVM_MODES
from barrierc.syntax.enums import Enum

ROUNDING = Enum(
    "LLVM Rounding Mode", {**{name: at for at, name in enumerate(LLVM_MODES)}, "dynamic": 7}
)
EXCEPTIONS = Enum("LLVM Exception Behavior", "ignore maytrap strict")

llvm.op(
    "intr.experimental.constrained.fma",
    "Multiply and add with one rounding, in the stated mode.",
    operands=dict.fromkeys(("arg_0", "arg_1", "arg_2"), FLOATS),
    attributes={
        "roundingmode": ROUNDING.integer_kind(I64),
        "fpExceptionBehavior": EXCEPTIONS.integer_kind(I64),
        **FASTMATH,
    },
    results={"res": LLVM_TYPE},
    traits=[SAME_OPERANDS_AND_RESULT_TYPE, Computes("fma", modifiers=["roundingmode"])],
    effects=PURE,
    format="""$arg_0 `,` $arg_1 `,` $arg_2 $roundingmode $fpExceptionBehavior attr-dict
        `:` type($arg_0)""",
)
