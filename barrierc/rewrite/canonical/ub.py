"""Makes poison, where a pass has found that a value is."""

from barrierc.dialects.ub import ub
from barrierc.rewrite.canonical.arith.constant import materialize_constant

ub.materializer(materialize_constant)
