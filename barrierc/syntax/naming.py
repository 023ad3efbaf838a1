"""Gives values and blocks the names that upstream prints, or those that the input had."""

from __future__ import annotations

from barrierc.hints import Final
from barrierc.ir.builtin.locations import CallSiteLocation, FusedLocation, Location, NameLocation
from barrierc.ir.builtin.spelling import WORD_CHARACTERS, to_bytes
from barrierc.ir.signature import Signature
from barrierc.ir.tree import BlockArgument, Operation, Region, Value

_NO_HINTS: Final[list[str]] = []


class Namer:
    """Sibling regions reuse one another's numbers, except with `unique` or in the generic form.

    With `lazy`, the inside of a function waits for `enter`, so that it is named and printed while
    it is in the processor's cache.
    """

    def __init__(self, generic: bool, unique: bool, lazy: bool) -> None:
        self.generic = generic
        self.unique = unique or generic
        self.lazy = lazy and not self.unique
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
            if not self.unique:
                self.next_value, self.next_argument, self.next_suffix = counters
            for _ in range(len(self.taken) - taken):
                self.taken.popitem()

    def _name_region(self, region: Region) -> list[Operation]:
        """Name what is directly in the region, and give its ops that have regions."""
        holders: list[Operation] = []
        for index, block in enumerate(region.blocks):
            block.name = f"^bb{index}"
            for argument in block.arguments:
                self._name_argument(argument, index == 0)
            op = block.first
            while op is not None:
                self._name_results(op)
                if op.regions:
                    holders.append(op)
                op = op.next
        return holders

    def _name_argument(self, argument: BlockArgument, in_entry: bool) -> None:
        if in_entry:
            argument.name = self._unique(f"%arg{self.next_argument}")
            self.next_argument += 1
        else:
            argument.name = self._number()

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
        if op.results:
            self._name_groups(op.results, self._hints_for(op.signature))

    def _hints_for(self, signature: Signature) -> list[str]:
        hints = self.hints.get(signature)
        if hints is None:
            hints = self.hints[signature] = _NO_HINTS if self.generic else _hints(signature)
        return hints

    def _name_groups(self, results: list[Value], hints: list[str]) -> None:
        if len(results) == 1:
            results[0].name = self._unique(hints[0]) if hints and hints[0] else self._number()
            return
        starts = [at for at in range(1, len(hints)) if hints[at]]
        for start, end in zip([0, *starts], [*starts, len(results)], strict=True):
            hinted = start < len(hints) and hints[start] != ""
            _name_group(
                results[start:end], self._unique(hints[start]) if hinted else self._number()
            )


class LocationNamer(Namer):
    """Prefers the first name in a value's location, as in `loc("sum")`."""

    def __init__(self, generic: bool, unique: bool, lazy: bool) -> None:
        super().__init__(generic, unique, lazy)
        self.found: dict[Location, str] = {}

    def _name_argument(self, argument: BlockArgument, in_entry: bool) -> None:
        if name := self._name_in(argument.location):
            argument.name = self._unique(name)
            self.next_argument += int(in_entry)
        else:
            super()._name_argument(argument, in_entry)

    def _name_results(self, op: Operation) -> None:
        if op.results and (name := self._name_in(op.location)):
            hints = [name if hint else "" for hint in self._hints_for(op.signature)]
            self._name_groups(op.results, [name, *hints[1:]])
        else:
            super()._name_results(op)

    def _name_in(self, stated: Location) -> str:
        location = stated.resolved()
        if location not in self.found:
            name = ""
            if isinstance(location, NameLocation) and location.name:
                name = _sanitized(location.name)
            elif isinstance(location, CallSiteLocation):
                name = self._name_in(location.callee) or self._name_in(location.caller)
            elif isinstance(location, FusedLocation):
                for part in location.parts:
                    name = name or self._name_in(part)
            self.found[location] = name
        return self.found[location]


