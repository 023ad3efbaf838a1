"""Sets of AMD's chips, which say where an op runs."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import cache

from barrierc.dialects.common.availability import Availability
from barrierc.hardware.chip import Chip
from barrierc.hardware.vendors import AMD
from barrierc.ir.declaration import OpDef, Trait
from barrierc.ir.signature import Signature
from barrierc.ir.terms import Type


class Chips(Availability):
    """A set of chips, as words: `gfx942` is one, `gfx11xx` a family, `gfx1250+` it and later.

    As a trait it says which chips have the op.
    """

    def __init__(self, words: str) -> None:
        self.words = words.split()

    def __contains__(self, chip: Chip) -> bool:
        return any(
            _filled(word, "0") <= chip.version
            and (word.endswith("+") or chip.version <= _filled(word, "f"))
            for word in self.words
        )

    def __str__(self) -> str:
        *others, last = [word.replace("+", " or later") for word in self.words]
        return f"{', '.join(others)} or {last}" if others else last

    def earliest(self) -> tuple[int, ...]:
        return min(_filled(word, "0") for word in self.words)

    def unmet(self, chip: str, op: Signature) -> str:
        named = Chip(chip)
        if named.vendor is not AMD:
            return "it needs an AMD GPU"
        return "" if not named.version or named in self else f"it needs {self}"


class TypeRule(Trait):
    """For an op that takes other types on each chip. `unmet` gives a help line, or nothing."""

    def __init__(self, unmet: Callable[[Chip, Signature], str]) -> None:
        self.unmet = unmet


def chips_by_type(field: str, chips: Mapping[Type, Chips]) -> TypeRule:
    def unmet(chip: Chip, op: Signature) -> str:
        type = op.type_of(field)
        if type not in chips:
            return f"it takes {', '.join([repr(str(each)) for each in chips])}"
        return "" if chip in chips[type] else f"with '{type}', it needs {chips[type]}"

    return TypeRule(unmet)


def chips_of(definition: OpDef) -> Chips:
    return definition.find(Chips) or ALL


@cache
def _filled(word: str, digit: str) -> tuple[int, ...]:
    """The version of the chip that has `digit` for each `x` of a family's name."""
    return Chip("gfx" + word[3:].rstrip("+").replace("x", digit)).version


ALL = Chips("gfx600+")
GFX800_UP = Chips("gfx800+")
GFX900_UP = Chips("gfx900+")
GFX1000_UP = Chips("gfx1000+")
GFX1100_UP = Chips("gfx1100+")
GFX1200_UP = Chips("gfx1200+")
GFX1250_UP = Chips("gfx1250+")
BEFORE_GFX1250 = Chips("gfx6xx gfx7xx gfx8xx gfx9xx gfx10xx gfx11xx gfx120x")
GFX950 = Chips("gfx950")
CDNA = Chips("gfx908 gfx90a gfx94x gfx950")
CDNA3_UP = Chips("gfx94x gfx950")
RDNA3_AND_4 = Chips("gfx11xx gfx120x")
RDNA4 = Chips("gfx117x gfx120x")
GFX950_OR_1250_UP = Chips("gfx950 gfx1250+")
WITH_FP8 = Chips("gfx94x gfx950 gfx1170+")
WITH_LDS_DMA = Chips("gfx9xx gfx10xx")
WITH_BUFFER_FADD = Chips("gfx908 gfx90a gfx94x gfx950 gfx1100+")
WITH_BUFFER_FMAX = Chips("gfx6xx gfx7xx gfx90a gfx94x gfx950 gfx1000+")
