"""Affine maps and integer sets. `affine_expressions` has what they are made of."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from barrierc.ir.builtin.affine_expressions import (
    ADD,
    MUL,
    AffineExpr,
    Binary,
    Constant,
    Variable,
    constant,
    dim,
    symbol,
)
from barrierc.ir.builtin.affine_simplify import simplify
from barrierc.ir.builtin.shaped import DYNAMIC, Layout, row_major_strides
from barrierc.ir.builtin.spelling import TermPrinter
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.terms import Attribute, intern


def variables(dim_count: int, symbol_count: int) -> list[AffineExpr]:
    """The dimensions and then the symbols, which is the order of an op's operands."""
    found: list[AffineExpr] = [dim(position) for position in range(dim_count)]
    found.extend([symbol(position) for position in range(symbol_count)])
    return found


def _list_text(expressions: Sequence[AffineExpr]) -> str:
    return ", ".join([expression.text({}) for expression in expressions])


def _inputs_text(dim_count: int, symbol_count: int) -> str:
    symbols = f"[{_list_text(variables(0, symbol_count))}]" if symbol_count else ""
    return f"({_list_text(variables(dim_count, 0))}){symbols}"


class AffineMap(Layout):
    """`affine_map<(d0, d1)[s0] -> (d0 + s0, d1)>`."""

    def __init__(self, dim_count: int, symbol_count: int, results: tuple[AffineExpr, ...]) -> None:
        self.dim_count = dim_count
        self.symbol_count = symbol_count
        self.input_count = dim_count + symbol_count
        self.results = results
        self._simplified: AffineMap | None = None
        self._used_inputs: list[int] | None = None

    def alias(self) -> str:
        return "map"

    def spell_stripped(self, printer: TermPrinter) -> str:
        return f"{_inputs_text(self.dim_count, self.symbol_count)} -> ({_list_text(self.results)})"

    def spell(self, printer: TermPrinter) -> str:
        return f"affine_map<{self.spell_stripped(printer)}>"

    def inputs(self) -> list[AffineExpr]:
        return variables(self.dim_count, self.symbol_count)

    def used_inputs(self) -> list[int]:
        """The positions, among the inputs, of those that some result has. Do not change it."""
        if self._used_inputs is None:
            self._used_inputs = sorted(
                {
                    each.position + (self.dim_count if each.symbolic else 0)
                    for result in self.results
                    for each in result.variables()
                }
            )
        return self._used_inputs

    def divides(self) -> bool:
        return any(result.divides for result in self.results)

    def with_results(self, results: Sequence[AffineExpr]) -> AffineMap:
        return affine_map(self.dim_count, self.symbol_count, results)

    def positions(self) -> list[int | None]:
        """For each result, the dimension that it is; None if it is anything else."""
        return [
            each.position if isinstance(each, Variable) and not each.symbolic else None
            for each in self.results
        ]

    def is_identity(self) -> bool:
        return self.positions() == list(range(self.dim_count))

    def is_minor_identity(self) -> bool:
        """Whether the results are the last dimensions, in order."""
        skipped = self.dim_count - len(self.results)
        return skipped >= 0 and self.positions() == list(range(skipped, self.dim_count))

    def is_projected_permutation(self) -> bool:
        dims = set(self.inputs())
        fits = self.symbol_count == 0 and len(self.results) <= self.dim_count
        return fits and len(dims.intersection(self.results)) == len(self.results)

    def is_permutation(self) -> bool:
        return len(self.results) == self.dim_count and self.is_projected_permutation()

    def single_constant(self) -> int | None:
        only = self.results[0] if len(self.results) == 1 else None
        return only.value if isinstance(only, Constant) else None

    def substitute(
        self, replacements: Mapping[AffineExpr, AffineExpr], dim_count: int, symbol_count: int
    ) -> AffineMap:
        results = [each.substitute(replacements) for each in self.results]
        return affine_map(dim_count, symbol_count, results)

    def apply(self, inputs: Sequence[int | None]) -> list[AffineExpr]:
        """The results, given the inputs that are known."""
        known: dict[AffineExpr, AffineExpr] = {
            each: constant(value)
            for each, value in zip(self.inputs(), inputs, strict=True)
            if value is not None
        }
        return [each.substitute(known) for each in self.results]

    def evaluate(self, inputs: Sequence[int | None]) -> list[int | None]:
        """None for a result that is unknown or undefined."""
        return [each.value if isinstance(each, Constant) else None for each in self.apply(inputs)]

    def compose(self, inner: AffineMap) -> AffineMap:
        """This map applied to the results of `inner`, whose symbols come after this one's."""
        symbol_count = self.symbol_count + inner.symbol_count
        shifted: dict[AffineExpr, AffineExpr] = {
            symbol(at): symbol(self.symbol_count + at) for at in range(inner.symbol_count)
        }
        fed: dict[AffineExpr, AffineExpr] = {
            dim(at): each.substitute(shifted) for at, each in enumerate(inner.results)
        }
        return self.substitute(fed, inner.dim_count, symbol_count)

    def simplified(self) -> AffineMap:
        if self._simplified is None:
            self._simplified = self.with_results([simplify(each) for each in self.results])
        return self._simplified

    def check_shape(self, shape: tuple[int, ...]) -> None:
        if len(shape) != self.dim_count:
            counts = f"{len(shape)} != {self.dim_count}"
            raise Invalid(
                f"memref layout mismatch between rank and affine map: {counts}", bare=True
            )

    def strides_and_offset(self, shape: tuple[int, ...]) -> tuple[tuple[int, ...], int] | None:
        if self.is_identity():
            return row_major_strides(shape), 0
        parts: list[AffineExpr] = [constant(0)] * (self.dim_count + 1)
        if len(self.results) != 1 or not _gather(simplify(self.results[0]), constant(1), parts):
            return None
        simplified = [simplify(part) for part in parts]
        numbers = [each.value if isinstance(each, Constant) else DYNAMIC for each in simplified]
        return tuple(numbers[:-1]), numbers[-1]


