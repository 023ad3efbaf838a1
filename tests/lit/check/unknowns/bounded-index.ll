; A histogram's bin is unknown, but its range decides the check. A range that leaves the buffer does
; not, since the data may keep within it.
; RUN: barrierc check %s | filecheck %s --check-prefix=CLEAN
; RUN: sed 's/atomicrmw add .*/store i32 %%thread, ptr addrspace(3) %%bin/' %s | not barrierc check 2>&1 | filecheck %s --check-prefix=RACE
; RUN: sed '/the last barrier$/d' %s | not barrierc check 2>&1 | filecheck %s --check-prefix=RACE
; RUN: sed 's/.number, 63/%%number, 127/' %s | not barrierc check 2>&1 | filecheck %s --check-prefix=OUTSIDE

; CLEAN: histogram: clean
; RACE: error: race: {{.*}} @bins
; OUTSIDE: warning: incomplete: an address in @bins depends on the contents of %in

@bins = internal addrspace(3) global [64 x i32] undef

define ptx_kernel void @histogram(ptr %in, ptr %out) "nvvm.reqntid"="64" {
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %own = getelementptr i32, ptr addrspace(3) @bins, i32 %thread
  store i32 0, ptr addrspace(3) %own
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  %source = getelementptr i32, ptr %in, i32 %thread
  %number = load i32, ptr %source
  %index = and i32 %number, 63
  %bin = getelementptr i32, ptr addrspace(3) @bins, i32 %index
  atomicrmw add ptr addrspace(3) %bin, i32 1 monotonic
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0) ; the last barrier
  %count = load i32, ptr addrspace(3) %own
  %target = getelementptr i32, ptr %out, i32 %thread
  store i32 %count, ptr %target
  ret void
}
