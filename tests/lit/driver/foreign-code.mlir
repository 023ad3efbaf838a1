// RUN: barrierc compile %s --target sm_90 --split-input-file --verify-diagnostics | FileCheck %s

// Another compiler's attributes, types and host ops need no flag.
// CHECK: define ptx_kernel void @k(ptr %0)
gpu.module @m attributes {toy.arch = #toy.arch<sm_90>} {
  llvm.func @k(%p: !llvm.ptr {toy.aligned = 16}) attributes {nvvm.kernel} { llvm.return }
}
func.func @main(%p: !llvm.ptr, %n: i32) -> i32 {
  %config = "toy.config"(%n) : (i32) -> !toy.config<2>
  %status:2 = toy.launch @m::@k<%config> (%p) {note = #toy.note<true>}
      : !toy.config<2>,
        (!llvm.ptr) -> (i32, !toy.event)
  toy.when %status#0 {
    toy.log "failed"
  } else {
  }
  %sum = arith.addi %status#0, %n : i32
  toy.branch_on_error %sum, ^failed, ^done
^failed:
  toy.abort
^done:
  return %status#0 : i32
}

// -----

gpu.module @m {
  gpu.func @k(%x: i32) kernel {
    // expected-error @+1 {{Dialect `arth' not found for custom op 'arth.addi'}}
    %y = arth.addi %x, %x : i32
    gpu.return
  }
}

// -----

// Device code is never passed over.
// expected-error @+1 {{Dialect `toy' not found for custom op 'toy.executable'}}
toy.executable @e {
  gpu.module @m {}
}

// -----

gpu.module @m {}
func.func @main() -> i64 {
  // expected-note @+1 {{prior use here}}
  %x = toy.make
  %y = arith.addi %x, %x : i32
  // expected-error @+1 {{expects different type than prior uses}}
  return %x : i64
}
