; Every thread stores the same unknown number. That is no race, and hides none.
; RUN: barrierc check %s | filecheck %s --check-prefix=CLEAN
; RUN: sed 's/store i32 .number, /store i32 %%thread, /' %s | not barrierc check 2>&1 | filecheck %s --check-prefix=DIFFER
; RUN: sed '/^  call.*barrier/d' %s | not barrierc check 2>&1 | filecheck %s --check-prefix=READ

; CLEAN: agrees: clean
; CLEAN: assumed: stores to one place have the same bits for all data, as they have for {{[0-9]+}} samples
; DIFFER: error: race: thread {{[0-9]+}} writes {{.*}}@shared, which thread {{[0-9]+}} writes
; DIFFER: help: let one thread store it
; READ: error: race: thread {{[0-9]+}} reads {{.*}}@shared, which thread {{[0-9]+}} writes

@shared = internal addrspace(3) global i32 undef

define ptx_kernel void @agrees(ptr %in, ptr %out) "nvvm.reqntid"="64" {
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %number = load i32, ptr %in
  store i32 %number, ptr addrspace(3) @shared
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  %value = load i32, ptr addrspace(3) @shared
  %own = getelementptr i32, ptr %out, i32 %thread
  store i32 %value, ptr %own
  ret void
}
