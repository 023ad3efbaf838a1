"""How later releases spell vector's ops, where that does not follow from the declarations."""

from barrierc.dialects.vector import vector
from barrierc.syntax.releases import respell

respell(vector, "multi_reduction", added={"fastmath": "#arith.fastmath<none>"})
