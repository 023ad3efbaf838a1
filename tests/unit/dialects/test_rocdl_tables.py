"""Every rocdl op, made from its declaration, prints, parses and translates."""

import pytest

import barrierc
from barrierc.dialects.common.intrinsics import Intrinsic
from barrierc.dialects.llvm.types import pointer
from barrierc.dialects.rocdl import rocdl
from barrierc.dialects.rocdl.availability import Chips
from barrierc.hardware.chip import Chip
from barrierc.ir.builtin.shaped import vector
from barrierc.ir.builtin.types import BF16, F16, F32, I32

COVERED_OPS = sorted(rocdl.load_all().ops)
OTHER_CALLEES = {"rocdl.barrier": "llvm.amdgcn.s.barrier", "rocdl.exp": "llvm.exp.f32"}
SAMPLES = [I32, F32, *[vector(8, each) for each in (I32, F32, F16, BF16)], pointer(1)]


def sample_type(constraint, constraints):
    """One that LLVM takes too, unless it is only meant for the op's other fields."""
    fitting = list(filter(constraint.accepts, SAMPLES))
    demanded = [each for each in fitting if all(demand.accepts(each) for demand in constraints)]
    return constraint.only or (demanded or fitting)[0]


def sample_function(definition):
    """The op in generic form. Its i32 operands are constants, since LLVM needs some to be."""
    call = definition.find(Intrinsic)
    constraints = call.constraints.values() if call else ()
    types = {name: sample_type(each, constraints) for name, each in definition.operands.items()}
    results = [
        call.returns or sample_type(each, constraints) for each in definition.results.values()
    ]
    if results and "c res" in call.same_types:
        types["c"] = results[0]
    required = {name: kind for name, kind in definition.attributes.items() if kind.required}
    properties = ", ".join(f"{name} = {kind.attribute(1)}" for name, kind in required.items())
    arguments = ", ".join(f"%{name}: {type}" for name, type in types.items() if type is not I32)
    operands = ", ".join("%four" if type is I32 else f"%{name}" for name, type in types.items())
    return f"""llvm.func @f({arguments}) {{
      %four = llvm.mlir.constant(4 : i32) : i32
      {"%res = " * len(results)}"{definition.name}"({operands}) <{{{properties}}}>
        : ({", ".join(map(str, types.values()))}) -> ({", ".join(map(str, results))})
      llvm.return
    }}"""


@pytest.mark.parametrize("name", COVERED_OPS)
def test_op_prints_parses_and_translates(name):
    module = barrierc.parse(sample_function(rocdl.ops[name]))
    text = barrierc.to_text(module)
    assert f'"{name}"' not in text
    again = barrierc.parse(text)
    assert [op.signature for op in again.walk()] == [op.signature for op in module.walk()]
    callee = OTHER_CALLEES.get(name, name.replace("rocdl", "llvm.amdgcn").replace("_", "."))
    assert f"@{callee}" in barrierc.to_llvmir(module)
    assert rocdl.ops[name].find(Chips) is not None


def test_sets_of_chips():
    chips = Chips("gfx90a gfx11xx gfx1250+")
    inside = ["gfx90a", "gfx90a:xnack-", "gfx1100", "gfx1153", "gfx1250", "gfx1300"]
    assert all(Chip(name) in chips for name in inside)
    assert not any(Chip(name) in chips for name in ["gfx908", "gfx90c", "gfx1030", "gfx1201"])
    assert chips.unmet("gfx942", None) == "it needs gfx90a, gfx11xx or gfx1250 or later"
    assert chips.unmet("sm_90", None) == "it needs an AMD GPU"
