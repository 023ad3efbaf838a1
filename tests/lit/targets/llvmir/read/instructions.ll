; RUN: barrierc translate --import-llvm %s | FileCheck %s
; RUN: %if llvm %{ barrierc translate --import-llvm --to-llvmir %s | llvm-as -o %t %}

define i32 @integers(i32 %a, i32 %b, <2 x i8> %v) {
  %1 = add nuw nsw i32 %a, -1
  %2 = udiv exact i32 %1, u0xFF
  %3 = or disjoint i32 %2, %b
  %4 = icmp samesign ult i32 %3, 4294967295
  %5 = zext nneg i32 %3 to i64
  %6 = trunc nuw i64 %5 to i32
  %7 = select i1 %4, i32 %6, i32 poison
  %8 = freeze i32 %7
  %9 = icmp eq <2 x i8> %v, splat (i8 3)
  ret i32 %8
}

define half @floats(float %a, double %b) {
  %sum = fadd fast float %a, 1.5
  %product = fmul nnan contract float %sum, 0x3FB99999A0000000
  %negated = fneg nsz float %product
  %always = fcmp true double %b, 0x7FF8000000000001
  %narrow = fptrunc afn float %negated to half
  %less = fsub half %narrow, 0xH3C00
  ret half %less
}

define void @aggregates({ i32, [2 x float] } %s, <4 x float> %v, <vscale x 2 x i32> %w) {
  %x = extractvalue { i32, [2 x float] } %s, 1, 0
  %t = insertvalue { i32, [2 x float] } %s, float %x, 1, 1
  %u = insertelement <4 x float> %v, float %x, i64 3
  %y = extractelement <4 x float> %u, i32 0
  %picked = shufflevector <4 x float> %u, <4 x float> poison, <3 x i32> <i32 7, i32 poison, i32 0>
  %spread = shufflevector <vscale x 2 x i32> %w, <vscale x 2 x i32> poison, <vscale x 2 x i32> zeroinitializer
  ret void
}

define void @memory(ptr %p, i64 %i, <2 x i64> %lanes) {
  %slot = alloca i64
  %many = alloca float, i64 %i, align 16, addrspace(5)
  %field = getelementptr inbounds nuw { i8, [4 x i16] }, ptr %p, i64 %i, i32 1, i64 2
  %fields = getelementptr i8, ptr %p, <2 x i64> %lanes
  %a = load i16, ptr %field
  %b = load atomic volatile i32, ptr %p syncscope("agent") acquire, align 4
  store volatile i16 %a, ptr %slot, align 2
  store atomic i32 %b, ptr %p release, align 4
  %c = atomicrmw and ptr %p, i64 %i monotonic
  %d = cmpxchg weak ptr %p, i32 %b, i32 0 syncscope("") acq_rel monotonic
  fence syncscope("singlethread") seq_cst
  %e = va_arg ptr %p, double
  ret void
}

define i32 @branches(i32 %n, i1 %c) {
entry:
  br i1 %c, label %loop, label %"the end"
dead:
  %self = add i32 %self, 1
  br label %loop
"the end":
  %last = phi i32 [ 7, %entry ], [ %next, %loop ], [ %next, %loop ]
  ret i32 %last
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ], [ %self, %dead ]
  %next = add i32 %i, 1
  switch i32 %next, label %loop [
    i32 -3, label %"the end"
    i32 5, label %"the end"
    i32 6, label %never
  ]
never:
  unreachable
}

; What has no name takes the next number.
define i32 @numbering(i32, i32) {
  add i32 %0, %1
  br label %4
  ret i32 %3
}

define void @computed() {
  indirectbr ptr blockaddress(@computed, %target), [label %target]
target:
  ret void
}

