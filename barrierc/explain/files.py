"""Everything that there is to explain in a file, in the order of its ops."""

from __future__ import annotations

from barrierc.explain.descriptors import explain_descriptors
from barrierc.explain.schedules import explain_schedules
from barrierc.explain.sections import Section
from barrierc.ir.tree import Operation
from barrierc.simulator.raising import raise_ops


def explain_file(root: Operation) -> list[Section]:
    """`root` must be verified. What looks mistaken is reported as a warning."""
    ops = raise_ops(root).walk()
    sections = explain_descriptors(ops) | explain_schedules(ops)
    return [sections[op] for op in ops if op in sections]
