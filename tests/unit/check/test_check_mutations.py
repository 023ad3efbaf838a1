"""Mutations of our own lit inputs and of launch files never make `check` or `run` crash or hang."""

import json
import random
import re
from contextlib import suppress

from corpus import llvmir_chunks, parse, valid_chunks
from damage import glslang_binaries, mutate, transplanted
from fuzzing import Fuzzer

import barrierc
from barrierc.analysis.kernels import kernel_name
from barrierc.check.checker import check
from barrierc.check.drawing import draw
from barrierc.check.runner import run
from barrierc.simulator.launching.arguments import parameters_of
from barrierc.simulator.launching.launch_file import parse_launch_file
from barrierc.simulator.launching.planning import Input
from barrierc.simulator.launching.settings import BadSettings, Settings

STEPS = 300_000
TENSOR_MAP = {"shape": [8, 8], "box": [4, 4], "element_bytes": 4, "swizzle_bytes": 0}
ODD_VALUES = [
    *[
        None,
        True,
        0,
        -1,
        3,
        1 << 70,
        10**400,
        0.25,
        1e400,
        "text",
        [],
        [1, 2],
        [[{"bytes": 8}]],
        {},
    ],
    *[{"bytes": 0}, {"bytes": 1 << 36}, {"file": "missing.npy"}, {"tensor_map": TENSOR_MAP}],
]
LOWERINGS = {
    "sm_90a": ["convert-nvgpu-to-nvvm", "convert-gpu-to-nvvm"],
    "gfx942": ["convert-gpu-to-rocdl=chipset=gfx942"],
    "gfx1250": ["convert-gpu-to-rocdl=chipset=gfx1250"],
}


def seeds():
    """The checker's own tests, as written and lowered; and every other input, for its ops."""
    kernels, others = [], []
    for chunk in valid_chunks():
        if not re.search("barrierc (check|run)", chunk.run_lines):
            others.append(barrierc.to_text(parse(chunk.text)))
            continue
        for passes in [None, [], *LOWERINGS.values()]:
            with suppress(barrierc.DiagnosticError), barrierc.Collector():
                module = parse(chunk.text)
                for step in [] if passes is None else ["convert-scf-to-cf", *passes]:
                    barrierc.run_passes(module, step)
                kernels.append(barrierc.to_text(module))
    for chunk in llvmir_chunks():
        if re.search("barrierc (check|run)", chunk.run_lines):
            kernels.append(barrierc.to_text(barrierc.parse_llvmir(chunk.text)))
    shaders = []
    for binary in glslang_binaries():
        with suppress(barrierc.DiagnosticError):
            shaders.append(barrierc.to_text(barrierc.from_spirv(binary)))
    return list(dict.fromkeys(kernels)), others + shaders * 8


def random_launch(module, chance):
    """Most arguments get a value that fits, so that threads get past the first branch."""
    kernels = Input(module, Settings()).chosen_kernels()
    text = barrierc.to_text(module)
    is_sized = re.search(r"block_size|ntid\b|group_size =|LocalSize", text)
    ids = re.findall(r"spec_id\((\d+)", text)
    launch = {
        "target": chance.choice([None, None, None, *LOWERINGS]),
        "block": None if is_sized and chance.random() < 0.8 else [chance.choice([1, 2, 33, 64])],
        "grid": chance.choice([None, None, [2], [2, 2]]),
        "cluster": chance.choice([None] * 9 + [[2]]),
        "shared_bytes": chance.choice([None, 1024]),
        "bindings": chance.choice([None, {"0": {"bytes": 256}}]),
        "push_constants": chance.choice([None, [4, None, 0.5]]),
        "specialization": {id: chance.choice([None, None, None, 0, 1, 3, 64, -1]) for id in ids},
    }
    if kernels:
        kernel = chance.choice(kernels)
        launch["kernel"] = kernel_name(kernel)
        launch["arguments"] = [random_argument(each.type, chance) for each in parameters_of(kernel)]
    return json.dumps(spoiled(launch, chance) if chance.random() < 0.3 else launch)


def random_argument(type, chance):
    if chance.random() < 0.2:
        return chance.choice([None, None, None, *ODD_VALUES])
    if re.fullmatch(r"index|[if]\d+", str(type)):
        return chance.choice([0, 1, 1, 2, 3, 64, -1] if str(type) != "i1" else [0, 1])
    return {"bytes": 1 << 20} if re.match(r"!llvm.ptr|memref", str(type)) else None


def spoiled(value, chance):
    """With one part replaced."""
    if not value or not isinstance(value, (dict, list)) or chance.random() < 0.1:
        return chance.choice(ODD_VALUES)
    changed = value.copy()
    key = chance.choice(list(value) if isinstance(value, dict) else range(len(value)))
    changed[key] = spoiled(value[key], chance)
    return changed


def exercise(text, launch):
    """Gives the verdicts."""
    module, chance, verdicts = parse(text), random.Random(launch), set()
    with suppress(BadSettings):
        settings = parse_launch_file(launch, "launch.json")._replace(max_steps=STEPS)
        for report in check(module, settings._replace(timeline=chance.random() < 0.2)):
            assert all(each.message for each in report.diagnostics())
            if report.timeline is not None:
                draw(report)
            verdicts.add(report.verdict)
        if chance.random() < 0.3:
            settings = Settings(target=settings.target, max_steps=STEPS)
        outcome = run(module, settings, len, checks=chance.random() < 0.5)
        assert outcome.finished or any(each.severity == "error" for each in outcome.diagnostics())
    return verdicts


def trials(chance):
    groups = seeds()
    while True:
        text = chance.choice(chance.choice(groups))
        for _ in range(chance.choice([1, 1, 2, 3])):
            if chance.random() < 0.2:
                text = transplanted(text, chance.choice(groups[0]) + text, chance)
            else:
                text = mutate(text, chance) or text
        with suppress(barrierc.DiagnosticError):
            yield text, random_launch(parse(text), chance)


CHECK = Fuzzer(trials, exercise)


def test_a_short_run():
    assert set().union(*CHECK.short_run(100)) == {"clean", "faulty", "incomplete"}
