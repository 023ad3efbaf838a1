// Two staging buffers drain to global memory by bulk stores.
// RUN: barrierc check %s --target sm_90 | filecheck %s
// RUN: barrierc compile %s --target sm_90 --emit mlir | barrierc check | filecheck %s
// RUN: sed 's/wait_group 1/wait_group 2/' %s | not barrierc check --target sm_90 2>&1 \
// RUN:   | filecheck %s --check-prefix=REUSE
// RUN: sed 's/kind<async>/kind<async.global>/' %s | not barrierc check --target sm_90 2>&1 \
// RUN:   | filecheck %s --check-prefix=PROXY
// RUN: sed 's/wait_group 0/& {read}/' %s | not barrierc check --target sm_90 2>&1 \
// RUN:   | filecheck %s --check-prefix=READ
// RUN: sed 's/constant 256/constant 248/' %s | not barrierc check --target sm_90 2>&1 \
// RUN:   | filecheck %s --check-prefix=SIZE

// CHECK: : clean
// REUSE: error: race:
// REUSE: llvm.store %t
// PROXY: error: race:
// PROXY: llvm.store %t
// READ: error: race:
// READ: %v = llvm.load
// SIZE: error: barrier-misuse:
// SIZE: bulk.global.shared.cta

gpu.module @kernels {
  llvm.mlir.global internal @stage() {addr_space = 3 : i32, alignment = 16 : i64} : !llvm.array<2 x array<64 x i32>>
  gpu.func @bulk_stores(%out: !llvm.ptr<1>, %sum: !llvm.ptr<1>)
      kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %i0 = arith.constant 0 : i32
    %i1 = arith.constant 1 : i32
    %i4 = arith.constant 4 : i32
    %i256 = arith.constant 256 : i32
    %tid = nvvm.read.ptx.sreg.tid.x : i32
    %stage = llvm.mlir.addressof @stage : !llvm.ptr<3>
    %leader = arith.cmpi eq, %tid, %i0 : i32
    scf.for %t = %i0 to %i4 step %i1 : i32 {
      %side = arith.andi %t, %i1 : i32
      scf.if %leader {
        nvvm.cp.async.bulk.wait_group 1 {read}
      }
      nvvm.barrier // free
      %src = llvm.getelementptr %stage[%side] : (!llvm.ptr<3>, i32) -> !llvm.ptr<3>, !llvm.array<64 x i32>
      %own = llvm.getelementptr %src[%tid] : (!llvm.ptr<3>, i32) -> !llvm.ptr<3>, i32
      llvm.store %t, %own : i32, !llvm.ptr<3>
      nvvm.fence.proxy {kind = #nvvm.proxy_kind<async>}
      nvvm.barrier // filled
      scf.if %leader {
        %dst = llvm.getelementptr %out[%t] : (!llvm.ptr<1>, i32) -> !llvm.ptr<1>, !llvm.array<64 x i32>
        nvvm.cp.async.bulk.global.shared.cta %dst, %src, %i256 : !llvm.ptr<1>, !llvm.ptr<3>
        nvvm.cp.async.bulk.commit.group
      }
    }
    scf.if %leader {
      nvvm.cp.async.bulk.wait_group 0
      %v = llvm.load %out : !llvm.ptr<1> -> i32
      llvm.store %v, %sum : i32, !llvm.ptr<1>
    }
    gpu.return
  }
}
