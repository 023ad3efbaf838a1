"""The chips, and what follows from a chip's name and features."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

from barrierc.hardware.address_spaces import Memory, address_space_of
from barrierc.hardware.vendors import (
    AMD,
    DATA_LAYOUTS,
    NATURAL_LAYOUT,
    NVIDIA,
    Vendor,
    vendor_of,
)
from barrierc.hints import TYPE_CHECKING
from barrierc.ir.terms import Type

if TYPE_CHECKING:
    from barrierc.hardware.data_layout import DataLayout

WARP_SIZE = 32
MAX_THREADS = 1024  # in a workgroup, with both vendors
WAVE32, WAVE64 = "+wavefrontsize32", "+wavefrontsize64"
_WAVE_SIZES = {WAVE32: 32, WAVE64: 64, "-wavefrontsize64": 32}

# The first PTX version that knows each chip; 78 is 7.8.
_FIRST_PTX = {
    60: "70",
    61: "72",
    63: "75",
    70: "80",
    71: "86",
    74: "87",
    78: "89 90",
    80: "90a",
    86: "100 100a 101 101a",
    87: "120 120a",
    88: "100f 101f 103 103a 103f 120f 121 121a 121f",
    90: "88 110 110a 110f",
    94: "107 107a 107f",
}
FIRST_PTX = {f"sm_{chip}": ptx for ptx, chips in _FIRST_PTX.items() for chip in chips.split()}
NVIDIA_CHIPS = sorted(FIRST_PTX, key=lambda name: (len(name.rstrip("af")), name))
AMD_CHIPS = [
    f"gfx{number}"
    for number in (
        "908 90a 942 950 1010 1011 1012 1013 1030 1031 1032 1033 1034 1035 1036 "
        "1100 1101 1102 1103 1150 1151 1152 1153 1170 1200 1201 1250 1251"
    ).split()
]

# The KiB of shared memory that a workgroup can have, where that is published. AMD's others have 64.
_SHARED_KIB = {
    64: "sm_75",
    96: "sm_70 sm_72",
    99: "sm_86 sm_89 sm_120 sm_121",
    160: "gfx950",
    163: "sm_80 sm_87",
    227: "sm_90 sm_100 sm_101 sm_103 sm_107 sm_110",
    320: "gfx1250 gfx1251",
}


class Chip:
    """Any name makes a chip. Its `version` is empty unless the name has a vendor's form.

    `gfx90a` has the version (9, 0, 10), and `sm_90a` has (9, 0) and the `suffix` "a". `features`
    are spelled as LLVM's, and a later one overrides. The other arguments override what follows.
    """

    def __init__(
        self,
        name: str = "",
        features: Sequence[str] = (),
        vendor: Vendor | None = None,
        lanes: int = 0,
        triple: str = "",
        data_layout: str = "",
    ) -> None:
        self.name = name
        self.features = tuple(features)
        self.vendor = vendor or vendor_of(name or triple)
        self.suffix = name[-1] if self.vendor is NVIDIA and name.endswith(("a", "f")) else ""
        self.version = _version(name.removesuffix(self.suffix))
        self.generation = self.version[0] if self.version else 0
        self.wave_sizes = self._wave_sizes()  # the usual one first
        asked = [_WAVE_SIZES[each] for each in features if _WAVE_SIZES.get(each) in self.wave_sizes]
        self.lanes = lanes or (asked[-1] if asked else self.wave_sizes[0])
        self.triple = triple or self.vendor.triple
        self.data_layout = data_layout or DATA_LAYOUTS.get(self.triple.partition("-")[0], "")

    def __str__(self) -> str:
        return self.name

    def _wave_sizes(self) -> tuple[int, ...]:
        if self.vendor is not AMD or self.version >= (12, 5):
            return (WARP_SIZE,)
        if self.generation >= 10 or self.name.startswith("gfx1"):  # as `gfx11-generic` does
            return 32, 64
        return (64,) if self.generation else (64, 32)

    def is_before(self, name: str) -> bool:
        """Whether it is of the same vendor as the chip with that name, and was released earlier."""
        other = Chip(name)
        return self.vendor is other.vendor and () < self.version < other.version

    @property
    def max_shared_bytes(self) -> int:
        """Of one workgroup, dynamic memory included; 0 if it is not known."""
        base = self.name.removesuffix(self.suffix).partition(":")[0]
        listed = [kib for kib, names in _SHARED_KIB.items() if base in names.split()]
        return 1024 * (listed[0] if listed else 64 if base in AMD_CHIPS else 0)

    @property
    def max_static_shared_bytes(self) -> int:
        """ptxas allows the whole of shared memory only on targets like `sm_90a`."""
        return 48 * 1024 if self.vendor is NVIDIA and self.suffix != "a" else self.max_shared_bytes

    @property
    def max_cluster_size(self) -> int:
        return 1 if self.is_before("sm_90") or self.is_before("gfx1250") else 16

    @cached_property
    def layout(self) -> DataLayout:
        from barrierc.hardware.data_layout import DataLayout

        return DataLayout(self.data_layout or NATURAL_LAYOUT)

    def memory_of(self, type: Type) -> str:
        """The `Memory` that a memref or pointer reaches; empty for any other type."""
        space = address_space_of(type)
        return "" if space is None else self.vendor.memories.get(space, Memory.GLOBAL)


def _version(name: str) -> tuple[int, ...]:
    if name.startswith("sm_") and _is_number(name[3:]):
        return divmod(int(name[3:]), 10)
    digits = name.partition(":")[0][3:]  # as in `gfx90a:xnack+`
    major, tail = digits[:-2], digits[-2:]
    if name.startswith("gfx") and _is_number(major) and not tail.strip("0123456789abcdef"):
        return int(major), int(tail[0], 16), int(tail[1], 16)
    return ()


def _is_number(text: str) -> bool:
    return text.isascii() and text.isdigit() and len(text) < 6
