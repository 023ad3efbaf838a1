// RUN: barrierc translate --mlir-to-llvmir --split-input-file --verify-diagnostics %s

// Calls of functions, intrinsics and assembly that LLVM's verifier would reject.

llvm.func @f(%p: !llvm.ptr) {
  // expected-error @+2 {{which is not for calls}}
  // expected-error @+1 {{LLVM Translation failed}}
  llvm.call amdgpu_kernelcc %p() : !llvm.ptr, () -> ()
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr) {
  // expected-error @+2 {{passes a value of LLVM's type 'token'}}
  // expected-error @+1 {{LLVM Translation failed}}
  %0 = llvm.call %p() : !llvm.ptr, () -> token
  llvm.return
}

// -----

llvm.func @f(%x: i32) {
  // expected-error @+2 {{outputs first, and clobbers last}}
  // expected-error @+1 {{LLVM Translation failed}}
  %0 = llvm.inline_asm "", "r,=r" %x : (i32) -> i32
  llvm.return
}

// -----

llvm.func @f(%x: i32) {
  // expected-error @+2 {{ties an input to the output 1}}
  // expected-error @+1 {{LLVM Translation failed}}
  %0 = llvm.inline_asm "", "=r,1" %x : (i32) -> i32
  llvm.return
}

// -----

llvm.func @f(%x: i32) {
  // expected-error @+2 {{malformed constraint '~memory'}}
  // expected-error @+1 {{LLVM Translation failed}}
  llvm.inline_asm "", "r,~memory" %x : (i32) -> ()
  llvm.return
}

// -----

llvm.func @f(%x: i32) {
  // expected-error @+2 {{only for two results or more}}
  // expected-error @+1 {{LLVM Translation failed}}
  %0 = llvm.inline_asm "", "=r,r" %x : (i32) -> !llvm.struct<(i32)>
  llvm.return
}

// -----

llvm.func @f(%x: i32) {
  // expected-error @+2 {{does not match any of the overloads}}
  // expected-error @+1 {{LLVM Translation failed}}
  %0 = llvm.call_intrinsic "llvm.read_register"(%x) : (i32) -> i64
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr) {
  // expected-error @+2 {{must be the one 'llvm.localescape' of its function}}
  // expected-error @+1 {{LLVM Translation failed}}
  llvm.call_intrinsic "llvm.localescape"(%p) : (!llvm.ptr) -> ()
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr) {
  // expected-error @+2 {{does not match any of the overloads}}
  // expected-error @+1 {{LLVM Translation failed}}
  llvm.call_intrinsic "llvm.lifetime.start"(%p) : (!llvm.ptr) -> ()
  llvm.return
}

// -----

llvm.func @f(%x: i32, %c: i1) {
  // expected-error @+2 {{does not match any of the overloads}}
  // expected-error @+1 {{LLVM Translation failed}}
  %0 = llvm.call_intrinsic "llvm.ctlz"(%x, %c) : (i32, i1) -> i32
  llvm.return
}

// -----

llvm.func @f(%x: f32) {
  // expected-error @+2 {{does not match any of the overloads}}
  // expected-error @+1 {{LLVM Translation failed}}
  %0 = llvm.call_intrinsic "llvm.lround"(%x) : (f32) -> f32
  llvm.return
}

// -----

llvm.func @f(%x: i32) {
  // expected-error @+2 {{needs a constant for 'operand #2'}}
  // expected-error @+1 {{LLVM Translation failed}}
  %0 = llvm.call_intrinsic "llvm.smul.fix"(%x, %x, %x) : (i32, i32, i32) -> i32
  llvm.return
}

// -----

llvm.func @f() {
  // expected-error @+2 {{expects at least 2}}
  // expected-error @+1 {{LLVM Translation failed}}
  llvm.call_intrinsic "llvm.experimental.stackmap"() : () -> ()
  llvm.return
}

// -----

llvm.func @f(%x: i32) {
  %0 = llvm.mlir.constant(true) : i1
  // expected-error @+2 {{attributes with their operands}}
  // expected-error @+1 {{LLVM Translation failed}}
  llvm.intr.assume %0 ["align"(%x, %x : i32, i32)] : i1
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr<1>, %n: i64) {
  // expected-error @+2 {{a pointer in address space 0}}
  // expected-error @+1 {{LLVM Translation failed}}
  %0 = llvm.intr.matrix.column.major.load %p, <stride = %n> {isVolatile = false, rows = 2 : i32, columns = 2 : i32} : vector<4xf32> from !llvm.ptr<1> stride i64
  llvm.return
}

// -----

llvm.func @f(%p: vector<2x!llvm.ptr>, %mask: vector<2xi1>, %v: vector<2xi8>) {
  // expected-error @+2 {{has more than one value for the lanes that the mask leaves out}}
  // expected-error @+1 {{LLVM Translation failed}}
  %0 = llvm.intr.masked.gather %p, %mask, %v, %v {alignment = 1 : i32} : (vector<2x!llvm.ptr>, vector<2xi1>, vector<2xi8>, vector<2xi8>) -> vector<2xi8>
  llvm.return
}
