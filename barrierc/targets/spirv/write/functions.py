"""Writes a function. Regions are flattened into its blocks, and block arguments become phis."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from barrierc.dialects.common.functions import entries_at
from barrierc.dialects.spirv import constants, control, enums, memory
from barrierc.dialects.spirv.decorations import ATTRIBUTE_NAMES, DECORATIONS
from barrierc.dialects.spirv.enums import enum_of
from barrierc.dialects.spirv.instructions import instruction_of
from barrierc.dialects.spirv.structure import CALL
from barrierc.hints import TYPE_CHECKING
from barrierc.ir.builtin.attributes import ArrayAttr, StringAttr, TypeAttr
from barrierc.ir.builtin.types import NONE
from barrierc.ir.cfg import depth_first
from barrierc.ir.declaration import OpDef
from barrierc.ir.diagnostics import WARNING, Diagnostic, Invalid, report
from barrierc.ir.dialect import op_named
from barrierc.ir.signature import Signature
from barrierc.ir.tree import Block, Operation, Region, Value
from barrierc.targets.spirv.words import OP, WORD_MASK, emit
from barrierc.targets.spirv.write.declarations import literal_words
from barrierc.targets.spirv.write.flattening import (
    CONSTRUCTS,
    ConstructLayout,
    is_construct,
    lead_ins,
)

if TYPE_CHECKING:
    from barrierc.targets.spirv.write.module import ModuleWriter

Edges = dict[Block, dict[Block, list[Value]]]  # by target, then by source

# The flags that call for a further operand, and the attribute that holds it, if any does.
_FURTHER_OPERANDS: dict[enums.SpirvEnum, dict[str, str]] = {
    enums.MEMORY_ACCESS: dict.fromkeys(memory.SCOPED_ACCESSES, "memory_scope")
    | dict.fromkeys(("AliasScopeINTELMask", "NoAliasINTELMask"), ""),
    enums.LOOP_CONTROL: dict.fromkeys(control.WITH_PARAMETER, "parameters"),
}


def _enum_word(enum: enums.SpirvEnum, op: Operation, name: str) -> int:
    value, further = op.get(name), _FURTHER_OPERANDS.get(enum, {})
    for keyword in enum.keywords(value):
        if keyword in further and op.signature.properties.get(further[keyword]) is None:
            raise Invalid(f"cannot be serialized with '{keyword}', which needs a further operand")
    return enum.number(value)


def _copy_accesses(words: list[int], copy: Operation, minor: int) -> list[int]:
    """A copy has one memory access for both of its pointers or, from version 1.4 on, one each."""
    if copy.get("source_memory_access") is None:
        return words if minor < 4 else words + words
    if minor >= 4:
        return words
    if words[: len(words) // 2] != words[len(words) // 2 :]:
        raise Invalid("needs SPIR-V 1.4 for a source access that differs from the target's")
    return words[: len(words) // 2]


def _warn_of_lost_decorations(op: Operation) -> None:
    """For a constant, whose id all its equals share, and for control flow, which has no id."""
    for name in sorted(op.signature.discardable.keys() & DECORATIONS.keys()):
        message = f"'{name}' is left out: '{op.name}' has no id of its own to decorate"
        report(Diagnostic(op.location, message, WARNING))


class FunctionWriter:
    def __init__(self, module: ModuleWriter) -> None:
        self.module = module
        self.head: list[int] = []  # up to the variables, which must open the first block
        self.body: list[int] = []
        self.ids: dict[Value, int] = {}
        self.labels: dict[Block, int] = {}
        self.label = 0  # of the block being written
        self.exit_labels: dict[Block, int] = {}  # of the block that holds each one's terminator
        self.lead_ins: set[Block] = set()
        self.edges: Edges = {}
        self.incoming: list[tuple[int, Value, Block]] = []  # where phis await a value and a label
        self.plain: dict[Signature, tuple[int, ...]] = {}  # the words that open ops with no others

    def write(self, function: Operation) -> list[int]:
        module, type = self.module, function.get("function_type")
        type_id = module.type_id(type)
        result_id = module.type_id(type.results[0] if type.results else NONE)
        id = module.symbol_id(function.get("sym_name"))
        flags = enums.FUNCTION_CONTROL.number(function.get("function_control"))
        emit(self.head, OP["Function"], result_id, id, flags, type_id)
        module.name(id, function.get("sym_name"))
        parameters = [self._parameter(function, index) for index in range(len(type.inputs))]
        body = function.regions[0]
        if body.blocks:
            self.ids.update(zip(body.entry.arguments, parameters))
            self.label = self._label(body.entry)
            emit(self.head, OP["Label"], self.label)
            order = depth_first([body.entry])
            self.lead_ins.update(lead_ins(body))
            self._find_edges(body, order)
            self._contents(body.entry)
            for block in order[1:]:
                self._block(block)
            for at, value, source in self.incoming:
                self.body[at : at + 2] = self._id(value), self.exit_labels[source]
        attributes = function.attributes()
        module.decorate(id, attributes, skipped=attributes.keys() - DECORATIONS.keys())
        emit(self.body, OP["FunctionEnd"])
        return self.head + self.body

    def _parameter(self, function: Operation, index: int) -> int:
        module = self.module
        type_id, id = module.type_id(function.get("function_type").inputs[index]), module.new_id()
        stated = entries_at(function, "arg_attrs", index).get("spirv.decoration")
        if stated is not None:
            module.decorate(id, {ATTRIBUTE_NAMES[enums.DECORATION.kind.decode(stated)]: stated})
        emit(self.head, OP["FunctionParameter"], type_id, id)
        return id

    def _id(self, value: Value) -> int:
        """Blocks that never run are left out, and their values are undefined."""
        return self.ids.get(value) or self.module.undefined_id(value.type)

    # Blocks

    def _label(self, block: Block) -> int:
        if block not in self.labels:
            self.labels[block] = self.module.new_id()
        return self.labels[block]

    def _start(self, label: int) -> None:
        self.label = label
        emit(self.body, OP["Label"], label)

    def _find_edges(self, region: Region, written: Sequence[Block]) -> None:
        """Phis list the later branch first, as upstream's do."""
        sources = set(written)
        for source in [block for block in reversed(region.blocks) if block in sources]:
            branch = source.terminator()
            for index, target in enumerate(branch.successors):
                passed = branch.successor_operands(index)
                if not passed:
                    continue
                by_source = self.edges.setdefault(target, {})
                if by_source.setdefault(source, passed) != passed:
                    help = "a phi has one value for each predecessor: give an edge its own block"
                    raise branch.error("passes different values to one block", help)

    def _open(self, block: Block) -> None:
        self._start(self._label(block))
        edges = self.edges.get(block, {})
        for index, argument in enumerate(block.arguments if edges else []):
            type_id = self.module.type_id(argument.type)
            self.ids[argument] = self.module.new_id()
            emit(self.body, OP["Phi"], type_id, self.ids[argument], *[0, 0] * len(edges))
            at = len(self.body) - 2 * len(edges)
            for position, (source, passed) in enumerate(edges.items()):
                self.incoming.append((at + 2 * position, passed[index], source))
                if index == 0:
                    self._reserve_exit_label(source)

    def _reserve_exit_label(self, block: Block) -> None:
        """Upstream numbers a phi's predecessors here, and later ids depend on that."""
        if block not in self.exit_labels:
            constructs = [op for op in block.ops() if is_construct(op)]
            self._label(constructs[-1].regions[0].blocks[-1] if constructs else block)

    def _block(self, block: Block) -> None:
        if block not in self.lead_ins:
            self._open(block)
        self._contents(block)

    def _contents(self, block: Block, merge: Sequence[int] = ()) -> None:
        """`merge` is an instruction to go just before the terminator."""
        ids, body, plain, module = self.ids, self.body, self.plain, self.module
        op = block.first
        while op is not None:
            if op.next is None:
                body += merge
                self.exit_labels[block] = self.label
            opening = plain.get(op.signature)
            if opening is None:
                self._write_op(op)
            else:
                body += opening
                if op.only_result is not None:
                    ids[op.only_result] = module.bound
                    body.append(module.new_id())
                body += [ids.get(each) or self._id(each) for each in op.operands]
            op = op.next

    def _write_op(self, op: Operation) -> None:
        if op.signature.discardable and op.definition in _WRITERS and op.definition is not CALL:
            _warn_of_lost_decorations(op)
        try:
            _WRITERS.get(op.definition, FunctionWriter._instruction)(self, op)
        except Invalid as fault:
            raise op.locate(fault) from None

    def _construct(self, op: Operation) -> None:
        region = op.regions[0]
        if not region.blocks:
            return
        if region.entry.arguments:
            raise Invalid("cannot be serialized with arguments on its entry block")
        is_loop = op.definition is control.LOOP
        layout = ConstructLayout(region, is_loop)
        header, latch, end, order = layout.header, layout.latch, layout.end, layout.order
        self.lead_ins.update(layout.lead_ins)
        for block in layout.labelled_first():
            self._label(block)
        self._find_edges(region, [region.entry, *order])
        self.exit_labels[region.entry] = self.label
        emit(self.body, OP["Branch"], self.labels[header])

        enum = enums.LOOP_CONTROL if is_loop else enums.SELECTION_CONTROL
        flags = _enum_word(enum, op, enum.mnemonic)
        merge: list[int] = []
        if is_loop:
            parameters = [each & WORD_MASK for each in op.get("parameters") or ()]
            emit(merge, OP["LoopMerge"], self.labels[end], self.labels[latch], flags, *parameters)
        elif header.terminator().definition in (control.CONDITIONAL_BRANCH, control.SWITCH):
            emit(merge, OP["SelectionMerge"], self.labels[end], flags)
        self._open(header)
        if is_loop and any(map(is_construct, header.ops())):
            # The merge instruction must stay in the block that the back edge goes to.
            self.body += merge
            merge = []
            emit(self.body, OP["Branch"], self.module.bound)
            self._start(self.module.new_id())
        self._contents(header, merge)
        for block in order[1:]:
            self._block(block)
        self._open(end)
        for result, value in zip(op.results, end.terminator().operands):
            self.ids[result] = self._id(value)

    # Terminators

    def _branch(self, op: Operation) -> None:
        (target,) = op.successors
        if target in self.lead_ins:
            self.ids.update(zip(target.arguments, [self._id(each) for each in op.operands]))
        else:
            emit(self.body, OP["Branch"], self._label(target))

    def _conditional_branch(self, op: Operation) -> None:
        labels = [self._label(block) for block in op.successors]
        weights = [weight & WORD_MASK for weight in op.get("branch_weights") or ()]
        emit(self.body, OP["BranchConditional"], self._id(op.operands[0]), *labels, *weights)

    def _switch(self, op: Operation) -> None:
        operands = [self._id(op.operands[0]), self._label(op.successors[0])]
        for literal, block in zip(control.literals_of(op), op.successors[1:]):
            operands += [*literal_words(literal, op.type_of("selector")), self._label(block)]
        emit(self.body, OP["Switch"], *operands)

    # Other ops

    def write_constant(self, op: Operation) -> bool:
        """Write the op only if it is a constant, which needs no function around it."""
        if op.definition in _CONSTANTS:
            self._constant(op)
        return op.definition in _CONSTANTS

    def _constant(self, op: Operation) -> None:
        self.ids[op.result] = _CONSTANTS[op.definition](self.module, op)

    def _spec_operation(self, op: Operation) -> None:
        wrapped = op.regions[0].ops()[0]
        opcode = instruction_of(wrapped.definition).opcode
        self.ids[op.result] = self.module.spec_operation_id(
            op.result.type, opcode, *self._fields(wrapped)
        )

    def _define(self, op: Operation) -> int:
        id = self.module.new_id()
        self.ids.update(dict.fromkeys(op.results, id))
        return id

    def _call(self, op: Operation) -> None:
        type_id = self.module.type_id(op.result.type if op.results else NONE)
        callee, id = self.module.symbol_id(op.get("callee")), self._define(op)
        emit(self.body, OP["FunctionCall"], type_id, id, callee, *map(self._id, op.operands))
        self.module.decorate(id, op.signature.discardable)

    def _fields(self, op: Operation) -> list[int]:
        words: list[int] = []
        omitted = 0  # masks, which must be written as empty if a later one is not
        for name in instruction_of(op.definition).layout:
            kind = op.definition.attributes.get(name)
            if kind is None:
                words += map(self._id, op.group(name))
                continue
            attribute, enum = op.attribute(name), enum_of(kind)
            if attribute is None:
                omitted += enum is not None
            elif enum is not None:
                number = _enum_word(enum, op, name)
                words += [*[0] * omitted, self.module.number_id(number) if enum.by_id else number]
            elif isinstance(attribute, TypeAttr):
                words.append(self.module.type_id(attribute.value))
            elif isinstance(attribute, StringAttr):
                words.append(self.module.string_id(attribute.value))
            else:
                numbers = op.get(name) if isinstance(attribute, ArrayAttr) else [op.get(name)]
                words += [number & WORD_MASK for number in numbers]
        return words

    def _instruction(self, op: Operation) -> None:
        module, signature = self.module, op.signature
        instruction = instruction_of(op.definition)
        opcode = instruction.opcode
        result = [module.type_id(op.result.type), self._define(op)] if op.results else []
        fields = self._fields(op)
        if instruction.extended_set:
            result = result or [module.type_id(NONE), module.new_id()]
            fields = [module.extended_set_id(instruction.extended_set), opcode, *fields]
            opcode = OP["ExtInst"]
        elif op.name == "spirv.GenericCastToPtrExplicit":
            fields.append(enums.STORAGE_CLASS.number(op.type_of("result").storage_class))
        elif op.definition is memory.COPY:
            fields = fields[:2] + _copy_accesses(fields[2:], op, module.triple.minor)
        section = self.head if op.definition is memory.VARIABLE else self.body
        emit(section, opcode, *result, *fields)
        if signature.discardable:
            if not result:
                raise Invalid(f"has no result to decorate with '{min(signature.discardable)}'")
            module.decorate(result[1], signature.discardable)
        elif len(fields) == len(op.operands):  # so only ids differ between ops of this signature
            self.plain[signature] = (section[-1 - len(result) - len(fields)], *result[:1])


_CONSTANTS: dict[OpDef, Callable[[ModuleWriter, Operation], int]] = {
    constants.CONSTANT_OP: lambda module, op: module.constant_id(op.get("value"), op.result.type),
    constants.REPLICATE: lambda module, op: module.replicated_id(op.get("value"), op.result.type),
    constants.REFERENCE: lambda module, op: module.symbol_id(op.get("spec_const")),
    memory.ADDRESS_OF: lambda module, op: module.symbol_id(op.get("variable")),
    constants.NULL: lambda module, op: module.null_id(op.result.type),
    op_named("spirv.Undef"): lambda module, op: module.undefined_id(op.result.type),
}

_WRITERS: dict[OpDef, Callable[[FunctionWriter, Operation], None]] = {
    **dict.fromkeys(_CONSTANTS, FunctionWriter._constant),
    constants.SPEC_OPERATION: FunctionWriter._spec_operation,
    **dict.fromkeys(CONSTRUCTS, FunctionWriter._construct),
    control.BRANCH: FunctionWriter._branch,
    control.CONDITIONAL_BRANCH: FunctionWriter._conditional_branch,
    control.SWITCH: FunctionWriter._switch,
    CALL: FunctionWriter._call,
}
