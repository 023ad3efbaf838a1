"""Matrix products across a wave, and dot products within a lane."""

from collections.abc import Mapping, Sequence

from barrierc.dialects.amdgpu import amdgpu
from barrierc.dialects.amdgpu import matrix_verifiers as checks
from barrierc.dialects.amdgpu.conversions import up_to
from barrierc.dialects.amdgpu.elements import (
    BF6,
    BF8,
    BF8_FNUZ,
    E8M0,
    FP4,
    FP6,
    FP8,
    FP8_FNUZ,
    I4,
)
from barrierc.dialects.rocdl.availability import (
    CDNA,
    CDNA3_UP,
    GFX950,
    GFX1100_UP,
    GFX1250_UP,
    Chips,
)
from barrierc.dialects.rocdl.matrix_modes import B_PERMUTATION
from barrierc.hints import Any
from barrierc.ir.builtin.types import (
    BF16,
    F16,
    F32,
    F64,
    I8,
    I16,
    I32,
    I64,
    SIGNED,
    UNSIGNED,
    integer,
)
from barrierc.ir.constraints import Constraint, any_of, vector_of
from barrierc.ir.declaration import CONVERGENT, PURE, AttrConstraint, OpDef
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.interfaces import MATRIX_PRODUCT
from barrierc.ir.terms import Type
from barrierc.ir.traits import SameType
from barrierc.ir.tree import Operation
from barrierc.syntax import kinds
from barrierc.syntax.lalr.grammar import Grammar
from barrierc.syntax.notations import Shape
from barrierc.syntax.printer import Printer
from barrierc.syntax.reader import Reader

GRAMMAR = Grammar("amdgpu")

ZERO = kinds.I32.default(0)
BROADCAST = {"cbsz": ZERO, "abid": ZERO}
_PRODUCT = "$sourceA `*` $sourceB `+` $destC"
_TYPES = "`:` type($sourceA) `,` type($sourceB) `,` type($destC)"
_SPARSE_PRODUCT = f"{_PRODUCT} `sparse` `(` $sparseIdx `:` type($sparseIdx) `)` attr-dict {_TYPES}"


@GRAMMAR.action
def matrix_shape(reader: Reader, shape: Shape) -> list[int]:
    extents = shape.extents or []
    if len(extents) != 3 or min(extents) < 0 or any(shape.scalable):
        raise Invalid("expected 3 dimensions in MNK dimension list")
    return extents


@GRAMMAR.printer("matrix_shape")
def print_matrix_shape(p: Printer, op: Operation, m: int, n: int, k: int) -> str:
    return f"{m}x{n}x{k}"


def _vectors(lengths: Sequence[int], *elements: Type) -> Constraint:
    return vector_of(*elements, lengths=lengths)


def _flags(names: str) -> dict[str, AttrConstraint[bool]]:
    return dict.fromkeys(names.split(), kinds.UNIT)


def _any_sign(width: int) -> list[Type]:
    return [integer(width), integer(width, SIGNED), integer(width, UNSIGNED)]


def _product(
    name: str,
    summary: str,
    chips: Chips,
    shapes: Sequence[Sequence[int]],
    operands: Mapping[str, Constraint],
    attributes: Mapping[str, AttrConstraint[Any]],
    format: str,
) -> OpDef:
    """`shapes` lists what M, N and K may each be."""
    extents = {
        name: kinds.one_of(kinds.I32, *each) for name, each in zip("mnk", shapes, strict=True)
    }
    return amdgpu.op(
        name,
        summary,
        operands=operands,
        attributes={**extents, **attributes},
        results={"destD": operands["destC"]},
        traits=[SameType("destC", "destD"), chips, MATRIX_PRODUCT],
        effects=CONVERGENT,
        format=f"custom<matrix_shape>($m, $n, $k) {format}",
    )


_SOURCE = any_of(
    *(F32, F64, I32, I64),
    _vectors([2], F32),
    _vectors([4, 8], F16),
    _vectors([2, 4, 8], BF16),
    _vectors([4, 8, 16], I8),
    _vectors([8], BF8_FNUZ, FP8_FNUZ),
    _vectors([8, 32], BF8, FP8),
    _vectors([32], FP6, BF6, FP4),
)
_SUMS = any_of(F64, _vectors([4, 16, 32], F32), _vectors([4, 16, 32], I32), _vectors([4], F64))
_product(
    "mfma",
    "Compute A * B + C on a CDNA chip, for one or more blocks.",
    CDNA,
    ([4, 16, 32], [4, 16, 32], [1, 2, 4, 8, 16, 32, 64, 128]),
    {"sourceA": _SOURCE, "sourceB": _SOURCE, "destC": _SUMS},
    {
        "blocks": kinds.one_of(kinds.I32, 1, 2, 4, 16).default(1),
        **BROADCAST,
        "blgp": B_PERMUTATION.default("none"),
        **_flags("reducePrecision negateA negateB negateC"),
    },
    f"{_PRODUCT} attr-dict `blgp` `=` $blgp {_TYPES}",
).verifier(checks.verify_mfma)


def _sparse_mfma_source(length: int) -> Constraint:
    """`length` is that of the shortest vector of 16-bit floats."""
    halves, bytes = [length, 2 * length], [2 * length, 4 * length]
    return any_of(
        _vectors(halves, F16),
        _vectors(halves, BF16),
        _vectors(bytes, I8),
        _vectors(bytes, FP8, BF8),
        _vectors(bytes, FP8_FNUZ, BF8_FNUZ),
    )


