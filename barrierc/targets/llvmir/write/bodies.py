"""Writes the blocks of a function by filling in one template for each op.

This is the hot loop of translation. A value's or block's `name` holds its text in LLVM IR.
"""

from __future__ import annotations

from barrierc.dialects.llvm.types import has_values
from barrierc.hints import TYPE_CHECKING, Final
from barrierc.ir.builtin.locations import Location
from barrierc.ir.builtin.types import TOKEN
from barrierc.ir.cfg import post_order
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.dialect import op_named
from barrierc.ir.signature import Signature, signature
from barrierc.ir.tree import NO_VALUES, Block, Operation, Region, Value
from barrierc.targets.llvmir.spelling import type_text
from barrierc.targets.llvmir.write.builder import DEBUG_LOCATION, FIRST_SUCCESSOR
from barrierc.targets.llvmir.write.module import Module
from barrierc.targets.llvmir.write.templates import (
    Template,
    exact_template,
    general_template,
    refusal,
)
from barrierc.targets.llvmir.write.values import POISON, Constant, member_count

if TYPE_CHECKING:
    from barrierc.targets.llvmir.write.constants.insertions import Insertions

_COMMENT_COLUMN: Final = 50
_UNWRITTEN: Final = Template()
_LARGE: Final = 500  # characters or members of a constant that make deferring insertions pay


class Edge:
    def __init__(self, source: Block, values: list[Value]) -> None:
        self.source = source
        self.values = values


class BasicBlock:
    """A block as LLVM IR has it. `last` and `targets` are its terminator and successors."""

    def __init__(self, block: Block, last: Operation) -> None:
        self.block = block
        self.last = last
        self.targets = last.successors
        self.incoming: list[Edge] = []
        self.first_number = 0
        self.number_count = 0
        self.text = ""  # of all but the label, the phis and the terminator
        self.ending = _UNWRITTEN


