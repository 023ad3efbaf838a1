"""Holds every declaration to the traits that passes and the simulator read."""

import pytest

import barrierc
from barrierc.ir import interfaces
from barrierc.ir.declaration import ANY_EFFECT, PURE, READS, WRITES, OpDef
from barrierc.ir.dialect import all_dialects, op_named, unregistered_op
from barrierc.ir.interfaces import Barrier, Branches, Call, may_synchronize, may_touch_memory
from barrierc.ir.symbols import Symbol

OPS = {name: each for dialect in all_dialects() for name, each in dialect.ops.items()}

# Ops that run, and may do anything: opaque code, the host's runtime, and regions of such ops.
OPAQUE = """
    llvm.call_intrinsic llvm.inline_asm nvvm.inline_ptx gpu.launch_func gpu.wait gpu.host_register
    gpu.host_unregister llvm.va_arg llvm.intr.vastart llvm.intr.vaend llvm.intr.vacopy
    llvm.intr.stackrestore spirv.Variable spirv.mlir.selection spirv.mlir.loop
"""


def ops_in(text):
    return {op.name: op for op in barrierc.parse(text).walk()}


def test_every_op_has_classified_effects():
    assert [name for name, each in OPS.items() if not each.is_classified] == []


def test_an_op_that_states_nothing_may_do_anything():
    silent = OpDef("toy.silent", "", {}, {}, {}, {}, {}, (), None)
    assert not silent.is_classified
    for definition in (silent, unregistered_op("toy.unknown")):
        assert definition.effects == ANY_EFFECT
        assert may_touch_memory(definition) and may_synchronize(definition)


def test_an_op_that_passes_leave_alone_says_what_it_does():
    unexplained = {
        name
        for name, each in OPS.items()
        if each.effects == ANY_EFFECT and not (interfaces.behaviours_of(each) or each.find(Symbol))
    }
    assert {name for name in unexplained if name.partition(".")[0] not in ("ptx", "amdgcn")} == set(
        OPAQUE.split()
    )


def test_accesses_name_operands_and_lie_within_the_effects():
    for name, each in OPS.items():
        for access in interfaces.accesses_of(each):
            assert {access.address, access.indices} - {""} <= each.operands.keys(), name
            assert access.mode & ~each.effects == 0, name


def test_a_stated_read_or_write_through_an_operand_is_an_access():
    unplaced = {
        name
        for name, each in OPS.items()
        if each.effects & (READS | WRITES) and each.effects != ANY_EFFECT
        if not interfaces.behaviours_of(each)
    }
    assert unplaced == {"memref.realloc", "gpu.set_default_device"}


def test_no_pass_may_delete_a_barrier_fence_wait_or_copy():
    kinds = (Barrier, interfaces.Wait, interfaces.Commit, interfaces.Async)
    for name, each in OPS.items():
        if each.has(interfaces.FENCES) or any(each.find(kind) for kind in kinds):
            assert each.effects & WRITES, name


def test_every_branch_says_how_it_chooses():
    branches = {name for name, each in OPS.items() if each.successors}
    assert {name for name in branches if not OPS[name].find(Branches)} == {"llvm.indirectbr"}
    assert {OPS[name].effects for name in branches} == {PURE}


@pytest.mark.parametrize(
    ("name", "touches", "synchronizes"),
    [
        ("arith.addi", False, False),
        ("nvvm.convert.f32x2.to.f8x2", False, False),
        ("nvvm.read.ptx.sreg.clock", False, False),
        ("rocdl.s.setprio", False, False),
        ("nvvm.shfl.sync", False, True),
        ("amdgpu.mfma", False, True),
        ("rocdl.s.barrier", False, True),
        ("spirv.Load", True, False),
        ("memref.dealloc", True, False),
        ("nvvm.wgmma.mma_async", True, True),
        ("llvm.atomicrmw", True, True),
        ("llvm.inline_asm", True, True),
    ],
)
def test_what_an_op_may_do(name, touches, synchronizes):
    definition = op_named(name)
    assert (may_touch_memory(definition), may_synchronize(definition)) == (touches, synchronizes)


def test_direct_and_indirect_calls():
    module = barrierc.parse("""
        llvm.func @f(%p: !llvm.ptr, %x: i32) {
          llvm.call @f(%p, %x) : (!llvm.ptr, i32) -> ()
          llvm.call %p(%x) : !llvm.ptr, (i32) -> ()
          llvm.return
        }
        func.func @g(%f: (i32) -> (), %x: i32) {
          call @g(%f, %x) : ((i32) -> (), i32) -> ()
          call_indirect %f(%x) : (i32) -> ()
          return
        }""")
    for function in module.regions[0].ops():
        body = function.regions[0].entry
        target, x = body.arguments
        direct, indirect, end = body.ops()
        calls = [(op, op.definition.find(Call)) for op in (direct, indirect)]
        assert [(call.callee_of(op), call.arguments_of(op)) for op, call in calls] == [
            (function.get("sym_name"), [target, x]),
            (target, [x]),
        ]
        assert end.definition.has(interfaces.RETURNS)


def test_the_successor_that_a_branch_takes():
    ops = ops_in("""
        func.func @f(%c: i1, %n: i8) {
          cf.cond_br %c, ^a, ^b
        ^a:
          cf.switch %n : i8, [default: ^b, 3: ^a, -1: ^b]
        ^b:
          cf.br ^a
        }""")

    def taken(name, *selectors):
        branch = ops[name].definition.find(Branches)
        return [branch.successor_for(ops[name], each) for each in selectors]

    assert taken("cf.cond_br", 1, -1, 0) == [0, 0, 1]
    assert taken("cf.switch", 3, -1, 255, 4) == [1, 2, 2, 0]
    assert taken("cf.br", 0) == [0]


def test_scope_and_atomicity_may_differ_from_op_to_op():
    ops = ops_in("""
        func.func @f(%p: !llvm.ptr) {
          gpu.barrier scope <subgroup>
          nvvm.barrier
          spirv.ControlBarrier <Workgroup>, <Device>, <None>
          %v = llvm.load %p atomic acquire {alignment = 4} : !llvm.ptr -> i32
          llvm.store %v, %p : i32, !llvm.ptr
          return
        }""")
    barriers = [(op, op.definition.find(Barrier)) for op in ops.values()]
    scopes = [barrier.scope_of(op) for op, barrier in barriers if barrier]
    assert scopes == ["subgroup", "workgroup", "workgroup"]
    accesses = [(op, each) for op in ops.values() for each in interfaces.accesses_of(op.definition)]
    assert [access.is_atomic(op) for op, access in accesses] == [True, False]
