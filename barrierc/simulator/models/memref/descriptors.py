"""Between a memref and the LLVM struct that stands for it after lowering, and in memory."""

from __future__ import annotations

from barrierc.ir.builtin.shaped import MemRefType
from barrierc.ir.terms import Type
from barrierc.simulator.models.memref.access import memref_from
from barrierc.simulator.runtime.compiler import Compiler, Operand, Register
from barrierc.simulator.values.arithmetic import resizing
from barrierc.simulator.values.composites import member_type
from barrierc.simulator.values.memrefs import BASE, OFFSET, SIZES, STRIDES
from barrierc.simulator.values.numbers import width_of

_ALIGNED, _OFFSET, _SIZES, _STRIDES = range(1, 5)


def _resized(c: Compiler, number: Register, width: int, new_width: int) -> Register:
    return number if width == new_width else c.pure(resizing("sext", width, new_width), number)


def to_descriptor(c: Compiler, memref: Operand, type: MemRefType, struct: Type) -> Register:
    width = width_of(member_type(struct, _OFFSET))
    base, offset = c.member(memref, BASE), _resized(c, c.member(memref, OFFSET), 64, width)
    extents = [
        [_resized(c, c.member(c.member(memref, part), at), 64, width) for at in range(type.rank)]
        for part in ((SIZES, STRIDES) if type.rank else ())
    ]
    return c.register([base, base, offset, *extents])


def from_descriptor(c: Compiler, descriptor: Operand, type: MemRefType, struct: Type) -> Register:
    width = width_of(member_type(struct, _OFFSET))
    sizes, strides = [
        [
            _resized(c, c.member(c.member(descriptor, part), at), width, 64)
            for at in range(type.rank)
        ]
        for part in (_SIZES, _STRIDES)
    ]
    offset = _resized(c, c.member(descriptor, _OFFSET), width, 64)
    return memref_from(c, c.member(descriptor, _ALIGNED), offset, sizes, strides)
