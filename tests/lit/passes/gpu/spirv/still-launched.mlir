// RUN: barrierc opt %s --prepare-for-spirv --verify-diagnostics

module attributes {gpu.container_module} {
  gpu.module @m {
    gpu.func @k(%a: memref<i32>) kernel { gpu.return }
  }
  func.func @host(%a: memref<i32>, %n: index) {
    // expected-error @below {{would no longer fit its kernel in SPIR-V}}
    gpu.launch_func @m::@k blocks in (%n, %n, %n) threads in (%n, %n, %n) args(%a : memref<i32>)
    return
  }
}
