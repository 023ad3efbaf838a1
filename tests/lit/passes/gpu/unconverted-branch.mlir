// RUN: barrierc opt %s --convert-gpu-to-nvvm=allowed-dialects=llvm | filecheck %s

// The kernel's blocks get new types though its branches may not be lowered.
// CHECK: llvm.func @count(%[[START:.*]]: i64)
// CHECK: cf.br ^bb1(%[[START]] : i64)
// CHECK-NEXT: ^bb1(%{{.*}}: i64):
// CHECK: %[[NEXT:.*]] = builtin.unrealized_conversion_cast %{{.*}} : index to i64
// CHECK-NEXT: cf.cond_br %{{.*}}, ^bb1(%[[NEXT]] : i64), ^bb2
gpu.module @kernels {
  gpu.func @count(%start: index) kernel {
    cf.br ^next(%start : index)
  ^next(%i: index):
    %twice = arith.addi %i, %i : index
    %again = arith.cmpi ult, %start, %twice : index
    cf.cond_br %again, ^next(%twice : index), ^done
  ^done:
    gpu.return
  }
}
