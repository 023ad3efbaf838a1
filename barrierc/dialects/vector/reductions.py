"""Reductions, scans and products."""

from collections.abc import Sequence

from barrierc.dialects.arith.attributes import FASTMATH, FASTMATH_FORMAT
from barrierc.dialects.vector import vector
from barrierc.dialects.vector.types import (
    COMBINING_KIND,
    GRAMMAR,
    SIZED_NONZERO_RANK,
    SIZED_VECTOR,
    combines,
    dimensions,
    same_element,
    with_dimensions,
)
from barrierc.ir.builtin.attributes import (
    ArrayAttr,
    DictionaryAttr,
    StringAttr,
    array_attr,
    string_attr,
)
from barrierc.ir.builtin.shaped import VectorType, element_of
from barrierc.ir.constraints import ANY_TYPE, optional
from barrierc.ir.declaration import PURE
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.signature import Signature
from barrierc.ir.terms import Attribute, Type
from barrierc.ir.traits import DerivedType, SameType
from barrierc.ir.tree import Operation
from barrierc.semantics.operations import Combines
from barrierc.syntax import kinds
from barrierc.syntax.builtin.affine import MAP
from barrierc.syntax.enums import Enum
from barrierc.syntax.printer import Printer
from barrierc.syntax.reader import Reader, Use

Entries = dict[str, Attribute]

ITERATORS = Enum("Iterator type", "parallel reduction")
ITERATOR = ITERATORS.attribute_kind(vector, "iterator_type", "`<` $value `>`")

REDUCTION = vector.op(
    "reduction",
    "Combine all lanes into a scalar.",
    operands={"vector": SIZED_VECTOR, "acc": optional(ANY_TYPE)},
    attributes={"kind": COMBINING_KIND, "fastmath": FASTMATH.default("none")},
    results={"dest": ANY_TYPE},
    traits=[
        Combines("kind"),
        same_element("vector", "dest", "source operand and result"),
        DerivedType("acc", "dest", lambda type: type, "dest and acc have the same type"),
    ],
    effects=PURE,
    format=f"""$kind `,` $vector (`,` $acc^)? {FASTMATH_FORMAT} attr-dict `:` type($vector)
        `into` type($dest)""",
)

MULTI_REDUCTION = vector.op(
    "multi_reduction",
    "Combine the lanes along some dimensions.",
    operands={"source": SIZED_NONZERO_RANK, "acc": ANY_TYPE},
    attributes={"kind": COMBINING_KIND, "reduction_dims": kinds.DENSE_I64},
    results={"dest": ANY_TYPE},
    traits=[
        Combines("kind"),
        SameType("dest", "acc"),
        same_element("source", "dest", "source operand and result"),
    ],
    effects=PURE,
    format="""$kind `,` $source `,` $acc attr-dict $reduction_dims
        `:` type($source) `to` type($dest)""",
)

SCAN = vector.op(
    "scan",
    "Combine each lane with those before it along one dimension.",
    operands={"source": SIZED_NONZERO_RANK, "initial_value": SIZED_VECTOR},
    attributes={"kind": COMBINING_KIND, "reduction_dim": kinds.I64, "inclusive": kinds.BOOL},
    results={"dest": SIZED_NONZERO_RANK, "accumulated_value": SIZED_VECTOR},
    traits=[
        Combines("kind"),
        SameType("source", "dest"),
        SameType("initial_value", "accumulated_value"),
    ],
    effects=PURE,
    format="""$kind `,` $source `,` $initial_value attr-dict
        `:` type($source) `,` type($initial_value)""",
)

OUTER_PRODUCT = vector.op(
    "outerproduct",
    "Multiply each lane of one vector by each of another, or by a scalar.",
    operands={"lhs": SIZED_NONZERO_RANK, "rhs": ANY_TYPE, "acc": optional(SIZED_NONZERO_RANK)},
    attributes={"kind": COMBINING_KIND.default("add")},
    results={"result": SIZED_NONZERO_RANK},
    traits=[
        Combines("kind"),
        same_element("lhs", "result", "lhs operand and result"),
        same_element("rhs", "result", "rhs operand and result"),
    ],
    effects=PURE,
    rule="outerproduct",
)

