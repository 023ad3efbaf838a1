"""Sparse conditional constant propagation. It replaces values, and leaves control flow as it is.

%x = scf.if %true -> i32 { scf.yield %c1 } else { scf.yield %y }
return %x                                                            =>   return %c1
"""

from __future__ import annotations

from barrierc.analysis.dataflow.solver import solve
from barrierc.ir.builder import Builder
from barrierc.ir.effects import is_removable
from barrierc.ir.tree import Block, Operation, Value
from barrierc.passes.options import Options
from barrierc.passes.propagation.constants import Constants, Known
from barrierc.rewrite.folding import materialize
from barrierc.rewrite.greedy import keeps_constants
from barrierc.rewrite.steps import poison_bad_steps

Pool = dict[object, Value]  # the constants at the start of a block


def run(root: Operation, options: Options) -> None:
    _Replacer(solve(root, Constants())).replace_within(root)
    poison_bad_steps(root)


class _Replacer:
    def __init__(self, facts: dict[Value, Known]) -> None:
        self.facts = facts
        self.builder = Builder()
        self.pending: list[tuple[Block, Block, Pool]] = []  # a block, and where its constants go

    def replace_within(self, root: Operation) -> None:
        self._add_blocks(root, None, {})
        while self.pending:
            block, home, pool = self.pending.pop()
            for op in block.ops():
                replaced = [self._replace(result, home, pool) for result in op.results]
                if replaced and all(replaced) and is_removable(op):
                    op.erase()
                elif op.regions:
                    self._add_blocks(op, None if keeps_constants(op) else home, pool)
            for argument in block.arguments:
                self._replace(argument, home, pool)

    def _add_blocks(self, op: Operation, home: Block | None, pool: Pool) -> None:
        for region in op.regions:
            own: Pool = {} if home is None else pool
            self.pending += [(block, home or region.entry, own) for block in region.blocks[::-1]]

    def _replace(self, value: Value, home: Block, pool: Pool) -> bool:
        known = self.facts.get(value)
        if known is None or known.attribute is None:
            return False
        key = (known.dialect, known.attribute, value.type)
        if key not in pool:
            self.builder.place_at_start(home)
            made = materialize(self.builder, known.dialect, known.attribute, value.type)
            if made is None:
                return False
            # Several dialects may leave the making of their constants to one.
            own_key = (made.definition.dialect, known.attribute, value.type)
            pool[key] = pool.setdefault(own_key, made.result)
            if pool[key] is not made.result:
                made.erase()
        value.replace_uses(pool[key])
        return True
