"""Translating an op and raising the call gives the op again."""

import re
from functools import cache

import pytest
from corpus import parse, valid_chunks

import barrierc
from barrierc.dialects.common.intrinsics import Intrinsic
from barrierc.dialects.llvm.types import VOID, function
from barrierc.dialects.nvvm.intrinsics import all_forms, forms_of
from barrierc.ir.builder import Builder
from barrierc.ir.builtin.shaped import VectorType
from barrierc.ir.tree import Region
from barrierc.simulator.raising import raise_ops
from barrierc.targets.llvmir.read import read_module


def is_one_call(op):
    """The others translate to plain instructions, to a call a lane, or to a sibling's call."""
    if op.name in ("nvvm.addf", "nvvm.fma") and isinstance(op.result.type, VectorType):
        return op.result.type.element.width == 16 and op.get("sat") == "sat"
    if op.name == "nvvm.addf":
        return op.result.type.width > 16 or op.get("sat") == "sat"
    if op.name == "nvvm.breakpoint":
        return False
    if op.name == "nvvm.memory.barrier":
        return op.get("scope") != "cluster"
    if op.name in ("nvvm.pmevent", "nvvm.prefetch"):
        return not (op.attribute("eventId") or op.attribute("in_param_space"))
    if op.definition.dialect == "rocdl":
        return op.definition.find(Intrinsic) is not None
    return op.definition.dialect == "nvvm" and (forms_of(op.name) or op.definition.find(Intrinsic))


def alone_in_a_module(op):
    module, b = parse("module {}"), Builder()
    block = b.new_block(op.signature.operand_types)
    b.place_at_end(block)
    values = dict(zip(op.operands, block.arguments, strict=True))
    for operand in op.operands:
        if operand.defined_by("llvm.mlir.constant"):
            b.clone(operand.op, values)
    b.clone(op, values)
    b.create("llvm.return")
    b.place_at_end(module.regions[0].entry)
    type = function(VOID, op.signature.operand_types)
    b.create("llvm.func", regions=[Region([block])], sym_name="f", function_type=type)
    return module


FURTHER = """llvm.func @f(%map: !llvm.ptr) {
  %size = llvm.mlir.constant(128 : i32) : i32
  nvvm.fence.proxy.acquire #nvvm.mem_scope<gpu> %map, %size
  nvvm.pmevent mask = 5
  llvm.return
}"""


@cache
def samples():
    ops = [
        op
        for chunk in valid_chunks()
        if "nvvm." in chunk.text or "rocdl." in chunk.text
        for op in parse(chunk.text).walk()
    ]
    ops += parse(FURTHER).walk()
    return list({op.signature: op for op in ops if is_one_call(op)}.values())


def calls_in(text):
    """Each intrinsic's name and arguments, less the numbers of values."""
    calls = re.findall(r"call .*?(@llvm\.[^(]*\(.*\))", text)
    return [re.sub(r"%\d+| noundef", "", each) for each in calls]


@pytest.mark.parametrize("portable", [True, False], ids=["release 22", "trunk"])
def test_the_call_of_an_op_raises_to_that_op(portable):
    faults, met = [], set()
    for op in samples():
        try:
            text = barrierc.to_llvmir(alone_in_a_module(op), portable=portable)
        except barrierc.DiagnosticError:
            continue  # a lit test of a refusal
        met.add(op.name)
        raised = raise_ops(read_module(text, "f.ll"))
        names = [each.name for each in raised.walk() if each.name.startswith(("nvvm.", "rocdl."))]
        again = barrierc.to_llvmir(raised, portable=portable)
        if names != [op.name] or calls_in(again) != calls_in(text):
            faults.append((op.name, names, calls_in(text), calls_in(again)))
    assert not faults
    assert {form.definition.name for form in all_forms()} <= met
