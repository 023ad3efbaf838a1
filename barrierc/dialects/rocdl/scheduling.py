"""Hints to the instruction scheduler, and the classes of instruction that their masks name."""

from barrierc.dialects.rocdl import rocdl
from barrierc.dialects.rocdl.availability import ALL
from barrierc.dialects.rocdl.intrinsics import Fields, intrinsic, listed
from barrierc.hints import Any, NamedTuple
from barrierc.ir.interfaces import INERT
from barrierc.syntax import kinds
from barrierc.syntax.enums import Flags
from barrierc.syntax.lexer import INTEGER_KEY
from barrierc.syntax.notations import INTEGER
from barrierc.syntax.reader import Reader


class InstructionClass(NamedTuple):
    """One bit of a mask. `within` names the wider classes, which are bits too, not unions."""

    bit: int
    summary: str
    within: tuple[str, ...] = ()


_ALU, _VMEM, _DS = ("non_mem_non_sideeffect",), ("all_vmem",), ("all_ds",)

# `classification` says which of these an op belongs to.
INSTRUCTION_CLASSES = {
    "non_mem_non_sideeffect": InstructionClass(0x001, "all arithmetic"),
    "valu": InstructionClass(0x002, "vector arithmetic", _ALU),
    "salu": InstructionClass(0x004, "scalar arithmetic", _ALU),
    "mfma_wmma": InstructionClass(0x008, "matrix instructions", _ALU),
    "all_vmem": InstructionClass(0x010, "all global memory accesses"),
    "vmem_read": InstructionClass(0x020, "loads from global memory to registers", _VMEM),
    "vmem_write": InstructionClass(0x040, "stores from registers to global memory", _VMEM),
    "all_ds": InstructionClass(0x080, "all LDS accesses"),
    "ds_read": InstructionClass(0x100, "loads from LDS to registers", _DS),
    "ds_write": InstructionClass(0x200, "stores from registers to LDS", _DS),
    "transcendental": InstructionClass(0x400, "transcendental functions", _ALU),
    "ldsdma": InstructionClass(0x800, "copies between global memory and LDS", _VMEM + _DS),
}


def covered_by(mask: frozenset[str]) -> frozenset[str]:
    """The classes that a mask names, and those within them."""
    return mask | {name for name, each in INSTRUCTION_CLASSES.items() if mask & set(each.within)}


class Masks(Flags):
    """Earlier releases spelled a mask as a number, whose bits still mean the same."""

    def starts(self, reader: Reader) -> bool:
        return reader.key == INTEGER_KEY or super().starts(reader)

    def read(self, reader: Reader) -> Any:
        if reader.key != INTEGER_KEY:
            return super().read(reader)
        start, number = reader.start, INTEGER.read(reader)
        if self.value_of(number) is None:
            help = f"a mask is keywords joined by '|', and no class has a bit above {_TOP:#x}"
            raise reader.op_error(start, f"expected keyword for {self.summary}", help)
        return self.value_of(number)


_BITS = {keyword: each.bit for keyword, each in INSTRUCTION_CLASSES.items()}
_TOP = max(_BITS.values())
MASKS = Masks(
    "instruction type mask for scheduling barriers",
    {"none": 0, **_BITS, "all": sum(_BITS.values())},
)
MASK = MASKS.attribute_kind(rocdl, "sched_group_mask")
MASK.help = "a mask is keywords, not a number: write it like '#rocdl<sched_group_mask valu|salu>'"

HINTS: dict[str, tuple[str, Fields]] = {
    "sched.barrier": ("Let only the classes in the mask be scheduled across.", {"mask": MASK}),
    "sched.group.barrier": (
        "Schedule `size` instructions of the mask's classes here, in order within `groupId`.",
        {"mask": MASK, "size": kinds.I32, "groupId": kinds.I32},
    ),
    "iglp.opt": ("Choose a built-in strategy for interleaving.", {"variant": kinds.I32}),
    "s.setprio": ("Set the wave's priority.", {"priority": kinds.I16}),
}
for name, (summary, arguments) in HINTS.items():
    intrinsic(
        name, summary, ALL, f"{listed(' '.join(arguments))} attr-dict", arguments, traits=[INERT]
    )
