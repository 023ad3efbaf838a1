// RUN: barrierc check %s --block 64 --split-input-file --verify-diagnostics | filecheck %s
// RUN: barrierc opt %s --split-input-file --convert-scf-to-cf | not barrierc check --block 64 --split-input-file 2>&1 | filecheck %s --check-prefixes=CHECK,BLOCKS

// Branches and loops on unknown values do no harm where nothing in them matters.
// CHECK: guarded: clean
// CHECK: assumed: accesses to global memory at unknown addresses are in bounds and do not race
func.func @guarded(%in: memref<?xf32>, %n: index, %tile: memref<64xf32, 3>) {
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %tid = gpu.thread_id x
  %sum = scf.for %i = %tid to %n step %c1 iter_args(%s = %zero) -> f32 {
    %x = memref.load %in[%i] : memref<?xf32>
    scf.yield %x : f32
  }
  %inside = arith.cmpi ult, %tid, %n : index
  %at = scf.if %inside -> index {
    memref.store %sum, %tile[%tid] : memref<64xf32, 3>
    scf.yield %tid : index
  } else {
    memref.store %zero, %tile[%tid] : memref<64xf32, 3>
    scf.yield %tid : index
  }
  gpu.barrier
  %other = arith.xori %at, %c1 : index
  %y = memref.load %tile[%other] : memref<64xf32, 3>
  return
}

// -----

// BLOCKS: warning: incomplete: a branch around 'gpu.barrier' depends on data that is loaded
func.func @branch(%flags: memref<1xi1>) {
  %c0 = arith.constant 0 : index
  // expected-note @below {{the unknown value comes from here}}
  %flag = memref.load %flags[%c0] : memref<1xi1>
  // expected-warning @below {{incomplete: a branch around 'gpu.barrier' depends on data that is loaded from memory}}
  scf.if %flag {
    gpu.barrier
  }
  return
}

// -----

func.func @address(%at: index, %x: f32, %tile: memref<64xf32, 3>) {
  // expected-warning @below {{incomplete: an address in shared memory depends on the argument %at}}
  memref.store %x, %tile[%at] : memref<64xf32, 3>
  return
}

// -----

// What a skipped loop computes is unknown afterwards.
// BLOCKS: warning: incomplete: an address in shared memory depends on the argument %arg0
// BLOCKS: warning: incomplete: an address in shared memory depends on the argument %arg0
func.func @after_a_loop(%n: index, %x: f32, %tile: memref<64xf32, 3>) {
  %c1 = arith.constant 1 : index
  %tid = gpu.thread_id x
  %at = scf.for %i = %c1 to %n step %c1 iter_args(%last = %tid) -> index {
    scf.yield %i : index
  }
  // expected-warning @below {{depends on the argument %n}}
  memref.store %x, %tile[%at] : memref<64xf32, 3>
  return
}

// -----

// BLOCKS: warning: incomplete: whether %arg2[{{.*}}] has been written
func.func @perhaps_written(%n: index, %x: f32, %tile: memref<64xf32, 3>) {
  %tid = gpu.thread_id x
  %inside = arith.cmpi ult, %tid, %n : index
  scf.if %inside {
    memref.store %x, %tile[%tid] : memref<64xf32, 3>
  }
  // expected-warning @below {{whether %tile[0] has been written depends on the argument %n}}
  %y = memref.load %tile[%tid] : memref<64xf32, 3>
  return
}

// -----

// Some data takes the branch, so this is a race.
// BLOCKS: error: race:
func.func @keeps_the_larger(%x: f32, %tile: memref<64xf32, 3>) {
  %c1 = arith.constant 1 : index
  %tid = gpu.thread_id x
  %other = arith.xori %tid, %c1 : index
  memref.store %x, %tile[%tid] : memref<64xf32, 3>
  // expected-note @below {{thread 1 last synchronized here}}
  gpu.barrier
  // expected-error @below {{race: thread 1 reads %tile[1], which thread 0 writes}}
  // expected-note @below {{thread 1 reads it}}
  %y = memref.load %tile[%tid] : memref<64xf32, 3>
  %larger = arith.cmpf ogt, %y, %x : f32
  // expected-note @below {{given data that takes this branch}}
  scf.if %larger {
    // expected-note @below {{thread 0 writes it}}
    memref.store %y, %tile[%other] : memref<64xf32, 3>
  }
  return
}

// -----

func.func private @elsewhere()
func.func @calls_out() {
  // expected-warning @below {{a call to @elsewhere, which has no body here, is not modelled}}
  call @elsewhere() : () -> ()
  return
}

// -----

func.func @huge() {
  // expected-warning @below {{too large to follow}}
  %0 = vector.step : vector<1000000000xindex>
  return
}

// -----

llvm.func @assembly() {
  // expected-warning @below {{inline assembly is not modelled}}
  llvm.inline_asm has_side_effects "bar.sync 1;", "" : () -> ()
  llvm.return
}

// -----

llvm.func @tensor_memory() {
  // expected-warning @below {{'nvvm.tcgen05.relinquish_alloc_permit' is not modelled}}
  nvvm.tcgen05.relinquish_alloc_permit
  llvm.return
}

// -----

// An unknown position, or an unknown vote, is just one more unknown value.
// CHECK: passed_along: clean
func.func @passed_along(%v: vector<4xi32>, %at: index, %mine: i1) {
  %all = arith.constant -1 : i32
  %0 = vector.extract %v[%at] : i32 from vector<4xi32>
  %1 = nvvm.vote.sync uni %all, %mine -> i1
  return
}

// -----

// AMD's library tells the size of the workgroup, which is known.
// CHECK: library_size: clean
llvm.func @__ockl_get_local_size(i32) -> i64
llvm.func @library_size(%tile: !llvm.ptr<3>, %x: i8) {
  %axis = llvm.mlir.constant(0 : i32) : i32
  %size = llvm.call @__ockl_get_local_size(%axis) : (i32) -> i64
  %tid = rocdl.workitem.id.x : i32
  %row = llvm.getelementptr %tile[%size] : (!llvm.ptr<3>, i64) -> !llvm.ptr<3>, i8
  %own = llvm.getelementptr %row[%tid] : (!llvm.ptr<3>, i32) -> !llvm.ptr<3>, i8
  llvm.store %x, %own : i8, !llvm.ptr<3>
  llvm.return
}
