"""A large constant is held as bytes, and behaves as a small one does."""

from random import Random

import pytest

import barrierc
from barrierc.cli.console import Console
from barrierc.ir.builtin.elements import byte_size, dense_elements, dense_from_bytes
from barrierc.ir.builtin.shaped import tensor
from barrierc.ir.terms import LARGE
from barrierc.syntax.core import TYPE
from barrierc.syntax.parser import parse_term

SCALARS = "i1 i4 ui4 i8 ui8 i12 i24 i32 i128 index f4E2M1FN bf16 tf32 f32 f80".split()


@pytest.mark.parametrize("name", SCALARS)
def test_bytes_and_values_make_one_constant(name):
    scalar = parse_term(name, TYPE)
    part = Random(1).randbytes(LARGE * byte_size(scalar))
    values = dense_from_bytes(tensor((LARGE,), scalar), part).values
    type = tensor((3, LARGE), scalar)
    large = dense_from_bytes(type, part * 3)
    assert large.values == values * 3
    assert large is dense_elements(type, values * 3)
    assert dense_from_bytes(type, part[: byte_size(scalar)] * 3 * LARGE).values == values[:1]


def test_long_hex_strings_print_back_in_their_places():
    digits = [Random(seed).randbytes(200_000).hex() for seed in range(2)]
    first, second = [f'dense<"0x{each}"> : tensor<200000xi8>' for each in digits]
    text = f"module attributes {{a.x = {first}, a.y = [{second}, {first}]}} {{\n}}"
    expected = text.replace(digits[0], digits[0].upper()).replace(digits[1], digits[1].upper())
    assert barrierc.to_text(barrierc.parse(text)).strip() == expected


@pytest.mark.parametrize("flaw", ["  ", "0", "é0", "\\41", "\n"])
def test_a_flaw_deep_in_a_hex_string_is_refused(flaw):
    digits = "ab" * 1000 + flaw + "cd" * 1000
    with pytest.raises(barrierc.DiagnosticError, match=r"hex digits|string literal"):
        barrierc.parse(f'module attributes {{a.x = dense<"0x{digits}"> : tensor<2001xi8>}} {{}}')


def test_a_long_string_is_read_whole():
    text = "ab\\22" * 20_000
    assert barrierc.parse_attribute(f'"{text}"').value == 'ab"' * 20_000


def test_rows_of_bytes_become_llvm_strings():
    rows = [b'a"\xff\\' * 256, bytes(1024)]
    value = f'dense<"0x{b"".join(rows).hex()}"> : tensor<2x1024xi8>'
    text = f"llvm.mlir.global constant @w({value}) : !llvm.array<2 x array<1024 x i8>>"
    spelled = "a\\22\\FF\\\\" * 256
    expected = f'[[1024 x i8] c"{spelled}", [1024 x i8] zeroinitializer]'
    assert expected in barrierc.to_llvmir(barrierc.parse(text))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_large_file_reads_like_a_small_one(tmp_path, encoding):
    path = tmp_path / "large.mlir"
    path.write_bytes(("// é\r\n" * 10**6).encode(encoding))
    assert Console(None, None, None).read_text(str(path)) == "// é\n" * 10**6
