"""Whatever values and blocks are called, the text that keeps their names means the same."""

import random

import pytest
from corpus import parse, valid_chunks

import barrierc

# They clash with each other, and with the names that the printers make up.
AWKWARD = [
    "",
    "0",
    "1",
    "x",
    "x_0",
    "x.1",
    "x#0",
    "x#1",
    "1#1",
    "arg0",
    "bb1",
    "c0",
    "9 é",
    "a" * 1100,
]

BRANCHES = """
llvm.func @f(%a: i32, %b: i32, %c: i1) -> i32 {
  llvm.br ^late
^early(%p: i32):
  %sum = llvm.add %p, %product : i32
  %same = llvm.bitcast %a : i32 to i32
  llvm.cond_br %c, ^end(%sum : i32), ^end(%same : i32)
^late:
  %two = llvm.mlir.constant(2 : i32) : i32
  %product = llvm.mul %b, %two : i32
  llvm.br ^early(%product : i32)
^end(%result: i32):
  llvm.return %result : i32
}
"""


def rename(root, seed):
    choose = random.Random(seed).choice
    for op in root.walk():
        blocks = [block for region in op.regions for block in region.blocks]
        for value in [*op.results, *[each for block in blocks for each in block.arguments]]:
            value.source_name = choose(AWKWARD)
        for block in blocks:
            block.source_name = choose(AWKWARD)


def test_every_lit_input_reads_back():
    for seed, chunk in enumerate(valid_chunks()):
        root = parse(chunk.text)
        rename(root, seed)
        named = barrierc.to_text(root, keep_names=True)
        assert barrierc.to_text(parse(named)) == barrierc.to_text(root), chunk.name


def test_a_name_that_is_used_early_is_not_captured():
    root = parse(
        '"t.a"() ({ %in = "t.b"() : () -> i1 "t.c"(%out) : (i1) -> () }) : () -> ()\n'
        '%out = "t.d"() : () -> i1'
    )
    for op in root.walk():
        for result in op.results:
            result.source_name = "x"
    named = barrierc.to_text(root, keep_names=True)
    assert barrierc.to_text(parse(named)) == barrierc.to_text(root)


def test_kept_names_are_not_used_unless_asked_for():
    kept, plain = barrierc.parse(BRANCHES, keep_names=True), barrierc.parse(BRANCHES)
    assert barrierc.to_text(kept) == barrierc.to_text(plain)
    assert barrierc.to_llvmir(kept) == barrierc.to_llvmir(plain)
    assert "%sum = add i32 %p, %product" in barrierc.to_llvmir(kept, keep_names=True)


@pytest.mark.parametrize("seed", range(30))
def test_llvm_ir_reads_back(seed):
    root = barrierc.parse(BRANCHES)
    rename(root, seed)
    named, numbered = (
        barrierc.parse_llvmir(barrierc.to_llvmir(root, keep_names=keep)) for keep in (True, False)
    )
    assert barrierc.to_text(named) == barrierc.to_text(numbered)
