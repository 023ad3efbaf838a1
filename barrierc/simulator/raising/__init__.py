"""Turns every producer's spelling of an operation into our ops, so that each is modelled once.

    llvm.call_intrinsic "llvm.nvvm.barrier.cta.sync.aligned.all"(%id)
    llvm.call @llvm.nvvm.barrier.cta.sync.aligned.all(%id)        =>    nvvm.barrier id = %id
    llvm.inline_asm "bar.sync $0;", "r" %id

What cannot be raised exactly stays as it is, and `why_unraised` says why.
"""

from barrierc.simulator.raising.driver import raise_ops, why_unraised

__all__ = ["raise_ops", "why_unraised"]
