"""Attributes that describe a module's target, its interface and its linkage."""

from __future__ import annotations

from barrierc.dialects.spirv import enums, spirv
from barrierc.dialects.spirv.enums import Keyword
from barrierc.hints import Any
from barrierc.ir.builtin.attributes import array_attr, integer_attr
from barrierc.ir.builtin.spelling import TermPrinter
from barrierc.ir.builtin.types import I32, bit_width
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.terms import Attribute, Type
from barrierc.syntax import kinds
from barrierc.syntax.core import ATTRIBUTE, TYPE
from barrierc.syntax.lalr.grammar import Grammar
from barrierc.syntax.notations import BOOLEAN, INT32, STRING, UINT32, ListOf
from barrierc.syntax.parametric import DialectAttribute, declare, parameter
from barrierc.syntax.reader import Reader

GRAMMAR = Grammar(
    "spirv_attributes",
    notations={
        "VERSION": Keyword(enums.VERSION, "unknown version: {}"),
        "CAPABILITY": Keyword(enums.CAPABILITY, "unknown capability: {}"),
        "EXTENSION": Keyword(enums.EXTENSION, "unknown extension: {}"),
        "CLIENT_API": Keyword(enums.CLIENT_API, "unknown client API: {}"),
        "VENDOR": Keyword(enums.VENDOR, "unknown vendor: {}"),
        "DEVICE_TYPE": Keyword(enums.DEVICE_TYPE, "unknown device type: {}"),
        "STORAGE_CLASS": Keyword(enums.STORAGE_CLASS, "unknown storage class: {}"),
    },
    wrong={
        "interface_variable UINT32": "missing descriptor set",
        "interface_variable binding": "missing binding",
        "capabilities CAPABILITY": "expected valid keyword",
        "extensions EXTENSION": "expected valid keyword",
    },
)
STRUCT = "`<` struct(params) `>`"
UNKNOWN = "Unknown"


@declare(spirv, "vce", rule="triple")
class VceTriple(DialectAttribute):
    """A version, capabilities and extensions. `minor` is 3 for version 1.3."""

    minor: int = parameter(UINT32)
    capabilities: tuple[str, ...] = parameter(ListOf(enums.CAPABILITY))
    extensions: tuple[str, ...] = parameter(ListOf(enums.EXTENSION))


@GRAMMAR.action
def triple(
    reader: Reader, version: str, capabilities: list[str], extensions: list[str]
) -> VceTriple:
    return VceTriple.of(enums.VERSION.number(version), capabilities, extensions)


@GRAMMAR.printer("triple")
def print_triple(printer: TermPrinter, term: VceTriple) -> str:
    return f"<v1.{term.minor}, [{', '.join(term.capabilities)}], [{', '.join(term.extensions)}]>"


@declare(spirv, "resource_limits", STRUCT)
class ResourceLimits(DialectAttribute):
    max_compute_shared_memory_size: int = parameter(INT32, 16384)
    max_compute_workgroup_invocations: int = parameter(INT32, 128)
    max_compute_workgroup_size: Attribute = parameter(
        kinds.ARRAY, array_attr([integer_attr(size, I32) for size in (128, 128, 64)])
    )
    subgroup_size: int = parameter(INT32, 32)
    min_subgroup_size: int | None = parameter(INT32, None)
    max_subgroup_size: int | None = parameter(INT32, None)
    cooperative_matrix_properties_khr: Attribute | None = parameter(kinds.ARRAY, None)
    cooperative_matrix_properties_nv: Attribute | None = parameter(kinds.ARRAY, None)


class MatrixProperties(DialectAttribute):
    """A product of cooperative matrices that a device supports."""

    m_size: int = parameter(UINT32)
    n_size: int = parameter(UINT32)
    k_size: int = parameter(UINT32)
    a_type: Type = parameter(TYPE)
    b_type: Type = parameter(TYPE)
    c_type: Type = parameter(TYPE)
    result_type: Type = parameter(TYPE)


@declare(spirv, "coop_matrix_props_khr", STRUCT)
class KhronosMatrixProperties(MatrixProperties):
    acc_sat: bool = parameter(BOOLEAN)
    scope: Attribute = parameter(enums.SCOPE.kind)


