// RUN: barrierc translate --mlir-to-llvmir %s | filecheck %s

// Each op that is one instruction, with its flags.

// CHECK: define void @integers(i32 %0, i32 %1) {
// CHECK-NEXT: %3 = add nuw nsw i32 %0, %1
// CHECK-NEXT: %4 = sub nsw i32 %0, %1
// CHECK-NEXT: %5 = mul i32 %0, %1
// CHECK-NEXT: %6 = udiv exact i32 %0, %1
// CHECK-NEXT: %7 = sdiv i32 %0, %1
// CHECK-NEXT: %8 = urem i32 %0, %1
// CHECK-NEXT: %9 = srem i32 %0, %1
// CHECK-NEXT: %10 = and i32 %0, %1
// CHECK-NEXT: %11 = or disjoint i32 %0, %1
// CHECK-NEXT: %12 = xor i32 %0, %1
// CHECK-NEXT: %13 = shl nuw i32 %0, %1
// CHECK-NEXT: %14 = lshr exact i32 %0, %1
// CHECK-NEXT: %15 = ashr i32 %0, %1
// CHECK-NEXT: %16 = icmp sle i32 %0, %1
// CHECK-NEXT: %17 = select i1 %16, i32 %0, i32 %1
// CHECK-NEXT: %18 = freeze i32 %17
llvm.func @integers(%a: i32, %b: i32) {
  %0 = llvm.add %a, %b overflow<nsw, nuw> : i32
  %1 = llvm.sub %a, %b overflow<nsw> : i32
  %2 = llvm.mul %a, %b : i32
  %3 = llvm.udiv exact %a, %b : i32
  %4 = llvm.sdiv %a, %b : i32
  %5 = llvm.urem %a, %b : i32
  %6 = llvm.srem %a, %b : i32
  %7 = llvm.and %a, %b : i32
  %8 = llvm.or disjoint %a, %b : i32
  %9 = llvm.xor %a, %b : i32
  %10 = llvm.shl %a, %b overflow<nuw> : i32
  %11 = llvm.lshr exact %a, %b : i32
  %12 = llvm.ashr %a, %b : i32
  %13 = llvm.icmp "sle" %a, %b : i32
  %14 = llvm.select %13, %a, %b {fastmathFlags = #llvm.fastmath<fast>} : i1, i32
  %15 = llvm.freeze %14 : i32
  llvm.return
}

// CHECK: define void @floats(float %0, float %1) {
// CHECK-NEXT: %3 = fadd fast float %0, %1
// CHECK-NEXT: %4 = fsub reassoc nnan float %0, %1
// CHECK-NEXT: %5 = fmul float %0, %1
// CHECK-NEXT: %6 = fdiv float %0, %1
// CHECK-NEXT: %7 = frem float %0, %1
// CHECK-NEXT: %8 = fneg float %0
// CHECK-NEXT: %9 = fcmp nsz true float %0, %1
llvm.func @floats(%a: f32, %b: f32) {
  %0 = llvm.fadd %a, %b {fastmathFlags = #llvm.fastmath<fast>} : f32
  %1 = llvm.fsub %a, %b {fastmathFlags = #llvm.fastmath<nnan, reassoc>} : f32
  %2 = llvm.fmul %a, %b : f32
  %3 = llvm.fdiv %a, %b : f32
  %4 = llvm.frem %a, %b : f32
  %5 = llvm.fneg %a : f32
  %6 = llvm.fcmp "_true" %a, %b {fastmathFlags = #llvm.fastmath<nsz>} : f32
  llvm.return
}

// CHECK: define i32 @casts(i32 %0, float %1, ptr %2) {
// CHECK-NEXT: %4 = trunc nuw i32 %0 to i8
// CHECK-NEXT: %5 = zext nneg i32 %0 to i64
// CHECK-NEXT: %6 = sext i32 %0 to i64
// CHECK-NEXT: %7 = fptrunc float %1 to bfloat
// CHECK-NEXT: %8 = fpext float %1 to x86_fp80
// CHECK-NEXT: %9 = fptoui float %1 to i32
// CHECK-NEXT: %10 = fptosi float %1 to i32
// CHECK-NEXT: %11 = uitofp i32 %0 to half
// CHECK-NEXT: %12 = sitofp i32 %0 to fp128
// CHECK-NEXT: %13 = ptrtoint ptr %2 to i64
// CHECK-NEXT: %14 = ptrtoaddr ptr %2 to i64
// CHECK-NEXT: %15 = inttoptr i32 %0 to ptr, !dereferenceable !1
// CHECK-NEXT: %16 = addrspacecast ptr %2 to ptr addrspace(3)
// CHECK-NEXT: %17 = bitcast float %1 to <2 x i16>
// CHECK-NEXT: ret i32 %0
llvm.func @casts(%i: i32, %f: f32, %p: !llvm.ptr) -> i32 {
  %0 = llvm.trunc %i overflow<nuw> : i32 to i8
  %1 = llvm.zext nneg %i : i32 to i64
  %2 = llvm.sext %i : i32 to i64
  %3 = llvm.fptrunc %f : f32 to bf16
  %4 = llvm.fpext %f : f32 to f80
  %5 = llvm.fptoui %f : f32 to i32
  %6 = llvm.fptosi %f : f32 to i32
  %7 = llvm.uitofp %i : i32 to f16
  %8 = llvm.sitofp %i : i32 to f128
  %9 = llvm.ptrtoint %p : !llvm.ptr to i64
  %10 = llvm.ptrtoaddr %p : !llvm.ptr to i64
  %11 = llvm.inttoptr %i dereferenceable<bytes = 8> : i32 to !llvm.ptr
  %12 = llvm.addrspacecast %p : !llvm.ptr to !llvm.ptr<3>
  %13 = llvm.bitcast %f : f32 to vector<2xi16>
  %same = llvm.bitcast %i : i32 to i32
  llvm.return %same : i32
}

// CHECK: define void @members({ i8, [2 x float] } %0, <2 x float> %1, i32 %2) {
// CHECK-NEXT: %4 = extractvalue { i8, [2 x float] } %0, 1, 0
// CHECK-NEXT: %5 = insertvalue { i8, [2 x float] } %0, float %4, 1, 1
// CHECK-NEXT: %6 = extractelement <2 x float> %1, i32 %2
// CHECK-NEXT: %7 = insertelement <2 x float> %1, float %6, i32 %2
// CHECK-NEXT: %8 = shufflevector <2 x float> %1, <2 x float> %7, <3 x i32> <i32 3, i32 poison, i32 0>
llvm.func @members(%s: !llvm.struct<(i8, array<2 x f32>)>, %v: vector<2xf32>, %i: i32) {
  %0 = llvm.extractvalue %s[1, 0] : !llvm.struct<(i8, array<2 x f32>)>
  %1 = llvm.insertvalue %0, %s[1, 1] : !llvm.struct<(i8, array<2 x f32>)>
  %2 = llvm.extractelement %v[%i : i32] : vector<2xf32>
  %3 = llvm.insertelement %2, %v[%i : i32] : vector<2xf32>
  %4 = llvm.shufflevector %v, %3 [3, -1, 0] : vector<2xf32>
  llvm.return
}

// CHECK: define void @memory(ptr %0, i64 %1, i32 %2) {
// CHECK-NEXT: %4 = alloca { i8, double }, align 8
// CHECK-NEXT: %5 = alloca i16, i64 %1, align 32, addrspace(5)
// CHECK-NEXT: %6 = getelementptr inbounds nuw { i8, double }, ptr %4, i64 %1, i32 1
// CHECK-NEXT: %7 = load <3 x float>, ptr %6, align 16
// CHECK-NEXT: %8 = load atomic volatile i32, ptr %0 syncscope("agent") acquire, align 4
// CHECK-NEXT: %9 = load i64, ptr %0, align 4, !invariant.load !2, !nontemporal !3
// CHECK-NEXT: store i32 %2, ptr %0, align 4, !invariant.group !2
// CHECK-NEXT: %10 = atomicrmw volatile and ptr %0, i32 %2 acq_rel, align 4
// CHECK-NEXT: %11 = cmpxchg weak ptr %0, i32 %2, i32 %10 syncscope("block") seq_cst monotonic, align 4
// CHECK-NEXT: fence syncscope("workgroup") release
// CHECK-NEXT: %12 = va_arg ptr %0, double
// CHECK-NEXT: unreachable
llvm.func @memory(%p: !llvm.ptr, %n: i64, %x: i32) {
  %one = llvm.mlir.constant(1 : i32) : i32
  %0 = llvm.alloca %one x !llvm.struct<(i8, f64)> : (i32) -> !llvm.ptr
  %1 = llvm.alloca %n x i16 {alignment = 32} : (i64) -> !llvm.ptr<5>
  %2 = llvm.getelementptr inbounds|nuw %0[%n, 1] : (!llvm.ptr, i64) -> !llvm.ptr, !llvm.struct<(i8, f64)>
  %3 = llvm.load %2 : !llvm.ptr -> vector<3xf32>
  %4 = llvm.load volatile %p atomic syncscope("agent") acquire {alignment = 4} : !llvm.ptr -> i32
  %5 = llvm.load %p invariant {nontemporal} : !llvm.ptr -> i64
  llvm.store %x, %p invariant_group : i32, !llvm.ptr
  %6 = llvm.atomicrmw volatile _and %p, %x acq_rel : !llvm.ptr, i32
  %7 = llvm.cmpxchg weak %p, %x, %6 syncscope("block") seq_cst monotonic : !llvm.ptr, i32
  llvm.fence syncscope("workgroup") release
  %8 = llvm.va_arg %p : (!llvm.ptr) -> f64
  llvm.unreachable
}

// CHECK-LABEL: @assembly_of_type_void
// CHECK-NEXT: call void asm sideeffect "exit;", ""()
// CHECK-NEXT: %2 = add i32 %0, %0
llvm.func @assembly_of_type_void(%x: i32) {
  %0 = llvm.inline_asm has_side_effects "exit;", "" : () -> !llvm.void
  %1 = llvm.add %x, %x : i32
  llvm.return
}
