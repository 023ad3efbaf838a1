// REQUIRES: llvm
// RUN: barrierc compile %s --target host -o %t.ll
// RUN: lli %t.ll

// Exits with 0 if vector and scalar accesses agree on where each element lies.
memref.global @flags : memref<4xi1> = dense<[false, true, true, false]>
memref.global @nibbles : memref<4xi4> = dense<[1, 2, 3, 4]>
memref.global @triples : memref<4xi24> = dense<[1, 2, 3, 4]>

func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %flags = memref.get_global @flags : memref<4xi1>
  %nibbles = memref.get_global @nibbles : memref<4xi4>
  %triples = memref.get_global @triples : memref<4xi24>

  // The middle two lanes: [7, 2, 3, 7], and so [7, 7, 2, 3] after the next three steps.
  %mask = vector.load %flags[%c0] : memref<4xi1>, vector<4xi1>
  %sevens = arith.constant dense<7> : vector<4xi4>
  %chosen = vector.maskedload %nibbles[%c0], %mask, %sevens
    : memref<4xi4>, vector<4xi1>, vector<4xi4> into vector<4xi4>
  vector.store %sevens, %nibbles[%c0] : memref<4xi4>, vector<4xi4>
  vector.compressstore %nibbles[%c2], %mask, %chosen : memref<4xi4>, vector<4xi1>, vector<4xi4>
  %two = memref.load %nibbles[%c2] : memref<4xi4>

  // [9, 1, 2, 9], whose middle makes the memref [1, 1, 2, 4].
  %nines = arith.constant dense<9> : vector<4xi24>
  %spread = vector.expandload %triples[%c0], %mask, %nines
    : memref<4xi24>, vector<4xi1>, vector<4xi24> into vector<4xi24>
  vector.maskedstore %triples[%c0], %mask, %spread : memref<4xi24>, vector<4xi1>, vector<4xi24>
  %all = vector.load %triples[%c0] : memref<4xi24>, vector<4xi24>

  %expected_two = arith.constant 2 : i4
  %expected_all = arith.constant dense<[1, 1, 2, 4]> : vector<4xi24>
  %first = arith.cmpi ne, %two, %expected_two : i4
  %lanes = arith.cmpi ne, %all, %expected_all : vector<4xi24>
  %wrong = vector.reduction <or>, %lanes, %first : vector<4xi1> into i1
  %status = arith.extui %wrong : i1 to i32
  return %status : i32
}
