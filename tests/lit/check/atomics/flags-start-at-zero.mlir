// A counter that nobody described starts at 0, unless the kernel plainly expects something else.
// RUN: barrierc check %s --grid 3 | filecheck %s
// RUN: sed 's/ release / monotonic /' %s | not barrierc check --grid 3 2>&1 | filecheck %s --check-prefix=RACE
// RUN: sed 's/"eq" .seen, .block/"eq" %%seen, %%next/' %s | not barrierc check --grid 3 2>&1 | filecheck %s --check-prefix=OTHER

// CHECK: takes_turns: clean
// CHECK: assumed: flags and counters in global memory start at 0
// RACE: error: race:
// OTHER: incomplete: {{.*}} depends on what a flag holds when the kernel starts

llvm.func @takes_turns(%turn: !llvm.ptr<1>, %last: !llvm.ptr<1>) attributes {nvvm.kernel, nvvm.reqntid = array<i32: 1>} {
  %one = llvm.mlir.constant(1 : i32) : i32
  %block = nvvm.read.ptx.sreg.ctaid.x : i32
  %next = llvm.add %block, %one : i32
  llvm.br ^poll
^poll:
  %seen = llvm.load %turn atomic acquire {alignment = 4} : !llvm.ptr<1> -> i32
  %mine = llvm.icmp "eq" %seen, %block : i32
  llvm.cond_br %mine, ^work, ^poll
^work:
  llvm.store %block, %last : i32, !llvm.ptr<1>
  llvm.store %next, %turn atomic release {alignment = 4} : i32, !llvm.ptr<1>
  llvm.return
}