CONTRACT = vector.op(
    "contract",
    "Multiply two vectors and sum along the dimensions that they share.",
    operands={"lhs": SIZED_NONZERO_RANK, "rhs": SIZED_NONZERO_RANK, "acc": ANY_TYPE},
    attributes={
        "indexing_maps": kinds.array_kind(MAP, "array attribute"),
        "iterator_types": kinds.array_kind(ITERATOR, "Iterator type should be an enum."),
        "kind": COMBINING_KIND.default("add"),
        "fastmath": FASTMATH.default("none"),
    },
    results={"result": ANY_TYPE},
    traits=[
        Combines("kind"),
        same_element("lhs", "rhs", "lhs and rhs"),
        same_element("acc", "result", "third operand acc and result"),
    ],
    effects=PURE,
    rule="contract",
)


@REDUCTION.verifier
def verify_reduction(op: Signature) -> None:
    rank, result = op.type_of("vector").rank, op.type_of("dest")
    if rank > 1:
        raise Invalid(f"unsupported reduction rank: {rank}")
    if not combines(op.get("kind"), result):
        raise Invalid(f"unsupported reduction type ''{result}'' for kind '{op.get('kind')}'")


def _without(type: VectorType, dropped: Sequence[int]) -> list[tuple[int, bool]]:
    return [size for index, size in enumerate(dimensions(type)) if index not in dropped]


@MULTI_REDUCTION.verifier
def verify_multi_reduction(op: Signature) -> None:
    source, result, reduced = op.type_of("source"), op.type_of("dest"), op.get("reduction_dims")
    for index, dimension in enumerate(reduced):
        if not 0 <= dimension < source.rank:
            raise Invalid(f"reduction dimension out of range: {dimension}")
        if dimension in reduced[:index]:
            raise Invalid(f"duplicate reduction dimension: {dimension}")
    kept = _without(source, reduced)
    if result is not (with_dimensions(kept, source.element) if kept else source.element):
        raise Invalid(f"destination type '{result}' is incompatible with source type '{source}'")


@SCAN.verifier
def verify_scan(op: Signature) -> None:
    source, initial = op.type_of("source"), op.type_of("initial_value")
    along = op.get("reduction_dim")
    if not 0 <= along < source.rank:
        raise Invalid(f"reduction dimension {along} has to be less than {source.rank}")
    if initial.rank != source.rank - 1:
        raise Invalid(f"initial value rank {initial.rank} has to be equal to {source.rank - 1}")
    if dimensions(initial) != _without(source, [along]):
        raise Invalid("incompatible input/initial value shapes")
    if not combines(op.get("kind"), source.element):
        raise Invalid(f"unsupported reduction type '{source.element}' for kind '{op.get('kind')}'")


def _product_type(lhs: VectorType, rhs: Type) -> VectorType:
    columns = dimensions(rhs)[:1] if isinstance(rhs, VectorType) else []
    return with_dimensions(dimensions(lhs)[:1] + columns, lhs.element)


@GRAMMAR.action
def outerproduct(
    reader: Reader,
    lhs: Use,
    rhs: Use,
    acc: Use | None,
    entries: Entries | None,
    left: Type,
    right: Type,
) -> None:
    if not isinstance(left, VectorType):
        raise Invalid("expected vector type for operand #1")
    draft = reader.draft
    draft.update(entries)
    draft.bind("lhs", [lhs], [left])
    draft.bind("rhs", [rhs], [right])
    draft.types["result"] = [_product_type(left, right)]
    if acc is not None:
        draft.bind("acc", [acc], draft.types["result"])


@GRAMMAR.printer("outerproduct")
def print_outerproduct(p: Printer, op: Operation) -> str:
    attributes = p.entries(op.attributes()) if op.group("acc") else p.dictionary(op)
    return f" {p.values(op.operands)}{attributes} : {p.types_of(op.operands[:2])}"


@OUTER_PRODUCT.verifier
def verify_outerproduct(op: Signature) -> None:
    lhs, rhs, result = op.type_of("lhs"), op.type_of("rhs"), op.type_of("result")
    factors = [lhs, rhs] if isinstance(rhs, VectorType) else [lhs]
    for number, factor in enumerate(factors, 1):
        if factor.rank != 1:
            raise Invalid(f"expected 1-d vector for operand #{number}")
    if result.rank != len(factors):
        raise Invalid(f"expected {len(factors)}-d vector result")
    for index, factor in enumerate(factors):
        if dimensions(factor)[0] != dimensions(result)[index]:
            raise Invalid(f"expected #{index + 1} operand dim to match result dim #{index + 1}")
    if lhs.is_scalable() and not factors[-1].is_scalable():
        raise Invalid("expected either both or only #2 operand dim to be scalable")
    if op.type_of("acc") not in (None, result):
        raise Invalid("expected operand #3 of same type as result type")
    if not combines(op.get("kind"), result.element):
        raise Invalid("unsupported outerproduct type")


