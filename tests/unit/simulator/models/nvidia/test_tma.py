"""TMA moves the elements that a slice of the tensor holds, to where the swizzle puts them."""

import numpy as np
import pytest
from ptx_kernels import problems, run

from barrierc.simulator.models.nvidia.tensor_maps import TensorMap

START = "@first mbarrier.init.shared.b64 [bar], 1; bar.sync 0;"
WAIT = "W: mbarrier.try_wait.parity.shared.b64 p, [bar], 0; @!p bra W;"
LOAD = "cp.async.bulk.tensor.{}.shared::cluster.global.mbarrier::complete_tx::bytes"
FINISH = "cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;"


def loading(words, form, coordinates):
    """Each thread then copies a word of the box out."""
    return f"""{START} @first mbarrier.arrive.expect_tx.shared.b64 _, [bar], {4 * words};
    @first {LOAD.format(form)} [s], [a, {{{coordinates}}}], [bar]; {WAIT}
    ld.shared.b32 x, [own]; st.b32 [own_b], x;"""


def storing(instruction, coordinates):
    return f"""ld.b32 x, [own_b]; st.shared.b32 [own], x; fence.proxy.async; bar.sync 0;
    @first {instruction}.bulk_group [a, {{{coordinates}}}], [s]; {FINISH}"""


def described(tensor, box, **keys):
    return {"tensor_map": {"box": box, **keys}, "array": tensor}


def swizzle(box):
    """Chunk c of row r goes to c ^ r at 128 bytes a row; narrower rows share a pattern."""
    rows, chunks = len(box), box.shape[1] // 4
    at = np.arange(chunks) ^ (np.arange(rows) * chunks // 8 % chunks)[:, None]
    return box.reshape(rows, chunks, 4)[np.arange(rows)[:, None], at].reshape(rows, -1)


@pytest.fixture
def tensor():
    return np.arange(1, 20 * 40 + 1, dtype=np.int32).reshape(20, 40)


@pytest.mark.parametrize(("row", "column"), [(0, 0), (-3, -4), (9, 36), (20, 0), (0, 40)])
@pytest.mark.parametrize(("width", "span"), [(12, 0), (8, 32), (16, 64), (32, 128)])
def test_boxes_at_the_edges(tensor, row, column, width, span):
    padded, arrange = np.pad(tensor, 40), swizzle if span else np.asarray
    place = slice(40 + row, 56 + row), slice(40 + column, 40 + column + width)
    box, given = np.zeros((16, width), np.int32), described(tensor, [16, width], swizzle_bytes=span)
    run(loading(box.size, "2d", f"{column}, {row}"), given, box, box.size)
    assert box.tolist() == arrange(padded[place]).tolist()

    padded[place] = -np.arange(box.size).reshape(box.shape)
    body = storing("cp.async.bulk.tensor.2d.global.shared::cta", f"{column}, {row}")
    run(body, given, arrange(padded[place]).copy(), box.size)
    assert tensor.tolist() == padded[40:-40, 40:-40].tolist()


def test_three_dimensions(tensor):
    cube, box = tensor.reshape(4, 5, 40), np.zeros((2, 3, 8), np.int32)
    run(loading(box.size, "3d", "8, 1, 2"), described(cube, [2, 3, 8]), box, box.size)
    assert box.tolist() == cube[2:4, 1:4, 8:16].tolist()


def test_four_rows(tensor):
    box, body = np.ones((4, 8), np.int32), loading(32, "2d.tile::gather4", "4, 7, 0, 25, 7")
    run(body, described(tensor, [1, 8]), box)
    assert box.tolist() == np.pad(tensor, (0, 9))[[7, 0, 25, 7], 4:12].tolist()


@pytest.mark.parametrize("dtype", [np.float32, np.int32, np.uint32])
@pytest.mark.parametrize(("kind", "reference"), [("add", np.add), ("min", np.minimum)])
def test_reductions_go_by_the_element_type(kind, reference, dtype):
    tensor, box = np.full(32, 3, dtype), np.arange(-16, 16).astype(dtype)
    body = storing(f"cp.reduce.async.bulk.tensor.1d.global.shared::cta.{kind}", "0")
    run(body, described(tensor, [32]), box)
    assert tensor.tolist() == reference(box, dtype(3)).tolist()


def test_an_edited_map_needs_both_fences(tensor):
    edit = "@first tensormap.replace.tile.global_dim.global.b1024.b32 [a], 0, 20;"
    fences = {
        "release": "fence.proxy.tensormap::generic.release.gpu;",
        "acquire": "fence.proxy.tensormap::generic.acquire.gpu [a], 128;",
    }
    copy, given = loading(32, "2d", "0, 0"), described(tensor, [1, 32])
    for lacking, fence in zip(reversed(fences), fences.values()):
        assert f"no proxy fence {lacking}s the edit" in problems(edit + fence + copy, given)
    box = np.ones(32, np.int32)
    run(edit + "".join(fences.values()) + copy, given, box)
    assert box.tolist() == [*range(1, 21), *[0] * 12]


@pytest.mark.parametrize(
    ("form", "coordinates", "expected"),
    [
        ("2d", "1, 0", "a box must start at a multiple of 16 bytes"),
        ("1d", "0", "this copy has 1 dimensions, but its map has 2"),
    ],
)
def test_misuse(tensor, form, coordinates, expected):
    assert expected in problems(loading(32, form, coordinates), described(tensor, [1, 32]))


def test_a_store_at_unknown_coordinates_is_not_clean(tensor):
    body = "ld.b32 y, [b];" + storing("cp.async.bulk.tensor.2d.global.shared::cta", "0, y")
    assert problems(body, described(tensor, [1, 32])).startswith("incomplete: an address in")


def test_a_map_survives_its_encoding():
    made = TensorMap.row_major(1 << 40, [3, 5, 64], [1, 2, 32], "bf16", 64)._replace(fills_nan=True)
    assert made.strides == (128, 640)
    assert TensorMap.decode(made.encode().tobytes()) == made
    assert TensorMap.decode(b"\xff" * 128) is None
