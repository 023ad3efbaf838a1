"""What holds an LDS DMA op back, and what does not."""

import pytest

import barrierc

KERNEL = """
!global = memref<1024xf32, #gpu.address_space<global>>
!lds = memref<256xf32, #gpu.address_space<workgroup>>
!barrier = memref<!amdgpu.ds_barrier_state, #gpu.address_space<workgroup>>
gpu.module @kernels {{
  func.func private @opaque()
  gpu.func @f(%in: !global, %i: index, %x: f32, %n: i32, %flat: !llvm.ptr, %far: !llvm.ptr<1>)
      workgroup(%tile: !lds, %other: !lds, %full: !barrier) kernel {{
    {obstacle}
    {copies}
    gpu.return
  }}
}}"""
COPY = "amdgpu.global_load_async_to_lds %in[%i], %tile[%i] : f32, !global, !lds\n"


def hoisted(obstacle, copies=COPY):
    module = barrierc.parse(
        KERNEL.format(obstacle=obstacle, copies=copies), allow_unregistered=True
    )
    (function,) = [op for op in module.walk() if op.name == "gpu.func"]
    last = function.regions[0].ops()[-2]
    barrierc.run_passes(module, "rocdl-hoist-lds-dma")
    return function.regions[0].ops()[-2] is not last


@pytest.mark.parametrize(
    "obstacle",
    [
        "gpu.barrier",
        "amdgpu.lds_barrier",
        "rocdl.s.barrier.signal id = -1",
        "llvm.fence acquire",
        "amdgpu.memory_counter_wait tensor(0)",
        "rocdl.s.wait.asynccnt 1",
        "rocdl.asyncmark",
        "rocdl.wait.asyncmark 0",
        "rocdl.s.setprio 1",
        "rocdl.sched.barrier none",
        "rocdl.sched.barrier non_mem_non_sideeffect|vmem_read|ds_write",
        "amdgpu.ds_async_barrier_arrive %full[] : !barrier",
        "%s = amdgpu.ds_barrier_poll_state %full[] : !barrier -> !amdgpu.ds_barrier_state",
        "%old = memref.atomic_rmw addf %x, %other[%i] : (f32, !lds) -> f32",
        "%v = llvm.load %far atomic acquire {alignment = 4} : !llvm.ptr<1> -> f32",
        "%v = llvm.load %flat : !llvm.ptr -> f32",
        "%v = memref.load %tile[%i] : !lds",
        "%v = vector.transfer_read %tile[%i], %x : !lds, vector<4xf32>",
        "llvm.store %x, %far : f32, !llvm.ptr<1>",
        "amdgpu.raw_buffer_store %x -> %in[%n] : f32 -> !global, i32",
        "amdgpu.global_load_async_to_lds %in[%i], %other[%i] : f32, !global, !lds",
        "scf.for %k = %i to %i step %i { gpu.barrier }",
        "scf.for %k = %i to %i step %i { memref.store %x, %tile[%k] : !lds }",
        'gpu.printf "here"',
        "func.call @opaque() : () -> ()",
        '"other.op"() : () -> ()',
    ],
)
def test_a_copy_stays_behind(obstacle):
    assert not hoisted(obstacle)


@pytest.mark.parametrize(
    "obstacle",
    [
        "rocdl.sched.barrier all",
        "rocdl.sched.barrier all_vmem",
        "%y = math.exp %x : f32",
        "%y = rocdl.readfirstlane %n : i32",
        "%v = llvm.load %far : !llvm.ptr<1> -> f32",
        "%v = vector.transfer_read %other[%i], %x : !lds, vector<4xf32>",
        "memref.store %x, %other[%i] : !lds",
    ],
)
def test_a_copy_passes(obstacle):
    assert hoisted(obstacle)


def test_many_copies_pass_many_ops():
    """Walking each copy up op by op would take a hundred million steps."""
    assert hoisted("rocdl.sched.barrier ldsdma\n" * 10_000, COPY * 10_000)
