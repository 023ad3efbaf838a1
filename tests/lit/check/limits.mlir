// RUN: barrierc check %s --block 64 --max-steps 100000 --split-input-file --verify-diagnostics | filecheck %s

// A huge constant is never written out.
// CHECK: table: incomplete
memref.global constant @ones : memref<4000000000xi32> = dense<1>
func.func @table() {
  // expected-warning @below {{@ones takes more than 256 MiB}}
  %0 = memref.get_global @ones : memref<4000000000xi32>
  return
}

// -----

llvm.mlir.global internal @vast() {addr_space = 3 : i32} : !llvm.array<9223372036854775807 x i32>
func.func @vast_shared_memory() {
  // expected-warning @below {{@vast takes more than 256 MiB}}
  %0 = llvm.mlir.addressof @vast : !llvm.ptr<3>
  return
}

// -----

func.func @nested_array() {
  // expected-warning @below {{is too large to follow}}
  %0 = llvm.mlir.zero : !llvm.array<60000 x array<60000 x i32>>
  return
}

// -----

// expected-warning @below {{a value of type vector<4294967296xi32> is too large to follow}}
func.func @long_argument(%v: vector<4294967296xi32>) {
  return
}

// -----

func.func @misshapen_matrix(%v: vector<4xf32>) {
  // expected-warning @below {{needs vectors of rows times columns elements}}
  %0 = llvm.intr.matrix.transpose %v {rows = 2 : i32, columns = 3 : i32} : vector<4xf32> into vector<4xf32>
  return
}

// -----

func.func @wide_integer() {
  %tid = gpu.thread_id x
  // expected-warning @below {{a value of type i100000 is too large to follow}}
  %0 = arith.index_cast %tid : index to i100000
  return
}

// -----

// One op, but a step for each 16 bytes in each thread.
func.func @long_copy(%in: memref<65536xf32>) {
  %own = memref.alloca() : memref<65536xf32>
  // expected-warning @below {{the run takes more than 100000 steps}}
  memref.copy %in, %own : memref<65536xf32> to memref<65536xf32>
  return
}

// -----

// expected-warning @below {{a cluster of 0x1x1 workgroups is beyond any chip}}
llvm.func @empty_cluster() attributes {nvvm.kernel, nvvm.cluster_dim = array<i32: 0, 1, 1>} {
  %0 = nvvm.read.ptx.sreg.clusterid.x : i32
  llvm.return
}

// -----

// expected-warning @below {{the type vector<2xi0> is not modelled}}
func.func @no_bits(%v: vector<2xi0>) {
  vector.print %v : vector<2xi0>
  return
}
