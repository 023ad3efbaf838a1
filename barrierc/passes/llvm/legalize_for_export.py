"""Does away with what LLVM IR cannot say: two edges to one phi, and fragments of fragments.

llvm.cond_br %c, ^a(%x), ^a(%y)    =>      llvm.cond_br %c, ^a(%x), ^b(%y)
                                         ^b(%0: i32):
                                           llvm.br ^a(%0)
"""

from __future__ import annotations

from barrierc.dialects.llvm.debug_info import Expression
from barrierc.dialects.llvm.types import is_outwardly_compatible
from barrierc.ir.builder import Builder
from barrierc.ir.tree import Block, Operation
from barrierc.passes.options import Options


def run(root: Operation, options: Options) -> None:
    for op in root.walk():
        if len(op.successors) > 1 and op.definition.dialect != "spirv":  # which takes no llvm.br
            _separate_edges(op)
        for name, attribute in op.signature.properties.items():
            if isinstance(attribute, Expression):
                op.set_attribute(name, attribute.with_merged_fragments())


def _separate_edges(branch: Operation) -> None:
    edges: dict[Block, list[int]] = {}
    for index, target in enumerate(branch.successors):
        if target.arguments and all(map(is_outwardly_compatible, target.argument_types())):
            edges.setdefault(target, []).append(index)
    successors, b = list(branch.successors), Builder(branch.location)
    for target, indices in edges.items():
        assert target.region is not None
        for index in indices[1:]:
            relay = successors[index] = target.region.add(Block())
            for argument in target.arguments:
                relay.add_argument(argument.type, argument.location)
            b.place_at_end(relay)
            b.create("llvm.br", relay.arguments, successors=[target])
    if successors != branch.successors:
        branch.set_successors(successors)
