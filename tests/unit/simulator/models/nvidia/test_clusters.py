"""Blocks of a cluster use each other's shared memory and mbarriers."""

import numpy as np
import pytest
from ptx_kernels import kernel, problems, run

import barrierc

MEET = "barrier.cluster.arrive; barrier.cluster.wait;"
START = f"@first mbarrier.init.shared.b64 [bar], 1; {MEET}"
EXPECT = "@first mbarrier.arrive.expect_tx.shared.b64 _, [bar], 128;"
PEER = "xor.b32 x, rank, 1; mapa.shared::cluster.u32 y, own, x; mapa.shared::cluster.u32 z, bar, x;"
COUNTED = "mbarrier::complete_tx::bytes"
OUT = "ld.shared.b32 x, [own]; st.b32 [own_b], x;"


def wait(scope="cluster"):
    return f"W: mbarrier.try_wait.parity.acquire.{scope}.shared.b64 p, [bar], 0; @!p bra W;"


def exchanged(body):
    values, results = np.arange(64, dtype=np.int32), np.zeros(64, np.int32)
    run(f"{START} {EXPECT} {PEER} {body} {wait()} {OUT} {MEET}", values, results, blocks=2)
    return results.tolist()


def test_multicast():
    copy = (
        f"cp.async.bulk.shared::cluster.global.{COUNTED}.multicast::cluster [s], [a], 128, [bar], 3"
    )
    assert exchanged(f"setp.eq.and.u32 p, rank, 1, first; @p {copy};") == [*range(32)] * 2


def test_asynchronous_stores():
    body = f"ld.b32 x, [own_a]; st.async.weak.shared::cluster.{COUNTED}.b32 [y], x, [z];"
    assert exchanged(body) == [*range(32, 64), *range(32)]


def test_bulk_copy_between_blocks():
    body = f"""ld.b32 x, [own_a]; st.shared.b32 [own + 128], x; fence.proxy.async; bar.sync 0;
    @first cp.async.bulk.shared::cluster.shared::cta.{COUNTED} [y], [s + 128], 128, [z];"""
    assert exchanged(body) == [*range(32, 64), *range(32)]


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [(MEET, MEET, ""), ("", MEET, "which may not have started"), (MEET, "", "can exit while")],
)
def test_shared_memory_lasts_only_as_long_as_its_block(before, after, expected):
    found = problems(f"{before} {PEER} st.shared::cluster.b32 [y], t; {after}", blocks=2)
    assert expected in found
    assert bool(found) == bool(expected)


@pytest.mark.parametrize("acquire", ["cta", "cluster"])
@pytest.mark.parametrize("release", ["cta", "cluster"])
def test_a_write_reaches_another_block_only_at_cluster_scope(release, acquire):
    arrival = f"@first mbarrier.arrive.release.{release}.shared::cluster.b64 _, [z];"
    body = (
        f"{START} {PEER} st.shared::cluster.b32 [y], t; bar.sync 0; {arrival} {wait(acquire)} {OUT}"
    )
    assert problems(body, blocks=2).startswith("race") == ("cta" in (release, acquire))


def test_an_arrival_at_any_scope_frees_a_stage_for_a_copy():
    """`bar` takes the peer's arrival, and the barrier before it the bytes."""
    arrival = "@first mbarrier.arrive.shared::cluster.b64 _, [z];"
    body = f"""@first mbarrier.init.shared.b64 [bar + -8], 1; st.shared.b32 [own], t;
    fence.proxy.async; {START} {OUT} {PEER} {{}} {arrival} {wait("cta")}
    @first cp.async.bulk.shared::cluster.global.{COUNTED} [y], [a], 128, [z + -8];
    @first mbarrier.arrive.expect_tx.shared.b64 _, [bar + -8], 128;
    F: mbarrier.try_wait.parity.shared.b64 p, [bar + -8], 0; @!p bra F;"""
    assert not problems(body.format("bar.sync 0;"), blocks=2)
    assert problems(body.format(""), blocks=2).startswith("race")


def test_cancelled_clusters_are_worked_on_once():
    body = f""".reg .b128 answer; mov.u32 y, %ctaid.x; mov.u32 z, 0;
    @first mbarrier.init.shared.b64 [bar], 1;
    TILE: mul.wide.u32 at, y, 4; add.u64 at, b, at; red.add.u32 [at], 1;
    mbarrier.arrive.expect_tx.shared.b64 _, [bar], 16;
    clusterlaunchcontrol.try_cancel.async.shared::cta.{COUNTED}.b128 [s], [bar];
    W: mbarrier.try_wait.parity.shared.b64 p, [bar], z; @!p bra W; xor.b32 z, z, 1;
    ld.shared.b128 answer, [s]; fence.proxy.async;
    clusterlaunchcontrol.query_cancel.is_canceled.pred.b128 p, answer;
    clusterlaunchcontrol.query_cancel.get_first_ctaid::x.b32.b128 y, answer; @p bra TILE;
    mov.u32 y, %ctaid.x; mul.wide.u32 at, y, 4; add.u64 at, a, at; st.b32 [at], 1;"""
    started, worked = np.zeros((2, 6), np.int32)
    barrierc.run(kernel(body), started, worked, target="sm_100a", block=[1], grid=[6])
    assert worked.tolist() == [1] * 6
    assert started.tolist() == [1, 0, 0, 0, 1, 0]
