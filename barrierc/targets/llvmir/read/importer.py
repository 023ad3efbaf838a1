"""What all parts of an import share: options, locations, warnings, and the making of ops."""

from __future__ import annotations

from collections.abc import Callable

from barrierc.dialects.llvm.types import VOID
from barrierc.hardware.data_layout import DataLayout
from barrierc.hints import Any, Final
from barrierc.ir.builtin.locations import (
    UNKNOWN,
    Location,
    WrittenLocation,
)
from barrierc.ir.builtin.types import IntegerType
from barrierc.ir.declaration import OPERAND_SEGMENTS
from barrierc.ir.diagnostics import WARNING, Diagnostic, DiagnosticError, report
from barrierc.ir.dialect import op_named
from barrierc.ir.signature import Signature, segment_sizes, signature, split_attributes
from barrierc.ir.terms import Attribute, Type
from barrierc.ir.tree import Block, Operation, Region
from barrierc.syntax.lexer import MAX_NESTING, TOO_DEEP
from barrierc.targets.llvmir.read.parse.entities import NUMBER, Constant, Node
from barrierc.targets.llvmir.read.parse.lexer import IRReader

_LONGEST_QUOTE: Final = 200


class ImportOptions:
    def __init__(self) -> None:
        self.warns_of_hints = False  # that have no place in the dialect
        self.drops_members = False  # of composite types in debug info
        self.prefers_named_intrinsics = False  # `llvm.call_intrinsic`, even where there is an op
        self.literal_structs = False
        self.moves_records = False  # of debug info, to just after their values, as upstream does
        self.keeps_names = False  # of values and blocks, as their `source_name`
        self.uses_memo = True


class Importer:
    def __init__(self, reader: IRReader, options: ImportOptions) -> None:
        self.reader = reader
        self.module = reader.module
        self.options = options
        self.layout = DataLayout(reader.module.data_layout)
        self.converted: dict[tuple[object, Node], tuple[Any, int]] = {}  # with its height
        self.signatures: dict[Constant, Signature] = {}
        self.debug: Any = None  # made by `debug_info.debug_importer`, if there is debug info
        self.depth = 0
        self.height = 0  # of the tallest node converted inside the present one

    def location(self, offset: int, debug: Location = UNKNOWN) -> Location:
        return WrittenLocation(self.reader.source, offset, debug)

    def error(self, offset: int, message: str, help: str = "") -> DiagnosticError:
        return self.reader.error_at(offset, message, help)

    def warn(self, offset: int, message: str) -> None:
        report(Diagnostic(self.location(offset), message, WARNING))

    def drop_hint(self, offset: int, message: str) -> None:
        """For what only helps LLVM to optimize or to report, and so may be left out."""
        if self.options.warns_of_hints:
            self.warn(offset, message)

    def line_at(self, offset: int) -> str:
        return self.reader.text[offset : offset + _LONGEST_QUOTE].partition("\n")[0]

    def malformed(self, node: Node, noun: str) -> DiagnosticError:
        return self.error(node.offset, f"unsupported {noun}: {self.line_at(node.offset)}")

    def once(self, convert: Callable[[Importer, Node], Any], node: Node) -> Any:
        """`convert(self, node)`, kept. It must not come back to the node, nor nest too deep."""
        key = (convert, node)
        known = self.converted.get(key)
        if known is None:
            self.converted[key] = (None, 0)
            outer, self.height = self.height, 0
            self.depth += 1
            if self.depth > MAX_NESTING:
                raise self.error(node.offset, TOO_DEEP)
            made = convert(self, node)
            self.depth -= 1
            known = self.converted[key] = (made, self.height + 1)
            self.height = outer
        if not known[1]:
            raise self.error(node.offset, f"has cycle in metadata: {self.line_at(node.offset)}")
        if known[1] > MAX_NESTING:
            raise self.error(node.offset, TOO_DEEP)
        self.height = max(self.height, known[1])
        return known[0]

    def add_op(self, block: Block, name: str, values: dict[str, Any], at: Location) -> Operation:
        """For an op without operands or results. Its region, if it has one, is empty."""
        op = Operation(signature_of(name, [], VOID, values, []), [], at)
        if op.definition.regions:
            op.set_regions([Region()])
        block.append(op)
        return op


def signature_of(
    name: str, operand_types: list[Type], result: Type, values: dict[str, Any], sizes: list[int]
) -> Signature:
    """`values` are attributes, or the Python values of declared ones; `sizes` those of groups."""
    definition = op_named(name)
    attributes: dict[str, Attribute] = {}
    for field, value in values.items():
        declared = definition.attributes.get(field)
        attribute = value if declared is None else declared.attribute(value)
        if attribute is not None:
            attributes[field] = attribute
    properties, discardable = split_attributes(definition, attributes)
    if definition.segmented_operands:
        properties[OPERAND_SEGMENTS] = segment_sizes(sizes)
    results = [] if result is VOID else [result]
    return signature(definition, operand_types, results, properties, discardable)


def new_block(region: Region) -> Block:
    """Its use lists are left unbuilt, as the MLIR parser leaves them."""
    block = region.add(Block())
    block.uses = None
    return block


def integer_in(metadata: object) -> int | None:
    """The value of an integer constant."""
    if not isinstance(metadata, Constant) or metadata.kind != NUMBER:
        return None
    return int(metadata.value) if isinstance(metadata.type, IntegerType) else None
