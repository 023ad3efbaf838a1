// RUN: barrierc opt %s --split-input-file --verify-diagnostics

func.func @no_index(%a: i32) {
  // expected-error @+1 {{operand type 'i32' and result type 'i64' are cast incompatible}}
  %0 = index.casts %a : i32 to i64
  return
}

// -----

func.func @float(%a: f32) {
  // expected-error @+1 {{operand #0 must be integer or index, but got 'f32'}}
  %0 = index.castu %a : f32 to index
  return
}
