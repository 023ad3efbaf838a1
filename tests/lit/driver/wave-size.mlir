// RUN: barrierc compile %s --split-input-file --verify-diagnostics | filecheck %s

// A reduction that is expanded for 64 lanes tells llc so.
// CHECK-LABEL: define amdgpu_kernel void @by_feature
// CHECK: attributes #0 = {{.*}}"target-features"="+wavefrontsize64"
gpu.module @m [#rocdl.target<chip = "gfx1201", features = "+wavefrontsize64">] {
  gpu.func @by_feature(%out: memref<i32>, %x: i32) kernel {
    %most = gpu.subgroup_reduce maxsi %x : (i32) -> i32
    memref.store %most, %out[] : memref<i32>
    gpu.return
  }
}

// -----

// CHECK-LABEL: define amdgpu_kernel void @by_flag
// CHECK: attributes #0 = {{.*}}"target-features"="+wavefrontsize64"
gpu.module @m [#rocdl.target<chip = "gfx1030", flags = {wave64}>] {
  gpu.func @by_flag() kernel {
    gpu.return
  }
}

// -----

// CHECK-LABEL: define amdgpu_kernel void @as_usual
// CHECK-NOT: wavefrontsize
gpu.module @m [#rocdl.target<chip = "gfx1201">] {
  gpu.func @as_usual() kernel {
    gpu.return
  }
}

// -----

// expected-error @below {{asks for 64 lanes, but a wave of gfx1250 has 32}}
gpu.module @m [#rocdl.target<chip = "gfx1250", features = "+wavefrontsize64">] {
  gpu.func @impossible() kernel {
    gpu.return
  }
}
