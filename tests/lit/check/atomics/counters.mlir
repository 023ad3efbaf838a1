// Threads count into shared memory, and the last warp reads the counts once a flag says so.
// RUN: barrierc check %s | filecheck %s
// RUN: sed '/llvm.fence/d' %s | not barrierc check 2>&1 | filecheck %s --check-prefix=RACE
// RUN: sed 's/ acquire / monotonic /' %s | not barrierc check 2>&1 | filecheck %s --check-prefix=RACE
// RUN: sed 's/cond_br .done, .read, .spin/br ^read/' %s | not barrierc check 2>&1 | filecheck %s --check-prefix=RACE
// RUN: sed '/nvvm.barrier/d' %s | not barrierc check 2>&1 | filecheck %s --check-prefix=RACE
// RUN: sed 's/"eq" .count, .c64/"eq" %%count, %%c65/' %s | not barrierc check 2>&1 | filecheck %s --check-prefix=HANG
// RUN: sed 's/"eq" .count, .c64/"uge" %%count, %%c16/' %s | not barrierc check 2>&1 | filecheck %s --check-prefix=RACE

// CHECK: counts: clean
// RACE: error: race:
// HANG: error: deadlock: threads 64-95 wait for ever; @flag stays 64

llvm.mlir.global internal @bins() {addr_space = 3 : i32} : !llvm.array<4 x i32>
llvm.mlir.global internal @flag() {addr_space = 3 : i32} : i32
llvm.func @counts() attributes {nvvm.kernel, nvvm.reqntid = array<i32: 96>} {
  %c0 = llvm.mlir.constant(0 : i32) : i32
  %c1 = llvm.mlir.constant(1 : i32) : i32
  %c3 = llvm.mlir.constant(3 : i32) : i32
  %c16 = llvm.mlir.constant(16 : i32) : i32
  %c64 = llvm.mlir.constant(64 : i32) : i32
  %c65 = llvm.mlir.constant(65 : i32) : i32
  %byte = llvm.mlir.constant(0 : i8) : i8
  %bins = llvm.mlir.addressof @bins : !llvm.ptr<3>
  %flag = llvm.mlir.addressof @flag : !llvm.ptr<3>
  %tid = nvvm.read.ptx.sreg.tid.x : i32
  %low = llvm.and %tid, %c3 : i32
  %element = llvm.getelementptr %bins[%low] : (!llvm.ptr<3>, i32) -> !llvm.ptr<3>, i32
  %address = llvm.ptrtoint %element : !llvm.ptr<3> to i32
  %bin = llvm.inttoptr %address : i32 to !llvm.ptr<3>
  %first = llvm.icmp "eq" %tid, %c0 : i32
  llvm.cond_br %first, ^clear, ^start
^clear:
  "llvm.intr.memset"(%bins, %byte, %c16) {isVolatile = false} : (!llvm.ptr<3>, i8, i32) -> ()
  llvm.store %c0, %flag : i32, !llvm.ptr<3>
  llvm.br ^start
^start:
  nvvm.barrier
  %counts = llvm.icmp "ult" %tid, %c64 : i32
  llvm.cond_br %counts, ^count, ^spin
^count:
  %0 = llvm.atomicrmw add %bin, %c1 monotonic : !llvm.ptr<3>, i32
  llvm.fence release
  %1 = llvm.atomicrmw add %flag, %c1 monotonic : !llvm.ptr<3>, i32
  llvm.return
^spin:
  %count = llvm.load %flag atomic acquire {alignment = 4} : !llvm.ptr<3> -> i32
  %done = llvm.icmp "eq" %count, %c64 : i32
  llvm.cond_br %done, ^read, ^spin
^read:
  %total = llvm.load %bin : !llvm.ptr<3> -> i32
  llvm.return
}
