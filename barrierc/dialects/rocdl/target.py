"""Attributes that describe a whole module: its target, and its module flags."""

from barrierc.dialects.common.availability import ChipTarget
from barrierc.dialects.rocdl import rocdl
from barrierc.hardware.vendors import AMD
from barrierc.hints import ClassVar
from barrierc.ir.builtin.attributes import ArrayAttr, DictionaryAttr
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.terms import Attribute
from barrierc.syntax import kinds
from barrierc.syntax.enums import Enum
from barrierc.syntax.notations import INT32, STRING, Converted
from barrierc.syntax.parametric import DialectAttribute, declare, parameter


@declare(rocdl, "target", format="(`<` struct(params)^ `>`)?")
class TargetAttr(DialectAttribute, ChipTarget):
    """The chip that a GPU module is for, and how to compile for it."""

    level: int = parameter(INT32, default=2, key="O")
    triple: str = parameter(STRING, default=AMD.triple)
    chip: str = parameter(STRING, default="gfx900")
    features: str = parameter(STRING, default="")
    abi: str = parameter(STRING, default="600")
    flags: DictionaryAttr | None = parameter(kinds.DICTIONARY, default=None)
    link: ArrayAttr | None = parameter(kinds.ARRAY, default=None)

    def verify(self) -> None:
        rules = {
            "The optimization level must be a number between 0 and 3.": 0 <= self.level <= 3,
            "The target triple cannot be empty.": self.triple != "",
            "The target chip cannot be empty.": self.chip != "",
            "Invalid ABI version, it must be `400`, `500` or '600'.": (
                self.abi in ("400", "500", "600")
            ),
            "All the elements in the `link` array must be strings.": (
                self.link is None or kinds.STRING_ARRAY.accepts(self.link)
            ),
        }
        for message, holds in rules.items():
            if not holds:
                raise Invalid(message, bare=True)


OUT_OF_BOUNDS_MODES = Enum("ROCDL buffer out-of-bounds mode", "any relaxed strict")
MODE = OUT_OF_BOUNDS_MODES.attribute_kind(rocdl, "buffer_oob_mode", "`<` $value `>`")


class OutOfBoundsFlag(DialectAttribute):
    """An entry of `llvm.module_flags` that says how exactly buffer bounds are checked."""

    behavior: ClassVar[str] = "max"
    key: ClassVar[str]
    value: Attribute = parameter(Converted(OUT_OF_BOUNDS_MODES, MODE.encode, MODE.decode))


@declare(rocdl, "buffer_oob_mode_flag", format="`<` $value `>`")
class BufferFlag(OutOfBoundsFlag):
    key = "amdgpu.buffer.oob.mode"


@declare(rocdl, "tbuffer_oob_mode_flag", format="`<` $value `>`")
class TypedBufferFlag(OutOfBoundsFlag):
    key = "amdgpu.tbuffer.oob.mode"
