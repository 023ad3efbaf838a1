"""Parses a text into an op tree, one statement at a time."""

from __future__ import annotations

from barrierc.hints import Any, Final
from barrierc.ir.builtin.locations import Location, Source, file_location
from barrierc.ir.builtin.types import NONE
from barrierc.ir.declaration import OpDef
from barrierc.ir.diagnostics import Diagnostic, DiagnosticError, Invalid, suggestion
from barrierc.ir.dialect import advice_on_dialect, find_dialect, find_op, op_named, unregistered_op
from barrierc.ir.recursion import DeepRecursion
from barrierc.ir.signature import Signature, signature, split_attributes
from barrierc.ir.tree import Block, BlockArgument, Operation, Region
from barrierc.syntax.builtin.lazy import FILE_METADATA, LAZY_NOTATIONS
from barrierc.syntax.core import ATTRIBUTE, GRAMMAR, TYPE
from barrierc.syntax.dialect_terms import UNREGISTERED_HINT
from barrierc.syntax.foreign import DEVICE_CODE, MOST_RESULTS, skip_foreign_op
from barrierc.syntax.formats.assembly import assemble_custom, assemble_generic
from barrierc.syntax.formats.compiled import CompiledFormat
from barrierc.syntax.formats.immediates import fold_immediates, with_operands_for_immediates
from barrierc.syntax.formats.ops import op_syntax
from barrierc.syntax.formats.respelt import former_format, respelt_formats
from barrierc.syntax.lalr.driver import Notation
from barrierc.syntax.lexer import (
    BANG_KEY,
    BLOCK_KEY,
    END_KEY,
    HASH_KEY,
    STRING_KEY,
    VALUE_KEY,
    blanks_end,
    digits_end,
    name_end,
)
from barrierc.syntax.memo.locations import LocationMemo
from barrierc.syntax.memo.statements import Learnt, Memo
from barrierc.syntax.notations import STRING
from barrierc.syntax.reader import Argument, Draft, Reader, Use
from barrierc.syntax.releases import former_name, implied_segments
from barrierc.syntax.scopes import BlockNames, ValueNames, parsed_block

MODULE: Final = "builtin.module"
_OPEN_DIALECT: Final = "test."  # mlir-opt takes any generic op of it, and lit suites count on that

GRAMMAR.notations.update(LAZY_NOTATIONS)  # they build on the core, so it cannot name them

_RESULTS: Final = GRAMMAR.rule("results")
_GENERIC_OP: Final = GRAMMAR.rule("generic_op")
_BLOCK_LABEL: Final = GRAMMAR.rule("block_label")
_STATED_LOCATION: Final = GRAMMAR.rule("stated_location")


def parse(
    source: Source,
    *,
    allow_unregistered: bool = False,
    foreign_host_code: bool = False,
    implicit_module: bool = True,
    keeps_positions: bool = False,
    keeps_names: bool = False,
    memo: bool = True,
    learnt: Learnt | None = None,
) -> Operation:
    """The text's one top-level op, not yet verified.

    With `implicit_module`, anything but a single module is wrapped in one. With
    `foreign_host_code`, an op beside the device code may be in an unknown dialect's own syntax.
    With `keeps_positions`, an op that states a location also remembers where it is written.
    With `keeps_names`, values and blocks get their `source_name`.
    Texts that are parsed with the same options may share what is `learnt`.
    """
    parser = Parser(source, allow_unregistered, memo, learnt)
    parser.keeps_positions = keeps_positions
    parser.keeps_names = keeps_names
    parser.skips_foreign_ops = foreign_host_code and any(
        name in source.text for name in DEVICE_CODE
    )
    with DeepRecursion():
        top = parser.read_file()
    start = file_location(source.name, 0, 0)
    only = top.first if top.first is top.last else None
    if only is not None and (only.name == MODULE or not implicit_module):
        only.block = None
        return only
    if not implicit_module:
        message = f"source must contain a single top-level operation, found: {len(top.ops())}"
        raise DiagnosticError(Diagnostic(start, message))
    module = Operation(_empty_signature(MODULE), [], start)
    module.set_regions([Region([top])])
    return module


