// RUN: barrierc opt %s --convert-func-to-spirv | filecheck %s

// SPIR-V has no pointers to functions, so one whose address is taken stays.
// CHECK: func.func private @named()
// CHECK: spirv.func @other()
func.func private @named()
func.func @other() {
  %0 = func.constant @named : () -> ()
  return
}
