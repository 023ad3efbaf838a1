; RUN: barrierc translate --import-llvm %s | FileCheck %s
; RUN: %if llvm %{ barrierc translate --import-llvm --to-llvmir %s | llvm-as -o %t %}

declare i32 @printf(ptr noundef captures(none), ...)
declare fastcc noundef range(i32 0, 8) i32 @pure(float nofpclass(nan pinf)) memory(argmem: read) nounwind
declare ptr @allocate(i64, i64 allocalign) allocsize(0) allockind("alloc,zeroed") alignstack(16) "alloc-family"="mine"

define ptx_kernel void @attributes(ptr byval({ i32 }) align 4 %s, i8 signext %c) #0 section "code" align 32 gc "shadow-stack" {
  ret void
}

define void @calls(ptr %f, float %x) {
  %a = call i32 (ptr, ...) @printf(ptr nonnull dereferenceable(4) %f, float %x)
  %b = tail call fastcc noundef i32 @pure(float %x) convergent cold
  %c = notail call nnan float %f(i32 1)
  %d = call { i32, i32 } asm sideeffect "mov $0, %tid.x;\0A", "=r,=r,*m"(ptr elementtype(i8) %f)
  ret void
}

define void @intrinsics(ptr %p, float %x, <2 x i1> %mask, <2 x i32> %v, ...) {
  %a = call nsz float @llvm.fma.f32(float %x, float %x, float 2.0)
  %b = call <2 x i32> @llvm.ctlz.v2i32(<2 x i32> %v, i1 true)
  %c = call i1 @llvm.is.fpclass.f32(float %x, i32 3)
  call void @llvm.memcpy.inline.p0.p0.i64(ptr align 4 %p, ptr %p, i64 8, i1 false)
  %d = call <2 x i32> @llvm.masked.load.v2i32.p0(ptr align 8 %p, <2 x i1> %mask, <2 x i32> %v)
  call void @llvm.masked.store.v2i32.p0(<2 x i32> %d, ptr %p, i32 4, <2 x i1> %mask)
  call void @llvm.assume(i1 true) [ "align"(ptr %p, i64 16) ]
  call void @llvm.va_start.p0(ptr %p)
  %e = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %f = call float @llvm.nvvm.rcp.approx.ftz.f(float %x)
  %g = call i32 @llvm.amdgcn.workitem.id.x()
  %h = call <2 x half> @llvm.ldexp.v2f16.v2i32(<2 x half> poison, <2 x i32> %v)
  ret void
}

attributes #0 = { nofree noinline optnone uwtable(sync) vscale_range(2) "frame-pointer"="all" "target-features"="+a,-b" "mine" }

; CHECK: module attributes {{.*}}llvm.data_layout = "", llvm.target_triple = ""} {
; CHECK:   llvm.func @printf(!llvm.ptr {llvm.nocapture, llvm.noundef}, ...) -> i32
; CHECK:   llvm.func fastcc @pure(f32 {llvm.nofpclass = 515 : i64}) -> (i32 {llvm.noundef, llvm.range = #llvm.constant_range<i32, 0, 8>}) attributes {memory_effects = #llvm.memory_effects<other = none, argMem = read, inaccessibleMem = none, errnoMem = none, targetMem0 = none, targetMem1 = none>, no_unwind}
; CHECK:   llvm.func @allocate(i64, i64 {llvm.allocalign}) -> !llvm.ptr attributes {allocsize = array<i32: 0>, passthrough = {{\[\[}}"allockind", "17"], ["alignstack", "16"], ["alloc-family", "mine"]]}
; CHECK:   llvm.func ptx_kernelcc @attributes(%arg0: !llvm.ptr {llvm.align = 4 : i64, llvm.byval = !llvm.struct<(i32)>}, %arg1: i8 {llvm.signext}) vscale_range(2, 2) attributes {alignment = 32 : i64, frame_pointer = #llvm.framePointerKind<all>, garbageCollector = "shadow-stack", no_inline, optimize_none, passthrough = ["nofree", "mine"], section = "code", target_features = #llvm.target_features<["+a", "-b"]>, uwtable_kind = #llvm.uwtableKind<sync>} {
; CHECK:   llvm.func @calls(%arg0: !llvm.ptr, %arg1: f32) {
; CHECK:     %0 = llvm.mlir.constant(1 : i32) : i32
; CHECK:     %1 = llvm.call @printf(%arg0, %arg1) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr {llvm.dereferenceable = 4 : i64, llvm.nonnull}, f32) -> i32
; CHECK:     %2 = llvm.call fastcc tail @pure(%arg1) {cold, convergent} : (f32) -> (i32 {llvm.noundef})
; CHECK:     %3 = llvm.call notail %arg0(%0) {fastmathFlags = #llvm.fastmath<nnan>} : !llvm.ptr, (i32) -> f32
; CHECK:     %4 = llvm.inline_asm has_side_effects asm_dialect = att operand_attrs = [{elementtype = i8}] "mov $0, %tid.x;\0A", "=r,=r,*m" %arg0 : (!llvm.ptr) -> !llvm.struct<(i32, i32)>
; CHECK:   llvm.func @intrinsics(%arg0: !llvm.ptr, %arg1: f32, %arg2: vector<2xi1>, %arg3: vector<2xi32>, ...) {
; CHECK:     %0 = llvm.mlir.constant(2.000000e+00 : f32) : f32
; CHECK:     %1 = llvm.mlir.constant(true) : i1
; CHECK:     %2 = llvm.mlir.constant(16 : i64) : i64
; CHECK:     %4 = llvm.intr.fma(%arg1, %arg1, %0) {fastmathFlags = #llvm.fastmath<nsz>} : (f32, f32, f32) -> f32
; CHECK:     %5 = "llvm.intr.ctlz"(%arg3) <{is_zero_poison = true}> : (vector<2xi32>) -> vector<2xi32>
; CHECK:     %6 = "llvm.intr.is.fpclass"(%arg1) <{bit = 3 : i32}> : (f32) -> i1
; CHECK:     "llvm.intr.memcpy.inline"(%arg0, %arg0) <{arg_attrs = [{llvm.align = 4 : i64}, {}], isVolatile = false, len = 8 : i64}> : (!llvm.ptr, !llvm.ptr) -> ()
; CHECK:     %7 = llvm.intr.masked.load %arg0, %arg2, %arg3 {alignment = 8 : i32} : (!llvm.ptr, vector<2xi1>, vector<2xi32>) -> vector<2xi32>
; CHECK:     llvm.intr.masked.store %7, %arg0, %arg2 {alignment = 4 : i32} : vector<2xi32>, vector<2xi1> into !llvm.ptr
; CHECK:     llvm.intr.assume %1 ["align"(%arg0, %2 : !llvm.ptr, i64)] : i1
; CHECK:     llvm.intr.vastart %arg0 : !llvm.ptr
; CHECK:     %8 = nvvm.read.ptx.sreg.tid.x : i32
; CHECK:     %9 = nvvm.rcp.approx.ftz.f %arg1 : f32
; CHECK:     %10 = llvm.call_intrinsic "llvm.amdgcn.workitem.id.x"() : () -> i32
; CHECK:     %11 = llvm.call_intrinsic "llvm.ldexp.v2f16.v2i32"(%3, %arg3)
