"""The tensor data mover of gfx1250, which copies tiles between global memory and LDS."""

from collections.abc import Mapping

from barrierc.dialects.amdgpu import amdgpu
from barrierc.dialects.amdgpu.layouts import GATHER, ITERATING, MAX_RANK, TILED
from barrierc.dialects.amdgpu.spaces import require_indices, require_space
from barrierc.dialects.amdgpu.sync import BARRIERS
from barrierc.dialects.common.grammar import COMMON  # noqa: F401 (its index lists are used)
from barrierc.dialects.common.mixed import Mixed, merge
from barrierc.dialects.rocdl.availability import GFX1250_UP
from barrierc.hardware.address_spaces import GLOBAL, LDS
from barrierc.ir.builtin.shaped import DYNAMIC, VectorType, vector
from barrierc.ir.builtin.types import I1, I16, I32, INDEX, bit_width
from barrierc.ir.constraints import (
    ANY_MEMREF,
    Constraint,
    any_of,
    exactly,
    optional,
    variadic,
    vector_of,
)
from barrierc.ir.declaration import PURE, OpDef
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.interfaces import TENSORCNT, AsyncCopy, Locates
from barrierc.ir.signature import Signature
from barrierc.ir.terms import Type
from barrierc.ir.traits import Holds
from barrierc.ir.tree import Operation
from barrierc.syntax import kinds
from barrierc.syntax.core import TYPE
from barrierc.syntax.parametric import DialectType, declare, parameter


@declare(amdgpu, "tdm_base", format="`<` $element `>`")
class BaseType(DialectType):
    """The global and LDS addresses of a tile."""

    element: Type = parameter(TYPE)


@declare(amdgpu, "tdm_gather_base", format="`<` $element `,` $index `>`")
class GatherBaseType(DialectType):
    """Likewise, for rows that indices pick."""

    element: Type = parameter(TYPE)
    index: Type = parameter(TYPE)

    def verify(self) -> None:
        if self.index not in (I16, I32):
            message = f"index type must be i16 or i32 but index type is '{self.index}'."
            raise Invalid(message, bare=True)


@declare(amdgpu, "tdm_descriptor")
class DescriptorType(DialectType):
    """All that a copy needs; `layouts.DESCRIPTOR` has its fields."""


_PAIR = "Pair of base addresses that move data between LDS and global storage."
BASE, GATHER_BASE = BaseType.constraint(_PAIR), GatherBaseType.constraint(_PAIR)
DESCRIPTOR = DescriptorType.constraint("Descriptors used in tensor store/load operations.")
INDICES = variadic(INDEX)

# Each list has an operand group for its values and an attribute for its numbers.
LISTS = {
    "globalSize": ("global_dynamic_sizes", "global_static_sizes"),
    "globalStride": ("global_dynamic_strides", "global_static_strides"),
    "sharedSize": ("shared_dynamic_sizes", "shared_static_sizes"),
}
# Operands that are all there or all absent.
TOGETHER = (
    ("pad_amount", "pad_interval"),
    ("global_increment", "lds_increment", "iteration_count"),
)


def list_of(op: Operation, keyword: str) -> list[Mixed]:
    """One of a descriptor's `LISTS`, outermost dimension first."""
    values, numbers = LISTS[keyword]
    return merge(op.get(numbers), op.group(values))


def mode_of(op: Signature) -> str:
    if isinstance(op.type_of("base"), GatherBaseType):
        return GATHER
    return ITERATING if op.count("iteration_count") else TILED


def _check_element(element: Type) -> None:
    width = bit_width(element)
    if width == 0 or element is INDEX:
        raise Invalid(f"element type must be an integer or a float, but is '{element}'")
    if width not in (8, 16, 32, 64):
        raise Invalid(
            f"element type must be 1, 2, 4, or 8 bytes long but type was {width} bits long."
        )


def verify_base(op: Signature) -> None:
    require_indices(op, "global", "global_indices", "global")
    require_indices(op, "lds", "lds_indices", "lds")
    require_space(op, "lds", "lds memref must have workgroup address space attribute.", LDS)
    require_space(op, "global", "global memref must have global address space attribute.", GLOBAL)
    _check_element(op.type_of("lds").element)


for name, summary, base in (
    ("make_dma_base", "Pair a global and an LDS address, for copying a tile.", BASE),
    ("make_gather_dma_base", "Pair a global and an LDS address, for copying rows.", GATHER_BASE),
):
    amdgpu.op(
        name,
        summary,
        operands={
            "global": ANY_MEMREF,
            "global_indices": INDICES,
            "lds": ANY_MEMREF,
            "lds_indices": INDICES,
        },
        results={"base": base},
        traits=[
            Locates("global global_indices", "lds lds_indices"),
            Holds(
                "all of {global, lds} have same element type",
                lambda op: op.type_of("global").element is op.type_of("lds").element,
            ),
            GFX1250_UP,
        ],
        effects=PURE,
        format="""$global `[` $global_indices `]` `,` $lds `[` $lds_indices `]` attr-dict
            `:` type($global) `,` type($lds) `->` type(results)""",
    ).verifier(verify_base)


