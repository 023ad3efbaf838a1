// RUN: barrierc opt %s --convert-func-to-spirv --verify-each=false --verify-diagnostics

// SPIR-V has no pointers to functions.
func.func private @named()
func.func @other() {
  // expected-error @below {{reference to undefined function 'named'}}
  %0 = func.constant @named : () -> ()
  return
}
