"""Binaries of our own and of other producers: valid, stable, faithful, and safe when damaged."""

import random
import re
import shutil
import subprocess
import time

import pytest
from corpus import ROOT
from damage import damaged, own_binaries

import barrierc
from barrierc.dialects.spirv.opcodes import OPCODES
from barrierc.targets.spirv.words import HEADER_WORDS, MAGIC, emit, pack, string_words, unpack

SHADERS = sorted((ROOT / "tests/lit/targets/spirv/Inputs").glob("*.comp"))
OPTIMIZATIONS = ["--strip-debug", "--ssa-rewrite", "-O"]

needs_tools = pytest.mark.skipif(not shutil.which("spirv-val"), reason="needs SPIRV-Tools")
needs_glslang = pytest.mark.skipif(not shutil.which("glslangValidator"), reason="needs glslang")


def run(*command, data=b""):
    done = subprocess.run(command, input=data, capture_output=True, check=False)
    assert done.returncode == 0, (done.stdout + done.stderr).decode(errors="replace")
    return done.stdout


def rewritten(binary):
    """By way of text, as a user would do it."""
    return barrierc.to_spirv(barrierc.parse(barrierc.to_text(barrierc.from_spirv(binary))))


def compiled(source, optimization, tmp_path, target="vulkan1.1"):
    output = tmp_path / "shader.spv"
    flags = ["--stdin", "-S", "comp", "--target-env", target, "-o", output]
    run("glslangValidator", *flags, data=source.encode())
    return run("spirv-opt", optimization, output, "-o", "-")


def test_writing_reading_and_writing_again_gives_the_same_words():
    """This holds where each constant is defined just before its first use, as reading puts it."""
    assert len(own_binaries()) > 12
    assert [name for name, binary in own_binaries().items() if rewritten(binary) != binary] == []


@needs_tools
def test_our_binaries_are_valid():
    for name, binary in own_binaries().items():
        done = subprocess.run(["spirv-val", "-"], input=binary, capture_output=True, check=False)
        is_too_young = b"Invalid capability operand" in done.stdout + done.stderr
        assert done.returncode == 0 or (is_too_young and "extensions.mlir" in name), (name, done)


def test_a_constant_far_from_its_use_is_renumbered_once():
    binary = barrierc.to_spirv(
        barrierc.parse("""
        spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader, Linkage], []> {
          spirv.func @f(%x: i32) -> i32 "None" {
            %one = spirv.Constant 1 : i32
            %0 = spirv.SNegate %x : i32
            %1 = spirv.IAdd %0, %one : i32
            spirv.ReturnValue %1 : i32
          }
        }""")
    )
    again = rewritten(binary)
    assert barrierc.to_text(barrierc.from_spirv(again)) == barrierc.to_text(
        barrierc.from_spirv(binary)
    )
    assert rewritten(again) == again


def test_either_byte_order_is_read():
    for binary in own_binaries().values():
        swapped = pack(unpack(binary, "big"))
        assert swapped != binary
        assert rewritten(swapped) == rewritten(binary)


@needs_tools
@needs_glslang
@pytest.mark.parametrize("target", ["vulkan1.1", "vulkan1.3"])
@pytest.mark.parametrize("optimization", OPTIMIZATIONS)
@pytest.mark.parametrize("shader", SHADERS, ids=lambda path: path.stem)
def test_shaders_from_glslang_stay_valid(shader, optimization, target, tmp_path):
    binary = rewritten(compiled(shader.read_text(), optimization, tmp_path, target))
    run("spirv-val", "--target-env", target, "-", data=binary)
    if "spirv.SpecConstantOp " in barrierc.to_text(barrierc.from_spirv(binary)):
        binary = rewritten(binary)  # which moves such a symbol to its first use
    assert rewritten(binary) == binary


# Control flow keeps its meaning


