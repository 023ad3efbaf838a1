"""Reading and writing buffers at affine indices."""

from __future__ import annotations

from barrierc.dialects.affine import affine
from barrierc.dialects.affine.scopes import check_inputs
from barrierc.dialects.affine.syntax import HINTS, SUBSCRIPTED
from barrierc.dialects.memref.syntax import PREFETCH_HINTS
from barrierc.dialects.memref.types import ALIGNMENT, INDICES
from barrierc.ir.constraints import ANY_MEMREF, ANY_TYPE, vector_of
from barrierc.ir.declaration import TreeTrait
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.interfaces import PREFETCHES, reads, writes
from barrierc.ir.signature import Signature
from barrierc.ir.traits import Check, DerivedType
from barrierc.ir.tree import Operation
from barrierc.syntax.builtin.affine import MAP

PLACE = {"memref": ANY_MEMREF, "indices": INDICES}
ATTRIBUTES = {"map": MAP, "alignment": ALIGNMENT}
VECTOR = vector_of(ANY_TYPE)


class AffineSubscripts(TreeTrait):
    def verify_op(self, op: Operation) -> None:
        map, indices = op.get("map"), op.group("indices")
        if len(map.results) != op.type_of("memref").rank:
            raise Invalid("affine map num results must equal memref rank")
        if map.input_count != len(indices):
            raise Invalid("expects as many subscripts as affine map inputs")
        check_inputs(op, indices, map.dim_count)


class ElementOfMemref(DerivedType):
    def __init__(self, name: str, message: str) -> None:
        super().__init__(name, "memref", lambda type: type.element, message)

    def verify(self, op: Signature) -> None:
        if op.type_of(self.target) is not op.type_of("memref").element:
            raise Invalid(self.summary)


def verify_vector_element(op: Signature) -> None:
    vector = op.type_of("result" if op.result_types else "value")
    if vector.element is not op.type_of("memref").element:
        raise Invalid("requires memref and vector types of the same elemental type")


SUBSCRIPTS = AffineSubscripts()

affine.op(
    "load",
    "Read one element.",
    operands=PLACE,
    attributes=ATTRIBUTES,
    results={"result": ANY_TYPE},
    traits=[
        ElementOfMemref("result", "result type must match element type of memref"),
        SUBSCRIPTS,
        reads("memref indices"),
    ],
    format=f"{SUBSCRIPTED} attr-dict `:` type($memref)",
)

affine.op(
    "store",
    "Write one element.",
    operands={"value": ANY_TYPE, **PLACE},
    attributes=ATTRIBUTES,
    traits=[
        ElementOfMemref("value", "value to store must have the same type as memref element type"),
        SUBSCRIPTS,
        writes("memref indices"),
    ],
    format=f"$value `,` {SUBSCRIPTED} attr-dict `:` type($memref)",
)

affine.op(
    "vector_load",
    "Read neighbouring elements as a vector.",
    operands=PLACE,
    attributes=ATTRIBUTES,
    results={"result": VECTOR},
    traits=[SUBSCRIPTS, Check(verify_vector_element), reads("memref indices")],
    format=f"{SUBSCRIPTED} attr-dict `:` type($memref) `,` type($result)",
)

affine.op(
    "vector_store",
    "Write a vector to neighbouring elements.",
    operands={"value": VECTOR, **PLACE},
    attributes=ATTRIBUTES,
    traits=[SUBSCRIPTS, Check(verify_vector_element), writes("memref indices")],
    format=f"$value `,` {SUBSCRIPTED} attr-dict `:` type($memref) `,` type($value)",
)

affine.op(
    "prefetch",
    "Bring an element into a cache.",
    operands=PLACE,
    attributes={**PREFETCH_HINTS, "map": MAP},
    traits=[SUBSCRIPTS, PREFETCHES],
    format=f"{SUBSCRIPTED} `,` {HINTS} attr-dict `:` type($memref)",
)
