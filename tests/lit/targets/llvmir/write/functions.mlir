// RUN: barrierc translate --mlir-to-llvmir %s | filecheck %s

// The heads of functions, and calls.

llvm.func extern_weak @declared(!llvm.ptr {llvm.noalias, llvm.align = 8, llvm.nocapture, llvm.byval = i64}, f32 {llvm.nofpclass = 519}, ...) -> (i8 {llvm.zeroext, llvm.range = #llvm.constant_range<i8, 0, 9>})

llvm.func internal fastcc @tuned() attributes {
    no_inline, no_unwind, alignment = 16, section = "hot", garbageCollector = "shadow-stack",
    target_cpu = "gfx942", target_features = #llvm.target_features<["+a", "-b"]>,
    frame_pointer = #llvm.framePointerKind<all>, uwtable_kind = #llvm.uwtableKind<sync>,
    vscale_range = #llvm.vscale_range<minRange = 1 : i32, maxRange = 4 : i32>,
    memory_effects = #llvm.memory_effects<other = none, argMem = read, inaccessibleMem = none, errnoMem = none, targetMem0 = none, targetMem1 = none>,
    passthrough = ["norecurse", ["key", "va\"lue"]], reqd_work_group_size = array<i32: 8, 1, 1>} {
  llvm.return
}

llvm.func amdgpu_kernelcc @calls(%p: !llvm.ptr, %f: f32, %i: i32) {
  llvm.call fastcc tail @tuned() {convergent, cold} : () -> ()
  %0 = llvm.call @declared(%p, %f, %i) vararg(!llvm.func<i8 (ptr, f32, ...)>) : (!llvm.ptr {llvm.byval = i64}, f32, i32) -> (i8 {llvm.zeroext})
  %1 = llvm.call %p(%f) ["tag"(%i : i32)] {fastmathFlags = #llvm.fastmath<afn>} : !llvm.ptr, (f32) -> f32
  %2 = llvm.inline_asm has_side_effects operand_attrs = [{elementtype = i32}] "mov $0, \"$1\"", "=r,*m,~{memory}" %p : (!llvm.ptr) -> i32
  %3 = llvm.call_intrinsic "llvm.ldexp"(%f, %i) : (f32, i32) -> f32
  %4 = llvm.call_intrinsic "llvm.canonicalize"(%f) : (f32) -> f32
  %5 = llvm.call_intrinsic "llvm.readcyclecounter"() : () -> i64
  %name = llvm.mlir.metadata_as_value #llvm.md_node<#llvm.md_string<"sp">>
  %6 = llvm.call_intrinsic "llvm.read_register.i64"(%name) : (!llvm.metadata) -> i64
  %none = llvm.mlir.none : token
  llvm.return
}

// CHECK: declare extern_weak zeroext range(i8 0, 9) i8 @declared(ptr noalias byval(i64) align 8 captures(none), float nofpclass(nan inf), ...)
// CHECK: define internal fastcc void @tuned() #0 section "hot" align 16 gc "shadow-stack" !reqd_work_group_size !1 {
// CHECK-NEXT: ret void
// CHECK: define amdgpu_kernel void @calls(ptr %0, float %1, i32 %2) {
// CHECK-NEXT: tail call fastcc void @tuned() #1
// CHECK-NEXT: %4 = call zeroext i8 (ptr, float, ...) @declared(ptr byval(i64) %0, float %1, i32 %2)
// CHECK-NEXT: %5 = call afn float %0(float %1) [ "tag"(i32 %2) ]
// CHECK-NEXT: %6 = call i32 asm sideeffect "mov $0, \22$1\22", "=r,*m,~{memory}"(ptr elementtype(i32) %0)
// CHECK-NEXT: %7 = call float @llvm.ldexp.f32.i32(float %1, i32 %2)
// CHECK-NEXT: %8 = call float @llvm.canonicalize.f32(float %1)
// CHECK-NEXT: %9 = call i64 @llvm.readcyclecounter()
// CHECK-NEXT: %10 = call i64 @llvm.read_register.i64(metadata !2)
// CHECK-NEXT: ret void
// CHECK: attributes #0 = { noinline norecurse nounwind memory(argmem: read) uwtable(sync) vscale_range(1,4) "frame-pointer"="all" "key"="va\22lue" "target-cpu"="gfx942" "target-features"="+a,-b" }
// CHECK-NEXT: attributes #1 = { cold convergent }
// CHECK: !llvm.module.flags = !{!0}
// CHECK: !0 = !{i32 2, !"Debug Info Version", i32 3}
// CHECK-NEXT: !1 = !{i32 8, i32 1, i32 1}
// CHECK-NEXT: !2 = !{!"sp"}
