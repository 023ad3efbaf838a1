"""The notations through which the core grammar reaches this package's grammars."""

from __future__ import annotations

from importlib import import_module

from barrierc.hints import Any, Final
from barrierc.syntax.lalr.driver import Notation
from barrierc.syntax.lalr.grammar import Grammar
from barrierc.syntax.reader import Reader


class Elsewhere(Notation):
    """A rule of another grammar, whose module is not loaded until `keyword` is met."""

    def __init__(self, keyword: str, module: str, rule: str) -> None:
        self.keyword = keyword
        self.module = module
        self.rule = rule

    def starts(self, reader: Reader) -> bool:
        return reader.key == self.keyword

    def read(self, reader: Reader) -> Any:
        grammar: Grammar = import_module(f"barrierc.syntax.builtin.{self.module}").GRAMMAR
        return grammar.rule(self.rule).read(reader)


FILE_METADATA: Final = Elsewhere("{-#", "elements", "file_metadata")
LAZY_NOTATIONS: Final = {
    "AFFINE_MAP": Elsewhere("affine_map", "affine", "affine_map"),
    "INTEGER_SET": Elsewhere("affine_set", "affine", "integer_set"),
    "DENSE": Elsewhere("dense", "elements", "dense"),
    "DENSE_RESOURCE": Elsewhere("dense_resource", "elements", "dense_resource"),
    "SPARSE": Elsewhere("sparse", "elements", "sparse"),
    "DENSE_ARRAY": Elsewhere("array", "elements", "dense_array"),
}
