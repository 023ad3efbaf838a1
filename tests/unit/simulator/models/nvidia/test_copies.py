"""cp.async and bulk copies, and the mbarriers and groups that wait for them."""

import numpy as np
import pytest
from ptx_kernels import kernel, problems, run

import barrierc

BULK_IN = "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [s], [a], 128, [bar];"
BULK_OUT = "cp.async.bulk.global.shared::cta.bulk_group [b], [s], 128;"
LOAD = f"@first mbarrier.arrive.expect_tx.shared.b64 _, [bar], 128; @first {BULK_IN}"
FILL = "ld.b32 x, [own_a]; st.shared.b32 [own], x; fence.proxy.async; bar.sync 0;"
COMMIT = "cp.async.bulk.commit_group;"
WAIT = "W: mbarrier.try_wait.parity.shared.b64 p, [bar], 0; @!p bra W;"


def start(count):
    return f"@first mbarrier.init.shared.b64 [bar], {count}; bar.sync 0;"


def test_bytes_beyond_the_source_size_are_zero():
    body = """rem.u32 y, t, 5; cp.async.ca.shared.global [own], [own_a], 4, y; cp.async.wait_all;
    ld.shared.b32 x, [own]; st.b32 [own_b], x;"""
    results = np.zeros(32, np.uint32)
    run(body, np.full(32, -1, np.int32), results)
    assert results.tolist() == [(1 << t % 5 * 8) - 1 for t in range(32)]


@pytest.mark.parametrize(
    ("copy", "expected"),
    [
        (BULK_OUT, lambda a: a),
        (
            "cp.async.bulk.global.shared::cta.bulk_group.cp_mask [b], [s], 128, 0x00f0;",
            lambda a: np.where(np.arange(32) % 4 == 1, a, 9),
        ),
        (
            "cp.reduce.async.bulk.global.shared::cta.bulk_group.max.s32 [b], [s], 128;",
            lambda a: np.maximum(a, 9),
        ),
    ],
)
def test_bulk_stores(copy, expected):
    values, results = np.arange(-16, 16, dtype=np.int32), np.full(32, 9, np.int32)
    run(f"{FILL} @first {copy} {COMMIT} cp.async.bulk.wait_group 0;", values, results)
    assert results.tolist() == expected(values).tolist()


def test_too_low_a_count_of_bytes_is_met_but_not_clean():
    body = f"""{start(1)} @first mbarrier.arrive.expect_tx.shared.b64 _, [bar], 64; @first {BULK_IN}
    {WAIT} ld.shared.b32 x, [own]; st.b32 [own_b], x;"""
    values, results = np.arange(32, dtype=np.int32), np.zeros(32, np.int32)
    barrierc.run(kernel(body), values, results, block=[32], target="sm_90", check=False)
    assert results.tolist() == values.tolist()
    assert "128 of 64 bytes" in problems(body)


def test_a_last_store_left_in_flight_is_only_a_warning():
    body = f"{FILL} @first {BULK_OUT} {COMMIT} cp.async.bulk.wait_group.read 1;"
    (report,) = barrierc.check_kernels(kernel(body), block=[32], grid=[1], target="sm_90")
    assert report.verdict == "clean"
    assert [each.kind for each in report.warnings] == ["unfinished-copy"]


def test_bulk_fill():
    results = np.zeros(32, np.int32)
    fill = "@first st.bulk.weak.shared::cta [s], 64, 0; bar.sync 0;"
    run(f"{FILL} {fill} ld.shared.b32 x, [own]; st.b32 [own_b], x;", results + 5, results)
    assert results.tolist() == [0] * 16 + [5] * 16


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (
            "@first cp.async.ca.shared.global [s], [a + 4], 8;",
            "source of this copy must be aligned",
        ),
        ("@first cp.async.ca.shared.global [s], [a], 4, 5;", "takes 5 bytes from its source"),
        (start(1) + LOAD, "unfinished-copy: the workgroup ends while"),
        (f"{FILL} @first {BULK_OUT} {COMMIT}", "unfinished-copy: thread 0 ends while"),
        (
            f"{FILL} @first {BULK_OUT} {COMMIT} cp.async.bulk.wait_group.read 0; st.b32 [b], 0;",
            "its source is free, but it may still be writing",
        ),
        (
            f"st.b32 [own_a], t; fence.proxy.async.shared::cta; {start(1)} @first {BULK_IN}",
            "no proxy fence makes that write visible",
        ),
        (
            f"""{start(1)} @first mbarrier.expect_tx.shared.b64 [bar], 128; @first {BULK_IN}
            setp.eq.u32 p, t, 1; @p mbarrier.arrive.shared.b64 _, [bar];""",
            "can end before it expects these bytes",
        ),
        (
            f"""{start(2)} @first mbarrier.arrive.noComplete.shared.b64 at, [bar], 1;
            setp.eq.u32 p, t, 1; @p mbarrier.arrive.shared.b64 _, [bar];""",
            "can end with this arrival",
        ),
        (f"{start(1)} @first mbarrier.init.shared.b64 [bar], 2;", "which thread 0 has initialized"),
        ("barrier.cluster.arrive; barrier.cluster.arrive;", "twice without waiting"),
    ],
)
def test_fault(body, expected):
    assert expected in problems(body)


@pytest.mark.parametrize(
    "body",
    [
        f"st.b32 [own_a], t; fence.proxy.async.global; {start(1)} {LOAD} {WAIT}",
        start(1) + WAIT.replace(", 0;", ", -1;"),
        f"""mbarrier.init.shared.b64 [bar], 32; bar.sync 0;
        mbarrier.arrive.shared.b64 _, [bar]; {WAIT}""",
        f"""{start(32)} setp.lt.u32 q, t, 8; @q mbarrier.arrive_drop.shared.b64 _, [bar]; @q exit;
        mbarrier.arrive.shared.b64 _, [bar]; {WAIT} mbarrier.arrive.shared.b64 at, [bar];
        T: mbarrier.test_wait.shared.b64 p, [bar], at; @!p bra T;""",
    ],
)
def test_correct(body):
    assert not problems(body)


@pytest.mark.parametrize("size", [2, 5])
def test_a_reduction_of_part_of_an_element_is_a_misuse(size):
    body = f"cp.reduce.async.bulk.global.shared::cta.bulk_group.add.f32 [b], [s], {size};"
    assert f"must be a multiple of 16, but is {size}" in problems(body, threads=1)


def test_a_reduction_of_pairs_combines_each_half():
    a, b = np.arange(8, dtype=np.float16), np.ones(8, np.float16)
    body = """ld.global.v4.b32 {x, y, z, own}, [a]; st.shared.v4.b32 [s], {x, y, z, own};
        fence.proxy.async;
        cp.reduce.async.bulk.global.shared::cta.bulk_group.add.f16x2 [b], [s], 16;
        cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;"""
    run(body, a, b, threads=1)
    assert b.tolist() == list(range(1, 9))
