// RUN: barrierc check %s --block 64 --split-input-file --verify-diagnostics | filecheck %s
// RUN: barrierc opt %s --split-input-file --convert-scf-to-cf | not barrierc check --block 64 --split-input-file 2>&1 | filecheck %s --check-prefixes=CHECK,BLOCKS

// Branches and loops on unknown values do no harm where nothing in them matters.
// CHECK: guarded: clean
// CHECK: assumed: reads at unknown addresses stay within buffers that nothing writes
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

// BLOCKS: warning: incomplete: a branch around 'gpu.barrier' depends on the contents of %arg0
func.func @branch(%flags: memref<1xi1>) {
  %c0 = arith.constant 0 : index
  %flag = memref.load %flags[%c0] : memref<1xi1>
  // expected-warning @below {{incomplete: a branch around 'gpu.barrier' depends on the contents of %flags}}
  scf.if %flag {
    gpu.barrier
  }
  return
}

// -----

func.func @address(%at: index, %x: f32, %tile: memref<64xf32, 3>) {
  // expected-warning @below {{incomplete: an address in %tile depends on the argument %at}}
  memref.store %x, %tile[%at] : memref<64xf32, 3>
  return
}

// -----

// What a skipped loop computes is unknown afterwards.
// BLOCKS: warning: incomplete: an address in %arg2 depends on the argument %arg0
// BLOCKS: warning: incomplete: an address in %arg2 depends on the argument %arg0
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

// BLOCKS: warning: incomplete: whether this value was ever written
func.func @perhaps_written(%n: index, %x: f32, %tile: memref<64xf32, 3>, %out: memref<64xf32>) {
  %tid = gpu.thread_id x
  %inside = arith.cmpi ult, %tid, %n : index
  scf.if %inside {
    memref.store %x, %tile[%tid] : memref<64xf32, 3>
  }
  %y = memref.load %tile[%tid] : memref<64xf32, 3>
  // expected-warning @below {{whether this value was ever written depends on}}
  memref.store %y, %out[%tid] : memref<64xf32>
  return
}

// -----

// Some data takes the branch, so this is a race.
// BLOCKS: error: race:
func.func @keeps_the_larger(%in: memref<64xf32>, %tile: memref<64xf32, 3>) {
  %half = arith.constant 0.5 : f32
  %c1 = arith.constant 1 : index
  %tid = gpu.thread_id x
  %other = arith.xori %tid, %c1 : index
  %x = memref.load %in[%tid] : memref<64xf32>
  memref.store %x, %tile[%tid] : memref<64xf32, 3>
  // expected-note @below {{last synchronized here}}
  gpu.barrier
  // expected-note @below {{thread 1 reads it}}
  %y = memref.load %tile[%tid] : memref<64xf32, 3>
  %larger = arith.cmpf ogt, %y, %half : f32
  // expected-note @below {{given data that takes this branch}}
  scf.if %larger {
    // expected-error @below {{race: thread 0 writes %tile[1], which thread 1 reads}}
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
  // expected-warning @below {{the instruction 'frobnicate' is not known}}
  llvm.inline_asm has_side_effects "frobnicate 1;", "" : () -> ()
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
