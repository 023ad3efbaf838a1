"""SPIR-V binaries of our own, and seeded ways to damage one."""

import re
from functools import cache

from corpus import ROOT, valid_chunks

import barrierc
from barrierc.dialects.spirv.opcodes import OPCODES
from barrierc.targets.spirv import compile_module
from barrierc.targets.spirv.words import pack, unpack

STATES_TRIPLE = r"(?m)^ *spirv.module [^{]* requires"


@cache
def own_binaries():
    """Of each complete module in the examples and the lit tests, but those that are only run."""
    texts = {each.name: each.text for each in valid_chunks() if "/simulator/" not in each.name}
    texts |= {path.name: path.read_text() for path in (ROOT / "examples").glob("*.mlir")}
    return {
        name: (barrierc.to_spirv if re.search(STATES_TRIPLE, text) else compile_module)(
            barrierc.parse(text)
        )
        for name, text in texts.items()
        if re.search(r"^ *spirv.module", text, re.MULTILINE)
        and not re.search("expected-|--spirv-lower-abi-attrs", text)
    }


def damaged(binary, rng):
    words = unpack(binary)
    for _ in range(rng.choice([1, 1, 2, 5])):
        at, other = rng.randrange(1, len(words)), rng.randrange(1, len(words))
        words[at : at + 1] = rng.choice(
            [
                [rng.randrange(words[3] % 1000 + 1)],  # another id
                [rng.randrange(words[3] % 1000 + 1)],
                [words[at] ^ 1 << rng.randrange(32)],
                [rng.choice([0, 0xFFFF, 0x7FFF_FFFF, 0xFFFF_FFFF])],
                [words[at] & 0xFFFF_0000 | rng.choice(list(OPCODES.names))],
                [words[other]],
                [],
            ]
        )
    data = pack(words)
    return data[: rng.randrange(len(data))] if rng.random() < 0.05 else data
