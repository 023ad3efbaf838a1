// RUN: not barrierc run %s --entry reads 2>&1 | filecheck %s --check-prefix=READS
// RUN: not barrierc run %s --entry writes 2>&1 | filecheck %s --check-prefix=WRITES
// RUN: not barrierc run %s --entry parts 2>&1 | filecheck %s --check-prefix=PARTS

// READS: 2 lanes from 4 on do not lie within a vector of 4
llvm.func @reads() {
  %whole = llvm.mlir.zero : vector<4xf32>
  %part = llvm.intr.vector.extract %whole[4] : vector<2xf32> from vector<4xf32>
  llvm.return
}

// WRITES: 2 lanes from -2 on do not lie within a vector of 4
llvm.func @writes() {
  %whole = llvm.mlir.zero : vector<4xf32>
  %part = llvm.mlir.zero : vector<2xf32>
  %new = llvm.intr.vector.insert %part, %whole[-2] : vector<2xf32> into vector<4xf32>
  llvm.return
}

// PARTS: needs an even number of lanes
llvm.func @parts() {
  %odd = llvm.mlir.zero : vector<3xf32>
  %halves = "llvm.intr.vector.deinterleave2"(%odd)
      : (vector<3xf32>) -> !llvm.struct<(vector<1xf32>, vector<1xf32>)>
  llvm.return
}
