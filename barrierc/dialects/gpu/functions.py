"""Modules of device code, and the functions in them."""

from __future__ import annotations

from barrierc.dialects.common.availability import ChipTarget
from barrierc.dialects.common.functions import (
    FUNCTION_ATTRIBUTES,
    Function,
    Prototype,
    signature_text,
)
from barrierc.dialects.gpu import KERNEL, KNOWN_SIZES, gpu
from barrierc.dialects.gpu.attributes import ADDRESS_SPACE
from barrierc.dialects.gpu.syntax import GRAMMAR, Attributions, Entries, buffers_text
from barrierc.ir.builtin.attributes import UNIT, ArrayAttr, string_attr
from barrierc.ir.builtin.shaped import MemRefType
from barrierc.ir.builtin.spelling import symbol_text
from barrierc.ir.builtin.types import function_type
from barrierc.ir.constraints import ANY_TYPE, variadic
from barrierc.ir.declaration import (
    ANY_REGION,
    GRAPH_REGIONS,
    ISOLATED,
    NO_TERMINATOR,
    ONE_BLOCK,
    PURE,
    SYMBOL_TABLE,
    TERMINATOR,
    AttrConstraint,
)
from barrierc.ir.diagnostics import Invalid, note
from barrierc.ir.interfaces import RETURNS
from barrierc.ir.symbols import NAME, SYMBOL, symbol_name
from barrierc.ir.terms import Attribute
from barrierc.ir.traits import NO_REGION_ARGUMENTS, HasParent, SingleBlock
from barrierc.ir.tree import BlockArgument, Operation
from barrierc.syntax import kinds
from barrierc.syntax.core import ATTRIBUTE
from barrierc.syntax.parametric import DialectAttribute, declare, parameter
from barrierc.syntax.printer import Printer
from barrierc.syntax.reader import Reader

BUFFER_ATTRIBUTES = {"workgroup": "workgroup_attrib_attrs", "private": "private_attrib_attrs"}
BUFFER_COUNT = {"workgroup_attributions": kinds.non_negative(kinds.I64).optional()}


def is_target(attribute: Attribute) -> bool:
    return isinstance(attribute, ChipTarget) or str(attribute).startswith("#spirv.target_env")


@declare(gpu, "select_object", "(`<` $target^ `>`)?")
class SelectObject(DialectAttribute):
    """Picks the object of a gpu.binary to embed: by position, by target, or else the first."""

    target: Attribute | None = parameter(ATTRIBUTE, default=None)

    def verify(self) -> None:
        position = getattr(self.target, "value", None)
        if isinstance(position, int):
            if position < 0:
                raise Invalid("the object index must be positive", bare=True)
        elif self.target is not None and not is_target(self.target):
            raise Invalid("the target attribute must be a GPU Target attribute", bare=True)


HANDLER: AttrConstraint[Attribute] = AttrConstraint(
    "any attribute with the `OffloadingTranslationAttrTrait` trait.",
    lambda attribute: isinstance(attribute, SelectObject),
).optional()
TARGETS: AttrConstraint[tuple[Attribute, ...]] = kinds.array_kind(
    AttrConstraint("", is_target), "array of GPU target attributes"
).where(bool, "with at least 1 elements")
KNOWN_SIZE = kinds.DENSE_I32.where(
    lambda sizes: len(sizes) == 3 and min(sizes) >= 1,
    "with 3 elements (if present) and all elements >= 1",
).optional()

MODULE = gpu.op(
    "module",
    "Hold the code and globals that are compiled together for a GPU.",
    attributes={
        "sym_name": kinds.SYMBOL_NAME,
        "targets": TARGETS.optional(),
        "offloadingHandler": HANDLER,
    },
    regions={"bodyRegion": ONE_BLOCK},
    traits=[
        ISOLATED,
        GRAPH_REGIONS,
        NO_TERMINATOR,
        NO_REGION_ARGUMENTS,
        SYMBOL_TABLE,
        SYMBOL,
        SingleBlock(),
    ],
    format="$sym_name (`<` $offloadingHandler^ `>`)? ($targets^)? attr-dict-with-keyword "
    "$bodyRegion",
)

FUNC = gpu.op(
    "func",
    "Define a kernel, or a function that kernels call.",
    attributes={
        "function_type": kinds.FUNCTION_TYPE,
        "arg_attrs": FUNCTION_ATTRIBUTES["arg_attrs"],
        "res_attrs": FUNCTION_ATTRIBUTES["res_attrs"],
        **dict.fromkeys(BUFFER_ATTRIBUTES.values(), kinds.DICTIONARY_ARRAY.optional()),
        **dict.fromkeys(KNOWN_SIZES, KNOWN_SIZE),
        **BUFFER_COUNT,
        "kernel": kinds.UNIT,
    },
    regions={"body": ANY_REGION},
    traits=[ISOLATED, HasParent("gpu.module"), SYMBOL, Function(extra_arguments=True)],
    rule="function",
)

