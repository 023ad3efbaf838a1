"""The notation in which `opcodes` and `enumerants` state facts of the Khronos specification.

    [Kernel] 18 LocalSizeHint  30 VecTypeHint ContractionOff
    [1.1 SubgroupDispatch] 35 SubgroupSize

A name without a number follows the one before it: as the next number, or as the next bit of a
mask. Brackets say what the names after them need:

    Kernel Shader         one of these capabilities; for a capability, those that it implies
    1.3                   this version or a later one
    <1.4                  an earlier version
    SPV_KHR_x SPV_NV_x    one of these extensions
    1.3 SPV_KHR_x         the version or the extension; a deduced triple takes the first if it may
"""

from __future__ import annotations

VERSIONS = range(7)  # the minor numbers of 1.0 to 1.6


class Requirements:
    """What a module must declare. `since` is None for what is in no core version."""

    def __init__(self, text: str) -> None:
        words = text.split()
        self.extensions = tuple(word for word in words if word.startswith("SPV_"))
        self.capabilities = tuple(
            word for word in words if word[0].isalpha() and word not in self.extensions
        )
        first = [int(word[2:]) for word in words if word.startswith("1.")]
        self.since = first[0] if first else (None if self.extensions else 0)
        self.prefers_version = text.startswith("1.") or not self.extensions
        self.before = next((int(word[3:]) for word in words if word[0] == "<"), VERSIONS.stop)


class Table:
    def __init__(self, text: str, masks: bool = False) -> None:
        self.numbers: dict[str, int] = {}
        self.needs: dict[str, Requirements] = {}
        number = 0
        for section in ("]" + text).split("["):
            stated, _, names = section.partition("]")
            needs = Requirements(stated)
            for word in names.split():
                if word[0].isdigit():
                    number = int(word, 0)
                else:
                    self.numbers[word], self.needs[word] = number, needs
                    number = number * 2 if masks and number else number + 1
        self.names = {number: name for name, number in self.numbers.items()}
