"""Turns a function's blocks into a region. Phis become block arguments."""

from __future__ import annotations

from barrierc.dialects.llvm.types import VOID
from barrierc.hints import Final
from barrierc.ir.builtin.locations import UNKNOWN, Location
from barrierc.ir.cfg import Dominance
from barrierc.ir.diagnostics import DiagnosticError, Invalid
from barrierc.ir.signature import Signature
from barrierc.ir.tree import Block, BlockArgument, Operation, Value
from barrierc.targets.llvmir.read.attachments import attach
from barrierc.targets.llvmir.read.calls import resolve_call
from barrierc.targets.llvmir.read.constants import ConstantPool, block_tag, instruction_signature
from barrierc.targets.llvmir.read.importer import Importer, new_block, signature_of
from barrierc.targets.llvmir.read.parse.entities import (
    BasicBlock,
    Constant,
    Instruction,
    Local,
    MetadataOperand,
    Node,
    Operand,
    Statement,
    Symbol,
)

# Where the alignment that an instruction leaves out comes from: the type of this operand, or of
# the result. An atomic update's is that type's size.
_ALIGNED_LIKE: Final = {"llvm.load": None, "llvm.store": 0, "llvm.atomicrmw": 1, "llvm.cmpxchg": 1}
# The attribute that divides the operands among a terminator's many successors.
_SEGMENT_FIELDS: Final = {
    "llvm.switch": "case_operand_segments",
    "llvm.indirectbr": "indbr_operand_segments",
}


def _complete(importer: Importer, instruction: Instruction, offset: int) -> None:
    """Add what depends on the rest of the module. It is done once for all that share it."""
    name, values = instruction.name, instruction.values
    if instruction.site is not None:
        resolve_call(importer, instruction, instruction.site, offset)
    elif name == "llvm.alloca" and values["alignment"] is None:
        values["alignment"] = importer.layout.alignment(values["elem_type"], True)
    elif name in _ALIGNED_LIKE and values["alignment"] is None:
        at, layout = _ALIGNED_LIKE[name], importer.layout
        type = instruction.type if at is None else instruction.operands[at].type
        values["alignment"] = layout.store_size(type) if at == 1 else layout.alignment(type)
    if instruction.attachments:
        attach(importer, instruction, offset)
    instruction.is_complete = True


