"""Access to global memory through buffer resources, which the hardware checks for bounds."""

from collections.abc import Mapping, Sequence

from barrierc.dialects.amdgpu import amdgpu
from barrierc.dialects.amdgpu.spaces import ADDRESS_SPACE, require_indices, require_space
from barrierc.dialects.rocdl.availability import GFX900_UP
from barrierc.hardware.address_spaces import FLAT, GLOBAL
from barrierc.ir.builtin.shaped import (
    MemRefType,
    StridedLayout,
    element_of,
    memref,
    row_major_strides,
    strided,
)
from barrierc.ir.builtin.types import BF16, F16, F32, F64, I32, I64, integer
from barrierc.ir.constraints import (
    ANY_MEMREF,
    ANY_TYPE,
    Constraint,
    any_of,
    optional,
    variadic,
    vector_of,
)
from barrierc.ir.declaration import PURE, READS, WRITES, Trait
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.interfaces import Access
from barrierc.ir.signature import Signature
from barrierc.ir.terms import Type
from barrierc.ir.traits import Holds, SameType
from barrierc.semantics.operations import Combines
from barrierc.syntax import kinds


def static_extent(shape: Sequence[int], strides: Sequence[int]) -> int:
    """How many elements from a memref's first the hardware's bounds check lets through."""
    return max([size * stride for size, stride in zip(shape, strides, strict=True)], default=1)


FAT_CAST = amdgpu.op(
    "fat_raw_buffer_cast",
    "View a memref through a buffer resource, so that loads and stores are checked for bounds.",
    operands={
        "source": ANY_MEMREF,
        "validBytes": optional(I64),
        "cacheSwizzleStride": optional(integer(14)),
    },
    attributes={"boundsCheck": kinds.BOOL.default(True), "resetOffset": kinds.UNIT},
    results={"result": ANY_MEMREF},
    traits=[GFX900_UP],
    effects=PURE,
    format="""$source oilist(`validBytes` `(` $validBytes `)`
            | `cacheSwizzleStride` `(` $cacheSwizzleStride `)`
            | `boundsCheck` `(` $boundsCheck `)` | `resetOffset` $resetOffset)
        attr-dict `:` type($source) `to` type($result)""",
)


@FAT_CAST.result_inferrer
def fat_buffer_type(op: Signature) -> list[Type]:
    source: MemRefType = op.type_of("source")
    layout = source.layout
    if op.get("resetOffset") and layout is not None:
        if not isinstance(layout, StridedLayout):
            raise Invalid(f"source type '{source}' can't have its offset reset")
        is_plain = layout.strides == row_major_strides(source.shape)
        is_plain = is_plain and (source.is_static() or source.rank <= 1)
        layout = None if is_plain else strided(layout.strides)
    space = ADDRESS_SPACE.attribute("fat_raw_buffer")
    return [memref(source.shape, source.element, layout, space)]


@FAT_CAST.verifier
def verify_fat_cast(op: Signature) -> None:
    (expected,), (actual,) = fat_buffer_type(op), op.result_types
    if actual is not expected:
        raise Invalid(f"expected result type to be '{expected}' but got '{actual}'")


SAME_ELEMENT = Holds(
    "all of {value, memref} have same element type",
    lambda op: element_of(op.type_of("value")) is op.type_of("memref").element,
)
RAW_ACCESSES: list[str] = []


def verify_raw_access(op: Signature) -> None:
    require_space(
        op, "memref", "buffer ops must operate on a memref in global memory", FLAT, GLOBAL
    )
    require_indices(op, "memref", "indices", "buffer")


def _raw_access(
    name: str,
    summary: str,
    data: Mapping[str, Type | Constraint],
    results: Mapping[str, Type | Constraint],
    traits: Sequence[Trait],
    mode: int = READS | WRITES,
) -> None:
    place = "$memref `[` $indices `]` (`sgprOffset` $sgprOffset^)?"
    types = "type($memref) (`,` type($indices)^)?"
    if data:
        stored = " `,` ".join(f"${operand}" for operand in data)
        format = f"attr-dict {stored} `->` {place} `:` type($value) `->` {types}"
    else:
        format = f"attr-dict {place} `:` {types} `->` type($value)"
    definition = amdgpu.op(
        f"raw_buffer_{name}",
        summary,
        operands={
            **data,
            "memref": ANY_MEMREF,
            "indices": variadic(I32),
            "sgprOffset": optional(I32),
        },
        attributes={"boundsCheck": kinds.BOOL.default(True), "indexOffset": kinds.I32.optional()},
        results=results,
        traits=[*traits, Access("memref indices", mode, atomic=mode == READS | WRITES)],
        effects=mode,
        format=format,
    )
    definition.verifier(verify_raw_access)
    RAW_ACCESSES.append(definition.name)


_PLAIN = [SAME_ELEMENT, GFX900_UP]
_VALUE = {"value": ANY_TYPE}
_raw_access("load", "Load from a buffer, or get zero out of bounds.", {}, _VALUE, _PLAIN, READS)
_raw_access("store", "Store to a buffer, or do nothing out of bounds.", _VALUE, {}, _PLAIN, WRITES)
_raw_access(
    "atomic_cmpswap",
    "Compare and swap in a buffer, and return the old value.",
    {"src": ANY_TYPE, "cmp": ANY_TYPE},
    _VALUE,
    [SameType("src", "cmp", "value"), *_PLAIN],
)

# Where a chip lacks the instruction, --amdgpu-emulate-atomics can stand in.
ATOMICS: dict[str, tuple[str, Type | Constraint]] = {
    "fadd": ("Add a float", any_of(F32, vector_of(F16, BF16, lengths=[2]))),
    "fmax": ("Take the greater float", any_of(F32, F64)),
    "smax": ("Take the greater signed integer", I32),
    "umin": ("Take the lesser unsigned integer", I32),
}
for name, (action, type) in ATOMICS.items():
    _raw_access(
        f"atomic_{name}",
        f"{action} in a buffer, atomically, and return the old value.",
        {"value": type},
        {"oldValue": type},
        [
            *([] if type is I32 else [SAME_ELEMENT]),
            SameType("oldValue", "value"),
            GFX900_UP,
            Combines(name),
        ],
    )
