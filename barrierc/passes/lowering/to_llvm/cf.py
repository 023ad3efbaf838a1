"""Lowers branches, with the arguments of the blocks that they reach, and assertions.

cf.br ^bb1(%i : index)   =>   llvm.br ^bb1(%i : i64)
"""

from __future__ import annotations

from collections.abc import Mapping

from barrierc.dialects.common.branches import case_attribute, case_values
from barrierc.dialects.llvm.types import VOID, function, pointer
from barrierc.hints import Any
from barrierc.ir.builtin.attributes import dense_array
from barrierc.ir.builtin.types import I32, IntegerType
from barrierc.ir.queries import dialects_in
from barrierc.ir.terms import Attribute
from barrierc.ir.tree import Operation
from barrierc.passes.lowering.to_llvm.converter import INDEX_BITWIDTH, LLVMTypes
from barrierc.passes.lowering.to_llvm.symbols import c_string, call, declare_function
from barrierc.rewrite.conversion.driver import ConversionRewriter, convert
from barrierc.rewrite.conversion.legality import Target
from barrierc.rewrite.patterns import Patterns

OPTIONS = (INDEX_BITWIDTH,)
BRANCHES = Patterns()
ASSERTIONS = Patterns()


def run(op: Operation, options: Mapping[str, Any]) -> None:
    # The other ops count as legal, which keeps the driver from folding them.
    others = dialects_in(op) - {"cf"}
    target = Target(legal=["llvm", "builtin", *others], illegal=["cf"])
    convert(op, PATTERNS, target, LLVMTypes(op, options["index-bitwidth"]))


@BRANCHES.on("cf.br", "cf.cond_br", "cf.switch")
def lower_branch(op: Operation, b: ConversionRewriter) -> Operation:
    for block in op.successors:
        b.convert_block(block)
    attributes = op.attributes()
    if annotation := attributes.pop("llvm.loop_annotation", None):
        attributes["loop_annotation"] = annotation
    if "flag" in op.definition.operands:
        _retype_cases(op, b, attributes)
    groups = [b.group(name) for name in op.definition.operands]
    return b.create(
        op.name.replace("cf.", "llvm."), *groups, successors=op.successors, extra=attributes
    )


def _retype_cases(op: Operation, b: ConversionRewriter, attributes: dict[str, Attribute]) -> None:
    """A switch's flag may have lost its signedness, and its operands may have been taken apart."""
    flag = b.operand("flag").type
    assert isinstance(flag, IntegerType)
    attributes.pop("case_values", None)
    if (values := case_attribute(case_values(op), flag)) is not None:
        attributes["case_values"] = values
    sizes = [len(b.successor_operands(at)) for at in range(1, len(op.successors))]
    attributes["case_operand_segments"] = dense_array(sizes, I32)


@ASSERTIONS.on("cf.assert")
def lower_assertion(op: Operation, b: ConversionRewriter) -> Operation:
    block, condition = op.block, b.operand("arg")
    assert block is not None and block.region is not None
    if op.next is not None or block is block.region.blocks[-1]:
        # Cutting after all the block's assertions at once, from its end, moves each op only once.
        for each in reversed(block.ops()):
            if each.definition is op.definition:
                b.split_block(block, each.next)
    rest = block.region.blocks[b.index_of(block) + 1]
    failure = b.add_block(block.region)
    b.place_at_end(failure)
    message = c_string(b, op, "assert_msg", op.get("msg"))
    call(b, declare_function(b, op, "puts", function(VOID, [pointer()])), [message])
    call(b, declare_function(b, op, "abort", function(VOID, [])), [])
    b.create("llvm.unreachable")
    b.place_at_end(block)
    return b.create("llvm.cond_br", condition, successors=[rest, failure])


PATTERNS = BRANCHES + ASSERTIONS
