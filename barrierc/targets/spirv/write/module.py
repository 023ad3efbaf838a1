"""Writes a module: its header, symbols and entry points."""

from __future__ import annotations

from collections.abc import Collection

from barrierc.dialects.spirv import enums
from barrierc.dialects.spirv.attributes import VceTriple
from barrierc.dialects.spirv.constants import (
    SPEC_COMPOSITE,
    SPEC_CONSTANT,
    SPEC_DERIVED,
    SPEC_REPLICATE,
    constituents_of,
    is_scalar_constant,
)
from barrierc.dialects.spirv.decorations import DECORATIONS
from barrierc.dialects.spirv.instructions import instruction_of
from barrierc.dialects.spirv.memory import GLOBAL_VARIABLE, SPEC_CONSTANTS
from barrierc.dialects.spirv.structure import ENTRY_POINT, FUNC, MODE, MODE_BY_ID
from barrierc.ir.builtin.attributes import IntegerAttr
from barrierc.ir.diagnostics import Invalid, suggestion
from barrierc.ir.dialect import op_named
from barrierc.ir.symbols import SymbolTables
from barrierc.ir.terms import Attribute
from barrierc.ir.tree import Operation
from barrierc.targets.spirv import decorating
from barrierc.targets.spirv.words import GENERATOR, MAGIC, OP, WORD_MASK, emit, pack, string_words
from barrierc.targets.spirv.write.declarations import DEEPEST, DeclarationWriter
from barrierc.targets.spirv.write.functions import FunctionWriter


