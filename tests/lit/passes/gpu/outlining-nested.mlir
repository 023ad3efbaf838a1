// RUN: barrierc opt %s --gpu-kernel-outlining | filecheck %s

// The kernel gets the @helper that its launch sees, not the outer one.
// CHECK: gpu.module @parent_kernel
// CHECK: func.func @helper()
// CHECK-NEXT: gpu.barrier
func.func private @helper()
gpu.module @device {
  func.func @helper() {
    gpu.barrier
    return
  }
  func.func @parent(%n: index) {
    gpu.launch blocks(%a, %b, %c) in (%d = %n, %e = %n, %f = %n) threads(%g, %h, %i) in (%j = %n, %k = %n, %l = %n) {
      func.call @helper() : () -> ()
      gpu.terminator
    }
    return
  }
}

// CHECK: module @inner
// CHECK: gpu.launch blocks
module @inner {
  func.func @host(%n: index) {
    gpu.launch blocks(%a, %b, %c) in (%d = %n, %e = %n, %f = %n) threads(%g, %h, %i) in (%j = %n, %k = %n, %l = %n) {
      gpu.terminator
    }
    return
  }
}
