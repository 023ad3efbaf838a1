"""The walks over a region's blocks."""

import barrierc
from barrierc.ir import cfg

BODY = """func.func @f(%c: i1) {
  cf.cond_br %c, ^1, ^2
^1:
  cf.br ^3
^2:
  cf.cond_br %c, ^2, ^4
^3:
  cf.cond_br %c, ^1, ^4
^4:
  return
^5:
  cf.br ^4
}"""


def test_walks():
    region = barrierc.parse(BODY).regions[0].ops()[0].regions[0]
    blocks = region.blocks

    def numbers(found):
        return [blocks.index(block) for block in found]

    assert numbers(cfg.depth_first(blocks)) == [0, 1, 3, 4, 2, 5]
    assert numbers(cfg.depth_first(blocks[:1], avoiding=[blocks[1]])) == [0, 2, 4]
    assert numbers(cfg.breadth_first(region.entry)) == [0, 1, 2, 3, 4]
    assert numbers(cfg.post_order(region)) == [4, 3, 1, 2, 0]
    assert numbers(cfg.unreachable_blocks(region)) == [5]
    assert sorted(numbers(cfg.blocks_in_loops(region))) == [1, 2, 3]
