"""Lowers loops and choices to SPIR-V's structured regions. Results pass through variables.

%r = scf.if %c -> f32 {         %v = spirv.Variable
  scf.yield %a : f32            spirv.mlir.selection {
} else {                   =>     spirv.BranchConditional %c, ^then, ^else
  scf.yield %b : f32            ^then:  spirv.Store %v, %a; spirv.Branch ^merge
}                               ^else:  spirv.Store %v, %b; spirv.Branch ^merge
                                ^merge: spirv.mlir.merge
                                }
                                %r = spirv.Load %v
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from barrierc.dialects.spirv.control import literals_attribute
from barrierc.dialects.spirv.types import PointerType
from barrierc.hints import Any
from barrierc.ir.builtin.types import bit_width
from barrierc.ir.traits import constant_integer
from barrierc.ir.tree import Block, Operation, Region, Value
from barrierc.passes.lowering.to_spirv import patterns_of
from barrierc.passes.lowering.to_spirv.arithmetic.formulas import Formula, is_boolean
from barrierc.passes.lowering.to_spirv.converter import lower, require_function
from barrierc.rewrite.conversion.driver import ConversionRewriter
from barrierc.rewrite.patterns import Decline, Patterns

PATTERNS = Patterns()


def run(op: Operation, options: Mapping[str, Any]) -> None:
    others = patterns_of(["arith", "func", "memref", "index"])
    lower(op, PATTERNS + others, options, keeps_casts=False)


class Construct:
    """A selection or a loop in place of `op`, with a variable for each result."""

    def __init__(
        self, op: Operation, b: ConversionRewriter, kind: str, initial: Sequence[Value] = ()
    ) -> None:
        require_function(op)
        self.op, self.b = op, b
        self.types = [b.types.convert(result.type) for result in op.results]
        self.variables = [
            b.value(
                "spirv.Variable", result=PointerType.of(type, "Function"), storage_class="Function"
            )
            for type in self.types
        ]
        if initial:
            self.store(initial)
        control = op.signature.discardable.get(f"spirv.{kind}_control")
        hints: dict[str, Any] = {f"{kind}_control": control or ()}
        self.region = b.create(f"spirv.mlir.{kind}", results=[], **hints).regions[0]
        self.entry = b.add_block(self.region)
        self.merge = b.add_block(self.region)
        b.place_at_end(self.merge)
        b.create("spirv.mlir.merge", [])

    def store(self, values: Sequence[Value]) -> None:
        for variable, value in zip(self.variables, values, strict=True):
            self.b.create("spirv.Store", variable, value)

    def take(self, source: Region) -> Block:
        """Move a region's block ahead of the merge block."""
        block = source.entry
        self.b.convert_block(block)
        self.b.move_blocks(source, self.region, self.merge)
        return block

    def reopen(self, block: Block) -> list[Value]:
        """Go on building in place of a block's terminator. Gives what that passed, converted."""
        b, end = self.b, block.terminator()
        b.start_at(end)
        passed = [each for value in end.operands for each in b.converted(value)]
        b.erase(end)
        b.place_at_end(block)
        return passed

    def branch(self, target: Block, values: Sequence[Value] = ()) -> None:
        self.b.create("spirv.Branch", values, successors=[target])

    def take_case(self, source: Region) -> Block:
        block = self.take(source)
        self.store(self.reopen(block))
        self.branch(self.merge)
        return block

    def place_at_end(self, block: Block) -> None:
        self.b.place_at_end(block)
        self.b.location = self.op.location

    def results(self) -> list[Value]:
        """Upstream loads the last one first."""
        self.b.start_at(self.op)
        pairs = reversed(list(zip(self.variables, self.types, strict=True)))
        return [self.b.value("spirv.Load", variable, result=type) for variable, type in pairs][::-1]


@PATTERNS.on("scf.if")
def lower_if(op: Operation, b: ConversionRewriter) -> list[Value]:
    choice = Construct(op, b, "selection")
    targets = [choice.take_case(each) if each.blocks else choice.merge for each in op.regions]
    choice.place_at_end(choice.entry)
    b.create("spirv.BranchConditional", b.operands[0], [], [], successors=targets)
    return choice.results()


@PATTERNS.on("scf.index_switch")
def lower_switch(op: Operation, b: ConversionRewriter) -> list[Value]:
    selector, cases = b.operands[0], op.get("cases")
    half = 1 << bit_width(selector.type) - 1
    if not all(-half <= case < half for case in cases):
        raise Decline(f"a case does not fit in '{selector.type}'")
    choice = Construct(op, b, "selection")
    targets = [choice.take_case(each) for each in op.regions[1:]]
    default = choice.take_case(op.regions[0])
    choice.place_at_end(choice.entry)
    b.create(
        "spirv.Switch",
        selector,
        successors=[default, *targets],
        literals=literals_attribute(selector.type, cases),
        case_operand_segments=[0] * len(cases),
    )
    return choice.results()


def _surely_runs(op: Operation) -> bool:
    """Whether its bounds are constants, and in order however they are read."""
    lower, upper = (constant_integer(bound) for bound in op.operands[:2])
    return lower is not None and upper is not None and 0 <= lower < upper < 1 << 31


@PATTERNS.on("scf.for")
def lower_for(op: Operation, b: ConversionRewriter) -> list[Value]:
    f, signed, initial = Formula(b, op), not op.get("unsignedCmp"), b.group("initArgs")
    if is_boolean(f.source):
        raise Decline("SPIR-V cannot count in booleans")
    lower, upper, step = (f.extend(each, signed) for each in b.operands[:3])
    loop = Construct(op, b, "loop", () if _surely_runs(op) else initial)
    header = b.add_block(loop.region, [each.type for each in (lower, *initial)], loop.merge)
    counter = header.arguments[0]
    body = b.add_block(loop.region, before=loop.merge)
    b.inline_block(op.regions[0].entry, body, None, header.arguments)

    carried = loop.reopen(body)
    loop.store(carried)
    loop.place_at_end(body)
    loop.branch(header, [f("IAdd", counter, step), *carried])
    loop.place_at_end(loop.entry)
    loop.branch(header, [lower, *initial])
    loop.place_at_end(header)
    goes_on = f.compare("slt" if signed else "ult", counter, upper)
    b.create("spirv.BranchConditional", goes_on, [], [], successors=[body, loop.merge])
    return loop.results()


@PATTERNS.on("scf.while")
def lower_while(op: Operation, b: ConversionRewriter) -> list[Value]:
    loop = Construct(op, b, "loop")
    header, body = (loop.take(each) for each in op.regions)
    goes_on, *passed = loop.reopen(header)
    loop.store(passed)
    b.create("spirv.BranchConditional", goes_on, passed, [], successors=[body, loop.merge])
    loop.branch(header, loop.reopen(body))
    loop.place_at_end(loop.entry)
    loop.branch(header, b.operands)
    return loop.results()
