"""Mutations of our own lit inputs never make the checker crash or hang.

The test is a short seeded run. For a long one:
`python tests/unit/check/test_check_mutations.py SECONDS SEED`.
"""

import random
import re
import signal
import sys
import time
import traceback
from contextlib import suppress

from barrierc.check.launch import BadSettings, Settings, argument_names, find_kernels
from corpus import parse, valid_chunks
from test_mutations import SECONDS_PER_INPUT, mutate

import barrierc
from barrierc.check.checker import check
from barrierc.check.drawing import draw

STEPS = 30_000
LOWERINGS = {
    "sm_90a": ["convert-nvgpu-to-nvvm", "convert-gpu-to-nvvm"],
    "gfx942": ["convert-gpu-to-rocdl=chipset=gfx942"],
    "gfx1250": ["convert-gpu-to-rocdl=chipset=gfx1250"],
}


def seeds():
    """The checker's own tests, as written and lowered; and every other input, for its ops."""
    kernels, others = [], []
    for chunk in valid_chunks():
        if "barrierc check" not in chunk.run_lines:
            others.append(barrierc.to_text(parse(chunk.text)))
            continue
        for passes in [None, [], *LOWERINGS.values()]:
            with suppress(barrierc.DiagnosticError), barrierc.Collector():
                module = parse(chunk.text)
                for step in [] if passes is None else ["convert-scf-to-cf", *passes]:
                    barrierc.run_passes(module, step)
                kernels.append(barrierc.to_text(module))
    return list(dict.fromkeys(kernels)), others


def random_settings(module, chance):
    """Most scalar arguments get a value, so that threads get past the first branch."""
    arguments = {
        name: chance.choice([0, 1, 1, 2, 3, 64, -1] if str(value.type) != "i1" else [0, 1])
        for kernel in find_kernels(module, Settings())
        for value, name in argument_names(kernel, None).items()
        if re.fullmatch(r"index|i\d+", str(value.type)) and chance.random() < 0.8
    }
    is_sized = re.search("block_size|ntid =|group_size =|LocalSize", barrierc.to_text(module))
    return Settings(
        target=chance.choice(["", "", "", *LOWERINGS]),
        arguments=arguments,
        block=() if is_sized and chance.random() < 0.8 else [chance.choice([1, 2, 33, 64])],
        max_steps=STEPS,
        timeline=chance.random() < 0.2,
    )


def exercise(module, settings):
    """Gives the verdicts."""
    try:
        reports = check(module, settings)
    except BadSettings:
        return set()
    for report in reports:
        assert all(each.message for each in report.diagnostics())
        if report.timeline is not None:
            draw(report)
    return {report.verdict for report in reports}


def trials(seed):
    chance = random.Random(seed)
    groups = seeds()
    while True:
        text = chance.choice(chance.choice(groups))
        for _ in range(chance.choice([1, 1, 2, 3])):
            text = mutate(text, chance) or text
        with suppress(barrierc.DiagnosticError):
            module = parse(text)
            yield text, module, random_settings(module, chance)


def test_a_short_run():
    verdicts = set()
    for _, (text, module, settings) in zip(range(100), trials(seed=1)):
        try:
            verdicts |= exercise(module, settings)
        except Exception as failure:
            failure.add_note(f"with {settings} on\n{text}")
            raise
    assert verdicts == {"clean", "faulty", "incomplete"}


def long_run(seconds, seed):
    """Print the first input that fails in each place, and give their number."""
    signal.signal(signal.SIGPROF, lambda *_: sys.exit("no answer in time"))
    places, deadline = set(), time.monotonic() + seconds
    for count, (text, module, settings) in enumerate(trials(seed)):
        if time.monotonic() > deadline:
            print(f"{count} inputs, {len(places)} distinct failures")
            break
        signal.setitimer(signal.ITIMER_PROF, SECONDS_PER_INPUT)
        try:
            exercise(module, settings)
        except (Exception, SystemExit) as failure:
            frame = traceback.extract_tb(failure.__traceback__)[-1]
            if (place := (frame.filename, frame.lineno, type(failure))) not in places:
                places.add(place)
                print(f"=== {settings}\n{text}\n{traceback.format_exc(limit=-4)}", flush=True)
        signal.setitimer(signal.ITIMER_PROF, 0)
    return len(places)


if __name__ == "__main__":
    sys.exit(min(1, long_run(int(sys.argv[1]), int(sys.argv[2]))))
