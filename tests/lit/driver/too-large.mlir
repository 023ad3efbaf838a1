// RUN: not barrierc compile %s --split-input-file 2>&1 | filecheck %s

gpu.module @lanes [#rocdl.target<chip = "gfx942">] {
  gpu.func @k(%v: vector<4294967296xi32>) -> vector<4294967296xi32> {
    %one = arith.constant 1 : i32
    %wave = arith.constant 64 : i32
    // CHECK: error: 'gpu.shuffle' op would be unrolled into 4294967296 pieces
    %other, %valid = gpu.shuffle xor %v, %one, %wave : vector<4294967296xi32>
    gpu.return %other : vector<4294967296xi32>
  }
}

// -----

gpu.module @buffer [#nvvm.target<chip = "sm_90">] {
  // CHECK: help: its workgroup buffer of type {{.*}} is larger than any memory
  gpu.func @k() workgroup(%all: memref<9223372036854775807x4xf32, 3>) kernel {
    gpu.return
  }
}

// -----

!sums = !nvgpu.warpgroup.accumulator<fragmented = vector<4294967296x128xf32>>
gpu.module @registers [#nvvm.target<chip = "sm_90a">] {
  // The op is blamed, and not the function that has its type.
  gpu.func @k() -> !sums {
    // CHECK: error: failed to legalize operation 'nvgpu.warpgroup.mma.init.accumulator'
    // CHECK: help: {{.*}} is far too large for a warp group's registers
    %zeros = nvgpu.warpgroup.mma.init.accumulator -> !sums
    gpu.return %zeros : !sums
  }
}

// -----

!a = !nvgpu.warpgroup.descriptor<tensor = memref<64x4294967296xf16, 3>>
!b = !nvgpu.warpgroup.descriptor<tensor = memref<4294967296x128xf16, 3>>
!c = !nvgpu.warpgroup.accumulator<fragmented = vector<64x128xf32>>
gpu.module @steps [#nvvm.target<chip = "sm_90a">] {
  gpu.func @k(%a: !a, %b: !b, %c: !c) {
    // CHECK: 'nvgpu.warpgroup.mma' op would be unrolled into 268435456 pieces
    %d = nvgpu.warpgroup.mma %a, %b, %c : !a, !b, !c -> !c
    gpu.return
  }
}
