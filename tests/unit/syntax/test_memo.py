"""The memos change neither the tree, nor its locations, nor any diagnostic."""

import random
import re

import pytest
from corpus import chunks
from hypothesis import given, settings
from hypothesis import strategies as st

import barrierc
from barrierc.ir.builtin.locations import Source
from barrierc.syntax import parser
from barrierc.syntax.memo.statements import Learnt

# Lines that share shapes, and that continue, end or contradict one another in awkward ways.
LINES = [
    "%N = arith.constant 1 : i32",
    "%N = arith.constant $K : i8",
    "%N = arith.constant $K : f32",
    "%N = arith.addi %V, %V {a = [$K : i8], b = 1 : i8} : i32",
    "%N = arith.addi %V, %V {a = $K : i8, b = $K : i8} : i32",
    '"t.say"() {text = " $K : i8"} : () -> () loc("k.py": $K :1)',
    "%N = arith.addi %V, %V : i32",
    "%N = arith.addi %V, %V : i32  // uses %V in ^B",
    "%N = arith.addi %V, %V : i32 loc(#L)",
    '%N = arith.addi %V, %V : i32 loc("k.py":1:1)',
    "%N = arith.addi %V, %V",
    ": i32",
    "loc(#L)",
    "%N, %N = arith.mului_extended %V, %V : i32",
    "%N:2 = arith.mului_extended %V, %V : i32",
    "%N = arith.subi %V#1, %V#0 : i32",
    '"t.say"() {text = "%V ^B"} : () -> ()',
    '"t.at"() {place = loc(#L)} : () -> ()',
    '"t.jump"(%V)[^B] : (i32) -> ()',
    "cf.br ^B",
    "cf.br ^B(%V : i32)",
    "^B:",
    "^B(%N: i32):  // pred: ^B",
    "^B(%N: i32 loc(#L)):",
    '"t.say"() {text = $S, id = $K} : () -> ()',
    '"t.say"() {id = $K, text = $S} : () -> () // loc(#L)',
    "%N = arith.addi %V, %V {tag = $S} : i32 loc($S:$K:$K)",
    "%N = arith.addi %V, %V : i32 loc(callsite(#L at $S(#L)))",
    "%N = arith.addi %V, %V : i32 loc(#L) loc(#L)",
    "^B(%N: i32 loc($S:$K:3)):",
    "return",
    "%V : i32",
]
NUMBERS = ["1", "2", "3", "77", "-4", "255", "256", "-0", "0x7F", "1.5", "-2.5e3", "7.", "007"]
STRINGS = ['"a"', '"b"', '"c d"', '""', '"é"', '"%a // loc(x)"', r'"\" = "', r'"\q"', '"a', '"\t"']
LOCATIONS = [
    "$S:$K:$K",
    "$S:$K:$K to :$K",
    "$S:4294967296:1",
    "$S",
    "$S(#A)",
    "#A",
    "#t.a",
    "unknown",
    "callsite(#A at #A)",
    "fused[#A, $S:$K:$K]",
    "fused<$K : i8>[#A, #A]",
]


def outcome(text, memo, learnt=None):
    try:
        with barrierc.Collector():
            root = parser.parse(Source(text), allow_unregistered=True, memo=memo, learnt=learnt)
    except barrierc.DiagnosticError as error:
        return [[str(each), *map(str, each.notes)] for each in error.diagnostics]
    return barrierc.to_text(root, generic=True, debug_info=True)


def body(lines, chance):
    """Mostly well named, so that the parse gets far enough for shapes to repeat."""
    defined, labels = ["a"], 0

    def name(hole):
        nonlocal labels
        sigil, kind = hole[0]
        if kind == "N":
            fresh = chance.choice([f"{len(defined)}", f"v-{len(defined)}"])
            defined.append(fresh if chance.random() < 0.98 else "a")
            return sigil + defined[-1]
        if kind == "V":
            return sigil + (chance.choice(defined) if chance.random() < 0.3 else "a")
        if kind == "K":
            return chance.choice(NUMBERS if chance.random() < 0.1 else NUMBERS[:4])
        if kind == "S":
            return chance.choice(STRINGS if chance.random() < 0.2 else STRINGS[:5])
        if kind == "A":
            return f"#loc{chance.randrange(14 if chance.random() < 0.1 else 2)}"
        if kind == "L":
            return f"#place{chance.randrange(2)}"
        labels += hole.start() == 0
        return f"^bb{labels if hole.start() == 0 else max(1, labels)}"

    return [re.sub(r"%[NV]|\^B|#[LA]|\$[KS]", name, line) for line in lines]


@settings(derandomize=True, max_examples=600, deadline=None)
@given(st.lists(st.sampled_from(LINES), min_size=1, max_size=3), st.integers(), st.booleans())
def test_repeated_lines(palette, seed, windows):
    chance = random.Random(seed)
    lines = body(chance.choices([*palette, LINES[0], LINES[2]], k=20), chance)
    text = "\n".join(
        [
            '#place0 = loc("early":1:1)',
            "func.func @f(%a: i32) {",
            *[" " * chance.randrange(3) + line for line in lines],
            "^bb99:\n}",
            '#place1 = loc("late":2:2)\n',
        ]
    )
    text = text.replace("\n", "\r\n") if windows else text
    assert outcome(text, memo=True) == outcome(text, memo=False)


