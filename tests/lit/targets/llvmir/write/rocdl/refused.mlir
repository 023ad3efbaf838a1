// RUN: not barrierc translate %s --mlir-to-llvmir --split-input-file 2>&1 | filecheck %s

// CHECK: error: 'rocdl.global.prefetch' op attribute 'cachePolicy' failed to satisfy constraint: gfx12
llvm.func @policy_of_another_chip(%p: !llvm.ptr<1>) {
  rocdl.global.prefetch %p, pre_gfx12<glc> : !llvm.ptr<1>
  llvm.return
}

// -----

// CHECK: error: 'rocdl.wave.id' op must return 'i32', but returns 'i64'
llvm.func @result_type() -> i64 {
  %0 = rocdl.wave.id : i64
  llvm.return %0 : i64
}

// -----

// CHECK: error: 'rocdl.sqrt' op needs one type for 'arg' and 'res', but got 'f32' and 'f16'
llvm.func @two_types(%x: f32) {
  %0 = rocdl.sqrt %x f32 -> f16
  llvm.return
}

// -----

// CHECK: error: 'llvm.func' op rocdl.flat_work_group_size must match rocdl.reqd_work_group_size
llvm.func @sizes() attributes {rocdl.flat_work_group_size = "1,64", rocdl.reqd_work_group_size = array<i32: 64, 1, 1>} {
  llvm.return
}

// -----

// CHECK: error: 'rocdl.s.wait.tensorcnt' op is not supported on gfx942
// CHECK: help: it needs gfx1250 or later
gpu.module @chip [#rocdl.target<chip = "gfx942">] {
  llvm.func @f() {
    rocdl.s.wait.tensorcnt 0
    llvm.return
  }
}

// -----

// CHECK: error: The optimization level must be a number between 0 and 3.
gpu.module @level [#rocdl.target<O = 4>] {
}

// -----

// CHECK: error: 'rocdl.ballot' op needs signless integer for 'res', but got 'f32'
llvm.func @ballot_of_floats(%vote: i1) {
  %0 = rocdl.ballot %vote : f32
  llvm.return
}

// -----

// CHECK: error: 'rocdl.raw.ptr.buffer.atomic.fadd' op needs floating point {{.*}} but got 'i32'
llvm.func @float_sum_of_integers(%buffer: !llvm.ptr<8>, %x: i32) {
  %0 = rocdl.raw.ptr.buffer.atomic.fadd %x, %buffer, %x, %x, 0 : i32
  llvm.return
}

// -----

// CHECK: error: 'rocdl.sched.barrier' op attribute 'mask' failed to satisfy constraint
// CHECK: help: a mask is keywords, not a number
"rocdl.sched.barrier"() <{mask = 4096 : i32}> : () -> ()
