// RUN: barrierc opt %s --finalize-memref-to-llvm | filecheck %s
// RUN: not barrierc compile %s --target host 2>&1 | filecheck %s --check-prefix=WHY

// LLVM has no atomics of this width.
// CHECK: memref.atomic_rmw addi %arg1, %arg0[] : (i24, memref<i24>) -> i24
// CHECK: llvm.atomicrmw add %{{.*}}, %arg3 acq_rel : !llvm.ptr, i32
// WHY: error: failed to legalize operation 'memref.atomic_rmw'
// WHY: help: it would become an invalid 'llvm.atomicrmw': expected LLVM IR integer type
func.func @count(%odd: memref<i24>, %a: i24, %even: memref<i32>, %b: i32) {
  %0 = memref.atomic_rmw addi %a, %odd[] : (i24, memref<i24>) -> i24
  %1 = memref.atomic_rmw addi %b, %even[] : (i32, memref<i32>) -> i32
  return
}
