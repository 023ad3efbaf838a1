"""Raises calls of libdevice, OCML and OCKL, by reading the math lowerings' tables backwards."""

from __future__ import annotations

import re
from functools import cache
from importlib import import_module

from barrierc.ir.builtin.types import F16, F32, F64, I1, I32, IntegerType
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.dialect import op_named
from barrierc.passes.gpu.nvvm import math as libdevice
from barrierc.passes.gpu.rocdl import math as ocml
from barrierc.simulator.raising.expansion import Expansion

# C's functions that no lowering calls.
_FURTHER = {
    "trunc": "math.trunc",
    "nearbyint": "math.roundeven",
    "exp10": "llvm.intr.exp10",
    "ldexp": "llvm.intr.ldexp",
    "scalbn": "llvm.intr.ldexp",
    **{name: f"math.{name}" for name in ("isnan", "isinf", "isfinite")},
}
_QUERIES = {
    "local_id": "rocdl.workitem.id.{}",
    "group_id": "rocdl.workgroup.id.{}",
    "local_size": "gpu.block_dim",
    "num_groups": "gpu.grid_dim",
}
_BIT_COUNTS = {"clz": "math.ctlz", "ctz": "math.cttz", "popcount": "math.ctpop"}


@cache
def _math_ops() -> dict[str, str]:
    """By function. Both libraries have all of C's, though a lowering may prefer an intrinsic."""
    in_c = {
        routine.names[F64].removeprefix("__nv_"): name
        for name, routine in libdevice.ROUTINES.items()
        if F64 in routine.names
    }
    ops: dict[str, str] = {}
    for stem, name in (in_c | _FURTHER).items():
        ops |= dict.fromkeys((f"__nv_{stem}", f"__nv_{stem}f", f"__nv_fast_{stem}f"), name)
        if name != "math.sincos":  # OCML's returns the sine
            for kind in ("", "native_"):
                ops |= {f"__ocml_{kind}{stem}_{type}": name for type in (F16, F32, F64)}
    for routines in (libdevice.ROUTINES, ocml.ROUTINES):
        ops |= {each: name for name, routine in routines.items() for each in routine.names.values()}
    for stem, name in _BIT_COUNTS.items():
        ops |= {f"__ockl_{stem}_u{bits}": name for bits in (32, 64)}
    return ops


def expand(b: Expansion, name: str) -> None:
    if name in _math_ops():
        _compute(b, _math_ops()[name])
    elif found := re.fullmatch(rf"__ockl_get_({'|'.join(_QUERIES)})", name):
        _query(b, _QUERIES[found[1]])
    elif not (
        name.startswith("__nv_") and import_module(f"{__package__}.ptx.equivalents").expand(b, name)
    ):
        raise Invalid(f"no op computes '{name}'")


def _compute(b: Expansion, name: str) -> None:
    if name == "math.sincos":
        angle, *places = b.arguments(3)
        for value, place in zip(b.create(name, angle).results, places, strict=True):
            b.create("llvm.store", value, place)
        return
    operands = b.arguments(len(op_named(name).operands))
    if name.startswith("math.is"):  # C's truth is an int
        b.results = [b.resize(b.value(name, *operands, result=I1), b.result_type)]
    else:
        b.results = [b.value(name, *operands, result=b.result_type)]


def _query(b: Expansion, name: str) -> None:
    axis = dict(enumerate("xyz")).get(b.immediate(*b.arguments(1)))
    if axis is None or not isinstance(b.result_type, IntegerType):
        raise Invalid("it takes 0, 1 or 2, and gives an integer")
    if name.startswith("gpu."):
        size = b.value(name, dimension=axis)
        b.results = [b.value("arith.index_castui", size, result=b.result_type)]
    else:
        b.results = [b.resize(b.value(name.format(axis), result=I32), b.result_type)]
