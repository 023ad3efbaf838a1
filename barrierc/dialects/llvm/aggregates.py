"""Taking structs, arrays and vectors apart, and putting them together."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

from barrierc.dialects.llvm import llvm
from barrierc.dialects.llvm.types import (
    AGGREGATE,
    LLVM_TYPE,
    LLVM_VECTOR,
    PRIMITIVE,
    ArrayType,
    StructType,
    is_compatible,
)
from barrierc.hints import Any
from barrierc.ir.builtin.attributes import DenseArrayAttr
from barrierc.ir.builtin.shaped import VectorType, vector
from barrierc.ir.constraints import SIGNLESS_INTEGER
from barrierc.ir.declaration import PURE, OpDef, Trait
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.signature import Signature
from barrierc.ir.terms import Attribute, Type
from barrierc.ir.traits import DerivedType, SameType
from barrierc.ir.tree import Operation
from barrierc.syntax import kinds
from barrierc.syntax.lalr.grammar import Grammar
from barrierc.syntax.printer import Printer
from barrierc.syntax.reader import Reader

GRAMMAR = Grammar("llvm_aggregates")


class TypeFromPosition(Trait):
    """Formats and builders take `target` to be `derive(type of source, numbers in attribute)`."""

    def __init__(
        self, target: str, source: str, attribute: str, derive: Callable[[Any, Any], Type]
    ) -> None:
        self.target = target
        self.source = source
        self.attribute = attribute
        self.derive = derive

    def infer(
        self, op: OpDef, types: dict[str, list[Type]], properties: Mapping[str, Attribute]
    ) -> None:
        numbers = properties.get(self.attribute)
        if self.target not in types and self.source in types:
            assert isinstance(numbers, DenseArrayAttr)
            types[self.target] = [self.derive(types[self.source][0], numbers.values)]


def element_at(container: Type, position: Sequence[int]) -> Type:
    """The type of a nested element."""
    if not is_compatible(container):
        raise Invalid(f"expected LLVM IR Dialect type, got '{container}'")
    for index in position:
        if isinstance(container, ArrayType) and 0 <= index < container.count:
            container = container.element
        elif isinstance(container, StructType) and 0 <= index < len(container.elements):
            container = container.elements[index]
        elif AGGREGATE.accepts(container):
            raise Invalid(f"position out of bounds: {index}")
        else:
            raise Invalid(f"expected LLVM IR structure/array type, got: '{container}'")
    return container


def _shuffled(source: Type, mask: Sequence[int]) -> Type:
    if not (isinstance(source, VectorType) and LLVM_VECTOR.accepts(source)):
        raise Invalid("expected an LLVM compatible vector type")
    return vector(len(mask), source.element, source.scalable)


@GRAMMAR.action
def element_type(reader: Reader, offset: int) -> None:
    position = reader.draft.attributes["position"]
    assert isinstance(position, DenseArrayAttr)
    element_at(reader.draft.types["container"][0], position.values)


@GRAMMAR.printer("element_type")
def print_element_type(p: Printer, op: Operation, position: Sequence[int]) -> str:
    return ""


_ELEMENT = """$container `` $position attr-dict `:` type($container)
    custom<element_type>(ref($position))"""

EXTRACT_VALUE = llvm.op(
    "extractvalue",
    "Read an element of a struct or array.",
    operands={"container": AGGREGATE},
    attributes={"position": kinds.DENSE_I64},
    results={"res": LLVM_TYPE},
    traits=[TypeFromPosition("res", "container", "position", element_at)],
    effects=PURE,
    format=_ELEMENT,
)

INSERT_VALUE = llvm.op(
    "insertvalue",
    "Replace an element of a struct or array.",
    operands={"container": AGGREGATE, "value": PRIMITIVE},
    attributes={"position": kinds.DENSE_I64},
    results={"res": AGGREGATE},
    traits=[
        SameType("container", "res"),
        TypeFromPosition("value", "container", "position", element_at),
    ],
    effects=PURE,
    format=f"$value `,` {_ELEMENT}",
)

_LANE = "$vector `[` $position `:` type($position) `]` attr-dict `:` type($vector)"


def _lane_type(name: str, noun: str) -> Trait:
    summary = f"{noun} type matches vector element type"
    return DerivedType(name, "vector", lambda type: type.element, summary)


llvm.op(
    "extractelement",
    "Read a lane of a vector.",
    operands={"vector": LLVM_VECTOR, "position": SIGNLESS_INTEGER},
    results={"res": LLVM_TYPE},
    traits=[_lane_type("res", "result")],
    effects=PURE,
    format=_LANE,
)

llvm.op(
    "insertelement",
    "Replace a lane of a vector.",
    operands={"vector": LLVM_VECTOR, "value": PRIMITIVE, "position": SIGNLESS_INTEGER},
    results={"res": LLVM_VECTOR},
    traits=[_lane_type("value", "argument"), SameType("res", "vector")],
    effects=PURE,
    format=f"$value `,` {_LANE}",
)

SHUFFLE = llvm.op(
    "shufflevector",
    "Pick lanes from two vectors.",
    operands={"v1": LLVM_VECTOR, "v2": LLVM_VECTOR},
    attributes={"mask": kinds.DENSE_I32},
    results={"res": LLVM_VECTOR},
    traits=[SameType("v1", "v2"), TypeFromPosition("res", "v1", "mask", _shuffled)],
    effects=PURE,
    format="$v1 `,` $v2 $mask attr-dict `:` type($v1) ` `",
)


@EXTRACT_VALUE.verifier
def verify_extract(op: Signature) -> None:
    container, result = op.type_of("container"), op.type_of("res")
    element = element_at(container, op.get("position"))
    if result is not element:
        raise Invalid(
            f"Type mismatch: extracting from '{container}' should produce '{element}' but this op "
            f"returns '{result}'"
        )


@INSERT_VALUE.verifier
def verify_insert(op: Signature) -> None:
    container, value = op.operand_types
    if value is not element_at(container, op.get("position")):
        raise Invalid(f"Type mismatch: cannot insert '{value}' into '{container}'")


@SHUFFLE.verifier
def verify_shuffle(op: Signature) -> None:
    if op.type_of("v1").is_scalable() and any(op.get("mask")):
        raise Invalid("expected a splat operation for scalable vectors")
    expected = _shuffled(op.type_of("v1"), op.get("mask"))
    if op.type_of("res") is not expected:
        raise Invalid(f"expected result type '{expected}', but got '{op.type_of('res')}'")