def _gather(expression: AffineExpr, factor: AffineExpr, parts: list[AffineExpr]) -> bool:
    """Add `expression * factor` to `parts`: a stride for each dimension, then the offset."""
    if not isinstance(expression, Binary):
        if isinstance(expression, Variable) and not expression.symbolic:
            parts[expression.position] = parts[expression.position] + factor
        else:
            parts[-1] = parts[-1] + expression * factor
        return True
    left, right = expression.left, expression.right
    if expression.operator == ADD:
        return _gather(left, factor, parts) and _gather(right, factor, parts)
    if expression.operator != MUL:
        return False
    if left.symbolic:
        return _gather(right, factor * left, parts)
    return _gather(left, factor * right, parts)


class IntegerSet(Attribute):
    """The points where each result of `constraints` is 0, if an equality, or else at least 0."""

    def __init__(self, constraints: AffineMap, equalities: tuple[bool, ...]) -> None:
        self.constraints = constraints
        self.equalities = equalities

    def alias(self) -> str:
        return "set"

    def spell(self, printer: TermPrinter) -> str:
        map = self.constraints
        conditions = [
            f"{expression.text({})} {'==' if is_equality else '>='} 0"
            for expression, is_equality in zip(map.results, self.equalities, strict=True)
        ]
        inputs = _inputs_text(map.dim_count, map.symbol_count)
        return f"affine_set<{inputs} : ({', '.join(conditions)})>"


def affine_map(dim_count: int, symbol_count: int, results: Sequence[AffineExpr]) -> AffineMap:
    return intern(AffineMap, dim_count, symbol_count, tuple(results))


def minor_identity_map(dim_count: int, result_count: int) -> AffineMap:
    return affine_map(dim_count, 0, variables(dim_count, 0)[dim_count - result_count :])


def constant_map(value: int) -> AffineMap:
    return affine_map(0, 0, [constant(value)])


def strided_map(strides: Sequence[int], offset: int) -> AffineMap:
    """The map of a strided layout, with a symbol for each number that is dynamic."""
    symbol_count = int(offset == DYNAMIC)
    position: AffineExpr = symbol(0) if symbol_count else constant(offset)
    for index, stride in enumerate(strides):
        if stride == DYNAMIC:
            position = position + dim(index) * symbol(symbol_count)
            symbol_count += 1
        else:
            position = position + dim(index) * stride
    return affine_map(len(strides), symbol_count, [position])


def integer_set(constraints: AffineMap, equalities: Sequence[bool]) -> IntegerSet:
    return intern(IntegerSet, constraints, tuple(equalities))
