// RUN: barrierc check %s --block 64 --allow-unregistered-dialect --split-input-file --verify-diagnostics | filecheck %s

// Each of these hides something that matters from the checker, so none may be called clean.

// CHECK: indirect: incomplete
func.func @indirect(%callee: () -> i32) {
  // expected-warning @below {{this calls no function of its type that has a body here}}
  %0 = func.call_indirect %callee() : () -> i32
  return
}

// -----

// CHECK: assembly: incomplete
llvm.func @assembly() {
  // expected-warning @below {{the instruction 'new.barrier' is not known}}
  llvm.inline_asm "new.barrier 1, 96;", "" : () -> ()
  llvm.return
}

// -----

// CHECK: intrinsic: incomplete
llvm.func @intrinsic(%mask: i32, %vote: i1) {
  // expected-warning @below {{the mask of lanes depends on the argument %mask}}
  %0 = llvm.call_intrinsic "llvm.nvvm.vote.all.sync"(%mask, %vote) : (i32, i1) -> i1
  llvm.return
}

// -----

// CHECK: skipped_region: incomplete
func.func @skipped_region(%n: index) {
  %c1 = arith.constant 1 : index
  scf.for %i = %c1 to %n step %c1 {
    // expected-warning @below {{'other.scope' is not modelled}}
    "other.scope"() ({}) : () -> ()
  }
  return
}

// -----

// The store may be to %a, and then only some threads reach the barrier.
// CHECK: either_variable: incomplete
func.func @either_variable(%which: i1) {
  %false = arith.constant false
  %c0 = arith.constant 0 : index
  %tid = gpu.thread_id x
  %is_first = arith.cmpi eq, %tid, %c0 : index
  %a = memref.alloca() : memref<i1>
  %b = memref.alloca() : memref<i1>
  memref.store %false, %a[] : memref<i1>
  %chosen = arith.select %which, %a, %b : memref<i1>
  // expected-warning @below {{the address of a write depends on the argument %which}}
  memref.store %is_first, %chosen[] : memref<i1>
  %syncs = memref.load %a[] : memref<i1>
  scf.if %syncs {
    gpu.barrier
  }
  return
}

// -----

// CHECK: scalable: incomplete
// expected-warning @below {{scalable vectors are not modelled}}
func.func @scalable(%tile: memref<256xf32, 3>, %v: vector<[4]xf32>) {
  %c4 = arith.constant 4 : index
  %tid = gpu.thread_id x
  %at = arith.muli %tid, %c4 : index
  vector.store %v, %tile[%at] : memref<256xf32, 3>, vector<[4]xf32>
  return
}

// -----

// CHECK: unknown_lds_address: incomplete
llvm.func @unknown_lds_address(%address: i32) {
  %one = llvm.mlir.constant(1 : i32) : i32
  %base = llvm.mlir.constant(dense<[1, 0, 0, -2147483648]> : vector<4xi32>) : vector<4xi32>
  %first = llvm.insertelement %address, %base[%one : i32] : vector<4xi32>
  %sizes = llvm.mlir.constant(dense<[0, 0, 0, 65536, 0, 0, 0, 0]> : vector<8xi32>) : vector<8xi32>
  %z4 = llvm.mlir.zero : vector<4xi32>
  %z8 = llvm.mlir.zero : vector<8xi32>
  // expected-warning @below {{an address in LDS depends on the argument %address}}
  rocdl.tensor.load.to.lds %first, %sizes, %z4, %z4, %z8, 0 : vector<4xi32>, vector<8xi32>
  llvm.return
}

// -----

!in = memref<64xf32, #gpu.address_space<global>>
!lds = memref<64xf32, #gpu.address_space<workgroup>>
!base = !amdgpu.tdm_base<f32>
// CHECK: either_descriptor: incomplete
func.func @either_descriptor(%in: !in, %tile: !lds, %which: i1) {
  %c0 = arith.constant 0 : index
  %base = amdgpu.make_dma_base %in[%c0], %tile[%c0] : !in, !lds -> !base
  %short = amdgpu.make_dma_descriptor %base globalSize [64] globalStride [1] sharedSize [8] : !base -> !amdgpu.tdm_descriptor
  %long = amdgpu.make_dma_descriptor %base globalSize [64] globalStride [1] sharedSize [64] : !base -> !amdgpu.tdm_descriptor
  %chosen = arith.select %which, %short, %long : !amdgpu.tdm_descriptor
  // expected-warning @below {{the size of a tile depends on the argument %which}}
  amdgpu.tensor_load_to_lds %chosen : !amdgpu.tdm_descriptor
  return
}

// -----

// CHECK: table_too_short: incomplete
llvm.mlir.global constant @pairs(dense<[[0, 1], [2, 3]]> : tensor<2x2xi32>) : !llvm.array<4000000000 x vector<2xi32>>
llvm.func @table_too_short(%tile: !llvm.ptr<3>) {
  // expected-warning @below {{@pairs takes more than}}
  %pairs = llvm.mlir.addressof @pairs : !llvm.ptr
  %at = llvm.load %pairs : !llvm.ptr -> i32
  %place = llvm.getelementptr %tile[%at] : (!llvm.ptr<3>, i32) -> !llvm.ptr<3>, i32
  llvm.store %at, %place : i32, !llvm.ptr<3>
  llvm.return
}
