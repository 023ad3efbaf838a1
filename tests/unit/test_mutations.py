"""Mutations of our own lit inputs never give a traceback, a hang, or a pass output that is invalid.

The test is a short seeded run. For a long one: `python tests/unit/test_mutations.py SECONDS SEED`.
"""

import random
import re
import signal
import sys
import time
import traceback
from contextlib import suppress

from corpus import llvmir_chunks, parse, valid_chunks, wrong_use_lists
from damage import damaged, own_binaries

import barrierc
from barrierc.passes.table import PASSES

TOKEN = re.compile(r'"(?:\\.|[^"\\\n])*"|[%^@#!]?[\w.$]+|->|\S')
NUMBERS = ["0", "1", "-1", "2", "3", "7", "64", "65536", "4294967296", "9223372036854775807"]
NUMBERS += ["0x" + "7" * 4000]  # more than Python will spell in decimal
TYPES = [
    *["i1", "i8", "i32", "i64", "ui32", "index", "f16", "f32", "f64", "bf16", "f8E4M3FN"],
    *["i4", "si8", "i16", "i24", "i128", "i20000", "f80", "f4E2M1FN", "complex<f32>"],
    *["vector<2xi32>", "vector<4xf32>", "vector<[4]xi8>", "vector<2x2xf16>", "vector<f32>"],
    *["memref<?xf32>", "memref<f32>", "memref<*xf32>", "tensor<2xi32>", "!llvm.ptr", "() -> ()"],
]
LLVM_TOKEN = re.compile(r'"[^"\n]*"|[%@#!$]?[-\w.$]+:?|\S')
LLVM_TYPES = [
    *["i1", "i8", "i32", "i64", "i128", "half", "float", "ppc_fp128", "void", "label", "token"],
    *["ptr", "ptr addrspace(3)", "<2 x i32>", "<vscale x 2 x ptr>", "[2 x i8]", "{}", "metadata"],
]
CHIPSETS = ["gfx908", "gfx942", "gfx950", "gfx1100", "gfx1201", "gfx1250"]
OPTION_VALUES = {
    bool: ["0", "1"],
    int: NUMBERS,
    str: ["", "a", "e-p:32:32"],
    tuple: ["a,b", "llvm"],
}
CLEAN_UPS = ["cse", "canonicalize", "canonicalize=region-simplify=aggressive", "convert-to-llvm"]
FORMS = [{}, {}, {"generic": True}, {"generic": True}, {"debug_info": True}]
SECONDS_PER_INPUT = 10  # of processor time, so that a busy machine is no hang


def family(token):
    return "0" if token[0].isdigit() else "t" if token in TYPES else re.sub(r"\w", "a", token[0])


def mutate(text, chance):
    """One small change. Most keep the text well formed, so that they reach verifiers and passes."""
    tokens = list(TOKEN.finditer(text))
    if not tokens:
        return text
    token = chance.choice(tokens)
    lines = text.split("\n")
    types = re.findall(r"(?:vector|memref)<[^<>]*>|\b[if]\d+\b|\bindex\b", text) or TYPES
    match chance.randrange(8):
        case 0:
            new = ""
        case 1:
            token = chance.choice([each for each in tokens if each[0].isdigit()] or tokens)
            new = chance.choice(NUMBERS)
        case 2:
            del lines[chance.randrange(len(lines))]
            return "\n".join(lines)
        case 3:
            lines.insert(chance.randrange(len(lines)), chance.choice(lines))
            return "\n".join(lines)
        case 4 | 5:
            old = re.escape(chance.choice(types))
            return re.sub(rf"(?<!\w){old}(?!\w)", chance.choice(TYPES), text)
        case _:
            new = chance.choice([each[0] for each in tokens if family(each[0]) == family(token[0])])
    return text[: token.start()] + new + text[token.end() :]


class LLVMIR(str):
    """A text to import, not to parse."""


