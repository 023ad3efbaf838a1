"""Reads affine maps, integer sets, and affine expressions of values."""

from __future__ import annotations

from collections.abc import Sequence

from barrierc.hints import Any, Final
from barrierc.ir.builtin import affine
from barrierc.ir.builtin.affine import AffineMap, IntegerSet
from barrierc.ir.builtin.affine_expressions import ADD, MUL, AffineExpr, combine, constant, variable
from barrierc.ir.builtin.spelling import TermPrinter
from barrierc.ir.diagnostics import DiagnosticError, Invalid
from barrierc.ir.terms import Attribute
from barrierc.ir.tree import Value
from barrierc.syntax.kinds import of_class
from barrierc.syntax.lalr.driver import Notation
from barrierc.syntax.lalr.grammar import Grammar
from barrierc.syntax.lexer import INTEGER_KEY, MAX_NESTING, TOO_DEEP, VALUE_KEY
from barrierc.syntax.notations import NUMBER, VALUE
from barrierc.syntax.reader import Reader, Use

_SCOPE: Final = "affine inputs"
_BAD_CONSTRAINT: Final = "expected '== affine-expr' or '>= affine-expr' at end of affine constraint"

GRAMMAR: Final = Grammar(
    "affine",
    missing={
        "affine_map <": "expected '<' in affine map",
        "affine_map >": "expected '>' in affine map",
        "integer_set <": "expected '<' in integer set",
        "integer_set >": "expected '>' in integer set",
        "bare_map ->": "expected '->' or ':'",
        "bare_map range": "expected '(' in affine map range",
        "results )": "expected ')' in affine map range",
        "bare_set (": "expected '(' in integer set constraint list",
        "bare_set )": "expected ')' in integer set constraint list",
        "affine_map structure": "expected '(' in dimensional identifier list",
        "integer_set structure": "expected '(' in dimensional identifier list",
        "dimensions name": "expected bare identifier",
        "dimensions )": "expected ')' in dimensional identifier list",
        "symbols name": "expected bare identifier",
        "symbols ]": "expected ']' in symbol list",
        "subscripts [": "expected '[' in affine map",
        "subscripts ]": "expected ']' in affine map",
    },
    wrong={"constraint =": _BAD_CONSTRAINT},
    names_op=False,
)


class Inputs:
    """The dimensions and symbols in scope. Values become inputs as they are met, if `of_values`."""

    def __init__(self, of_values: bool) -> None:
        self.of_values = of_values
        self.named: dict[str, AffineExpr] = {}
        self.dims: list[Use] = []
        self.symbols: list[Use] = []

    def add(self, use: Use, symbolic: bool) -> AffineExpr:
        group = self.symbols if symbolic else self.dims
        group.append(use)
        self.named[use.name] = variable(symbolic, len(group) - 1)
        return self.named[use.name]

    def map(self, results: Sequence[AffineExpr]) -> AffineMap:
        return affine.affine_map(len(self.dims), len(self.symbols), results)


class Atom(Notation):
    """A number, a name, `%value` or `symbol(%value)`."""

    def starts(self, reader: Reader) -> bool:
        return reader.is_word or reader.key in (INTEGER_KEY, VALUE_KEY)

    def read(self, reader: Reader) -> AffineExpr:
        inputs: Inputs = reader.state[_SCOPE]
        if reader.key == INTEGER_KEY:
            number = NUMBER.read(reader)
            if number.integer() >> 63:
                raise reader.error_at(number.offset, "constant too large for index")
            return constant(number.integer())
        if reader.key == VALUE_KEY:
            return _value(reader, inputs, False)
        if reader.key == "symbol" and inputs.of_values:
            reader.advance()
            reader.expect("(", " in symbol expression")
            symbol = _value(reader, inputs, True)
            reader.expect(")")
            return symbol
        if not reader.is_word:
            raise reader.error(_missing_operand(reader))
        if reader.key not in inputs.named:
            raise reader.missing("use of undeclared identifier")
        return inputs.named[reader.take()]


def _value(reader: Reader, inputs: Inputs, symbolic: bool) -> AffineExpr:
    if not inputs.of_values:
        raise reader.missing("unexpected ssa identifier")
    use = VALUE.read(reader)
    return inputs.named.get(use.name) or inputs.add(use, symbolic)


def _missing_operand(reader: Reader) -> str:
    previous = reader.text[reader.previous_end - 1]
    if previous == "(" and reader.key == ")":
        return "no expression inside parentheses"
    if previous in "+-*" or previous.isalpha():
        return "missing right operand of binary operator"
    if reader.key in ("+", "*"):
        return "missing left operand of binary operator"
    return "expected affine expression"


