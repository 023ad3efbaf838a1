"""Whatever is done to a kernel, `barrierc compile` writes its output or names the line at fault."""

import os
import re
from random import Random

from corpus import valid_chunks
from test_mutations import mutate

CHIPS = ["sm_80", "sm_90a", "sm_100a", "gfx942", "gfx1100", "gfx1250", "host", "spirv"]
FOLDERS = ("tests/lit/driver/", "tests/lit/passes/gpu/", "tests/lit/passes/lowering/nvgpu/")


def test_a_short_run(barrierc_cli):
    chance = Random(1)
    kernels = [re.sub("//.*", "", c.text) for c in valid_chunks() if c.name.startswith(FOLDERS)]
    statuses = set()
    for _ in range(300):
        text, chip = mutate(chance.choice(kernels), chance), chance.choice(CHIPS)
        done = barrierc_cli("compile", "--target", chip, "-o", os.devnull, stdin=text)
        is_located = re.search(r"^<stdin>:[1-9]\d*:\d+: error: ", done.stderr, re.MULTILINE)
        assert done.status == 0 or (done.status == 1 and is_located), (chip, text, done.stderr)
        statuses.add(done.status)
    assert statuses == {0, 1}
