"""Each reference places elements by the formulas of the PTX ISA, one at a time."""

import ml_dtypes
import numpy as np
import pytest
from ptx_kernels import problems, run

import barrierc

DTYPES = {
    "f16": np.float16,
    "bf16": ml_dtypes.bfloat16,
    "tf32": np.float32,
    "e4m3": ml_dtypes.float8_e4m3fn,
    "s8": np.int8,
    "f32": np.float32,
    "s32": np.int32,
}
REGISTERS = ".reg .b32 r<16>, d<4>; .reg .b64 da, db;"


def numbers(seed, *shape):
    return np.random.default_rng(seed).integers(-4, 5, shape)


def names(prefix, count, first=0):
    return "{" + ", ".join(f"{prefix}{first + at}" for at in range(count)) + "}"


def fragments(matrix, run_length):
    """A row for each lane of each warp, which has 16 rows of the matrix or all of fewer."""
    height = min(len(matrix), 16)
    return np.array(
        [
            [
                matrix[top + down + lane // 4, left + lane % 4 * run_length + at]
                for left in range(0, matrix.shape[1], 4 * run_length)
                for down in range(0, height, 8)
                for at in range(run_length)
            ]
            for top in range(0, len(matrix), height)
            for lane in range(32)
        ]
    )


def words(array, element):
    return np.ascontiguousarray(array.astype(DTYPES[element])).view(np.uint32)


def in_registers(matrix, element):
    return words(fragments(matrix, 4 // np.dtype(DTYPES[element]).itemsize), element)


def execute(body, registers=(), shared=(), threads=32):
    """`body` finds the columns of `registers` in r0 and on. Gives what it leaves in d0 to d3."""
    table = np.zeros((16, threads), np.uint32)
    if len(registers):
        given = np.concatenate(registers, 1).T
        table[: len(given)] = given
    memory = np.zeros(2040, np.uint32)
    for offset, data in shared:
        memory[offset // 4 :][: data.size] = data.ravel()
    result = np.zeros((4, threads), np.uint32)
    loads = "".join(f"ld.global.b32 r{at}, [own_a + {4 * threads * at}];" for at in range(16))
    fill = f"""
        mov.b32 x, own; mov.b64 at, own_a; copy: ld.global.b32 y, [at + {table.nbytes}];
        st.shared.b32 [x], y; add.u32 x, x, {4 * threads}; add.u64 at, at, {4 * threads};
        sub.u32 y, x, s; setp.lt.u32 p, y, {memory.nbytes}; @p bra copy;
        fence.proxy.async; bar.sync 0;"""
    stores = "".join(f"st.global.b32 [own_b + {4 * threads * at}], d{at};" for at in range(4))
    run(REGISTERS + loads + fill + body + stores, np.append(table, memory), result, threads)
    return np.ascontiguousarray(result.T)


@pytest.mark.parametrize(
    ("element", "k"), [("f16", 8), ("f16", 16), ("bf16", 16), ("tf32", 8), ("e4m3", 32), ("s8", 32)]
)
def test_mma(element, k):
    sums = "s32" if element == "s8" else "f32"
    a, b, c = numbers(0, 16, k), numbers(1, k, 8), numbers(2, 16, 8)
    given = [words(fragments(c, 2), sums), in_registers(a, element), in_registers(b.T, element)]
    count = given[1].shape[1]
    body = f"""mma.sync.aligned.m16n8k{k}.row.col.{sums}.{element}.{element}.{sums} {names("d", 4)},
        {names("r", count, 4)}, {names("r", count // 2, 4 + count)}, {names("r", 4)};"""
    assert (execute(body, given).view(DTYPES[sums]) == fragments(a @ b + c, 2)).all()


def test_sparse_mma_places_what_the_selected_lanes_say():
    kept, b = numbers(0, 16, 8), numbers(1, 16, 8)
    a, metadata = np.zeros((16, 16), int), np.full((32, 1), 0x4444_4444, np.uint32)
    metadata[2::4] = 0
    for row, group in np.ndindex(16, 4):
        low, high = [(0, 1), (0, 3), (1, 2), (2, 3), (1, 3)][(row + 3 * group) % 5]
        a[row, [4 * group + low, 4 * group + high]] = kept[row, 2 * group :][:2]
        metadata[row % 8 * 4 + 2] |= (low | high << 2) << 4 * group + row // 8 * 16
    body = f"""mma.sp.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {names("d", 4)}, {{r0, r1}},
        {{r2, r3}}, {names("r", 4, 8)}, r4, 2;"""
    got = execute(body, [in_registers(kept, "f16"), in_registers(b.T, "f16"), metadata])
    assert (got.view(np.float32) == fragments(a @ b, 2)).all()


def test_block_scales_come_from_the_selected_lanes_and_bytes():
    a, b, powers = numbers(0, 16, 32), numbers(1, 32, 8), numbers(2, 32, 4)
    a_scales = 2.0 ** np.append(powers[2::4, 1], powers[3::4, 1])
    given = [in_registers(a, "e4m3"), in_registers(b.T, "e4m3"), words(powers + 127, "s8")]
    body = f"""mma.sync.aligned.m16n8k32.row.col.kind::mxf8f6f4.block_scale.f32.e4m3.e4m3.f32.ue8m0
        {names("d", 4)}, {names("r", 4)}, {{r4, r5}}, {names("r", 4, 8)},
        r6, {{1, 1}}, r6, {{3, 1}};"""
    expected = a @ b * a_scales[:, None] * 2.0 ** powers[1::4, 3]
    assert (execute(body, given).view(np.float32) == fragments(expected, 2)).all()


@pytest.mark.parametrize("is_transposed", [False, True])
def test_tiles_are_loaded_and_stored(is_transposed):
    tiles, form = numbers(0, 4, 8, 8), f"sync.aligned.m8n8.x4{'.trans' * is_transposed}.shared.b16"
    held = [in_registers(tile.T if is_transposed else tile, "f16") for tile in tiles]
    load = f"mad.lo.u32 x, t, 16, s; ldmatrix.{form} {names('d', 4)}, [x];"
    assert (execute(load, shared=[(0, words(tiles, "f16"))]) == np.hstack(held)).all()
    store = f"""mad.lo.u32 x, t, 16, s; stmatrix.{form} [x], {names("r", 4)}; bar.sync 0;
        ld.shared.v4.b32 {names("d", 4)}, [x];"""
    assert (execute(store, held).ravel() == words(tiles, "f16").ravel()).all()


def test_movmatrix():
    tile = numbers(0, 8, 8)
    got = execute("movmatrix.sync.aligned.m8n8.trans.b16 d0, r0;", [in_registers(tile, "f16")])
    assert (got[:, :1] == in_registers(tile.T, "f16")).all()


def test_wmma_reads_and_writes_either_order():
    a, b, shape = numbers(0, 16, 16), numbers(1, 16, 16), "m16n16k16"
    body = f""".reg .b32 zero; mov.b32 zero, 0;
        wmma.load.a.sync.aligned.row.{shape}.shared.f16 {names("r", 8)}, [s];
        wmma.load.b.sync.aligned.col.{shape}.shared.f16 {names("r", 8, 8)}, [s + 512];
        wmma.mma.sync.aligned.row.col.{shape}.f16.f16 {names("d", 4)}, {names("r", 8)},
            {names("r", 8, 8)}, {{zero, zero, zero, zero}};
        wmma.store.d.sync.aligned.col.{shape}.shared.f16 [s + 1024], {names("d", 4)}; bar.sync 0;
        mad.lo.u32 x, t, 16, s; ld.shared.v4.b32 {names("d", 4)}, [x + 1024];"""
    got = execute(body, shared=[(0, words(a, "f16")), (512, words(b.T, "f16"))])
    assert (got.view(np.float16).reshape(16, 16) == (a @ b).T).all()


def laid_out(matrix, span):
    """Rows of f16 that each take `span` bytes, with the swizzle of that span."""
    memory = np.zeros(len(matrix) * span // 2)
    for row, column in np.ndindex(matrix.shape):
        at = row * span + 2 * column
        memory[(at ^ (at >> 7) % (span // 16) << 4) // 2] = matrix[row, column]
    return words(memory, "f16")


def descriptor(name, offset, span):
    fields = {128: 1, 64: 2, 32: 3}[span] << 62 | 8 * span >> 4 << 32
    return f"""add.u32 x, s, {offset}; shr.u32 x, x, 4; cvt.u64.u32 {name}, x;
        or.b64 {name}, {name}, {fields:#x};"""


FENCE = "wgmma.fence.sync.aligned;"
COMMIT = "wgmma.commit_group.sync.aligned;"
WAIT = "wgmma.wait_group.sync.aligned 0;"


def wgmma(sums="d", a="da", tail="1, 1, 0, 0", first=0):
    name = "wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16"
    return f"{name} {names(sums, 4, first)}, {a}, db, 0, {tail};"


@pytest.mark.parametrize("span", [32, 64, 128])
@pytest.mark.parametrize("form", ["plain", "transposed", "registers"])
def test_wgmma(span, form):
    a, b = numbers(0, 64, 16), numbers(1, 16, 8)
    is_transposed = form == "transposed"
    a_span = 128 if is_transposed else 64
    shared = [
        (0, laid_out(a.T if is_transposed else a, a_span)),
        (4096, laid_out(b if is_transposed else b.T, span)),
    ]
    product = {
        "plain": wgmma(tail="-1, 1, 0, 0"),
        "transposed": wgmma(tail="1, -1, 1, 1"),
        "registers": wgmma(a=names("r", 4), tail="-1, 1, 0"),
    }[form]
    body = descriptor("da", 0, a_span) + descriptor("db", 4096, span) + FENCE + product
    got = execute(body + COMMIT + WAIT, [in_registers(a, "f16")], shared, 128)
    assert (got.view(np.float32) == fragments(-a @ b, 2)).all()


FILL = f"""{REGISTERS} mad.lo.u32 x, t, 16, s; st.shared.v4.b32 [x], {{t, t, t, t}};
    st.shared.v4.b32 [x + 2048], {{t, t, t, t}}; fence.proxy.async;"""
OPERANDS = FILL + "bar.sync 0;" + descriptor("da", 0, 32) + descriptor("db", 0, 32)
USE = "st.global.b32 [own_b], d0;"
# Two accumulators trade places, so the one that is used belongs to the product before the last.
PING_PONG = f"""{wgmma()} {COMMIT} mov.b32 z, 0; again: {wgmma("r")} {COMMIT}
    wgmma.wait_group.sync.aligned %d; {USE} mov.b32 d0, r0;
    add.u32 z, z, 1; setp.lt.u32 p, z, 3; @p bra again; {WAIT}"""
ADD = "add.f32 d0, d0, d1;"
NARROW = wgmma(tail="1, 1").replace("k16.f32.f16.f16", "k32.f32.e4m3.e4m3")
NEW_A = f"""mov.b32 z, 0; again: {wgmma(a="{z, z, z, z}", tail="1, 1, 0")} {COMMIT} %s
    add.u32 z, z, 1; setp.lt.u32 p, z, 2; @p bra again; {WAIT}"""


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (FENCE + wgmma() + wgmma() + COMMIT + WAIT + USE, ""),
        (FENCE + wgmma() + COMMIT + USE + WAIT, "uses an accumulator that a wgmma may still be"),
        (FENCE + wgmma() + WAIT + USE, "it is in no committed group"),
        (FENCE + NARROW + ADD + COMMIT + WAIT + USE, ""),
        (FENCE + NARROW + COMMIT + ADD + WAIT + USE, "uses an accumulator"),
        (FENCE + wgmma() + ADD + COMMIT + WAIT + USE, "uses an accumulator"),
        (FENCE + PING_PONG % 1, ""),
        (FENCE + PING_PONG % 2, "the wait leaves 2 in flight"),
        (FENCE + NEW_A % WAIT, ""),
        (FENCE + NEW_A % "", "overwrites registers that a wgmma may still read as A"),
        (wgmma() + COMMIT + WAIT, "before any wgmma fence"),
        (FENCE + wgmma() + "setp.lt.u32 p, t, 96; @p " + COMMIT, "divergence"),
        (FENCE + wgmma() + COMMIT + WAIT + "bar.sync 0; @first st.shared.b32 [s], 0;", ""),
        (FENCE + wgmma() + COMMIT + WAIT + "@first st.shared.b32 [s], 0;", "tells only warp"),
    ],
)
def test_wgmma_hazards(body, expected):
    found = problems(OPERANDS + body, threads=128)
    assert expected in found if expected else not found


def test_wgmma_is_no_barrier():
    body = OPERANDS.replace("bar.sync 0;", "") + FENCE + wgmma() + COMMIT + WAIT
    assert "race: warp 1's wgmma reads" in problems(body, threads=128)


def tensor_memory_kernel(body, group=1):
    """`base` has 32 columns, and `mine` is their address in the warp's own lanes."""
    return f""".reg .b32 base, mine; .reg .pred lead; setp.lt.u32 lead, t, 32;
        @lead tcgen05.alloc.cta_group::{group}.sync.aligned.shared::cta.b32 [s + 8176], 32;
        @first mbarrier.init.shared.b64 [bar], 1; barrier.cluster.arrive; barrier.cluster.wait;
        ld.shared.b32 base, [s + 8176]; and.b32 x, t, 96; mad.lo.u32 mine, x, 65536, base; {body}
        barrier.cluster.arrive; barrier.cluster.wait;
        @lead tcgen05.dealloc.cta_group::{group}.sync.aligned.b32 base, 32;"""


def tcgen05_mma(rows, a="da", keeps=0, columns=8, group=1):
    word = 1 << 4 | columns // 8 << 17 | rows // 16 << 24
    return f"@first tcgen05.mma.cta_group::{group}.kind::f16 [base], {a}, db, {word}, {keeps};"


ARRIVE = "@first tcgen05.commit.cta_group::1.mbarrier::arrive::one.shared::cluster.b64 [bar];"
SPIN = "spin: mbarrier.try_wait.parity.shared.b64 p, [bar], 0; @!p bra spin;"
LOAD = f"tcgen05.ld.sync.aligned.32x32b.x4.b32 {names('d', 4)}, [mine];"
LOADED = "tcgen05.wait::ld.sync.aligned;"
STORE = "tcgen05.st.sync.aligned.32x32b.x8.b32 [mine], {t, t, t, t, t, t, t, t};"
STORED = "tcgen05.wait::st.sync.aligned;"


@pytest.mark.parametrize(
    ("shape", "place"),
    [
        ("32x32b.x4", lambda lane, at: (lane, at)),
        ("16x64b.x4", lambda lane, at: (lane // 4 + lane % 2 * 8, lane // 2 % 2 + 2 * at)),
        ("16x128b.x2", lambda lane, at: (lane // 4 + at % 2 * 8, lane % 4 + at // 2 * 4)),
        ("16x256b.x1", lambda lane, at: (lane // 4 + at // 2 * 8, lane % 4 * 2 + at % 2)),
        ("16x32bx2.x4", lambda lane, at: (lane % 16, at + lane // 16 * 4)),
    ],
)
def test_shapes_of_tensor_memory_loads(shape, place):
    cells = np.arange(128 * 8, dtype=np.uint32).reshape(128, 8)
    body = f"""tcgen05.st.sync.aligned.32x32b.x8.b32 [mine], {names("r", 8)}; {STORED}
        tcgen05.ld.sync.aligned.{shape}.b32 {names("d", 4)}, [mine]{", 4" * ("bx2" in shape)};"""
    got = execute(tensor_memory_kernel(body + LOADED), [cells], threads=128)
    for thread, at in np.ndindex(got.shape):
        row, column = place(thread % 32, at)
        assert got[thread, at] == cells[thread // 32 * 32 + row, column]


@pytest.mark.parametrize(("rows", "is_copied"), [(64, False), (128, False), (128, True)])
def test_tcgen05_mma(rows, is_copied):
    a, b = numbers(0, rows, 16), numbers(1, 16, 8)
    source = "[base + 16]" if is_copied else "da"
    body = descriptor("da", 0, 32) + descriptor("db", 4096, 64) + STORE + STORED + "bar.sync 0;"
    body += "@first tcgen05.cp.cta_group::1.128x256b [base + 16], da;" * is_copied
    body += tcgen05_mma(rows, source) + tcgen05_mma(rows, source, 1) + ARRIVE + SPIN + LOAD + LOADED
    shared = [(0, laid_out(a, 32)), (4096, laid_out(b.T, 64))]
    got = execute(tensor_memory_kernel(body), shared=shared, threads=128).view(np.float32)
    assert (got.reshape(4, 32, 4)[:, : rows // 4].reshape(rows, 4) == 2 * (a @ b)[:, :4]).all()


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (tcgen05_mma(128) + ARRIVE + SPIN + LOAD + USE + "st.shared.b32 [own], 0;", ""),
        (tcgen05_mma(128) + ARRIVE + "bar.sync 0;" + LOAD + SPIN, "tcgen05.ld reads tensor memory"),
        (tcgen05_mma(128) + ARRIVE + "st.shared.b32 [own], 0;" + SPIN, "tcgen05.mma reads"),
        (tcgen05_mma(128, keeps=1) + ARRIVE + SPIN + LOAD + USE, "uninitialized"),
        (tcgen05_mma(128), "race"),
        (tcgen05_mma(128, columns=64), "out-of-bounds"),
        (STORE + LOAD + STORE + STORED + USE, ""),
        (STORE + "bar.sync 0;" + tcgen05_mma(128) + ARRIVE + SPIN, "tcgen05.st writes"),
        (LOAD + "bar.sync 0;" + tcgen05_mma(128) + ARRIVE + SPIN, "tcgen05.ld reads"),
        (LOAD + LOADED + "bar.sync 0;" + tcgen05_mma(128) + ARRIVE + SPIN, ""),
        ("exit;", "ends without freeing this tensor memory"),
        ("@lead tcgen05.alloc.cta_group::1.sync.aligned.shared::cta.b32 [s], 512;", "deadlock"),
    ],
)
def test_tcgen05_hazards(body, expected):
    found = problems(OPERANDS + tensor_memory_kernel(body), threads=128)
    assert expected in found if expected else not found


@pytest.mark.parametrize("rows", [128, 256])
def test_a_pair_of_blocks_shares_a_and_b(rows):
    """Each block holds ones times its rank plus one, as both its half of A and its half of B."""
    body = f"""{REGISTERS} mad.lo.u32 y, rank, 0x04000400, 0x3C003C00; mad.lo.u32 x, t, 32, s;
        st.shared.v4.b32 [x], {{y, y, y, y}}; st.shared.v4.b32 [x + 16], {{y, y, y, y}};
        fence.proxy.async; {descriptor("da", 0, 32)} {descriptor("db", 0, 32)}"""
    to_both = "mbarrier::arrive::one.shared::cluster.multicast::cluster"
    body += tensor_memory_kernel(
        f"""or.b32 x, t, rank; setp.eq.u32 first, x, 0; {tcgen05_mma(rows, columns=32, group=2)}
        @first tcgen05.commit.cta_group::2.{to_both}.b64 [bar], 3;
        {SPIN} tcgen05.ld.sync.aligned.32x32b.x1.b32 {{d0}}, [mine + {rows // 8 - 1}]; {USE}""",
        group=2,
    )
    got = np.zeros((2, 2, 64), np.float32)
    run(body, np.zeros(1), got, threads=128, blocks=2)
    of_b = np.array([1, 2] if rows == 128 else [2, 2])
    assert (got == 16 * np.outer([1, 2], of_b)[:, :, None]).all()


@pytest.mark.parametrize("is_early", [False, True])
@pytest.mark.parametrize(
    "leaves", ["llvm.store %d, %p : !sums, !llvm.ptr", "llvm.call @f(%d) : (!sums) -> ()"]
)
def test_an_accumulator_that_is_not_followed_is_an_assumption(leaves, is_early):
    wait = "nvvm.wgmma.wait.group.sync.aligned 0"
    module = barrierc.parse(f"""!sums = !llvm.struct<(f32, f32, f32, f32)>
    llvm.mlir.global internal @s() {{addr_space = 3 : i32}} : !llvm.array<8192 x i8>
    llvm.func @f(%d: !sums) {{ llvm.return }}
    llvm.func @k() attributes {{nvvm.kernel}} {{
      %s = llvm.mlir.addressof @s : !llvm.ptr<3>
      %four = llvm.mlir.constant(4) : i64
      %at = llvm.ptrtoint %s : !llvm.ptr<3> to i64
      %tile = llvm.lshr %at, %four : i64
      %p = llvm.alloca %four x f32 : (i64) -> !llvm.ptr
      %c = llvm.mlir.zero : !sums
      nvvm.wgmma.fence.aligned
      %d = nvvm.wgmma.mma_async %tile, %tile, %c, #nvvm.shape<m = 64, n = 8, k = 16>,
          D [<f32>, <zero>], A [<f16>, <one>, <row>], B [<f16>, <one>, <col>] : !sums -> !sums
      nvvm.wgmma.commit.group.sync.aligned
      {f"{leaves} {wait}" if is_early else f"{wait} {leaves}"}
      llvm.return
    }}""")
    (report,) = barrierc.check_kernels(module, target="sm_90a", block=[128])
    assert not report.gaps
    assert any("through a call" in each for each in report.assumptions) == is_early
