"""Checks the syntax of LLVM's data layout strings."""

import re

from barrierc.ir.diagnostics import Invalid

_SPECIFICATION = "|".join(
    [
        r"[eE]",
        r"m:[aelmowx]",
        r"[SPGA]\d+",
        r"F[in]\d+",
        r"ni?:?\d+(:\d+)*",
        r"p[eu]*\d*(\(\w+\))?(:\d+){2,4}",
        r"[ifv]\d+(:\d+){1,2}",
        r"a0?(:\d+){1,2}",
        r"s.*",
        r"ve",
    ]
)


def check_layout_string(text: str) -> None:
    for part in text.split("-") if text else ():
        fault = _fault(part)
        if fault:
            raise Invalid(f"invalid data layout descriptor: {fault}")


def _fault(part: str) -> str:
    if not part:
        return "empty specification is not allowed"
    if not re.fullmatch(_SPECIFICATION, part):
        known = part[0] in "eEmSPGAFnpifva"
        return f"malformed specification '{part}'" if known else f"unknown specifier '{part[0]}'"
    if part[0] not in "pifv":
        return ""
    alignments = [int(field) for field in part.split(":")[1 + (part[0] == "p") :][:2]]
    if any(bits % 8 or bits.bit_count() != 1 for bits in alignments):
        return "alignment must be a power of two times the byte width"
    if alignments != sorted(alignments):
        return "preferred alignment cannot be less than the ABI alignment"
    return ""
