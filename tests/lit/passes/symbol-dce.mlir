// RUN: barrierc opt %s --symbol-dce | filecheck %s

// CHECK-NOT: @only_calls_itself
func.func private @only_calls_itself() {
  call @only_calls_itself() : () -> ()
  return
}

// CHECK: func.func private @called
func.func private @called()

// A private symbol stays if something outside its module names it.
// CHECK: module @inner
// CHECK-NEXT: func.func private @named
// CHECK-NEXT: }
module @inner {
  func.func private @named()
  func.func nested @unnamed()
}

// CHECK: func.func @main
func.func @main() attributes {helpers = [@inner::@named]} {
  call @called() : () -> ()
  return
}
