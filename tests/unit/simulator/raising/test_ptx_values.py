"""Raised PTX computes, under lli, what the PTX ISA says."""

import struct
import subprocess

import pytest
from corpus import parse
from programs import recent_llvm

import barrierc
from barrierc.simulator.raising import raise_ops

LLI = recent_llvm("lli")
pytestmark = pytest.mark.skipif(LLI is None, reason="needs LLVM's lli")

NAN, LEAST = float("nan"), -(1 << 31)
SUM_TO = """.reg .b32 n; .reg .pred more; mov.b32 n, $1; mov.b32 $0, 0;
again: add.s32 $0, $0, n; sub.s32 n, n, 1; setp.gt.s32 more, n, 0; @more bra again;"""

# The text, whose $0 is a 32-bit result; the inputs; the result.
CASES = [
    ("shl.b32 $0, $1, $2;", (1, 31), LEAST),
    ("shl.b32 $0, $1, $2;", (1, 32), 0),
    ("shr.u32 $0, $1, $2;", (-1, 33), 0),
    ("shr.s32 $0, $1, $2;", (-8, 100), -1),
    ("shf.l.wrap.b32 $0, $1, $2, $3;", (LEAST, 1, 33), 3),
    ("shf.r.clamp.b32 $0, $1, $2, $3;", (5, 9, 40), 9),
    ("div.s32 $0, $1, $2;", (-7, 2), -3),
    ("div.s32 $0, $1, $2;", (LEAST, -1), LEAST),
    ("rem.s32 $0, $1, $2;", (-7, 2), -1),
    ("rem.u32 $0, $1, $2;", (-1, 10), 5),
    ("mul.hi.u32 $0, $1, $2;", (-1, 4), 3),
    ("mad.hi.s32 $0, $1, $2, 7;", (-1, 4), 6),
    ("mul24.lo.s32 $0, $1, $2;", (0x7FFFFFFF, 3), -3),
    (".reg .b64 w; mul.wide.s32 w, $1, $2; mov.b64 {_, $0}, w;", (LEAST, 4), -2),
    ("add.sat.s32 $0, $1, $2;", (LEAST, -1), LEAST),
    (".reg .b32 t; add.cc.u32 t, $1, 1; addc.u32 $0, $2, 0;", (-1, 4), 5),
    (".reg .b32 t; sub.cc.u32 t, $1, 1; subc.u32 $0, $2, 0;", (0, 4), 3),
    ("sad.s32 $0, $1, $2, 10;", (-3, 4), 17),
    ("bfe.u32 $0, $1, 4, 8;", (0xABCD,), 0xBC),
    ("bfe.s32 $0, $1, 4, 8;", (0xABCD,), 0xBC - 256),
    ("bfe.s32 $0, $1, 28, 8;", (LEAST,), -8),
    ("bfe.s32 $0, $1, 4, 0;", (-1,), 0),
    ("bfi.b32 $0, $1, $2, 4, 8;", (0x1AB, 0xF00F), 0xFABF),
    ("bfind.u32 $0, $1;", (0,), -1),
    ("bfind.s32 $0, $1;", (-5,), 2),
    ("bmsk.clamp.b32 $0, 30, $1;", (40,), 0xC0000000),
    ("szext.wrap.s32 $0, $1, 36;", (0xF8,), -8),
    *[(f"lop3.b32 $0, $1, $2, $3, {t};", (0xF0, 0xCC, 0xAA), t) for t in (0, 0x80, 0x6A, 0xE4)],
    ("lop3.b32 $0, $1, $2, $3, 0xFF;", (1, 2, 3), -1),
    (".reg .b16 h<2>; mov.b32 {h0, h1}, $1; mov.b32 $0, {h1, h0};", (0x11112222,), 0x22221111),
    ("cvt.s32.s8 $0, $1;", (0x180,), -128),
    ("cvt.sat.u8.s32 $0, $1;", (300,), 255),
    ("cvt.sat.s8.u32 $0, $1;", (-1,), 127),
    ("cvt.sat.s16.s32 $0, $1;", (-70000,), -32768),
    ("cvt.pack.sat.s8.s32.b32 $0, $1, $2, 5;", (300, -300), 0x57F80),
    ("cvt.rni.s32.f32 $0, $1;", (2.5,), 2),
    ("cvt.rmi.s32.f32 $0, $1;", (-2.5,), -3),
    ("cvt.rzi.s32.f32 $0, $1;", (3e9,), -LEAST - 1),
    ("cvt.rzi.u32.f32 $0, $1;", (-3.0,), 0),
    ("cvt.rzi.s32.f32 $0, $1;", (NAN,), 0),
    ("cvt.rn.f32.u32 $0, $1;", (-1,), 2.0**32),
    ("add.sat.f32 $0, $1, 0f3F800000;", (0.5,), 1.0),
    ("mul.sat.f32 $0, $1, 2.0;", (NAN,), 0.0),
    ("min.f32 $0, $1, $2;", (0.0, -0.0), -0.0),
    ("max.f32 $0, $1, $2;", (NAN, 2.0), 2.0),
    ("max.xorsign.abs.f32 $0, $1, $2;", (-1.0, 3.0), -3.0),
    ("copysign.f32 $0, $1, $2;", (-1.0, 3.0), -3.0),
    ("set.ltu.u32.f32 $0, $1, $2;", (NAN, 0.0), -1),
    ("set.lo.f32.u32 $0, $1, $2;", (1, -1), 1.0),
    (".reg .pred p, q; setp.lt.s32 p|q, $1, 0; selp.b32 $0, 7, 010, q;", (-1,), 8),
    (".reg .pred p; setp.eq.b32 p, $1, 0; mov.b32 $0, 1; @!p mov.b32 $0, 2*3+1;", (4,), 7),
    (".reg .b32 t; mov.b32 t, 1; { .reg .b32 t; mov.b32 t, $1; } mov.b32 $0, t;", (9,), 1),
    (SUM_TO, (10,), 55),
    ("mov.b32 $0, $1; bra over; mov.b32 $0, 0; over:", (6,), 6),
]


