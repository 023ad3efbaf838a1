"""Fills in the text of `llvm.inline_asm`, and hands it to the target whose assembly it is."""

from __future__ import annotations

import re
from importlib import import_module

from barrierc.ir.diagnostics import Invalid
from barrierc.simulator.raising.expansion import Expansion
from barrierc.simulator.raising.slots import Slot, bind_slots, pass_through

IMMEDIATE_CONSTRAINTS = ("n", "i")
_ESCAPES = {"$": "$", "(": "{", ")": "}", "{:uid}": "0"}
_PLACEHOLDER = re.compile(r"\$(?:(\d{1,9})|\{(\d{1,9})\}|([$()]|\{:uid\}))")
_AMD_TEXT = re.compile(r"\s*(;|(s|v|ds|buffer|global|flat)_\w+(\s|$))")


def expand(b: Expansion) -> None:
    slots = bind_slots(b)
    text = _PLACEHOLDER.sub(lambda found: _substitute(b, slots, found), b.op.get("asm_string"))
    target = "amd_assembly" if _AMD_TEXT.match(text) else "ptx.program"
    if text.strip():
        import_module(f"{__package__}.{target}").expand(b, text, slots)
    else:
        pass_through(b, slots)


def _substitute(b: Expansion, slots: list[Slot], found: re.Match[str]) -> str:
    """As LLVM does, write an immediate into the text. A register becomes `$n`."""
    if found[3]:
        return _ESCAPES[found[3]]
    number = int(found[1] or found[2])
    if number >= len(slots):
        raise Invalid(f"it mentions ${number}, but has only {len(slots)} operands")
    slot = slots[number]
    if slot.constraint in IMMEDIATE_CONSTRAINTS and slot.value is not None:
        immediate = b.number(slot.value)
        if immediate is not None:
            return str(immediate)
    return f"${number}"
