"""What the `scaleSel` of a `cvt.scale.pk*` op selects."""

from barrierc.hints import NamedTuple


class ScalePlace(NamedTuple):
    """Where the wave's lower half finds its scales, for blocks of some size."""

    block_size: int
    first_lane: int
    byte: int


def _in_either_half(*rows: tuple[int, int]) -> dict[int, ScalePlace]:
    places = [ScalePlace(size, lane, byte) for size, byte in rows for lane in (0, 16)]
    return dict(enumerate(places))


# By the floats' width and then `scaleSel`, as tables 36 and 37 of gfx1250's ISA guide have them.
SCALE_PLACES = dict.fromkeys((4, 6), _in_either_half((32, 0), (32, 2), (16, 0), (16, 1)))
SCALE_PLACES[8] = _in_either_half((32, 0), (32, 2), (32, 1), (32, 3))
SCALE_PLACES[8] |= {8: ScalePlace(16, 0, 0), 11: ScalePlace(16, 16, 2)}