@declare(spirv, "coop_matrix_props_nv", STRUCT)
class NvidiaMatrixProperties(MatrixProperties):
    scope: Attribute = parameter(enums.SCOPE.kind)


@declare(spirv, "target_env", rule="target_env")
class TargetEnvironment(DialectAttribute):
    """All that a module may use."""

    triple: VceTriple = parameter(ATTRIBUTE)
    limits: ResourceLimits = parameter(ATTRIBUTE)
    api: str = parameter(enums.CLIENT_API, UNKNOWN)
    vendor: str = parameter(enums.VENDOR, UNKNOWN)
    device_type: str = parameter(enums.DEVICE_TYPE, UNKNOWN)
    device_id: int | None = parameter(UINT32, None)

    def verify(self) -> None:
        if not (isinstance(self.triple, VceTriple) and isinstance(self.limits, ResourceLimits)):
            raise Invalid("invalid kind of attribute specified")


@GRAMMAR.action
def target_env(
    reader: Reader, allowed: Attribute, api: str | None, device: list[Any] | None, limits: Attribute
) -> TargetEnvironment:
    vendor, type, number = device or (UNKNOWN, None, None)
    return TargetEnvironment.of(allowed, limits, api or UNKNOWN, vendor, type or UNKNOWN, number)


@GRAMMAR.printer("target_env")
def print_target_env(printer: TermPrinter, term: TargetEnvironment) -> str:
    parts = [printer.text(term.triple)]
    if term.api != UNKNOWN:
        parts.append(f"api={term.api}")
    if term.vendor != UNKNOWN:
        parts.append(term.vendor)
        if term.device_type != UNKNOWN:
            parts[-1] += f":{term.device_type}"
            parts[-1] += "" if term.device_id is None else f":{term.device_id}"
    return f"<{', '.join(parts)}, {printer.text(term.limits)}>"


@declare(spirv, "entry_point_abi", STRUCT)
class EntryPointInterface(DialectAttribute):
    workgroup_size: Attribute | None = parameter(kinds.DENSE_I32, None)
    subgroup_size: int | None = parameter(INT32, None)
    target_width: int | None = parameter(INT32, None)


@declare(spirv, "interface_var_abi", rule="interface_variable")
class InterfaceVariable(DialectAttribute):
    """Where an entry point's argument is bound."""

    descriptor_set: int = parameter(UINT32)
    binding: int = parameter(UINT32)
    storage_class: str | None = parameter(enums.STORAGE_CLASS, None)

    def check_argument(self, type: Type) -> None:
        if self.storage_class is not None and not bit_width(type):
            raise Invalid(
                "'spirv.interface_var_abi' attribute cannot specify storage class when attaching "
                "to a non-scalar value",
                bare=True,
            )


@GRAMMAR.action
def interface_variable(reader: Reader, *parameters: Any) -> InterfaceVariable:
    return InterfaceVariable.of(*parameters)


@GRAMMAR.printer("interface_variable")
def print_interface_variable(printer: TermPrinter, term: InterfaceVariable) -> str:
    storage = f", {term.storage_class}" if term.storage_class else ""
    return f"<({term.descriptor_set}, {term.binding}){storage}>"


@declare(spirv, "linkage_attributes", STRUCT)
class Linkage(DialectAttribute):
    linkage_name: str = parameter(STRING)
    linkage_type: Attribute = parameter(enums.LINKAGE_TYPE.kind)

    @property
    def type(self) -> str:
        return str(enums.LINKAGE_TYPE.kind.decode(self.linkage_type))


@declare(spirv, "cache_control_load_intel", STRUCT)
class LoadCacheControl(DialectAttribute):
    cache_level: int = parameter(UINT32)
    control: str = parameter(enums.LOAD_CACHE_CONTROL, key="load_cache_control")


@declare(spirv, "cache_control_store_intel", STRUCT)
class StoreCacheControl(DialectAttribute):
    cache_level: int = parameter(UINT32)
    control: str = parameter(enums.STORE_CACHE_CONTROL, key="store_cache_control")
