// RUN: barrierc opt %s --gpu-async-region --gpu-to-llvm --verify-diagnostics

module attributes {gpu.container_module} {
  gpu.module @m {
    gpu.func @k(%m: memref<f32>) kernel {
      gpu.return
    }
  }

  // These tokens are not the host's.
  func.func @device(%token: !nvgpu.device.async.token) {
    nvgpu.device_async_wait %token
    return
  }

  func.func @host(%m: memref<f32>, %n: index) {
    // expected-error @+1 {{got 3 kernel operands but expected 1}}
    gpu.launch_func @m::@k blocks in (%n, %n, %n) threads in (%n, %n, %n) args(%m : memref<f32>)
    return
  }
}
