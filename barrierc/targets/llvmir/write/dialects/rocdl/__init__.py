"""Translates rocdl's ops, and the attributes that it puts on functions and instructions."""

from collections.abc import Callable
from math import prod

from barrierc.dialects.rocdl.intrinsics import AMDIntrinsic
from barrierc.hints import Any
from barrierc.ir.builtin.attributes import IntegerAttr, StringAttr
from barrierc.ir.builtin.types import I64
from barrierc.ir.declaration import AttrConstraint
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.terms import Attribute
from barrierc.ir.tree import Operation
from barrierc.syntax import kinds
from barrierc.targets.llvmir.attribute_names import INSTRUCTION_MARKS
from barrierc.targets.llvmir.spelling import is_portable
from barrierc.targets.llvmir.write.builder import Builder
from barrierc.targets.llvmir.write.intrinsics.calls import call_declared
from barrierc.targets.llvmir.write.module import Function
from barrierc.targets.llvmir.write.translation import Translation
from barrierc.targets.llvmir.write.values import Operand, integer

TRANSLATION = Translation(__name__)

SIZE_RANGE = "amdgpu-flat-work-group-size"
UNIFORM_SIZE = "uniform-work-group-size"
DEFAULT_SIZE_RANGE = "1,256"


@TRANSLATION.op("rocdl.*")
def checked_call(op: Operation, b: Builder) -> Operand:
    call = op.definition.find(AMDIntrinsic)
    assert call is not None
    for first, second in map(str.split, call.same_types):
        if op.type_of(first) is not op.type_of(second):
            raise Invalid(
                f"needs one type for '{first}' and '{second}', but got "
                f"'{op.type_of(first)}' and '{op.type_of(second)}'"
            )
    for field, constraint in call.constraints.items():
        if not constraint.accepts(op.type_of(field)):
            raise Invalid(
                f"needs {constraint.summary} for '{field}', but got '{op.type_of(field)}'"
            )
    if call.returns not in (None, b.result_type):
        b.uncached()  # the declared type does no harm where nothing uses the result
        if op.is_used():
            raise Invalid(f"must return '{call.returns}', but returns '{b.result_type}'")
    if call.widened and op.type_of(call.widened) is not I64:
        position = op.signature.operand_spans()[call.widened][0]
        b.operands = b.operands.copy()
        b.operands[position] = b.cast("zext", b.operands[position], I64)
    result = call_declared(
        b, call.released if call.released and is_portable() else call, type=call.returns
    )
    for mark in call.marks:
        b.attach(mark, b.module.node())
    return result


@TRANSLATION.op("rocdl.barrier")
def barrier(op: Operation, b: Builder) -> None:
    b.emit('fence syncscope("workgroup") release')
    b.intrinsic("llvm.amdgcn.s.barrier", [])
    b.emit('fence syncscope("workgroup") acquire')


def _mark_kernel(function: Function, mark: Attribute) -> None:
    function.calling_convention = "amdgpu_kernel"
    function.attributes.strings.setdefault(SIZE_RANGE, DEFAULT_SIZE_RANGE)
    function.attributes.strings.setdefault(UNIFORM_SIZE, "")


def _set_uniform(function: Function, is_uniform: bool) -> None:
    if is_uniform:
        function.attributes.set(UNIFORM_SIZE)
    else:
        function.attributes.strings.pop(UNIFORM_SIZE, None)


def _require_size(function: Function, sizes: tuple[int, ...]) -> None:
    name = "rocdl.reqd_work_group_size"
    if len(sizes) != 3:
        raise Invalid(f"{name} must contain exactly three values")
    if min(sizes) < 0:
        raise Invalid(f"{name} must not be negative")
    exact = f"{prod(sizes)},{prod(sizes)}"
    for other, prefix in (("flat_work_group_size", ""), ("max_flat_work_group_size", "1,")):
        stated = function.op.attribute(f"rocdl.{other}")
        if isinstance(stated, (StringAttr, IntegerAttr)) and f"{prefix}{stated.value}" != exact:
            raise Invalid(f"rocdl.{other} must match {name}", f"that implies the range {exact}")
    function.attributes.set(SIZE_RANGE, exact)
    function.metadata["reqd_work_group_size"] = function.module.node(*map(integer, sizes))


Setter = Callable[[Function, Any], None]


def _sets(key: str, spell: Callable[[Any], str] = str) -> Setter:
    return lambda function, value: function.attributes.set(key, spell(value))


def _scalar(*classes: type[IntegerAttr] | type[StringAttr]) -> AttrConstraint[Any]:
    kind = AttrConstraint(
        "", lambda each: isinstance(each, classes), decode=lambda each: each.value
    )
    return kind.where(lambda value: isinstance(value, str) or value.bit_length() <= 64, "")


# What each attribute of a function must be, and what it does. They apply in the order of their
# names, so the later ones override the defaults that `rocdl.kernel` sets.
FUNCTION_ATTRIBUTES: dict[str, tuple[AttrConstraint[Any], str, Setter]] = {
    "rocdl.flat_work_group_size": (kinds.STRING, "a string", _sets(SIZE_RANGE)),
    "rocdl.kernel": (kinds.ANY, "", _mark_kernel),
    "rocdl.max_flat_work_group_size": (
        _scalar(IntegerAttr),
        "an integer",
        _sets(SIZE_RANGE, "1,{}".format),
    ),
    "rocdl.reqd_work_group_size": (kinds.DENSE_I32, "a dense i32 array attribute", _require_size),
    "rocdl.uniform_work_group_size": (kinds.BOOL, "a boolean", _set_uniform),
    "rocdl.unsafe_fp_atomics": (
        kinds.BOOL,
        "a boolean",
        _sets("amdgpu-unsafe-fp-atomics", lambda flag: str(flag).lower()),
    ),
    "rocdl.waves_per_eu": (
        _scalar(IntegerAttr, StringAttr),
        "an integer or string",
        _sets("amdgpu-waves-per-eu"),
    ),
}


@TRANSLATION.on_function
def annotate_function(function: Function, name: str, attribute: Attribute) -> None:
    if name in FUNCTION_ATTRIBUTES:
        kind, noun, apply = FUNCTION_ATTRIBUTES[name]
        if not kind.accepts(attribute):
            raise Invalid(f"{name} must be {noun}")
        apply(function, kind.decode(attribute))


@TRANSLATION.on_instruction
def annotate_instruction(b: Builder, name: str, attribute: Attribute) -> None:
    if name in FUNCTION_ATTRIBUTES:
        raise Invalid(f"{name} is only supported on `llvm.func` operations")
    if name in INSTRUCTION_MARKS:
        b.attach(INSTRUCTION_MARKS[name], b.module.node())
