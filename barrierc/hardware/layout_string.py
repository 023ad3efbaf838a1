"""Checks the syntax of LLVM's data layout strings."""

import re

from barrierc.ir.builtin.spelling import DIGITS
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
    if not re.fullmatch(_SPECIFICATION, part, re.ASCII):
        known = part[0] in "eEmSPGAFnpifva"
        return f"malformed specification '{part}'" if known else f"unknown specifier '{part[0]}'"
    head, *fields = re.sub(r"\(\w+\)", "", part).split(":")
    letters = head.rstrip(DIGITS)
    if letters[0] in "eEms" or letters == "ve":
        return ""
    if any(len(each) > 9 for each in (head[len(letters) :], *fields)):
        return f"malformed specification '{part}'"
    return _number_fault(letters, int(head[len(letters) :] or 0), [int(each) for each in fields])


def _number_fault(letters: str, first: int, numbers: list[int]) -> str:
    """`first` follows the letters at once, and `numbers` each follow a colon."""
    if letters[0] in "pPGA" and first >= 1 << 24:
        return "address space must be a 24-bit integer"
    if letters == "ni":
        return (
            "" if all(0 < each < 1 << 24 for each in numbers) else "bad non-integral address space"
        )
    sizes, alignments = _sizes_and_alignments(letters, first, numbers)
    if not all(0 < bits < 1 << 24 for bits in sizes):
        return "size must be a non-zero 24-bit integer"
    if any(bits >= 1 << 16 for bits in alignments):
        return "alignment must be a 16-bit integer"
    if any(bits % 8 or bits.bit_count() != 1 for bits in alignments):
        return "alignment must be a power of two times the byte width"
    if alignments != sorted(alignments):
        return "preferred alignment cannot be less than the ABI alignment"
    if letters[0] == "p" and sizes[-1] > sizes[0]:
        return "index size cannot be larger than the pointer size"
    if (letters, first) == ("i", 8) and alignments[0] != 8:
        return "i8 must be 8-bit aligned"
    return ""


def _sizes_and_alignments(
    letters: str, first: int, numbers: list[int]
) -> tuple[list[int], list[int]]:
    if letters[0] == "p":
        return numbers[:1] + numbers[3:], numbers[1:3]
    if letters in ("i", "f", "v"):
        return [first], numbers
    if letters == "n":
        return [first, *numbers], []
    if letters == "a":  # an aggregate's ABI alignment may be 0
        return [], [numbers[0] or 8, *numbers[1:]]
    return [], [first] if letters[0] in "SF" else []
