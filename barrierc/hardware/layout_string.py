"""Checks the syntax of LLVM's data layout strings."""

from functools import cache

from barrierc.ir.builtin.spelling import DIGITS
from barrierc.ir.diagnostics import Invalid

_WORDS = ("e", "E", "ve", *[f"m:{mangling}" for mangling in "aelmowx"])
# By its letters: whether a number must follow them at once, and how many more may, after colons.
_NUMBERS = {
    **dict.fromkeys(("S", "P", "G", "A", "Fi", "Fn"), (True, range(1))),
    **dict.fromkeys("ifv", (True, range(1, 3))),
    **dict.fromkeys(("n", "ni"), (False, range(1 << 32))),
    "p": (False, range(2, 5)),
    "a": (False, range(1, 3)),
}
_MOST_DIGITS = 9


@cache
def check_layout_string(text: str) -> None:
    for part in text.split("-") if text else ():
        fault = _fault(part)
        if fault:
            raise Invalid(f"invalid data layout descriptor: {fault}")


def _fault(part: str) -> str:
    if not part:
        return "empty specification is not allowed"
    if part in _WORDS or part[0] == "s":
        return ""
    if part[0] not in "eEmSPGAFnpifva":
        return f"unknown specifier '{part[0]}'"
    head, *fields = part.split(":")
    head = _plain_pointer(head) if head[0] == "p" else head
    letters = head.rstrip(DIGITS)
    first = head[len(letters) :]
    if not _is_well_formed(letters, first, fields):
        return f"malformed specification '{part}'"
    return _number_fault(letters, int(first or 0), [int(each) for each in fields])


def _plain_pointer(head: str) -> str:
    """`pe7(name)` as `p7`."""
    space, _, name = head[1:].lstrip("eu").partition("(")
    is_named = name.endswith(")") and name.isascii() and name[:-1].replace("_", "x").isalnum()
    return f"p{space}" if is_named or "(" not in head else head


def _is_well_formed(letters: str, first: str, fields: list[str]) -> bool:
    needs_first, counts = _NUMBERS.get(letters, (True, range(0)))
    numbers = [first, *fields] if first or needs_first else fields
    if not numbers or len(fields) not in counts or (letters == "a" and first not in ("", "0")):
        return False
    return all(0 < len(each) <= _MOST_DIGITS and not each.strip(DIGITS) for each in numbers)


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
