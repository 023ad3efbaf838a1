"""Turns matrix products on vectors into those that the lanes of a subgroup do together.

%a = vector.transfer_read %m[%i, %j], %pad      =>   %a = gpu.subgroup_mma_load_matrix %m[%i, %j]
%d = vector.contract {...} %a, %b, %c                %d = gpu.subgroup_mma_compute %a, %b, %c

The old ops stay, unused, for --canonicalize to delete.
"""

from __future__ import annotations

from barrierc.ir.tree import Operation, Value
from barrierc.passes.options import Option, Options
from barrierc.passes.vector.to_gpu import preparation, subgroup, warp
from barrierc.passes.vector.to_gpu.webs import Emitter, convertible_ops
from barrierc.rewrite.greedy import rewrite_greedily
from barrierc.rewrite.patterns import Rewriter

OPTIONS = (Option("use-nvgpu", False, "Make nvgpu.mma.sync, in place of gpu.subgroup_mma_compute"),)


class _Converter:
    """Makes a twin of each vector, which holds it spread over the lanes."""

    def __init__(self) -> None:
        self.b = Rewriter()
        self.twins: dict[Value, Value] = {}

    def convert(self, op: Operation, emit: Emitter) -> None:
        twin = emit(self.b, *[self.twins[each] for each in op.operands if each in self.twins])
        if twin is None:
            self.b.erase(op)
        else:
            self.twins[op.result] = twin

    def extend_loop(self, op: Operation) -> None:
        """Carry the twins after the loop's own values."""
        inits, body = op.operands[3:], op.regions[0].entry
        added = {at: self.twins[each] for at, each in enumerate(inits) if each in self.twins}
        carried = [*inits, *added.values()]
        types = [each.type for each in carried]
        loop = self.b.create(
            "scf.for", *op.operands[:3], carried, results=types, extra=op.attributes()
        )
        self.b.move_blocks(op.regions[0], loop.regions[0])
        for at, result in zip(added, loop.results[len(inits) :], strict=True):
            self.twins[body.arguments[1 + at]] = body.add_argument(result.type, op.location)
            self.twins[loop.results[at]] = result
        self.b.replace(op, loop.results[: len(inits)])

    def extend_yield(self, op: Operation) -> None:
        """The old vectors no longer change, so that they are plainly unused."""
        loop = op.parent()
        assert loop is not None
        pairs = zip(op.operands, loop.operands[3:], strict=False)
        kept = [init if each in self.twins else each for each, init in pairs]
        op.set_operands([*kept, *[self.twins[each] for each in op.operands if each in self.twins]])


def run(root: Operation, options: Options) -> None:
    target = (warp if options["use-nvgpu"] else subgroup).TARGET
    rewrite_greedily(root, preparation.CONTRACTIONS.given(target) + preparation.TRANSPOSES)
    converter = _Converter()
    for op, emit in convertible_ops(root, target).items():
        converter.b.start_at(op)
        if emit is not None:
            converter.convert(op, emit)
        elif op.regions:
            converter.extend_loop(op)
        else:
            converter.extend_yield(op)
