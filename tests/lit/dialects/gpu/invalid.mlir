// RUN: barrierc opt %s --split-input-file --verify-diagnostics

gpu.module @m {
  // expected-error @below {{expected void return type for kernel function}}
  gpu.func @k(%x: f32) -> f32 kernel { gpu.return %x : f32 }
}

// -----

gpu.module @m {
  // expected-error @below {{expected memory space workgroup in attribution}}
  gpu.func @k() workgroup(%w: memref<f32, #gpu.address_space<private>>) { gpu.return }
}

// -----

module attributes {gpu.container_module} {
  gpu.module @m { gpu.func @k(%x: f32) kernel { gpu.return } }
  func.func @f(%n: index) {
    // expected-error @below {{type of function argument 0 does not match}}
    gpu.launch_func @m::@k blocks in (%n, %n, %n) threads in (%n, %n, %n) args(%n : index)
    return
  }
}

// -----

func.func @f() {
  // expected-error @below {{needs to be named when marked 'async'}}
  gpu.wait async
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @below {{`xor` reduction operation is not compatible with type 'f32'}}
  %0 = gpu.subgroup_reduce xor %x : (f32) -> f32
  return
}

// -----

func.func @f(%b: !gpu.named_barrier) {
  // expected-error @below {{named barriers require workgroup scope}}
  gpu.barrier named(%b : !gpu.named_barrier) scope <cluster>
  return
}

// -----

gpu.module @m [#nvvm.target<chip = "sm_70">] {
  gpu.func @k(%barrier: !llvm.ptr<3>, %count: i32) kernel {
    // expected-error @below {{'nvvm.mbarrier.init' op is not supported on sm_70}}
    nvvm.mbarrier.init %barrier, %count : !llvm.ptr<3>, i32
    gpu.return
  }
}

// -----

// expected-error @below {{gpu.known_grid_size must contain exactly 3 elements}}
func.func private @f() attributes {gpu.known_grid_size = array<i32: 4>}
