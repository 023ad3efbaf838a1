// RUN: barrierc compile %s --split-input-file --verify-diagnostics

// Each kernel counts only the shared memory that it reaches.
gpu.module @m [#nvvm.target<chip = "sm_90">] {
  gpu.func @a() workgroup(%s: memref<12288xf32, 3>) kernel { gpu.return }
  gpu.func @b() workgroup(%s: memref<12288xf32, 3>) kernel { gpu.return }
}

// -----

gpu.module @m [#nvvm.target<chip = "sm_90">] {
  // expected-note @below {{'tile' takes 49156 bytes}}
  llvm.mlir.global internal @tile() {addr_space = 3 : i32} : !llvm.array<12289 x f32>
  llvm.func @fill(%x: f32) {
    %tile = llvm.mlir.addressof @tile : !llvm.ptr<3>
    llvm.store %x, %tile : f32, !llvm.ptr<3>
    llvm.return
  }
  // expected-error @below {{needs 49156 bytes of static shared memory, but sm_90 allows 49152}}
  llvm.func @k(%x: f32) {
    llvm.call @fill(%x) : (f32) -> ()
    llvm.return
  }
}

// -----

gpu.module @m [#rocdl.target<chip = "gfx942">] attributes {ttg.shared = 65540} {
  // expected-error @below {{needs 65540 bytes of shared memory, but gfx942 allows 65536}}
  llvm.func @k() { llvm.return }
}

// -----

gpu.module @m [#rocdl.target<chip = "gfx942">] {
  // expected-error @below {{'zeros' lies in shared memory, which cannot have an initial value}}
  memref.global "private" @zeros : memref<2xf32, 3> = dense<0.0>
}

// -----

gpu.module @m [#nvvm.target<chip = "sm_90">] {
  llvm.mlir.global private @private.names.are.respelled(1 : i32) : i32
  // expected-error @below {{PTX cannot spell the name 'add.f32'}}
  gpu.func @add.f32() kernel { gpu.return }
}

// -----

gpu.module @m [#nvvm.target<chip = "sm_90">] {
  gpu.func @k(%x: f32) kernel {
    // expected-error @below {{this calls 'printF32' in the host's runtime}}
    vector.print %x : f32
    gpu.return
  }
}

// -----

gpu.module @m [#rocdl.target<chip = "gfx942">] {
  gpu.func @k(%x: f32) kernel {
    // expected-error @below {{this calls 'malloc' in the host's runtime}}
    %cell = memref.alloc() : memref<f32>
    memref.store %x, %cell[] : memref<f32>
    gpu.return
  }
}

// -----

gpu.module @m [#nvvm.target<chip = "sm_80">] {
  llvm.func @k() {
    // expected-error @below {{this assembly is not supported on sm_80}}
    llvm.inline_asm has_side_effects "wgmma.fence.sync.aligned;", "" : () -> ()
    llvm.return
  }
}

// -----

gpu.module @m [#nvvm.target<chip = "sm_80">] {
  llvm.func @k() {
    // expected-error @below {{'llvm.amdgcn.s.barrier' is not supported on sm_80}}
    llvm.call_intrinsic "llvm.amdgcn.s.barrier"() : () -> ()
    llvm.return
  }
}

// -----

gpu.module @m [#nvvm.target<chip = "sm_80">] {
  llvm.func @k(%x: f128, %out: !llvm.ptr) {
    // expected-error @below {{cannot compute in 'f128'}}
    %y = llvm.fmul %x, %x : f128
    llvm.store %y, %out : f128, !llvm.ptr
    llvm.return
  }
}

// -----

gpu.module @m [#rocdl.target<chip = "gfx1100">] {
  gpu.func @k(%m: !llvm.ptr<8>, %x: vector<2xf16>, %i: i32) kernel {
    // expected-error @below {{is not supported on gfx1100 with these types}}
    %old = rocdl.raw.ptr.buffer.atomic.fadd %x, %m, %i, %i, 0 : vector<2xf16>
    gpu.return
  }
}

// -----

gpu.module @m [#rocdl.target<chip = "gfx1100", features = "+wavefrontsize64">] {
  llvm.func @k(%a: vector<16xf16>, %c: vector<8xf32>) {
    // expected-error @below {{is not supported on gfx1100 with these types}}
    %d = rocdl.wmma.f32.16x16x16.f16 %a, %a, %c
        : (vector<16xf16>, vector<16xf16>, vector<8xf32>) -> vector<8xf32>
    llvm.return
  }
}

// -----

gpu.module @m [#rocdl.target<chip = "gfx1201">] {
  // expected-error @below {{'ready' is a named barrier, which gfx1201 does not have}}
  llvm.mlir.global internal @ready() {addr_space = 3 : i32} : !llvm.target<"amdgcn.named.barrier", 0>
}
