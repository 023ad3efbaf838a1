import numpy as np
import pytest

import barrierc

GLOBAL, LDS = "#gpu.address_space<global>", "#gpu.address_space<workgroup>"
SOURCE = np.arange(1, 257, dtype=np.int32)


def run(chip, body, lanes, lowered):
    """`body` fills `%lds`, which starts as -1, from `%in`. Gives what it then holds."""
    root = barrierc.parse(f"""
        !g = memref<256xi32, {GLOBAL}>
        !l = memref<256xi32, {LDS}>
        gpu.module @m {{ gpu.func @k(%in: !g, %out: !g) workgroup(%lds: !l) kernel {{
          %t = gpu.thread_id x
          %lane = arith.index_cast %t : index to i32
          %c0 = arith.constant 0 : index
          %c1 = arith.constant 1 : index
          %c256 = arith.constant 256 : index
          %step = gpu.block_dim x
          %none = arith.constant -1 : i32
          scf.for %i = %t to %c256 step %step {{ memref.store %none, %lds[%i] : !l }}
          gpu.barrier
          {body}
          gpu.barrier
          scf.for %i = %t to %c256 step %step {{
            %held = memref.load %lds[%i] : !l
            memref.store %held, %out[%i] : !g
          }}
          gpu.return
        }} }}""")
    if lowered:
        barrierc.run_passes(root, f"convert-amdgpu-to-rocdl=chipset={chip}")
    result = np.zeros(256, np.int32)
    barrierc.run(root, SOURCE.copy(), result, block=[lanes], target=chip)
    return result


@pytest.fixture(params=[False, True], ids=["amdgpu", "rocdl"])
def check(request):
    def check(chip, body, want):
        found = run(chip, body, 64 if chip.startswith("gfx9") else 32, request.param)
        want = np.ravel(want)
        np.testing.assert_array_equal(found, np.pad(want, (0, 256 - len(want)), constant_values=-1))

    return check


def test_each_word_of_a_load_is_checked_against_the_end(check):
    body = """%four = arith.constant 4 : i32
        %at = arith.muli %lane, %four : i32
        %v = amdgpu.raw_buffer_load {indexOffset = 6 : i32} %in[%at] : !g, i32 -> vector<4xi32>
        %to = arith.index_cast %at : i32 to index
        vector.store %v, %lds[%to] : !l, vector<4xi32>"""
    check("gfx942", body, [*SOURCE[6:], *[0] * 6])


def test_an_atomic_gives_the_old_value_and_past_the_end_zero(check):
    body = """%old = amdgpu.raw_buffer_atomic_umin {indexOffset = 200 : i32} %lane
            -> %in[%lane] : i32 -> !g, i32
        %new = amdgpu.raw_buffer_load {indexOffset = 200 : i32} %in[%lane] : !g, i32 -> i32
        %sum = arith.addi %old, %new : i32
        memref.store %sum, %lds[%t] : !l"""
    check("gfx942", body, [*SOURCE[200:] + np.arange(56), *[0] * 8])


def test_dma_gives_each_lane_a_word_and_zeros_past_the_end(check):
    fat = "memref<256xi32, #amdgpu.address_space<fat_raw_buffer>>"
    body = f"""%bytes = arith.constant 40 : i64
        %fat = amdgpu.fat_raw_buffer_cast %in validBytes(%bytes) : !g to {fat}
        amdgpu.gather_to_lds %fat[%t], %lds[%c1] : i32, {fat}, !l"""
    check("gfx942", body, [-1, *SOURCE[:10], *[0] * 54])


def test_a_masked_lane_copies_nothing(check):
    body = """%odd = arith.trunci %lane : i32 to i1
        amdgpu.global_load_async_to_lds %in[%t], %lds[%t], %odd : i32, !g, !l
        rocdl.s.wait.asynccnt 0"""
    check("gfx1250", body, np.where(np.arange(32) % 2, SOURCE[:32], -1))


def tdm(clauses, constants=""):
    return f"""{constants}
        %base = amdgpu.make_dma_base %in[%c0], %lds[%c0] : !g, !l -> !amdgpu.tdm_base<i32>
        %d = amdgpu.make_dma_descriptor %base {clauses}
            : !amdgpu.tdm_base<i32> -> !amdgpu.tdm_descriptor
        amdgpu.tensor_load_to_lds %d : !amdgpu.tdm_descriptor
        amdgpu.memory_counter_wait tensor(0)"""


def test_a_tile_is_filled_with_zeros_and_its_gaps_are_left(check):
    numbers = "%gap = arith.constant 3 : i32\n%run = arith.constant 8 : i32"
    body = tdm(
        "globalSize [3, 6] globalStride [16, 1] sharedSize [4, 8] padShared(%gap every %run)",
        numbers,
    )
    tile = np.pad(SOURCE.reshape(16, 16)[:3, :6], [(0, 1), (0, 2)])
    check("gfx1250", body, np.pad(tile, [(0, 0), (0, 3)], constant_values=-1))


def test_a_tile_of_five_dimensions(check):
    body = tdm(
        "globalSize [2, 4, 2, 4, 4] globalStride [128, 32, 16, 4, 1] sharedSize [2, 3, 2, 1, 3]"
    )
    check("gfx1250", body, SOURCE.reshape(2, 4, 2, 4, 4)[:, :3, :, :1, :3])


def test_a_repeated_tile_ends_with_its_tensor(check):
    numbers = (
        "%g = arith.constant 64 : index\n%l = arith.constant 8 : i32\n%n = arith.constant 3 : index"
    )
    body = tdm(
        "globalSize [9, 16] globalStride [16, 1] sharedSize [2, 4] iterate %g, %l, %n", numbers
    )
    check("gfx1250", body, [*SOURCE.reshape(16, 16)[[0, 1, 4, 5, 8], :4], [0] * 4])


@pytest.mark.parametrize("index", ["i16", "i32"])
def test_a_gather_of_rows(check, index):
    base = f"!amdgpu.tdm_gather_base<i32, {index}>"
    body = f"""%rows = arith.constant dense<[7, 16, 2]> : vector<3x{index}>
        %base = amdgpu.make_gather_dma_base %in[%c0], %lds[%c0] : !g, !l -> {base}
        %d = amdgpu.make_gather_dma_descriptor %base[%rows] globalSize [16, 16] globalStride [16, 1]
            sharedSize [3, 4] : {base}, vector<3x{index}> -> !amdgpu.tdm_descriptor
        amdgpu.tensor_load_to_lds %d : !amdgpu.tdm_descriptor
        amdgpu.memory_counter_wait tensor(0)"""
    check("gfx1250", body, [SOURCE[112:116], [0] * 4, SOURCE[32:36]])
