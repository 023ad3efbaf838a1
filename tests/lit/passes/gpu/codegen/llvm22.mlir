// RUN: barrierc opt %s --prepare-for-llc=llvm22 --split-input-file --verify-diagnostics | filecheck %s

gpu.module @m [#rocdl.target<chip = "gfx950">] {
  // CHECK-LABEL: llvm.func @cdna
  llvm.func @cdna(%from: !llvm.ptr<1>, %to: !llvm.ptr<3>) {
    // CHECK-NEXT: rocdl.load.to.lds %arg0, %arg1, 16, 4, 0
    rocdl.load.async.to.lds %from, %to, 16, 4, 0 : !llvm.ptr<1>, !llvm.ptr<3>
    rocdl.asyncmark
    // CHECK-NEXT: rocdl.s.waitcnt 3952
    // expected-warning @below {{the kernel waits here for all of its copies}}
    rocdl.wait.asyncmark 1
    llvm.return
  }
}

// -----

gpu.module @m [#rocdl.target<chip = "gfx1250">] {
  // CHECK-LABEL: llvm.func @own_counters
  llvm.func @own_counters() {
    // CHECK-NEXT: rocdl.s.wait.asynccnt 0
    // CHECK-NEXT: rocdl.s.wait.tensorcnt 0
    rocdl.wait.asyncmark 0
    llvm.return
  }
}

// -----

gpu.module @m [#rocdl.target<chip = "gfx942">] {
  // CHECK-LABEL: llvm.func @by_name
  llvm.func @by_name(%from: !llvm.ptr<1>, %to: !llvm.ptr<3>, %n: i32) {
    %none = llvm.mlir.constant(0 : i16) : i16
    // CHECK: llvm.call_intrinsic "llvm.amdgcn.load.to.lds.p1"
    llvm.call_intrinsic "llvm.amdgcn.load.async.to.lds.p1"(%from, %to, %n, %n, %n)
        : (!llvm.ptr<1>, !llvm.ptr<3>, i32, i32, i32) -> ()
    llvm.call_intrinsic "llvm.amdgcn.asyncmark"() : () -> ()
    // CHECK-NEXT: rocdl.s.waitcnt 3952
    llvm.call_intrinsic "llvm.amdgcn.wait.asyncmark"(%none) : (i16) -> ()
    llvm.return
  }
}

// -----

gpu.module @m [#rocdl.target<chip = "gfx1250">] {
  // CHECK-LABEL: llvm.func @descriptor
  llvm.func @descriptor(%group: vector<4xi32>) {
    // CHECK: %[[HIDDEN:.*]] = llvm.inline_asm {{.*}}"", "=v,0" %arg0
    // CHECK-NEXT: %[[SCALAR:.*]] = rocdl.readfirstlane %[[HIDDEN]]
    // CHECK-NEXT: llvm.inline_asm {{.*}}"", "=s,0" %[[SCALAR]]
    %pinned = llvm.inline_asm has_side_effects "", "=s,0" %group : (vector<4xi32>) -> vector<4xi32>
    llvm.return
  }
}
