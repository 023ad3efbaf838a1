// REQUIRES: llvm
// RUN: barrierc compile %s --target host | lli -O0 | filecheck %s --match-full-lines

func.func @both(%n: index, %m: index) {
  %ceiling = index.ceildivs %n, %m
  %floor = index.floordivs %n, %m
  call @show(%ceiling, %floor) : (index, index) -> ()
  return
}

func.func @both_affine(%n: index) {
  %ceiling = affine.apply affine_map<()[n] -> (n ceildiv 3)>()[%n]
  %floor = affine.apply affine_map<()[n] -> (n floordiv 3)>()[%n]
  call @show(%ceiling, %floor) : (index, index) -> ()
  return
}

func.func @main() -> i32 {
  %lowest = index.constant -9223372036854775808
  %low = index.constant -9223372036854775807
  %highest = index.constant 9223372036854775807
  %minus_three = index.constant -3
  %minus_one = index.constant -1
  %zero = index.constant 0
  %three = index.constant 3
  // CHECK: -3074457345618258602 -3074457345618258603
  call @both(%lowest, %three) : (index, index) -> ()
  // CHECK-NEXT: 3074457345618258603 3074457345618258602
  call @both(%lowest, %minus_three) : (index, index) -> ()
  // CHECK-NEXT: 9223372036854775807 9223372036854775807
  call @both(%low, %minus_one) : (index, index) -> ()
  // CHECK-NEXT: -9223372036854775807 -9223372036854775807
  call @both(%highest, %minus_one) : (index, index) -> ()
  // CHECK-NEXT: 0 -1
  call @both(%minus_one, %three) : (index, index) -> ()
  // CHECK-NEXT: 0 0
  call @both(%zero, %minus_three) : (index, index) -> ()
  // CHECK-NEXT: -3074457345618258602 -3074457345618258603
  call @both_affine(%lowest) : (index) -> ()
  // CHECK-NEXT: 3074457345618258603 3074457345618258602
  call @both_affine(%highest) : (index) -> ()
  // CHECK-NEXT: 0 0
  call @both_affine(%zero) : (index) -> ()
  %ok = arith.constant 0 : i32
  return %ok : i32
}

llvm.mlir.global internal constant @pair("%lld %lld\0A\00")
llvm.func @printf(!llvm.ptr, ...) -> i32
func.func @show(%a: index, %b: index) {
  %pair = llvm.mlir.addressof @pair : !llvm.ptr
  %x = index.casts %a : index to i64
  %y = index.casts %b : index to i64
  %0 = llvm.call @printf(%pair, %x, %y) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i64, i64) -> i32
  return
}
