"""Conversions of pairs, byte permutes and dot products, against values worked out by hand."""

import numpy as np
import pytest
from ptx_kernels import run


def word(number):
    return int(np.float32(number).view(np.uint32)) if isinstance(number, float) else number


def result(instruction, x, y):
    """It leaves a word in `z`, a half in `h` or a byte in `c`."""
    out = np.zeros(1, np.uint32)
    kind, name = {"z": (32, "z"), "h": (16, "h"), "c": (8, "c")}[instruction.split()[1][0]]
    loads = "ld.b32 x, [a]; ld.b32 y, [a + 4]; ld.b16 g, [a]; ld.b8 d, [a];"
    body = f".reg .b16 g, h; .reg .b8 c, d; {loads} {instruction}; st.b{kind} [b], {name};"
    run(body, np.array([word(x), word(y)], np.uint32), out, 1)
    return int(out[0])


@pytest.mark.parametrize(
    ("instruction", "x", "y", "expected"),
    [
        ("cvt.rn.f16x2.f32 z, x, y", 1.0, -2.0, 0x3C00_C000),
        ("cvt.rn.relu.f16x2.f32 z, x, y", 1e6, -2.0, 0x7C00_0000),
        ("cvt.rn.satfinite.f16x2.f32 z, x, y", 1e6, -np.inf, 0x7BFF_FBFF),
        ("cvt.rz.bf16x2.f32 z, x, y", 0x3F80_FFFF, 0xBF81_FFFF, 0x3F80_BF81),
        ("cvt.rs.bf16x2.f32 z, x, y, 0x80007fff", 0x3F80_8000, 0x3F80_8000, 0x3F81_3F80),
        ("cvt.rn.satfinite.e4m3x2.f32 h, x, y", 1000.0, -1.0625, 0x7EB8),
        ("cvt.rn.satfinite.e5m2x2.f16x2 h, x", 0x7C00_3C00, 0, 0x7B3C),
        ("cvt.rn.satfinite.e2m3x2.f32 h, x, y", np.nan, -1.0, 0x1F28),
        ("cvt.rn.satfinite.e2m1x2.f32 c, x, y", 2.5, -9.0, 0x4F),
        ("cvt.rp.satfinite.ue8m0x2.f32 h, x, y", 3.0, np.inf, 0x81FE),
        ("cvt.rz.ue8m0x2.f32 h, x, y", 3.0, 0.0, 0x8000),
        ("cvt.rn.f16x2.e4m3x2 z, g", 0x38C0, 0, 0x3C00_C000),
        ("cvt.rn.relu.f16x2.e3m2x2 z, g", 0x0C2C, 0, 0x3C00_0000),
        ("cvt.rn.f16x2.e2m1x2 z, d", 0x7A, 0, 0x4600_BC00),
        ("cvt.rn.bf16x2.ue8m0x2 z, g", 0x7F80, 0, 0x3F80_4000),
        ("cvt.rna.tf32.f32 z, x", 0xBF80_1000, 0, 0xBF80_2000),
        ("cvt.rn.tf32.f32 z, x", 0x3F80_1000, 0, 0x3F80_0000),
        ("prmt.b32 z, x, y, 0x07f4", 0x3322_1100, 0x8766_5544, 0x0087_FF44),
        ("prmt.b32.f4e z, x, y, 3", 0x3322_1100, 0x7766_5544, 0x6655_4433),
        ("prmt.b32.b4e z, x, y, 1", 0x3322_1100, 0x7766_5544, 0x6677_0011),
        ("prmt.b32.ecl z, x, y, 2", 0x3322_1100, 0, 0x3322_2222),
        ("dp4a.s32.u32 z, x, y, 100", 0x01FF_0203, 0x0102_FF01, 100 + 1 - 2 + 510 + 3),
        ("dp2a.hi.u32.s32 z, x, y, 0", 0x0002_FFFF, 0xFF01_0000, 65535 - 2),
    ],
)
def test_instruction(instruction, x, y, expected):
    assert hex(result(instruction, x, y)) == hex(expected)
