// RUN: barrierc opt %s --split-input-file --verify-diagnostics

llvm.func @unknown_property(%p: !llvm.ptr) {
  // expected-error @+1 {{custom op 'llvm.load' has no property 'aligned'}}
  %0 = llvm.load %p <alignment = 4, aligned> : !llvm.ptr -> f32
  llvm.return
}

// -----

llvm.func @twice(%p: !llvm.ptr) {
  // expected-error @+1 {{`alignment` clause can appear at most once}}
  %0 = llvm.load %p <alignment = 4, alignment = 8> : !llvm.ptr -> f32
  llvm.return
}

// -----

llvm.func @fault_after_a_clause(%p: !llvm.ptr) {
  // expected-error @+1 {{expected '->'}}
  %0 = llvm.load %p <alignment = 4> : !llvm.ptr to f32
  llvm.return
}

// -----

llvm.func @added_clause(%p: !llvm.ptr, %n: i32) {
  // expected-error @+1 {{has a later release's 'layout', which barrierc does not support}}
  nvvm.mbarrier.init %p, %n layout = 1 : !llvm.ptr, i32
  llvm.return
}

// -----

llvm.func @added_property(%p: !llvm.ptr, %n: i32) {
  // expected-error @+1 {{has a later release's 'layout', which barrierc does not support}}
  "nvvm.mbarrier.init"(%p, %n) <{layout = 1 : i32}> : (!llvm.ptr, i32) -> ()
  llvm.return
}

// -----

llvm.func @too_wide_to_resize(%p: !llvm.ptr, %k: vector<4xi1>) {
  // expected-error @+1 {{attribute 'alignment' failed to satisfy constraint}}
  %0 = "llvm.intr.masked.load"(%p, %k) <{alignment = 4294967300}> : (!llvm.ptr, vector<4xi1>) -> vector<4xi8>
  llvm.return
}

// -----

llvm.func @mask_with_no_meaning() {
  // expected-error @+1 {{attribute 'mask' failed to satisfy constraint}}
  "rocdl.sched.barrier"() <{mask = 4096 : i32}> : () -> ()
  llvm.return
}

// -----

llvm.func @immediate_that_varies(%buffer: !llvm.ptr<8>, %i: i32) {
  // expected-error @+1 {{needs a constant for 'aux'}}
  %0 = rocdl.raw.ptr.buffer.load %buffer, %i, %i, %i : f32
  llvm.return
}