def mutate_llvmir(text, chance):
    tokens = list(LLVM_TOKEN.finditer(text))
    if not tokens or chance.random() < 0.3:
        return mutate(text, chance)
    token = chance.choice(tokens)
    match chance.randrange(4):
        case 0:
            old = re.escape(chance.choice(LLVM_TYPES))
            return re.sub(rf"(?<!\w){old}(?!\w)", chance.choice(LLVM_TYPES), text)
        case 1:
            new = chance.choice(["null", "poison", "zeroinitializer", "!{}", '""', *LLVM_TYPES])
        case 2:
            new = chance.choice(tokens)[0]
        case _:
            new = chance.choice([each[0] for each in tokens if family(each[0]) == family(token[0])])
    return text[: token.start()] + new + text[token.end() :]


def read(source):
    if isinstance(source, bytes):
        return barrierc.from_spirv(source)
    return barrierc.parse_llvmir(str(source)) if isinstance(source, LLVMIR) else parse(source)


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


def assert_reads_back(text):
    try:
        parse(text)
    except barrierc.DiagnosticError as error:
        raise AssertionError(f"invalid debug info: {error}") from None


def exercise(source, passes):
    """Refusing the input is fine at any stage; an invalid result is not."""
    is_binary = isinstance(source, bytes)
    with suppress(barrierc.DiagnosticError, barrierc.PipelineError), barrierc.Collector():
        module = read(source)
        assert_valid(module, "printing")
        for step in passes:
            barrierc.run_passes(module, step, verify_each=False)
            assert_valid(module, step)
        located = barrierc.to_text(module, debug_info=True)
        if isinstance(source, LLVMIR):
            assert_reads_back(located)
        is_spirv = is_binary or "spirv.module" in source
        (barrierc.to_spirv if is_spirv else barrierc.to_llvmir)(module)


def trials(seed):
    chance = random.Random(seed)
    with barrierc.Collector():
        inputs, binaries = seeds(), list(own_binaries().values())
    weights = [len(each.text) for each in llvmir_chunks()]
    while True:
        text, passes = chance.choice(inputs)
        if not passes or chance.random() < 0.4:
            passes = [any_pass(chance)]
        if chance.random() < 0.3:  # one pass must leave the tree fit for the next
            passes = [*passes, *chance.choices([*CLEAN_UPS, any_pass(chance)], k=2)]
        kind = chance.random()
        if kind < 0.1:
            yield damaged(chance.choice(binaries), chance), passes
        elif kind < 0.11:
            steps = [re.sub(r"=(.*)", r"{\1}", each) for each in passes]
            yield text, [mutate(f"builtin.module(any(cse), {', '.join(steps)})", chance)]
        elif kind < 0.3:
            imported = chance.choices(llvmir_chunks(), weights)[0].text
            yield LLVMIR(mutate_llvmir(imported, chance)), passes
        else:
            for _ in range(chance.choice([1, 1, 2])):
                text = mutate(text, chance) or text
            yield text, passes


def test_a_short_run():
    for _, (source, passes) in zip(range(1500), trials(seed=1)):
        try:
            exercise(source, passes)
        except Exception as failure:
            failure.add_note(f"with {passes} on\n{source}")
            raise


def long_run(seconds, seed):
    """Print the first input that fails in each place, and give their number."""
    signal.signal(signal.SIGPROF, lambda *_: sys.exit("no answer in time"))
    places, deadline = set(), time.monotonic() + seconds
    for count, (source, passes) in enumerate(trials(seed)):
        if time.monotonic() > deadline:
            print(f"{count} inputs, {len(places)} distinct failures")
            break
        signal.setitimer(signal.ITIMER_PROF, SECONDS_PER_INPUT)
        try:
            exercise(source, passes)
        except (Exception, SystemExit) as failure:
            frame = traceback.extract_tb(failure.__traceback__)[-1]
            what = re.sub(r"\d+|'[^'.]*'", "", str(failure))[:90]
            if (place := (frame.filename, frame.lineno, what)) not in places:
                places.add(place)
                print(f"=== {passes}\n{source}\n{traceback.format_exc(limit=-4)}", flush=True)
    return len(places)


if __name__ == "__main__":
    sys.exit(min(1, long_run(int(sys.argv[1]), int(sys.argv[2]))))
