"""How other releases of MLIR spell what barrierc declares.

Most of that follows from the declarations; see `formats/respelt.py`. A dialect lists the rest in
its topic `releases`, which loads only for text that barrierc's own syntax does not fit.
"""

from __future__ import annotations

from collections.abc import Mapping

from barrierc.hints import Any, Final
from barrierc.ir.builtin.attributes import DenseArrayAttr, IntegerAttr
from barrierc.ir.declaration import OPERAND_SEGMENTS, AttrConstraint, OpDef
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.dialect import Dialect, find_dialect, op_named
from barrierc.ir.signature import Attributes, segment_sizes
from barrierc.ir.terms import Attribute

TOPIC: Final = "releases"
NEVER: Final = ""  # in `added`, for an attribute that always changes something
# Later releases make these properties of every symbol; here some symbols hold them as attributes.
SYMBOL_ATTRIBUTES: Final = ("sym_name", "sym_visibility")


class Respelling:
    """What is irregular about one op in other releases. `respell` explains the fields."""

    def __init__(self) -> None:
        self.format = ""
        self.edit: tuple[str, str] | None = None
        self.keywords: dict[str, str] = {}
        self.added: dict[str, str] = {}
        self.numbered: list[str] = []
        self.segments = 0
        self.immediates_were_operands = False


class FormerName:
    """An earlier release's op that is now `name` with the attributes `implied`."""

    def __init__(self, name: str, format: str, implied: Mapping[str, Any]) -> None:
        self.name = name
        self.format = format
        self.implied = implied

    def attributes(self) -> Attributes:
        declared = op_named(self.name).attributes
        made = {name: declared[name].attribute(value) for name, value in self.implied.items()}
        return {name: attribute for name, attribute in made.items() if attribute is not None}


RESPELLINGS: Final[dict[str, Respelling]] = {}
FORMER_NAMES: Final[dict[str, FormerName]] = {}
_KEYWORDS: Final[dict[str, Mapping[str, str]]] = {}
_FORMER_ATTRIBUTES: Final[dict[tuple[str, str], tuple[Dialect, str]]] = {}
_REGULAR: Final = Respelling()


def respell(
    dialect: Dialect,
    names: str,
    *,
    format: str = "",
    edit: tuple[str, str] | None = None,
    keywords: Mapping[str, str] | None = None,
    added: Mapping[str, str] | None = None,
    numbered: str = "",
    segments: int = 0,
    immediates_were_operands: bool = False,
) -> None:
    """Say how the ops `names`, listed between spaces, differ in another release.

    Their format there is `format`, or their own with one part replaced by another, as `edit` says.
    `keywords` are the words that begin clauses, by field. `added` has the attributes that barrierc
    lacks, each with the text of its value that changes nothing. `numbered` is an attribute that
    the generic form has as an integer, of any type. `segments` is how many groups of operands
    there were, the last ones being optional.
    """
    for name in names.split():
        respelling = RESPELLINGS.setdefault(f"{dialect.name}.{name}", Respelling())
        respelling.keywords.update(keywords or {})
        respelling.added.update(added or {})
        respelling.format = format or respelling.format
        respelling.edit = edit or respelling.edit
        respelling.segments = segments or respelling.segments
        respelling.immediates_were_operands |= immediates_were_operands
        if numbered:
            respelling.numbered.append(numbered)


def clause_keywords(dialect: Dialect, keywords: Mapping[str, str]) -> None:
    """The words that begin clauses in all the dialect's ops, by field."""
    _KEYWORDS[dialect.name] = keywords


def renamed(dialect: Dialect, old: str, new: str, format: str = "", **implied: Any) -> None:
    """`format` is the old op's, in the new one's field names, where that differs."""
    FORMER_NAMES[f"{dialect.name}.{old}"] = FormerName(f"{dialect.name}.{new}", format, implied)


def renamed_attribute(dialect: Dialect, old: str, home: Dialect, new: str) -> None:
    _FORMER_ATTRIBUTES[dialect.name, old] = home, new


def former_attribute(dialect: Dialect, mnemonic: str) -> tuple[Dialect, str]:
    """Today's dialect and mnemonic; the same ones if the attribute was never renamed."""
    dialect.load_topic(TOPIC)
    return _FORMER_ATTRIBUTES.get((dialect.name, mnemonic), (dialect, mnemonic))


def _load(op_name: str) -> None:
    dialect = find_dialect(op_name.partition(".")[0])
    if dialect is not None:
        dialect.load_topic(TOPIC)


def respelling_of(definition: OpDef) -> Respelling:
    _load(definition.name)
    return RESPELLINGS.get(definition.name, _REGULAR)


def former_name(name: str) -> FormerName | None:
    _load(name)
    return FORMER_NAMES.get(name)


def keywords_of(definition: OpDef, field: str) -> list[str]:
    """The words that may begin the clause for an attribute or operand."""
    own = respelling_of(definition).keywords
    listed = own.get(field) or _KEYWORDS.get(definition.dialect, own).get(field)
    return [field, _snake_case(field), *([listed] if listed else [])]


def _snake_case(name: str) -> str:
    return "".join([f"_{each.lower()}" if each.isupper() else each for each in name])


def unsupported(name: str) -> str:
    return f"has a later release's '{name}', which barrierc does not support"


def convert_properties(definition: OpDef, given: Attributes) -> Attributes:
    """The properties of another release's generic form, as far as they have a meaning here."""
    respelling = respelling_of(definition)
    converted: Attributes = {}
    for name, value in given.items():
        if name in respelling.numbered and isinstance(value, IntegerAttr):
            converted[name] = from_number(definition.attributes[name], value)
        elif name == OPERAND_SEGMENTS and isinstance(value, DenseArrayAttr):
            converted[name] = _regrouped(value, respelling.segments, len(definition.operands))
        elif name not in respelling.added:
            converted[name] = value
        elif str(value) != respelling.added[name]:
            raise Invalid(f"'{definition.name}' op {unsupported(name)}")
    return converted


def from_number(kind: AttrConstraint[Any], number: IntegerAttr) -> Attribute:
    """A number that the kind cannot hold stays as it is, for the verifier to refuse."""
    if kind.accepts(number):
        return number
    converted = kind.attribute(number.value)
    if converted is None or kind.decode(converted) is None:
        return number
    is_cut = isinstance(converted, IntegerAttr) and converted.value != number.value
    return number if is_cut else converted


def _regrouped(sizes: DenseArrayAttr, before: int, now: int) -> Attribute:
    counts = list(sizes.values)
    if len(counts) != before or any(counts[now:]):
        return sizes
    return segment_sizes((counts + [0] * now)[:now])


def implied_segments(definition: OpDef, operands: int) -> Attributes:
    """The segment sizes that an op did not need under its former name: operands come in order."""
    if not definition.segmented_operands:
        return {}
    sizes = [int(index < operands) for index in range(len(definition.operands))]
    return {OPERAND_SEGMENTS: segment_sizes(sizes)}