class BodyConverter:
    def __init__(self, importer: Importer, symbol: Symbol, function: Operation) -> None:
        self.importer = importer
        self.symbol = symbol
        self.order = self._reverse_post_order()
        reachable = set(self.order)
        self.blocks: dict[str, Block] = {}
        for name, each in symbol.blocks.items():
            if each in reachable:
                self.blocks[name] = new_block(function.regions[0])
            elif (symbol.name, name) in importer.module.addressed_blocks:
                raise importer.error(each.offset, f"unreachable block '{name}' with address taken")
        entry = function.regions[0].entry
        self.constants = ConstantPool(importer, entry)
        self.values: dict[str, Value] = {}
        self.incoming: dict[Statement, dict[str, Operand]] = {}  # of each phi, by predecessor
        self.records: list[tuple[Statement, Operation, bool]] = []  # for `_add_record`
        self.dominance = Dominance()
        self.locations: dict[Node, Location] = {}
        for parameter in symbol.parameters:
            argument = BlockArgument(parameter.type, entry, function.location)
            entry.arguments.append(argument)
            self.values[parameter.name] = argument

    def _successors(self, block: BasicBlock) -> list[BasicBlock]:
        last, blocks = block.statements[-1], self.symbol.blocks
        names = [last.names[hole] for hole in last.instruction.targets]
        for name in names:
            if name not in blocks:
                raise self.importer.error(last.offset, f"use of undefined label '%{name}'")
            if not blocks[name].number:
                raise self.importer.error(last.offset, "entry block must not have predecessors")
        return [blocks[name] for name in names]

    def _reverse_post_order(self) -> list[BasicBlock]:
        """Of the reachable blocks. It meets every value before the uses that it dominates."""
        entry = next(iter(self.symbol.blocks.values()))
        if entry.phis:
            raise self.importer.error(entry.phis[0].offset, "entry block must not have phis")
        order: list[BasicBlock] = []
        seen, path = {entry}, [(entry, self._successors(entry)[::-1])]
        while path:
            block, pending = path[-1]
            if not pending:
                order.append(block)
                path.pop()
            elif (successor := pending.pop()) not in seen:
                seen.add(successor)
                path.append((successor, self._successors(successor)[::-1]))
        return order[::-1]

    def convert(self) -> None:
        for each in self.order:
            self._convert_block(each, self.blocks[each.name])
        for record, before, is_early in self.records:
            try:
                self._add_record(record, before, is_early)
            except Invalid as fault:
                raise fault.at(self.importer.location(record.offset)) from None
        if self.importer.options.keeps_names:
            for name, block in self.blocks.items():
                block.source_name = name
            for name, value in self.values.items():
                value.source_name = name.replace("#", "_")  # that would mark one of a group

    def _convert_block(self, source: BasicBlock, block: Block) -> None:
        importer = self.importer
        for phi in source.phis:
            argument = BlockArgument(phi.instruction.type, block, self._location(phi))
            block.arguments.append(argument)
            self.values[phi.result] = argument
        if (self.symbol.name, source.name) in importer.module.addressed_blocks:
            tag = block_tag(importer, self.symbol.name, source.name)
            importer.add_op(block, "llvm.blocktag", {"tag": tag}, importer.location(source.offset))
        records: list[tuple[Statement, bool]] = []  # since the last instruction
        for statement in source.statements:
            instruction = statement.instruction
            if instruction.is_record:
                records.append((statement, self._is_undefined(statement)))
                continue
            try:
                if not instruction.is_complete:
                    _complete(importer, instruction, statement.offset)
                op = (
                    self._branch(statement, source)
                    if instruction.targets
                    else self._operation(statement)
                )
            except Invalid as fault:
                raise fault.at(importer.location(statement.offset)) from None
            block.append(op)
            if records:
                self.records += [(record, op, is_early) for record, is_early in records]
                records.clear()

    def _location(self, statement: Statement) -> Location:
        node = statement.location
        debug = UNKNOWN if node is None else self.locations.get(node)
        if debug is None:
            from barrierc.targets.llvmir.read.debug_info import debug_importer

            assert node is not None
            debug = self.locations[node] = debug_importer(self.importer).location(node)
        return self.importer.location(statement.offset, debug)

    def _value(self, operand: Operand, user: Statement) -> Value:
        if isinstance(operand, Local):
            value = self.values.get(user.names[operand.hole])
            if value is None or value.type is not operand.type:
                raise self._misuse(operand, user)
            return value
        if not isinstance(operand, Constant):
            raise Invalid("only an intrinsic can take metadata")
        return self.constants.value(operand, user.offset)

    def _misuse(self, operand: Local, user: Statement) -> DiagnosticError:
        name = user.names[operand.hole]
        message = f"use of undefined value '%{name}'"
        if name in self.values:
            found, wanted = self.values[name].type, operand.type
            message = f"'%{name}' defined with type '{found}' but expected '{wanted}'"
        elif self._defines(name):
            message = f"the definition of '%{name}' does not dominate this use"
        return self.importer.error(user.offset, message)

    def _defines(self, name: str) -> bool:
        blocks = self.symbol.blocks.values()
        return any(
            each.result == name for block in blocks for each in block.phis + block.statements
        )

    def _operation(self, statement: Statement) -> Operation:
        instruction = statement.instruction
        operands = [self._value(each, statement) for each in instruction.operands]
        if instruction.picks is not None:
            operands = [operands[at] for at in instruction.picks]
        signature = instruction.signature
        if signature is None:
            signature = instruction.signature = instruction_signature(instruction)
        op = Operation(signature, operands, self._location(statement))
        if statement.result:
            self.values[statement.result] = op.result
        return op

    # Branches

    def _passed(self, target: str, source: BasicBlock) -> list[Value]:
        passed: list[Value] = []
        for phi in self.symbol.blocks[target].phis:
            incoming = self.incoming.get(phi)
            if incoming is None:
                labels = [phi.names[hole] for hole in phi.instruction.targets]
                incoming = self.incoming[phi] = dict(zip(labels, phi.instruction.operands))
            operand = incoming.get(source.name)
            if operand is None:
                message = f"the phi has no value for its predecessor '%{source.name}'"
                raise self.importer.error(phi.offset, message)
            passed.append(self._value(operand, phi))
        return passed

    def _branch(self, statement: Statement, source: BasicBlock) -> Operation:
        instruction = statement.instruction
        targets = [statement.names[hole] for hole in instruction.targets]
        if instruction.name in _SEGMENT_FIELDS:  # upstream converts its operand first
            self._value(instruction.operands[0], statement)
        passed = [self._passed(target, source) for target in targets]
        operands = [self._value(each, statement) for each in instruction.operands]
        for group in passed:
            operands += group
        signature = _branch_signature(instruction, operands, [len(group) for group in passed])
        op = Operation(signature, operands, self._location(statement))
        op.successors = [self.blocks[target] for target in targets]
        return op

    # Debug records

    def _add_record(self, record: Statement, before: Operation, is_early: bool) -> None:
        """`is_early` says that it comes before its value. Then it must move, to just after that."""
        from barrierc.targets.llvmir.read.debug_info import debug_importer

        importer, name = self.importer, f"llvm.intr.dbg.{record.instruction.name}"
        subject, values = debug_importer(importer).record(record)
        if not values or self._is_undefined(record):
            text = importer.line_at(record.offset)
            importer.drop_hint(record.offset, f"unhandled debug variable record {text}")
            return
        operands = [] if subject is None else [self._value(subject, record)]
        signature = signature_of(name, [each.type for each in operands], VOID, values, [])
        op, block = Operation(signature, operands, self._location(record)), before.block
        home = operands[0].defining_block() if operands else block
        assert block is not None and home is not None
        if operands and (
            importer.options.moves_records or is_early or not self.dominance.dominates(home, block)
        ):
            definer = operands[0].op
            home.insert(op, home.first if definer is None else definer.next)
        else:
            block.insert(op, before)

    def _is_undefined(self, record: Statement) -> bool:
        """Whether it describes a value that is not converted yet, or is in an unreachable block."""
        parts = [
            each.metadata
            for each in record.instruction.operands
            if isinstance(each, MetadataOperand)
        ]
        return any(
            isinstance(each, Local) and record.names[each.hole] not in self.values for each in parts
        )


def _branch_signature(branch: Instruction, operands: list[Value], sizes: list[int]) -> Signature:
    """`sizes` count what each successor is passed."""
    values, groups = branch.values, [1, *sizes]
    if branch.name in _SEGMENT_FIELDS:
        cases = sizes[1:] if branch.name == "llvm.switch" else sizes
        values, groups = {**values, _SEGMENT_FIELDS[branch.name]: cases}, [1, sizes[0], sum(cases)]
    return signature_of(branch.name, [each.type for each in operands], VOID, values, groups)
