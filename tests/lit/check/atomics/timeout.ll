; A wait that gives up after some tries orders nothing when it does.
; RUN: not barrierc check %s 2>&1 | filecheck %s
; RUN: sed 's/.is_late, label .read/%%is_late, label %%end/' %s | barrierc check | filecheck %s --check-prefix=CLEAN
; RUN: sed 's/.tries, 100$/%%tries, 1000000/' %s | not barrierc check 2>&1 | filecheck %s --check-prefix=LONG

; CHECK: error: race: {{.*}} @data
; CLEAN: waits: clean
; LONG: warning: incomplete: what happens when this wait times out, after over 2048 tries, was not run
; LONG: waits: incomplete

@data = internal addrspace(3) global i32 undef
@flag = internal addrspace(3) global i32 undef

define ptx_kernel void @waits(ptr %out) "nvvm.reqntid"="64" {
start:
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  store i32 0, ptr addrspace(3) @data
  store i32 0, ptr addrspace(3) @flag
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  switch i32 %thread, label %end [i32 0, label %send  i32 32, label %poll]
send:
  store i32 7, ptr addrspace(3) @data
  store atomic i32 1, ptr addrspace(3) @flag release, align 4
  br label %end
poll:
  %tries = phi i32 [0, %start], [%next, %again]
  %flag = load atomic i32, ptr addrspace(3) @flag acquire, align 4
  %is_set = icmp ne i32 %flag, 0
  br i1 %is_set, label %read, label %again
again:
  %next = add i32 %tries, 1
  %is_late = icmp eq i32 %tries, 100
  br i1 %is_late, label %read, label %poll
read:
  %value = load i32, ptr addrspace(3) @data
  store i32 %value, ptr %out
  br label %end
end:
  ret void
}
