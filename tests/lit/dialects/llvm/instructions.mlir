// RUN: barrierc opt %s | filecheck %s
// RUN: barrierc opt %s --mlir-print-op-generic | barrierc opt | filecheck %s

llvm.func @integers(%a: i32, %b: i32, %p: !llvm.ptr) {
  %0 = llvm.add %a, %b overflow<nuw, nsw> : i32
  %1 = llvm.sub %a, %b : i32
  %2 = llvm.mul %a, %b overflow<none> : i32
  %3 = llvm.udiv exact %a, %b : i32
  %4 = llvm.sdiv %a, %b : i32
  %5 = llvm.urem %a, %b : i32
  %6 = llvm.srem %a, %b : i32
  %7 = llvm.and %a, %b : i32
  %8 = llvm.or disjoint %a, %b : i32
  %9 = llvm.xor %a, %b : i32
  %10 = llvm.shl %a, %b : i32
  %11 = llvm.lshr %a, %b : i32
  %12 = llvm.ashr exact %a, %b : i32
  %13 = llvm.icmp "ult" %a, %b : i32
  %14 = llvm.select %13, %a, %b : i1, i32
  %15 = llvm.freeze %a : i32
  %16 = llvm.sext %a : i32 to i64
  %17 = llvm.zext nneg %a : i32 to i64
  %18 = llvm.trunc %a overflow<nuw> : i32 to i8
  %19 = llvm.ptrtoint %p : !llvm.ptr to i32
  %20 = llvm.ptrtoaddr %p : !llvm.ptr to i64
  %21 = llvm.inttoptr %20 dereferenceable<bytes = 4, mayBeNull = true> : i64 to !llvm.ptr
  %22 = llvm.addrspacecast %p : !llvm.ptr to !llvm.ptr<3>
  llvm.return
}

llvm.func @floats(%x: f32, %n: i32) -> f32 {
  %0 = llvm.fadd %x, %x {fastmathFlags = #llvm.fastmath<contract, nnan>} : f32
  %1 = llvm.fsub %x, %x : f32
  %2 = llvm.fmul %x, %x : f32
  %3 = llvm.fdiv %x, %x : f32
  %4 = llvm.frem %x, %x : f32
  %5 = llvm.fneg %x : f32
  %6 = llvm.fcmp "une" %x, %x : f32
  %7 = llvm.fpext %x fastmath<fast> : f32 to f64
  %8 = llvm.fptrunc %x : f32 to bf16
  %9 = llvm.fptosi %x : f32 to i32
  %10 = llvm.fptoui %x : f32 to i32
  %11 = llvm.sitofp %n : i32 to f32
  %12 = llvm.uitofp %n : i32 to f32
  %13 = llvm.bitcast %n : i32 to f32
  llvm.return %13 : f32
}

llvm.func @memory(%p: !llvm.ptr<1>, %n: i32) {
  %0 = llvm.alloca %n x !llvm.array<4 x f32> {alignment = 16} : (i32) -> !llvm.ptr
  %1 = llvm.getelementptr inbounds|nuw %p[%n, 1] : (!llvm.ptr<1>, i32) -> !llvm.ptr<1>, !llvm.struct<(i8, i32)>
  %2 = llvm.load volatile %1 atomic syncscope("agent") acquire {alignment = 4} : !llvm.ptr<1> -> i32
  llvm.store %2, %p {nontemporal} : i32, !llvm.ptr<1>
  %3 = llvm.atomicrmw umax %p, %n monotonic : !llvm.ptr<1>, i32
  %4 = llvm.cmpxchg weak %p, %n, %3 acq_rel monotonic : !llvm.ptr<1>, i32
  llvm.fence syncscope("workgroup") release
  llvm.return
}

llvm.func @aggregates(%v: vector<4xf16>, %n: i32) {
  %0 = llvm.mlir.undef : !llvm.struct<"pair", (i32, array<2 x i32>)>
  %1 = llvm.insertvalue %n, %0[1, 0] : !llvm.struct<"pair", (i32, array<2 x i32>)>
  %2 = llvm.extractvalue %1[1] : !llvm.struct<"pair", (i32, array<2 x i32>)>
  %3 = llvm.extractelement %v[%n : i32] : vector<4xf16>
  %4 = llvm.insertelement %3, %v[%n : i32] : vector<4xf16>
  %5 = llvm.mlir.poison : vector<4xf16>
  %6 = llvm.shufflevector %4, %5 [3, -1] : vector<4xf16>
  %7 = llvm.mlir.zero : !llvm.struct<packed (i8, ptr)>
  %8 = llvm.mlir.constant(dense<[1.0, 2.0]> : tensor<2xf32>) : !llvm.array<2 x f32>
  %9 = llvm.mlir.none : token
  llvm.return
}

llvm.func @branches(%c: i1, %n: i32) {
  %0 = llvm.blockaddress <function = @branches, tag = <id = 7>> : !llvm.ptr
  llvm.cond_br %c weights([1, 9]), ^choose(%n : i32), ^jump
^choose(%m: i32):
  llvm.switch %m : i32, ^jump [-1: ^choose(%n : i32), 4: ^end]
^jump:
  llvm.indirectbr %0 : !llvm.ptr, [^tagged]
^tagged:
  llvm.blocktag <id = 7>
  llvm.br ^end
^end:
  llvm.unreachable
}

llvm.func @print(!llvm.ptr, ...) -> i32

llvm.func @calls(%p: !llvm.ptr, %n: i32) {
  %0 = llvm.call @print(%p, %n) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr {llvm.nonnull}, i32) -> i32
  llvm.call fastcc tail %p(%n) ["deopt"(%n : i32)] {convergent} : !llvm.ptr, (i32) -> ()
  %1 = llvm.call_intrinsic "llvm.ctpop.i32"(%n) : (i32) -> i32
  %2 = llvm.inline_asm has_side_effects asm_dialect = att "mov $0, $1", "=r,r" %n : (i32) -> i32
  %3 = llvm.va_arg %p : (!llvm.ptr) -> i32
  llvm.return
}

