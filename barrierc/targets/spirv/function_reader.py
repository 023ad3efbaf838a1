"""Reads a function into flat blocks, which `structurizer` then nests."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache
from typing import TYPE_CHECKING

from barrierc.dialects.spirv import constants, control, enums, spirv, structure
from barrierc.dialects.spirv.decorations import DECORATIONS
from barrierc.dialects.spirv.enums import enum_of
from barrierc.dialects.spirv.instructions import IN_MODULE, Instruction, instruction_of
from barrierc.dialects.spirv.opcodes import EXTENDED_SETS
from barrierc.dialects.spirv.types import PointerType, lane_count, lane_type
from barrierc.ir.attributes import UNIT, array_attr, integer_attr, symbol_ref, type_attr
from barrierc.ir.builder import Builder
from barrierc.ir.constraints import ONE, VARIADIC
from barrierc.ir.declaration import OpDef
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.dialect import op_named
from barrierc.ir.locations import Location
from barrierc.ir.signature import signature, split_attributes
from barrierc.ir.terms import Attribute, Type
from barrierc.ir.traits import SameType, SameTypeThroughout
from barrierc.ir.tree import Block, Operation, Region, Value, new_operation
from barrierc.ir.types import I32, NONE, FunctionType, IntegerType
from barrierc.syntax import kinds
from barrierc.targets.spirv.declaration_reader import Global, lookup
from barrierc.targets.spirv.structurizer import Construct, Structurizer
from barrierc.targets.spirv.words import OP, Cursor, enum_value

if TYPE_CHECKING:
    from barrierc.targets.spirv.module_reader import ModuleReader

NOT_MODELLED = "barrierc does not model this instruction"
# Debug information, which does not affect what the module does.
IGNORED = frozenset(
    OP[name]
    for name in (
        *("Nop", "Line", "NoLine", "String", "MemberName", "ModuleProcessed"),
        *("Source", "SourceContinued", "SourceExtension"),
    )
)


@cache
def _ops() -> dict[tuple[str, int], OpDef]:
    """The ops that may appear in a function, by extended set and opcode."""
    found = {
        (instruction.extended_set, instruction.opcode): definition
        for definition in spirv.load_all().ops.values()
        if (instruction := definition.find(Instruction)) is not None
        and not definition.has(IN_MODULE)
        and definition is not constants.REPLICATE
    }
    # Forgetting the promise to stay in bounds changes no defined behaviour.
    return {**found, ("", OP["InBoundsAccessChain"]): found["", OP["AccessChain"]]}


def core_op(opcode: int) -> OpDef | None:
    return _ops().get(("", opcode))


def read_fields(
    module: ModuleReader, cursor: Cursor, definition: OpDef
) -> tuple[list[int], dict[str, Attribute]]:
    """The ids of an op's operands, and its attributes."""
    ids: list[int] = []
    attributes: dict[str, Attribute] = {}
    flags: object = ()  # the last that were read
    for name in instruction_of(definition).layout:
        group = definition.operands.get(name)
        if group is not None:
            if group.arity == VARIADIC:
                ids += cursor.rest()
            elif group.arity == ONE or cursor.more():
                ids.append(cursor.word())
            continue
        kind = definition.attributes[name]
        if not (kind.required or cursor.more()):
            continue
        if (enum := enum_of(kind)) is not None:
            word = cursor.word()
            flags = enum_value(enum, module.number(word) if enum.by_id else word)
            attributes[name] = enum.attribute(flags)
        elif kind is kinds.I32_ARRAY:
            attributes[name] = array_attr([integer_attr(word, I32) for word in cursor.rest()])
        elif kind.required:
            attributes[name] = type_attr(module.type(cursor.word()))
        elif isinstance(flags, frozenset) and "Aligned" in flags:
            attributes[name] = integer_attr(cursor.word(), I32)
    return ids, attributes


@cache
def _tied_operands(definition: OpDef) -> tuple[Sequence[int], bool]:
    """The operands that must have one type, and whether the result must have it too."""
    throughout, some = definition.find(SameTypeThroughout), definition.find(SameType)
    if throughout is not None or definition.rule in ("ternary", "two_halves"):
        return range(len(definition.operands)), throughout is not None and throughout.with_results
    names = () if some is None else some.names
    tied = [index for index, name in enumerate(definition.operands) if name in names]
    return tied, any(name in names for name in definition.results)


