"""The special registers, and what the chip table says of every op."""

import pytest

import barrierc
from barrierc.dialects.nvvm import nvvm
from barrierc.dialects.nvvm.availability import NvidiaAvailability, RequiresSM, ptx_version
from barrierc.hardware.chip import NVIDIA_CHIPS

PREFIX = "nvvm.read.ptx.sreg."
COVERED_OPS = sorted(name for name in nvvm.load_all().ops if name.startswith(PREFIX))


@pytest.mark.parametrize("name", COVERED_OPS)
def test_register_prints_parses_and_translates(name):
    type = nvvm.ops[name].results["res"].only
    source = f"llvm.func @f() -> {type} {{ %0 = {name} : {type} llvm.return %0 : {type} }}"
    text = barrierc.to_text(barrierc.parse(source))
    assert f"%0 = {name} : {type}" in text
    call = f"call {type} @llvm.{name}()".replace(".smem.size", "_smem_size")
    assert call in barrierc.to_llvmir(barrierc.parse(text))


def test_every_op_says_what_it_needs():
    assert [name for name, op in nvvm.ops.items() if op.find(NvidiaAvailability) is None] == []


@pytest.mark.parametrize(
    ("needed", "able"),
    [
        ("120", "120 120a 120f 121 121a 121f"),
        ("90a", "90a"),
        ("103f", "103a 103f 107a 107f"),
        ("100f", "100a 100f 101a 101f 103a 103f 107a 107f"),
    ],
)
def test_chips_that_meet_a_need(needed, able):
    needs = RequiresSM(needed, ptx=80)
    assert {chip for chip in NVIDIA_CHIPS if not needs.unmet(chip, None)} == {
        f"sm_{chip}" for chip in able.split()
    }


def test_ptx_version_is_the_latest_of_chip_and_ops():
    root = barrierc.parse("llvm.func @f() { nvvm.fence.proxy.release <gpu> llvm.return }")
    assert ptx_version(root, "sm_90") == 83
    assert ptx_version(root, "sm_120a") == 87


@pytest.mark.parametrize(("format", "ptx"), [("ue4m3", 87), ("ue8m0", 91)])
def test_ptx_version_of_a_block_scaled_product(format, ptx):
    root = barrierc.parse(f"""
      llvm.func @f(%w: i32, %h: i16, %f: f32) {{
        %0 = nvvm.mma.block_scale A[%w, %w, %w, %w] B[%w, %w] C[%f, %f, %f, %f]
            scaleA[%w, %h, %h] scaleB[%w, %h, %h]
            {{shape = #nvvm.shape<m = 16, n = 8, k = 64>, kind = #nvvm.block_scale_kind<mxf4nvf4>,
             multiplicandAPtxType = #nvvm.mma_type<e2m1>,
             multiplicandBPtxType = #nvvm.mma_type<e2m1>,
             scaleVecSize = #nvvm.scale_vec_size<x4>,
             blockScaleFormat = #nvvm.block_scale_format<{format}>}}
            : (i32, i32, f32) -> !llvm.struct<(f32, f32, f32, f32)>
        llvm.return
      }}""")
    assert ptx_version(root, "sm_120a") == ptx