@settings(derandomize=True, max_examples=400, deadline=None)
@given(st.lists(st.sampled_from(LOCATIONS), min_size=1, max_size=2), st.integers())
def test_repeated_location_aliases(palette, seed):
    chance = random.Random(seed)
    texts = ['"k.py":1:1', "unknown", *body(chance.choices(palette, k=10), chance)]
    lines = [f"#loc{number} = loc({text})" for number, text in enumerate(texts)]
    if chance.random() < 0.1:
        lines.append(chance.choice([*lines, "#loc13 = 1"]))
    ops = [f'"t.at"() : () -> () loc(#loc{chance.randrange(len(lines))})' for _ in range(6)]
    lines.insert(chance.randrange(len(lines)), "\n".join(["module {", *ops, "}"]))
    text = "\n".join([*lines, '"t.hold"() {place = #loc9} : () -> ()'])
    assert outcome(text, memo=True) == outcome(text, memo=False)


# A line whose meaning depends on the rest of its text, and two such rests.
DEPENDENT = [
    ('"t.a"() : () -> !t', "!t = i1\n{}", "!t = i2\n{}"),
    ('"t.a"() : () -> vector<2x!t>', "!t = i1\n{}", "{}"),
    ('"t.a"() : () -> !llvm.array<2 x !t>', "!t = i1\n{}", "!t = i2\n{}"),
    ('"t.a"() {a = [#a]} : () -> ()', "#a = 1\n{}", "#a = 2\n{}"),
    ('"t.a"() {a = loc(#a)} : () -> ()', '#a = loc("x")\n{}', '#a = loc("y")\n{}'),
    (
        '"t.a"() {a = distinct[0]<>} : () -> ()',
        "{}",
        '"t.b"() {{a = distinct[0]<>}} : () -> ()\n{}',
    ),
    ('"t.a"() : () -> !llvm.struct<"s", (i1)>', "{}", '!s = !llvm.struct<"s", (i2)>\n{}'),
    ('"t.a"() : () -> !spirv.struct<s, (i1)>', "{}", "!s = !spirv.struct<s, (i8)>\n{}"),
    (
        '"t.a"() {a = dense_resource<r> : tensor<1xi8>} : () -> ()',
        '{}\n{{-# dialect_resources: {{builtin: {{r: "0x0100000001"}}}} #-}}',
        '{}\n{{-# dialect_resources: {{builtin: {{r: "0x0100000002"}}}} #-}}',
    ),
]


@pytest.mark.parametrize(("line", "first", "second"), DEPENDENT)
def test_a_chunk_learns_nothing_that_held_only_in_an_earlier_one(line, first, second):
    module = "\n".join(["module {", *[line] * 4, "}"])
    learnt = Learnt()
    for text in (first.format(module), second.format(module)):
        assert outcome(text, True, learnt) == outcome(text, False)


def test_a_location_is_read_only_when_asked_for():
    ops = [f'"t.at"() : () -> () loc("k.py":{line}:2)' for line in range(5)]
    last = parser.parse(Source("\n".join(ops)), allow_unregistered=True).walk()[-1]
    assert last.location.target is None
    assert str(last.location) == 'loc("k.py":4:2)'


def test_every_lit_input():
    for chunk in chunks():
        assert outcome(chunk.text, memo=True) == outcome(chunk.text, memo=False), chunk.name


@pytest.mark.parametrize("type", ["i8", "ui8", "i1", "index", "f32"])
@pytest.mark.parametrize("number", NUMBERS)
def test_a_number_reads_the_same_once_its_line_is_known(number, type):
    known = ["1.0", "2.0"] if type == "f32" else ["0", "1"]
    lines = [
        f'"t.hold"() {{value = {each} : {type}}} : () -> ()' for each in [*known, number, *known]
    ]
    text = "\n".join(["module {", *lines, "}"])
    assert outcome(text, memo=True) == outcome(text, memo=False)


def test_lines_that_never_recur_soon_stop_getting_shapes():
    lines = [f'"t.op{n}"() : () -> ()' for n in [*range(3000), 2999]]
    learnt = Learnt()
    outcome("\n".join(["module {", *lines, "}"]), True, learnt)
    names = [shape.signature.name for shape in learnt.shapes["builtin"].values() if shape]
    assert (names[0], names[-1]) == ("t.op0", "t.op2999")
    assert len(names) < 2000


def test_repeated_parameters_keep_their_own_places():
    function = "func.func @f{}(%a: i32, %b: f32 {{t.note}}) {{ return }}"
    module = barrierc.parse("\n".join(function.format(name) for name in ("", "_longer")))
    second = module.regions[0].blocks[0].ops()[1]
    places = [str(each.location) for each in second.regions[0].blocks[0].arguments]
    assert places == ['loc("<input>":2:21)', 'loc("<input>":2:30)']
    assert "@f_longer(%arg0: i32, %arg1: f32 {t.note})" in barrierc.to_text(module)
