// RUN: barrierc translate --mlir-to-llvmir --split-input-file --verify-diagnostics %s

// Types that LLVM IR lacks, or has but not in that place.

// expected-error @+1 {{uses the type '!llvm.ptr<16777216>', which LLVM IR does not have}}
llvm.func @f(!llvm.ptr<16777216>)

// -----

// expected-error @+1 {{which LLVM IR does not have}}
llvm.func @f(vector<4294967296xi8>)

// -----

// expected-error @+1 {{which LLVM IR does not have}}
llvm.func @f(!llvm.array<2 x x86_amx>)

// -----

// expected-error @+1 {{uses the type 'i0'}}
llvm.func @f(!llvm.struct<"s", (i0)>)

// -----

// expected-error @+1 {{uses the struct "s", which holds itself}}
llvm.func @f(!llvm.struct<"s", (i32, array<2 x struct<"s">>)>)

// -----

// expected-error @+1 {{takes a value of the opaque type}}
llvm.func @f(!llvm.struct<"s", opaque>)

// -----

llvm.func @f(%p: !llvm.ptr) {
  // expected-error @+2 {{gives a value of type '!llvm.void'}}
  // expected-error @+1 {{LLVM Translation failed}}
  %0 = llvm.va_arg %p : (!llvm.ptr) -> !llvm.void
  llvm.return
}

// -----

llvm.func @f(%n: i32) {
  // expected-error @+2 {{which has none}}
  // expected-error @+1 {{LLVM Translation failed}}
  %0 = llvm.alloca %n x !llvm.struct<(vector<[4]xi8>, i32)> : (i32) -> !llvm.ptr
  llvm.return
}

// -----

llvm.func @f(%n: i32) {
  // expected-error @+2 {{cannot allocate}}
  // expected-error @+1 {{LLVM Translation failed}}
  %0 = llvm.alloca %n x !llvm.x86_amx : (i32) -> !llvm.ptr
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr) {
  // expected-error @+2 {{cannot step over a struct of scalable vectors}}
  // expected-error @+1 {{LLVM Translation failed}}
  %0 = llvm.getelementptr %p[1] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(vector<[4]xi8>)>
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr, %i: vector<2xi32>) {
  // expected-error @+2 {{gives 'vector<2x!llvm.ptr>' in LLVM IR}}
  // expected-error @+1 {{LLVM Translation failed}}
  %0 = llvm.getelementptr %p[%i] : (!llvm.ptr, vector<2xi32>) -> !llvm.ptr, i8
  llvm.store %0, %p : !llvm.ptr, !llvm.ptr
  llvm.return
}

// -----

llvm.func @f(%p: vector<4x!llvm.ptr>, %i: vector<2xi32>) {
  // expected-error @+2 {{different numbers of lanes}}
  // expected-error @+1 {{LLVM Translation failed}}
  %0 = llvm.getelementptr %p[%i] : (vector<4x!llvm.ptr>, vector<2xi32>) -> vector<4x!llvm.ptr>, i8
  llvm.return
}

// -----

llvm.func @f(%c: i1) {
  %0 = llvm.mlir.none : token
  // expected-error @+2 {{cannot choose between tokens}}
  // expected-error @+1 {{LLVM Translation failed}}
  %1 = llvm.select %c, %0, %0 : i1, token
  llvm.return
}

// -----

// expected-error @+1 {{which no phi may have}}
llvm.func @f() {
  %0 = llvm.mlir.none : token
  llvm.br ^next(%0 : token)
^next(%1: token):
  llvm.return
}

// -----

llvm.func @f() {
  // expected-error @+2 {{needs a zero of}}
  // expected-error @+1 {{LLVM Translation failed}}
  %0 = llvm.mlir.zero : !llvm.x86_amx
  llvm.return
}

// -----

// expected-error @+1 {{needs the size of}}
llvm.func @f() attributes {vec_type_hint = #llvm.vec_type_hint<hint = !llvm.void>}

// -----

// expected-error @+1 {{alignment must be a power of two}}
module attributes {llvm.data_layout = "S24"} {}

// -----

// expected-error @+1 {{alignment must be a 16-bit integer}}
module attributes {llvm.data_layout = "i32:65536"} {}

// -----

// expected-error @+1 {{size must be a non-zero 24-bit integer}}
module attributes {llvm.data_layout = "p:0:8"} {}

// -----

// expected-error @+1 {{index size cannot be larger}}
module attributes {llvm.data_layout = "p:32:32:32:64"} {}

// -----

// expected-error @+1 {{address space must be a 24-bit integer}}
module attributes {llvm.data_layout = "P16777216"} {}

// -----

// expected-error @+1 {{i8 must be 8-bit aligned}}
module attributes {llvm.data_layout = "i8:16"} {}

// -----

llvm.func @f() {
  %0 = llvm.inline_asm "", "" : () -> !llvm.void
  // expected-error @+2 {{uses a value of type '!llvm.void'}}
  // expected-error @+1 {{LLVM Translation failed}}
  llvm.inline_asm "", "r" %0 : (!llvm.void) -> ()
  llvm.return
}
