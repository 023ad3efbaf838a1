"""`barrierc.triton`, against the real Triton."""

import inspect

import numpy as np
import pytest

import barrierc

triton = pytest.importorskip("triton")

import triton.language as tl  # noqa: E402
from triton.experimental import gluon  # noqa: E402
from triton.experimental.gluon import language as gl  # noqa: E402
from triton.tools.tensor_descriptor import TensorDescriptor  # noqa: E402

from barrierc.triton import Tensor, check, run  # noqa: E402

RANDOM = np.random.default_rng(3)


@triton.jit
def softmax(out, x, columns, BLOCK: tl.constexpr):
    at = tl.program_id(0) * columns + tl.arange(0, BLOCK)
    inside = tl.arange(0, BLOCK) < columns
    row = tl.load(x + at, mask=inside, other=-float("inf"))
    powers = tl.exp(row - tl.max(row, 0))
    tl.store(out + at, powers / tl.sum(powers, 0), mask=inside)


@pytest.mark.parametrize("target", ["sm_80", "sm_90", "gfx942", "gfx1250"])
def test_a_kernel_changes_its_arrays_in_place(target):
    x = RANDOM.standard_normal((3, 1000), np.float32)
    out = np.zeros_like(x)
    assert check(softmax, (3,), out, x, 1000, BLOCK=1024, target=target).verdict == "clean"
    assert not out.any()
    run(softmax, (3,), out, x, 1000, BLOCK=1024, target=target)
    np.testing.assert_allclose(out, np.exp(x) / np.exp(x).sum(1, keepdims=True), rtol=1e-5)


@triton.jit
def matmul(a, b, c, depth, M: tl.constexpr, N: tl.constexpr, K: tl.constexpr):
    row, column = tl.program_id(0) * M, tl.program_id(1) * N
    total = tl.zeros((M, N), tl.float32)
    for k in range(0, depth, K):
        total = tl.dot(a.load([row, k]), b.load([k, column]), total)
    c.store([row, column], total)


@pytest.mark.parametrize("target", ["sm_80", "sm_90", "sm_100", "gfx950", "gfx1250"])
def test_tensor_descriptors_from_the_host(target):
    a, b = [RANDOM.integers(-3, 4, shape).astype(np.float16) for shape in ((100, 96), (96, 64))]
    c = np.zeros((100, 64), np.float32)
    tiles = (a, [64, 32]), (b, [32, 64]), (c, [64, 64])
    descriptors = [TensorDescriptor.from_tensor(Tensor(each), tile) for each, tile in tiles]
    run(
        matmul,
        lambda meta: (triton.cdiv(100, meta["M"]), 1),
        *descriptors,
        96,
        64,
        64,
        32,
        target=target,
    )
    np.testing.assert_array_equal(c, a.astype(np.float32) @ b)


@triton.autotune([triton.Config({"ROWS": 16}, num_warps=2)], key=[])
@triton.heuristics({"COLUMNS": lambda named: triton.next_power_of_2(named["shape"][1])})
@triton.jit
def double(x, shape, ROWS: tl.constexpr, COLUMNS: tl.constexpr):
    tiles = tl.make_tensor_descriptor(x, shape, [shape[1], 1], [ROWS, COLUMNS])
    first = tl.program_id(0) * ROWS
    tiles.store([first, 0], tiles.load([first, 0]) * 2)


@pytest.mark.parametrize("target", ["sm_90", "gfx1250"])
def test_decorators_tuples_and_descriptors_made_on_the_device(target):
    x = np.arange(40 * 24, dtype=np.int32).reshape(40, 24)
    expected = 2 * x
    run(double, (3,), x, x.shape, target=target)
    np.testing.assert_array_equal(x, expected)


@triton.jit
def forgets_its_block(out):
    at = tl.arange(0, 128)
    tl.store(out + at, at + tl.program_id(0))


def tuned(*blocks, **options):
    """Programs are 64 elements apart, so a larger block overlaps the next."""

    @triton.autotune([triton.Config({"BLOCK": each}) for each in blocks], key=[], **options)
    @triton.jit
    def fill(out, BLOCK: tl.constexpr):
        tl.static_assert(BLOCK > 16)
        tl.store(out + tl.program_id(0) * 64 + tl.arange(0, BLOCK), tl.program_id(0))

    return fill


def test_every_config_that_an_autotuner_may_choose_is_checked():
    out = np.zeros(256, np.int32)
    with pytest.raises(barrierc.DiagnosticError, match="race"):
        check(tuned(64, 128), (2,), out, target="sm_90")
    pruning = {"early_config_prune": lambda configs, named: configs[1:]}
    kernel = tuned(128, 16, 64, prune_configs_by=pruning)
    assert check(kernel, (2,), out, target="sm_90").verdict == "clean"
    run(kernel, (2,), out, target="sm_90")
    assert out.tolist() == [0] * 64 + [1] * 64 + [0] * 128
    with pytest.raises(triton.CompilationError):
        check(tuned(8, 16), (2,), out, target="sm_90")


