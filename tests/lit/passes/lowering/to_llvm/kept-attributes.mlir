// RUN: barrierc opt %s --convert-math-to-llvm --convert-arith-to-llvm | filecheck %s

// An op that becomes several gives its attributes to each that computes.
// CHECK: llvm.intr.sqrt(%arg0) {my.tag}
// CHECK-NEXT: llvm.fdiv %{{.*}} {my.tag}
// CHECK: llvm.intr.sincos(%arg0) {fastmathFlags = #llvm.fastmath<afn>, my.tag}
func.func @tagged(%x: f32) {
  %0 = math.rsqrt %x {my.tag} : f32
  %1:2 = math.sincos %x fastmath<afn> {my.tag} : f32
  return
}

// CHECK: "llvm.intr.ctlz"{{.*}} {my.tag}
// CHECK-NEXT: llvm.sext %arg0 {my.tag}
func.func @renamed(%n: i32) {
  %0 = math.ctlz %n {my.tag} : i32
  %1 = arith.index_cast %n {my.tag} : i32 to index
  return
}
