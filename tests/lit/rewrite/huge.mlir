// Folds take no time or memory that grows with a type's size, or doubles along a chain.
// RUN: barrierc opt %s --canonicalize | filecheck %s

// CHECK-LABEL: @insert_into_splat
// CHECK: vector.insert
func.func @insert_into_splat() -> vector<1000000000xi8> {
  %ones = arith.constant dense<1> : vector<1000000000xi8>
  %two = arith.constant 2 : i8
  %0 = vector.insert %two, %ones[3] : i8 into vector<1000000000xi8>
  return %0 : vector<1000000000xi8>
}

// CHECK-LABEL: @shuffle_past_poison
// CHECK-NEXT: arith.constant dense<[2, 1]>
func.func @shuffle_past_poison() -> vector<2xi8> {
  %poison = ub.poison : vector<1000000000xi8>
  %pair = arith.constant dense<[1, 2]> : vector<2xi8>
  %0 = vector.shuffle %poison, %pair [1000000001, 1000000000] : vector<1000000000xi8>, vector<2xi8>
  return %0 : vector<2xi8>
}

// CHECK-LABEL: @wide_power
// CHECK: math.ipowi
func.func @wide_power() -> i1000000 {
  %three = arith.constant 3 : i1000000
  %far = arith.constant 999990 : i1000000
  %0 = arith.shli %three, %far : i1000000
  %1 = math.ipowi %three, %0 : i1000000
  return %1 : i1000000
}

// Composed, these would be one map of 8^8 terms.
#grow = affine_map<()[s] -> (s * s * s * s * s * s * s + s)>
// CHECK-LABEL: @growing_map
// CHECK-COUNT-3: affine.apply
func.func @growing_map(%s: index) -> index {
  %0 = affine.apply #grow()[%s]
  %1 = affine.apply #grow()[%0]
  %2 = affine.apply #grow()[%1]
  %3 = affine.apply #grow()[%2]
  %4 = affine.apply #grow()[%3]
  %5 = affine.apply #grow()[%4]
  %6 = affine.apply #grow()[%5]
  %7 = affine.apply #grow()[%6]
  return %7 : index
}
