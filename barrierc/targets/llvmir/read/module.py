"""Turns a module's symbols into ops, in upstream's order."""

from __future__ import annotations

from collections.abc import Callable

from barrierc.dialects.llvm.attributes import LINKAGES, UNNAMED_ADDRESSES, VISIBILITIES, ZERO
from barrierc.dialects.llvm.functions import FUNC
from barrierc.dialects.llvm.types import VOID, PointerType
from barrierc.hints import Any, Final
from barrierc.ir.builtin.attributes import UNIT, array_attr, string_attr, symbol_ref
from barrierc.ir.builtin.locations import UNKNOWN, Location, file_location
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.tree import Block, Operation
from barrierc.targets.llvmir.read.attachments import function_attachment
from barrierc.targets.llvmir.read.attributes import (
    GRID_CONSTANT,
    AttributeSet,
    parameter_array,
)
from barrierc.targets.llvmir.read.bodies import BodyConverter
from barrierc.targets.llvmir.read.constants import ConstantPool, attribute_of
from barrierc.targets.llvmir.read.data_layout import layout_attributes
from barrierc.targets.llvmir.read.importer import Importer, integer_in, new_block, signature_of
from barrierc.targets.llvmir.read.named_metadata import MANAGED, NamedMetadata
from barrierc.targets.llvmir.read.parse.entities import ADDRESS, Constant, Symbol
from barrierc.targets.llvmir.read.parse.types import layout_space
from barrierc.targets.llvmir.read.parse.values import is_zero

_COMDATS: Final = "__llvm_global_comdat"
_CALLBACK_LISTS: Final = {"llvm.global_ctors": "ctors", "llvm.global_dtors": "dtors"}
_TLS_MODES: Final = ("generaldynamic", "localdynamic", "initialexec", "localexec")
# Qualifiers that the dialect has no place for. Only the first two change what code does.
_REFUSED: Final = ("prefix", "prologue")
_SKIPPED: Final = ("dllimport", "dllexport", "partition", "code_model")

Values = dict[str, Any]


def convert_module(importer: Importer) -> Operation:
    return ModuleConverter(importer).convert()


def _keyword(symbol: Symbol, choices: dict[str, int]) -> str:
    return next((word for word in symbol.qualifiers if word in choices), "")


def _address_in(value: object, noun: str) -> str:
    if not isinstance(value, Constant) or value.kind != ADDRESS:
        raise Invalid(f"expected the address of a symbol as {noun}")
    return str(value.value)