class BodyWriter:
    def __init__(self, module: Module, keeps_names: bool) -> None:
        self.module = module
        self.keeps_names = keeps_names
        self.templates: dict[Signature, Template] = {}
        self.constants: dict[Value, Constant] = {}
        self.insertions: Insertions | None = None  # once `constants` holds a large one
        self.names: list[str] = []  # "%0", "%1" and so on
        self.number = 0

    def evaluate(self, op: Operation) -> None:
        """Translate an op outside any function, where there is no room for instructions."""
        if self.insertions is not None and self.insertions.defer(op):
            return
        if any([operand not in self.constants for operand in op.operands]):
            raise op.error("uses a value that is not yet defined")
        template = self._exact(op)
        if template.texts and op.parent() is self.module.op:
            message = "cannot be translated to LLVM IR without an active insertion point"
            raise refusal(op, Invalid(message, "it belongs in a function"))
        if template.texts:
            raise op.error(
                "does not fold to a constant",
                "LLVM IR has no instructions outside functions, and few constant expressions",
            )
        for value, result in zip(op.results, template.results, strict=True):
            constant = (
                result if isinstance(result, Constant) else self.constant(op.operands[result])
            )
            self._define(value, constant)

    def constant(self, value: Value) -> Constant:
        """Of a result of an op that was evaluated."""
        if self.insertions is not None:
            self.insertions.settle(value)
        return self.constants[value]

    def _define(self, value: Value, constant: Constant) -> None:
        value.name = constant.text
        self.constants[value] = constant
        if self.insertions is None and max(len(value.name), member_count(value.type)) > _LARGE:
            from barrierc.targets.llvmir.write.constants.insertions import Insertions

            self.insertions = Insertions(self.constants)

    def write(self, region: Region) -> str:
        """The text between the braces. The entry block's arguments are numbered from 0."""
        outer = self.constants, self.insertions
        self.constants, self.insertions = {}, None
        basic_blocks = _basic_blocks(region)
        layout = list(basic_blocks.values())
        self._write_blocks(region, basic_blocks)
        out: list[str] = []
        numbers = self.names
        if self.keeps_names:  # only now is it known which number each value has
            from barrierc.targets.llvmir.write.source_names import slot_names

            self.names = slot_names(region, sum([each.number_count for each in layout]))
            self.constants, self.insertions = {}, None
            self._write_blocks(region, basic_blocks)
            if not region.entry.name[1:].isdigit():
                out.append(region.entry.name[1:] + ":\n")
        for basic_block in layout:
            if basic_block is not layout[0]:
                self._write_head(basic_block, out)
            out.append(basic_block.text)
            self._fill(basic_block.ending, basic_block.last, basic_block.targets, out)
        self.constants, self.insertions = outer
        self.names = numbers
        return "".join(out)

    def parameter_names(self, region: Region) -> list[str]:
        if not self.keeps_names:
            return [f"%{index}" for index in range(len(region.entry.arguments))]
        from barrierc.targets.llvmir.write.source_names import parameter_names

        return parameter_names(region)

    def _write_blocks(self, region: Region, basic_blocks: dict[Block, BasicBlock]) -> None:
        layout = list(basic_blocks.values())
        if _flows_forward(layout):
            self.number = 0
            for basic_block in layout:
                self._write_block(basic_block)
        else:
            self._write_out_of_order(layout, _dominance_order(region, basic_blocks))

    def _write_out_of_order(self, layout: list[BasicBlock], order: list[BasicBlock]) -> None:
        """Folding must meet definitions first but numbers follow the layout, so count first."""
        for _ in range(2):
            self.constants, self.insertions = {}, None
            for basic_block in layout:
                _forget_names(basic_block.block)
            for basic_block in order:
                self.number = basic_block.first_number
                self._write_block(basic_block)
            number = 0
            for basic_block in layout:
                basic_block.first_number = number
                number += basic_block.number_count

    def _reserve(self, count: int) -> None:
        names = self.names
        while len(names) < self.number + count:
            names.append(f"%{len(names)}")

    def _write_block(self, basic_block: BasicBlock) -> None:
        block, names, start = basic_block.block, self.names, self.number
        count = len(block.arguments)
        self._reserve(count + 1)
        is_entry = block.region is not None and block is block.region.blocks[0]
        block.name = names[start + count if is_entry else start]
        for index in range(count):
            block.arguments[index].name = names[start + index if is_entry else start + index + 1]
        self.number += count + 1
        out: list[str] = []
        op = block.first
        while op is not None and op is not basic_block.last:
            template = self._template(op)
            if self.number + template.value_count > len(names):
                self._reserve(template.value_count + 64)
            self._fill(template, op, op.successors, out)
            result = op.only_result
            if template.is_plain and result is not None:
                result.name = names[self.number]
            elif template.results:
                self._name_results(template, op)
            self.number += template.value_count
            op = op.next
        basic_block.ending = self._template(basic_block.last)
        basic_block.text = "".join(out)
        basic_block.number_count = self.number - start

    def _write_head(self, basic_block: BasicBlock, out: list[str]) -> None:
        block, edges = basic_block.block, basic_block.incoming
        edges.reverse()  # LLVM lists the latest first
        sources = ", ".join([edge.source.name for edge in edges])
        label = (block.name[1:] + ":").ljust(_COMMENT_COLUMN - 1) + " "
        out.append(
            f"\n{label}; preds = {sources}\n" if sources else f"\n{label}; No predecessors!\n"
        )
        for index in range(len(block.arguments)):
            argument = block.arguments[index]
            if argument.type is TOKEN or not has_values(argument.type):
                raise Invalid(
                    f"has a block argument of type '{argument.type}', which no phi may have"
                )
            choices = [f"[ {edge.values[index].name}, {edge.source.name} ]" for edge in edges]
            phi = f"phi {type_text(argument.type)} {', '.join(choices)}"
            out.append(f"  {argument.name} = {phi}{self._attachment(argument.location)}\n")

    def _template(self, op: Operation) -> Template:
        if self.insertions is not None and self.insertions.defer(op):
            return _UNWRITTEN
        template = self.templates.get(op.signature)
        if template is None:
            template = self.templates[op.signature] = general_template(self.module, op)
        for guard in template.guards:
            for position in guard:
                if op.operand_at(position) not in self.constants:
                    break
            else:
                return self._exact(op)
        return template

    def _exact(self, op: Operation) -> Template:
        return exact_template(self.module, op, [self.constants.get(each) for each in op.operands])

    def _fill(
        self, template: Template, op: Operation, targets: list[Block], out: list[str]
    ) -> None:
        texts, positions = template.texts, template.positions
        if not texts:
            return
        out.append(texts[0])
        for index in range(len(positions)):
            position = positions[index]
            if position < 0:
                out.append(self.names[self.number - 1 - position])
            elif position < DEBUG_LOCATION:
                out.append(op.operand_at(position).name)
            elif position == DEBUG_LOCATION:
                out.append(self._attachment(op.location))
            else:
                out.append(targets[position - FIRST_SUCCESSOR].name)
            out.append(texts[index + 1])

    def _attachment(self, location: Location) -> str:
        debug = self.module.debug
        try:
            return "" if debug is None else debug.attachment(location)
        except Invalid as fault:
            raise Invalid(f"an op {fault.message}").at(location) from None

    def _name_results(self, template: Template, op: Operation) -> None:
        for index in range(len(template.results)):
            value, result = op.only_result or op.results[index], template.results[index]
            if isinstance(result, Constant):
                self._define(value, result)
            elif result < 0:
                value.name = self.names[self.number - 1 - result]
            else:
                value.name = op.operand_at(result).name


