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


# What inline assembly, and an intrinsic that is called by its name, need by the words in them.
_NEEDS_OF_WORDS = {
    r"activemask": RequiresSM("30", ptx=62),
    r"nanosleep": SM_70,
    r"ldmatrix": SM_75,
    r"movmatrix": RequiresSM("75", ptx=78),
    r"tanh\.approx|ex2\.approx\.f16": RequiresSM("75", ptx=70),
    r"L1::evict_|L2::(64|128)B": RequiresSM("70", ptx=74),
    r"shared::cta": RequiresSM("30", ptx=78),
    r"cp\.async|mbarrier\.|redux\.sync|mma\.\S*(m16n8k16|\.bf16|\.tf32)": SM_80,
    r"createpolicy|L2::(cache_hint|256B)": RequiresSM("80", ptx=74),
    r"mma\.sp::ordered_metadata": RequiresSM("80", ptx=85),
    r"(cvt|mma)\.\S*\.e(4m3|5m2)": RequiresSM("89", ptx=78),
    r"mma\.sync\S*\.e(4m3|5m2)": RequiresSM("89", ptx=87),
    r"cp\.(reduce\.)?async\.bulk|mbarrier\.(try.wait|(arrive\.)?expect.tx)|stmatrix": SM_90,
    r"barrier\.cluster|shared::cluster|mapa\.|elect\.sync|fence\.proxy\.async": SM_90,
    r"griddepcontrol|fence\.mbarrier_init": SM_90,
    r"(st|red)\.async|multimem\.|(red|atom)\.\S*\.v[248]\.": RequiresSM("90", ptx=81),
    r"fence\.proxy\.tensormap|tensormap\.cp_fenceproxy": RequiresSM("90", ptx=83),
    r"cp\.async\.bulk\S*\.shared::cta\.global|cp\.async\.bulk\S*(g2s|to\.shared)\.cta": (
        SM_90_PTX_86
    ),
    r"fence\S*\.sync_restrict": SM_90_PTX_86,
    r"wgmma\.": SM_90A,
    r"setmaxnreg": RequiresSM("90a 100f 101f 110f 120f", ptx=80),
    r"tensormap\.replace": RequiresSM("90a 100f 101f 110f 120f", ptx=83),
    r"clusterlaunchcontrol|st\.bulk|(add|sub|mul|fma)\.\S*f32x2": SM_100,
    r"tcgen05\.": TENSOR_MEMORY,
    r"tcgen05\.\S*\.block(16|32)|tcgen05\.ld\.red": RequiresSM("100f 101f 110f", ptx=88),
    r"cvt\.\S*\.(e2m1|e2m3|e3m2|ue8m0)": BLACKWELL,
}


def text_of(op: Operation) -> str:
    """The text of inline assembly, or the name of the intrinsic that the op calls; else empty."""
    for field in ("asm_string", "ptxCode", "intrin"):
        if field in op.definition.attributes:
            return str(op.get(field))
    callee = op.get("callee") if op.name == "llvm.call" else None
    return callee if callee and callee.startswith("llvm.") else ""


def needs_of_text(text: str) -> list[tuple[str, RequiresSM]]:
    """Each word of what `text_of` gives that only some chips or versions have."""
    if not text or (text.startswith("llvm.") and not text.startswith("llvm.nvvm.")):
        return []
    import re

    code = re.sub(r"(?s)//[^\n]*|/\*.*?\*/", "", text)
    return [
        (match[0].rstrip("."), needs)
        for words, needs in _NEEDS_OF_WORDS.items()
        if (match := re.search(rf"\b(?:{words})", code))
    ]


def ptx_version(root: Operation, chip: str) -> int:
    """The lowest PTX version that has the chip and every op inside `root`."""
    versions = [FIRST_PTX.get(chip, ANY_CHIP.ptx)]
    texts: set[str] = set()
    for op in root.walk():
        texts.add(text_of(op))
        needs = op.definition.find(NvidiaAvailability)
        if needs is not None:
            versions.append(needs.of(op.signature).ptx)
        if op.name == "llvm.alloca" and constant_integer(op.operands[0]) is None:
            versions.append(_DYNAMIC_STACK_PTX)
        if op.regions and op.attribute("nvvm.blocksareclusters") is not None:
            versions.append(_BLOCKS_AS_CLUSTERS_PTX)
    return max(versions + [needs.ptx for text in texts for _, needs in needs_of_text(text)])
