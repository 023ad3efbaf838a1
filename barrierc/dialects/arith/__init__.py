"""Integer and floating-point arithmetic."""

from barrierc.ir.dialect import Dialect

arith = Dialect("arith", topics=("attributes", "ops", "casts"))