class SourceNamer(Namer):
    """Prefers source names. It goes in the order of the text, and scopes them as the parser does.

    A name that it makes up is none of the source names in the same function.
    """

    def __init__(self, generic: bool, unique: bool) -> None:
        super().__init__(generic, unique, lazy=False)
        self.reserved: set[str] = set()
        self.named: set[Value] = set()
        self.scopes: dict[Region | None, list[str]] = {}  # the names that end with each region
        self.scope: list[str] = []

    def name_tree(self, root: Operation) -> None:
        self._name_once(root.results)
        self._visit(root)

    def _visit(self, op: Operation) -> None:
        for operand in op.operands:
            if operand not in self.named and operand.defining_block() is not None:
                # A use ahead of the definition holds the name from here on.
                self._name_once([operand] if operand.op is None else operand.op.results)
        if op.regions and (op.definition.is_isolated or op.block is None):
            outer = self.reserved, self.next_value, self.next_argument, self.next_suffix
            self.reserved = set()
            self._reserve(op)
            self._visit_regions(op)
            self.reserved = outer[0]
            if not self.unique:
                _, self.next_value, self.next_argument, self.next_suffix = outer
        else:
            self._visit_regions(op)
        self._name_once(op.results)

    def _reserve(self, op: Operation) -> None:
        for region in op.regions:
            for block in region.blocks:
                self.reserved.update([_source_stem(each) for each in block.arguments])
                for inner in block.ops():
                    self.reserved.update([_source_stem(each) for each in inner.results])
                    if not inner.definition.is_isolated:
                        self._reserve(inner)

    def _visit_regions(self, op: Operation) -> None:
        for region in op.regions:
            _keep_labels(region)
            for block in region.blocks:
                for argument in block.arguments:
                    self._name_once([argument])
                for inner in block.ops():
                    self._visit(inner)
            for name in self.scopes.pop(region, []):
                if not self.unique:
                    del self.taken[name]

    def _name_once(self, values: list[Value]) -> None:
        """`values` are a block's argument, or all the results of an op."""
        if not values or values[0] in self.named:
            return
        self.named.update(values)
        first, block = values[0], values[0].defining_block()
        region = None if block is None else block.region
        self.scope = self.scopes.setdefault(region, [])
        if any([value.source_name for value in values]):
            for group in _source_groups(values):
                _name_group(group, self._kept(group))
        elif isinstance(first, BlockArgument):
            self._name_argument(first, region is not None and block is region.entry)
        elif first.op is not None:
            self._name_results(first.op)

    def _kept(self, group: list[Value]) -> str:
        name = _source_stem(group[0])
        is_number = name[1:].isdigit()  # which can take no suffix
        if len(group) == 1 and "#" in group[0].source_name:  # it has left its group
            member = _sanitized(group[0].source_name.replace("#", "_"))
            return self._number() if is_number else self._unique(member)
        if name and name not in self.taken:
            return self._take(name)
        return self._number() if is_number or not name else self._unique(name)

    def _take(self, name: str) -> str:
        self.taken[name] = None
        self.scope.append(name)
        return name

    def _number(self) -> str:
        name = super()._number()
        while name in self.reserved or name in self.taken:
            name = super()._number()
        return self._take(name)

    def _unique(self, wanted: str) -> str:
        name = wanted
        while name in self.reserved or name in self.taken:
            name = f"{wanted}_{self.next_suffix}"
            self.next_suffix += 1
        return self._take(name)


def _source_stem(value: Value) -> str:
    """`%pair` for `pair#1`; empty if the value has no source name."""
    return _spelled(value.source_name.partition("#")[0])


def _spelled(name: str) -> str:
    if not name:
        return ""
    return "%" + name if name.isascii() and name.isdigit() else _sanitized(name)


def _source_groups(values: list[Value]) -> list[list[Value]]:
    """Values stay together if they are called `pair#0`, `pair#1` and so on."""
    groups: list[list[Value]] = []
    stem = ""
    for value in values:
        if stem and value.source_name == f"{stem}#{len(groups[-1])}":
            groups[-1].append(value)
        else:
            groups.append([value])
            stem = value.source_name[:-2] if value.source_name.endswith("#0") else ""
    return groups


def _keep_labels(region: Region) -> None:
    """A block without a source name, or with that of an earlier one, gets a free number."""
    owners = {
        "^" + _spelled(block.source_name)[1:]: block
        for block in reversed(region.blocks)
        if block.source_name
    }
    labels = {block: label for label, block in owners.items()}
    number = 0
    for index, block in enumerate(region.blocks):
        if block not in labels:
            number = max(number, index)
            while f"^bb{number}" in owners:
                number += 1
            labels[block] = f"^bb{number}"
            number += 1
        block.name = labels[block]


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