def random_statements(rng, depth, exits):
    """GLSL that mixes `x` and `y`. `exits` are the jumps that may appear here."""
    lines = []
    for _ in range(rng.randint(1, 3)):
        test = f"(x & {rng.choice([1, 2, 4, 6])}u) {rng.choice(['==', '!='])} 0u"
        shape = rng.choice(["mix", "if", "else", "for", "do", "switch"]) if depth else "mix"
        looping = ["break", "continue", "return"]
        if shape == "mix":
            lines.append(f"x = x * {rng.randrange(3, 99, 2)}u + y; y = y + (x >> 3);")
        elif shape in ("if", "else"):
            arms = [random_statements(rng, depth - 1, exits) for _ in range(1 + (shape == "else"))]
            lines.append(f"if ({test}) {{ {' } else { '.join(arms)} }}")
        elif shape == "for":
            body = random_statements(rng, depth - 1, looping)
            lines.append(f"for (uint i = 0u; i < 3u; i += 1u) {{ {body} }}")
        elif shape == "do":
            body = random_statements(rng, depth - 1, looping)
            lines.append(f"{{ uint n = 0u; do {{ n += 1u; {body} }} while (n < 3u && {test}); }}")
        else:
            labels = ["case 0u:", "case 2u:", "default:"]
            cases = [
                f"{each} {random_statements(rng, depth - 1, [*exits, 'break'])}" for each in labels
            ]
            lines.append(f"switch (x & 3u) {{ {' '.join(cases)} }}")
        lines.append("cell = x + y;")
    if exits and rng.random() < 0.4:
        lines.append(f"{rng.choice(exits)};")
    return " ".join(lines)


ARITHMETIC = {
    "IAdd": lambda a, b: a + b,
    "IMul": lambda a, b: a * b,
    "BitwiseAnd": lambda a, b: a & b,
    "ShiftRightLogical": lambda a, b: a >> b,
    "IEqual": lambda a, b: a == b,
    "INotEqual": lambda a, b: a != b,
    "ULessThan": lambda a, b: a < b,
    "LogicalAnd": lambda a, b: a and b,
    "LogicalNot": lambda a: not a,
    "Select": lambda chosen, a, b: a if chosen else b,
    "Bitcast": lambda a: a,
    "ConstantTrue": lambda: True,
    "ConstantFalse": lambda: False,
    "Undef": lambda: 0xBAD,
}


def stored_values(binary, seed):
    """Run a shader that has one function, and one buffer cell that starts as `seed`."""
    words, code = unpack(binary), []
    at = HEADER_WORDS
    while at < len(words):
        code.append((OPCODES.names[words[at] & 0xFFFF], words[at + 1 : at + (words[at] >> 16)]))
        at += words[at] >> 16
    labels = {operands[0]: at for at, (name, operands) in enumerate(code) if name == "Label"}
    values, memory, stored = {}, {"cell": seed}, []
    at, block, source, before = 0, None, None, {}
    while (name := code[at][0]) != "Return":
        operands, at = code[at][1], at + 1
        if name in ARITHMETIC:
            values[operands[1]] = ARITHMETIC[name](*map(values.get, operands[2:])) % 2**32
        elif name in ("Constant", "Variable", "AccessChain"):
            meanings = {"Constant": operands[2], "Variable": operands[1], "AccessChain": "cell"}
            values[operands[1]] = meanings[name]
        elif name == "Load":
            values[operands[1]] = memory[values[operands[2]]]
        elif name == "Store":
            memory[values[operands[0]]] = values[operands[1]]
            stored += [values[operands[1]]] * (values[operands[0]] == "cell")
        elif name == "Label":
            block, source, before = operands[0], block, dict(values)
        elif name == "Phi":
            values[operands[1]] = before[dict(zip(operands[3::2], operands[2::2]))[source]]
        elif name == "Branch":
            at = labels[operands[0]]
        elif name == "BranchConditional":
            at = labels[operands[1 if values[operands[0]] else 2]]
        elif name == "Switch":
            at = labels[
                dict(zip(operands[2::2], operands[3::2])).get(values[operands[0]], operands[1])
            ]
    return stored


@needs_tools
@needs_glslang
@pytest.mark.parametrize("seed", range(12))
def test_nesting_keeps_the_meaning_of_control_flow(seed, tmp_path):
    rng = random.Random(seed)
    source = f"""#version 450
        layout(binding = 0) buffer Data {{ uint cell; }};
        void main() {{ uint x = cell, y = 1u; {random_statements(rng, 3, [])} }}"""
    original = compiled(source, OPTIMIZATIONS[seed % 3], tmp_path)
    ours = rewritten(original)
    run("spirv-val", "--target-env", "vulkan1.1", "-", data=ours)
    assert len(rewritten(ours)) == len(ours)
    for start in range(16):
        assert stored_values(ours, start) == stored_values(original, start) != []


# Damage


@pytest.mark.parametrize("seed", range(4))
def test_a_damaged_binary_is_read_or_refused_quickly(seed):
    rng, refused = random.Random(seed), 0
    for _ in range(200):
        data = damaged(rng.choice(list(own_binaries().values())), rng)
        start = time.process_time()
        try:
            module = barrierc.from_spirv(data)
        except barrierc.DiagnosticError as failure:
            assert re.search(r"error: (word \d+|the module ends)", str(failure))
            refused += 1
        else:
            assert len(barrierc.to_text(module)) < 1_000_000
        assert time.process_time() - start < 2
    assert 100 < refused < 200