; CHECK: module attributes {{.*}}llvm.data_layout = "", llvm.target_triple = ""} {
; CHECK:   llvm.func @integers(%arg0: i32, %arg1: i32, %arg2: vector<2xi8>) -> i32 {
; CHECK:     %0 = llvm.mlir.constant(-1 : i32) : i32
; CHECK:     %1 = llvm.mlir.constant(255 : i32) : i32
; CHECK:     %2 = llvm.mlir.poison : i32
; CHECK:     %3 = llvm.mlir.constant(dense<3> : vector<2xi8>) : vector<2xi8>
; CHECK:     %4 = llvm.add %arg0, %0 overflow<nsw, nuw> : i32
; CHECK:     %5 = llvm.udiv exact %4, %1 : i32
; CHECK:     %6 = llvm.or disjoint %5, %arg1 : i32
; CHECK:     %7 = llvm.icmp "ult" %6, %0 : i32
; CHECK:     %8 = llvm.zext nneg %6 : i32 to i64
; CHECK:     %9 = llvm.trunc %8 overflow<nuw> : i64 to i32
; CHECK:     %10 = llvm.select %7, %9, %2 : i1, i32
; CHECK:     %11 = llvm.freeze %10 : i32
; CHECK:     %12 = llvm.icmp "eq" %arg2, %3 : vector<2xi8>
; CHECK:     llvm.return %11 : i32
; CHECK:   llvm.func @floats(%arg0: f32, %arg1: f64) -> f16 {
; CHECK:     %0 = llvm.mlir.constant(1.500000e+00 : f32) : f32
; CHECK:     %1 = llvm.mlir.constant(1.000000e-01 : f32) : f32
; CHECK:     %2 = llvm.mlir.constant(0x7FF8000000000001 : f64) : f64
; CHECK:     %3 = llvm.mlir.constant(1.000000e+00 : f16) : f16
; CHECK:     %4 = llvm.fadd %arg0, %0 {fastmathFlags = #llvm.fastmath<fast>} : f32
; CHECK:     %5 = llvm.fmul %4, %1 {fastmathFlags = #llvm.fastmath<nnan, contract>} : f32
; CHECK:     %6 = llvm.fneg %5 {fastmathFlags = #llvm.fastmath<nsz>} : f32
; CHECK:     %7 = llvm.fcmp "_true" %arg1, %2 : f64
; CHECK:     %8 = llvm.fptrunc %6 fastmath<afn> : f32 to f16
; CHECK:     %9 = llvm.fsub %8, %3 : f16
; CHECK:     llvm.return %9 : f16
; CHECK:   llvm.func @aggregates(%arg0: !llvm.struct<(i32, array<2 x f32>)>, %arg1: vector<4xf32>, %arg2: vector<[2]xi32>) {
; CHECK:     %0 = llvm.mlir.constant(3 : i64) : i64
; CHECK:     %1 = llvm.mlir.constant(0 : i32) : i32
; CHECK:     %2 = llvm.mlir.poison : vector<4xf32>
; CHECK:     %3 = llvm.mlir.poison : vector<[2]xi32>
; CHECK:     %4 = llvm.extractvalue %arg0[1, 0] : !llvm.struct<(i32, array<2 x f32>)>
; CHECK:     %5 = llvm.insertvalue %4, %arg0[1, 1] : !llvm.struct<(i32, array<2 x f32>)>
; CHECK:     %6 = llvm.insertelement %4, %arg1[%0 : i64] : vector<4xf32>
; CHECK:     %7 = llvm.extractelement %6[%1 : i32] : vector<4xf32>
; CHECK:     %8 = llvm.shufflevector %6, %2 [7, -1, 0] : vector<4xf32>
; CHECK:     %9 = llvm.shufflevector %arg2, %3 [0, 0] : vector<[2]xi32>
; CHECK:   llvm.func @memory(%arg0: !llvm.ptr, %arg1: i64, %arg2: vector<2xi64>) {
; CHECK:     %0 = llvm.mlir.constant(1 : i32) : i32
; CHECK:     %1 = llvm.mlir.constant(2 : i64) : i64
; CHECK:     %2 = llvm.mlir.constant(0 : i32) : i32
; CHECK:     %3 = llvm.alloca %0 x i64 {alignment = 8 : i64} : (i32) -> !llvm.ptr
; CHECK:     %4 = llvm.alloca %arg1 x f32 {alignment = 16 : i64} : (i64) -> !llvm.ptr<5>
; CHECK:     %5 = llvm.getelementptr inbounds|nuw %arg0[%arg1, 1, %1] : (!llvm.ptr, i64, i64) -> !llvm.ptr, !llvm.struct<(i8, array<4 x i16>)>
; CHECK:     %6 = llvm.getelementptr %arg0[%arg2] : (!llvm.ptr, vector<2xi64>) -> vector<2x!llvm.ptr>, i8
; CHECK:     %7 = llvm.load %5 {alignment = 2 : i64} : !llvm.ptr -> i16
; CHECK:     %8 = llvm.load volatile %arg0 atomic syncscope("agent") acquire {alignment = 4 : i64} : !llvm.ptr -> i32
; CHECK:     llvm.store volatile %7, %3 {alignment = 2 : i64} : i16, !llvm.ptr
; CHECK:     llvm.store %8, %arg0 atomic release {alignment = 4 : i64} : i32, !llvm.ptr
; CHECK:     %9 = llvm.atomicrmw _and %arg0, %arg1 monotonic {alignment = 8 : i64} : !llvm.ptr, i64
; CHECK:     %10 = llvm.cmpxchg weak %arg0, %8, %2 acq_rel monotonic {alignment = 4 : i64} : !llvm.ptr, i32
; CHECK:     llvm.fence syncscope("singlethread") seq_cst
; CHECK:     %11 = llvm.va_arg %arg0 : (!llvm.ptr) -> f64
; CHECK:   llvm.func @branches(%arg0: i32, %arg1: i1) -> i32 {
; CHECK:     %0 = llvm.mlir.constant(0 : i32) : i32
; CHECK:     %1 = llvm.mlir.constant(7 : i32) : i32
; CHECK:     %2 = llvm.mlir.constant(1 : i32) : i32
; CHECK:     llvm.cond_br %arg1, ^bb2(%0 : i32), ^bb1(%1 : i32)
; CHECK:   ^bb1(%3: i32):
; CHECK:     llvm.return %3 : i32
; CHECK:   ^bb2(%4: i32):
; CHECK:     %5 = llvm.add %4, %2 : i32
; CHECK:     llvm.switch %5 : i32, ^bb2(%5 : i32) [
; CHECK:       -3: ^bb1(%5 : i32),
; CHECK:       5: ^bb1(%5 : i32),
; CHECK:       6: ^bb3
; CHECK:     ]
; CHECK:   ^bb3:
; CHECK:     llvm.unreachable
; CHECK:   llvm.func @numbering(%arg0: i32, %arg1: i32) -> i32 {
; CHECK:     %0 = llvm.add %arg0, %arg1 : i32
; CHECK:     llvm.br ^bb1
; CHECK:   ^bb1:
; CHECK:     llvm.return %0 : i32
; CHECK:   llvm.func @computed() {
; CHECK:     %0 = llvm.blockaddress <function = @computed, tag = <id = 1>> : !llvm.ptr
; CHECK:     llvm.indirectbr %0 : !llvm.ptr, [
; CHECK:     ^bb1
; CHECK:     ]
; CHECK:   ^bb1:
; CHECK:     llvm.blocktag <id = 1>
