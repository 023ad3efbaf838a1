// RUN: barrierc run %s | filecheck %s

func.func @main() {
  %zero = arith.constant 0 : index
  %minus7 = arith.constant -7 : index
  %c5 = arith.constant 5 : index

  // CHECK: ( -3, -2, 2 )
  %floor = affine.apply affine_map<(i) -> (i floordiv 3)>(%minus7)
  %ceiling = affine.apply affine_map<(i) -> (i ceildiv 3)>(%minus7)
  %rest = affine.apply affine_map<(i) -> (i mod 3)>(%minus7)
  %three = vector.from_elements %floor, %ceiling, %rest : vector<3xindex>
  %signed = arith.index_cast %three : vector<3xindex> to vector<3xi32>
  vector.print %signed : vector<3xi32>

  // 2 + 4, since 6 fails the condition and 8 the bound.
  // CHECK-NEXT: {{^}}6
  %sum = affine.for %i = max affine_map<()[n] -> (n, 2)>()[%minus7] to min affine_map<()[n] -> (n + 3, 20)>()[%c5] step 2
      iter_args(%total = %zero) -> index {
    %next = affine.if affine_set<(i)[n] : (n - i >= 0)>(%i)[%c5] -> index {
      %added = arith.addi %total, %i : index
      affine.yield %added : index
    } else {
      affine.yield %total : index
    }
    affine.yield %next : index
  }
  vector.print %sum : index

  // CHECK-NEXT: ( 6, 8 )
  %both:2 = affine.parallel (%i, %j) = (0, 1) to (3, 5) step (1, 3) reduce ("addi", "maxs") -> (i32, i32) {
    %row = arith.index_cast %i : index to i32
    %column = arith.index_cast %j : index to i32
    %product = arith.muli %row, %column : i32
    affine.yield %row, %product : i32, i32
  }
  %pair = vector.from_elements %both#0, %both#1 : vector<2xi32>
  vector.print %pair : vector<2xi32>

  // CHECK-NEXT: {{^}}5
  %any = affine.parallel (%i) = (0) to (2) reduce ("assign") -> index {
    affine.yield %c5 : index
  }
  vector.print %any : index

  // CHECK-NEXT: ( 2, 1, 3, 47 )
  %c47 = arith.constant 47 : index
  %digits:3 = affine.delinearize_index %c47 into (%c5, 4) : index, index, index
  %whole = affine.linearize_index [%digits#0, %digits#1, %digits#2] by (9, %c5, 4) : index
  %four = vector.from_elements %digits#0, %digits#1, %digits#2, %whole : vector<4xindex>
  vector.print %four : vector<4xindex>
  return
}
