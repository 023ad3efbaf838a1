// RUN: barrierc opt %s | filecheck %s
// RUN: barrierc opt %s --mlir-print-op-generic | barrierc opt | filecheck %s

llvm.comdat @groups {
  llvm.comdat_selector @one any
}
llvm.mlir.global private unnamed_addr constant @greeting("hi\00")
llvm.mlir.global linkonce hidden thread_local(localexec) @counter(3 : i32) comdat(@groups::@one) : i32
llvm.mlir.global internal @where() : !llvm.ptr {
  %0 = llvm.mlir.addressof @greeting : !llvm.ptr
  llvm.return %0 : !llvm.ptr
}
llvm.func internal ptx_kernelcc @start() vscale_range(1, 4) attributes {no_inline, frame_pointer = #llvm.framePointerKind<"non-leaf">} {
  llvm.return
}
llvm.func @pick() -> (!llvm.ptr {llvm.nonnull}) {
  %0 = llvm.dso_local_equivalent @start : !llvm.ptr
  llvm.return %0 : !llvm.ptr
}
llvm.mlir.alias weak @begin : !llvm.func<void ()> {
  %0 = llvm.mlir.addressof @start : !llvm.ptr
  llvm.return %0 : !llvm.ptr
}
llvm.mlir.ifunc @chosen : !llvm.func<void ()>, !llvm.ptr @pick
llvm.mlir.global_ctors ctors = [@start], priorities = [1 : i32], data = [#llvm.zero]
llvm.mlir.global_dtors dtors = [@start], priorities = [2 : i32], data = [@where]
llvm.linker_options ["-lm"]
llvm.module_flags [#llvm.mlir.module_flag<max, "level", 2 : i32>]
llvm.named_metadata "notes" [#llvm.md_node<#llvm.md_string<"a">, #llvm.md_const<1 : i8>, #llvm.md_global_value<@start>>]

// CHECK: llvm.comdat @groups {
// CHECK: llvm.comdat_selector @one any
// CHECK: llvm.mlir.global private unnamed_addr constant @greeting("hi\00") {addr_space = 0 : i32}
// CHECK: llvm.mlir.global linkonce hidden thread_local(localexec) @counter(3 : i32) comdat(@groups::@one) {addr_space = 0 : i32} : i32
// CHECK: llvm.mlir.global internal @where() {addr_space = 0 : i32} : !llvm.ptr {
// CHECK: %0 = llvm.mlir.addressof @greeting : !llvm.ptr
// CHECK: llvm.return %0 : !llvm.ptr
// CHECK: llvm.func internal ptx_kernelcc @start() vscale_range(1, 4) attributes {frame_pointer = #llvm.framePointerKind<"non-leaf">, no_inline} {
// CHECK: llvm.return
// CHECK: llvm.func @pick() -> (!llvm.ptr {llvm.nonnull}) {
// CHECK: %0 = llvm.dso_local_equivalent @start : !llvm.ptr
// CHECK: llvm.return %0 : !llvm.ptr
// CHECK: llvm.mlir.alias weak @begin : !llvm.func<void ()> {
// CHECK: %0 = llvm.mlir.addressof @start : !llvm.ptr
// CHECK: llvm.return %0 : !llvm.ptr
// CHECK: llvm.mlir.ifunc external @chosen : !llvm.func<void ()>, !llvm.ptr @pick
// CHECK: llvm.mlir.global_ctors ctors = [@start], priorities = [1 : i32], data = [#llvm.zero]
// CHECK: llvm.mlir.global_dtors dtors = [@start], priorities = [2 : i32], data = [@where]
// CHECK: llvm.linker_options ["-lm"]
// CHECK: llvm.module_flags [#llvm.mlir.module_flag<max, "level", 2 : i32>]
// CHECK: llvm.named_metadata "notes" [#llvm.md_node<#llvm.md_string<"a">, #llvm.md_const<1 : i8>, #llvm.md_global_value<@start>>]
