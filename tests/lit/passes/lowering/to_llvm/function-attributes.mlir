// RUN: barrierc opt %s --convert-func-to-llvm --split-input-file --verify-diagnostics | filecheck %s

// An attribute of llvm.func is carried over with or without its prefix.
// CHECK: llvm.func extern_weak @plain() attributes {sym_visibility = "private", target_cpu = "x"}
func.func private @plain() attributes {linkage = #llvm.linkage<extern_weak>, target_cpu = "x"}

// -----

// expected-error @+1 {{attribute 'linkage' failed to satisfy constraint}}
func.func private @wrong_kind() attributes {linkage = "weak"}

// -----

// expected-error @+1 {{has both 'target_cpu' and 'llvm.target_cpu', and they differ}}
func.func private @both() attributes {target_cpu = "x", llvm.target_cpu = "y"}

// -----

// expected-error @+1 {{"llvm.noalias" attribute attached to non-pointer LLVM type}}
func.func private @not_a_pointer(index {llvm.noalias})

// -----

// The address of a function is lowered only if the function is.
// CHECK: func.func private @stays
// CHECK: constant @stays
func.func private @stays(tensor<2xi32>)
func.func @takes_address() {
  %f = constant @stays : (tensor<2xi32>) -> ()
  return
}

// -----

// expected-error @+1 {{external functions must have 'external' or 'extern_weak' linkage}}
func.func private @declared() attributes {llvm.linkage = #llvm.linkage<private>}
