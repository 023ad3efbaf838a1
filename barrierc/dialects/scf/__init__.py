"""Structured control flow: loops and conditionals with regions for bodies."""

from barrierc.ir.dialect import Dialect

scf = Dialect("scf", topics=("ops", "parallel"))
