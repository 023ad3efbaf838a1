// RUN: barrierc opt %s --convert-amdgpu-to-rocdl=chipset=gfx908 | filecheck %s --check-prefixes=CHECK,GFX908
// RUN: barrierc opt %s --convert-amdgpu-to-rocdl=chipset=gfx1100 | filecheck %s --check-prefixes=CHECK,GFX11
// RUN: barrierc opt %s --convert-amdgpu-to-rocdl=chipset=gfx1201 | filecheck %s --check-prefixes=CHECK,GFX12

func.func @sync() {
  // CHECK: llvm.fence syncscope("workgroup") release {llvm.mmra = #mmra_tag}
  // GFX908-NEXT: llvm.inline_asm has_side_effects
  // GFX11-NEXT: rocdl.s.barrier{{$}}
  // GFX12-NEXT: rocdl.s.barrier.signal id = -1
  // GFX12-NEXT: rocdl.s.barrier.wait id = -1
  // CHECK-NEXT: llvm.fence syncscope("workgroup") acquire
  amdgpu.lds_barrier
  // GFX908-NEXT: rocdl.s.waitcnt 17012
  // GFX11-NEXT: rocdl.s.waitcnt 20519
  // GFX12-NEXT: rocdl.s.wait.dscnt 2
  // GFX12-NEXT: rocdl.s.wait.loadcnt 20
  amdgpu.memory_counter_wait ds(2) load(20)
  // CHECK-NEXT: rocdl.sched.barrier valu|ldsdma
  amdgpu.sched_barrier allow = ldsdma|valu
  return
}
