// RUN: barrierc compile %s --split-input-file --verify-diagnostics | filecheck %s

// A kernel is compiled for as many threads as may launch it.
// CHECK: void @wide() #[[WIDE:[0-9]+]]
// CHECK: void @narrow() #[[NARROW:[0-9]+]]
// CHECK: void @varying() #[[ANY:[0-9]+]]
// CHECK: void @unlaunched() #[[ANY]]
// CHECK: void @stated() #[[STATED:[0-9]+]]
// CHECK: #[[WIDE]] = { "amdgpu-flat-work-group-size"="1,640" "target-cpu"="gfx942"
// CHECK: #[[NARROW]] = { "amdgpu-flat-work-group-size"="1,256"
// CHECK: #[[ANY]] = { "amdgpu-flat-work-group-size"="1,1024"
// CHECK: #[[STATED]] = { "amdgpu-flat-work-group-size"="512,512"
module attributes {gpu.container_module} {
  gpu.module @m [#rocdl.target<chip = "gfx942">] {
    gpu.func @wide() kernel { gpu.return }
    gpu.func @narrow() kernel { gpu.return }
    gpu.func @varying() kernel { gpu.return }
    gpu.func @unlaunched() kernel { gpu.return }
    func.func @stated() attributes {gpu.kernel, gpu.known_block_size = array<i32: 128, 4, 1>} {
      return
    }
  }
  func.func @main(%n: index) {
    %1 = arith.constant 1 : index
    %10 = arith.constant 10 : index
    %64 = arith.constant 64 : index
    gpu.launch_func @m::@wide blocks in (%1, %1, %1) threads in (%64, %1, %1)
    gpu.launch_func @m::@wide blocks in (%1, %1, %1) threads in (%64, %10, %1)
    gpu.launch_func @m::@narrow blocks in (%1, %1, %1) threads in (%64, %1, %1)
    gpu.launch_func @m::@varying blocks in (%1, %1, %1) threads in (%n, %1, %1)
    return
  }
}

// -----

// Triton states the sizes on the module, and marks no kernel for AMD's chips.
// CHECK: define amdgpu_kernel void @triton()
// CHECK: "amdgpu-flat-work-group-size"="512,512" {{.*}}"target-features"="+wavefrontsize64"
gpu.module @m [#rocdl.target<chip = "gfx1100">]
    attributes {"ttg.num-warps" = 8, "ttg.threads-per-warp" = 64} {
  llvm.func @triton() { llvm.return }
}

// -----

gpu.module @m [#nvvm.target<chip = "sm_90">] {
  // expected-error @below {{a workgroup of 1056 threads is more than any chip has, 1024}}
  llvm.func @k() attributes {nvvm.reqntid = array<i32: 32, 33>} { llvm.return }
}

// -----

gpu.module @m [#nvvm.target<chip = "sm_90">] {
  // expected-error @below {{a workgroup of 128 along z is more than sm_90 allows, 64}}
  gpu.func @k() kernel attributes {known_block_size = array<i32: 1, 1, 128>} { gpu.return }
}

// -----

gpu.module @m [#nvvm.target<chip = "sm_80">] {
  // expected-error @below {{a cluster of 2 workgroups is more than sm_80 allows, 1}}
  llvm.func @k() attributes {nvvm.cluster_dim = array<i32: 2>} { llvm.return }
}

// -----

module attributes {gpu.container_module} {
  gpu.module @m [#rocdl.target<chip = "gfx942">] {
    gpu.func @k() kernel attributes {known_block_size = array<i32: 64, 1, 1>} { gpu.return }
  }
  func.func @main() {
    %1 = arith.constant 1 : index
    %128 = arith.constant 128 : index
    // expected-error @below {{starts 128 threads, but the kernel states 64}}
    gpu.launch_func @m::@k blocks in (%1, %1, %1) threads in (%128, %1, %1)
    return
  }
}
