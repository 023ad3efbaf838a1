"""Reads and writes that may be permuted, masked or partly out of bounds."""

from barrierc.dialects.memref.types import INDICES, VALUES
from barrierc.dialects.vector import vector
from barrierc.dialects.vector.access import RANKED_TENSOR, on_memrefs
from barrierc.dialects.vector.types import GRAMMAR, MASK, dimensions, with_dimensions
from barrierc.ir.builtin.affine import AffineMap, minor_identity_map
from barrierc.ir.builtin.affine_expressions import constant
from barrierc.ir.builtin.shaped import MemRefType, ShapedType, TensorType, VectorType
from barrierc.ir.builtin.types import I1, bit_width
from barrierc.ir.constraints import ANY_TYPE, ANY_VECTOR, instance_of, optional
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.interfaces import reads, writes
from barrierc.ir.signature import Signature
from barrierc.ir.terms import Attribute, Type
from barrierc.ir.tree import Operation
from barrierc.syntax import kinds
from barrierc.syntax.builtin.affine import MAP
from barrierc.syntax.printer import Printer
from barrierc.syntax.reader import Reader, Use

ADDRESS = {"base": instance_of(ShapedType, f"shaped {VALUES}"), "indices": INDICES}
ATTRIBUTES = {"permutation_map": MAP, "in_bounds": kinds.BOOL_ARRAY}

READ = vector.op(
    "transfer_read",
    "Read a block of elements, with padding where it is masked or out of bounds.",
    operands={**ADDRESS, "padding": ANY_TYPE, "mask": optional(MASK)},
    attributes=ATTRIBUTES,
    results={"vector": ANY_VECTOR},
    traits=[reads("base indices")],
    rule="transfer_read",
)
READ.effects_finder(on_memrefs)

WRITE = vector.op(
    "transfer_write",
    "Write a block of elements, except where it is masked or out of bounds.",
    operands={"valueToStore": ANY_VECTOR, **ADDRESS, "mask": optional(MASK)},
    attributes=ATTRIBUTES,
    results={"result": optional(RANKED_TENSOR)},
    traits=[writes("base indices")],
    rule="transfer_write",
)
WRITE.effects_finder(on_memrefs)


def _element_rank(base: ShapedType) -> int:
    return base.element.rank if isinstance(base.element, VectorType) else 0


def default_map(base: ShapedType, data: VectorType) -> AffineMap:
    if not 0 <= data.rank - _element_rank(base) <= base.rank:
        raise Invalid("expected a custom permutation_map when rank(source) != rank(destination)")
    return minor_identity_map(base.rank, data.rank - _element_rank(base))


def mask_type(data: VectorType, map: AffineMap) -> VectorType:
    """A mask follows the memory's order of dimensions, and has none for those broadcast."""
    sizes = {at: size for at, size in zip(map.positions(), dimensions(data)) if at is not None}
    return with_dimensions([sizes[at] for at in sorted(sizes)] or [(1, False)], I1)


def _check_base(base: Type) -> ShapedType:
    if not (isinstance(base, (MemRefType, TensorType)) and base.ranked):
        raise Invalid("requires memref or ranked tensor type")
    return base


def _fill_draft(
    reader: Reader,
    base: ShapedType,
    data: Type,
    mask: Use | None,
    entries: dict[str, Attribute] | None,
) -> None:
    draft = reader.draft
    if not isinstance(data, VectorType):
        raise Invalid("requires vector type")
    draft.update(entries)
    if "permutation_map" not in draft.attributes:
        draft.set("permutation_map", default_map(base, data))
    map = draft.attributes["permutation_map"]
    if not isinstance(map, AffineMap):
        raise Invalid(MAP.fault("permutation_map", map))
    if "in_bounds" not in draft.attributes:
        draft.set("in_bounds", [False] * len(map.results))
    if mask is not None:
        if isinstance(base.element, VectorType):
            raise Invalid("does not support masks with vector element type")
        if data.rank != len(map.results):
            raise Invalid(
                "expected the same rank for the vector and the results of the permutation map"
            )
        draft.bind("mask", [mask], [mask_type(data, map)])


@GRAMMAR.action
def transfer_read(
    reader: Reader,
    base: Use,
    indices: list[Use],
    padding: Use,
    mask: Use | None,
    entries: dict[str, Attribute] | None,
    base_type: Type,
    data_type: Type,
) -> None:
    shaped = _check_base(base_type)
    _fill_draft(reader, shaped, data_type, mask, entries)
    reader.draft.bind("base", [base], [shaped])
    reader.draft.bind("indices", indices)
    reader.draft.bind("padding", [padding], [shaped.element])
    reader.draft.types["vector"] = [data_type]