def _check_lists(op: Signature) -> None:
    sizes, strides, tile = [op.get(numbers) for _, numbers in LISTS.values()]
    if not strides:
        raise Invalid("strides must not be empty.")
    if strides[-1] != 1:
        raise Invalid("strides for the innermost dimension must be 1.")
    if len(sizes) > MAX_RANK[TILED]:
        raise Invalid(f"tensor and tile must be at most of rank {MAX_RANK[TILED]}.")
    if len(sizes) != len(strides):
        raise Invalid("strides and sizes must have same rank.")
    if len(sizes) != len(tile):
        raise Invalid("tensor must have same rank as tile.")
    for keyword, (values, numbers) in LISTS.items():
        wanted, count = op.get(numbers).count(DYNAMIC), op.count(values)
        if wanted != count:
            raise Invalid(f"expected {wanted} dynamic values in {keyword}, got {count}")


def verify_descriptor(op: Signature) -> None:
    _check_lists(op)
    _check_element(op.type_of("base").element)
    if op.count("atomic_barrier_address"):
        barrier = "atomic_barrier_address"
        require_indices(op, barrier, "atomic_barrier_indices", "atomic barrier")
        require_space(op, barrier, "atomic barrier address must be in LDS.", LDS)
    elif op.count("atomic_barrier_indices"):
        raise Invalid("atomic barrier indices require an atomic barrier address")
    if op.count("early_timeout") and not op.count("workgroup_mask"):
        raise Invalid("early timeout does not apply when workgroup_mask is not set.")
    for names in TOGETHER:
        if len({op.count(name) for name in names}) > 1:
            raise Invalid(f"requires all or none of {', '.join(names)}")


def verify_gather(op: Signature) -> None:
    if len(op.get("global_static_sizes")) > MAX_RANK[GATHER]:
        raise Invalid("tensor and tile must be at most of rank two in gather mode.")
    if op.type_of("indices").element is not op.type_of("base").index:
        raise Invalid("indices' element type must match base's element type.")
    verify_descriptor(op)


def _rows(element: Type, most: int) -> Constraint:
    vectors = vector_of(element)
    return Constraint(
        f"{vectors.summary} of at least length 1 of at most length {most}",
        lambda type: (
            isinstance(type, VectorType) and vectors.accepts(type) and type.element_count() <= most
        ),
    )


_MASK = exactly(vector(16, I1), vector_of(I1, lengths=[16], fixed=True).summary)
_SPELLED_LISTS = " ".join(
    f"`{keyword}` custom<dynamic_index_list>(${values}, ${numbers})"
    for keyword, (values, numbers) in LISTS.items()
)


def _descriptor(name: str, summary: str, head: Mapping[str, Constraint]) -> OpDef:
    rows, rows_type = ("`[` $indices `]`", "`,` type($indices)") if "indices" in head else ("", "")
    return amdgpu.op(
        name,
        summary,
        operands={
            **head,
            **{values: INDICES for values, _ in LISTS.values()},
            "workgroup_mask": optional(_MASK),
            "early_timeout": optional(I1),
            "pad_amount": optional(I32),
            "pad_interval": optional(I32),
            "atomic_barrier_address": optional(BARRIERS),
            "atomic_barrier_indices": INDICES,
            "global_increment": optional(INDEX),
            "lds_increment": optional(I32),
            "iteration_count": optional(INDEX),
        },
        attributes={numbers: kinds.DENSE_I64 for _, numbers in LISTS.values()},
        results={"desc": DESCRIPTOR},
        traits=[GFX1250_UP, Locates("atomic_barrier_address atomic_barrier_indices")],
        effects=PURE,
        format=f"""$base {rows} {_SPELLED_LISTS}
            (`padShared` `(` $pad_amount^ `every` $pad_interval `)`)?
            (`workgroupMask` $workgroup_mask^ (`earlyTimeout` $early_timeout^)?)?
            (`atomicBarrier` `(` $atomic_barrier_address^ `[` $atomic_barrier_indices `]`
                `:` type($atomic_barrier_address) `)`)?
            (`iterate` $global_increment^ `,` $lds_increment `,` $iteration_count)?
            attr-dict `:` qualified(type($base)) {rows_type} `->` type(results)""",
    )


_descriptor("make_dma_descriptor", "Describe the copy of a tile.", {"base": BASE}).verifier(
    verify_descriptor
)
_descriptor(
    "make_gather_dma_descriptor",
    "Describe the copy of the rows that indices pick.",
    {"base": GATHER_BASE, "indices": any_of(_rows(I32, 8), _rows(I16, 16))},
).verifier(verify_gather)

for name, direction in (("tensor_load_to_lds", "to"), ("tensor_store_from_lds", "from")):
    amdgpu.op(
        name,
        f"Start one copy {direction} LDS for the wave; it arrives once at its barrier when done.",
        operands={"desc": DESCRIPTOR},
        traits=[GFX1250_UP, AsyncCopy("desc", "desc", TENSORCNT, outward=direction == "from")],
        format="$desc attr-dict `:` qualified(type($desc))",
    )
