"""Conversions to and from 8-, 6- and 4-bit floats, which travel packed in integers.

A name ends with the format converted to and then the one converted from. `pk8` converts eight
values at once, and `sr` rounds stochastically.
"""

from barrierc.dialects.llvm.types import LLVM_TYPE
from barrierc.dialects.rocdl.availability import ALL, GFX950, GFX1250_UP, WITH_FP8, Chips
from barrierc.dialects.rocdl.intrinsics import Fields, intrinsic, listed, packed
from barrierc.hints import Any
from barrierc.ir.builtin.shaped import vector
from barrierc.ir.builtin.types import BF16, F16, F32, I16, I32
from barrierc.ir.constraints import Constraint
from barrierc.ir.declaration import PURE, AttrConstraint
from barrierc.ir.terms import Type
from barrierc.syntax import kinds

WIDE = (F16, BF16, F32)
BITS = {"fp8": 8, "bf8": 8, "fp6": 6, "bf6": 6, "fp4": 4}

# Each selector picks a part of one operand, and is spelled in brackets after it.
SELECTORS: dict[str, tuple[AttrConstraint[Any], str]] = {
    "srcSelIndex": (kinds.I32, "src"),
    "srcLoHiSel": (kinds.I1, "src"),
    "scaleSel": (kinds.I32, "scale"),
    "dstSelIndex": (kinds.I32, "oldVdst"),
    "dstLoHiSel": (kinds.I1, "oldVdst"),
}


def _scaled(
    name: str, chips: Chips, operands: Fields, result: Type | Constraint, selectors: str = ""
) -> None:
    """`oldVdst`, which the result overwrites in part, is passed first but spelled last."""
    spelled = {operand: f"${operand}" for operand in operands}
    arguments = dict(operands)
    for selector in selectors.split():
        arguments[selector], operand = SELECTORS[selector]
        spelled[operand] += f" `[` ${selector} `]`"
    old = spelled.pop("oldVdst", "")
    format = f"attr-dict {' `,` '.join(spelled.values())} {old and '`->`'} {old} `:` type($res)"
    *_, target, source = name.split(".")
    rounding = ", rounding stochastically" if "seed" in operands else ""
    summary = f"Convert {source} to {target} with a scale{rounding}."
    intrinsic(f"cvt.{name}", summary, chips, format, arguments, result, effects=PURE)


def _unscaled(
    name: str, summary: str, chips: Chips, format: str, arguments: Fields, result: Type
) -> None:
    format = f"attr-dict {format} `:` type($res)"
    intrinsic(
        f"cvt.{name}", summary, chips, format, arguments, LLVM_TYPE, effects=PURE, returns=result
    )


PAIR: Fields = {"srcA": F32, "srcB": F32}
SCALE: Fields = {"scale": F32}
SEEDED: Fields = {"seed": I32, "scale": F32}

summary = "Convert two f32 to f16, rounding towards zero."
_unscaled("pkrtz", summary, ALL, listed("srcA srcB"), PAIR, vector(2, F16))

_INTO_OLD = "$srcA `,` $srcB `->` $old"
# By name, where {} is the 8-bit format: the summary, the format, the arguments and the result.
EIGHT_BIT: dict[str, tuple[str, str, Fields, Type]] = {
    "f32.{}": (
        "Convert one byte from {} to f32.",
        "$srcA `[` $byteSel `]`",
        {"srcA": I32, "byteSel": kinds.I32},
        F32,
    ),
    "pk.f32.{}": (
        "Convert half a word from {} to f32.",
        "$src `[` $wordSel `]`",
        {"src": I32, "wordSel": kinds.I1},
        vector(2, F32),
    ),
    "pk.{}.f32": (
        "Convert two f32 to {}, into half a word.",
        f"{_INTO_OLD} `[` $wordSel `]`",
        {**PAIR, "old": I32, "wordSel": kinds.I1},
        I32,
    ),
    "sr.{}.f32": (
        "Convert f32 to {}, into one byte, rounding stochastically.",
        f"{_INTO_OLD} `[` $byteSel `]`",
        {"srcA": F32, "srcB": I32, "old": I32, "byteSel": kinds.I32},
        I32,
    ),
}
for name, (summary, format, arguments, result) in EIGHT_BIT.items():
    for small in ("fp8", "bf8"):
        _unscaled(name.format(small), summary.format(small), WITH_FP8, format, arguments, result)

# One or two values, to or from part of a word

WORD: Fields = {"src": I32, **SCALE}
for small in ("fp8", "bf8"):
    halves, shorts = packed(2, F16), packed(2, I16)
    selectors = "srcSelIndex dstLoHiSel"
    _scaled(f"scalef32.f16.{small}", GFX950, {"oldVdst": halves, **WORD}, halves, selectors)
    _scaled(f"scalef32.f32.{small}", GFX950, WORD, F32, "srcSelIndex")
    for wide in WIDE:
        two: Fields = {"src0": F32, "src1": F32} if wide is F32 else {"src0": packed(2, wide)}
        operands: Fields = {"oldVdst": shorts, **two, **SCALE}
        _scaled(f"scalef32.pk.{small}.{wide}", GFX950, operands, shorts, "dstLoHiSel")
        _scaled(f"scalef32.pk.{wide}.{small}", GFX950, WORD, packed(2, wide), "srcLoHiSel")
        operands = {"oldVdst": I32, "src0": wide, **SEEDED}
        _scaled(f"scalef32.sr.{small}.{wide}", GFX950, operands, I32, "dstSelIndex")

for wide in WIDE:
    two = {"src0": F32, "src1": F32} if wide is F32 else {"src": packed(2, wide)}
    _scaled(f"scalef32.pk.fp4.{wide}", GFX950, {"oldVdst": I32, **two, **SCALE}, I32, "dstSelIndex")
    _scaled(f"scalef32.pk.{wide}.fp4", GFX950, WORD, packed(2, wide), "srcSelIndex")
    operands = {"oldVdst": I32, "src": packed(2, wide), **SEEDED}
    _scaled(f"scalef32.sr.pk.fp4.{wide}", GFX950, operands, I32, "dstSelIndex")

# Whole vectors

for count, formats, chips in (
    (8, "fp4 fp8 bf8", GFX1250_UP),
    (16, "fp6 bf6", GFX1250_UP),
    (32, "fp6 bf6", GFX950),
):
    for small in formats.split():
        words = packed(count * BITS[small] // 32, I32)
        for wide in WIDE:
            values = packed(count, wide)
            narrowing, widening = f"pk{count}.{small}.{wide}", f"pk{count}.{wide}.{small}"
            _scaled(f"scalef32.sr.{narrowing}", chips, {"src": values, **SEEDED}, words)
            if count == 32 and wide is F32:
                operands = {"src0": packed(16, F32), "src1": packed(16, F32), **SCALE}
                _scaled(f"scalef32.2xpk16.{small}.f32", chips, operands, words)
            else:
                _scaled(f"scalef32.{narrowing}", chips, {"src": values, **SCALE}, words)
            if chips is GFX950:
                _scaled(f"scalef32.{widening}", chips, {"src": words, **SCALE}, values)
            else:
                _scaled(
                    f"scale.{widening}", chips, {"src": words, "scale": I32}, values, "scaleSel"
                )
