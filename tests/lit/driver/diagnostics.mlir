// RUN: barrierc compile %s --target sm_70 --split-input-file --verify-diagnostics

gpu.module @m {
  gpu.func @k(%out: memref<index>) kernel {
    // expected-error @below {{op is not supported on sm_70}}
    %id = gpu.cluster_id x
    memref.store %id, %out[] : memref<index>
    gpu.return
  }
}

// -----

func.func @other_vendor() {
  // expected-error @below {{'rocdl.s.barrier' op is not supported on sm_70}}
  rocdl.s.barrier
  return
}

// -----

// expected-warning @below {{the output holds no kernel}}
func.func @needs_library(%x: f32) -> f32 {
  // expected-warning @below {{the output calls '__nv_tanhf', which it does not define}}
  %r = math.tanh %x : f32
  return %r : f32
}

// -----

gpu.module @m {
  gpu.func @k(%p: i1, %x: f32, %out: memref<f32>) kernel {
    scf.if %p {
      // expected-error @below {{failed to legalize operation 'gpu.subgroup_reduce'}}
      %sum = gpu.subgroup_reduce add %x : (f32) -> f32
      memref.store %sum, %out[] : memref<f32>
    }
    gpu.return
  }
}
