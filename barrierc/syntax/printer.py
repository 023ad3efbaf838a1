"""Prints an op tree as MLIR text.

An op's printer returns a string. One without regions must go by the op's signature and its values'
and successors' names alone, because its text becomes a template for all ops of that signature.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from importlib import import_module

from barrierc.hints import Final
from barrierc.ir.builtin.attributes import dictionary_text
from barrierc.ir.builtin.locations import Location
from barrierc.ir.builtin.spelling import MOST_SPELLED_ELEMENTS, NO_LIMIT, Term, hex_digits, quote
from barrierc.ir.declaration import OPAQUE_PROPERTIES
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.signature import Signature
from barrierc.ir.terms import Attribute, Type
from barrierc.ir.tree import Block, BlockArgument, Operation, Region, Value
from barrierc.syntax.aliases import AliasingPrinter
from barrierc.syntax.formats.compiled import NEWLINE
from barrierc.syntax.formats.ops import op_syntax
from barrierc.syntax.naming import LocationNamer, Namer, SourceNamer, result_list

_HOLE: Final = "\0"  # never in real text, where it would be escaped
_BLOB_MARK: Final = chr(0xD800)  # no bytes decode to this
_PIECES_PER_CHUNK: Final = 8192
_BYTES_PER_CHUNK: Final = 1 << 17
_LEARNT_AT_SIGHT: Final = 1024  # any further signature has to come twice


class PrintOptions:
    """Each stands for a printing flag of the command line."""

    def __init__(
        self,
        *,
        generic: bool = False,
        debug_info: bool = False,
        pretty_locations: bool = False,
        local_scope: bool = False,
        skip_regions: bool = False,
        unique_names: bool = False,
        location_names: bool = False,
        source_names: bool = False,
        elide_above: int = NO_LIMIT,
        hex_above: int = MOST_SPELLED_ELEMENTS,
    ) -> None:
        self.generic = generic
        self.debug_info = debug_info
        self.pretty_locations = pretty_locations
        self.local_scope = local_scope
        self.skip_regions = skip_regions
        self.unique_names = unique_names
        self.location_names = location_names
        self.source_names = source_names
        self.elide_above = elide_above
        self.hex_above = hex_above


def print_op(op: Operation, options: PrintOptions) -> list[str]:
    """The text of a verified op, in chunks. The generic form can show an unverified one too."""
    try:
        return _chunks(op, options)
    except MemoryError as error:
        raise op.locate(Invalid(str(error) or "ran out of memory", bare=True)) from None


def _namer(options: PrintOptions, lazy: bool) -> Namer:
    if options.source_names:
        return SourceNamer(options.generic, options.unique_names)
    if options.location_names:
        return LocationNamer(options.generic, options.unique_names, lazy)
    return Namer(options.generic, options.unique_names, lazy)


def _chunks(op: Operation, options: PrintOptions) -> list[str]:
    root = op
    while (parent := root.parent()) is not None and not (
        options.local_scope and root.definition.is_isolated
    ):
        root = parent
    namer = _namer(options, lazy=root is op)
    namer.name_tree(root)
    use_aliases = not options.local_scope and op.block is None
    printer = Printer(namer, options, use_aliases, {})
    body = printer.print_top(op)
    names = printer.final_names()
    leading: list[Term] = []
    trailing: list[Term] = []
    for term in names:
        (trailing if term in printer.deferred else leading).append(term)
    is_renamed = names is not printer.names and names != printer.names
    if is_renamed or (names and printer.distinct_numbers):
        printer = Printer(namer, options, use_aliases, names)
        body = []
    chunks = [printer.definitions(leading)]
    chunks.extend(body or printer.print_top(op))
    chunks.append(printer.definitions(trailing))
    if printer.resources and use_aliases:
        chunks.append(import_module("barrierc.syntax.builtin.elements").file_metadata_text(printer))
    return _with_blobs(chunks, printer.blobs) if printer.blobs else chunks


def _with_blobs(marked: list[str], blobs: list[bytes]) -> list[str]:
    chunks: list[str] = []
    for chunk in marked:
        first, *rest = chunk.split(_BLOB_MARK)
        chunks.append(first)
        for number, following in zip(rest[::2], rest[1::2], strict=True):
            blob = blobs[int(number)]
            for start in range(0, len(blob), _BYTES_PER_CHUNK):
                chunks.append(hex_digits(blob[start : start + _BYTES_PER_CHUNK]))
            chunks.append(following)
    return chunks


class Template:
    """`texts` surround the names of operands; a negative position counts successors from -1."""

    def __init__(self, text: str) -> None:
        parts = text.split(_HOLE)
        self.texts = parts[0::2]
        self.positions = [int(part) for part in parts[1::2]]


class RegionStyle:
    def __init__(
        self, region: Region, arguments: bool, terminator: bool, empty_block: bool
    ) -> None:
        self.region = region
        self.arguments = arguments
        self.terminator = terminator
        self.empty_block = empty_block


class Printer(AliasingPrinter):
    def __init__(
        self, namer: Namer, options: PrintOptions, use_aliases: bool, names: dict[Term, str]
    ) -> None:
        super().__init__(use_aliases, names)
        self.namer = namer
        self.generic = options.generic
        self.debug_info = options.debug_info
        self.pretty_locations = options.pretty_locations
        self.skip_regions = options.skip_regions
        self.elide_above = options.elide_above
        self.hex_above = options.hex_above
        self.chunks: list[str] = []
        self.out: list[str] = []
        self.pending_regions: list[RegionStyle] = []
        self.aliases_before_regions = 0
        self.templates: dict[str, dict[Signature, Template | None]] = {}  # by default dialect
        self.blobs: list[bytes] = []

    def hex_string(self, data: bytes) -> str:
        """A long one is only marked until the end, since each level of nesting copies its text."""
        if len(data) <= _BYTES_PER_CHUNK:
            return super().hex_string(data)
        self.blobs.append(data)
        return f'"0x{_BLOB_MARK}{len(self.blobs) - 1}{_BLOB_MARK}"'

    # For the printers of ops. A value's or block's own text is its `name`.

    def values(self, values: Sequence[Value]) -> str:
        return ", ".join([value.name for value in values])

    def types_of(self, values: Sequence[Value]) -> str:
        return ", ".join([self.text(value.type) for value in values])

    def successor(self, block: Block, operands: Sequence[Value]) -> str:
        """`^bb1(%a, %b : i32, f32)`."""
        if not operands:
            return block.name
        return f"{block.name}({self.values(operands)} : {self.types_of(operands)})"

    def arrow(self, types: Sequence[Type]) -> str:
        """` -> types`, or nothing if there are none."""
        return f" -> {self.result_types(types)}" if types else ""

    def argument(
        self,
        argument: BlockArgument,
        attributes: dict[str, Attribute] | None = None,
        typed: bool = True,
    ) -> str:
        """`%a: i32 {attributes}`, and its location when those are printed."""
        text = f"{argument.name}: {self.text(argument.type)}" if typed else argument.name
        text += self.entries(attributes)
        if self.debug_info:
            self.text(argument.location)  # upstream defines the alias, though it does not use it
            text += " " + argument.location.spell(self)
        return text

    def entries(self, attributes: dict[str, Attribute] | None) -> str:
        """` {a = 1}`, or nothing if there are none."""
        return " " + dictionary_text(self, attributes) if attributes else ""

    def unspelled(self, op: Operation, elided: Collection[str]) -> dict[str, Attribute]:
        """The op's attributes, less those `elided`, segment sizes and those at their default."""
        signature = op.signature
        shown = {name: each for name, each in signature.discardable.items() if name not in elided}
        for name, attribute in signature.properties.items():
            kind = signature.definition.attributes.get(name)
            if kind is not None and name not in elided and attribute is not kind.default_attribute:
                shown[name] = attribute
        return shown

    def dictionary(self, op: Operation, elided: Collection[str] = (), keyword: bool = False) -> str:
        """The `unspelled` attributes, after a space and perhaps the keyword `attributes`."""
        if not (op.signature.properties or op.signature.discardable):
            return ""
        text = self.entries(self.unspelled(op, elided))
        return " attributes" + text if text and keyword else text

    def region(
        self,
        region: Region,
        arguments: bool = True,
        terminator: bool = True,
        empty_block: bool = False,
    ) -> str:
        """Stands for `{ ... }`. Call it in the order in which the regions appear in the text.

        The flags say whether the entry block shows its arguments, its terminator, and its label
        though it be empty.
        """
        if not self.pending_regions:
            self.aliases_before_regions = len(self.names)
        self.pending_regions.append(RegionStyle(region, arguments, terminator, empty_block))
        return _HOLE

    def inline(self, op: Operation) -> str:
        """An op within another's text, without its results or location."""
        return self._custom_text(op, "") or self.generic_text(op)

    def newline(self, extra_indent: int = 0) -> str:
        return NEWLINE + " " * extra_indent

    # The tree

    def print_top(self, op: Operation) -> list[str]:
        self._print_op(op, "", "builtin")
        self._flush()
        return self.chunks

    def _flush(self) -> None:
        self.chunks.append("".join(self.out))
        self.out = []

    def _print_block(self, block: Block, indent: str, dialect: str, terminator: bool) -> None:
        templates = self.templates.setdefault(dialect, {})
        op = block.first
        while op is not None:
            if op.next is None and not terminator and op.definition.is_terminator:
                break
            template = templates.get(op.signature)
            if template is None and not op.regions:
                template = self._learn(op, templates, dialect)
            if template is None:
                self._print_op(op, indent, dialect)
            else:
                self._fill(template, op, indent)
            if len(self.out) > _PIECES_PER_CHUNK:
                self._flush()
            op = op.next

    def _learn(
        self, op: Operation, templates: dict[Signature, Template | None], dialect: str
    ) -> Template | None:
        """Make a template by printing a placeholder."""
        if op.signature not in templates:
            templates[op.signature] = None
            # A template would name the op's own aliases ahead of its location's.
            if self.debug_info or len(templates) > _LEARNT_AT_SIGHT:
                return None
        definition = op.definition
        varies = definition.regions or any(each.variadic for each in definition.successors.values())
        if varies or not definition.registered:
            return None
        placeholder = Operation(
            op.signature, [Value(each.type, None) for each in op.operands], op.location
        )
        placeholder.successors = [Block() for _ in op.successors]
        for index, operand in enumerate(placeholder.operands):
            operand.name = f"{_HOLE}{index}{_HOLE}"
        for index, block in enumerate(placeholder.successors):
            block.name = f"{_HOLE}{-1 - index}{_HOLE}"
        text = self._custom_text(placeholder, dialect) or self.generic_text(placeholder)
        if NEWLINE in text:
            return None
        template = templates[op.signature] = Template(text if self.debug_info else text + "\n")
        return template

    def _print_results(self, op: Operation, indent: str) -> None:
        self.out.append(indent)
        only = op.only_result
        if only is not None or op.results:
            self.out.append(result_list(op.results) if only is None else only.name)
            self.out.append(" = ")

    def _fill(self, template: Template, op: Operation, indent: str) -> None:
        self._print_results(op, indent)
        out, texts = self.out, template.texts
        out.append(texts[0])
        for index, position in enumerate(template.positions):
            if position >= 0:
                out.append(op.operand_at(position).name)
            else:
                out.append(op.successors[-1 - position].name)
            out.append(texts[index + 1])
        if self.debug_info:
            out.append(self._located_ending(op.location))

    def _print_op(self, op: Operation, indent: str, dialect: str) -> None:
        ending = self._located_ending(op.location) if self.debug_info else "\n"
        self._print_results(op, indent)
        if op.regions:
            self.namer.enter(op)
        text = self._custom_text(op, dialect)
        if not text and op.regions:
            self._print_generic_regions(op, indent)
        elif not self.pending_regions:
            text = text or self.generic_text(op)
            self.out.append(text.replace(NEWLINE, "\n" + indent) if NEWLINE in text else text)
        else:
            styles, self.pending_regions = self.pending_regions, []
            first, *rest = text.replace(NEWLINE, "\n" + indent).split(_HOLE)
            self.out.append(first)
            after_regions = self.unsee_since(self.aliases_before_regions)
            for style, following in zip(styles, rest, strict=True):
                self._print_region(style, indent, op.definition.default_dialect)
                self.out.append(following)
            self.texts(after_regions)
        self.out.append(ending)

    def _located_ending(self, location: Location) -> str:
        self.deferring = True
        inner = location.nested(self)  # this defines the alias, which the pretty form does not use
        text = f" {location.spell(self)}\n" if self.pretty_locations else f" loc({inner})\n"
        self.deferring = False
        return text

    def _custom_text(self, op: Operation, dialect: str) -> str:
        """Empty where the op prints in the generic form."""
        syntax = None if self.generic else op_syntax(op.definition)
        if syntax is None:
            return ""
        name = op.name
        if op.definition.dialect == dialect and name.count(".") == 1:
            name = name[len(dialect) + 1 :]
        return name + syntax.spell(self, op)

    def _generic_parts(self, op: Operation) -> tuple[str, str]:
        """The text before and after the regions, worked out in the order of upstream's aliases."""
        signature = op.signature
        type = self.function_type(signature.operand_types, signature.result_types)
        if self.use_aliases:
            dictionary_text(self, op.attributes())
        head = f"{quote(op.name)}({self.values(op.operands)})"
        if op.successors:
            head += f"[{', '.join([block.name for block in op.successors])}]"
        if OPAQUE_PROPERTIES in signature.properties:
            head += f" <{self.text(signature.properties[OPAQUE_PROPERTIES])}>"
        elif signature.properties:
            head += f" <{dictionary_text(self, signature.properties)}>"
        return head, f"{self.entries(signature.discardable)} : {type}"

    def generic_text(self, op: Operation) -> str:
        return "".join(self._generic_parts(op))

    def _print_generic_regions(self, op: Operation, indent: str) -> None:
        self._flush()
        head_index = len(self.chunks) - 1
        for index, region in enumerate(op.regions):
            self.out.append(", " if index else " (")
            self._print_region(
                RegionStyle(region, True, True, True), indent, op.definition.default_dialect
            )
        head, tail = self._generic_parts(op)
        self.chunks[head_index] += head
        self.out.append(")" + tail)

    def _print_region(self, style: RegionStyle, indent: str, dialect: str) -> None:
        if self.skip_regions:
            self.out.append("{...}")
            return
        blocks = style.region.blocks
        predecessors: dict[Block, list[str]] = {block: [] for block in blocks}
        for block in blocks:
            for successor in block.successors():
                if successor in predecessors:
                    predecessors[successor].append(block.name)
        self.out.append("{\n")
        for index, block in enumerate(blocks):
            labelled = (style.arguments and block.arguments) or (
                style.empty_block and block.first is None
            )
            if index or labelled:
                self.out.append(indent + self._label(block, predecessors[block], index == 0))
            self._print_block(block, indent + "  ", dialect, style.terminator or index > 0)
        self.out.append(indent + "}")

    def _label(self, block: Block, predecessors: list[str], is_entry: bool) -> str:
        label = block.name
        if block.arguments:
            label += f"({', '.join([self.argument(each) for each in block.arguments])})"
        if len(predecessors) > 1:
            return f"{label}:  // {len(predecessors)} preds: {', '.join(predecessors)}\n"
        if predecessors:
            return f"{label}:  // pred: {predecessors[0]}\n"
        return f"{label}:\n" if is_entry else f"{label}:  // no predecessors\n"
