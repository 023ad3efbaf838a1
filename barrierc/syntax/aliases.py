"""Hoists maps, locations and the like into `#name = ...` lines, numbered as upstream does."""

from __future__ import annotations

from barrierc.ir.builtin.locations import FileLocation, LazyLocation
from barrierc.ir.builtin.spelling import Term, TermPrinter
from barrierc.ir.terms import Type


class AliasingPrinter(TermPrinter):
    """Names aliases as it meets them, unless given `names` from an earlier printing.

    Upstream numbers aliases by nesting depth, which is known only at the end. Where that order
    turns out to differ, the caller prints again with `final_names`.
    """

    def __init__(self, use_aliases: bool, names: dict[Term, str]) -> None:
        super().__init__()
        self.use_aliases = use_aliases
        self.names = dict(names)
        self.is_surveying = not names  # if not, only a definition may number a distinct attribute
        self.counts: dict[str, int] = {}
        self.known: dict[Term, str] = {}
        self.depths: dict[Term, int] = {}  # of terms that are or hold aliases
        self.child_depth = 0
        self.deferring = False  # whether the location of an op is being spelled
        self.deferred: set[Term] = set()  # met only there, and so defined at the file's end

    def alias_of(self, term: Term) -> str:
        return self.text(term) if self.use_aliases and term.alias() else ""

    def stripped(self, term: Term) -> str:
        if self.use_aliases:
            self.text(term)  # it counts as a level of nesting, though it is not spelled in full
        return super().stripped(term)

    def text(self, term: Term) -> str:
        text = self.known.get(term)
        if text is None or self.open_terms:
            return (
                self.text(term.resolved()) if isinstance(term, LazyLocation) else self._visit(term)
            )
        if self.depths:
            if not self.deferring and term in self.deferred:
                return self._visit(term)
            self.child_depth = max(self.child_depth, self.depths.get(term, 0))
        return text

    def _visit(self, term: Term) -> str:
        alias = term.alias() if self.use_aliases else ""
        if alias and term not in self.names:
            self.names[term] = _numbered(term, self.counts)
        siblings, self.child_depth = self.child_depth, 0
        text = ""
        if not alias:
            text = super().text(term)
        elif self.is_surveying and not isinstance(term, FileLocation):  # that holds no other term
            term.spell(self)
        depth = self.child_depth + 1 if self.child_depth or alias else 0
        self.child_depth = max(siblings, depth)
        if depth:
            if self.deferring and term not in self.depths:
                self.deferred.add(term)
            elif not self.deferring:
                self.deferred.discard(term)
            self.depths[term] = depth
        if alias:
            text = self.names[term]
        if not self.open_terms:
            self.known[term] = text
        return text

    def unsee_since(self, count: int) -> list[Term]:
        """Forget having met all but the first `count` aliases, so as to meet them later."""
        later = [self.names.popitem()[0] for _ in range(len(self.names) - count)]
        if later:
            self.known = {}
        return later[::-1]

    def final_names(self) -> dict[Term, str]:
        """The aliases in the order of their definitions."""
        groups: dict[tuple[int, bool, str], list[Term]] = {}
        for term in self.names:
            rank = (self.depths[term], not isinstance(term, Type), term.alias())
            groups.setdefault(rank, []).append(term)
        if len(groups) <= 1 and sum(self.counts.values()) == len(self.names):
            return self.names
        counts: dict[str, int] = {}
        return {term: _numbered(term, counts) for rank in sorted(groups) for term in groups[rank]}

    def definitions(self, terms: list[Term]) -> str:
        return "".join([f"{self.names[term]} = {term.spell(self)}\n" for term in terms])


def _numbered(term: Term, counts: dict[str, int]) -> str:
    name = ("!" if isinstance(term, Type) else "#") + term.alias()
    count = counts.get(name, 0)
    counts[name] = count + 1
    if not count:
        return name
    return f"{name}_{count}" if name[-1].isdigit() else f"{name}{count}"