@GRAMMAR.action
def contract(
    reader: Reader,
    traits: Attribute,
    lhs: Use,
    rhs: Use,
    acc: Use,
    entries: Entries | None,
    left: Type,
    right: Type,
    result: Type,
) -> None:
    iterators = traits.entries.get("iterator_types") if isinstance(traits, DictionaryAttr) else None
    if not (isinstance(traits, DictionaryAttr) and isinstance(iterators, ArrayAttr)):
        raise Invalid('expected "iterator_types" array attribute')
    words = [
        each.value if isinstance(each, StringAttr) else str(each) for each in iterators.elements
    ]
    for word in words:
        if word not in ITERATORS.cases:
            raise Invalid(f"unexpected iterator_type ({word})")
    draft = reader.draft
    draft.update(traits.entries)
    draft.set("iterator_types", words)
    draft.update(entries)
    for name, use, type in (("lhs", lhs, left), ("rhs", rhs, right), ("acc", acc, result)):
        draft.bind(name, [use], [type])
    draft.types["result"] = [result]


@GRAMMAR.printer("contract")
def print_contract(p: Printer, op: Operation) -> str:
    traits = dict(op.signature.properties)
    traits["iterator_types"] = array_attr(map(string_attr, op.get("iterator_types")))
    if not op.get("fastmath"):
        del traits["fastmath"]
    return (
        f"{p.entries(traits)} {p.values(op.operands)}{p.entries(op.signature.discardable)} : "
        f"{p.types_of(op.operands[:2])} into {p.text(op.result.type)}"
    )


def _verify_indexing_maps(op: Signature) -> None:
    maps, loops = op.get("indexing_maps"), len(op.get("iterator_types"))
    if len(maps) != 3:
        raise Invalid("expected an indexing map for each vector operand")
    for index, (map, type) in enumerate(zip(maps, op.operand_types)):
        rank = type.rank if isinstance(type, VectorType) else 0
        for holds, requirement in (
            (map.symbol_count == 0, "have no symbols"),
            (map.dim_count == loops, f"have {loops} number of inputs"),
            (len(map.results) == rank, f"have {rank} number of outputs"),
            (map.is_projected_permutation(), "be a projected permutation of its inputs"),
        ):
            if not holds:
                raise Invalid(f"expected indexing map {index} to {requirement}")


@CONTRACT.verifier
def verify_contract(op: Signature) -> None:
    _verify_indexing_maps(op)
    lhs, rhs, acc = op.operand_types
    assert isinstance(lhs, VectorType) and isinstance(rhs, VectorType)
    left, right, output = [map.positions() for map in op.get("indexing_maps")]
    left_sizes, right_sizes = dict(zip(left, dimensions(lhs))), dict(zip(right, dimensions(rhs)))
    iterators = op.get("iterator_types")
    shared = [loop for loop in left if loop in right]
    if not any(iterators[loop] == "reduction" for loop in shared):
        raise Invalid("expected at least one contracting dimension pair")
    for iterator, noun in (("reduction", "contracting"), ("parallel", "batch")):
        loops = [loop for loop in shared if iterators[loop] == iterator]
        if any(left_sizes[loop][0] != right_sizes[loop][0] for loop in loops):
            raise Invalid(f"invalid {noun} dimension map")
    sizes = right_sizes | left_sizes
    if len(sizes) != len(iterators):
        raise Invalid("expected all dimensions to be either a LHS or a RHS dimension")
    element = element_of(acc)
    expected = with_dimensions([sizes[loop] for loop in output], element) if output else element
    if not expected is acc is op.result_types[0]:
        detail = f", expected: '{expected}'" if output else ""
        raise Invalid(f"invalid accumulator/result vector shape{detail}")
    if not combines(op.get("kind"), element):
        raise Invalid("unsupported contraction type")
