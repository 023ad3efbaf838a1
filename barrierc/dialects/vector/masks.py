"""Making masks, and applying one to an op."""

from collections.abc import Callable

from barrierc.dialects.memref.types import INDICES
from barrierc.dialects.vector import vector
from barrierc.dialects.vector.transfers import mask_type
from barrierc.dialects.vector.types import (
    ANY_RANK_MASK,
    GRAMMAR,
    dimensions,
    with_dimensions,
)
from barrierc.ir.builtin.shaped import VectorType
from barrierc.ir.builtin.types import I1
from barrierc.ir.constraints import ANY_TYPE, optional, variadic
from barrierc.ir.declaration import ONE_BLOCK, PURE, RECURSIVE, TERMINATOR
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.signature import Signature, signature
from barrierc.ir.terms import Attribute, Type
from barrierc.ir.traits import NO_REGION_ARGUMENTS, SingleBlock
from barrierc.ir.tree import Operation, Region
from barrierc.syntax import kinds
from barrierc.syntax.printer import Printer
from barrierc.syntax.reader import Reader, Use

CONSTANT_MASK = vector.op(
    "constant_mask",
    "A mask that is set in a block of constant size at its origin.",
    attributes={"mask_dim_sizes": kinds.DENSE_I64},
    results={"result": ANY_RANK_MASK},
    effects=PURE,
    format="$mask_dim_sizes attr-dict `:` type(results)",
)

CREATE_MASK = vector.op(
    "create_mask",
    "A mask that is set in a block of the given size at its origin.",
    operands={"operands": INDICES},
    results={"result": ANY_RANK_MASK},
    effects=PURE,
    format="$operands attr-dict `:` type(results)",
)

YIELD = vector.op(
    "yield",
    "End a mask's region with its results.",
    operands={"operands": variadic(ANY_TYPE)},
    traits=[TERMINATOR],
    effects=PURE,
    format="attr-dict ($operands^ `:` type($operands))?",
)

MASK = vector.op(
    "mask",
    "Run one op on the lanes whose mask is set.",
    operands={"mask": ANY_RANK_MASK, "passthru": optional(ANY_TYPE)},
    results={"results": variadic(ANY_TYPE)},
    regions={"maskRegion": ONE_BLOCK},
    traits=[SingleBlock(YIELD.name), NO_REGION_ARGUMENTS],
    effects=RECURSIVE,
    rule="mask",
)


@CONSTANT_MASK.verifier
def verify_constant_mask(op: Signature) -> None:
    type, sizes = op.type_of("result"), op.get("mask_dim_sizes")
    if type.rank == 0:
        if len(sizes) != 1:
            raise Invalid("array attr must have length 1 for 0-D vectors", bare=True)
        if sizes[0] not in (0, 1):
            raise Invalid("mask dim size must be either 0 or 1 for 0-D vectors", bare=True)
        return
    if len(sizes) != type.rank:
        raise Invalid("must specify array attr of size equal vector result rank")
    for size, (limit, scalable) in zip(sizes, dimensions(type)):
        if not 0 <= size <= limit:
            raise Invalid("array attr of size out of bounds of vector result dimension size")
        if scalable and size not in (0, limit):
            raise Invalid("only supports 'none set' or 'all set' scalable dimensions")
    if any(sizes) and not all(sizes):
        raise Invalid(
            "expected all mask dim sizes to be zeros, as a result of conjunction with zero mask dim"
        )


@CREATE_MASK.verifier
def verify_create_mask(op: Signature) -> None:
    rank, count = op.type_of("result").rank, len(op.operand_types)
    if rank == 0 and count != 1:
        raise Invalid("must specify exactly one operand for 0-D create_mask")
    if rank and count != rank:
        raise Invalid("must specify an operand for each result vector dimension")


@GRAMMAR.action
def mask(
    reader: Reader,
    lanes: Use,
    passthru: Use | None,
    region: Region,
    entries: dict[str, Attribute] | None,
    type: Type,
    results: list[Type] | None,
) -> None:
    draft = reader.draft
    ops = region.ops()
    if len(ops) == 1 and ops[0].definition is not YIELD:
        values = ops[0].results
        yields = signature(YIELD, [value.type for value in values], [], {}, {})
        region.entry.append(Operation(yields, values, draft.location))
    reader.ensure_terminator(region, YIELD.name)
    draft.update(entries)
    draft.bind("mask", [lanes], [type])
    draft.types["results"] = results or []
    if passthru is not None:
        if not results:
            raise Invalid("expects a result if passthru operand is provided")
        draft.bind("passthru", [passthru], results[:1])


@GRAMMAR.printer("mask")
def print_mask(p: Printer, op: Operation) -> str:
    masked = p.inline(op.regions[0].ops()[0])
    types = p.text(op.type_of("mask")) + p.arrow(op.signature.result_types)
    return f" {p.values(op.operands)} {{ {masked} }}{p.dictionary(op)} : {types}"


def _like(type: VectorType) -> VectorType:
    return type.with_element(I1)


def _contraction_mask(op: Operation) -> VectorType:
    sizes: dict[int, tuple[int, bool]] = {}
    for map, operand in zip(op.get("indexing_maps"), ("lhs", "rhs")):
        sizes.update(zip(map.positions(), dimensions(op.type_of(operand))))
    return with_dimensions([sizes[loop] for loop in sorted(sizes)], I1)


# The mask that each maskable op takes.
MASK_OF: dict[str, Callable[[Operation], VectorType]] = {
    "vector.transfer_read": lambda op: mask_type(op.type_of("vector"), op.get("permutation_map")),
    "vector.transfer_write": lambda op: mask_type(
        op.type_of("valueToStore"), op.get("permutation_map")
    ),
    "vector.gather": lambda op: _like(op.type_of("indices")),
    "vector.reduction": lambda op: _like(op.type_of("vector")),
    "vector.multi_reduction": lambda op: _like(op.type_of("source")),
    "vector.outerproduct": lambda op: _like(op.type_of("result")),
    "vector.contract": _contraction_mask,
}


@MASK.region_verifier
def verify_mask(op: Operation) -> None:
    *inside, terminator = op.regions[0].ops()
    if len(inside) > 1:
        raise Invalid("expects only one operation to mask")
    if len(terminator.operands) != len(op.results):
        raise Invalid("expects number of results to match mask region yielded values")
    if inside:
        _verify_masked_op(op, inside[0], terminator)
    elif terminator.signature.operand_types != op.signature.result_types:
        raise Invalid("expects result types to match the types of the yielded values")
    passthru = op.optional("passthru")
    if passthru is not None and [passthru.type] != op.signature.result_types:
        raise Invalid("expects passthru type to match result type")


def _verify_masked_op(op: Operation, masked: Operation, terminator: Operation) -> None:
    if masked.name not in MASK_OF:
        raise Invalid("expects a MaskableOpInterface within the mask region")
    if len(masked.results) != len(op.results):
        raise Invalid("expects number of results to match maskable operation number of results")
    if masked.results != terminator.operands:
        raise Invalid(
            "expects all the results from the MaskableOpInterface to match all the values "
            "returned by the terminator"
        )
    if masked.signature.result_types != op.signature.result_types:
        raise Invalid("expects result type to match maskable operation result type")
    expected = MASK_OF[masked.name](masked)
    if op.type_of("mask") is not expected:
        raise Invalid(f"expects a '{expected}' mask for the maskable operation")
    if op.group("passthru") and masked.name not in ("vector.gather", "vector.transfer_read"):
        raise Invalid("doesn't expect a passthru argument for this maskable operation")
