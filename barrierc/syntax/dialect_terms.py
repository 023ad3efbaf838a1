"""Reads `!dialect.name<...>`, `#dialect.name<...>` and aliases."""

from __future__ import annotations

from barrierc.hints import Any, Final
from barrierc.ir.builtin.attributes import OpaqueAttr
from barrierc.ir.builtin.spelling import Term, is_word, quote
from barrierc.ir.builtin.types import OpaqueType
from barrierc.ir.diagnostics import Invalid, suggestion
from barrierc.ir.dialect import Dialect, advice_on_dialect, find_dialect
from barrierc.ir.terms import intern
from barrierc.syntax.reader import Reader
from barrierc.syntax.releases import former_attribute

UNREGISTERED_HINT: Final = (
    "If this is intended, please call allowUnregisteredDialects() on the MLIRContext, or use "
    "-allow-unregistered-dialect with the MLIR opt tool used"
)


def is_at_alias(reader: Reader) -> bool:
    return "." not in reader.spelling and not reader.touches("<")


def read_dialect_term(reader: Reader) -> Term:
    if is_at_alias(reader):
        return _aliased(reader)
    text = _text_with_body(reader) if reader.touches("<") else reader.spelling
    end = reader.start + len(text)
    known = reader.known_term(text)
    term = _parse_once(reader, text, end) if known is None else reader.expand(known)
    reader.seek(end)
    return term


def _text_with_body(reader: Reader) -> str:
    """A long struct often comes many times running, and comparing is quicker than scanning."""
    text = reader.last_bodies.get(reader.spelling)
    if text is None or reader.text[reader.start : reader.start + len(text)] != text:
        text = reader.text[reader.start : reader.body_end(reader.end)]
        reader.last_bodies[reader.spelling] = text
    return text


def _parse_once(reader: Reader, text: str, end: int) -> Term:
    known = reader.terms[text] = reader.measure(lambda reader: _parse(reader, text, end))
    return known.term


def _aliased(reader: Reader) -> Term:
    alias = reader.find_alias(reader.spelling)
    if alias is None:
        help = suggestion(reader.spelling, reader.alias_names())
        raise reader.error_at(
            reader.end, f"undefined symbol alias id '{reader.spelling[1:]}'", help
        )
    term = reader.expand(alias)
    reader.advance()
    return term


def _parse(reader: Reader, text: str, end: int) -> Term:
    start, sigil = reader.start, text[0]
    dialect_name, dot, mnemonic = reader.spelling[1:].partition(".")
    dialect = find_dialect(dialect_name)
    if dialect is None:
        body = text[len(dialect_name) + 2 :]
        return _opaque(reader, sigil, dialect_name, body if dot else body[:-1])
    reader.advance()
    if not dot:
        reader.expect("<")
        mnemonic = reader.take()
    if sigil == "#" and dialect.lookup(dialect.attributes, mnemonic) is None:
        dialect, mnemonic = former_attribute(dialect, mnemonic)
    is_wrapped = not dot or _accept_added_bracket(reader, dialect, sigil, mnemonic)
    term = read_named_term(reader, dialect, sigil, mnemonic, start)
    if is_wrapped:
        reader.expect(">")
    if reader.previous_end != end:
        raise reader.error_at(start, f"unexpected text in {text[:100]}")
    return term


def _accept_added_bracket(reader: Reader, dialect: Dialect, sigil: str, mnemonic: str) -> bool:
    """Later releases write `#gpu.dim<x>` for every `#gpu<dim x>`."""
    cls: Any = dialect.lookup(dialect.attributes, mnemonic) if sigil == "#" else None
    return cls is not None and cls.schema.format == "$value" and reader.accept("<")


def read_named_term(
    reader: Reader, dialect: Dialect, sigil: str, mnemonic: str, start: int
) -> Term:
    """Read what follows the mnemonic of a dialect's type (`!`) or attribute (`#`)."""
    table, noun = (dialect.types, "type") if sigil == "!" else (dialect.attributes, "attribute")
    cls: Any = dialect.lookup(table, mnemonic)
    if cls is None:
        message = f"unknown {noun} `{mnemonic}` in dialect `{dialect.name}`"
        raise reader.error_at(start, message, suggestion(mnemonic, table))
    try:
        term: Term = cls.schema.read(reader)
    except Invalid as fault:
        raise fault.at(reader.location(start)) from None
    return term


def _opaque(reader: Reader, sigil: str, dialect: str, body: str) -> Term:
    if not is_word(dialect):
        raise reader.error(f"invalid dialect namespace '{dialect}'")
    if reader.allow_unregistered:
        if sigil == "!":
            return intern(OpaqueType, dialect, body)
        return intern(OpaqueAttr, dialect, body, None)
    spelled = f"{sigil}{quote(dialect)}<{quote(body)}>"
    what = f"`{spelled}` type" if sigil == "!" else f"{spelled} : 'none' attribute"
    message = f"{what} created with unregistered dialect. {UNREGISTERED_HINT}"
    raise reader.error(message, advice_on_dialect(dialect))