class ModuleWriter(DeclarationWriter):
    def __init__(self, module: Operation) -> None:
        super().__init__()
        self.module = module
        self.triple: VceTriple = module.get("vce_triple")
        self.symbols = SymbolTables().of(module)
        self.symbol_ids: dict[Operation, int] = {}
        self.depth = 0  # of the symbols that wait for one that they name
        self.extended_sets: dict[str, int] = {}
        self.entry_points: list[int] = []
        self.modes: list[int] = []
        self.functions: list[int] = []

    def write(self) -> list[int]:
        ops = self.module.regions[0].ops()
        # The functions without a body must come before the others.
        ops.sort(key=lambda op: op.definition is not FUNC or bool(op.regions[0].blocks))
        for op in ops:
            try:
                self._write(op)
            except Invalid as fault:
                raise op.locate(fault) from None
        return [
            *self._preamble(),
            *self.entry_points,
            *self.modes,
            *self.strings,
            *self.names,
            *self.annotations,
            *self.declarations,
            *self.functions,
        ]

    def _preamble(self) -> list[int]:
        triple = self.triple
        words = [MAGIC, 1 << 16 | triple.minor << 8, GENERATOR, self.bound, 0]
        for capability in triple.capabilities:
            emit(words, OP["Capability"], enums.CAPABILITY.number(capability))
        for extension in triple.extensions:
            emit(words, OP["Extension"], *string_words(extension))
        for name, id in self.extended_sets.items():
            emit(words, OP["ExtInstImport"], id, *string_words(name))
        addressing = enums.ADDRESSING_MODEL.number(self.module.get("addressing_model"))
        memory = enums.MEMORY_MODEL.number(self.module.get("memory_model"))
        emit(words, OP["MemoryModel"], addressing, memory)
        return words

    def _write(self, op: Operation) -> None:
        if op.definition is FUNC:
            self.functions += FunctionWriter(self).write(op)
        elif op.definition is ENTRY_POINT:
            model = enums.EXECUTION_MODEL.number(op.get("execution_model"))
            function, *interface = map(self.symbol_id, [op.get("fn"), *op.get("interface")])
            name = string_words(op.get("fn"))
            emit(self.entry_points, OP["EntryPoint"], model, function, *name, *interface)
        elif op.definition in (MODE, MODE_BY_ID):
            function = self.symbol_id(op.get("fn"))
            if self.symbols[op.get("fn")].definition is not FUNC:
                raise Invalid(f"names '{op.get('fn')}', which is not a function")
            mode = enums.EXECUTION_MODE.number(op.get("execution_mode"))
            values = [
                each & WORD_MASK if op.definition is MODE else self.symbol_id(each)
                for each in op.get("values")
            ]
            emit(self.modes, instruction_of(op.definition).opcode, function, mode, *values)
        elif op.definition is GLOBAL_VARIABLE or op.name in SPEC_CONSTANTS:
            self.symbol_id(op.get("sym_name"))
        elif not FunctionWriter(self).write_constant(op):
            raise Invalid("cannot be serialized outside a function")

    def symbol_id(self, name: str) -> int:
        """A variable or constant is declared when first named, so its place does not matter."""
        op = self.symbols.get(name)
        if op is None:
            raise Invalid(f"could not find <id> for symbol '{name}'", bare=True)
        if op not in self.symbol_ids:
            if op.definition is FUNC:
                self.symbol_ids[op] = self.new_id()
                return self.symbol_ids[op]
            self.depth += 1
            try:
                if self.depth > DEEPEST:
                    raise Invalid(f"leads back to itself, or through more than {DEEPEST} symbols")
                id = self.symbol_ids[op] = self._declare_symbol(op)
                self.name(id, name)
                spelled = op.definition.attributes.keys() - DECORATIONS.keys()
                self.decorate(id, op.attributes(), {*spelled, "sym_visibility"})
            except Invalid as fault:
                raise op.locate(fault) from None
            self.depth -= 1
        return self.symbol_ids[op]

    def extent_id(self, extent: int, sized_by: str) -> int:
        if not sized_by:
            return self.number_id(extent)
        op = self.symbols.get(sized_by)
        default = op.get("default_value") if op and is_scalar_constant(op) else None
        if not isinstance(default, IntegerAttr) or default.unsigned() != extent:
            raise Invalid(f"needs '{sized_by}' to be a specialization constant of {extent}")
        return self.symbol_id(sized_by)

    def _declare_symbol(self, op: Operation) -> int:
        if op.definition is SPEC_CONSTANT:
            return self.scalar(op.get("default_value"), "Spec")
        if op.definition is SPEC_DERIVED:
            opcode = instruction_of(op_named(op.get("operation"))).opcode
            words = [*map(self.symbol_id, constituents_of(op)), *(op.get("indices") or ())]
            return self.declare("SpecConstantOp", op.get("default_value").type, opcode, *words)
        if op.definition not in (GLOBAL_VARIABLE, SPEC_COMPOSITE, SPEC_REPLICATE):
            raise Invalid("cannot be serialized inside a module")
        type = op.get("type")
        if op.definition is GLOBAL_VARIABLE:
            opcode, operands = OP["Variable"], [enums.STORAGE_CLASS.number(type.storage_class)]
            if op.get("initializer") is not None:
                operands.append(self.symbol_id(op.get("initializer")))
            elif op.get("zero_initialized"):
                operands.append(self.null_id(type.pointee))
        else:
            opcode = instruction_of(op.definition).opcode
            operands = [self.symbol_id(name) for name in constituents_of(op)]
        type_id, id = self.type_id(type), self.new_id()
        emit(self.declarations, opcode, type_id, id, *operands)
        return id

    def extended_set_id(self, name: str) -> int:
        if name not in self.extended_sets:
            self.extended_sets[name] = self.new_id()
        return self.extended_sets[name]

    def decorate(
        self, id: int, attributes: dict[str, Attribute], skipped: Collection[str] = ()
    ) -> None:
        """Each attribute that is not skipped must name a decoration."""
        for name in sorted(attributes.keys() - set(skipped)):
            if name not in DECORATIONS:
                raise Invalid(
                    "non-argument attributes expected to have snake-case-ified decoration name, "
                    f"unhandled attribute with name : {name}",
                    suggestion(name, DECORATIONS),
                    bare=True,
                )
            decoration = DECORATIONS[name]
            opcode = decorating.decorating_opcode(decoration)
            number = enums.DECORATION.number(decoration)
            for operands in decorating.encode(decoration, attributes[name], self.symbol_id):
                emit(self.annotations, opcode, id, number, *operands)


def write_module(module: Operation) -> bytes:
    if module.get("vce_triple") is None:
        message = "module must have 'vce_triple' attribute to be serializeable"
        help = "state `requires #spirv.vce<...>`, or use `barrierc compile --target spirv`"
        raise module.locate(Invalid(message, help, bare=True))
    return pack(ModuleWriter(module).write())
