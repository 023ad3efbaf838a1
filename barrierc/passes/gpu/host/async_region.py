"""Chains a function's GPU ops by tokens, and waits only where the host may need their work.

gpu.memcpy %d, %h             %0 = gpu.wait async
gpu.launch_func @m::@k   =>   %1 = gpu.memcpy async [%0] %d, %h
return                        %2 = gpu.launch_func async [%1] @m::@k
                              gpu.wait [%2]
                              return
"""

from __future__ import annotations

from barrierc.dialects.gpu.attributes import AsyncTokenType
from barrierc.ir.builder import Builder
from barrierc.ir.effects import effects_of
from barrierc.ir.tree import Block, Operation, Value
from barrierc.passes.gpu.host.streams import DEPENDENCIES, takes_tokens
from barrierc.passes.options import Options

TOKEN = AsyncTokenType.of()


def run(function: Operation, options: Options) -> bool:
    blocks: dict[Block, None] = {}
    for op in function.walk(post_order=True):
        if op.name == "gpu.launch":
            raise op.error("replace with gpu.launch_func first", "run gpu-kernel-outlining")
        if op.block is not None and _can_be_chained(op):
            blocks[op.block] = None
    for block in blocks:
        _chain(block)
    return bool(blocks)


def _can_be_chained(op: Operation) -> bool:
    """A launch that names its stream cannot."""
    return takes_tokens(op) and not (op.name == "gpu.launch_func" and op.group("asyncObject"))


def _chain(block: Block) -> None:
    """No token leaves the block."""
    token: Value | None = None
    b = Builder()
    for op in block.ops():
        b.place_before(op)
        b.location = op.location
        if _can_be_chained(op):
            if op.name != "gpu.wait":
                token = token or b.value("gpu.wait", result=TOKEN)
                op = op if op.group("asyncToken") else _with_token(op, b)
            if token is not None and token not in op.group(DEPENDENCIES):
                op.set_group(DEPENDENCIES, [token, *op.group(DEPENDENCIES)])
            token = op.optional("asyncToken")
        elif token is not None and (op.next is None or effects_of(op)):
            b.create("gpu.wait", [token], results=[])
            token = None


def _with_token(op: Operation, b: Builder) -> Operation:
    groups = [op.group(name) for name in op.definition.operands]
    results = [*op.signature.result_types, TOKEN]
    made = b.create(op.name, *groups, results=results, extra=op.attributes())
    op.replace_uses(made.results[:-1])
    op.erase()
    return made
