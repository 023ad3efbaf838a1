"""A kernel computes the same, and has no more races, after a pass that suits it to a chip."""

import numpy as np
import pytest
from amd_kernels import ELEMENTS

import barrierc

FAT = "#amdgpu.address_space<fat_raw_buffer>"


def kernel(parameters, body):
    head = f"gpu.module @m {{ gpu.func @k({parameters}) kernel {{"
    return f"{head}\n%t = gpu.thread_id x\n{body}\ngpu.return }} }}"


def run_both(text, flag, target, threads, *arrays):
    """The text after the pass. Each run is checked, and a race raises."""
    outcomes = []
    for passes in ([], flag.split(" | ")):
        root, copies = barrierc.parse(text), [each.copy() for each in arrays]
        for each in passes:
            barrierc.run_passes(root, each)
        barrierc.run(root, *copies, block=[threads], target=target)
        outcomes.append(copies)
    for before, after in zip(*outcomes):
        np.testing.assert_array_equal(after, before)
    return barrierc.to_text(root)


@pytest.mark.parametrize("wrapper", ["{}", "scf.if %always {{ {} }}"])
@pytest.mark.parametrize(
    ("kind", "dtype", "lanes"),
    [("fadd", "f4", 1), ("fadd", "f2", 2), ("fmax", "f4", 1), ("fmax", "f8", 1)],
)
def test_emulated_atomics_lose_no_update(kind, dtype, lanes, wrapper):
    element = ELEMENTS[np.dtype(dtype)]
    value = f"vector<2x{element}>" if lanes == 2 else element
    load = "vector.load %in[%t, %c0] : !in, !v" if lanes == 2 else "memref.load %in[%t, %c0] : !in"
    atomic = f"%old = amdgpu.raw_buffer_atomic_{kind} %x -> %out[%at] : !v -> !out, i32"
    body = f"""
        %c0 = arith.constant 0 : index
        %always = arith.constant true
        %even = arith.constant 6 : i32
        %i = arith.index_cast %t : index to i32
        %at = arith.andi %i, %even : i32
        %x = {load}
        {wrapper.format(atomic)}"""
    types = f"!v = {value}\n!in = memref<128x2x{element}>\n!out = memref<6x{element}>\n"
    inputs = np.random.default_rng(0).integers(-9, 9, (128, 2)).astype(dtype)
    if kind == "fmax":
        inputs[::5] = np.nan
    text = types + kernel("%in: !in, %out: !out", body)
    flag = "amdgpu-emulate-atomics=chipset=gfx900"
    if "scf" not in wrapper:
        flag += " | convert-amdgpu-to-rocdl=chipset=gfx942"
    assert "cmpswap" in run_both(text, flag, "gfx942", 128, inputs, np.zeros(6, dtype))


def masked_loads(element, size):
    """Thread t loads four lanes from element t on, as far as the memref reaches."""
    body = f"""
        %c0 = arith.constant 0 : index
        %size = arith.constant {size} : index
        %whole = amdgpu.fat_raw_buffer_cast %in : memref<{size}x{element}> to !fat
        %left = arith.subi %size, %t : index
        %mask = vector.create_mask %left : vector<4xi1>
        %other = vector.load %out[%t, %c0] : !out, !v
        %v = vector.maskedload %whole[%t], %mask, %other : !fat, vector<4xi1>, !v into !v
        vector.store %v, %out[%t, %c0] : !out, !v"""
    types = f"""!v = vector<4x{element}>
        !fat = memref<{size}x{element}, {FAT}>
        !out = memref<16x4x{element}>\n"""
    return types + kernel(f"%in: memref<{size}x{element}>, %out: !out", body)


@pytest.mark.parametrize("dtype", ["i1", "f2", "f4"])
@pytest.mark.parametrize("size", [8, 9, 11])
def test_loads_without_masks_are_right_up_to_the_end(dtype, size):
    text = masked_loads(ELEMENTS[np.dtype(dtype)], size)
    arrays = np.arange(1, size + 1, dtype=dtype), np.full((16, 4), -1, dtype)
    assert "arith.select" in run_both(text, "amdgpu-maskedload-to-load", "gfx942", 16, *arrays)


