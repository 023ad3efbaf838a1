"""What becomes of an op that has no model."""

from __future__ import annotations

from zlib import crc32

import numpy as np

from barrierc.hardware.address_spaces import address_space_of
from barrierc.ir.interfaces import DEBUG_INFO, INERT, PREFETCHES, may_synchronize, may_touch_memory
from barrierc.ir.terms import Type
from barrierc.ir.tree import Operation
from barrierc.simulator.faults import Cause, Unsupported
from barrierc.simulator.memory.allocations import sample_contents
from barrierc.simulator.raising import why_unraised
from barrierc.simulator.runtime.compiler import WORKGROUP, Compiler
from barrierc.simulator.values.composites import members_of
from barrierc.simulator.values.numbers import Array, bits_of, wrapped
from barrierc.simulator.values.packing import packed_size, unpacker
from barrierc.simulator.values.unknown import Datum, Unknown, sample_of, worst_code

_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def without_model(op: Operation, c: Compiler) -> None:
    """A hint does nothing. For a check, an op that only computes gives an unknown result."""
    definition = op.definition
    if not op.results and any(map(definition.has, (INERT, DEBUG_INFO, PREFETCHES))):
        return
    is_opaque = op.regions or may_touch_memory(definition) or may_synchronize(definition)
    if is_opaque:
        raise Unsupported(why_unraised(op) or f"'{op.name}' is not modelled")
    leave_uncomputed(op, c, Unsupported(f"'{op.name}' is not modelled"))


def leave_uncomputed(op: Operation, c: Compiler, reason: Unsupported) -> None:
    """Equal operands give equal samples, and others most likely do not."""
    gives_memory = any(address_space_of(each.type) is not None for each in op.results)
    if gives_memory or not c.machine.allows_unknown:
        raise reason
    code = c.machine.addresses.causes.code(Cause(f"'{op.name}', which is not computed", op))
    seed = np.array([crc32(f"{op.name} {op.attributes()}".encode())], np.uint64)

    def compute(workgroup: object, *operands: Datum) -> Datum:
        digest, worst = _digest(seed, operands), max(code, worst_code(operands))
        results = tuple([_sampled(digest, type, worst) for type in op.signature.result_types])
        return results[0] if len(results) == 1 else results

    c.define(c.pure(compute, WORKGROUP, *op.operands))


def _digest(digest: Array, datum: Datum) -> Array:
    if isinstance(datum, tuple):
        for part in datum:
            digest = _digest(digest, part)
        return digest
    bits = wrapped(bits_of(sample_of(datum)), 64)
    rows = bits.reshape(len(bits), -1)
    weights = np.full(rows.shape[1], _MULTIPLIER).cumprod()
    mixed: Array = (digest + (rows * weights).sum(1)) * _MULTIPLIER
    return np.asarray(mixed ^ mixed >> 32)


def _sampled(digest: Array, type: Type, code: int) -> Datum:
    members = members_of(type)
    if members is not None:
        return tuple([_sampled(digest + 64 * at, each, code) for at, each in enumerate(members)])
    starts = (digest >> 8 << 1).astype(np.int64) % len(sample_contents(0))
    data = sample_contents(0).take(starts[:, None] + np.arange(packed_size(type)), mode="wrap")
    return Unknown(unpacker(type)(data), code)
