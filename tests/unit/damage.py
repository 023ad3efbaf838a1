"""Seeded ways to damage a text or a SPIR-V binary, and binaries of our own."""

import re
import shutil
import subprocess
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from corpus import ROOT, valid_chunks

import barrierc
from barrierc.dialects.spirv.opcodes import OPCODES
from barrierc.targets.spirv import compile_module
from barrierc.targets.spirv.words import pack, unpack

TOKEN = re.compile(r'"(?:\\.|[^"\\\n])*"|[%^@#!]?[\w.$]+|->|\S')
NUMBERS = ["0", "1", "-1", "2", "3", "7", "64", "65536", "4294967296", "9223372036854775807"]
NUMBERS += ["0x" + "7" * 4000]  # more than Python will spell in decimal
TYPES = [
    *["i1", "i8", "i32", "i64", "ui32", "index", "f16", "f32", "f64", "bf16", "f8E4M3FN"],
    *["i4", "si8", "i16", "i24", "i128", "i20000", "f80", "f4E2M1FN", "complex<f32>"],
    *["vector<2xi32>", "vector<4xf32>", "vector<[4]xi8>", "vector<2x2xf16>", "vector<f32>"],
    *["memref<?xf32>", "memref<f32>", "memref<*xf32>", "tensor<2xi32>", "!llvm.ptr", "() -> ()"],
]
ATTRIBUTE = re.compile(r'(?<=\w = )("[^"\n]*"|-?[\d.]+( : \w+)?|\[[^][]*]|[#\w.]+<[^<>]*>|@\w+)')
ATTRIBUTES = [
    *['""', '"x"', '"1,2"', "unit", "true", "0", "-1 : i32", "3 : i32", "1.5", "@nothing", "i32"],
    *["[]", '["x"]', "[1, 2]", "[[]]", "{}", "array<i32>", "array<i32: 0>", "array<i64: 1, 2, 3>"],
    *["array<f32: 1.0>", "dense<1> : vector<3xi32>", "dense<0.5> : tensor<2xf32>"],
]
LLVM_TOKEN = re.compile(r'"[^"\n]*"|[%@#!$]?[-\w.$]+:?|\S')
LLVM_TYPES = [
    *["i1", "i8", "i32", "i64", "i128", "half", "float", "ppc_fp128", "void", "label", "token"],
    *["ptr", "ptr addrspace(3)", "<2 x i32>", "<vscale x 2 x ptr>", "[2 x i8]", "{}", "metadata"],
]
WORD = re.compile(r"\$?\w+|::|\S")
CHARACTERS = [*"\0\t\r\n \"#%'(),-./0:;<=>?@[\\]^x{|}", "é", "²", "٣", "\u2028", "\ufeff", "\udcff"]
STATES_TRIPLE = r"(?m)^ *spirv.module [^{]* requires"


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
    match chance.randrange(10):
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
        case 6 if strings := [each for each in tokens if each[0][0] == '"' and " " in each[0]]:
            token = chance.choice(strings)  # inline assembly, or a format
            new = f'"{reworded(token[0][1:-1], WORD.findall(token[0][1:-1]), chance)}"'
        case 7 if values := list(ATTRIBUTE.finditer(text)):
            token = chance.choice(values)
            new = chance.choice(chance.choice([ATTRIBUTES, ATTRIBUTES, [it[0] for it in values]]))
        case _:
            new = chance.choice([each[0] for each in tokens if family(each[0]) == family(token[0])])
    return text[: token.start()] + new + text[token.end() :]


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


def reworded(text, words, chance):
    """With one word left out, or replaced by one of `words`."""
    start, end = chance.choice([each.span() for each in WORD.finditer(text)] or [(0, 0)])
    return text[:start] + chance.choice(["", *chance.choices(words or [""], k=4)]) + text[end:]


def mistyped(text, chance):
    """With a slip that knows nothing of tokens: cut short, a stray character, a piece moved."""
    at, other = chance.randint(0, len(text)), chance.randint(0, len(text))
    piece = text[other : other + chance.randint(1, 40)]
    new, skipped = chance.choice(
        [("", len(text)), ("", 1), ("", len(piece)), (piece, 0), (piece, len(piece))]
        + [(chance.choice(CHARACTERS), each) for each in (0, 0, 1, 1)]
    )
    return text[:at] + new + text[at + skipped :]


def transplanted(text, donor, chance):
    """With the name of an op, type or attribute replaced by one of its dialect from `donor`."""
    names = r"(?<![\w.%@])([#!]?[a-z]+\.)[\w.]+"
    if not (found := list(re.finditer(names, text))):
        return text
    old = chance.choice(found)
    others = [each[0] for each in re.finditer(names, donor) if each[1] == old[1]]
    return text[: old.start()] + chance.choice(others or [old[0]]) + text[old.end() :]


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


@cache
def glslang_binaries():
    """Of the project's compute shaders, where glslang is installed."""
    paths = [*(ROOT / "tests/lit").rglob("*.comp"), *(ROOT / "examples").glob("*.comp")]
    found = []
    with TemporaryDirectory() as folder:
        output = Path(folder, "shader.spv")
        for path in sorted(paths) if shutil.which("glslangValidator") else []:
            command = ["glslangValidator", "-g", "--target-env", "vulkan1.3", path, "-o", output]
            if subprocess.run(command, capture_output=True).returncode == 0:
                found.append(output.read_bytes())
    return found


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
