"""Reads a function into flat blocks, which `structurizer` then nests."""

from __future__ import annotations

from collections.abc import Callable

from barrierc.dialects.spirv import constants, control, enums, memory, structure
from barrierc.dialects.spirv.casts import BITCAST
from barrierc.dialects.spirv.composites import COPY_OBJECT
from barrierc.dialects.spirv.decorations import DECORATIONS
from barrierc.dialects.spirv.opcodes import EXTENDED_SETS
from barrierc.dialects.spirv.types import PointerType
from barrierc.hints import TYPE_CHECKING, Final
from barrierc.ir.builder import Builder
from barrierc.ir.builtin.attributes import UNIT, symbol_ref
from barrierc.ir.builtin.locations import Location
from barrierc.ir.builtin.shaped import lane_count, lane_type, shaped_like
from barrierc.ir.builtin.types import NONE, SIGNED, FunctionType, IntegerType, integer
from barrierc.ir.constraints import Constraint
from barrierc.ir.declaration import OpDef
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.signature import NO_ATTRIBUTES, Signature, signature, split_attributes
from barrierc.ir.terms import Attribute, Type
from barrierc.ir.tree import Block, Operation, Region, Value, new_operation
from barrierc.ir.tree.use_lists import forget_uses
from barrierc.targets.spirv.read.declarations import Global, lookup
from barrierc.targets.spirv.read.forms import CORE, Form, all_forms
from barrierc.targets.spirv.read.structurizer import Construct, Structurizer
from barrierc.targets.spirv.words import OP, Cursor

if TYPE_CHECKING:
    from barrierc.targets.spirv.read.module import ModuleReader

NOT_MODELLED = "barrierc does not model this instruction"
# Debug information, which does not affect what the module does.
IGNORED: Final = frozenset(
    OP[name]
    for name in (
        *("Nop", "Line", "NoLine", "MemberName", "ModuleProcessed", "ExtInstWithForwardRefsKHR"),
        *("Source", "SourceContinued", "SourceExtension"),
    )
)
_LABEL: Final = OP["Label"]
_EXTENDED: Final = OP["ExtInst"]
_FUNCTION_END: Final = OP["FunctionEnd"]


def _signature(
    definition: OpDef, operands: list[Value], results: list[Type], attributes: dict[str, Attribute]
) -> Signature:
    properties = discardable = NO_ATTRIBUTES
    if attributes:
        properties, discardable = split_attributes(definition, attributes)
    return signature(definition, [each.type for each in operands], results, properties, discardable)


def _differ_in_sign(first: Type, second: Type) -> bool:
    one, other = lane_type(first), lane_type(second)
    return (
        isinstance(one, IntegerType)
        and isinstance(other, IntegerType)
        and one is not other
        and (one.width, lane_count(first)) == (other.width, lane_count(second))
    )


def _signless(type: Type) -> Type:
    lane = lane_type(type)
    return shaped_like(type, integer(lane.width)) if isinstance(lane, IntegerType) else type


