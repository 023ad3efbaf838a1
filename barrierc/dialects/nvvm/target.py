"""`#nvvm.target`, which says what chip a module is for, and `#nvvm.memory_space`."""

from barrierc.dialects.common.chips import ChipTarget
from barrierc.dialects.nvvm import nvvm, require
from barrierc.dialects.nvvm.attributes import CONSTANT, GENERIC, GLOBAL, SHARED
from barrierc.dialects.nvvm.chips import parse_chip
from barrierc.ir.attributes import ArrayAttr, DictionaryAttr, StringAttr
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.tree import Operation
from barrierc.syntax import kinds
from barrierc.syntax.enums import Enum, EnumAttr
from barrierc.syntax.notations import BOOLEAN, INT32, STRING
from barrierc.syntax.parametric import DialectAttribute, declare, parameter

MEMORY_SPACES = {
    "generic": 0,
    "global": 1,
    "shared": 3,
    "constant": 4,
    "local": 5,
    "tensor": 6,
    "shared_cluster": 7,
}
# Where gpu's address spaces lie. Upstream reaches private memory through generic pointers.
GPU_SPACES = {"global": GLOBAL, "workgroup": SHARED, "private": GENERIC, "constant": CONSTANT}


@declare(nvvm, "memory_space", "`<` $value `>`")
class MemorySpaceAttr(EnumAttr):
    value: str = parameter(Enum("NVVM Memory Space", MEMORY_SPACES))

    @property
    def address_space(self) -> int:
        """Lets a memref in this space be lowered."""
        return MEMORY_SPACES[self.value]


@declare(nvvm, "target", "(`<` struct(params)^ `>`)?", camel_keys=True)
class TargetAttr(DialectAttribute, ChipTarget):
    level: int = parameter(INT32, default=2, key="O")
    triple: str = parameter(STRING, default="nvptx64-nvidia-cuda")
    chip: str = parameter(STRING, default="sm_75")
    features: str = parameter(STRING, default="")
    flags: DictionaryAttr | None = parameter(kinds.DICTIONARY, default=None)
    link: ArrayAttr | None = parameter(kinds.ARRAY, default=None)
    verify_target: bool = parameter(BOOLEAN, default=True)

    def verify(self) -> None:
        libraries = () if self.link is None else self.link.elements
        for holds, message in (
            (0 <= self.level <= 3, "The optimization level must be a number between 0 and 3."),
            (self.triple, "The target triple cannot be empty."),
            (self.chip, "The target chip cannot be empty."),
            (
                all(isinstance(each, StringAttr) for each in libraries),
                "All the elements in the `link` array must be strings.",
            ),
        ):
            require(holds, message, bare=True)

    def check_module(self, module: Operation) -> None:
        if not self.verify_target:
            return
        if 0 < parse_chip(self.chip)[0] < 20:
            raise module.locate(Invalid("Minimum NVVM target SM version is sm_20", bare=True))
        super().check_module(module)
