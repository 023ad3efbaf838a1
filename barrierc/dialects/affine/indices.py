"""The ops that compute indices."""

from __future__ import annotations

from barrierc.dialects.affine import affine
from barrierc.dialects.affine.scopes import AffineScope, is_top_level
from barrierc.dialects.affine.speculation import map_effects
from barrierc.dialects.affine.syntax import APPLIED_MAP
from barrierc.dialects.common.mixed import known, merge
from barrierc.dialects.memref.types import INDICES
from barrierc.ir.builtin.attributes import UNIT, bool_attr
from barrierc.ir.builtin.shaped import DYNAMIC
from barrierc.ir.builtin.types import INDEX
from barrierc.ir.constraints import any_of, variadic, vector_of
from barrierc.ir.declaration import PURE, UNSPECULATABLE, AttrConstraint
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.signature import Signature
from barrierc.ir.traits import ELEMENTWISE, DerivedType, SameType
from barrierc.ir.tree import Operation
from barrierc.syntax import kinds
from barrierc.syntax.builtin.affine import MAP

INDEX_LIKE = any_of(INDEX, vector_of(INDEX, rank_zero=True), summary="index or vector of index")
BASIS = "custom<parenthesized_index_list>($dynamic_basis, $static_basis)"

# A unit attribute whose absence the generic form shows as `false`.
STATED_FLAG = AttrConstraint(
    "unit attribute",
    lambda attribute: attribute in (UNIT, bool_attr(False), bool_attr(True)),
    lambda present: UNIT if present else bool_attr(False),
    lambda attribute: attribute is not bool_attr(False),
    kinds.PRESENCE,
).default(False)

APPLY, MIN, MAX = [
    affine.op(
        name,
        f"Give {what} of an affine map.",
        operands={"mapOperands": INDICES},
        attributes={"map": MAP},
        results={"result": INDEX},
        effects=PURE,
        format=f"{APPLIED_MAP} attr-dict",
    )
    for name, what in (
        ("apply", "the one result"),
        ("min", "the least result"),
        ("max", "the greatest result"),
    )
]

DELINEARIZE = affine.op(
    "delinearize_index",
    "Split an index into its digits in a mixed basis.",
    operands={"linear_index": INDEX_LIKE, "dynamic_basis": INDICES},
    attributes={"static_basis": kinds.DENSE_I64},
    results={"multi_index": variadic(INDEX_LIKE)},
    traits=[
        DerivedType(
            "linear_index",
            "multi_index",
            lambda type: type,
            "linear_index type must match result types",
        ),
        ELEMENTWISE,
    ],
    effects=PURE,
    format=f"$linear_index `into` {BASIS} attr-dict `:` type($multi_index)",
)

LINEARIZE = affine.op(
    "linearize_index",
    "Make an index from its digits in a mixed basis.",
    operands={"multi_index": variadic(INDEX_LIKE), "dynamic_basis": INDICES},
    attributes={"static_basis": kinds.DENSE_I64, "disjoint": STATED_FLAG},
    results={"linear_index": INDEX_LIKE},
    traits=[
        SameType(
            "linear_index",
            "multi_index",
            message="failed to verify that multi_index types must match result type",
        )
    ],
    effects=PURE,
    format=f"(`disjoint` $disjoint^)? ` ` `[` $multi_index `]` `by` {BASIS} attr-dict "
    "`:` type($linear_index)",
)


@APPLY.effects_finder
@MIN.effects_finder
@MAX.effects_finder
def applied_effects(op: Operation) -> int:
    return map_effects(op.get("map"), op.operands)


@DELINEARIZE.effects_finder
def delinearize_effects(op: Operation) -> int:
    """It divides by all of the basis but the bound on the first digit."""
    basis = merge(op.get("static_basis"), op.group("dynamic_basis"))
    divisors = basis[len(basis) - len(op.results) + 1 :]
    return PURE if all((known(each) or 0) > 0 for each in divisors) else UNSPECULATABLE


@APPLY.verifier
@MIN.verifier
@MAX.verifier
def verify_map(op: Signature) -> None:
    map = op.get("map")
    if map.input_count != len(op.operand_types):
        raise Invalid("operand count and affine map dimension and symbol count must match")
    if op.definition is APPLY and len(map.results) != 1:
        raise Invalid("mapping must produce one value")
    if not map.results:
        raise Invalid("affine map expect at least one result")


@APPLY.op_verifier
def verify_symbols(op: Operation) -> None:
    symbols = op.operands[op.get("map").dim_count :]
    if all(map(is_top_level, symbols)):
        return
    scope = AffineScope(op)
    if any(not scope.is_symbol(each) and scope.is_dimension(each) for each in symbols):
        raise Invalid("dimensional operand cannot be used as a symbol", bare=True)


@DELINEARIZE.verifier
@LINEARIZE.verifier
def verify_basis(op: Signature) -> None:
    basis = op.get("static_basis")
    if op.count("multi_index") - len(basis) not in (0, 1):
        raise Invalid(
            "should be passed a basis element for each index except possibly the first"
            if op.definition is LINEARIZE
            else "should return an index for each basis element and up to one extra index"
        )
    if basis.count(DYNAMIC) != op.count("dynamic_basis"):
        raise Invalid(
            "mismatch between dynamic and static basis (kDynamic marker but no corresponding "
            "dynamic basis entry) -- this can only happen due to an incorrect fold/rewrite"
        )
    if op.definition is DELINEARIZE and any(DYNAMIC < base <= 0 for base in basis):
        raise Invalid("no basis element may be statically non-positive")
