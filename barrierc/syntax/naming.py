"""Gives values and blocks the names that upstream prints."""

from __future__ import annotations

from typing import Final

from barrierc.ir.builtin.spelling import WORD_CHARACTERS, to_bytes
from barrierc.ir.signature import Signature
from barrierc.ir.tree import Operation, Region, Value

_NO_HINTS: Final[list[str]] = []


class Namer:
    """Sibling regions reuse one another's numbers, except in the generic form.

    With `lazy`, the inside of a function waits for `enter`, so that it is named and printed while
    it is in the processor's cache.
    """

    def __init__(self, generic: bool, lazy: bool) -> None:
        self.generic = generic
        self.lazy = lazy and not generic
        self.waiting: set[Operation] = set()
        self.next_value = 0
        self.next_argument = 0
        self.next_suffix = 0
        self.taken: dict[str, None] = {}
        self.numbers: list[str] = []
        self.hints: dict[Signature, list[str]] = {}

    def name_tree(self, root: Operation) -> None:
        self._name_results(root)
        self._name_regions(root.regions)

    def enter(self, op: Operation) -> None:
        if op in self.waiting:
            self.waiting.remove(op)
            self._name_regions(op.regions)

    def _name_regions(self, regions: list[Region]) -> None:
        counters = (self.next_value, self.next_argument, self.next_suffix)
        taken = len(self.taken)
        for region in reversed(regions):
            holders = self._name_region(region)
            if self.lazy and not (self.next_value or self.next_argument or self.taken):
                self.waiting.update(holders)
            else:
                self._name_regions([nested for op in holders for nested in op.regions])
            if not self.generic:
                self.next_value, self.next_argument, self.next_suffix = counters
            for _ in range(len(self.taken) - taken):
                self.taken.popitem()

    def _name_region(self, region: Region) -> list[Operation]:
        """Name what is directly in the region, and give its ops that have regions."""
        holders: list[Operation] = []
        for index, block in enumerate(region.blocks):
            block.name = f"^bb{index}"
            for argument in block.arguments:
                if index:
                    argument.name = self._number()
                else:
                    argument.name = self._unique(f"%arg{self.next_argument}")
                    self.next_argument += 1
            op = block.first
            while op is not None:
                self._name_results(op)
                if op.regions:
                    holders.append(op)
                op = op.next
        return holders

    def _number(self) -> str:
        number = self.next_value
        self.next_value += 1
        if number == len(self.numbers):
            self.numbers.append(f"%{number}")
        return self.numbers[number]

    def _unique(self, wanted: str) -> str:
        name = wanted
        while name in self.taken:
            name = f"{wanted}_{self.next_suffix}"
            self.next_suffix += 1
        self.taken[name] = None
        return name

    def _name_results(self, op: Operation) -> None:
        only = op.only_result
        definition = op.signature.definition
        if only is not None and definition.name_results is None:
            namer = definition.name_in_place
            hint = "" if namer is None or self.generic else namer(op)
            only.name = self._unique(_sanitized(hint)) if hint else self._number()
            return
        results = op.results
        if not results:
            return
        hints = self.hints.get(op.signature)
        if hints is None:
            hints = self.hints[op.signature] = _NO_HINTS if self.generic else _hints(op.signature)
        if only is not None:
            only.name = self._unique(hints[0]) if hints and hints[0] else self._number()
            return
        starts = [at for at in range(1, len(hints)) if hints[at]]
        for start, end in zip([0, *starts], [*starts, len(results)], strict=True):
            hinted = start < len(hints) and hints[start] != ""
            _name_group(
                results[start:end], self._unique(hints[start]) if hinted else self._number()
            )


def _name_group(values: list[Value], name: str) -> None:
    if len(values) == 1:
        values[0].name = name
    else:
        for index, value in enumerate(values):
            value.name = f"{name}#{index}"


def _hints(signature: Signature) -> list[str]:
    """A name for each result that starts a group. Several declared results name themselves."""
    definition = signature.definition
    hints = [""] * len(signature.result_types)
    if definition.name_results is not None:
        hints = list(definition.name_results(signature))
    elif len(definition.results) > 1:
        for name, (start, end) in signature.result_spans().items():
            if start < end:
                hints[start] = name
    return [_sanitized(hint) if hint else "" for hint in hints]


def _sanitized(hint: str) -> str:
    if hint.isascii() and hint.isidentifier():
        return "%" + hint
    characters: list[str] = []
    for byte in to_bytes(hint.replace(" ", "_")):
        characters.append(chr(byte) if chr(byte) in WORD_CHARACTERS + "-" else f"{byte:X}")
    return ("%_" if characters[0][0].isdigit() else "%") + "".join(characters)


def result_list(results: list[Value]) -> str:
    """What stands before an op's `=`."""
    groups: list[str] = []
    for value in results:
        name, _, index = value.name.partition("#")
        if index in ("", "0"):
            groups.append(name)
        else:
            groups[-1] = f"{name}:{int(index) + 1}"
    return ", ".join(groups)
