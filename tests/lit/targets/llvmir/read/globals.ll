; RUN: barrierc translate --import-llvm %s | FileCheck %s
; RUN: %if llvm %{ barrierc translate --import-llvm --to-llvmir %s | llvm-as -o %t %}

%pair = type { %inner, ptr }
%inner = type <{ i8, i16 }>
%handle = type opaque
$shared = comdat any

@number = internal addrspace(3) global i32 -2, align 8
@text = private unnamed_addr constant [4 x i8] c"a\22\\\00", section "strings"
@bytes = constant [2 x i8] [i8 104, i8 105]
@matrix = global [2 x [2 x float]] [[2 x float] [float 1.0, float 2.0], [2 x float] [float 3.0, float 4.0]]
@rows = global [2 x <2 x i16>] [<2 x i16> <i16 1, i16 2>, <2 x i16> splat (i16 3)]
@sparse = global [2 x [1 x i32]] [[1 x i32] [i32 1], [1 x i32] zeroinitializer]
@zeros = common global [3 x double] zeroinitializer
@empty = global [0 x i32] zeroinitializer
@wide = global fp128 0xL00000000000000003FFF800000000000
@long = global x86_fp80 0xK3FFFA000000000000000
@flags = global <2 x i1> <i1 true, i1 false>
@record = global %pair { %inner <{ i8 1, i16 undef }>, ptr @0 }
@pointers = global <2 x ptr> <ptr @text, ptr null>
@inside = global ptr getelementptr inbounds ([4 x i8], ptr @text, i64 0, i64 2)
@start = global ptr getelementptr ([4 x i8], ptr @text, i64 0, i64 0)
@distance = global i64 sub (i64 ptrtoint (ptr @text to i64), i64 ptrtoint (ptr addrspacecast (ptr addrspace(3) @number to ptr) to i64))
@0 = external hidden global %handle
@shared = linkonce_odr externally_initialized global i8 poison, comdat
@tagged = global i8 0 #0
@other = weak alias i8, ptr @shared
@stand_in = global ptr dso_local_equivalent @setup
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @setup, ptr null }]

define internal void @setup() comdat($shared) {
  ret void
}

attributes #0 = { "bss-section"="mine" }

