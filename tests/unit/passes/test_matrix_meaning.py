"""A warp computes the same products after --convert-vector-to-gpu as NumPy does."""

from itertools import product

import numpy as np
import pytest

import barrierc

SIZE = 32
GLOBAL = f"memref<{SIZE}x{SIZE}xf16>"
SHARED = f"memref<{SIZE}x{SIZE}xf16, #gpu.address_space<workgroup>>"
SUBGROUP, WARP = "convert-vector-to-gpu", "convert-vector-to-gpu=use-nvgpu"


def vector(shape):
    return f"vector<{shape[0]}x{shape[1]}xf16>"


def read(name, shape, transposed=False, shared=False, column="%c0"):
    order = "j, i" if transposed else "i, j"
    memory = f"%{name}s" if shared else f"%{name}g"
    return f"""%{name} = vector.transfer_read {memory}[%c0, {column}], %pad
        {{in_bounds = [true, true], permutation_map = affine_map<(i, j) -> ({order})>}}
        : {SHARED if shared else GLOBAL}, {vector(shape)}
    """


def contract(operands, shapes, layout=("mk", "nk", "mn"), kind="add"):
    maps = ", ".join(f"affine_map<(m, n, k) -> ({', '.join(each)})>" for each in layout)
    a, b, c = map(vector, shapes)
    return f"""%d = vector.contract {{indexing_maps = [{maps}], kind = #vector.kind<{kind}>,
        iterator_types = ["parallel", "parallel", "reduction"]}} {operands} : {a}, {b} into {c}
    """


def write(name, shape, memory="%cg"):
    return f"""vector.transfer_write {name}, {memory}[%c0, %c0] {{in_bounds = [true, true]}}
        : {vector(shape)}, {GLOBAL}
    """


def converted(body, flag):
    """A kernel with the matrices `%ag`, `%bg` and `%cg`, and shared copies `%as` and `%bs`."""
    module = barrierc.parse(f"""gpu.module @m {{
      gpu.func @k(%ag: {GLOBAL}, %bg: {GLOBAL}, %cg: {GLOBAL})
          workgroup(%as: {SHARED}, %bs: {SHARED}) kernel {{
        %c0 = arith.constant 0 : index
        %c16 = arith.constant 16 : index
        %c32 = arith.constant 32 : index
        %pad = arith.constant 0.0 : f16
        %t = gpu.thread_id x
        %arow = vector.load %ag[%t, %c0] : {GLOBAL}, vector<{SIZE}xf16>
        %brow = vector.load %bg[%t, %c0] : {GLOBAL}, vector<{SIZE}xf16>
        vector.store %arow, %as[%t, %c0] : {SHARED}, vector<{SIZE}xf16>
        vector.store %brow, %bs[%t, %c0] : {SHARED}, vector<{SIZE}xf16>
        gpu.barrier
        {body}
        gpu.return
      }} }}""")
    barrierc.run_passes(module, flag, "canonicalize")
    return module


def outcome(body, flag):
    """The three matrices as they were, and the last as the converted kernel leaves it."""
    module = converted(body, flag)
    assert "vector.contract" not in barrierc.to_text(module)
    a, b, c = np.random.default_rng(0).integers(-3, 4, (3, SIZE, SIZE)).astype(np.float16)
    after = c.copy()
    barrierc.run(module, a.copy(), b.copy(), after, block=[32], target="sm_80")
    return a, b, c, after


LAYOUTS = list(product(["mk", "km"], ["nk", "kn"], ["mn", "nm"]))


@pytest.mark.parametrize("layout", LAYOUTS, ids="-".join)
@pytest.mark.parametrize("flag, shared", [(SUBGROUP, False), (WARP, False), (WARP, True)])
def test_layouts(flag, shared, layout):
    sizes = {"k": 16, layout[2][0]: 16, layout[2][1]: 8 if flag == WARP else 16}
    shapes = [[sizes[loop] for loop in each] for each in layout]
    body = read("a", shapes[0], shared=shared) + read("b", shapes[1], shared=shared)
    body += read("c", shapes[2]) + contract("%a, %b, %c", shapes, layout) + write("%d", shapes[2])
    *matrices, after = outcome(body, flag)
    a, b, c = [each[:rows, :columns] for each, (rows, columns) in zip(matrices, shapes)]
    c += np.einsum("{},{}->{}".format(*layout), a, b)
    assert after.tolist() == matrices[2].tolist()


@pytest.mark.parametrize(
    "transposed, shared, top, height",
    [(*each, *rows) for each in product([False, True], repeat=2) for rows in [(8, 16), (24, 32)]],
)
def test_slices(transposed, shared, top, height):
    shapes = (16, 16), (8, 16), (16, 8)
    body = f"""{read("a", shapes[0])} {read("b", (height, 16), transposed, shared)}
        %part = vector.extract_strided_slice %b {{offsets = [{top}, 0], sizes = [8, 16],
          strides = [1, 1]}} : {vector((height, 16))} to {vector(shapes[1])}
        %zero = arith.constant dense<0.0> : {vector(shapes[2])}
        {contract("%a, %part, %zero", shapes)} {write("%d", shapes[2])}"""
    a, b, _, after = outcome(body, WARP)
    part = (b.T if transposed else b)[top : top + 8, :16]
    assert after[:16, :8].tolist() == (a[:16, :16] @ part.T).tolist()


@pytest.mark.parametrize("flag, columns", [(SUBGROUP, 16), (WARP, 8)])
def test_a_loop_and_arithmetic(flag, columns):
    shapes = (16, 16), (columns, 16), (16, columns)
    sums = vector(shapes[2])
    body = f"""%two = arith.constant dense<2.0> : {sums}
        %sum = scf.for %k = %c0 to %c32 step %c16 iter_args(%so_far = %two) -> {sums} {{
          {read("a", shapes[0], column="%k")} {read("b", shapes[1], column="%k")}
          {contract("%a, %b, %so_far", shapes)}
          scf.yield %d : {sums}
        }}
        %twice = arith.mulf %sum, %two : {sums}
        {write("%twice", shapes[2])}"""
    a, b, _, after = outcome(body, flag)
    assert after[:16, :columns].tolist() == (2 * (a[:16] @ b[:columns].T + 2)).tolist()


SQUARES = [(16, 16)] * 3
READS = read("a", (16, 16)) + read("b", (16, 16)) + read("c", (16, 16))


def test_a_transposed_read_stays_ahead_of_a_write():
    body = f"""{READS} gpu.barrier {write("%c", (16, 16), "%bg")}
        {contract("%a, %b, %c", SQUARES)} {write("%d", (16, 16))}"""
    a, b, c, after = [each[:16, :16] for each in outcome(body, SUBGROUP)]
    assert after.tolist() == (a @ b.T + c).tolist()


@pytest.mark.parametrize("flag", [SUBGROUP, WARP])
@pytest.mark.parametrize("operands, kind", [("%a, %b, %c", "maxnumf"), ("%a, %b, %a", "add")])
def test_what_no_matrix_op_does_is_left(flag, operands, kind):
    body = READS + contract(operands, SQUARES, kind=kind) + write("%d", (16, 16))
    text = barrierc.to_text(converted(body, flag))
    assert f"#vector.kind<{kind}>" in text and "mma" not in text
