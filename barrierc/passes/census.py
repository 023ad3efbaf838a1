"""Quick questions about all the ops of a tree, so that a pass need not look at each itself."""

from __future__ import annotations

from barrierc.ir.signature import Signature
from barrierc.ir.tree import Operation


def ops_named(root: Operation, name: str) -> list[Operation]:
    return [op for op in root.walk() if op.signature.name == name]


def signatures_in(root: Operation) -> set[Signature]:
    return {op.signature for op in root.walk()}


def dialects_in(root: Operation) -> set[str]:
    return {signature.definition.dialect for signature in signatures_in(root)}
