// RUN: barrierc opt %s --convert-gpu-to-rocdl=chipset=gfx1250 | filecheck %s

gpu.module @m {
  // CHECK-LABEL: llvm.func @cluster
  // CHECK-NEXT: llvm.fence syncscope("cluster") release
  // CHECK-NEXT: rocdl.s.barrier.signal id = -1
  // CHECK-NEXT: rocdl.s.barrier.wait id = -1
  // CHECK-NEXT: %[[WAVE:.*]] = rocdl.wave.id
  // CHECK-NEXT: %[[ZERO:.*]] = llvm.mlir.constant(0 : i32)
  // CHECK-NEXT: %[[FIRST:.*]] = llvm.icmp "eq" %[[WAVE]], %[[ZERO]]
  // CHECK-NEXT: llvm.cond_br %[[FIRST]], ^bb1, ^bb2
  // CHECK-NEXT: ^bb1:
  // CHECK-NEXT: rocdl.s.barrier.signal id = -3
  // CHECK-NEXT: llvm.br ^bb2
  // CHECK-NEXT: ^bb2:
  // CHECK-NEXT: rocdl.s.barrier.wait id = -3
  // CHECK-NEXT: llvm.fence syncscope("cluster") acquire
  gpu.func @cluster() kernel {
    gpu.barrier scope <cluster>
    gpu.return
  }

  // CHECK-LABEL: llvm.func @cluster_in_structured_code
  // CHECK: %[[FIRST:.*]] = llvm.icmp "eq"
  // CHECK-NEXT: scf.if %[[FIRST]] {
  // CHECK-NEXT: rocdl.s.barrier.signal id = -3
  // CHECK-NEXT: }
  // CHECK-NEXT: rocdl.s.barrier.wait id = -3
  gpu.func @cluster_in_structured_code(%c: i1) kernel {
    scf.if %c {
      gpu.barrier scope <cluster>
    }
    gpu.return
  }

  // Only some waves may take the branch, so no workgroup barrier can stand in it.
  // CHECK-LABEL: llvm.func @named
  // CHECK-NEXT: llvm.mlir.addressof
  // CHECK-NEXT: rocdl.s.barrier.init %{{.*}} member_cnt = {{[23]}}
  // CHECK-NEXT: llvm.mlir.addressof
  // CHECK-NEXT: rocdl.s.barrier.init %{{.*}} member_cnt = {{[23]}}
  // CHECK-NEXT: rocdl.s.barrier.signal id = -1
  // CHECK-NEXT: rocdl.s.barrier.wait id = -1
  // CHECK-NOT: {{barrier.init|id = -1}}
  // CHECK: rocdl.s.barrier.signal.var
  gpu.func @named(%c: i1) kernel {
    scf.if %c {
      %two = arith.constant 2 : i32
      %pair = gpu.initialize_named_barrier %two : i32 -> !gpu.named_barrier
      gpu.barrier named(%pair : !gpu.named_barrier)
      func.call @helper() : () -> ()
    }
    gpu.return
  }

  // CHECK-LABEL: llvm.func @helper
  // CHECK-NOT: {{barrier.init|id = -1}}
  // CHECK: rocdl.s.barrier.signal.var
  func.func @helper() {
    %three = arith.constant 3 : i32
    %trio = gpu.initialize_named_barrier %three : i32 -> !gpu.named_barrier
    gpu.barrier named(%trio : !gpu.named_barrier)
    return
  }

  // CHECK-LABEL: llvm.func @called_from_elsewhere
  // CHECK: rocdl.s.barrier.wait id = -1
  // CHECK-NEXT: rocdl.s.barrier.init %{{.*}} member_cnt = 4
  // CHECK-NEXT: rocdl.s.barrier.signal id = -1
  // CHECK-NEXT: rocdl.s.barrier.wait id = -1
  gpu.func @called_from_elsewhere() {
    %four = arith.constant 4 : i32
    %all = gpu.initialize_named_barrier %four : i32 -> !gpu.named_barrier
    gpu.return
  }
}