def line_of(kernel, words):
    lines, first = inspect.getsourcelines(kernel.fn)
    return first + next(at for at, line in enumerate(lines) if words in line)


@pytest.mark.parametrize("action", [check, run])
@pytest.mark.parametrize("target", ["sm_90", "gfx942"])
def test_a_finding_points_at_the_python_line(action, target):
    with pytest.raises(barrierc.DiagnosticError, match="race") as caught:
        action(forgets_its_block, (2,), np.zeros(128, np.int32), target=target)
    assert f"test_triton.py:{line_of(forgets_its_block, 'tl.store')}:" in str(caught.value)


@gluon.jit
def staged_copy(out, x, WAITS: gl.constexpr):
    copies: gl.constexpr = gl.nvidia.ampere.async_copy
    layout: gl.constexpr = gl.BlockedLayout([4], [32], [4], [0])
    at = gl.arange(0, 512, layout)
    stage = gl.allocate_shared_memory(gl.float32, [512], gl.SwizzledSharedLayout(1, 1, 1, [0]))
    copies.async_load(stage, x + at)
    copies.commit_group()
    if WAITS:
        copies.wait_group(0)
    gl.store(out + at, stage.load(layout))


def test_gluon():
    x, out = np.arange(512, dtype=np.float32), np.zeros(512, np.float32)
    run(staged_copy, (1,), out, x, WAITS=True, target="sm_80")
    np.testing.assert_array_equal(out, x)
    with pytest.raises(barrierc.DiagnosticError, match="still pending"):
        check(staged_copy, (1,), out, x, WAITS=False, target="sm_80")


@triton.jit
def overwrites_one_row(out, x):
    at = tl.arange(0, 128)
    tl.store(out + at, tl.load(x + tl.program_id(0) * 128 + at))


@pytest.mark.parametrize("fill", [0, 1])
def test_a_tensor_of_one_value_hides_no_race(fill):
    x, out = np.full(256, fill, np.float32), np.zeros(128, np.float32)
    with pytest.raises(barrierc.DiagnosticError, match="race"):
        check(overwrites_one_row, (2,), out, x, target="sm_90")


def test_torch_tensors():
    torch = pytest.importorskip("torch")
    x = torch.randn(2, 64, dtype=torch.bfloat16).float()
    out = torch.zeros_like(x)
    run(softmax, (2,), out, x, 64, BLOCK=64, target="sm_90")
    torch.testing.assert_close(out, torch.softmax(x, 1))


@triton.jit
def transpose(out, x, row_step, column_step, N: tl.constexpr):
    rows, columns = tl.arange(0, N)[:, None], tl.arange(0, N)[None, :]
    tl.store(out + columns * N + rows, tl.load(x + rows * row_step + columns * column_step))


@pytest.mark.parametrize("dtype", ["bfloat16", "float8_e4m3fn", "int64", "bool"])
def test_torch_views_of_any_type(dtype):
    torch = pytest.importorskip("torch")
    whole = torch.randint(0, 4, (40, 40)).to(getattr(torch, dtype))
    x, out = whole[1:33:2, 8:24].T, whole.new_zeros(16, 16)
    assert check(transpose, (1,), out, x, *x.stride(), N=16, target="sm_90").verdict == "clean"
    assert not out.float().any()
    run(transpose, (1,), out, x, *x.stride(), N=16, target="sm_90")
    assert torch.equal(out.float(), x.T.float())


def test_torch_tensors_that_overlap_are_one_buffer():
    torch = pytest.importorskip("torch")
    x = torch.arange(1024.0, requires_grad=True)
    check(transpose, (2,), x.clone(), x.view(32, 32), 32, 1, N=32, target="gfx942")
    with pytest.raises(barrierc.DiagnosticError, match="race"):
        check(transpose, (2,), x, x.view(32, 32), 32, 1, N=32, target="gfx942")


def test_descriptors_of_torch_tensors():
    torch = pytest.importorskip("torch")
    a, b, c = *torch.randint(-3, 4, (2, 64, 64)).bfloat16(), torch.zeros(64, 64)
    descriptors = [TensorDescriptor.from_tensor(each, [64, 64]) for each in (a, b, c)]
    run(matmul, (1, 1), *descriptors, 64, 64, 64, 64, target="sm_90")
    assert torch.equal(c, a.float() @ b.float())


def test_a_torch_tensor_must_be_on_the_cpu():
    torch = pytest.importorskip("torch")
    x = torch.zeros(64, device="meta")
    with pytest.raises(ValueError, match="must be on the CPU"):
        run(softmax, (1,), x, x, 64, BLOCK=64, target="sm_90")


def test_an_unknown_target_is_refused():
    with pytest.raises(ValueError, match="unknown target 'h100'"):
        run(forgets_its_block, (1,), np.zeros(128, np.int32), target="h100")
