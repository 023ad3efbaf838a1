// RUN: not barrierc compile %s --target sm_90 2>&1 | filecheck %s

// CHECK: :7:5: error: 'gpu.launch_func' op is host code, and the file has no GPU module to compile
module attributes {gpu.container_module} {
  gpu.binary @ready [#gpu.object<#nvvm.target, "code">]
  func.func @main(%n: index) {
    gpu.launch_func @ready::@kernel blocks in (%n, %n, %n) threads in (%n, %n, %n)
    return
  }
}