def _differ_in_sign(first: Type, second: Type) -> bool:
    one, other = lane_type(first), lane_type(second)
    return (
        isinstance(one, IntegerType)
        and isinstance(other, IntegerType)
        and one is not other
        and (one.width, lane_count(first)) == (other.width, lane_count(second))
    )


class FunctionReader:
    def __init__(self, module: ModuleReader) -> None:
        self.module = module
        self.body = Region()
        self.blocks: dict[int, Block] = {}
        self.labels: dict[Block, int] = {}  # of the blocks defined so far
        self.block: Block | None = None
        self.values: dict[int, Value] = {}
        self.phis: dict[Block, list[tuple[Cursor, dict[int, int]]]] = {}  # values by predecessor
        self.branches: list[tuple[Cursor, Block, Value | None, list[Block], list[int]]] = []
        self.constructs: list[Construct] = []

    def read(self, start: Cursor) -> Operation:
        module = self.module
        result, id = module.type(start.word()), start.word()
        flags, type = start.enum(enums.FUNCTION_CONTROL), module.type(start.word())
        if not (isinstance(type, FunctionType) and (type.results or (NONE,))[0] is result):
            raise Invalid("does not have the type of a function with its result")
        entry = Block()
        decorations = [self._parameter(entry, each) for each in type.inputs]
        self._read_body(entry)
        for branch in self.branches:
            with branch[0].blamed():
                self._add_branch(*branch)
        if self.body.blocks:
            Structurizer(self.body, self.constructs).run()
        return Builder(start).create(
            structure.FUNC.name,
            sym_name=module.symbol_name(id),
            function_type=type,
            function_control=flags,
            arg_attrs=decorations if any(decorations) else None,
            extra=module.take_decorations(id),
            regions=[self.body],
        )

    def _next(self) -> Cursor:
        for cursor in self.module.remaining:
            if cursor.opcode not in IGNORED:
                return cursor
        raise Invalid("has no OpFunctionEnd")

    def _parameter(self, entry: Block, type: Type) -> dict[str, Attribute]:
        cursor = self._next()
        with cursor.blamed():
            if cursor.opcode != OP["FunctionParameter"] or self._type(cursor) is not type:
                raise Invalid(f"should be an OpFunctionParameter of type '{type}'")
            id = cursor.word()
            self._define(id, entry.add_argument(type, cursor))
            cursor.finish()
            # A parameter holds one decoration, and that has no operands.
            stated = self.module.take_decorations(id)
            kept = [name for name in stated if stated[name] is UNIT]
            kept.sort(key=lambda name: name == "relaxed_precision")
            self.module.ignore_hints(id, {name: stated[name] for name in stated.keys() - kept[:1]})
        if not kept:
            return {}
        return {"spirv.decoration": enums.DECORATION.attribute(DECORATIONS[kept[0]])}

    def _read_body(self, entry: Block) -> None:
        while (cursor := self._next()).opcode != OP["FunctionEnd"]:
            try:
                if cursor.opcode == OP["Label"]:
                    self._label(cursor, entry)
                elif cursor.opcode == OP["ExtInst"] and self.module.is_debug_information(cursor):
                    continue
                elif self.block is None:
                    raise Invalid("is not inside a block")
                else:
                    _READERS.get(cursor.opcode, FunctionReader._core)(self, cursor)
                cursor.finish()
            except Invalid as fault:
                raise cursor.error(fault) from None
        undefined = [id for id, block in self.blocks.items() if block not in self.labels]
        if self.block is not None:
            raise cursor.error(Invalid("comes before the last block's terminator"))
        if undefined:
            raise cursor.error(Invalid(f"comes without a block for the label %{undefined[0]}"))

    # Values

    def _type(self, cursor: Cursor) -> Type:
        return lookup(self.module.types, cursor.word(), "a type")

    def _define(self, id: int, value: Value) -> None:
        if id in self.values or id in self.module.sizes:
            raise Invalid(f"defines %{id} again")
        self.values[id] = value

    def _value(self, id: int, location: Location) -> Value:
        value = self.values.get(id)
        if value is not None:
            return value
        known = lookup(self.module.globals, id, "a value defined before")
        operands = [self._value(each, location) for each in known.operands]
        if known.wrapped:
            return self._wrap(known, operands, location)
        return self._add(
            known.definition, operands, [known.type], known.attributes, location
        ).result

    def _wrap(self, known: Global, operands: list[Value], location: Location) -> Value:
        outer = self._add(constants.SPEC_OPERATION, [], [known.type], {}, location)
        outer.set_regions([Region([Block()])])
        block, self.block = self.block, outer.regions[0].entry
        inner = self._add(known.definition, operands, [known.type], known.attributes, location)
        self._add(constants.YIELD, inner.results, [], {}, location)
        self.block = block
        return outer.result

    def _add(
        self,
        definition: OpDef,
        operands: list[Value],
        results: list[Type],
        attributes: dict[str, Attribute],
        location: Location,
    ) -> Operation:
        assert self.block is not None
        types = [operand.type for operand in operands]
        parts = split_attributes(definition, attributes) if attributes else ({}, {})
        op = new_operation(signature(definition, types, results, *parts), operands, location)
        self.block.append(op)
        return op

    def _match_signs(
        self, definition: OpDef, operands: list[Value], results: list[Type], location: Location
    ) -> None:
        """SPIR-V lets signed and unsigned operands mix where the dialect wants one type."""
        tied, with_result = _tied_operands(definition)
        if tied and tied[-1] < len(operands):
            wanted = results[0] if with_result else operands[tied[0]].type
            for index in tied:
                if operands[index].type is not wanted and _differ_in_sign(
                    operands[index].type, wanted
                ):
                    cast = self._add(
                        op_named("spirv.Bitcast"), [operands[index]], [wanted], {}, location
                    )
                    operands[index] = cast.result

    # Instructions

    def _core(self, cursor: Cursor) -> None:
        definition = core_op(cursor.opcode)
        if definition is None:
            raise Invalid(
                "may not appear in a function" if cursor.opcode in OP.values() else NOT_MODELLED
            )
        results, id = ([self._type(cursor)], cursor.word()) if definition.results else ([], 0)
        self._instruction(cursor, definition, results, id)

    def _extended(self, cursor: Cursor) -> None:
        type, id = self._type(cursor), cursor.word()
        name = lookup(self.module.extended_sets, cursor.word(), "an instruction set")
        opcode = cursor.word()
        if (name, opcode) not in _ops() or not name:
            known = {each: table.names for each, table in EXTENDED_SETS.values()}.get(name, {})
            raise Invalid(f"barrierc does not model {known.get(opcode, opcode)} of {name!r}")
        self._instruction(cursor, _ops()[name, opcode], [type], id)

    def _instruction(self, cursor: Cursor, definition: OpDef, results: list[Type], id: int) -> None:
        ids, attributes = read_fields(self.module, cursor, definition)
        operands = [self._value(each, cursor) for each in ids]
        self._match_signs(definition, operands, results, cursor)
        self._finish(cursor, definition, operands, results, attributes, id)
        if definition.is_terminator:
            self.block = None

    def _finish(
        self,
        cursor: Cursor,
        definition: OpDef,
        operands: list[Value],
        results: list[Type],
        attributes: dict[str, Attribute],
        id: int,
    ) -> None:
        if results and id in self.module.pending_annotations:
            attributes = {**self.module.take_decorations(id), **attributes}
        op = self._add(definition, operands, results, attributes, cursor)
        if results:
            self._define(id, op.results[0])

    def _undefined(self, cursor: Cursor) -> None:
        self.module.read_constant(cursor)

    def _copy(self, cursor: Cursor) -> None:
        """OpCopyObject, or an OpBitcast. Either may leave its operand's type as it is."""
        type, id, value = self._type(cursor), cursor.word(), self._value(cursor.word(), cursor)
        if value.type is type:
            self._define(id, value)
        elif cursor.opcode == OP["Bitcast"]:
            self._finish(cursor, op_named("spirv.Bitcast"), [value], [type], {}, id)
        else:
            raise Invalid("changes the type of its operand")

    def _explicit_cast(self, cursor: Cursor) -> None:
        self._core(cursor)
        type = self.values[cursor.words[cursor.offset + 2]].type
        if not (
            isinstance(type, PointerType) and type.storage_class == cursor.enum(enums.STORAGE_CLASS)
        ):
            raise Invalid("names a storage class that is not its result's")

    def _call(self, cursor: Cursor) -> None:
        type, id = self._type(cursor), cursor.word()
        callee: dict[str, Attribute] = {
            "callee": symbol_ref(self.module.symbol_name(cursor.word()))
        }
        operands = [self._value(each, cursor) for each in cursor.rest()]
        self._finish(cursor, structure.CALL, operands, [] if type is NONE else [type], callee, id)

    # Control flow

    def _target(self, id: int) -> Block:
        if id not in self.blocks:
            self.blocks[id] = self.body.add(Block())
        if self.blocks[id] is self.body.entry:
            raise Invalid("names the function's first block")
        return self.blocks[id]

    def _label(self, cursor: Cursor, entry: Block) -> None:
        id = cursor.word()
        if self.block is not None:
            raise Invalid("comes before the terminator of the block before")
        self.block = (
            self._target(id) if self.blocks else self.blocks.setdefault(id, self.body.add(entry))
        )
        if self.block in self.labels:
            raise Invalid(f"defines %{id} again")
        self.labels[self.block] = id

    def _phi(self, cursor: Cursor) -> None:
        assert self.block is not None
        type, id, pairs = self._type(cursor), cursor.word(), cursor.rest()
        if self.block is self.body.entry or len(pairs) % 2:
            raise Invalid("must pair a value with each predecessor")
        self._define(id, self.block.add_argument(type, cursor))
        self.phis.setdefault(self.block, []).append((cursor, dict(zip(pairs[1::2], pairs[::2]))))

    def _merge(self, cursor: Cursor) -> None:
        assert self.block is not None
        is_loop = cursor.opcode == OP["LoopMerge"]
        end = self._target(cursor.word())
        latch = self._target(cursor.word()) if is_loop else None
        flags = cursor.enum(enums.LOOP_CONTROL if is_loop else enums.SELECTION_CONTROL)
        self.constructs.append(Construct(cursor, self.block, end, latch, flags))

    def _branch(self, cursor: Cursor) -> None:
        """The op is made at the function's end, once the phis of its targets are known."""
        assert self.block is not None
        tested = None if cursor.opcode == OP["Branch"] else self._value(cursor.word(), cursor)
        targets, numbers = [self._target(cursor.word())], []
        if cursor.opcode == OP["BranchConditional"]:
            targets.append(self._target(cursor.word()))
            numbers = cursor.rest()
        elif tested is not None:
            if not isinstance(tested.type, IntegerType):
                raise Invalid("does not select by an integer")
            while cursor.more():
                numbers.append(cursor.number(tested.type.width))
                targets.append(self._target(cursor.word()))
        self.branches.append((cursor, self.block, tested, targets, numbers))
        self.block = None

    def _passed(self, source: Block, target: Block) -> list[Value]:
        values: list[Value] = []
        for cursor, incoming in self.phis.get(target, ()):
            with cursor.blamed():
                if self.labels[source] not in incoming:
                    raise Invalid(f"has no value for its predecessor %{self.labels[source]}")
                values.append(self._value(incoming[self.labels[source]], cursor))
        return values

    def _add_branch(
        self,
        cursor: Cursor,
        block: Block,
        tested: Value | None,
        targets: list[Block],
        numbers: list[int],
    ) -> None:
        self.block = block
        passed = {target: self._passed(block, target) for target in dict.fromkeys(targets)}
        first, *rest = [passed[target] for target in targets]
        b = Builder(cursor)
        b.place_at_end(block)
        if tested is None:
            b.create(control.BRANCH.name, first, successors=targets)
        elif cursor.opcode == OP["BranchConditional"]:
            name = control.CONDITIONAL_BRANCH.name
            b.create(name, tested, first, *rest, successors=targets, branch_weights=numbers or None)
        else:
            b.create(
                control.SWITCH.name,
                tested,
                first,
                [value for values in rest for value in values],
                successors=targets,
                literals=control.literals_attribute(tested.type, numbers),
                case_operand_segments=[len(values) for values in rest],
            )


_READERS: dict[int, Callable[[FunctionReader, Cursor], None]] = {
    OP[name]: read
    for names, read in (
        ("ExtInst", FunctionReader._extended),
        ("Undef", FunctionReader._undefined),
        ("CopyObject Bitcast", FunctionReader._copy),
        ("GenericCastToPtrExplicit", FunctionReader._explicit_cast),
        ("FunctionCall", FunctionReader._call),
        ("Phi", FunctionReader._phi),
        ("SelectionMerge LoopMerge", FunctionReader._merge),
        ("Branch BranchConditional Switch", FunctionReader._branch),
    )
    for name in names.split()
}
