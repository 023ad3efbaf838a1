"""Which workgroups a check runs."""

import random

import pytest

import barrierc
from barrierc.check.grids import sampled_origins
from barrierc.hardware.chip import Chip
from barrierc.simulator.launch import Launch

# Each workgroup writes an element of its own, but the one at %odd writes its predecessor's.
KERNEL = """func.func @k(%out: memref<?xindex>, %odd: index) {
  %id = gpu.block_id x
  %is_odd = arith.cmpi eq, %id, %odd : index
  %back = arith.index_castui %is_odd : i1 to index
  %at = arith.subi %id, %back : index
  memref.store %id, %out[%at] : memref<?xindex>
  return
}"""


def check(odd, size=None, **settings):
    arguments = {"odd": odd} if size is None else {"odd": odd, "out": size}
    module = barrierc.parse(KERNEL)
    (report,) = barrierc.check_kernels(module, arguments=arguments, block=[1], **settings)
    return report


def test_a_small_grid_runs_whole():
    assert check(37, grid=[100]).verdict == "faulty"
    assert "the whole grid of 100x1x1 runs" in check(100, grid=[100]).assumptions[0]


@pytest.mark.parametrize("odd", [1, 999_999])
def test_a_sample_has_both_edges_with_their_neighbours(odd):
    assert check(odd, grid=[1_000_000]).verdict == "faulty"


def test_a_sample_is_stated():
    report = check(37, grid=[1_000_000])
    assert report.verdict == "clean"
    assert "a sample of 5 workgroups runs" in report.assumptions[0]
    assert "(500000, 0, 0), (999998, 0, 0), (999999, 0, 0)" in report.assumptions[0]


def test_without_a_grid_the_first_to_leave_a_buffer_marks_its_end():
    assert check(3).verdict == "faulty"
    report = check(9, size=3)
    assert report.verdict == "clean"
    assert "grid of 3x1x1" in report.assumptions[0]
    assert check(9, size=3, grid=[4]).verdict == "faulty"


def test_a_workgroup_that_is_not_finished_leaves_the_check_incomplete():
    assert check(9, grid=[1], max_steps=3000).verdict == "clean"
    assert check(9, grid=[4], max_steps=3000).verdict == "incomplete"


def test_samples_are_origins_of_clusters_within_the_grid():
    chance = random.Random(1)
    for _ in range(200):
        cluster = tuple(chance.choice([1, 2]) for _ in range(3))
        grid = tuple(step * chance.choice([1, 2, 3, 7]) for step in cluster)
        launch = Launch(None, Chip(), grid=grid, cluster=cluster)
        every = list(launch.cluster_origins())
        sample = sampled_origins(launch, chance.choice([0, 1000]))
        assert {every[0], every[-1], *every[1:2], *every[-2:-1]} <= set(sample) <= set(every)


def test_a_guessed_size_that_leads_the_first_workgroup_astray_is_lowered():
    text = KERNEL.replace("arith.subi %id, %back : index", "gpu.grid_dim x")
    text = text.replace("memref.store %id,", "%value = memref.load")
    settings = {"arguments": {"out": 3}, "block": [1]}
    (report,) = barrierc.check_kernels(barrierc.parse(text), **settings)
    assert report.verdict == "clean"
    assert "grid of 2x1x1" in report.assumptions[0]
