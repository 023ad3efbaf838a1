"""What may cross each scheduling barrier, and which ops each scheduling group takes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence

from barrierc.analysis.instruction_classes import (
    BARRIER_MASKS,
    GROUP_BARRIER,
    INTEGER_ARITHMETIC,
    LDS_DMA,
    classes_of,
    copy_of,
    may_take,
)
from barrierc.dialects.rocdl.scheduling import INSTRUCTION_CLASSES, MASKS, covered_by
from barrierc.explain.sections import Section, Table, about, line_of
from barrierc.ir.diagnostics import WARNING, Diagnostic, note, report
from barrierc.ir.tree import Block, Operation

Classes = frozenset[str]

_WIDER = {name for each in INSTRUCTION_CLASSES.values() for name in each.within}
# Classes that sound as if they held a copy to LDS, or with the last one, a copy from it.
_LIKE_LOADS = frozenset(("vmem_read", "ds_read", "ds_write"))
_LIKE_STORES = _LIKE_LOADS | {"vmem_write"}


def explain_schedules(ops: Sequence[Operation]) -> dict[Operation, Section]:
    sections = {op: _barrier(op) for op in ops if op.name in BARRIER_MASKS}
    for block in dict.fromkeys(op.block for op in ops if op.name == GROUP_BARRIER):
        assert block is not None
        sections |= _groups(block)
    return sections


def _listed(classes: Iterable[str], joint: str) -> str:
    chosen = set(classes)
    return joint.join(name for name in INSTRUCTION_CLASSES if name in chosen)


def _spelled(mask: Classes) -> str:
    keywords = "all" if len(mask) == len(INSTRUCTION_CLASSES) else _listed(mask, "|") or "none"
    return f"{keywords} ({MASKS.number(mask):#05x})"


def _barrier(op: Operation) -> Section:
    mask: Classes = op.get(BARRIER_MASKS[op.name])
    subject = f"scheduling barrier {_spelled(mask)}"
    if not mask:
        return about(op, subject, "No instruction may cross.")
    rows = []
    for name, each in INSTRUCTION_CLASSES.items():
        wider = _listed(mask.intersection(each.within), " and ")
        verdict = "yes" if name in mask else f"yes, by {wider}" if wider else "no"
        if name not in _WIDER:
            rows.append((name, verdict, each.summary))
    return about(op, subject, Table(rows, ("class", "may cross", "instructions")))


class Candidates:
    """The ops so far, by their classes. Only groups of the same id compete for them."""

    def __init__(self) -> None:
        self.queues: dict[Classes, list[Operation]] = {}
        self.taken: Counter[tuple[int, Classes]] = Counter()

    def take(self, mask: Classes, size: int, group_id: int) -> list[Operation]:
        """The earliest ops that fit the mask and are still free."""
        chosen: list[Operation] = []
        while len(chosen) < size:
            heads = [
                (queue[self.taken[group_id, classes]], classes)
                for classes, queue in self.queues.items()
                if may_take(mask, classes) and self.taken[group_id, classes] < len(queue)
            ]
            if not heads:
                break
            op, classes = min(heads, key=lambda head: head[0].order)
            self.taken[group_id, classes] += 1
            chosen.append(op)
        return chosen


def _groups(block: Block) -> dict[Operation, Section]:
    """LLVM fills a group from the ops above it, back to the last barrier that nothing crosses."""
    block.number_ops()
    ops = block.ops()
    present = Counter(classes_of(op.signature) for op in ops)
    copies = {copy.outward: op for op in ops[::-1] if (copy := copy_of(op.definition))}
    sections = {}
    candidates = Candidates()
    for op in ops:
        if op.name == GROUP_BARRIER:
            sections[op] = _group(op, candidates, present)
            _warn_of_missed_copies(op, present, copies)
        elif op.name in BARRIER_MASKS and not op.get(BARRIER_MASKS[op.name]):
            candidates = Candidates()
        elif classes := classes_of(op.signature):
            candidates.queues.setdefault(classes, []).append(op)
    return sections


def _group(op: Operation, candidates: Candidates, present: Counter[Classes]) -> Section:
    mask, size, group_id = op.get("mask"), op.get("size"), op.get("groupId")
    subject = f"scheduling group of {size} {_spelled(mask)}, id {group_id}"
    taken = candidates.take(mask, size % (1 << 32), group_id)  # LLVM reads the size as unsigned
    matching = sum(count for classes, count in present.items() if may_take(mask, classes))
    if not matching:
        return about(op, subject, "No op of the block matches.")
    tally = f"The block has {matching} matching op{'s' * (matching > 1)}"
    if not taken and size:
        return about(op, subject, f"{tally}, but none is both above the group and free.")
    rows = [(line_of(each), each.name, _class_text(each)) for each in taken]
    table = Table(rows, ("line", "op", "class"))
    return about(op, subject, f"{tally}, and the group takes {len(taken)}.", table)


def _class_text(op: Operation) -> str:
    classes = classes_of(op.signature)
    return _listed(classes, " or " if classes == INTEGER_ARITHMETIC else " and ")


def _warn_of_missed_copies(
    op: Operation, present: Iterable[Classes], copies: dict[bool, Operation]
) -> None:
    """`copies` holds the block's first LDS DMA op in each direction, by whether it is outward."""
    mask: Classes = op.get("mask")
    mistaken = mask & (_LIKE_STORES if True in copies else _LIKE_LOADS)
    if not copies or not mistaken or LDS_DMA in covered_by(mask):
        return
    if any(may_take(mistaken, classes) for classes in present):
        return
    first = min(copies.values(), key=lambda copy: copy.order)
    report(
        Diagnostic(
            op.location,
            f"no op of the block is in '{_listed(mistaken, '|')}', which leaves out LDS DMA ops",
            WARNING,
            [note(first.location, "this LDS DMA op is not matched")],
            [f"write the mask as '{_listed(mask - mistaken | {LDS_DMA}, '|')}'"],
        )
    )
