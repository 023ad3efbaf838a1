; Two threads that take two locks in opposite orders can each get one.
; RUN: not barrierc check %s --arg opposite=1 2>&1 | filecheck %s
; RUN: barrierc check %s --arg opposite=0 | filecheck %s --check-prefix=CLEAN

; CHECK: error: deadlock:
; CLEAN: locks: clean

@a = internal addrspace(3) global i32 undef
@b = internal addrspace(3) global i32 undef

define void @take(ptr addrspace(3) %lock) {
  br label %try
try:
  %old = atomicrmw xchg ptr addrspace(3) %lock, i32 1 acquire
  %was_free = icmp eq i32 %old, 0
  br i1 %was_free, label %taken, label %try
taken:
  ret void
}

define void @under_both(ptr addrspace(3) %outer, ptr addrspace(3) %inner, ptr %out, i32 %value) {
  call void @take(ptr addrspace(3) %outer)
  call void @take(ptr addrspace(3) %inner)
  store i32 %value, ptr %out
  store atomic i32 0, ptr addrspace(3) %inner release, align 4
  store atomic i32 0, ptr addrspace(3) %outer release, align 4
  ret void
}

define ptx_kernel void @locks(ptr %out, i1 %opposite) "nvvm.reqntid"="64" {
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  store i32 0, ptr addrspace(3) @a
  store i32 0, ptr addrspace(3) @b
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  switch i32 %thread, label %end [i32 0, label %first  i32 32, label %second]
first:
  call void @under_both(ptr addrspace(3) @a, ptr addrspace(3) @b, ptr %out, i32 1)
  br label %end
second:
  %outer = select i1 %opposite, ptr addrspace(3) @b, ptr addrspace(3) @a
  %inner = select i1 %opposite, ptr addrspace(3) @a, ptr addrspace(3) @b
  call void @under_both(ptr addrspace(3) %outer, ptr addrspace(3) %inner, ptr %out, i32 2)
  br label %end
end:
  ret void
}
