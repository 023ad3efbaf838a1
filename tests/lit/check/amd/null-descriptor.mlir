// A tile whose only transfer is switched off stays unwritten.
// RUN: barrierc check %s --target gfx1250 --block 32 --arg valid=1 | filecheck %s
// RUN: not barrierc check %s --target gfx1250 --block 32 --arg valid=0 2>&1 | filecheck %s --check-prefix=OFF

// CHECK: fills: clean
// OFF: error: uninitialized: thread 0 reads @row[0], which nothing has written
// OFF: note: this copies nothing

llvm.mlir.global internal @row() {addr_space = 3 : i32} : !llvm.array<64 x i32>
llvm.func @fills(%in: !llvm.ptr<1>, %valid: i32) attributes {rocdl.kernel} {
  %row = llvm.mlir.addressof @row : !llvm.ptr<3>
  %lds = llvm.ptrtoint %row : !llvm.ptr<3> to i32
  %address = llvm.ptrtoint %in : !llvm.ptr<1> to i64
  %halves = llvm.bitcast %address : i64 to vector<2xi32>
  %low, %high = vector.to_elements %halves : vector<2xi32>
  %kind = arith.constant 0x80000000 : i32
  %last = arith.ori %high, %kind : i32
  %first = vector.from_elements %valid, %lds, %low, %last : vector<4xi32>
  %shape = arith.constant dense<[0x20000, 0x400000, 0x10000, 0x400000, 0, 64, 0, 0]> : vector<8xi32>
  %four = arith.constant dense<0> : vector<4xi32>
  %eight = arith.constant dense<0> : vector<8xi32>
  rocdl.tensor.load.to.lds %first, %shape, %four, %four, %eight, 0 : vector<4xi32>, vector<8xi32>
  rocdl.s.wait.tensorcnt 0
  %x = llvm.load %row : !llvm.ptr<3> -> i32
  llvm.return
}
