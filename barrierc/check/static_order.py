"""What may run beside a launch, by the text alone: for host code that could not be followed."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Final

from barrierc.analysis.kernels import FUNCTIONS
from barrierc.ir.interfaces import may_touch_memory
from barrierc.ir.tree import Operation, Value
from barrierc.simulator.models.host.streams import STREAM_CALLS

_LAUNCHES: Final = ("gpu.launch", "gpu.launch_func")
_ONLY_ORDER: Final = ("mgpuStream", "mgpuEvent")  # how the names of such calls start


def has_branching_order(
    functions: list[Operation], may_repeat: Callable[[Operation], bool]
) -> bool:
    """Whether the text leaves room for launches that overlap: its tokens are no single chain."""
    ops = [op for function in functions for op in function.walk()]
    awaiting = [op for op in ops if "asyncDependencies" in op.definition.operands]
    tokens = [token for op in awaiting for token in op.group("asyncToken")]
    launches = [op for op in awaiting if "asyncObject" in op.definition.operands]
    streams = {op: stream for op in launches for stream in op.group("asyncObject")}
    if not streams and not any(op.results for op in launches):
        return False
    heads = [op for op in awaiting if op in launches or op.group("asyncToken")]
    heads = [op for op in heads if not op.group("asyncDependencies") and op not in streams]
    if len(heads) + len(set(streams.values())) > 1 or any(map(may_repeat, heads)):
        return True
    return any(len(token.use_counts()) > 1 for token in tokens) or any(
        may_repeat(op) and token.op is not None and token.op.block is not op.block
        for op in awaiting
        for token in op.group("asyncDependencies")
    )


def launches_beside_accesses(functions: list[Operation], has_branches: bool) -> Iterator[Operation]:
    """Those that may run while a copy or the host uses memory. The first function is the root.

    An op that awaits any token is taken to be in order, unless the order `has_branches`.
    """

    def loose(ops: Sequence[Operation]) -> list[Operation]:
        return [each for op in ops for each in _accesses(op) if has_branches or not _awaited(each)]

    for job in filter(_signalled, [op for each in functions for op in _accesses(each)]):
        beside, last = _until_awaited(job, loose)
        if last is not None and (last.successors or last.parent() is not functions[0]):
            beside += loose(functions)
        if job.name not in _LAUNCHES:
            yield from [op for op in beside if op.name in _LAUNCHES]
        elif any(op.name not in _LAUNCHES for op in beside):
            yield job


def _until_awaited(
    job: Operation, loose: Callable[[Sequence[Operation]], list[Operation]]
) -> tuple[list[Operation], Operation | None]:
    """The accesses that do not wait for `job`; and the terminator, if the host gets there first."""
    handles, op = set(_signalled(job)), job
    beside: list[Operation] = []
    while True:
        if op.next is None:
            parent = op.parent()
            if parent is None or parent.name in FUNCTIONS:
                return beside, op
            handles.update(new for old, new in zip(op.operands, parent.results) if old in handles)
            beside += loose([op := parent])  # which may be a loop
        elif handles.isdisjoint(_awaited(op := op.next)):
            beside += loose([op]) if op.regions and op.name not in _LAUNCHES else _accesses(op)
        elif _signalled(op):
            handles.update(_signalled(op))
        else:
            return beside, None


def _accesses(op: Operation) -> list[Operation]:
    """`op`, or the host's ops within it, as far as they may use memory."""
    if op.name in _LAUNCHES:
        return [op]
    if op.regions:
        inner = [each for region in op.regions for each in region.ops()]
        return [access for each in inner for access in _accesses(each)]
    only_orders = op.name == "gpu.wait" or _callee(op).startswith(_ONLY_ORDER)
    return [op] if may_touch_memory(op.definition) and not only_orders else []


def _callee(op: Operation) -> str:
    return str(op.attribute("callee")).removeprefix("@")


def _group(op: Operation, name: str) -> list[Value]:
    is_declared = name in op.definition.operands or name in op.definition.results
    return list(op.group(name)) if is_declared and op.name.startswith("gpu.") else []


def _stream(op: Operation) -> list[Value]:
    return op.operands[-1:] if _callee(op) in STREAM_CALLS else _group(op, "asyncObject")


def _awaited(op: Operation) -> list[Value]:
    if _callee(op) == "mgpuStreamSynchronize":
        return op.operands
    return _group(op, "asyncDependencies") + _stream(op)


def _signalled(op: Operation) -> list[Value]:
    """The token or stream that ends after `op`. Without one, the host waits for it."""
    return _group(op, "asyncToken") + _stream(op)
