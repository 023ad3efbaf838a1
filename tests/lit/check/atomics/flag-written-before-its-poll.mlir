// In the first run the writer goes first, so only other schedules see how the flag starts.
// RUN: barrierc check %s --grid 2 | filecheck %s
// RUN: sed 's/ release / monotonic /' %s | not barrierc check --grid 2 2>&1 | filecheck %s --check-prefix=RACE
// RUN: sed 's/constant(7 /constant(0 /' %s | not barrierc check --grid 2 2>&1 | filecheck %s --check-prefix=ZERO

// CHECK: hands_over: clean
// CHECK: assumed: flags and counters in global memory start at 0
// RACE: error: race:

// A kernel that waits for 0 is right only if the flag starts otherwise, which nobody has said.
// ZERO-NOT: error
// ZERO: incomplete: {{.*}} depends on what a flag holds when the kernel starts
// ZERO-NOT: error

llvm.func @hands_over(%flag: !llvm.ptr<1>, %data: !llvm.ptr<1>) attributes {nvvm.kernel, nvvm.reqntid = array<i32: 1>} {
  %ready = llvm.mlir.constant(7 : i32) : i32
  %block = nvvm.read.ptx.sreg.ctaid.x : i32
  %is_second = llvm.trunc %block : i32 to i1
  llvm.cond_br %is_second, ^poll, ^give
^give:
  llvm.store %block, %data : i32, !llvm.ptr<1>
  llvm.store %ready, %flag atomic release {alignment = 4} : i32, !llvm.ptr<1>
  llvm.return
^poll:
  %seen = llvm.load %flag atomic acquire {alignment = 4} : !llvm.ptr<1> -> i32
  %is_ready = llvm.icmp "eq" %seen, %ready : i32
  llvm.cond_br %is_ready, ^take, ^poll
^take:
  llvm.store %block, %data : i32, !llvm.ptr<1>
  llvm.return
}
