"""The shortcuts that keep folding quick change no answer, but for the one stated limit."""

from corpus import parse, valid_chunks

import barrierc
from barrierc.passes import folding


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
