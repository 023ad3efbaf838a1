"""`#nvvm.target`, which says what chip a module is for, and `#nvvm.memory_space`."""

from barrierc.dialects.common.availability import ChipTarget
from barrierc.dialects.nvvm import nvvm, require_bare
from barrierc.hardware.address_spaces import (
    NVVM_SPACES,
)
from barrierc.hardware.chip import Chip
from barrierc.hardware.vendors import NVIDIA
from barrierc.ir.builtin.attributes import ArrayAttr, DictionaryAttr, StringAttr
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.tree import Operation
from barrierc.syntax import kinds
from barrierc.syntax.enums import Enum, EnumAttr
from barrierc.syntax.notations import BOOLEAN, INT32, STRING
from barrierc.syntax.parametric import DialectAttribute, declare, parameter


@declare(nvvm, "memory_space", "`<` $value `>`")
class MemorySpaceAttr(EnumAttr):
    value: str = parameter(Enum("NVVM Memory Space", NVVM_SPACES))


@declare(nvvm, "target", "(`<` struct(params)^ `>`)?", camel_keys=True)
class TargetAttr(DialectAttribute, ChipTarget):
    level: int = parameter(INT32, default=2, key="O")
    triple: str = parameter(STRING, default=NVIDIA.triple)
    chip: str = parameter(STRING, default="sm_75")
    features: str = parameter(STRING, default="")
    flags: DictionaryAttr | None = parameter(kinds.DICTIONARY, default=None)
    link: ArrayAttr | None = parameter(kinds.ARRAY, default=None)
    verify_target: bool = parameter(BOOLEAN, default=True)

    def verify(self) -> None:
        libraries = () if self.link is None else self.link.elements
        require_bare(
            0 <= self.level <= 3, "The optimization level must be a number between 0 and 3."
        )
        require_bare(self.triple, "The target triple cannot be empty.")
        require_bare(self.chip, "The target chip cannot be empty.")
        require_bare(
            all(isinstance(each, StringAttr) for each in libraries),
            "All the elements in the `link` array must be strings.",
        )

    def check_module(self, module: Operation) -> None:
        if not self.verify_target:
            return
        if Chip(self.chip).is_before("sm_20"):
            raise module.locate(Invalid("Minimum NVVM target SM version is sm_20", bare=True))
        super().check_module(module)
