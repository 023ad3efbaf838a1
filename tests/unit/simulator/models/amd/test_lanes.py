import numpy as np
import pytest
from amd_kernels import check_ops

THREAD = np.arange(128, dtype=np.int32)
LANE, COLUMN = THREAD % 64, THREAD % 16
OLD = -1 - THREAD


def constant(number):
    return f"%n = arith.constant {number} : i32\n"


def dpp(pattern):
    return f"%r = amdgpu.dpp %old %x {pattern} : i32"


def swizzle(pattern):
    return constant(pattern) + "%r = rocdl.ds_swizzle %x, %n : (i32, i32) -> i32"


def intrinsic(name, *operands):
    types = ", ".join(["i32"] * len(operands))
    return (
        f'%r = llvm.call_intrinsic "llvm.amdgcn.{name}"({", ".join(operands)}) : ({types}) -> i32'
    )


def in_odd_lanes(body):
    return f"""%odd = arith.trunci %x : i32 to i1
        %r = scf.if %odd -> i32 {{ {body.replace("%r", "%v")}
        scf.yield %v : i32 }} else {{ scf.yield %old : i32 }}"""


CASES = [
    ("gfx942", dpp("quad_perm([1 : i32, 0 : i32, 3 : i32, 2 : i32])"), THREAD ^ 1),
    ("gfx942", dpp("row_shl(3 : i32)"), np.where(COLUMN < 13, THREAD + 3, OLD)),
    ("gfx942", dpp("row_shr(2 : i32) {bound_ctrl = true}"), np.where(COLUMN < 2, 0, THREAD - 2)),
    ("gfx942", dpp("row_ror(1 : i32)"), np.where(COLUMN, THREAD - 1, THREAD + 15)),
    ("gfx942", dpp("wave_shl"), np.where(LANE < 63, THREAD + 1, OLD)),
    ("gfx942", dpp("wave_ror"), np.where(LANE, THREAD - 1, THREAD + 63)),
    ("gfx942", dpp("row_mirror {bank_mask = 1 : i32}"), np.where(COLUMN < 4, THREAD ^ 15, OLD)),
    (
        "gfx942",
        dpp("row_bcast_15 {row_mask = 10 : i32}"),
        np.where(LANE & 16, THREAD - COLUMN - 1, OLD),
    ),
    ("gfx942", dpp("row_bcast_31"), np.where(LANE < 32, OLD, THREAD - LANE + 31)),
    ("gfx942", in_odd_lanes(dpp("row_shr(1 : i32)")), OLD),
    (
        "gfx1100",
        "%r = rocdl.update.dpp %old, %x with 341, 15, 15, false : i32",
        THREAD - COLUMN + 5,
    ),
    ("gfx942", "%r = amdgpu.swizzle_bitmode %x 28 1 16 : i32", (THREAD & ~3 | 1) ^ 16),
    ("gfx942", swizzle(0x801B), THREAD ^ 3),
    ("gfx942", swizzle(0xC020), THREAD & ~31 | (THREAD + 1) % 32),
    (
        "gfx942",
        "%r = rocdl.ds_bpermute %index, %x : (i32, i32) -> i32",
        THREAD - LANE + (LANE + 5) % 64,
    ),
    (
        "gfx1100/64",
        "%r = rocdl.ds_bpermute %index, %x : (i32, i32) -> i32",
        THREAD & ~31 | (LANE + 5) % 32,
    ),
    ("gfx942", intrinsic("ds.permute", "%index", "%x"), THREAD - LANE + (LANE - 5) % 64),
    (
        "gfx942",
        in_odd_lanes("%r = rocdl.readfirstlane %x : i32"),
        np.where(LANE & 1, THREAD - LANE + 1, OLD),
    ),
    ("gfx942", constant(9) + "%r = rocdl.readlane %x, %n : (i32, i32) -> i32", THREAD - LANE + 9),
    (
        "gfx942",
        constant(9) + intrinsic("writelane", "%n", "%n", "%x"),
        np.where(LANE == 9, 9, THREAD),
    ),
    (
        "gfx942",
        constant(-1) + "%r = rocdl.mbcnt.hi %n, %n : (i32, i32) -> i32",
        (LANE - 32).clip(0) - 1,
    ),
    ("gfx1100", in_odd_lanes("%r = rocdl.ballot %odd : i32"), np.where(LANE & 1, ~0x55555555, OLD)),
    (
        "gfx1100",
        constant(0x01234567) + "%r = rocdl.permlanex16 %old, %x, %n, %n, false, false : i32, i32",
        (THREAD & ~8) ^ 23,
    ),
    ("gfx1100/64", intrinsic("permlane64", "%x"), THREAD ^ 32),
    ("gfx1201", "%r = amdgpu.permlane_var %x, %old {cross = true} : i32", THREAD ^ 31),
    ("gfx950", "%r = amdgpu.permlane_swap %x 16 : i32", THREAD ^ 16),
    ("gfx950", "%r = amdgpu.permlane_swap %x 32 : i32", THREAD ^ 32),
]


@pytest.mark.parametrize("chip, body, want", CASES, ids=range(len(CASES)))
def test_which_lane_is_read(chip, body, want):
    check_ops(chip, body, want.astype(np.int32), x=THREAD, old=OLD, index=4 * (THREAD + 5))


@pytest.mark.parametrize("chip, lanes, count", [("gfx950", 16, 4), ("gfx1250", 8, 8)])
def test_a_transposing_load_gives_each_lane_a_column(chip, lanes, count):
    """Each group of lanes loads a row-major tile of `count` rows."""
    tiles = np.arange(64 * count, dtype=np.float16).reshape(-1, count, lanes)
    lds = f"memref<64x{count}xf16, #gpu.address_space<workgroup>>"
    body = f"""%c0 = arith.constant 0 : index
        %lds = memref.alloc() : {lds}
        vector.store %x, %lds[%t, %c0] : {lds}, !x
        %r = amdgpu.transpose_load %lds[%t, %c0] : {lds} -> !r"""
    check_ops(chip, body, tiles.swapaxes(1, 2).reshape(64, count), x=tiles.reshape(64, count))
