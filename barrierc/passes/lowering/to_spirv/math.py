"""Lowers math to the extended instructions of GLSL or of OpenCL, whichever the target has.

%0 = math.rsqrt %a : f32   =>   %0 = spirv.GL.InverseSqrt %a : f32
"""

from __future__ import annotations

from collections.abc import Mapping

from barrierc.dialects.math import math
from barrierc.hints import Any
from barrierc.ir.tree import Operation
from barrierc.passes.lowering.to_spirv.arithmetic.rules import computations
from barrierc.passes.lowering.to_spirv.converter import lower

PATTERNS = computations(math)


def run(op: Operation, options: Mapping[str, Any]) -> None:
    lower(op, PATTERNS, options)