def _basic_blocks(region: Region) -> dict[Block, BasicBlock]:
    basic_blocks = {block: BasicBlock(block, block.terminator()) for block in region.blocks}
    for basic_block in list(basic_blocks.values()):
        last = basic_block.last
        repeats: dict[Block, list[int]] = {}
        for index, target in enumerate(last.successors):
            values = last.successor_operands(index) if target.arguments else NO_VALUES
            if target in repeats:
                repeats[target].append(index)
                continue
            basic_blocks[target].incoming.append(Edge(basic_block.block, values))
            if target.arguments:
                repeats[target] = []
        for indices in repeats.values():
            for index in indices:
                detour = _detour(basic_block, index, last.successor_operands(index))
                basic_blocks[detour.block] = detour
    for detour in list(basic_blocks.values())[len(region.blocks) :]:
        basic_blocks[detour.targets[0]].incoming.append(Edge(detour.block, detour.last.operands))
    return basic_blocks


def _detour(source: BasicBlock, index: int, values: list[Value]) -> BasicBlock:
    """A block for a second edge to one successor, which a phi could not tell from the first.

    The op tree is left as it is.
    """
    block, target = Block(), source.targets[index]
    arguments: list[Value] = [
        block.add_argument(each.type, each.location) for each in target.arguments
    ]
    branch = signature(op_named("llvm.br"), block.argument_types(), [], {}, {})
    detour = BasicBlock(block, Operation(branch, arguments, source.last.location))
    detour.targets = [target]
    detour.incoming.append(Edge(source.block, values))
    if source.targets is source.last.successors:
        source.targets = list(source.targets)
    source.targets[index] = block
    return detour


def _dominance_order(region: Region, basic_blocks: dict[Block, BasicBlock]) -> list[BasicBlock]:
    """Reverse post-order, and then the blocks that it leaves out."""
    reached = [basic_blocks[block] for block in reversed(post_order(region))]
    return list(dict.fromkeys(reached + list(basic_blocks.values())))


def _flows_forward(layout: list[BasicBlock]) -> bool:
    """Whether each block is reached from an earlier one, and so follows its dominators."""
    reached = {layout[0].block}
    for basic_block in layout:
        if basic_block.block not in reached:
            return False
        for target in basic_block.targets:
            reached.add(target)
    return True


def _forget_names(block: Block) -> None:
    """Code that never runs may use a value before its definition."""
    for argument in block.arguments:
        argument.name = POISON
    for op in block.ops():
        for result in op.results:
            result.name = POISON