// CHECK: llvm.func @integers(%arg0: i32, %arg1: i32, %arg2: !llvm.ptr) {
// CHECK: %0 = llvm.add %arg0, %arg1 overflow<nsw, nuw> : i32
// CHECK: %1 = llvm.sub %arg0, %arg1 : i32
// CHECK: %2 = llvm.mul %arg0, %arg1 : i32
// CHECK: %3 = llvm.udiv exact %arg0, %arg1 : i32
// CHECK: %4 = llvm.sdiv %arg0, %arg1 : i32
// CHECK: %5 = llvm.urem %arg0, %arg1 : i32
// CHECK: %6 = llvm.srem %arg0, %arg1 : i32
// CHECK: %7 = llvm.and %arg0, %arg1 : i32
// CHECK: %8 = llvm.or disjoint %arg0, %arg1 : i32
// CHECK: %9 = llvm.xor %arg0, %arg1 : i32
// CHECK: %10 = llvm.shl %arg0, %arg1 : i32
// CHECK: %11 = llvm.lshr %arg0, %arg1 : i32
// CHECK: %12 = llvm.ashr exact %arg0, %arg1 : i32
// CHECK: %13 = llvm.icmp "ult" %arg0, %arg1 : i32
// CHECK: %14 = llvm.select %13, %arg0, %arg1 : i1, i32
// CHECK: %15 = llvm.freeze %arg0 : i32
// CHECK: %16 = llvm.sext %arg0 : i32 to i64
// CHECK: %17 = llvm.zext nneg %arg0 : i32 to i64
// CHECK: %18 = llvm.trunc %arg0 overflow<nuw> : i32 to i8
// CHECK: %19 = llvm.ptrtoint %arg2 : !llvm.ptr to i32
// CHECK: %20 = llvm.ptrtoaddr %arg2 : !llvm.ptr to i64
// CHECK: %21 = llvm.inttoptr %20 dereferenceable<bytes = 4, mayBeNull = true> : i64 to !llvm.ptr
// CHECK: %22 = llvm.addrspacecast %arg2 : !llvm.ptr to !llvm.ptr<3>
// CHECK: llvm.return
// CHECK: llvm.func @floats(%arg0: f32, %arg1: i32) -> f32 {
// CHECK: %0 = llvm.fadd %arg0, %arg0 {fastmathFlags = #llvm.fastmath<nnan, contract>} : f32
// CHECK: %1 = llvm.fsub %arg0, %arg0 : f32
// CHECK: %2 = llvm.fmul %arg0, %arg0 : f32
// CHECK: %3 = llvm.fdiv %arg0, %arg0 : f32
// CHECK: %4 = llvm.frem %arg0, %arg0 : f32
// CHECK: %5 = llvm.fneg %arg0 : f32
// CHECK: %6 = llvm.fcmp "une" %arg0, %arg0 : f32
// CHECK: %7 = llvm.fpext %arg0 fastmath<fast> : f32 to f64
// CHECK: %8 = llvm.fptrunc %arg0 : f32 to bf16
// CHECK: %9 = llvm.fptosi %arg0 : f32 to i32
// CHECK: %10 = llvm.fptoui %arg0 : f32 to i32
// CHECK: %11 = llvm.sitofp %arg1 : i32 to f32
// CHECK: %12 = llvm.uitofp %arg1 : i32 to f32
// CHECK: %13 = llvm.bitcast %arg1 : i32 to f32
// CHECK: llvm.return %13 : f32
// CHECK: llvm.func @memory(%arg0: !llvm.ptr<1>, %arg1: i32) {
// CHECK: %0 = llvm.alloca %arg1 x !llvm.array<4 x f32> {alignment = 16 : i64} : (i32) -> !llvm.ptr
// CHECK: %1 = llvm.getelementptr inbounds|nuw %arg0[%arg1, 1] : (!llvm.ptr<1>, i32) -> !llvm.ptr<1>, !llvm.struct<(i8, i32)>
// CHECK: %2 = llvm.load volatile %1 atomic syncscope("agent") acquire {alignment = 4 : i64} : !llvm.ptr<1> -> i32
// CHECK: llvm.store %2, %arg0 {nontemporal} : i32, !llvm.ptr<1>
// CHECK: %3 = llvm.atomicrmw umax %arg0, %arg1 monotonic : !llvm.ptr<1>, i32
// CHECK: %4 = llvm.cmpxchg weak %arg0, %arg1, %3 acq_rel monotonic : !llvm.ptr<1>, i32
// CHECK: llvm.fence syncscope("workgroup") release
// CHECK: llvm.return
// CHECK: llvm.func @aggregates(%arg0: vector<4xf16>, %arg1: i32) {
// CHECK: %0 = llvm.mlir.undef : !llvm.struct<"pair", (i32, array<2 x i32>)>
// CHECK: %1 = llvm.insertvalue %arg1, %0[1, 0] : !llvm.struct<"pair", (i32, array<2 x i32>)>
// CHECK: %2 = llvm.extractvalue %1[1] : !llvm.struct<"pair", (i32, array<2 x i32>)>
// CHECK: %3 = llvm.extractelement %arg0[%arg1 : i32] : vector<4xf16>
// CHECK: %4 = llvm.insertelement %3, %arg0[%arg1 : i32] : vector<4xf16>
// CHECK: %5 = llvm.mlir.poison : vector<4xf16>
// CHECK: %6 = llvm.shufflevector %4, %5 [3, -1] : vector<4xf16>
// CHECK: %7 = llvm.mlir.zero : !llvm.struct<packed (i8, ptr)>
// CHECK: %8 = llvm.mlir.constant(dense<[1.000000e+00, 2.000000e+00]> : tensor<2xf32>) : !llvm.array<2 x f32>
// CHECK: %9 = llvm.mlir.none : token
// CHECK: llvm.return
// CHECK: llvm.func @branches(%arg0: i1, %arg1: i32) {
// CHECK: %0 = llvm.blockaddress <function = @branches, tag = <id = 7>> : !llvm.ptr
// CHECK: llvm.cond_br %arg0 weights([1, 9]), ^bb1(%arg1 : i32), ^bb2
// CHECK: ^bb1(%1: i32):
// CHECK: llvm.switch %1 : i32, ^bb2 [
// CHECK: -1: ^bb1(%arg1 : i32),
// CHECK: 4: ^bb4
// CHECK: ]
// CHECK: ^bb2:
// CHECK: llvm.indirectbr %0 : !llvm.ptr, [
// CHECK: ^bb3
// CHECK: ]
// CHECK: ^bb3:
// CHECK: llvm.blocktag <id = 7>
// CHECK: llvm.br ^bb4
// CHECK: ^bb4:
// CHECK: llvm.unreachable
// CHECK: llvm.func @print(!llvm.ptr, ...) -> i32
// CHECK: llvm.func @calls(%arg0: !llvm.ptr, %arg1: i32) {
// CHECK: %0 = llvm.call @print(%arg0, %arg1) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr {llvm.nonnull}, i32) -> i32
// CHECK: llvm.call fastcc tail %arg0(%arg1) ["deopt"(%arg1 : i32)] {convergent} : !llvm.ptr, (i32) -> ()
// CHECK: %1 = llvm.call_intrinsic "llvm.ctpop.i32"(%arg1) : (i32) -> i32
// CHECK: %2 = llvm.inline_asm has_side_effects asm_dialect = att "mov $0, $1", "=r,r" %arg1 : (i32) -> i32
// CHECK: %3 = llvm.va_arg %arg0 : (!llvm.ptr) -> i32
// CHECK: llvm.return
