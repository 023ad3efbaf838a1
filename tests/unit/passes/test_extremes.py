"""The short cuts for wide branches, long chains and many modules change no result."""

import re
from itertools import chain

import pytest

import barrierc


def after(text, *passes):
    module = barrierc.parse(text)
    barrierc.run_passes(module, *passes)
    return barrierc.to_text(module)


def test_equal_cases_of_a_wide_switch_merge_and_keep_their_values():
    cases = range(40)
    lines = ["func.func private @use(i32)", "func.func @f(%flag: i32) {"]
    lines += [f"%k{n} = arith.constant {100 + n} : i32" for n in cases]
    edges = "".join(f", {n}: ^case{n}(%flag : i32)" for n in cases)
    lines.append(f"cf.switch %flag : i32, [default: ^end{edges}]")
    for n in cases:
        lines.append(f"^case{n}(%unused{n}: i32):")
        lines += [f"func.call @use(%k{n}) {{kind = {n % 3}}} : (i32) -> ()", "cf.br ^end"]
    text = after("\n".join([*lines, "^end: return }"]), "canonicalize=region-simplify=aggressive")
    found = re.findall(r"(\d+): \^bb(\d)\(%c(\d+)_i32 : i32\)", text)
    assert found == [(str(n), str(1 + n % 3), str(100 + n)) for n in cases]


@pytest.mark.parametrize("name", ["fold-memref-alias-ops", "expand-strided-metadata"])
def test_each_view_of_a_long_chain_gets_its_offset(name):
    types = [f"memref<{99 - n}xf32, strided<[1], offset: {n}>>" for n in range(41)]
    lines = [f"func.func @f(%v0: {types[0]}, %i: index, %x: f32) {{"]
    for n in range(1, 41):
        lines.append(f"%v{n} = memref.subview %v{n - 1}[1] [{99 - n}] [1]")
        lines.append(f": {types[n - 1]} to {types[n]}")
        lines.append(f"memref.store %x, %v{n}[%i] : {types[n]}")
    text = after("\n".join([*lines, "return }"]), name)
    assert "subview" not in text
    assert re.findall(r"(?:s0 \+ |to offset: \[)(\d+)", text) == [str(n) for n in range(1, 41)]


MODULE = """gpu.module @m {attributes} {{
  gpu.func @k(%m: memref<?xindex>, %s: !llvm.struct<"s", (i32)>) kernel {{
    %i = gpu.thread_id x
    %j = arith.addi %i, %i : index
    memref.store %j, %m[%i] : memref<?xindex>
    gpu.printf "hello"
    gpu.return
  }}
}}"""


def test_a_module_is_lowered_alike_alone_and_after_others():
    narrow = "attributes {dlti.dl_spec = #dlti.dl_spec<index = 32 : i32>}"
    texts = [f"module {{ {MODULE.format(attributes=each)} }}" for each in ("", "", narrow, "")]
    pipeline = "builtin.module(builtin.module(gpu.module(convert-gpu-to-nvvm)))"
    alone = [after(f"module {{ {text} }}", pipeline).splitlines()[1:-1] for text in texts]
    assert alone[1] != alone[2]
    assert after("\n".join(texts), pipeline).splitlines()[1:-1] == list(chain(*alone))
