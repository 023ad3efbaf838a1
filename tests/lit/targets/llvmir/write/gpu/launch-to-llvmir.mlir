// RUN: barrierc translate --mlir-to-llvmir %s | filecheck %s

// CHECK: @ptx_binary = internal constant [5 x i8] c"text\00", align 8
// CHECK: @elf_binary = internal constant [3 x i8] c"two", section "code", align 8
// CHECK: @llvm.global_ctors = appending global [2 x { i32, ptr, ptr }]
module attributes {gpu.container_module} {
  gpu.binary @ptx [#gpu.object<#nvvm.target, properties = {O = 2}, assembly = "text">]
  gpu.binary @elf <#gpu.select_object<#rocdl.target>> [
    #gpu.object<#nvvm.target, "one">, #gpu.object<#rocdl.target, properties = {section = "code"}, "two">]

  // CHECK: define void @run
  llvm.func @run(%n: i64, %x: f32, %stream: !llvm.ptr) {
    // CHECK: store float %1, ptr
    // CHECK: call ptr @mgpuModuleGetFunction(ptr %{{.*}}, ptr @ptx_k_name)
    // CHECK-NEXT: call ptr @mgpuStreamCreate()
    // CHECK-NEXT: call void @mgpuLaunchKernel({{.*}}, ptr null, i64 1)
    // CHECK-NEXT: call void @mgpuStreamSynchronize
    gpu.launch_func @ptx::@k blocks in (%n, %n, %n) threads in (%n, %n, %n) : i64 args(%x : f32)
    // CHECK: call void @mgpuLaunchClusterKernel({{.*}}, i32 0, ptr %2,
    // CHECK-NEXT: ret void
    gpu.launch_func <%stream : !llvm.ptr> @elf::@k clusters in (%n, %n, %n) blocks in (%n, %n, %n) threads in (%n, %n, %n) : i64
    llvm.return
  }
  // CHECK: call ptr @mgpuModuleLoadJIT(ptr @ptx_binary, i32 2, i64 5)
  // CHECK: call ptr @mgpuModuleLoad(ptr @elf_binary, i64 3)
}