class Negated(Notation):
    def starts(self, reader: Reader) -> bool:
        return True

    def read(self, reader: Reader) -> AffineExpr:
        if reader.spelling == str(1 << 63):  # the least index, whose magnitude is too large alone
            return constant(-int(reader.take()))
        reader.descend()
        try:
            operand: AffineExpr = GRAMMAR.rule("operand").read(reader)
        except DiagnosticError as failure:
            if len(failure.diagnostics) == 1:
                failure.diagnostics.extend(reader.error("missing operand of negation").diagnostics)
            raise
        reader.ascend()
        return -operand


GRAMMAR.notations.update({"ATOM": Atom(), "NEGATED": Negated()})


@GRAMMAR.action
def affine_map(reader: Reader, structure: Attribute) -> Attribute:
    if not isinstance(structure, AffineMap):
        raise Invalid("expected AffineMap, but got IntegerSet")
    return structure


@GRAMMAR.action
def integer_set(reader: Reader, structure: Attribute) -> Attribute:
    if not isinstance(structure, IntegerSet):
        raise Invalid("expected IntegerSet, but got AffineMap")
    return structure


@GRAMMAR.action
def name(reader: Reader, word: str) -> Use:
    return Use(word, reader.rule_start)


@GRAMMAR.action
def inputs(reader: Reader, dims: list[Use], symbols: list[Use] | None) -> Inputs:
    scope = Inputs(of_values=False)
    for position, use in enumerate(dims + (symbols or [])):
        if use.name in scope.named:
            raise reader.error_at(use.offset, f"redefinition of identifier '{use.name}'")
        scope.add(use, position >= len(dims))
    reader.state[_SCOPE] = scope
    return scope


@GRAMMAR.action
def values_in_scope(reader: Reader) -> Inputs:
    scope = Inputs(of_values=True)
    reader.state[_SCOPE] = scope
    return scope


@GRAMMAR.action
def bare_map(reader: Reader, scope: Inputs, results: list[AffineExpr]) -> AffineMap:
    return scope.map(results)


@GRAMMAR.action
def bare_set(reader: Reader, scope: Inputs, *constraints: Any) -> IntegerSet:
    if not constraints:
        return affine.integer_set(scope.map([constant(0)]), [True])
    expressions = [expression for expression, _ in constraints]
    return affine.integer_set(scope.map(expressions), [equal for _, equal in constraints])


@GRAMMAR.action
def constraint(
    reader: Reader, left: AffineExpr, relation: str, equals: str, right: AffineExpr
) -> tuple[AffineExpr, bool]:
    return right - left if relation == "<" else left - right, relation == "="


@GRAMMAR.action
def binary(reader: Reader, left: AffineExpr, operator: str, right: AffineExpr) -> AffineExpr:
    if max(left.depth, right.depth) >= MAX_NESTING:
        raise Invalid(TOO_DEEP)
    if operator == "-":
        return left - right
    if operator != ADD and not right.symbolic and not (operator == MUL and left.symbolic):
        which = "at least one of the multiply operands"
        if operator != MUL:
            which = f"right operand of {operator}"
        raise Invalid(f"non-affine expression: {which} has to be either a constant or symbolic")
    return combine(operator, left, right)


@GRAMMAR.action
def subscripts(reader: Reader, scope: Inputs, *results: AffineExpr) -> tuple[AffineMap, list[Use]]:
    return scope.map(results), scope.dims + scope.symbols


class BareMap(Notation):
    """`(d0, d1) -> (d1, d0)`."""

    def starts(self, reader: Reader) -> bool:
        return reader.key == "("

    def read(self, reader: Reader) -> Any:
        return GRAMMAR.rule("bare_map").read(reader)

    def spell(self, printer: TermPrinter, value: Any) -> str:
        map: AffineMap = value
        return map.spell_stripped(printer)


# Kinds of op attribute.
MAP: Final = of_class(AffineMap, "AffineMap attribute")
BARE_MAP: Final = MAP.spelled(BareMap())
SET: Final = of_class(IntegerSet, "IntegerSet attribute")


def value_texts(map: AffineMap, operands: Sequence[Value]) -> list[str]:
    """The map's results, with the operands' names in place of its inputs."""
    names: dict[AffineExpr, str] = {
        each: f"symbol({operand.name})" if each.symbolic else operand.name
        for each, operand in zip(map.inputs(), operands, strict=True)
    }
    return [result.text(names) for result in map.results]
