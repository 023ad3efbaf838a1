"""The shortcuts that keep canonicalization quick change no answer, but for one stated limit."""

from itertools import chain

import pytest
from corpus import parse, valid_chunks

import barrierc
from barrierc.rewrite import folding
from barrierc.rewrite.canonical import load_dialect


def canonical(text):
    module = parse(text)
    barrierc.run_passes(module, "canonicalize")
    return barrierc.to_text(module)


def test_shallow_folders_and_rules_keep_their_promise(monkeypatch):
    texts = [chunk.text for chunk in valid_chunks() if "--canonicalize" in chunk.run_lines]
    remembering = [canonical(text) for text in texts]
    functions = list(folding._FOLDINGS.values())
    for dialect in {definition.dialect for definition in folding._FOLDINGS}:
        patterns = load_dialect(dialect)
        functions += chain(*patterns.rules.values()) if patterns else []
    for each in functions:
        monkeypatch.setattr(each.fruitless, "makers", None)
    assert [canonical(text) for text in texts] == remembering


def test_an_extraction_looks_past_only_so_many_insertions():
    def first_of(count):
        type = f"!llvm.array<{count} x i8>"
        fill = [f"%v{n + 1} = llvm.insertvalue %x, %v{n}[{n}] : {type}" for n in range(count)]
        end = [f"%first = llvm.extractvalue %v{count}[0] : {type}", "return %first : i8 }"]
        return canonical("\n".join([f"func.func @f(%v0: {type}, %x: i8) -> i8 {{", *fill, *end]))

    assert "llvm.extractvalue" not in first_of(512)
    assert "llvm.extractvalue" in first_of(1000)


@pytest.mark.parametrize("ending", ["return %v2000 : i8", "cf.br ^r0(%v2000 : i8)"])
def test_a_long_chain_of_relays_is_skipped_at_once(ending):
    """Step by step, so many entries into so long a chain would take minutes."""
    tests = [f'^t{n}: %c{n} = "x.test"() : () -> i1' for n in range(2000)]
    exits = [f"cf.cond_br %c{n}, ^r{n}(%x : i8), ^t{n + 1}" for n in range(2000)]
    relays = [f"^r{n}(%v{n}: i8): cf.br ^r{n + 1}(%v{n} : i8)" for n in range(2000)]
    lines = ["func.func @f(%x: i8, %y: i8) -> i8 { cf.br ^t0", *chain(*zip(tests, exits))]
    lines += ["^t2000: return %y : i8", *relays, f"^r2000(%v2000: i8): {ending} }}"]
    text = canonical("\n".join(lines))
    assert text.count("cf.cond_br") == 2000
    assert ("cf.br" in text) == ("cf.br" in ending)  # relays into a cycle stay


def test_users_skip_a_long_chain_of_folds_from_the_bottom_up():
    """Link by link, the users that gather on the way would take minutes to move."""
    type, count = "memref<?xf32, strided<[?], offset: ?>>", 3000
    lines = [
        f"func.func @f(%m0: {type}, %at: index) -> {type} {{",
        "%c0 = arith.constant 0 : index",
    ]
    for n in range(count):
        lines.append(f"%size{n} = memref.dim %m{n}, %c0 : {type}")
        lines.append(f"%m{n + 1} = memref.subview %m{n}[%at][%size{n}][1] : {type} to {type}")
    module = parse("\n".join([*lines, f"return %m{count} : {type} }}"]))
    barrierc.run_passes(module, "canonicalize=top-down=false")
    (size,) = [op.result for op in module.walk() if op.name == "memref.dim"]
    assert size.user_count() == count
