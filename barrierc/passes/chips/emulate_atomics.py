"""Turns the buffer atomics that an AMD chip lacks into loops of compare and swap.

%old = amdgpu.raw_buffer_atomic_fadd %x        %guess = amdgpu.raw_buffer_load %m[%i]
           -> %m[%i]                     =>    cf.br ^try(%guess)
                                             ^try(%old):
                                               %sum = arith.addf %x, %old
                                               %seen = amdgpu.raw_buffer_atomic_cmpswap %sum, %old
                                               cf.cond_br %same, ^done(%old), ^try(%seen)
"""

from __future__ import annotations

from barrierc.dialects.arith.ops import OP_COMPUTING
from barrierc.dialects.rocdl.memory import FLOAT_ATOMICS
from barrierc.hardware.chip import Chip
from barrierc.ir.builtin.shaped import VectorType, total_bits, vector
from barrierc.ir.builtin.types import integer
from barrierc.ir.diagnostics import DiagnosticError
from barrierc.ir.queries import ops_named
from barrierc.ir.tree import Operation, Value
from barrierc.passes.lowering import amdgpu_to_rocdl
from barrierc.passes.options import Option, Options
from barrierc.rewrite.branches import why_not_splittable
from barrierc.rewrite.canonical.vector.building import extract
from barrierc.rewrite.inlining import split_before
from barrierc.rewrite.patterns import Rewriter
from barrierc.semantics.operations import Combines

OPTIONS = (
    *amdgpu_to_rocdl.OPTIONS,
    Option("check-only", False, "Refuse each atomic that needs a loop, and change nothing."),
)

CHIPS_BY_TYPE = {f"amdgpu.raw_buffer_atomic_{name}": row for name, row in FLOAT_ATOMICS.items()}
RETURNS_NOTHING = "gfx908"  # it adds floats, but cannot give the old value


def run(root: Operation, options: Options) -> None:
    chip, b = amdgpu_to_rocdl.chip_named(root, options["chipset"]), Rewriter()
    for op in ops_named(root, *CHIPS_BY_TYPE):
        if _is_lacking(op, chip):
            if options["check-only"]:
                raise _refusal(op, chip)
            b.start_at(op)
            assert op.block is not None
            loop = _structured_loop if why_not_splittable(op.block) else _branching_loop
            b.replace(op, loop(op, b, _access(op, b, "load")))


def _is_lacking(op: Operation, chip: Chip) -> bool:
    if chip not in CHIPS_BY_TYPE[op.name][op.result.type]:
        return True
    return chip.name == RETURNS_NOTHING and op.is_used()


def _refusal(op: Operation, chip: Chip) -> DiagnosticError:
    help = f"--amdgpu-emulate-atomics=chipset={chip.name} turns it into a loop of compare and swap"
    if chip in CHIPS_BY_TYPE[op.name][op.result.type]:
        return op.error(f"gives no result on {chip}", help)
    return op.error(f"is not supported on {chip} with '{op.result.type}'", help)


def _access(op: Operation, b: Rewriter, kind: str, *data: Value) -> Value:
    """Another access to the atomic's place."""
    place = [op.group(name) for name in ("memref", "indices", "sgprOffset")]
    name = f"amdgpu.raw_buffer_{kind}"
    return b.value(name, *data, *place, result=op.result.type, extra=op.attributes())


def _bits(b: Rewriter, value: Value) -> Value:
    word = integer(total_bits(value.type))
    if isinstance(value.type, VectorType):
        return extract(b, b.value("vector.bitcast", value, result=vector(1, word)), 0)
    return b.value("arith.bitcast", value, result=word)


def _attempt(op: Operation, b: Rewriter, guess: Value, predicate: str) -> tuple[Value, Value]:
    """What the memory held, and how its bits compare with the guess's: a NaN must equal itself."""
    combines = op.definition.find(Combines)
    assert combines is not None
    new = b.value(OP_COMPUTING[combines.operation_of(op.signature)], op.value("value"), guess)
    seen = _access(op, b, "atomic_cmpswap", new, guess)
    guessed_bits = _bits(b, guess)
    return seen, b.value("arith.cmpi", _bits(b, seen), guessed_bits, predicate=predicate)


def _branching_loop(op: Operation, b: Rewriter, first_guess: Value) -> Value:
    start, done = split_before(b, op), op.block
    assert done is not None and done.region is not None
    loop = b.add_block(done.region, [op.result.type], before=done)
    b.place_at_end(start)
    b.create("cf.br", first_guess, successors=[loop])
    b.place_at_end(loop)
    seen, has_swapped = _attempt(op, b, loop.arguments[0], "eq")
    b.create("cf.cond_br", has_swapped, loop.arguments[0], seen, successors=[done, loop])
    return done.add_argument(op.result.type, op.location)


def _structured_loop(op: Operation, b: Rewriter, first_guess: Value) -> Value:
    loop = b.create("scf.while", first_guess, results=[op.result.type])
    attempt, again = [b.add_block(region, [op.result.type]) for region in loop.regions]
    b.place_at_end(attempt)
    seen, has_failed = _attempt(op, b, attempt.arguments[0], "ne")
    b.create("scf.condition", has_failed, seen)
    b.place_at_end(again)
    b.create("scf.yield", again.arguments[0])
    return loop.result