_FOUR_BYTES = vector_of(I8, lengths=[4], fixed=True)
_product(
    "sparse_mfma",
    "Compute A * B + C on a CDNA chip, where A holds two of every four elements.",
    CDNA3_UP,
    ([16, 32], [16, 32], [16, 32, 64, 128]),
    {
        "sourceA": _sparse_mfma_source(4),
        "sourceB": _sparse_mfma_source(8),
        "destC": any_of(_vectors([4, 16], F32), _vectors([4, 16], I32)),
        "sparseIdx": any_of(_FOUR_BYTES, vector_of(I16, lengths=[2], fixed=True), I32),
    },
    BROADCAST,
    _SPARSE_PRODUCT,
).verifier(checks.verify_sparse_mfma)

_SOURCE = any_of(_vectors([32], BF8, FP8), _vectors([32], FP6, BF6, FP4))
_SCALES = any_of(E8M0, vector_of(E8M0, lengths=[4], fixed=True))
_product(
    "scaled_mfma",
    "Compute A * B + C on gfx950, with a scale for each lane's 32 small floats.",
    GFX950,
    ([16, 32], [16, 32], [64, 128]),
    {
        **dict.fromkeys(("sourceA", "sourceB"), _SOURCE),
        "destC": _vectors([4, 16], F32),
        **dict.fromkeys(("scalesA", "scalesB"), _SCALES),
    },
    dict.fromkeys(("scalesIdxA", "scalesIdxB"), up_to(3)),
    """` ` `(` $scalesA `[` $scalesIdxA `]` `*` $sourceA `)` `*`
        `(` $scalesB `[` $scalesIdxB `]` `*` $sourceB `)` `+` $destC attr-dict `:`
        type($scalesA) `,` type($sourceA) `,` type($scalesB) `,` type($sourceB) `,` type($destC)""",
)

_SOURCE = any_of(
    _vectors([2], F32),
    _vectors([4, 8, 16], F16, BF16),
    _vectors([4, 8, 16, 32], *_any_sign(8)),
    _vectors([4, 8, 32, 64], FP8, BF8),
    _vectors([4, 8, 16], *_any_sign(4)),
)
_SUMS = any_of(_vectors([4, 8], F32, I32), _vectors([4, 8, 16], F16, BF16))
_product(
    "wmma",
    "Compute A * B + C on gfx11 or later.",
    GFX1100_UP,
    ([16], [16], [4, 16, 32, 64, 128]),
    {"sourceA": _SOURCE, "sourceB": _SOURCE, "destC": _SUMS},
    {
        "subwordOffset": kinds.one_of(kinds.I32, 0, 1).default(0),
        **_flags("unsignedA unsignedB clamp"),
    },
    f"{_PRODUCT} attr-dict {_TYPES}",
).verifier(checks.verify_wmma)


def _sparse_wmma_source(
    halves: Sequence[int], bytes: Sequence[int], nibbles: Sequence[int], floats: Sequence[int]
) -> Constraint:
    return any_of(
        _vectors(halves, F16),
        _vectors(halves, BF16),
        _vectors(bytes, I8),
        _vectors(nibbles, I4),
        _vectors(floats, FP8, BF8),
        _vectors(floats, FP8_FNUZ, BF8_FNUZ),
    )


_product(
    "sparse_wmma",
    "Compute A * B + C on gfx12 or later, where A holds two of every four elements.",
    Chips("gfx1170+"),
    ([16], [16], [32, 64, 128]),
    {
        "sourceA": _sparse_wmma_source([4, 8, 16], [4, 8, 32], [8, 16], [4, 8, 16, 32]),
        "sourceB": _sparse_wmma_source([8, 16, 32], [4, 8, 16, 64], [8, 16, 32], [4, 8, 16, 64]),
        "destC": any_of(
            _vectors([4, 8, 16], F32), *[_vectors([4, 8], each) for each in (F16, BF16, I32)]
        ),
        "sparseIdx": _FOUR_BYTES,
    },
    _flags("unsignedA unsignedB reuseA reuseB clamp wave64"),
    _SPARSE_PRODUCT,
).verifier(checks.verify_sparse_wmma)

_SOURCE = any_of(_vectors([64], BF8, FP8), _vectors([64], FP6, BF6), _vectors([64, 128], FP4))
_product(
    "scaled_wmma",
    "Compute A * B + C on gfx1250, with a scale for each block of small floats.",
    GFX1250_UP,
    ([16, 32], [16], [128]),
    {
        **dict.fromkeys(("sourceA", "sourceB"), _SOURCE),
        "destC": _vectors([8, 16], F32),
        **dict.fromkeys(("scaleA", "scaleB"), _vectors([4, 8], E8M0, FP8)),
    },
    dict.fromkeys(("a_first_scale_lane", "b_first_scale_lane"), kinds.one_of(kinds.I32, 0, 16)),
    """` ` `(` $scaleA `*` $sourceA `)` `*` `(` $scaleB `*` $sourceB `)` `+` $destC attr-dict `:`
        type($scaleA) `,` type($sourceA) `,` type($scaleB) `,` type($sourceB) `,` type($destC)""",
).verifier(checks.verify_scaled_wmma)

_SOURCE = any_of(_vectors([2], F16, BF16, I16), _vectors([4], I8, FP8, BF8), _vectors([8], I4))
_SUMS = any_of(F32, F16, BF16, I32)
amdgpu.op(
    "dot",
    "Add the dot product of two packed words to an accumulator, within each lane.",
    operands={"sourceA": _SOURCE, "sourceB": _SOURCE, "destC": _SUMS},
    attributes=_flags("unsignedA unsignedB clamp"),
    results={"destD": _SUMS},
    traits=[SameType("destC", "destD"), Chips("gfx906 gfx908 gfx90a gfx94x gfx950 gfx1011+")],
    effects=PURE,
    format=f"{_PRODUCT} attr-dict {_TYPES}",
).verifier(checks.verify_dot)
