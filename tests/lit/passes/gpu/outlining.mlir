// RUN: barrierc opt %s --gpu-kernel-outlining --nvvm-attach-target='module=_kernel chip=sm_90 fast' \
// RUN:   --rocdl-attach-target='module=^chosen chip=gfx942 wave64=false' | filecheck %s

// CHECK: module attributes {gpu.container_module}
func.func private @helper(index)

// CHECK: func.func @twice
// CHECK: gpu.launch_func @twice_kernel::@twice_kernel blocks in (%arg0, %c4, %c4) threads in (%c4, %c4, %c4) args(%arg1 : f32, %arg2 : memref<4xf32>)
// CHECK: gpu.launch_func @chosen::@named
func.func @twice(%n: index, %x: f32, %m: memref<4xf32>) {
  %four = arith.constant 4 : index
  gpu.launch blocks(%a, %b, %c) in (%d = %n, %e = %four, %f = %four)
      threads(%g, %h, %i) in (%j = %four, %k = %four, %l = %four) {
    memref.store %x, %m[%h] : memref<4xf32>
    gpu.terminator
  }
  gpu.launch blocks(%a, %b, %c) in (%d = %n, %e = %n, %f = %n)
      threads(%g, %h, %i) in (%j = %n, %k = %n, %l = %n) module(@chosen) function(@named) {
    func.call @helper(%d) : (index) -> ()
    gpu.terminator
  }
  return
}

// CHECK: gpu.module @twice_kernel [#nvvm.target<chip = "sm_90", flags = {fast}>]
// CHECK-NEXT: gpu.func @twice_kernel(%arg0: f32, %arg1: memref<4xf32>) kernel attributes {known_block_size = array<i32: 4, 4, 4>}
// CHECK: memref.store %arg0, %arg1[%thread_id_y]
// CHECK-NEXT: gpu.return

// CHECK: gpu.module @chosen [#rocdl.target<chip = "gfx942", flags = {no_wave64}>]
// CHECK: func.call @helper(%grid_dim_x)
// CHECK: func.func private @helper(index)
