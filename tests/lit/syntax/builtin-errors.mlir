// RUN: barrierc opt %s --split-input-file --verify-diagnostics

// expected-error @+1 {{unsupported memory space Attribute}}
#a = memref<4xf32, 1.5>

// -----

// expected-error @+1 {{expected a 64-bit signed integer or '?'}}
#a = strided<[n]>

// -----

// expected-error @+1 {{expected a 64-bit signed integer or '?'}}
#a = strided<[1], offset: 18446744073709551616>

// -----

// expected-error @+1 {{expected an unsigned 64-bit integer}}
#a = distinct[18446744073709551616]<>

// -----

// expected-error @+1 {{expected integer column number in FileLineColRange}}
#a = loc("file":3:)

// -----

// expected-error @+1 {{expected ')' in inline location}}
#a = loc("file":3 to :4)

// -----

// expected-error @+1 {{expected integer literal}}
#a = array<i16: 0.5>

// -----

// expected-error @+1 {{expected a shaped type for dense elements}}
#a = dense<f32 : [1.0 : f32]>

// -----

// expected-error @+1 {{expected ']' in symbol list}}
#a = affine_map<()[n m] -> ()>

// -----

// expected-note @+1 {{previously referenced here}}
func.func @shadowed(%n: index) {
  // expected-error @+1 {{region entry argument '%n' is already in use}}
  scf.for %n = %n to %n step %n {}
  return
}

// -----

func.func @foreign_return(%x: i32) {
  // expected-error @+1 {{'llvm.return' op has 1 operands, but enclosing function (@foreign_return) returns 0}}
  llvm.return %x : i32
}
