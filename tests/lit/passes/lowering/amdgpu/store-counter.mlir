// RUN: barrierc opt %s --convert-amdgpu-to-rocdl=chipset=gfx1030 | filecheck %s --check-prefixes=APART,GFX10
// RUN: barrierc opt %s --convert-amdgpu-to-rocdl=chipset=gfx1100 | filecheck %s --check-prefixes=APART,GFX11
// RUN: barrierc opt %s --convert-amdgpu-to-rocdl=chipset=gfx942 | filecheck %s --check-prefix=GFX9

func.func @waits() {
  // vmcnt is 2 where stores count apart, and 5 where they do not.
  // GFX10: rocdl.s.waitcnt 16242
  // GFX11: rocdl.s.waitcnt 3063
  // APART-NEXT: llvm.inline_asm has_side_effects "s_waitcnt_vscnt null, 0x3", "~{memory}"
  // GFX9: rocdl.s.waitcnt 3957
  // GFX9-NOT: vscnt
  amdgpu.memory_counter_wait load(2) store(3)
  // APART-NEXT: rocdl.s.waitcnt
  // APART-NEXT: "s_waitcnt_vscnt null, 0x0"
  amdgpu.memory_counter_wait store(0)
  // The counter cannot pass 63.
  // APART-NEXT: rocdl.s.waitcnt
  // APART-NEXT: return
  amdgpu.memory_counter_wait store(100)
  return
}
