"""Reads a module: its header, symbols and entry points."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from barrierc.dialects.spirv import composites, constants, enums, memory, structure
from barrierc.dialects.spirv.attributes import VceTriple
from barrierc.dialects.spirv.instructions import IN_SPEC_CONSTANT
from barrierc.dialects.spirv.tables import VERSIONS
from barrierc.dialects.spirv.types import MatrixType, PointerType, is_scalar, part_count, part_type
from barrierc.hints import Any, Final, Literal
from barrierc.ir.builder import Builder
from barrierc.ir.builtin.attributes import ArrayAttr, IntegerAttr, string_attr, symbol_ref
from barrierc.ir.builtin.elements import DenseElements, dense_elements
from barrierc.ir.builtin.locations import file_location
from barrierc.ir.builtin.shaped import VectorType
from barrierc.ir.declaration import OpDef
from barrierc.ir.diagnostics import DiagnosticError, Invalid
from barrierc.ir.terms import Attribute, Type
from barrierc.ir.tree import Block, Operation, Region
from barrierc.ir.verifier import verify
from barrierc.targets.spirv.read.budget import OP_SIZE
from barrierc.targets.spirv.read.declarations import TYPE_READERS, DeclarationReader, Global
from barrierc.targets.spirv.read.defaults import composite_of, default_of
from barrierc.targets.spirv.read.forms import CORE, all_forms
from barrierc.targets.spirv.read.functions import IGNORED, NOT_MODELLED, FunctionReader
from barrierc.targets.spirv.read.source_lines import DEBUG_SET, SourceLines
from barrierc.targets.spirv.words import HEADER_WORDS, MAGIC, OP, Cursor, word_array

# What an id is called if the binary gives it no name, by the instruction that defines it.
_UNNAMED: Final = {OP["Function"]: "spirv_fn", OP["Variable"]: "spirv_var"}
_WORKGROUP_SIZE = string_attr("WorkgroupSize")
_STAGES_WITH_WORKGROUPS = ("GLCompute", "Kernel", "TaskNV", "MeshNV", "TaskEXT", "MeshEXT")
_ONLY_FOR_DEBUG_INFORMATION = "SPV_KHR_relaxed_extended_instruction"
_ORDERS: tuple[Literal["little", "big"], ...] = ("little", "big")


class ModuleReader(DeclarationReader):
    def __init__(self, name: str, instructions: list[Cursor]) -> None:
        super().__init__(instructions)
        self.remaining: Iterator[Cursor] = iter(instructions)
        self.forms = all_forms()[CORE]
        self.lines = SourceLines(self)
        self.b = Builder(file_location(name, 0, 0))
        self.body = Block()
        self.b.place_at_end(self.body)
        self.capabilities: list[str] = []
        self.extensions: list[str] = []
        self.models: tuple[str, str] | None = None
        self.extended_sets: dict[int, str] = {}
        self.symbols: dict[int, str] = {}
        self.first_mentions: dict[int, Cursor] = {}  # of the ids that must be symbols
        self.functions: set[int] = set()
        self.symbol_names: set[str] = set()
        self.prefixes = {
            each.words[each.at + 1]: _UNNAMED[each.opcode]
            for each in instructions
            if each.opcode in _UNNAMED and each.end - each.at > 1
        }
        self.last: list[Callable[[], None]] = []  # what must wait for the functions
        self.workgroup_size: tuple[int, ...] | None = None
        self.unsized: dict[int, Cursor] = {}  # entry points that no mode has given a size yet

    def read(self, minor: int) -> Operation:
        start = self.b.location
        for cursor in self.remaining:
            if cursor.opcode not in IGNORED:
                with cursor.blamed():
                    self.b.location = cursor
                    _READERS.get(cursor.opcode, ModuleReader._unknown)(self, cursor)
                    cursor.finish()
        for step in self.last:
            step()
        self._add_missing_sizes()
        for id, cursor in self.first_mentions.items():
            if id not in self.globals and id not in self.functions:
                raise cursor.error(Invalid(f"uses %{id}, which is no function, global or constant"))
        self.check_all_decorated()
        if self.models is None or self.promised_structs:
            missing = "OpTypeStruct for a forward pointer" if self.models else "OpMemoryModel"
            raise Invalid(f"the module ends without an {missing}").at(start)
        return Builder(start).create(
            structure.MODULE.name,
            addressing_model=self.models[0],
            memory_model=self.models[1],
            vce_triple=VceTriple.of(minor, self.capabilities, self.extensions),
            regions=[Region([self.body])],
        )

    def _unknown(self, cursor: Cursor) -> None:
        is_known = cursor.opcode in self.forms
        raise Invalid("may appear only in a function" if is_known else NOT_MODELLED)

    def _capability(self, cursor: Cursor) -> None:
        self.capabilities.append(cursor.enum(enums.CAPABILITY))

    def _extension(self, cursor: Cursor) -> None:
        name = cursor.string()
        if name in enums.EXTENSION.cases:
            self.extensions.append(name)
        elif name != _ONLY_FOR_DEBUG_INFORMATION:
            raise Invalid(f"unknown extension: {name!r}")

    def _import(self, cursor: Cursor) -> None:
        id = cursor.word()
        self.extended_sets[id] = cursor.string()

    def _memory_model(self, cursor: Cursor) -> None:
        if self.models is not None:
            raise Invalid("comes a second time")
        self.models = cursor.enum(enums.ADDRESSING_MODEL), cursor.enum(enums.MEMORY_MODEL)

    def _extended(self, cursor: Cursor) -> None:
        if not self.read_debug_information(cursor):
            raise Invalid("may appear only in a function")

    def read_debug_information(self, cursor: Cursor) -> bool:
        """Reads an OpExtInst only if its set is one that does not affect what the module does."""
        name = self.extended_sets.get(cursor.words[min(cursor.at + 2, cursor.end - 1)], "")
        if not name.startswith((DEBUG_SET, "OpenCL.DebugInfo", "DebugInfo")):
            return False
        words = cursor.rest()
        if name.startswith(DEBUG_SET) and len(words) > 3:
            self.lines.follow_extended(words[3], words[1], words[4:])
        return True

    # Symbols

    def symbol_name(self, id: int) -> str:
        """A fixed constant that must have a name becomes a specialization constant with no id."""
        if isinstance(self.b.location, Cursor):
            self.first_mentions.setdefault(id, self.b.location)
        if id not in self.symbols:
            default = f"{self.prefixes.get(id, 'spirv_spec_const')}_{id}"
            name = self.symbols[id] = self._unique(self.names.get(id) or default, id)
            known = self.globals.get(id)
            if known is not None and known.wrapped and isinstance(known.default, IntegerAttr):
                self._name_operation(name, known)
            elif known is not None and known.definition is composites.CONSTRUCT:
                parts = [self.symbol_name(each) for each in known.operands]
                definition = constants.SPEC_COMPOSITE
                self.b.create(definition.name, sym_name=name, type=known.type, constituents=parts)
            elif known is not None:
                self._name_constant(name, known.constant(), known.type, id)
        return self.symbols[id]

    def _unique(self, name: str, id: int) -> str:
        unique = f"{name}_{id}" if name in self.symbol_names else name
        while unique in self.symbol_names:
            unique += f"_{len(self.symbol_names)}"
        self.symbol_names.add(unique)
        return unique

    def _name_operation(self, name: str, known: Global) -> None:
        self.budget.spend(OP_SIZE)
        self.b.create(
            constants.SPEC_DERIVED.name,
            sym_name=name,
            operation=known.definition.name,
            constituents=[self.symbol_name(each) for each in known.operands],
            default_value=known.default,
            extra=known.attributes,
        )

    def _name_constant(self, name: str, value: Attribute | None, type: Type, id: int) -> None:
        self.budget.spend(OP_SIZE)
        self.budget.spend_on(type)
        if value is not None and is_scalar(type):
            self.b.create(constants.SPEC_CONSTANT.name, sym_name=name, default_value=value)
            return
        if isinstance(value, DenseElements) and isinstance(type, VectorType):
            parts: list[Attribute] = [value.element(at) for at in range(part_count(type) or 0)]
        elif isinstance(value, DenseElements) and isinstance(type, MatrixType):
            numbers, rows = value.expanded(), type.rows
            columns = [numbers[at : at + rows] for at in range(0, len(numbers), rows)]
            parts = [dense_elements(type.column, column) for column in columns]
        elif isinstance(value, ArrayAttr):
            parts = list(value.elements)
        else:
            raise Invalid(f"needs a symbol for %{id}, which barrierc cannot give one")
        names = [self._unique(f"{name}_{at}", id) for at in range(len(parts))]
        for at, part in enumerate(parts):
            self._name_constant(names[at], part, part_type(type, at), id)
        self.b.create(constants.SPEC_COMPOSITE.name, sym_name=name, type=type, constituents=names)

    def _declare(self, definition: OpDef, id: int, used_as: Type, **attributes: Any) -> None:
        self.check_new(id)
        name = self.symbol_name(id)
        decorations = self.take_decorations(id)
        op = self.b.create(definition.name, sym_name=name, extra=decorations, **attributes)
        self.budget.spend_on_op(op.signature)
        user = memory.ADDRESS_OF if definition is memory.GLOBAL_VARIABLE else constants.REFERENCE
        reference: dict[str, Attribute] = {key: symbol_ref(name) for key in user.attributes}
        self.define_global(id, Global(user, used_as, reference))

    def _variable(self, cursor: Cursor) -> None:
        type, id = self.type(cursor.word()), cursor.word()
        storage_class = cursor.enum(enums.STORAGE_CLASS)
        if not (isinstance(type, PointerType) and type.storage_class == storage_class):
            raise Invalid(f"must have the type of a pointer into {storage_class}")
        stated: dict[str, Any] = {}
        if cursor.more():
            initializer = cursor.word()
            if initializer in self.nulls:
                stated["zero_initialized"] = True
            else:
                stated["initializer"] = self.symbol_name(initializer)
        self._declare(memory.GLOBAL_VARIABLE, id, type, type=type, **stated)

    def _spec_constant(self, cursor: Cursor) -> None:
        type, id = self.type(cursor.word()), cursor.word()
        value = self.scalar_constant(cursor, type)
        self._declare(constants.SPEC_CONSTANT, id, type, default_value=value)
        self.globals[id].default = value

    def _defaults(self, ids: list[int]) -> list[Attribute | None]:
        return [self.globals[id].default if id in self.globals else None for id in ids]

    def _spec_composite(self, cursor: Cursor) -> None:
        type, id = self.type(cursor.word()), cursor.word()
        if cursor.opcode == OP["SpecConstantCompositeReplicateEXT"]:
            part = self.symbol_name(cursor.word())
            self._declare(constants.SPEC_REPLICATE, id, type, type=type, constituent=part)
        else:
            ids = cursor.rest()
            parts = [self.symbol_name(each) for each in ids]
            self._declare(constants.SPEC_COMPOSITE, id, type, type=type, constituents=parts)
            self.globals[id].default = composite_of(self._defaults(ids))

    def _spec_operation(self, cursor: Cursor) -> None:
        type, id, opcode = self.type(cursor.word()), cursor.word(), cursor.word()
        form = self.forms.get(opcode)
        if form is None or not form.definition.has(IN_SPEC_CONSTANT):
            raise Invalid(f"wraps opcode {opcode}, which barrierc does not model there")
        operands, attributes = form.read(cursor, self)
        made = Global(form.definition, type, attributes, operands, wrapped=True)
        made.default = default_of(form.definition, self._defaults(operands), attributes, type)
        self.define_global(id, made)
        tied = {self.globals[operands[at]].type for at in form.tied if at < len(operands)}
        if made.default is not None and len(tied | ({type} if form.ties_result else set())) > 1:
            # It mixes signed and unsigned integers, as no wrapped op may.
            symbol: dict[str, Attribute] = {"spec_const": symbol_ref(self.symbol_name(id))}
            self.globals[id] = Global(constants.REFERENCE, type, symbol)
            self.globals[id].default = made.default

    def _constant(self, cursor: Cursor) -> None:
        """A constant that is the built-in WorkgroupSize overrides the size of each entry point."""
        self.read_constant(cursor)
        id = cursor.result_id()
        decorations, value = self.take_decorations(id), self.globals[id].constant()
        is_size = decorations.get("built_in") is _WORKGROUP_SIZE
        if is_size and isinstance(value, DenseElements) and value.type.shape == (3,):
            del decorations["built_in"]
            self.workgroup_size = value.expanded()
        self.ignore_hints(id, decorations)

    def _function(self, cursor: Cursor) -> None:
        self._append(FunctionReader(self).read(cursor))
        self.functions.add(cursor.result_id())

    def _append(self, op: Operation) -> None:
        """The builder stays ahead of such ops, since a constant may be named late."""
        self.body.append(op)
        self.b.before = self.b.before or op

    # Entry points

    def _later(self, cursor: Cursor, make: Callable[[Builder], Operation]) -> None:
        def run() -> None:
            with cursor.blamed():
                self.b.location = cursor
                self._append(make(Builder(cursor)))

        self.last.append(run)

    def _entry_point(self, cursor: Cursor) -> None:
        """The host knows the function by this name, so it wins over any OpName."""
        model, id, name = cursor.enum(enums.EXECUTION_MODEL), cursor.word(), cursor.string()
        if self.symbols.get(id) != name and (id in self.symbols or name in self.symbol_names):
            raise Invalid(
                "has a name that is not its function's alone, which barrierc does not model"
            )
        self.symbols[id] = self._unique(name, id) if id not in self.symbols else name
        interface = cursor.rest()
        if model in _STAGES_WITH_WORKGROUPS:
            self.unsized[id] = cursor
        self._later(
            cursor,
            lambda b: b.create(
                structure.ENTRY_POINT.name,
                execution_model=model,
                fn=name,
                interface=[self.symbol_name(each) for each in interface],
            ),
        )

    def _execution_mode(self, cursor: Cursor) -> None:
        id, mode, words = cursor.word(), cursor.enum(enums.EXECUTION_MODE), cursor.rest()

        def create(b: Builder) -> Operation:
            function = self.symbol_name(id)
            if self.workgroup_size and mode in ("LocalSize", "LocalSizeId"):
                self.unsized.pop(id, None)
                return self._local_size(b, function)
            if cursor.opcode == OP["ExecutionMode"]:
                return b.create(structure.MODE.name, fn=function, execution_mode=mode, values=words)
            names = [self.symbol_name(each) for each in words]
            return b.create(
                structure.MODE_BY_ID.name, fn=function, execution_mode=mode, values=names
            )

        self._later(cursor, create)

    def _local_size(self, b: Builder, function: str) -> Operation:
        return b.create(
            structure.MODE.name, fn=function, execution_mode="LocalSize", values=self.workgroup_size
        )

    def _add_missing_sizes(self) -> None:
        if self.workgroup_size:
            for id, cursor in self.unsized.items():
                self._append(self._local_size(Builder(cursor), self.symbols[id]))


_READERS: dict[int, Callable[[ModuleReader, Cursor], None]] = {
    **dict.fromkeys(TYPE_READERS, ModuleReader.read_type),
    **{
        OP[name]: read
        for names, read in (
            ("Capability", ModuleReader._capability),
            ("Extension", ModuleReader._extension),
            ("ExtInstImport", ModuleReader._import),
            ("ExtInst", ModuleReader._extended),
            ("MemoryModel", ModuleReader._memory_model),
            ("EntryPoint", ModuleReader._entry_point),
            ("ExecutionMode ExecutionModeId", ModuleReader._execution_mode),
            ("String", ModuleReader.read_string),
            ("Name", ModuleReader.read_name),
            ("Decorate DecorateId DecorateString", ModuleReader.read_decoration),
            ("MemberDecorate", ModuleReader.read_member_decoration),
            ("TypeStruct TypeArray TypeRuntimeArray", ModuleReader.read_type),
            ("TypeForwardPointer", ModuleReader.read_forward_pointer),
            ("Constant ConstantTrue ConstantFalse ConstantNull Undef", ModuleReader._constant),
            ("ConstantComposite ConstantCompositeReplicateEXT", ModuleReader._constant),
            ("SpecConstant SpecConstantTrue SpecConstantFalse", ModuleReader._spec_constant),
            (
                "SpecConstantComposite SpecConstantCompositeReplicateEXT",
                ModuleReader._spec_composite,
            ),
            ("SpecConstantOp", ModuleReader._spec_operation),
            ("Variable", ModuleReader._variable),
            ("Function", ModuleReader._function),
        )
        for name in names.split()
    },
}


def _split(data: bytes, name: str) -> tuple[int, list[Cursor]]:
    """The minor version, and the instructions."""
    orders = [order for order in _ORDERS if int.from_bytes(data[:4], order) == MAGIC]
    if not orders:
        raise Invalid("word 0: incorrect magic number", "this is not a SPIR-V binary")
    words = word_array(data[: len(data) & ~3], orders[0])
    count = len(words)
    if count < HEADER_WORDS:
        raise Invalid(f"word {count}: the binary ends inside its header")
    major, minor = words[1] >> 16, words[1] >> 8 & 0xFF
    if major != 1 or minor not in VERSIONS:
        raise Invalid(f"word 1: unsupported SPIR-V version {major}.{minor}")
    instructions: list[Cursor] = []
    offset = HEADER_WORDS
    while offset < count:
        cursor = Cursor(name, words, offset, len(instructions) + 1)
        if cursor.end == offset:
            raise cursor.error(Invalid("has a word count of zero"))
        if cursor.end > count:
            raise cursor.error(Invalid("runs past the binary's end"))
        instructions.append(cursor)
        offset = cursor.end
    if len(data) % 4:
        raise Invalid(f"word {count}: the binary ends inside a word")
    return minor, instructions


def read_module(data: bytes, name: str) -> Operation:
    try:
        minor, instructions = _split(data, name)
    except Invalid as fault:
        raise fault.at(file_location(name, 0, 0)) from None
    module = ModuleReader(name, instructions).read(minor)
    try:
        verify(module)
    except DiagnosticError as failure:
        first = failure.diagnostics[0]
        if isinstance(first.location, Cursor):
            raise first.location.error(Invalid(first.message)) from None
        raise
    return module
