"""Turns calls of intrinsics into ops, by reading the `Intrinsic` traits backwards.

Like upstream, it does so for `llvm.intr.*` and for NVIDIA's special registers. Any other call
becomes `llvm.call_intrinsic`.
"""

from __future__ import annotations

from importlib import import_module

from barrierc.dialects.common.intrinsics import Intrinsic
from barrierc.dialects.llvm import llvm
from barrierc.hints import Any, Final
from barrierc.ir.declaration import OpDef
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.dialect import op_named
from barrierc.ir.verifier import verify_signature
from barrierc.targets.llvmir.read.attributes import parameter_array, parameter_entries
from barrierc.targets.llvmir.read.constants import (
    attribute_of,
    instruction_signature,
    metadata_value,
)
from barrierc.targets.llvmir.read.importer import Importer, integer_in
from barrierc.targets.llvmir.read.metadata import alias_scopes, generic_metadata
from barrierc.targets.llvmir.read.parse.entities import (
    NUMBER,
    Argument,
    CallSite,
    Constant,
    Instruction,
    MetadataOperand,
    Node,
    Operand,
    Property,
)

# The modules that declare the ops of intrinsics, by how those intrinsics' names start.
_HOMES: Final = {
    "llvm.nvvm.read.ptx.sreg.": "nvvm.registers",
    "llvm.nvvm.rcp.approx.ftz.f": "nvvm.arithmetic",
    "llvm.nvvm.": "",
    "llvm.amdgcn.": "",
    "llvm.": "llvm.intrinsics",
}
# How the name of a type starts: these before a digit, and those as they stand.
_SIZED_TYPES: Final = ("nxv", "v", "a", "b", "i", "f", "p", "bf", "ppcf")
_OTHER_TYPES: Final = ("s_", "sl_", "x86amx")
_TARGET_TYPES: Final = ("tspirv", "tdx", "tamdgcn", "taarch64", "triscv")
_BUNDLES: Final = "op_bundle_operands"
_SCOPE_DECLARATION: Final = "llvm.experimental.noalias.scope.decl"
_CONSTRAINED_FMA: Final = "llvm.experimental.constrained.fma."

_OPS: Final[dict[str, dict[str, OpDef]]] = {}  # by home, and by intrinsic


def _ops_of(home: str) -> dict[str, OpDef]:
    if home not in _OPS:
        dialect = home.partition(".")[0]
        declared = getattr(import_module(f"barrierc.dialects.{home}"), dialect).ops
        ops = _OPS[home] = {}
        for name, definition in declared.items():
            if (trait := definition.find(Intrinsic)) is not None:
                ops[trait.name] = definition
            elif name.startswith("llvm.intr."):
                ops["llvm." + name[len("llvm.intr.") :]] = definition
    return _OPS[home]


def _starts_with_type(suffix: str) -> bool:
    if suffix.startswith(_OTHER_TYPES) or suffix.partition(".")[0] in _TARGET_TYPES:
        return True
    return any(
        suffix.startswith(each) and suffix[len(each) :][:1].isdigit() for each in _SIZED_TYPES
    )


def _op_for(name: str) -> OpDef | None:
    """The op of the longest part of the name that only types follow."""
    home = next(home for start, home in _HOMES.items() if name.startswith(start))
    ops = _ops_of(home) if home else {}
    stem = name
    while ops and stem and stem not in ops:
        stem = stem.rpartition(".")[0]
    if stem not in ops or (stem != name and not _starts_with_type(name[len(stem) + 1 :])):
        return None
    return ops[stem]


def resolve_intrinsic(importer: Importer, call: Instruction, site: CallSite, name: str) -> None:
    arguments = _upgraded(name, site.arguments)
    if not importer.options.prefers_named_intrinsics:
        if name.startswith(_CONSTRAINED_FMA) and _take_environment(call, arguments):
            fused = op_named("llvm.intr.experimental.constrained.fma")
            _describe(importer, call, site, fused, arguments[:3])
            return
        for prefix, help in llvm.absent_ops.items():
            if ("llvm.intr" + name[len("llvm") :]).startswith(prefix):
                raise Invalid(f"unhandled intrinsic: {name}", help)
        if (definition := _op_for(name)) is not None:
            passed = _fill_fields(importer, call, definition, arguments, name)
            _describe(importer, call, site, definition, passed)
            if _is_valid(call):
                return
    call.values = {"intrin": name}
    call.operands = [_as_value(importer, each.operand) for each in arguments]
    _describe(importer, call, site, op_named("llvm.call_intrinsic"), arguments)