; CHECK: module attributes {{.*}}llvm.data_layout = "", llvm.target_triple = ""} {
; CHECK:   llvm.comdat @__llvm_global_comdat {
; CHECK:     llvm.comdat_selector @shared any
; CHECK:   llvm.mlir.global internal @number(-2 : i32) {addr_space = 3 : i32, alignment = 8 : i64, dso_local} : i32
; CHECK:   llvm.mlir.global private unnamed_addr constant @text("a\22\\\00") {addr_space = 0 : i32, dso_local, section = "strings"}
; CHECK:   llvm.mlir.global external constant @bytes("hi") {addr_space = 0 : i32}
; CHECK:   llvm.mlir.global external @matrix(dense<{{\[\[}}1.000000e+00, 2.000000e+00], [3.000000e+00, 4.000000e+00]]> : tensor<2x2xf32>) {addr_space = 0 : i32} : !llvm.array<2 x array<2 x f32>>
; CHECK:   llvm.mlir.global external @rows(dense<{{\[\[}}1, 2], [3, 3]]> : vector<2x2xi16>) {addr_space = 0 : i32} : !llvm.array<2 x vector<2xi16>>
; CHECK:   llvm.mlir.global external @sparse() {addr_space = 0 : i32} : !llvm.array<2 x array<1 x i32>> {
; CHECK:     %0 = llvm.mlir.constant(0 : i32) : i32
; CHECK:     %1 = llvm.mlir.constant(dense<0> : tensor<1xi32>) : !llvm.array<1 x i32>
; CHECK:     %2 = llvm.mlir.constant(dense<1> : tensor<1xi32>) : !llvm.array<1 x i32>
; CHECK:     %3 = llvm.mlir.undef : !llvm.array<2 x array<1 x i32>>
; CHECK:     %4 = llvm.insertvalue %2, %3[0] : !llvm.array<2 x array<1 x i32>>
; CHECK:     %5 = llvm.insertvalue %1, %4[1] : !llvm.array<2 x array<1 x i32>>
; CHECK:     llvm.return %5 : !llvm.array<2 x array<1 x i32>>
; CHECK:   llvm.mlir.global common @zeros(dense<0.000000e+00> : tensor<3xf64>) {addr_space = 0 : i32} : !llvm.array<3 x f64>
; CHECK:   llvm.mlir.global external @empty(dense<0> : tensor<0xi32>) {addr_space = 0 : i32} : !llvm.array<0 x i32>
; CHECK:   llvm.mlir.global external @wide(1.500000e+00 : f128) {addr_space = 0 : i32} : f128
; CHECK:   llvm.mlir.global external @long(1.250000e+00 : f80) {addr_space = 0 : i32} : f80
; CHECK:   llvm.mlir.global external @flags(dense<[true, false]> : vector<2xi1>) {addr_space = 0 : i32} : vector<2xi1>
; CHECK:   llvm.mlir.global external @record() {addr_space = 0 : i32} : !llvm.struct<"pair", (struct<"inner", packed (i8, i16)>, ptr)> {
; CHECK:     %0 = llvm.mlir.addressof @mlir.llvm.nameless_global_0 : !llvm.ptr
; CHECK:     %1 = llvm.mlir.undef : i16
; CHECK:     %2 = llvm.mlir.constant(1 : i8) : i8
; CHECK:     %3 = llvm.mlir.undef : !llvm.struct<"inner", packed (i8, i16)>
; CHECK:     %4 = llvm.insertvalue %2, %3[0] : !llvm.struct<"inner", packed (i8, i16)>
; CHECK:     %5 = llvm.insertvalue %1, %4[1] : !llvm.struct<"inner", packed (i8, i16)>
; CHECK:     %6 = llvm.mlir.undef : !llvm.struct<"pair", (struct<"inner", packed (i8, i16)>, ptr)>
; CHECK:     %7 = llvm.insertvalue %5, %6[0] : !llvm.struct<"pair", (struct<"inner", packed (i8, i16)>, ptr)>
; CHECK:     %8 = llvm.insertvalue %0, %7[1] : !llvm.struct<"pair", (struct<"inner", packed (i8, i16)>, ptr)>
; CHECK:     llvm.return %8 : !llvm.struct<"pair", (struct<"inner", packed (i8, i16)>, ptr)>
; CHECK:   llvm.mlir.global external @pointers() {addr_space = 0 : i32} : vector<2x!llvm.ptr> {
; CHECK:     %0 = llvm.mlir.zero : !llvm.ptr
; CHECK:     %1 = llvm.mlir.addressof @text : !llvm.ptr
; CHECK:     %2 = llvm.mlir.undef : vector<2x!llvm.ptr>
; CHECK:     %3 = llvm.mlir.constant(0 : i32) : i32
; CHECK:     %4 = llvm.insertelement %1, %2[%3 : i32] : vector<2x!llvm.ptr>
; CHECK:     %5 = llvm.mlir.constant(1 : i32) : i32
; CHECK:     %6 = llvm.insertelement %0, %4[%5 : i32] : vector<2x!llvm.ptr>
; CHECK:     llvm.return %6 : vector<2x!llvm.ptr>
; CHECK:   llvm.mlir.global external @inside() {addr_space = 0 : i32} : !llvm.ptr {
; CHECK:     %0 = llvm.mlir.constant(2 : i64) : i64
; CHECK:     %1 = llvm.mlir.constant(0 : i64) : i64
; CHECK:     %2 = llvm.mlir.addressof @text : !llvm.ptr
; CHECK:     %3 = llvm.getelementptr inbounds %2[%1, %0] : (!llvm.ptr, i64, i64) -> !llvm.ptr, !llvm.array<4 x i8>
; CHECK:     llvm.return %3 : !llvm.ptr
; CHECK:   llvm.mlir.global external @start() {addr_space = 0 : i32} : !llvm.ptr {
; CHECK:     %0 = llvm.mlir.addressof @text : !llvm.ptr
; CHECK:     llvm.return %0 : !llvm.ptr
; CHECK:   llvm.mlir.global external @distance() {addr_space = 0 : i32} : i64 {
; CHECK:     %0 = llvm.mlir.addressof @number : !llvm.ptr<3>
; CHECK:     %1 = llvm.addrspacecast %0 : !llvm.ptr<3> to !llvm.ptr
; CHECK:     %2 = llvm.ptrtoint %1 : !llvm.ptr to i64
; CHECK:     %3 = llvm.mlir.addressof @text : !llvm.ptr
; CHECK:     %4 = llvm.ptrtoint %3 : !llvm.ptr to i64
; CHECK:     %5 = llvm.sub %4, %2 : i64
; CHECK:     llvm.return %5 : i64
; CHECK:   llvm.mlir.global external hidden @mlir.llvm.nameless_global_0() {addr_space = 0 : i32, dso_local} : !llvm.struct<"handle", opaque>
; CHECK:   llvm.mlir.global linkonce_odr @shared() comdat(@__llvm_global_comdat::@shared) {addr_space = 0 : i32, externally_initialized} : i8 {
; CHECK:     %0 = llvm.mlir.poison : i8
; CHECK:     llvm.return %0 : i8
; CHECK:   llvm.mlir.global external @tagged(0 : i8) {addr_space = 0 : i32, target_specific_attrs = {{\[\[}}"bss-section", "mine"]]} : i8
; CHECK:   llvm.mlir.global external @stand_in() {addr_space = 0 : i32} : !llvm.ptr {
; CHECK:     %0 = llvm.mlir.addressof @setup : !llvm.ptr
; CHECK:     %1 = llvm.dso_local_equivalent @setup : !llvm.ptr
; CHECK:     llvm.return %1 : !llvm.ptr
; CHECK:   llvm.mlir.global_ctors ctors = [@setup], priorities = [65535 : i32], data = [#llvm.zero]
; CHECK:   llvm.mlir.alias weak @other : i8 {
; CHECK:     %0 = llvm.mlir.addressof @shared : !llvm.ptr
; CHECK:     llvm.return %0 : !llvm.ptr
; CHECK:   llvm.func internal @setup() comdat(@__llvm_global_comdat::@shared) attributes {dso_local} {
