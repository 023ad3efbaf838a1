"""Works out which tokens share a stream, and where each stream can be destroyed."""

from __future__ import annotations

from barrierc.dialects.gpu.attributes import AsyncTokenType
from barrierc.ir.cfg import blocks_in_loops, post_order
from barrierc.ir.tree import Block, Operation, Region, Value

DEPENDENCIES = "asyncDependencies"


def takes_tokens(op: Operation) -> bool:
    return op.definition.dialect == "gpu" and DEPENDENCIES in op.definition.operands


class Streams:
    """An op works on the stream of its first token. `gpu.wait async` starts a new one.

    A stream goes by its first token. One that is handed to other code is never destroyed.
    """

    def __init__(self, root: Operation) -> None:
        self.first_token: dict[Value, Value] = {}
        self.last_user: dict[Value, Operation] = {}
        self.escaped: set[Value] = set()
        self.repeated: set[Block] = set()  # those that lie in a loop of branches
        for region in root.regions:
            self._visit(region)

    def of(self, token: Value) -> Value:
        return self.first_token.get(token, token)

    def ends_at(self, token: Value, wait: Operation) -> bool:
        """Whether nothing can use the token's stream after the wait, not even that wait."""
        stream, block = self.of(token), wait.block
        home = stream.defining_block()
        if stream not in self.first_token or stream in self.escaped or not (home and block):
            return False
        runs_once = home is block or (home.region is block.region and block not in self.repeated)
        return runs_once and self.last_user[stream] is wait

    def _visit(self, region: Region) -> None:
        blocks = region.blocks
        if len(blocks) > 1:
            self.repeated.update(blocks_in_loops(region))
            reachable = post_order(region)[::-1]
            blocks = list(dict.fromkeys([*reachable, *blocks]))
        for block in blocks:
            for op in block.ops():
                if takes_tokens(op):
                    self._follow(op)
                elif AsyncTokenType.of() in op.signature.operand_types:
                    self.escaped.update(map(self.of, op.operands))
                for inner in op.regions:
                    self._visit(inner)

    def _follow(self, op: Operation) -> None:
        awaited, made = op.group(DEPENDENCIES), op.optional("asyncToken")
        forks = made is not None and op.name == "gpu.wait"
        for token in awaited:
            if not (forks and is_recorded_at_source(token, op)):
                self.last_user[self.of(token)] = op
        if made is not None and (forks or not awaited):
            self.first_token[made] = made
        elif made is not None:
            self.first_token[made] = self.of(awaited[0])


def is_recorded_at_source(token: Value, fork: Operation) -> bool:
    """Whether the event for which a `gpu.wait async` waits can follow the token's own op.

    An event serves one wait, so the two must run equally often.
    """
    return token.op is not None and token.op.block is fork.block