def _take_environment(call: Instruction, arguments: list[Argument]) -> bool:
    """Three operands come before the modes, as in `metadata !"round.dynamic"`."""
    from barrierc.dialects.llvm.constrained import EXCEPTIONS, ROUNDING

    notes = [each.operand for each in arguments[3:]]
    words = [each.metadata for each in notes if isinstance(each, MetadataOperand)]
    for mode in ROUNDING.cases:
        for behaviour in EXCEPTIONS.cases:
            if len(notes) == 2 and words == [f"round.{mode}", f"fpexcept.{behaviour}"]:
                call.values = {"roundingmode": mode, "fpExceptionBehavior": behaviour}
                call.operands = [each.operand for each in arguments[:3]]
                return True
    return False


def _is_valid(call: Instruction) -> bool:
    """Some ops take fewer types than their intrinsics do."""
    call.group_sizes = [len(call.operands), 0]
    try:
        verify_signature(instruction_signature(call))
    except Invalid:
        return False
    return True


def _describe(
    importer: Importer,
    call: Instruction,
    site: CallSite,
    definition: OpDef,
    arguments: list[Argument],
) -> None:
    """Give the op what it can hold of the call's flags and attributes."""
    call.name = definition.name
    declared, values = definition.attributes, call.values
    if "fastmathFlags" in declared:
        values["fastmathFlags"] = site.fastmath
    if "arg_attrs" in declared:
        values["arg_attrs"] = parameter_array(importer, [each.attributes for each in arguments])
        values["res_attrs"] = parameter_array(importer, [site.result_attributes])
    if "range" in declared:
        values["range"] = parameter_entries(importer, site.result_attributes).get("llvm.range")
    if "alignment" in declared:
        stated = [each for argument in arguments for each in argument.attributes]
        values["alignment"] = next((each.arguments[0] for each in stated if _is_align(each)), 1)


def _is_align(stated: Property) -> bool:
    return stated.name == "align" and not stated.is_string


def _upgraded(name: str, arguments: list[Argument]) -> list[Argument]:
    """Before release 22, a lifetime marker had a size, and a masked access its alignment."""
    if name.startswith("llvm.lifetime.") and len(arguments) == 2:
        return arguments[1:]
    if name.startswith("llvm.masked.") and len(arguments) == 4:
        at = 1 if name.startswith(("llvm.masked.load", "llvm.masked.gather")) else 2
        if (alignment := integer_in(arguments[at].operand)) is not None:
            address = Argument(arguments[at - 1].operand, [Property("align", [alignment or 1], 0)])
            return [*arguments[: at - 1], address, *arguments[at + 1 :]]
    return arguments


def _as_value(importer: Importer, operand: Operand) -> Operand:
    if not isinstance(operand, MetadataOperand):
        return operand
    attribute = generic_metadata(importer, operand.metadata)
    if attribute is None:
        raise Invalid("unhandled metadata argument", "it must be strings and integers in tuples")
    return metadata_value(attribute)


def _argument_fields(definition: OpDef, count: int) -> list[str]:
    """The operand or attribute that each argument is."""
    trait = definition.find(Intrinsic)
    if trait is not None and isinstance(trait.arguments, str):
        return trait.arguments.split()
    operands = [name for name in definition.operands if name != _BUNDLES]
    if definition.variable_operands == len(operands) == 1:
        return operands * count
    return operands + [name for name in definition.required if name != "alignment"]


def _fill_fields(
    importer: Importer, call: Instruction, definition: OpDef, arguments: list[Argument], name: str
) -> list[Argument]:
    """Set the operands and the immediates, and give the arguments that are operands."""
    fields = _argument_fields(definition, len(arguments))
    if len(fields) != len(arguments):
        raise Invalid(f"the intrinsic {name} takes {len(fields)} arguments")
    passed: list[Argument] = []
    for field, argument in zip(fields, arguments):
        if field in definition.operands:
            passed.append(argument)
        else:
            call.values[field] = _immediate(importer, argument.operand, name)
    call.operands = [each.operand for each in passed]
    return passed


def _immediate(importer: Importer, operand: Operand, name: str) -> Any:
    if name == _SCOPE_DECLARATION and isinstance(operand, MetadataOperand):
        if isinstance(operand.metadata, Node) and len(operand.metadata.operands) == 1:
            return alias_scopes(importer, operand.metadata)[0]
    elif isinstance(operand, Constant) and operand.kind == NUMBER:
        return attribute_of(operand)
    raise Invalid(f"an immediate operand of {name} is not a fitting constant")
