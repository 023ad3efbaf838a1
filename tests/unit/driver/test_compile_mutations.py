"""Whatever is done to a kernel, `barrierc compile` writes its output or names the line at fault."""

import os
import re

from corpus import valid_chunks
from damage import mutate
from fuzzing import Fuzzer
from programs import run_here

CHIPS = ["sm_80", "sm_90a", "sm_100a", "gfx942", "gfx1100", "gfx1250", "host", "spirv"]
FOLDERS = ("tests/lit/driver/", "tests/lit/passes/gpu/", "tests/lit/passes/lowering/nvgpu/")


def trials(chance):
    kernels = [re.sub("//.*", "", c.text) for c in valid_chunks() if c.name.startswith(FOLDERS)]
    while True:
        if (text := mutate(chance.choice(kernels), chance)).strip():  # or no line can be named
            yield text, chance.choice(CHIPS)


def exercise(text, chip):
    done = run_here("compile", "--target", chip, "-o", os.devnull, stdin=text)
    is_located = re.search(r"^<stdin>:[1-9]\d*:\d+: error: ", done.stderr, re.MULTILINE)
    assert done.status == 0 or (done.status == 1 and is_located), done.stderr
    return done.status


COMPILE = Fuzzer(trials, exercise)


def test_a_short_run():
    assert set(COMPILE.short_run(300)) == {0, 1}