def bits(number):
    if isinstance(number, float):
        return struct.unpack("<I", struct.pack("<f", number))[0]
    return number & 0xFFFFFFFF


def program():
    lines = [
        'llvm.mlir.global constant @format("%u\\0A\\00")',
        "llvm.func @printf(!llvm.ptr, ...) -> i32",
        "llvm.func @main() -> i32 {",
        "%format = llvm.mlir.addressof @format : !llvm.ptr",
    ]
    for at, (text, inputs, _) in enumerate(CASES):
        names = [f"%x{at}_{each}" for each in range(len(inputs))]
        for name, number in zip(names, inputs, strict=True):
            lines.append(f"{name} = llvm.mlir.constant({bits(number)} : i32) : i32")
        lines += [
            f'%r{at} = llvm.inline_asm "{" ".join(text.split())}", "=r{",r" * len(inputs)}"',
            f"  {', '.join(names)} : ({', '.join(['i32'] * len(inputs))}) -> i32",
            f"llvm.call @printf(%format, %r{at}) vararg(!llvm.func<i32 (ptr, ...)>)",
            "  : (!llvm.ptr, i32) -> i32",
        ]
    return "\n".join([*lines, "%ok = llvm.mlir.zero : i32", "llvm.return %ok : i32", "}"])


def test_each_instruction_gives_the_value_of_the_specification():
    module = raise_ops(parse(program()))
    barrierc.run_passes(module, "convert-scf-to-cf", "convert-to-llvm")
    source = barrierc.to_llvmir(module)
    done = subprocess.run([LLI, "-O0"], input=source, capture_output=True, text=True, check=True)
    given = [(*case[:2], int(line)) for case, line in zip(CASES, done.stdout.split(), strict=True)]
    assert given == [(text, inputs, bits(result)) for text, inputs, result in CASES]
