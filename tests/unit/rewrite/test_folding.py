"""The shortcuts that keep canonicalization quick change no answer, but for one stated limit."""

from itertools import chain

import pytest
from corpus import parse, valid_chunks

import barrierc
from barrierc.rewrite import folding


def canonical(text):
    module = parse(text)
    barrierc.run_passes(module, "canonicalize")
    return barrierc.to_text(module)


def test_shallow_folders_keep_their_promise(monkeypatch):
    texts = [chunk.text for chunk in valid_chunks() if "--canonicalize" in chunk.run_lines]
    remembering = [canonical(text) for text in texts]
    for each in folding._FOLDINGS.values():
        monkeypatch.setattr(each, "makers", None)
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
