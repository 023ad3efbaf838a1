// RUN: barrierc opt %s --gpu-async-region | filecheck %s --check-prefix=ASYNC
// RUN: barrierc opt %s --gpu-to-llvm | filecheck %s

module attributes {gpu.container_module} {
  gpu.binary @m [#gpu.object<#nvvm.target, "code">]

  // ASYNC-LABEL: @blocking
  // ASYNC-NEXT: %0 = gpu.wait async
  // ASYNC-NEXT: %1 = gpu.memcpy async [%0]
  // ASYNC-NEXT: %2 = gpu.launch_func async [%1]
  // ASYNC-NEXT: gpu.wait [%2]
  // CHECK-LABEL: @blocking
  // CHECK: gpu.memcpy
  func.func @blocking(%to: memref<4xf32>, %from: memref<4xf32>, %n: index) {
    gpu.memcpy %to, %from : memref<4xf32>, memref<4xf32>
    gpu.launch_func @m::@k blocks in (%n, %n, %n) threads in (%n, %n, %n)
    return
  }

  // CHECK-LABEL: @used_after_wait
  // CHECK: mgpuStreamSynchronize(%0)
  // CHECK-NEXT: gpu.launch_func <%0
  // CHECK-NEXT: mgpuStreamSynchronize(%0)
  // CHECK-NEXT: mgpuStreamDestroy(%0)
  // CHECK-NEXT: llvm.return
  func.func @used_after_wait(%n: index) {
    %0 = gpu.wait async
    gpu.wait [%0]
    %1 = gpu.launch_func async [%0] @m::@k blocks in (%n, %n, %n) threads in (%n, %n, %n)
    gpu.wait [%0, %1]
    return
  }

  // CHECK-LABEL: @in_a_loop
  // CHECK: llvm.intr.stacksave
  // CHECK-NEXT: gpu.launch_func
  // CHECK-NEXT: llvm.intr.stackrestore
  // CHECK-NEXT: mgpuStreamSynchronize
  // CHECK-NEXT: llvm.cond_br
  func.func @in_a_loop(%n: index, %again: i1) {
    %0 = gpu.wait async
    cf.br ^loop(%0 : !gpu.async.token)
  ^loop(%before: !gpu.async.token):
    %1 = gpu.launch_func async [%before] @m::@k blocks in (%n, %n, %n) threads in (%n, %n, %n)
    gpu.wait [%1]
    cf.cond_br %again, ^loop(%1 : !gpu.async.token), ^end
  ^end:
    return
  }

  // CHECK-LABEL: @own_stream
  // CHECK-NEXT: gpu.launch_func <%arg1 : !llvm.ptr>
  func.func @own_stream(%n: index, %stream: !llvm.ptr) {
    gpu.launch_func <%stream : !llvm.ptr> @m::@k blocks in (%n, %n, %n) threads in (%n, %n, %n)
    return
  }
}
