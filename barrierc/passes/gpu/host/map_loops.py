"""Maps the outermost scf.parallel to the grid, and the one in it to the threads of a block.

scf.parallel (%i) ... {...}    =>    scf.parallel (%i) ... {...}
                                       {mapping = [#gpu.loop_dim_map<processor = block_x, ...>]}
"""

from __future__ import annotations

from barrierc.dialects.gpu.binary import LoopMapping
from barrierc.ir.builtin.affine import minor_identity_map
from barrierc.ir.builtin.attributes import array_attr
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.queries import ops_named
from barrierc.ir.tree import Operation
from barrierc.passes.options import Option, Options

POLICIES = ("outermost-first", "innermost-first")
OPTIONS = (Option("mapping-policy", POLICIES[0], f"Which loop gets x: {' or '.join(POLICIES)}"),)

PARALLEL = "scf.parallel"
MAPPING = "mapping"
SEQUENTIAL = "sequential"
LEVELS = [[f"{level}_{axis}" for axis in "xyz"] for level in ("block", "thread")]


def run(function: Operation, options: Options) -> bool:
    policy = options["mapping-policy"].strip().lower()
    if policy not in POLICIES:
        help = f"the choices are {', '.join(POLICIES)}"
        raise function.locate(Invalid("Invalid mapping policy specified.", help, bare=True))
    pending = [(op, 0) for op in ops_named(function, PARALLEL) if op.ancestor(PARALLEL) is None]
    while pending:
        loop, depth = pending.pop()
        if loop.attribute(MAPPING) is None:
            _map(loop, LEVELS[depth] if depth < len(LEVELS) else [], policy)
            pending += [(op, depth + 1) for op in loop.regions[0].ops() if op.name == PARALLEL]
    return False


def _map(loop: Operation, available: list[str], policy: str) -> None:
    rank, same = loop.signature.count("step"), minor_identity_map(1, 1)
    processors = available[:rank]
    if policy == "innermost-first":
        processors.reverse()
    processors += [SEQUENTIAL] * (rank - len(processors))
    loop.set_attribute(MAPPING, array_attr([LoopMapping.of(it, same, same) for it in processors]))
