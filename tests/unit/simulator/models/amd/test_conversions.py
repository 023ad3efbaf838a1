import ml_dtypes
import numpy as np
import pytest
from amd_kernels import check_ops

FP8, BF8, FNUZ = ml_dtypes.float8_e4m3fn, ml_dtypes.float8_e5m2, ml_dtypes.float8_e4m3fnuz
WIDE = np.random.default_rng(0).normal(0, 20, (32, 8)).astype(np.float32)
FIRST = WIDE[:, 0].copy()
SCALE = np.full(32, 4.5, np.float32)  # only its exponent counts


@pytest.mark.parametrize("chip, small", [("gfx942", FNUZ), ("gfx950", FP8), ("gfx1201", BF8)])
def test_the_chip_decides_what_eight_bits_mean(chip, small):
    word = WIDE[:, 4:].astype(small)
    check_ops(chip, "%r = amdgpu.ext_packed_fp8 %w[3] : !w to !r", word[:, 3].astype("f"), w=word)
    check_ops(chip, "%r = amdgpu.ext_packed_fp8 %w[1] : !w to !r", word[:, 2:].astype("f"), w=word)
    want = word.copy()
    want[:, 2:] = np.stack([FIRST, SCALE], 1)
    body = "%r = amdgpu.packed_trunc_2xfp8 %a, %b into %w[word 1] : f32 to !r into !w"
    check_ops(chip, body, want, a=FIRST, b=SCALE, w=word)


@pytest.mark.parametrize("clamps, want", [(0, np.nan), (1, 448)])
def test_overflow_follows_the_mode(clamps, want):
    body = f"""%field = llvm.mlir.constant(1473 : i32) : i32
        %mode = llvm.mlir.constant({clamps} : i32) : i32
        llvm.call_intrinsic "llvm.amdgcn.s.setreg"(%field, %mode) : (i32, i32) -> ()
        %w = amdgpu.packed_trunc_2xfp8 %a, %a into undef[word 0] : f32 to vector<4xf8E4M3FN>
        %r = amdgpu.ext_packed_fp8 %w[0] : vector<4xf8E4M3FN> to f32"""
    check_ops("gfx950", body, np.full(32, want, "f"), a=1000 * SCALE)


def test_random_bits_round_up_in_proportion():
    seeds, word = (np.arange(32, dtype=np.uint32) << 27).view(np.int32), np.zeros((32, 4), FP8)
    want = word.copy()
    want[:, 1] = [16] * 24 + [18] * 8
    body = "%r = amdgpu.packed_stoch_round_fp8 %a + %s into %w[1] : f32 to !r into !w"
    check_ops("gfx950", body, want, a=np.full(32, 16.5, "f"), s=seeds, w=word)


def test_scaled_pairs():
    pair, word = WIDE[:, :2].astype(np.float16), WIDE[:, 4:].astype(FP8)
    want = word.copy()
    want[:, :2] = pair.astype("f") / 4
    body = "%r = amdgpu.packed_scaled_trunc %p into %w[0], %s : !p to !r into !w"
    check_ops("gfx950", body, want, p=pair, w=word, s=SCALE)
    body = "%r = amdgpu.scaled_ext_packed %w[1], %s : !w to !r"
    check_ops("gfx950", body, word[:, 2:].astype(np.float16) * 4, w=word, s=SCALE)


def test_four_bits_saturate():
    body = """%w = amdgpu.packed_scaled_trunc %p into undef[3], %s : !p to vector<8xf4E2M1FN>
        %r = amdgpu.scaled_ext_packed %w[3], %s : vector<8xf4E2M1FN> to !r"""
    pair = WIDE[:, :2].copy()
    want = (pair / 4).clip(-6, 6).astype(ml_dtypes.float4_e2m1fn).astype("f") * 4
    check_ops("gfx950", body, want, p=pair, s=SCALE)


def test_two_vectors_of_six_bits_interleave():
    a = np.resize(np.arange(-7, 8, dtype="f"), (32, 16))
    body = """%w = rocdl.cvt.scalef32.2xpk16.fp6.f32 %a, %b, %s : vector<6xi32>
        %r = rocdl.cvt.scalef32.pk32.f32.fp6 %w, %s : !r"""
    check_ops("gfx950", body, np.stack([a, 2 * a], 2).reshape(32, 32), a=a, b=2 * a, s=SCALE)


@pytest.mark.parametrize(
    ("block", "lane", "bytes"),
    [(32, lane, (byte, byte)) for lane in (0, 16) for byte in range(4)]
    + [(16, 0, (0, 1)), (16, 16, (2, 3))],
)
def test_one_half_of_the_wave_scales_both(block, lane, bytes):
    small, scales = WIDE.astype(FP8), 2.0 ** (np.arange(128).reshape(32, 4) % 7)
    want = small.astype("f") * scales[lane : lane + 16, bytes].T.reshape(32, 1).astype("f")
    body = f"""%r = amdgpu.scaled_ext_packed_matrix %w scale(%s) blockSize({block})
        firstScaleLane({lane}) firstScaleByte({bytes[0]}) : !w, !s -> !r"""
    check_ops("gfx1250", body, want, w=small, s=scales.astype(ml_dtypes.float8_e8m0fnu))


def test_halves_round_toward_zero():
    a = np.full(32, 2051.9, "f")
    want = np.full((32, 2), [2050, -2050], np.float16)
    check_ops("gfx942", "%r = rocdl.cvt.pkrtz %a, %b : !r", want, a=a, b=-a)