def test_a_fat_buffer_keeps_its_metadata():
    strided = "memref<?xindex, strided<[2], offset: ?>"
    body = f"""
        %view = memref.subview %m[%t] [%t] [2] : memref<64xindex> to {strided}>
        %fat = amdgpu.fat_raw_buffer_cast %view resetOffset
          : {strided}> to memref<?xindex, strided<[2]>, {FAT}>
        %base, %offset, %size, %stride = memref.extract_strided_metadata %fat
          : memref<?xindex, strided<[2]>, {FAT}> -> memref<index, {FAT}>, index, index, index
        %all = vector.from_elements %offset, %size, %stride : vector<3xindex>
        memref.store %all, %out[%t] : memref<8xvector<3xindex>>"""
    text = kernel("%m: memref<64xindex>, %out: memref<8xvector<3xindex>>", body)
    arrays = np.zeros(64, "i8"), np.zeros((8, 4), "i8")
    after = run_both(text, "amdgpu-resolve-strided-metadata", "gfx942", 8, *arrays)
    assert "extract_strided_metadata %subview" in after


@pytest.mark.parametrize("seed", range(40))
def test_a_tile_reads_back_what_was_written(seed):
    """Each thread writes its row by elements, and reads it back by vectors."""
    chance = np.random.default_rng(seed)
    dtype = chance.choice(["i1", "f2", "f4", "f8"])
    columns, lanes = chance.choice([16, 24, 32, 64]), chance.choice([1, 2, 4, 8])
    start = chance.choice([0, 0, 1, lanes])
    element = ELEMENTS[np.dtype(dtype)]
    body = f"""
        %c0 = arith.constant 0 : index
        %c1 = arith.constant 1 : index
        %start = arith.constant {start} : index
        %step = arith.constant {lanes} : index
        %end = arith.constant {columns} : index
        %last = arith.constant {columns - lanes + 1} : index
        %tile = memref.alloc() : !tile
        scf.for %j = %c0 to %end step %c1 {{
          %x = memref.load %in[%t, %j] : !rows
          memref.store %x, %tile[%t, %j] : !tile
        }}
        scf.for %j = %start to %last step %step {{
          %v = vector.load %tile[%t, %j] : !tile, !v
          vector.store %v, %out[%t, %j] : !rows, !v
        }}"""
    shape = f"16x{columns}x{element}"
    types = f"!v = vector<{lanes}x{element}>\n!rows = memref<{shape}>\n!tile = memref<{shape}, 3>\n"
    rows = chance.integers(0, 100, (16, columns)).astype(dtype)
    text = types + kernel("%in: !rows, %out: !rows", body)
    after = run_both(text, "nvgpu-optimize-shared-memory", "sm_80", 16, rows, np.zeros_like(rows))
    fits = lanes * rows.itemsize <= 16 and start % lanes == 0
    assert ("xori" in after) == (fits and columns != 24 and columns * rows.itemsize > 16)


def test_halves_divide_exactly_by_a_reciprocal():
    body = """
        %a = memref.load %as[%t] : memref<1024xf16>
        %b = memref.load %bs[%t] : memref<1024xf16>
        %q = llvm.fdiv %a, %b : f16
        memref.store %q, %as[%t] : memref<1024xf16>"""
    pairs = np.random.default_rng(0).integers(0, 1 << 16, (2, 1024)).astype("u2").view("f2")
    edges = np.array([0, -0.0, 1, 6e-8, 65504, np.inf, -np.inf, np.nan], "f2")
    pairs[:, :64] = np.repeat(edges, 8), np.tile(edges, 8)
    text = kernel("%as: memref<1024xf16>, %bs: memref<1024xf16>", body)
    assert "rcp" in run_both(text, "llvm-optimize-for-nvvm-target", "sm_80", 1024, *pairs)