RETURN = gpu.op(
    "return",
    "Leave the function with these results.",
    operands={"operands": variadic(ANY_TYPE)},
    traits=[TERMINATOR, HasParent("gpu.func"), RETURNS],
    effects=PURE,
    format="attr-dict ($operands^ `:` type($operands))?",
)


def is_kernel(function: Operation) -> bool:
    """Whether a function of any dialect is marked as one that the host may launch."""
    return function.attribute(KERNEL) is UNIT or (
        function.definition is FUNC and function.get("kernel")
    )


def buffers_after(op: Operation, skipped: int) -> dict[str, list[BlockArgument]]:
    """The body's trailing arguments, which stand for memory that the op reserves, by space."""
    arguments = op.regions[0].entry.arguments[skipped:]
    shared = op.get("workgroup_attributions") or 0
    return {"workgroup": arguments[:shared], "private": arguments[shared:]}


def buffers_of(function: Operation) -> dict[str, list[BlockArgument]]:
    return buffers_after(function, len(function.get("function_type").inputs))


def check_buffers(buffers: dict[str, list[BlockArgument]]) -> None:
    for space, arguments in buffers.items():
        for argument in arguments:
            if not isinstance(argument.type, MemRefType) or not argument.type.ranked:
                raise Invalid("expected memref type in attribution")
            stated = argument.type.space
            if stated and ADDRESS_SPACE.accepts(stated) and ADDRESS_SPACE.decode(stated) != space:
                raise Invalid(f"expected memory space {space} in attribution")


@MODULE.region_verifier
def verify_chips(op: Operation) -> None:
    targets = op.attribute("targets")
    for target in targets.elements if isinstance(targets, ArrayAttr) else ():
        if isinstance(target, ChipTarget):
            target.check_module(op)


@GRAMMAR.action
def function_head(
    reader: Reader,
    name: str,
    prototype: Prototype,
    buffers: Attributions,
    kernel: str | None,
    entries: Entries,
) -> None:
    if prototype.variadic or any(each.use is None for each in prototype.arguments):
        raise Invalid("gpu.func requires named arguments")
    draft = reader.draft
    draft.update({NAME: string_attr(name)})
    draft.set("function_type", function_type(prototype.input_types, prototype.result_types))
    draft.set("kernel", kernel is not None)
    prototype.apply(reader)
    for attribute, group in zip(BUFFER_ATTRIBUTES.values(), buffers, strict=True):
        draft.arguments.extend(group)
        if any(each.attributes for each in group):
            draft.set(attribute, [each.attributes or {} for each in group])
    draft.update(entries)


@GRAMMAR.printer("function")
def print_function(p: Printer, op: Operation) -> str:
    type = op.get("function_type")
    text = (
        f" {symbol_text(symbol_name(op) or '')}{signature_text(p, op, type.inputs, type.results)}"
    )
    for space, buffers in buffers_of(op).items():
        text += buffers_text(p, space, buffers, op.get(BUFFER_ATTRIBUTES[space]) or ())
    spelled = [NAME, KERNEL, *[name for name in FUNC.attributes if name not in KNOWN_SIZES]]
    return (
        text
        + (" kernel" if is_kernel(op) else "")
        + p.dictionary(op, spelled, keyword=True)
        + " "
        + p.region(op.regions[0], arguments=False)
    )


@FUNC.op_verifier
def verify_function(op: Operation) -> None:
    type = op.get("function_type")
    if is_kernel(op) and type.results:
        raise Invalid("expected void return type for kernel function")
    if not op.regions[0].blocks:
        raise Invalid("expected body with at least one block")
    actual = op.regions[0].entry.argument_types()
    fewest = len(type.inputs) + (op.get("workgroup_attributions") or 0)
    if len(actual) < fewest:
        raise Invalid(f"expected at least {fewest} arguments to body region")
    for index, (declared, found) in enumerate(zip(type.inputs, actual, strict=False)):
        if found is not declared:
            raise Invalid(
                f"expected body region argument #{index} to be of type '{declared}', got '{found}'"
            )
    check_buffers(buffers_of(op))


@RETURN.op_verifier
def verify_return(op: Operation) -> None:
    function = op.parent()
    assert function is not None
    results = function.get("function_type").results
    if len(op.operands) != len(results):
        raise Invalid(
            f"expected {len(results)} result operands",
            notes=[note(function.location, "return type declared here")],
        )
    for index, (operand, type) in enumerate(zip(op.operands, results, strict=True)):
        if operand.type is not type:
            raise Invalid(f"unexpected type `'{operand.type}'' for operand #{index}")
