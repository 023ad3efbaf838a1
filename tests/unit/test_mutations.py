"""Mutations of our own lit inputs never give a traceback, a hang, or output that is invalid."""

import re
from contextlib import suppress
from functools import cache, partial

import pytest
from corpus import llvmir_chunks, parse, valid_chunks, wrong_use_lists
from damage import (
    NUMBERS,
    damaged,
    glslang_binaries,
    mistyped,
    mutate,
    mutate_llvmir,
    own_binaries,
    transplanted,
)
from fuzzing import Fuzzer

import barrierc
from barrierc.ir.builder import Builder
from barrierc.passes.table import PASSES

CHIPSETS = ["gfx908", "gfx942", "gfx950", "gfx1100", "gfx1201", "gfx1250"]
OPTION_VALUES = {
    bool: ["0", "1"],
    int: NUMBERS,
    str: ["", "a", "e-p:32:32"],
    tuple: ["a,b", "llvm"],
}
CLEAN_UPS = ["cse", "canonicalize", "canonicalize=region-simplify=aggressive", "convert-to-llvm"]
REFUSALS = barrierc.DiagnosticError, barrierc.PipelineError
FORMS = [{}, {}, {"generic": True}, {"generic": True}, {"debug_info": True}]


@cache
def seeds():
    """Each valid chunk in several forms, with the passes that its file's RUN lines name."""
    found = []
    for chunk in valid_chunks():
        module = parse(chunk.text)
        flags = re.findall(r"--?([\w-]+)(=[\w=-]+)?", chunk.run_lines)
        passes = [name + options for name, options in flags if name in PASSES]
        found += [(barrierc.to_text(module, **form), passes) for form in FORMS]
    return found


def any_pass(chance):
    """A pass as a flag has it, with now and then an option changed."""
    name = chance.choice(list(PASSES))
    settings = []
    for option in PASSES[name].options():
        if option.name == "chipset":
            settings.append(f"chipset={chance.choice(CHIPSETS)}")
        elif chance.random() < 0.1:
            values = option.choices or OPTION_VALUES[type(option.default)]
            settings.append(f"{option.name}={chance.choice(values)}")
    return f"{name}={' '.join(settings)}"


def assert_valid(module, after):
    assert wrong_use_lists(module) == [], f"after {after}"
    try:
        barrierc.verify(module)
        parse(barrierc.to_text(module))
    except barrierc.DiagnosticError as error:
        raise AssertionError(f"invalid after {after}: {error}") from None


def assert_translates_or_is_refused(module):
    located = barrierc.to_text(module, debug_info=True)
    try:
        parse(located)
    except barrierc.DiagnosticError as error:
        raise AssertionError(f"invalid debug info: {error}") from None
    (barrierc.to_spirv if "spirv.module" in located else barrierc.to_llvmir)(module)


def exercise(read, source, passes):
    """Refusing the input is fine at any stage; an invalid result is not."""
    with suppress(*REFUSALS), barrierc.Collector():
        module = read(source)
        assert_valid(module, "printing")
        for step in passes:
            barrierc.run_passes(module, step, verify_each=False)
            assert_valid(module, step)
        assert_translates_or_is_refused(module)


def exercise_each(text, first, alternatives):
    """Each alternative gets a copy of what the `first` passes leave. Most change nothing."""
    with suppress(*REFUSALS), barrierc.Collector():
        module = parse(text)
        for step in first:
            barrierc.run_passes(module, step, verify_each=False)
            assert_valid(module, step)
        signatures = [op.signature for op in module.walk()]
        for step in alternatives:
            with suppress(*REFUSALS):
                changed = Builder().clone(module, {})
                barrierc.run_passes(changed, step, verify_each=False)
                if [op.signature for op in changed.walk()] != signatures:
                    assert_valid(changed, step)
                    assert_translates_or_is_refused(changed)


def some_passes(chance, usual=()):
    passes = usual if usual and chance.random() < 0.6 else [any_pass(chance)]
    if chance.random() < 0.3:  # one pass must leave the tree fit for the next
        return [*passes, *chance.choices([*CLEAN_UPS, any_pass(chance)], k=2)]
    return passes


def mlir_trials(chance):
    while True:
        text, passes = chance.choice(seeds())
        if chance.random() < 0.02:
            steps = [re.sub(r"=(.*)", r"{\1}", each) for each in some_passes(chance, passes)]
            yield text, [mutate(f"builtin.module(any(cse), {', '.join(steps)})", chance)]
        else:
            yield chance.choice([mutate, mistyped])(text, chance), passes


def pass_trials(chance):
    """Only input that is valid, so that all the time goes to the passes."""
    while True:
        text, passes = chance.choice(seeds())
        for _ in range(chance.choice([1, 2, 4, 8])):
            donor = chance.choice([text, chance.choice(seeds())[0]])
            is_renamed = chance.random() < 0.2
            mutant = transplanted(text, donor, chance) if is_renamed else mutate(text, chance)
            try:
                parse(mutant)
            except barrierc.DiagnosticError:
                continue
            except Exception:  # a fault of the reader, which the trial will show
                yield mutant, [], []
            else:
                text = mutant
        first = some_passes(chance, passes) if chance.random() < 0.3 else []
        yield text, first, [*passes, *[any_pass(chance) for _ in range(30)]]


def llvmir_trials(chance):
    texts = [each.text for each in llvmir_chunks()]
    while True:
        (text,) = chance.choices(texts, map(len, texts))
        yield (
            (mistyped if chance.random() < 0.2 else mutate_llvmir)(text, chance),
            some_passes(chance),
        )


def spirv_trials(chance):
    with barrierc.Collector():
        binaries = [*own_binaries().values(), *glslang_binaries()]
    while True:
        yield damaged(chance.choice(binaries), chance), some_passes(chance)


MLIR = Fuzzer(mlir_trials, partial(exercise, parse))
PIPELINES = Fuzzer(pass_trials, exercise_each)
LLVMIR = Fuzzer(llvmir_trials, partial(exercise, barrierc.parse_llvmir))
SPIRV = Fuzzer(spirv_trials, partial(exercise, barrierc.from_spirv))


@pytest.mark.parametrize(
    ("fuzzer", "count"),
    [(MLIR, 400), (PIPELINES, 40), (LLVMIR, 300), (SPIRV, 150)],
    ids=["mlir", "passes", "llvmir", "spirv"],
)
def test_a_short_run(fuzzer, count):
    assert len(fuzzer.short_run(count)) == count
