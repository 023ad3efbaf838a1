"""Shuffles, votes and reductions give what the PTX ISA says, lane by lane."""

import numpy as np
import pytest
from ptx_kernels import problems, run

LANES = np.arange(64) % 32
HALF = "and.b32 y, t, 16; shl.b32 y, 0xffff, y;"  # each half of a warp has its own mask


def computed(instructions, values):
    """Each thread has its value in `x`, and leaves its result in `z`."""
    results = np.zeros(len(values), np.int32)
    body = f"ld.b32 x, [own_a]; {instructions} st.b32 [own_b], z;"
    run(body, values.astype(np.int32), results, len(values))
    return results


@pytest.fixture
def values():
    return np.random.default_rng(1).integers(-4, 5, 64)


@pytest.mark.parametrize("width", [4, 16, 32])
@pytest.mark.parametrize("offset", [0, 1, 3])
def test_shuffles_stay_in_their_segment(width, offset):
    threads, segment = np.arange(64), 32 - width << 8
    sources = {
        "up": np.where(threads % width >= offset, threads - offset, threads),
        "down": np.where(threads % width + offset < width, threads + offset, threads),
        "bfly": threads ^ offset,
        "idx": threads // width * width + offset,
    }
    for kind, expected in sources.items():
        clamp = segment | (0 if kind == "up" else 31)
        found = computed(f"shfl.sync.{kind}.b32 z, x, {offset}, {clamp}, -1;", threads)
        assert found.tolist() == expected.tolist()


@pytest.mark.parametrize(
    ("instructions", "reference"),
    [
        ("redux.sync.add.s32 z, x, y;", np.sum),
        ("redux.sync.min.s32 z, x, y;", np.min),
        ("redux.sync.max.u32 z, x, y;", lambda a: a.astype(np.uint32).max().astype(np.int32)),
        ("setp.gt.s32 p, x, 3; vote.sync.any.pred q, p, y;", lambda a: (a > 3).any()),
        ("setp.gt.s32 p, x, -4; vote.sync.all.pred q, p, y;", lambda a: (a > -4).all()),
        ("setp.gt.s32 p, x, 3; vote.sync.uni.pred q, p, y;", lambda a: len(set(a > 3)) == 1),
    ],
)
def test_each_mask_has_its_own_result(values, instructions, reference):
    values[:16] = 0
    ending = "selp.b32 z, 1, 0, q;" if "vote" in instructions else ""
    expected = np.repeat([reference(half) for half in values.reshape(4, 16)], 16)
    assert computed(HALF + instructions + ending, values).tolist() == expected.tolist()


def test_ballot_and_match(values):
    def mask(flags):
        return (flags.reshape(-1, 32) << np.arange(32)).sum(1).astype(np.int32)

    ballots = computed("setp.gt.s32 p, x, 0; vote.sync.ballot.b32 z, p, -1;", values)
    assert ballots.tolist() == mask(values > 0).repeat(32).tolist()
    peers = values.reshape(2, 32).repeat(32, 0) == values[:, None]
    assert computed("match.any.sync.b32 z, x, -1;", values).tolist() == mask(peers).tolist()
    agreed = computed("match.all.sync.b32 z, x, -1;", np.where(np.arange(64) < 32, 7, values))
    assert agreed.tolist() == [-1] * 32 + [0] * 32


def test_one_lane_of_each_mask_is_elected(values):
    found = computed(HALF + "elect.sync _|p, y; selp.b32 z, 1, 0, p;", values)
    assert found.tolist() == (LANES % 16 == 0).tolist()


def test_active_mask(values):
    found = computed("mov.b32 z, 0; setp.lt.u32 p, t, 5; @p activemask.b32 z;", values)
    assert found.tolist() == [31] * 5 + [0] * 59


@pytest.mark.parametrize(
    ("kind", "expected"), [("popc.u32 z", 40), ("or.pred q", 1), ("and.pred q", 0)]
)
def test_a_barrier_reduces(values, kind, expected):
    ending = "selp.b32 z, 1, 0, q;" if "pred" in kind else ""
    found = computed(f"setp.lt.u32 p, t, 40; bar.red.{kind}, 1, p; {ending}", values)
    assert found.tolist() == [expected] * 64


EXCHANGE = "st.shared.b32 [own], t; {} xor.b32 x, own, {}; ld.shared.b32 z, [x]; st.b32 [own_b], z;"


def test_a_warp_barrier_orders_only_its_mask():
    assert not problems(EXCHANGE.format(HALF + "bar.warp.sync y;", 4))
    assert problems(EXCHANGE.format(HALF + "bar.warp.sync y;", 64)).startswith("race")


def test_lanes_meet_at_different_warp_barriers():
    barriers = "setp.lt.u32 p, t, 16; @p bar.warp.sync -1; @!p bar.warp.sync -1;"
    assert not problems(EXCHANGE.format(barriers * 2, 64))


def test_shuffles_at_different_ops_are_no_divergence():
    shuffle = "shfl.sync.bfly.b32 z, t, 16, 31, -1;"
    body = f"setp.lt.u32 p, t, 16; @p {shuffle} @!p {shuffle} st.b32 [own_b], z;"
    assert problems(body).startswith("incomplete: lanes that exchange values at different ops")


def test_a_lane_outside_the_mask_gives_an_unknown_value():
    body = HALF + "shfl.sync.bfly.b32 x, own, {}, 31, y; st.shared.b32 [x], t;"
    assert not problems(body.format(1))
    assert "a lane that takes no part in a shuffle" in problems(body.format(16))
