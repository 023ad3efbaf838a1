"""Quick questions about all the ops of a tree, so that a pass need not look at each itself."""

from __future__ import annotations

from barrierc.ir.signature import NAMES_MET, Signature
from barrierc.ir.tree import Operation


def ops_named(root: Operation, *names: str) -> list[Operation]:
    wanted = NAMES_MET.intersection(names)
    return root.walk(names=wanted) if wanted else []


def ops_with_regions(root: Operation) -> list[Operation]:
    return [op for op in root.walk() if op.regions]


def signatures_in(root: Operation) -> set[Signature]:
    return {op.signature for op in root.walk()}


def dialects_in(root: Operation) -> set[str]:
    return {signature.definition.dialect for signature in signatures_in(root)}
