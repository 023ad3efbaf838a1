"""Each layout is spelled out here lane by lane, as AMD's guides have it."""

import ml_dtypes
import numpy as np
import pytest
from amd_kernels import check_ops

F16, F32, F64, I8, I32 = np.float16, np.float32, np.float64, np.int8, np.int32
BF16, FP8, FNUZ = ml_dtypes.bfloat16, ml_dtypes.float8_e4m3fn, ml_dtypes.float8_e4m3fnuz


def numbers(*shape):
    return np.random.default_rng(sum(shape)).integers(-3, 4, shape).astype(float)


def held(matrix, lanes, count, dtype, place):
    """`place(lane, element)` gives the indices in the matrix."""
    rows = matrix[place(*np.indices((lanes, count)))].astype(dtype)
    return rows[:, 0].copy() if count == 1 else rows


def sums_16(lane, at):
    return lane // 16 * 4 + at, lane % 16


def sums_32(lane, at):
    return at // 4 * 8 + lane // 32 * 4 + at % 4, lane % 32


def sums_gfx12(lane, at):
    return lane // 16 % 2 * 8 + lane // 32 * 4 + at, lane % 16


def side_by_side(size, count):
    return lambda lane, at: (lane % size, lane // size * count + at)


def whole_rows(lane, at):
    return lane % 16, at


PRODUCTS = [
    ("gfx90a", "mfma", 16, 16, F16, F32, 4, side_by_side(16, 4), sums_16),
    ("gfx90a", "mfma", 32, 8, BF16, F32, 4, side_by_side(32, 4), sums_32),
    ("gfx90a", "mfma", 32, 2, F32, F32, 1, side_by_side(32, 1), sums_32),
    ("gfx942", "mfma", 16, 32, FNUZ, F32, 8, side_by_side(16, 8), sums_16),
    ("gfx942", "mfma", 32, 16, I8, I32, 8, side_by_side(32, 8), sums_32),
    (
        "gfx942",
        "mfma",
        16,
        4,
        F64,
        F64,
        1,
        side_by_side(16, 1),
        lambda n, e: (4 * e + n // 16, n % 16),
    ),
    ("gfx950", "mfma", 16, 128, FP8, F32, 32, side_by_side(16, 32), sums_16),
    ("gfx1100", "wmma", 16, 16, F16, F32, 16, whole_rows, lambda n, e: (2 * e + n // 16, n % 16)),
    ("gfx1100/64", "wmma", 16, 16, I8, I32, 16, whole_rows, lambda n, e: (4 * e + n // 16, n % 16)),
    ("gfx1201", "wmma", 16, 16, BF16, BF16, 8, side_by_side(16, 8), sums_gfx12),
    ("gfx1201/64", "wmma", 16, 16, F16, F32, 4, side_by_side(16, 4), sums_gfx12),
    ("gfx1250", "wmma", 16, 4, F32, F32, 2, side_by_side(16, 2), sums_gfx12),
    ("gfx1250", "wmma", 16, 128, FP8, F16, 64, side_by_side(16, 64), sums_gfx12),
]


@pytest.mark.parametrize("row", PRODUCTS, ids=lambda row: f"{row[0]}-{row[2]}-{row[3]}")
def test_a_dense_product(row):
    chip, op, size, depth, source, total, count, source_place, sum_place = row
    lanes = 64 if op == "mfma" or chip.endswith("/64") else 32
    a, b, c = numbers(size, depth), numbers(size + 1, depth)[1:], numbers(size, size)
    share, blgp = size * size // lanes, "blgp = none" * (op == "mfma")
    check_ops(
        chip,
        f"%r = amdgpu.{op} {size}x{size}x{depth} %a * %b + %c {blgp} : !a, !b, !c",
        held(a @ b.T + c, lanes, share, total, sum_place),
        a=held(a, lanes, count, source, source_place),
        b=held(b, lanes, count, source, source_place),
        c=held(c, lanes, share, total, sum_place),
    )


def test_blocks_may_share_their_sources():
    a, b = numbers(4, 16, 1), numbers(5, 16, 1)[1:]
    shared = a[1] @ b[[0, 1, 0, 1]].swapaxes(1, 2)
    want = held(shared, 64, 16, F32, lambda lane, at: (at // 4, *sums_16(lane, at % 4)))
    body = """%r = amdgpu.mfma 16x16x1 %a * %b + %c
        {blocks = 4 : i32, cbsz = 2 : i32, abid = 1 : i32} blgp = bcast_first_32 : !a, !b, !c"""
    check_ops("gfx942", body, want, a=a.ravel().astype(F32), b=b.ravel().astype(F32), c=0 * want)


def test_gfx11_writes_one_half_of_each_register():
    a, c = numbers(16, 16), numbers(32, 16).astype(F16)
    want = c.copy()
    want[:, 1::2] += held(a @ a.T, 32, 8, F16, lambda lane, at: (2 * at + lane // 16, lane % 16))
    body = "%r = amdgpu.wmma 16x16x16 %a * %a + %c {subwordOffset = 1 : i32} : !a, !a, !c"
    check_ops("gfx1100", body, want, a=held(a, 32, 16, F16, whole_rows), c=c)


def test_unsigned_sources_and_a_sum_that_saturates():
    a, c = np.full((32, 8), -1, I8), np.full((32, 8), 2**31 - 9, I32)
    body = "%r = amdgpu.wmma 16x16x16 %a * %a + %c {unsignedA, unsignedB, clamp} : !a, !a, !c"
    check_ops("gfx1201", body, c + 8, a=a, c=c)


def in_runs(run, groups):
    return lambda lane, at: (lane % 16, (at // run * groups + lane // 16) * run + at % run)


@pytest.mark.parametrize(
    "chip, op, depth, kept_place, dense_place, sum_place, indices",
    [
        ("gfx942", "mfma", 32, in_runs(4, 4), in_runs(8, 4), sums_16, I8),
        ("gfx950", "mfma", 64, in_runs(8, 4), in_runs(8, 4), sums_16, np.int16),
        ("gfx1201", "wmma", 32, in_runs(4, 2), in_runs(8, 2), sums_gfx12, I8),
    ],
)
def test_a_sparse_product(chip, op, depth, kept_place, dense_place, sum_place, indices):
    lanes, kept, b = 64 if op == "mfma" else 32, numbers(16, depth // 2), numbers(16, depth)
    pairs = np.array([[0, 1], [0, 2], [0, 3], [1, 2], [1, 3], [2, 3]])
    places = pairs[np.random.default_rng(0).integers(6, size=(16, depth // 4))].reshape(16, -1)
    a = np.zeros((16, depth))
    np.put_along_axis(a, np.arange(depth // 2) // 2 * 4 + places, kept, 1)
    count = 8 * depth // lanes
    words = (held(places, lanes, count, I32, kept_place) << 2 * np.arange(count)).sum(1)
    want = held(a @ b.T, lanes, 256 // lanes, F32, sum_place)
    check_ops(
        chip,
        f"%r = amdgpu.sparse_{op} 16x16x{depth} %a * %b + %c sparse(%i : !i) : !a, !b, !c",
        want,
        a=held(kept, lanes, count, F16, kept_place),
        b=held(b, lanes, 2 * count, F16, dense_place),
        c=0 * want,
        i=words.astype(I32)[:, None].view(indices),
    )


def test_scales_apply_to_blocks_of_32():
    a, b, scales = numbers(16, 128), numbers(17, 128)[1:], 2 ** numbers(16, 4).clip(-1, 1)
    product = (a * scales.repeat(32, 1)) @ (b * scales.repeat(32, 1)).T
    e8m0 = ml_dtypes.float8_e8m0fnu

    want = held(product, 64, 4, F32, sums_16)
    sources = {name: held(each, 64, 32, FP8, in_runs(16, 4)) for name, each in (("a", a), ("b", b))}
    third = np.ones((64, 4), e8m0)
    third[:, 2] = held(scales, 64, 1, e8m0, side_by_side(16, 1))
    body = "%r = amdgpu.scaled_mfma 16x16x128 (%s[2] * %a) * (%s[2] * %b) + %c : !s, !a, !s, !b, !c"
    check_ops("gfx950", body, want, **sources, c=0 * want, s=third)

    want = held(product, 32, 8, F32, sums_gfx12)
    sources = {name: held(each, 32, 64, FP8, in_runs(16, 2)) for name, each in (("a", a), ("b", b))}
    upper = np.concatenate([np.ones((16, 4)), scales]).astype(e8m0)
    body = """%r = amdgpu.scaled_wmma 16x16x128 (%s * %a) * (%s * %b) + %c
        {a_first_scale_lane = 16 : i32, b_first_scale_lane = 16 : i32} : !s, !a, !s, !b, !c"""
    check_ops("gfx1250", body, want, **sources, c=0 * want, s=upper)


@pytest.mark.parametrize(
    "chip, source, count, total, flags",
    [
        ("gfx942", F16, 2, F32, ""),
        ("gfx942", np.int16, 2, I32, ""),
        ("gfx1100", BF16, 2, BF16, ""),
        ("gfx1100", I8, 4, I32, "{unsignedA}"),
        ("gfx1201", FP8, 4, F32, ""),
    ],
)
def test_a_dot_product(chip, source, count, total, flags):
    a, b, c = numbers(32, count), numbers(33, count)[1:], numbers(32)
    want = ((a % 256 if flags else a) * b).sum(1) + c
    body = f"%r = amdgpu.dot %a * %b + %c {flags} : !a, !b, !c"
    check_ops(
        chip, body, want.astype(total), a=a.astype(source), b=b.astype(source), c=c.astype(total)
    )