def _wants_signless(constraint: Constraint | None, type: Type) -> bool:
    lane = lane_type(type)
    if constraint is None or not isinstance(lane, IntegerType) or lane.signedness != SIGNED:
        return False
    return not constraint.accepts(type) and constraint.accepts(_signless(type))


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
        function = Builder(start).create(
            structure.FUNC.name,
            sym_name=module.symbol_name(id),
            function_type=type,
            function_control=flags,
            arg_attrs=decorations if any(decorations) else None,
            extra=module.take_decorations(id),
            regions=[self.body],
        )
        module.budget.spend_on_op(function.signature)
        forget_uses(function)  # only nesting needed them
        return function

    def _next(self) -> Cursor:
        for cursor in self.module.remaining:
            if cursor.opcode not in IGNORED:
                cursor.debug = self.module.lines.place
                return cursor
            with cursor.blamed():
                self.module.lines.follow(cursor)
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
        while (cursor := self._next()).opcode != _FUNCTION_END:
            try:
                if cursor.opcode == _LABEL:
                    self._label(cursor, entry)
                elif cursor.opcode == _EXTENDED and self.module.read_debug_information(cursor):
                    continue
                elif self.block is None:
                    raise Invalid("is not inside a block")
                elif (read := _READERS.get(cursor.opcode)) is not None:
                    read(self, cursor)
                else:
                    self._core(cursor)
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
        return self.module.type(cursor.word())

    def _define(self, id: int, value: Value) -> None:
        if id in self.values or id in self.module.defined:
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
        if known.signature is None:
            known.signature = _signature(known.definition, operands, [known.type], known.attributes)
        return self._append(known.signature, operands, location).result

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
        made = _signature(definition, operands, results, attributes)
        return self._append(made, operands, location)

    def _append(self, made: Signature, operands: list[Value], location: Location) -> Operation:
        assert self.block is not None
        self.module.budget.spend_on_op(made)
        op = new_operation(made, operands, location)
        self.block.append(op)
        return op

    def _match_signs(
        self, form: Form, operands: list[Value], results: list[Type], location: Location
    ) -> None:
        """SPIR-V lets signed and unsigned operands mix where the dialect wants one type."""
        if not form.tied or form.tied[-1] >= len(operands):
            return
        wanted = results[0] if form.ties_result else operands[form.tied[0]].type
        for index in form.tied:
            operand = operands[index]
            if operand.type is not wanted and _differ_in_sign(operand.type, wanted):
                operands[index] = self._add(BITCAST, [operand], [wanted], {}, location).result

    def _signless_where_needed(
        self, form: Form, operands: list[Value], location: Location
    ) -> list[Value]:
        """Some of the dialect's ops refuse the signed integers that their instructions take."""
        for index, (constraint, operand) in enumerate(zip(form.operands, operands)):
            if _wants_signless(constraint, operand.type):
                cast = self._add(BITCAST, [operand], [_signless(operand.type)], {}, location)
                operands[index] = cast.result
        return operands

    # Instructions

    def _core(self, cursor: Cursor) -> None:
        form = self.module.forms.get(cursor.opcode)
        if form is None:
            raise Invalid(
                "may not appear in a function" if cursor.opcode in OP.values() else NOT_MODELLED
            )
        if form.has_result:
            self._instruction(cursor, form, [self._type(cursor)], cursor.word())
        else:
            self._instruction(cursor, form, [], 0)

    def _extended(self, cursor: Cursor) -> None:
        type, id = self._type(cursor), cursor.word()
        name = lookup(self.module.extended_sets, cursor.word(), "an instruction set")
        opcode = cursor.word()
        form = None if name == CORE else all_forms().get(name, {}).get(opcode)
        if form is None:
            known = {each: table.names for each, table in EXTENDED_SETS.values()}.get(name, {})
            raise Invalid(f"barrierc does not model {known.get(opcode, opcode)} of {name!r}")
        self._instruction(cursor, form, [type] if form.has_result else [], id)

    def _instruction(self, cursor: Cursor, form: Form, results: list[Type], id: int) -> None:
        ids, attributes = form.read(cursor, self.module)
        operands = [self._value(each, cursor) for each in ids]
        self._match_signs(form, operands, results, cursor)
        operands = self._signless_where_needed(form, operands, cursor)
        if results and _wants_signless(form.result, results[0]):
            made = self._add(form.definition, operands, [_signless(results[0])], attributes, cursor)
            self._finish(cursor, BITCAST, [made.result], results, {}, id)
        else:
            self._finish(cursor, form.definition, operands, results, attributes, id)
        if form.definition.is_terminator:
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
            self._define(id, op.result)

    def _variable(self, cursor: Cursor) -> None:
        """A constant that the dialect builds from parts is stored, as it cannot initialize."""
        form, type, id = self.module.forms[cursor.opcode], self._type(cursor), cursor.word()
        ids, attributes = form.read(cursor, self.module)
        values = [self._value(each, cursor) for each in ids]
        built = [
            value
            for each, value in zip(ids, values)
            if each in self.module.globals and value.op and value.op.name not in memory.INITIALIZERS
        ]
        self._finish(cursor, form.definition, [] if built else values, [type], attributes, id)
        for value in built:
            self._add(memory.STORE, [self.values[id], value], [], {}, cursor)

    def _undefined(self, cursor: Cursor) -> None:
        self.module.read_constant(cursor)

    def _copy(self, cursor: Cursor) -> None:
        """OpCopyObject, OpBitcast or OpImage. Each may leave its operand's type as it is."""
        type, id, value = self._type(cursor), cursor.word(), self._value(cursor.word(), cursor)
        if value.type is not type and cursor.opcode == OP["CopyObject"]:
            raise Invalid("changes the type of its operand")
        if value.type is not type:
            definition = self.module.forms[cursor.opcode].definition
            self._finish(cursor, definition, [value], [type], {}, id)
        elif id in self.module.pending_annotations:
            self._finish(cursor, COPY_OBJECT, [value], [type], {}, id)
        else:
            self._define(id, value)

    def _explicit_cast(self, cursor: Cursor) -> None:
        self._core(cursor)
        type = self.values[cursor.result_id()].type
        if not (
            isinstance(type, PointerType) and type.storage_class == cursor.enum(enums.STORAGE_CLASS)
        ):
            raise Invalid("names a storage class that is not its result's")

    def _call(self, cursor: Cursor) -> None:
        type, id = self._type(cursor), cursor.word()
        callee = symbol_ref(self.module.symbol_name(cursor.word()))
        operands = [self._value(each, cursor) for each in cursor.rest()]
        results = [] if type is NONE else [type]
        self._finish(cursor, structure.CALL, operands, results, {"callee": callee}, id)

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
        self.module.budget.spend_on(type)
        self._define(id, self.block.add_argument(type, cursor))
        self.phis.setdefault(self.block, []).append((cursor, dict(zip(pairs[1::2], pairs[::2]))))

    def _merge(self, cursor: Cursor) -> None:
        assert self.block is not None
        is_loop = cursor.opcode == OP["LoopMerge"]
        end = self._target(cursor.word())
        latch = self._target(cursor.word()) if is_loop else None
        flags = cursor.enum(enums.LOOP_CONTROL if is_loop else enums.SELECTION_CONTROL)
        construct = Construct(cursor, self.block, end, latch, flags)
        construct.parameters = cursor.rest() if is_loop else []
        self.constructs.append(construct)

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
        self.module.budget.spend_on_op(block.terminator().signature)


_READERS: Final[dict[int, Callable[[FunctionReader, Cursor], None]]] = {
    OP[name]: read
    for names, read in (
        ("ExtInst", FunctionReader._extended),
        ("Variable", FunctionReader._variable),
        ("Undef", FunctionReader._undefined),
        ("CopyObject Bitcast Image", FunctionReader._copy),
        ("GenericCastToPtrExplicit", FunctionReader._explicit_cast),
        ("FunctionCall", FunctionReader._call),
        ("Phi", FunctionReader._phi),
        ("SelectionMerge LoopMerge", FunctionReader._merge),
        ("Branch BranchConditional Switch", FunctionReader._branch),
    )
    for name in names.split()
}