@GRAMMAR.action
def transfer_write(
    reader: Reader,
    data: Use,
    base: Use,
    indices: list[Use],
    mask: Use | None,
    entries: dict[str, Attribute] | None,
    data_type: Type,
    base_type: Type,
) -> None:
    shaped = _check_base(base_type)
    _fill_draft(reader, shaped, data_type, mask, entries)
    reader.draft.bind("valueToStore", [data], [data_type])
    reader.draft.bind("base", [base], [shaped])
    reader.draft.bind("indices", indices)
    reader.draft.types["result"] = [shaped] if isinstance(shaped, TensorType) else []


def _address_text(p: Printer, op: Operation, *following: str) -> str:
    values = "".join(f", {value.name}" for name in following for value in op.group(name))
    elided = [] if any(op.get("in_bounds")) else ["in_bounds"]
    if op.get("permutation_map").is_minor_identity():
        elided.append("permutation_map")
    subscripts = p.values(op.group("indices"))
    return f"{op.value('base').name}[{subscripts}]{values}{p.dictionary(op, elided)}"


@GRAMMAR.printer("transfer_read")
def print_read(p: Printer, op: Operation) -> str:
    address = _address_text(p, op, "padding", "mask")
    return f" {address} : {p.types_of([op.value('base'), op.result])}"


@GRAMMAR.printer("transfer_write")
def print_write(p: Printer, op: Operation) -> str:
    data = op.value("valueToStore")
    return f" {data.name}, {_address_text(p, op, 'mask')} : {p.types_of([data, op.value('base')])}"


def _minor_bits(type: Type) -> int:
    if isinstance(type, VectorType):
        return bit_width(type.element) * (type.shape[-1] if type.rank else 1)
    return bit_width(type)


def _verify_transfer(op: Signature, data: VectorType) -> None:
    base: ShapedType = op.type_of("base")
    map: AffineMap = op.get("permutation_map")
    if op.count("indices") != base.rank:
        raise Invalid(f"requires {base.rank} indices")
    if op.attribute("masked") is not None:
        raise Invalid("masked attribute has been removed. Use in_bounds instead.")
    if isinstance(base, VectorType) or not base.ranked:
        raise Invalid("requires source to be a memref or ranked tensor type")
    holds_vectors = isinstance(base.element, VectorType)
    if _minor_bits(data) % (_minor_bits(base.element) or 1):
        of = "minor 1-D vector of the source" if holds_vectors else "source element type"
        raise Invalid(
            "requires the bitwidth of the minor 1-D vector to be an integral multiple of the "
            f"bitwidth of the {of}"
        )
    if _element_rank(base) > data.rank:
        raise Invalid("requires source vector element and vector result ranks to match.")
    if len(map.results) != data.rank - _element_rank(base):
        raise Invalid(
            "requires a permutation_map with result dims of the same rank as the vector type"
        )
    mask = op.type_of("mask")
    if mask is not None and holds_vectors:
        raise Invalid("does not support masks with vector element type")
    if map.symbol_count:
        raise Invalid("requires permutation_map without symbols")
    if map.dim_count != base.rank:
        raise Invalid(
            "requires a permutation_map with input dims of the same rank as the source type"
        )
    if mask is not None and mask is not mask_type(data, map):
        raise Invalid(
            f"inferred mask type ('{mask_type(data, map)}') and mask operand type ('{mask}') "
            "don't match"
        )
    if len(op.get("in_bounds")) != len(map.results):
        raise Invalid(
            f"expects the in_bounds attr of same rank as permutation_map results: {map} vs "
            f"inBounds of size: {len(op.get('in_bounds'))}"
        )


def _verify_permutation(map: AffineMap) -> None:
    used = [at for at in map.positions() if at is not None]
    if len(used) + map.results.count(constant(0)) != len(map.results):
        raise Invalid(
            "requires a projected permutation_map (at most one dim or the zero constant can "
            "appear in each result)"
        )
    if len(set(used)) != len(used):
        raise Invalid(
            "requires a permutation_map that is a permutation (found one dim used more than once)"
        )


@READ.verifier
def verify_read(op: Signature) -> None:
    _verify_transfer(op, op.type_of("vector"))
    element = op.type_of("base").element
    if op.type_of("padding") is not element:
        if isinstance(element, VectorType):
            raise Invalid("requires source element type and padding type to match.")
        raise Invalid("requires formal padding and source of the same elemental type")
    _verify_permutation(op.get("permutation_map"))


@WRITE.verifier
def verify_write(op: Signature) -> None:
    if constant(0) in op.get("permutation_map").results:
        raise Invalid("should not have broadcast dimensions")
    _verify_transfer(op, op.type_of("valueToStore"))
    _verify_permutation(op.get("permutation_map"))
    base = op.type_of("base")
    if op.result_types != ([base] if isinstance(base, TensorType) else []):
        raise Invalid("expected a result, of the base's type, exactly where the base is a tensor")
