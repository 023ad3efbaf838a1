// RUN: barrierc translate --to-llvmir %s | filecheck %s

#file = #llvm.di_file<"kernel.py" in "/src">
#library = #llvm.di_file<"standard.py" in "/lib">
#unit = #llvm.di_compile_unit<id = distinct[0]<>, sourceLanguage = DW_LANG_C, file = #file, producer = "triton", isOptimized = true, emissionKind = LineTablesOnly>
#type = #llvm.di_subroutine_type<callingConvention = DW_CC_normal>
#kernel = #llvm.di_subprogram<recId = distinct[1]<>, id = distinct[2]<>, compileUnit = #unit, scope = #file, name = "kernel", file = #file, line = 10, scopeLine = 10, subprogramFlags = "Definition|Optimized", type = #type>
#helper = #llvm.di_subprogram<id = distinct[3]<>, compileUnit = #unit, scope = #library, name = "helper", file = #library, line = 3, subprogramFlags = Definition, type = #type>
#included = #llvm.di_lexical_block_file<scope = #kernel, file = #library, discriminator = 0>
#block = #llvm.di_lexical_block<scope = #kernel, file = #file, line = 20, column = 2>
#call = loc("kernel.py":12:5)
#loop = #llvm.loop_annotation<mustProgress = true, startLoc = loc(fused<#block>["kernel.py":20:2]), endLoc = loc(fused<#block>["kernel.py":22:1])>

// CHECK: define void @kernel(i32 %0, ptr %1) !dbg !3 {
llvm.func @kernel(%x: i32, %p: !llvm.ptr) {
  // CHECK-NEXT: %3 = add i32 %0, %0, !dbg !6
  // CHECK-NEXT: %4 = add i32 %0, %0, !dbg !6
  %0 = llvm.add %x, %x : i32 loc(#call)
  %1 = llvm.add %x, %x : i32 loc("name"("kernel.py":12:5))
  // CHECK-NEXT: %5 = add i32 %0, %0{{$}}
  %2 = llvm.add %x, %x : i32 loc(unknown)
  // CHECK-NEXT: %6 = load i32, ptr %1, align 4, !dbg !7, !nontemporal !10
  %3 = llvm.load %p {nontemporal} : !llvm.ptr -> i32 loc(callsite(fused<#helper>["standard.py":4:9] at #call))
  // A callee that names no scope counts as its caller.
  // CHECK-NEXT: %7 = add i32 %0, %0, !dbg !6
  %4 = llvm.add %x, %x : i32 loc(callsite("standard.py":4:9 at #call))
  // CHECK-NEXT: %8 = add i32 %0, %0, !dbg !11
  %5 = llvm.add %x, %x : i32 loc(fused<#included>["standard.py":7:70000])
  // Several places keep what they share.
  // CHECK-NEXT: %9 = add i32 %0, %0, !dbg !13
  // CHECK-NEXT: %10 = add i32 %0, %0, !dbg !14
  // CHECK-NEXT: %11 = add i32 %0, %0, !dbg !15
  %6 = llvm.add %x, %x : i32 loc(fused[#call, "kernel.py":12:9])
  %7 = llvm.add %x, %x : i32 loc(fused[#call, fused<#block>["kernel.py":21:5]])
  %8 = llvm.add %x, %x : i32 loc(fused[callsite(fused<#helper>["standard.py":4:9] at #call), callsite(fused<#helper>["standard.py":4:1] at "kernel.py":12:9)])
  // CHECK-NEXT: br label %12, !dbg !6
  llvm.br ^loop(%x : i32) loc(#call)
  // CHECK: phi i32 [ %13, %12 ], [ %0, %2 ], !dbg !16
^loop(%i: i32 loc(fused<#block>["kernel.py":20:2])):
  // CHECK-NEXT: br label %12, !dbg !6, !llvm.loop !18
  llvm.br ^loop(%i : i32) {loop_annotation = #loop} loc(#call)
} loc(fused<#kernel>["kernel.py":10:1])

// CHECK: define void @plain() {
// CHECK-NEXT: ret void{{$}}
llvm.func @plain() {
  llvm.return loc(#call)
}

// CHECK: !llvm.dbg.cu = !{!0}
// CHECK: !0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, producer: "triton", isOptimized: true, runtimeVersion: 0, emissionKind: LineTablesOnly)
// CHECK-NEXT: !1 = !DIFile(filename: "kernel.py", directory: "/src")
// CHECK-NEXT: !2 = !{i32 2, !"Debug Info Version", i32 3}
// CHECK-NEXT: !3 = distinct !DISubprogram(name: "kernel", scope: !1, file: !1, line: 10, type: !4, scopeLine: 10, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
// CHECK-NEXT: !4 = !DISubroutineType(cc: DW_CC_normal, types: !5)
// CHECK-NEXT: !5 = !{}
// CHECK-NEXT: !6 = !DILocation(line: 12, column: 5, scope: !3)
// CHECK-NEXT: !7 = !DILocation(line: 4, column: 9, scope: !8, inlinedAt: !6)
// CHECK-NEXT: !8 = distinct !DISubprogram(name: "helper", scope: !9, file: !9, line: 3,
// CHECK: !11 = !DILocation(line: 7, scope: !12)
// CHECK-NEXT: !12 = distinct !DILexicalBlockFile(scope: !3, file: !9, discriminator: 0)
// CHECK-NEXT: !13 = !DILocation(line: 12, scope: !3)
// CHECK-NEXT: !14 = !DILocation(line: 0, scope: !3)
// CHECK-NEXT: !15 = !DILocation(line: 4, scope: !8, inlinedAt: !13)
// CHECK-NEXT: !16 = !DILocation(line: 20, column: 2, scope: !17)
// CHECK-NEXT: !17 = distinct !DILexicalBlock(scope: !3, file: !1, line: 20, column: 2)
// CHECK-NEXT: !18 = distinct !{!18, !16, !19, !20}
// CHECK-NEXT: !19 = !DILocation(line: 22, column: 1, scope: !17)
