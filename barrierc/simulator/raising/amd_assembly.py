"""Raises AMD's short inline assembly: waits, barriers and hints, which write no register."""

from __future__ import annotations

import re
from typing import Any

from barrierc.dialects.rocdl import rocdl
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.dialect import op_named
from barrierc.simulator.raising.expansion import Expansion
from barrierc.simulator.raising.internal import AMD_COUNTERS
from barrierc.simulator.raising.slots import Slot, pass_through

# These take one number or none, and are the rocdl op of the same name.
_AS_OPS = re.compile(
    r"s_(barrier(_signal|_wait)?|nop|sleep|setprio|waitcnt"
    r"|wait_(load|store|ds|exp|async|tensor)cnt)"
)
# These wait for scalar loads, or only pace the pipeline.
_WITHOUT_EFFECT = ("s_wait_kmcnt", "s_wait_alu", "s_delay_alu", "s_clause", "v_nop")
_NUMBER = r"-?(?:0x[\da-fA-F]{1,8}|0|[1-9]\d{0,9})"
_COUNT = re.compile(rf"({'|'.join(AMD_COUNTERS)})\(\s*({_NUMBER})\s*\)[\s&,]*")


def expand(b: Expansion, text: str, slots: list[Slot]) -> None:
    for line in text.splitlines():
        mnemonic, *rest = re.split(";|//", line)[0].split(None, 1) or [""]
        if mnemonic and mnemonic not in _WITHOUT_EFFECT:
            _instruction(b, mnemonic, "".join(rest).strip())
    pass_through(b, slots)


def _instruction(b: Expansion, mnemonic: str, operands: str) -> None:
    if mnemonic == "s_waitcnt" and operands and not _COUNT.sub("", operands):
        counts: dict[str, Any] = {name: int(count, 0) for name, count in _COUNT.findall(operands)}
        b.create("amdgcn.s.waitcnt", **counts)
    elif mnemonic == "s_waitcnt_vscnt" and (
        found := re.fullmatch(rf"null,\s*({_NUMBER})", operands)
    ):
        b.create("amdgcn.s.waitcnt", vscnt=int(found[1], 0))
    elif mnemonic in ("s_wait_loadcnt_dscnt", "s_wait_storecnt_dscnt"):
        both = _immediate(mnemonic, operands)
        _instruction(b, mnemonic.removesuffix("_dscnt"), str(both >> 8 & 0x3F))
        _instruction(b, "s_wait_dscnt", str(both & 0x3F))
    elif _AS_OPS.fullmatch(mnemonic):
        definition = op_named(f"{rocdl.name}.{mnemonic.replace('_', '.')}")
        if operands and not definition.attributes:
            raise Invalid(f"'{mnemonic}' takes no operand")
        number = {
            name: kind.attribute(_immediate(mnemonic, operands))
            for name, kind in definition.attributes.items()
        }
        b.create(definition.name, extra={name: each for name, each in number.items() if each})
    else:
        raise Invalid(f"the instruction '{mnemonic}' is not known")


def _immediate(mnemonic: str, operands: str) -> int:
    if not re.fullmatch(_NUMBER, operands):
        raise Invalid(f"'{mnemonic}' needs one number")
    return int(operands, 0)