class ModuleConverter:
    def __init__(self, importer: Importer) -> None:
        self.importer = importer
        self.module = importer.module
        self.start = file_location(self.module.source_name, 0, 0)
        self.body = Block()

    def convert(self) -> Operation:
        importer, module = self.importer, self.module
        named = NamedMetadata(importer)
        named.upgrade_annotations()
        values = {
            **layout_attributes(importer),
            **named.take_module_attributes(),
            "llvm.target_triple": string_attr(module.triple),
        }
        if module.assembly:
            values["llvm.module_asm"] = array_attr([string_attr(each) for each in module.assembly])
        root = importer.add_op(Block(), "builtin.module", values, self._location(0))
        root.block = None
        self.body = new_block(root.regions[0])
        self._comdats()
        self._each(("global", "constant"), self._variable)
        self._each(("alias",), self._alias)
        self._each(("ifunc",), self._indirect_function)
        named.add_ops(self.body, self.start)
        self._each(("function",), self._function)
        return root

    def _location(self, offset: int) -> Location:
        return self.importer.location(offset, self.start)

    def _each(self, kinds: tuple[str, ...], convert: Callable[[Symbol], None]) -> None:
        for symbol in self.module.symbols.values():
            if symbol.kind in kinds:
                try:
                    convert(symbol)
                except Invalid as fault:
                    raise fault.at(self._location(symbol.offset)) from None

    def _comdats(self) -> None:
        symbols = sorted(self.module.symbols.values(), key=lambda each: each.kind == "function")
        used = {_comdat_name(each): each for each in symbols if "comdat" in each.qualifiers}
        if not used:
            return
        importer = self.importer
        table = importer.add_op(self.body, "llvm.comdat", {"sym_name": _COMDATS}, self._location(0))
        block = new_block(table.regions[0])
        for name, user in used.items():
            if name not in self.module.comdats:
                raise importer.error(user.offset, f"use of undefined comdat '${name}'")
            values = {"sym_name": name, "comdat": self.module.comdats[name]}
            importer.add_op(block, "llvm.comdat_selector", values, self._location(user.offset))

    def _symbol_values(self, symbol: Symbol) -> Values:
        """What every kind of symbol has."""
        for qualifier in symbol.qualifiers:
            if qualifier in _REFUSED:
                raise Invalid(f"unhandled {qualifier} data")
            if qualifier in _SKIPPED or "sanitize" in qualifier:
                self.importer.warn(symbol.offset, f"skipping '{qualifier}', which has no attribute")
        linkage = _keyword(symbol, LINKAGES.cases) or "external"
        visibility = _keyword(symbol, VISIBILITIES.cases)
        is_local = linkage in ("private", "internal") or (visibility and linkage != "extern_weak")
        return {
            "sym_name": symbol.name,
            "linkage": linkage,
            "visibility_": visibility,
            "unnamed_addr": _keyword(symbol, UNNAMED_ADDRESSES.cases) or None,
            "dso_local": bool(is_local) or "dso_local" in symbol.qualifiers,
        }

    def _object_values(self, symbol: Symbol) -> Values:
        """What variables and functions have."""
        values = self._symbol_values(symbol)
        values["section"] = symbol.stated("section") or None
        values["alignment"] = symbol.stated("align")
        if "comdat" in symbol.qualifiers:
            values["comdat"] = symbol_ref(_COMDATS, _comdat_name(symbol))
        return values

    def _initialize(self, op: Operation, value: Constant, offset: int) -> None:
        block = new_block(op.regions[0])
        returned = ConstantPool(self.importer, block).value(value, offset)
        signature = signature_of("llvm.return", [value.type], VOID, {}, [])
        block.append(Operation(signature, [returned], op.location))

    def _variable(self, symbol: Symbol) -> None:
        if symbol.name in _CALLBACK_LISTS:
            self._callbacks(symbol, _CALLBACK_LISTS[symbol.name])
            return
        importer, value = self.importer, symbol.value
        attribute = None if value is None else attribute_of(value)
        values = {
            **self._object_values(symbol),
            "global_type": symbol.type,
            "constant": symbol.kind == "constant",
            "externally_initialized": "externally_initialized" in symbol.qualifiers,
            "tls_mode": _tls_mode(symbol),
            "addr_space": symbol.stated("addrspace") or 0,
            "value": attribute,
            "dbg_exprs": self._debug_expressions(symbol) or None,
            "target_specific_attrs": AttributeSet(importer, symbol.attributes).listed(),
            MANAGED: UNIT if MANAGED in symbol.qualifiers else None,
        }
        op = importer.add_op(self.body, "llvm.mlir.global", values, self._location(symbol.offset))
        if value is not None and attribute is None:
            self._initialize(op, value, symbol.offset)

    def _debug_expressions(self, symbol: Symbol) -> list[Any]:
        expressions = []
        for name, node in symbol.attachments:
            if name != "dbg":
                self.importer.drop_hint(symbol.offset, f"unhandled metadata on a global: !{name}")
                continue
            from barrierc.targets.llvmir.read.debug_info import debug_importer

            found = debug_importer(self.importer).of_kind(node, "DIGlobalVariableExpression")
            expressions += [] if found is None else [found]
        return expressions

    def _callbacks(self, symbol: Symbol, field: str) -> None:
        if symbol.value is None or len(symbol.value.elements) != getattr(
            symbol.type, "count", None
        ):
            raise Invalid(f"unhandled global variable: @{symbol.name}")
        values: dict[str, list[Any]] = {field: [], "priorities": [], "data": []}
        for entry in symbol.value.elements:
            if len(entry.elements) != 3 or integer_in(entry.elements[0]) is None:
                raise Invalid(f"expected a priority, a function and data in @{symbol.name}")
            priority, function, data = entry.elements
            values["priorities"].append(priority.value)
            values[field].append(_address_in(function, "the function"))
            values["data"].append(ZERO if is_zero(data) else symbol_ref(_address_in(data, "data")))
        location = self._location(symbol.offset)
        self.importer.add_op(self.body, f"llvm.mlir.global_{field}", values, location)

    def _alias(self, symbol: Symbol) -> None:
        assert symbol.value is not None
        values = self._symbol_values(symbol)
        values["alias_type"], values["tls_mode"] = symbol.type, _tls_mode(symbol)
        location = self._location(symbol.offset)
        op = self.importer.add_op(self.body, "llvm.mlir.alias", values, location)
        self._initialize(op, symbol.value, symbol.offset)

    def _indirect_function(self, symbol: Symbol) -> None:
        values = self._symbol_values(symbol)
        values["resolver"] = _address_in(symbol.value, "the resolver")
        assert symbol.value is not None and isinstance(symbol.value.type, PointerType)
        values["i_func_type"], values["resolver_type"] = symbol.type, symbol.value.type
        values["address_space"] = symbol.value.type.address_space
        self.importer.add_op(self.body, "llvm.mlir.ifunc", values, self._location(symbol.offset))

    def _function(self, symbol: Symbol) -> None:
        """An intrinsic needs no declaration: the op that calls it says all."""
        if symbol.name.startswith("llvm."):
            if symbol.blocks:
                raise Invalid("llvm intrinsics cannot be defined")
            return
        importer, values, debug = self.importer, self._function_values(symbol), UNKNOWN
        for name, node in symbol.attachments:
            if name == "dbg":
                from barrierc.targets.llvmir.read.debug_info import debug_importer

                debug = debug_importer(importer).function_location(node)
            else:
                values.update(function_attachment(importer, name, node))
        op = importer.add_op(
            self.body, "llvm.func", values, importer.location(symbol.offset, debug)
        )
        if symbol.blocks:
            BodyConverter(importer, symbol, op).convert()

    def _function_values(self, symbol: Symbol) -> Values:
        importer = self.importer
        if symbol.stated("addrspace") not in (None, layout_space(importer.reader, "P")):
            raise Invalid("unhandled function outside the program address space")
        attributes = AttributeSet(importer, symbol.attributes)
        if (alignment := attributes.keywords.pop("align", None)) is not None:
            symbol.qualifiers["align"] = alignment.arguments
        chip = attributes.strings.get("target-cpu")
        values = {**self._object_values(symbol), **attributes.take_declared(FUNC)}
        if chip is not None:  # a declaration keeps it only in `passthrough`
            attributes.strings[chip.name] = chip
        lists = [each.attributes for each in symbol.parameters]
        values["function_type"] = symbol.type
        values["CConv"] = symbol.stated("cc")
        values["garbageCollector"] = symbol.stated("gc")
        values["memory_effects"] = attributes.take_memory()
        values["passthrough"] = attributes.listed()
        values["arg_attrs"] = parameter_array(importer, lists)
        values["res_attrs"] = parameter_array(importer, [symbol.result_attributes])
        if "personality" in symbol.qualifiers:
            values["personality"] = _address_in(symbol.stated("personality"), "the personality")
        names = [each.name for listed in lists for each in listed]
        if values["CConv"] == "ptx_kernelcc" and GRID_CONSTANT in names:
            values["nvvm.kernel"] = UNIT  # which that attribute needs
        return values


def _comdat_name(symbol: Symbol) -> str:
    return str(symbol.stated("comdat") or symbol.name)


def _tls_mode(symbol: Symbol) -> str:
    if "thread_local" not in symbol.qualifiers:
        return ""
    mode = symbol.stated("thread_local") or _TLS_MODES[0]
    if mode not in _TLS_MODES:
        raise Invalid("expected localdynamic, initialexec or localexec")
    return str(mode)