def assembled(*instructions):
    """Each instruction is a name and its words. %1 is f32, %2 void, %3 its function, %4 i32."""
    words = [MAGIC, 0x1_0000, 0, 100_000, 0]
    common = [("MemoryModel", 0, 1), ("TypeFloat", 1, 32), ("TypeVoid", 2), ("TypeFunction", 3, 2)]
    for name, *operands in [*common, ("TypeInt", 4, 32, 0), *instructions]:
        emit(words, OPCODES.numbers[name], *operands)
    return pack(words)


def function(*body):
    return [("Function", 2, 5, 0, 3), ("Label", 6), *body, ("Return",), ("FunctionEnd",)]


def doubling(first, last):
    """Struct %N holds two of %N-1."""
    return [("TypeStruct", id, id - 1, id - 1) for id in range(first, last + 1)]


def pointing_structs(count, targets):
    """Struct %10000+N holds a pointer to each struct that `targets(N)` gives."""
    return [
        *[("TypeForwardPointer", 100 + at, 5349) for at in range(count)],
        *[("TypeStruct", 10_000 + at, *[100 + to for to in targets(at)]) for at in range(count)],
        *[("TypePointer", 100 + at, 5349, 10_000 + at) for at in range(count)],
    ]


PAIR = ("TypeStruct", 10, 1, 1)
EXPLOSIONS = {
    "types that double": [PAIR, *doubling(11, 70)],
    "structs that all point to each other": pointing_structs(16, lambda at: range(16)),
    "a long chain of pointers": pointing_structs(3000, lambda at: [(at + 1) % 3000]),
    "a large type, used often": [
        *[PAIR, *doubling(11, 27), ("Undef", 27, 28)],
        *function(*[("CopyObject", 27, id, 28) for id in range(100, 5000)]),
    ],
    "ops that double": [
        *[PAIR, *doubling(11, 27), ("Undef", 10, 110)],
        *[("ConstantComposite", id, 100 + id, 99 + id, 99 + id) for id in range(11, 28)],
        *function(("CopyObject", 27, 200, 127)),
    ],
    "a null of many long arrays": [
        *[PAIR, ("Constant", 4, 11, 300_000), ("TypeArray", 12, 10, 11)],
        *[("TypeStruct", 13, *[12] * 9000), ("ConstantNull", 13, 14)],
    ],
}


@pytest.mark.parametrize("name", EXPLOSIONS)
def test_a_small_binary_that_stands_for_a_huge_text_is_refused(name):
    with pytest.raises(barrierc.DiagnosticError, match=r"word \d+ \(Op\w+\): .* to spell out"):
        barrierc.from_spirv(assembled(*EXPLOSIONS[name]))


@pytest.mark.parametrize("modes", [[], [("ExecutionMode", 5, 17, 1, 1, 1)]])
def test_the_built_in_workgroup_size_becomes_the_local_size(modes):
    binary = assembled(
        ("EntryPoint", 5, 5, *string_words("main")),
        *modes,
        *[("Decorate", 12, 11, 25), ("TypeVector", 10, 4, 3), ("Constant", 4, 11, 8)],
        ("ConstantComposite", 10, 12, 11, 11, 11),
        *function(),
    )
    text = barrierc.to_text(barrierc.from_spirv(binary))
    assert re.findall("spirv.ExecutionMode .*", text) == [
        'spirv.ExecutionMode @main "LocalSize", 8, 8, 8'
    ]


def test_a_decoration_of_a_missing_member_is_refused():
    with pytest.raises(barrierc.DiagnosticError, match="names member 2 of %10, which has no such"):
        barrierc.from_spirv(assembled(("MemberDecorate", 10, 2, 24), PAIR))


def test_a_module_that_was_read_knows_its_uses():
    binary = assembled(("Undef", 1, 10), *function(("FNegate", 1, 11, 10), ("FAdd", 1, 12, 11, 11)))
    *_, negation, addition, _ = barrierc.from_spirv(binary).walk()
    assert negation.result.use_counts() == {addition: 2}


def test_a_cut_binary_is_refused_at_the_instruction_that_was_cut():
    binary = next(iter(own_binaries().values()))
    with pytest.raises(barrierc.DiagnosticError, match=r"word 5 \(OpCapability\): runs past"):
        barrierc.from_spirv(binary[:24])
