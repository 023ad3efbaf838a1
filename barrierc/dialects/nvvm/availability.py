"""The chip and PTX version that an op needs, as the PTX ISA gives them."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from barrierc.dialects.common.availability import Availability
from barrierc.hardware.chip import FIRST_PTX, NVIDIA_CHIPS, Chip
from barrierc.hardware.vendors import NVIDIA
from barrierc.ir.signature import Signature
from barrierc.ir.traits import constant_integer
from barrierc.ir.tree import Operation

_DYNAMIC_STACK_PTX = 73
_BLOCKS_AS_CLUSTERS_PTX = 90


def _covers(needed: Chip, chip: Chip) -> bool:
    if needed.suffix == "a":
        return chip.name == needed.name
    if needed.suffix == "f" and not (chip.suffix and chip.generation == needed.generation):
        return False
    return chip.vendor is NVIDIA and chip.version >= needed.version


class NvidiaAvailability(Availability):
    def of(self, op: Signature) -> RequiresSM:
        raise NotImplementedError

    def cases(self) -> Sequence[RequiresSM]:
        """All that `of` can give; empty if they are not listed."""
        raise NotImplementedError

    def but(self, other: NvidiaAvailability, where: Callable[[Signature], object]) -> RequiresSMBy:
        cases = [*self.cases(), *other.cases()] if self.cases() and other.cases() else []
        return RequiresSMBy(lambda op: (other if where(op) else self).of(op), cases)

    def unmet(self, chip: str, op: Signature) -> str:
        needs = self.of(op)
        return "" if needs.are_met_by(chip) else f"as written, it needs {needs}"


class RequiresSM(NvidiaAvailability):
    """`chips` lists alternatives: "80" and later, just "90a", or the family of "100f"."""

    def __init__(self, chips: str, ptx: int) -> None:
        self.chips = [f"sm_{chip}" for chip in chips.split()]
        self.ptx = ptx

    def of(self, op: Signature) -> RequiresSM:
        return self

    def cases(self) -> Sequence[RequiresSM]:
        return [self]

    def are_met_by(self, chip: str) -> bool:
        return any(_covers(Chip(each), Chip(chip)) for each in self.chips)

    def __str__(self) -> str:
        first = self.chips[0]
        if not Chip(first).suffix:
            return f"{first} or later"
        able = [each for each in NVIDIA_CHIPS if self.are_met_by(each)]
        return f"{'one of ' * (len(able) > 1)}{', '.join(able)}"


class RequiresSMBy(NvidiaAvailability):
    """Needs that depend on the op's attributes or types."""

    def __init__(
        self, choose: Callable[[Signature], RequiresSM], cases: Sequence[RequiresSM] = ()
    ) -> None:
        self.choose = choose
        self.listed = cases

    def cases(self) -> Sequence[RequiresSM]:
        return self.listed

    def of(self, op: Signature) -> RequiresSM:
        return self.choose(op)


ANY_CHIP = RequiresSM("20", ptx=60)
SM_30 = RequiresSM("30", ptx=60)
SM_70 = RequiresSM("70", ptx=63)
SM_75 = RequiresSM("75", ptx=65)
SM_80 = RequiresSM("80", ptx=70)
SM_90 = RequiresSM("90", ptx=80)
SM_90_PTX_86 = RequiresSM("90", ptx=86)
SM_90A = RequiresSM("90a", ptx=80)
SM_100 = RequiresSM("100", ptx=86)
TENSOR_MEMORY = RequiresSM("100f 101f 110f", ptx=86)
BLACKWELL = RequiresSM("100f 101f 110f 120f", ptx=86)


def ptx_version(root: Operation, chip: str) -> int:
    """The lowest PTX version that has the chip and every op inside `root`."""
    versions = [FIRST_PTX.get(chip, ANY_CHIP.ptx)]
    for op in root.walk():
        needs = op.definition.find(NvidiaAvailability)
        if needs is not None:
            versions.append(needs.of(op.signature).ptx)
        if op.name == "llvm.alloca" and constant_integer(op.operands[0]) is None:
            versions.append(_DYNAMIC_STACK_PTX)
        if op.regions and op.attribute("nvvm.blocksareclusters") is not None:
            versions.append(_BLOCKS_AS_CLUSTERS_PTX)
    return max(versions)