def parse_term(text: str, notation: Notation) -> Any:
    """A lone type or attribute, read by `TYPE` or `ATTRIBUTE`."""
    reader = Reader(Source(text), allow_unregistered=True)
    reader.advance()
    try:
        with DeepRecursion():
            term = notation.read(reader)
    except Invalid as fault:
        raise fault.at(reader.location(reader.start)) from None
    if reader.key != END_KEY:
        raise reader.error("found trailing characters")
    return term


def _empty_signature(name: str) -> Signature:
    definition = op_named(name)
    return signature(definition, [], [], *split_attributes(definition, {}))


class Parser(Reader):
    def __init__(
        self, source: Source, allow_unregistered: bool, use_memo: bool, learnt: Learnt | None = None
    ) -> None:
        super().__init__(source, allow_unregistered)
        learnt = learnt or Learnt()
        self.use_memo = use_memo
        self.skips_foreign_ops = False
        self.names = ValueNames(self)
        self.locations = LocationMemo(self)
        self.memo = Memo(self, self.names, self.locations, learnt)
        self.terms = learnt.terms
        self.blocks = BlockNames(self)
        self.default_dialect = "builtin"

    def read_file(self) -> Block:
        top = parsed_block()
        self.advance()
        try:
            while self.key != END_KEY:
                if self.key in (HASH_KEY, BANG_KEY):
                    self._read_alias()
                    self.locations.replay_aliases()
                elif FILE_METADATA.starts(self):
                    FILE_METADATA.read(self)
                else:
                    self.read_statement(top)
        except Invalid as fault:
            raise fault.at(self.location(self.start)) from None
        self.names.check_all_defined()
        self._resolve_alias_locations()
        self._check_blocks_defined()
        return top

    def _read_alias(self) -> None:
        name = self.spelling
        noun = "type" if self.key == BANG_KEY else "attribute"
        if self.find_alias(name) is not None:
            raise self.error(f"redefinition of {noun} alias id '{name[1:]}'")
        if "." in name:
            raise self.error(f"{noun} names with a '.' are reserved for dialect-defined names")
        self.advance()
        if not self.accept("="):
            raise self.missing(f"expected '=' in {noun} alias definition")
        start, is_location = self.start, self.key == "loc"
        self.define_alias(name, TYPE.read if noun == "type" else ATTRIBUTE.read)
        if is_location and self.use_memo:
            self.locations.learn(start)

    def _resolve_alias_locations(self) -> None:
        for name, location in self.location_aliases.listed(passed_over=False):
            if name not in self.aliases:
                raise self.error_at(location.offset, "operation location alias was never defined")
            target = self.aliases[name].term
            if not isinstance(target, Location):
                raise self.error_at(location.offset, f"expected location, but found '{target}'")
            location.target = target

    def location_at(self, start: int) -> Location:
        return self.locations.read(start)

    def read_location(self) -> Location:
        start = self.start
        known = self.locations.recognize(start)
        if known is not None:
            self.seek(self.locations.end)
            return known
        location: Location = _STATED_LOCATION.read(self)
        if self.use_memo:
            self.locations.learn(start)
        return location

    # Regions and blocks

    def read_region(self) -> Region:
        draft = self.draft
        arguments, draft.arguments = draft.arguments, []
        region = Region()
        draft.regions.append(region)
        self.expect("{", " to begin a region")
        if not arguments and self.accept("}"):
            return region

        self.descend()
        outer = (self.blocks, self.default_dialect, self.op_prefix, len(self.names.values))
        self.blocks = BlockNames(self)
        self.default_dialect = draft.default_dialect
        self.op_prefix = ""
        self._read_blocks(region, arguments)
        self._check_blocks_defined()
        self.blocks, self.default_dialect, self.op_prefix, name_count = outer
        self.names.forget_since(name_count)
        self.ascend()
        self.advance()
        return region

    def _read_blocks(self, region: Region, arguments: list[Argument]) -> None:
        if self.key != BLOCK_KEY:
            block = region.add(parsed_block())
            self._add_arguments(block, arguments, in_head=True)
        elif arguments and arguments[0].use is not None:
            raise self.error("invalid block name in region with named arguments")
        else:
            block = region.add(self._read_label())
        while True:
            if self.use_memo:
                block = self.memo.replay(block, self.blocks, self.default_dialect)
            if self.key == "}":
                return
            if self.key == BLOCK_KEY:
                block = region.add(self._read_label())
            else:
                self.read_statement(block)

    def _read_label(self) -> Block:
        expansion, references = self.expansion, self.references
        label, *arguments = _BLOCK_LABEL.read(self)
        block = self.blocks.define(label.name, label.offset)
        self._add_arguments(block, arguments, in_head=False)
        if self.use_memo:
            names = [label, *[argument.use for argument in arguments]]
            self.memo.learn_label(block, names, expansion, references, self.default_dialect)
        return block

    def _add_arguments(self, block: Block, arguments: list[Argument], in_head: bool) -> None:
        for argument in arguments:
            use = argument.use
            if use is not None:
                location = argument.location or self.location(use.offset)
                value = BlockArgument(argument.type, block, location)
                block.arguments.append(value)
                self.names.define(use.name, use.offset, value, in_head)

    def _check_blocks_defined(self) -> None:
        if self.blocks.undefined:
            offsets = sorted(self.blocks.undefined.values())
            message = "reference to an undefined block"
            raise DiagnosticError(*[Diagnostic(self.location(at), message) for at in offsets])

    def ensure_terminator(self, region: Region, name: str) -> None:
        block = region.blocks[-1] if region.blocks else region.add(parsed_block())
        last = block.last
        if name and (last is None or not last.definition.is_terminator):
            block.append(Operation(_empty_signature(name), [], self.draft.location))

    # Statements

    def read_statement(self, block: Block) -> None:
        start, expansion, references = self.start, self.expansion, self.references
        results: list[tuple[Use, int]] = _RESULTS.read(self) if self.key == VALUE_KEY else []
        named_results = sum(count for _, count in results)
        name_offset = self.start
        if self.skips_foreign_ops and self._is_at_foreign_op():
            self._read_foreign(block, results, named_results, start)
            return
        try:
            if self.key == STRING_KEY:
                found, uses = self._read_generic()
            elif self.is_word:
                found, uses = self._read_custom(named_results)
            else:
                raise self.missing("expected operation name in quotes")
        except Invalid as fault:
            raise fault.at(self.location(name_offset), self.op_prefix) from None
        self.op_prefix = ""
        draft = self.drafts.pop()

        operands = [self.names.use(use, found.operand_types[at]) for at, use in enumerate(uses)]
        if self.use_memo and not (draft.regions or draft.is_ambiguous):
            self.memo.learn_op(
                found,
                start,
                name_offset,
                results,
                uses,
                draft.successors,
                expansion,
                references,
                self.default_dialect,
            )
        location = draft.location
        if self.key == "loc":
            location = self.stated_at(name_offset, self.read_location())
        op = Operation(found, operands, location)
        if draft.successors:
            op.successors = [self.blocks.mention(use.name, use.offset) for use in draft.successors]
        if draft.regions:
            op.set_regions(draft.regions)
        block.append(op)
        self.names.note_forward_uses(op)
        if results:
            self._name_results(op, results, named_results, start)

    def _is_at_foreign_op(self) -> bool:
        dialect, dot, _ = self.spelling.partition(".")
        if not (self.is_word and dot) or find_dialect(dialect) is not None:
            return False
        return not any(draft.definition.name in DEVICE_CODE for draft in self.drafts)

    def _read_foreign(
        self, block: Block, results: list[tuple[Use, int]], count: int, start: int
    ) -> None:
        """The op keeps only its name, results and successors. A result's first use types it."""
        name, offset = self.spelling, self.start
        successors = skip_foreign_op(self) if count <= MOST_RESULTS else None
        if successors is None:
            self.seek(offset)
            raise self._unknown_op(name, name)
        found = signature(unregistered_op(name), [], [NONE] * count, {}, {})
        op = Operation(found, [], self.location(offset))
        op.successors = [self.blocks.mention(use.name, use.offset) for use in successors]
        block.append(op)
        self.names.untyped.update(op.results)
        if results:
            self._name_results(op, results, count, start)

    def _name_results(
        self, op: Operation, names: list[tuple[Use, int]], wanted: int, start: int
    ) -> None:
        if wanted == 1 and op.only_result is not None:
            self.names.define(names[0][0].name, names[0][0].offset, op.only_result)
            return
        values = op.results
        if not values:
            raise self.error_at(start, "cannot name an operation with no results")
        if wanted != len(values):
            message = f"operation defines {len(values)} results but was provided {wanted} to bind"
            raise self.error_at(start, message)
        at = 0
        for use, count in names:
            self.names.define_group(use.name, use.offset, values[at : at + count])
            at += count

    def _read_generic(self) -> tuple[Signature, list[Use]]:
        location = self.location(self.start)
        name = STRING.read(self)
        if not name:
            raise Invalid("empty operation name is invalid")
        if "\0" in name:
            raise Invalid("null character not allowed in operation name")
        definition = find_op(name)
        former = former_name(name) if definition is None else None
        if definition is None:
            definition = self._unregistered(name) if former is None else op_named(former.name)
        self.drafts.append(Draft(definition, location, self.default_dialect))
        parts: list[Any] = _GENERIC_OP.read(self)
        if former is not None:
            self.draft.update(former.attributes() | implied_segments(definition, len(parts[0])))
        if len(parts[0]) > len(definition.operands) and not definition.variable_operands:
            earlier = with_operands_for_immediates(definition) if definition.registered else None
            if earlier is not None and len(parts[0]) == len(earlier.operands):
                self.draft.definition = earlier
                return self._with_immediates(definition, assemble_generic(self.draft, parts))
        return assemble_generic(self.draft, parts)

    def _unregistered(self, name: str) -> OpDef:
        dialect = name.partition(".")[0]
        if "." in name and find_dialect(dialect) is not None:
            raise Invalid(
                f"unregistered operation '{name}' found in dialect ('{dialect}') that does not "
                "allow unknown operations",
                _help_for_unknown(name),
            )
        if not (self.allow_unregistered or name.startswith(_OPEN_DIALECT)):
            raise Invalid(
                f"operation being parsed with an unregistered dialect. {UNREGISTERED_HINT}",
                advice_on_dialect(dialect),
            )
        return unregistered_op(name)

    def _read_custom(self, named_results: int) -> tuple[Signature, list[Use]]:
        spelled = self.spelling
        name = spelled if "." in spelled else f"{self.default_dialect}.{spelled}"
        definition = find_op(name)
        if definition is None:
            return self._read_formerly_named(name, named_results)
        syntax = op_syntax(definition)
        draft = self._new_draft(definition, named_results)
        start, depth, level = self.start, self.depth, len(self.drafts)
        try:
            if syntax is None:
                raise Invalid("has no custom assembly form")
            read = self._read_format(syntax, draft)
        except (Invalid, DiagnosticError):
            respelt = self._read_respelt(draft, start, depth, level)
            if respelt is None:
                raise
            return respelt
        if self._is_mid_statement():
            return self._read_respelt(draft, start, depth, level) or read
        return read

    def _new_draft(self, definition: OpDef, named_results: int) -> Draft:
        self.op_prefix = definition.syntax_error_prefix
        draft = Draft(definition, self.location(self.start), definition.default_dialect)
        draft.named_results = named_results
        return draft

    def _read_format(self, syntax: CompiledFormat, draft: Draft) -> tuple[Signature, list[Use]]:
        self.drafts.append(draft)
        self.advance()
        if syntax.may_be_empty and self._is_at_next_results():
            draft.is_ambiguous = True
        else:
            syntax.read(self)
        regions = draft.definition.regions
        if len(draft.regions) < len(regions):
            unread = list(regions.values())[len(draft.regions) :]
            draft.regions.extend([Region() for kind in unread if not kind.variadic])
        return assemble_custom(draft)

    # Other releases' syntax

    def _is_mid_statement(self) -> bool:
        """Whether the present token cannot follow an op, but may begin one of its clauses."""
        key = self.key
        if not self.is_word:
            return key == "," or key == "<"
        return key != "loc" and "." not in key and not find_op(f"{self.default_dialect}.{key}")

    def _read_respelt(
        self, failed: Draft, start: int, depth: int, level: int
    ) -> tuple[Signature, list[Use]] | None:
        """Read the op at `start` again, by its other formats.

        None if they get no further than its own did, whose outcome then stands.
        """
        if any(region.blocks for region in failed.regions):
            return None  # a region defines names, so it is read only once
        reached, previous_end, prefix = self.start, self.previous_end, self.op_prefix
        furthest, error = reached, None
        for definition, syntax in respelt_formats(failed.definition):
            del self.drafts[level:]
            self.depth = depth
            self.seek(start)
            draft = self._new_draft(definition, failed.named_results)
            try:
                read = self._read_format(syntax, draft)
                if definition is not failed.definition:
                    read = self._with_immediates(failed.definition, read)
                if self.start > reached or not self._is_mid_statement():
                    return read
            except (Invalid, DiagnosticError) as fault:
                if any(region.blocks for region in draft.regions):
                    raise
                if self.start > furthest:
                    furthest, error = self.start, fault
        if error is not None:
            raise error
        self.drafts[level:] = [failed]
        self.depth, self.op_prefix = depth, prefix
        self.seek(previous_end)
        return None

    def _with_immediates(
        self, definition: OpDef, read: tuple[Signature, list[Use]]
    ) -> tuple[Signature, list[Use]]:
        self.draft.is_ambiguous = True
        self.op_prefix = definition.syntax_error_prefix
        return fold_immediates(definition, read[0], read[1], self.names)

    def _read_formerly_named(self, name: str, named_results: int) -> tuple[Signature, list[Use]]:
        former = former_name(name)
        if former is None:
            raise self._unknown_op(self.spelling, name)
        draft = self._new_draft(op_named(former.name), named_results)
        draft.update(former.attributes())
        return self._read_format(former_format(former), draft)

    def _is_at_next_results(self) -> bool:
        """Whether a `%name` on a later line starts a statement, rather than being an operand."""
        if self.key != VALUE_KEY or "\n" not in self.text[self.previous_end : self.start]:
            return False
        codes, at = self.codes, self.start
        while codes[at] == ord("%"):
            at = name_end(codes, at + 1)
            if codes[at] == ord(":"):
                at = digits_end(codes, at + 1)
            at = blanks_end(codes, at)
            if codes[at] == ord(","):
                at = blanks_end(codes, at + 1)
        return codes[at] == ord("=")

    def _unknown_op(self, spelled: str, name: str) -> DiagnosticError:
        dialect = name.partition(".")[0]
        if find_dialect(dialect) is None:
            message = f"Dialect `{dialect}' not found for custom op '{spelled}' "
            help = advice_on_dialect(dialect) or _help_for_unknown(f"func.{spelled}")
            return self.error(message, help)
        also = "" if name == spelled else f" (tried '{name}' as well)"
        return self.error(f"custom op '{spelled}' is unknown{also}", _help_for_unknown(name))


def _help_for_unknown(name: str) -> str:
    dialect = find_dialect(name.partition(".")[0])
    if dialect is None:
        return ""
    for prefix, reason in dialect.absent_ops.items():
        if name.startswith(prefix):
            return reason
    return suggestion(name, dialect.ops)
