// RUN: barrierc opt %s --split-input-file --inline | filecheck %s

llvm.func @use(!llvm.ptr)
llvm.func @local() {
  %one = llvm.mlir.constant(1 : i32) : i32
  %p = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  llvm.call @use(%p) : (!llvm.ptr) -> ()
  llvm.return
}
// The variable moves out of the loop, and lives only as long as it did.
// CHECK-LABEL: llvm.func @in_loop
// CHECK: %[[P:.*]] = llvm.alloca
// CHECK: ^bb1:
// CHECK: llvm.intr.lifetime.start %[[P]]
// CHECK: llvm.call @use(%[[P]])
// CHECK: llvm.intr.lifetime.end %[[P]]
llvm.func @in_loop(%c: i1) {
  llvm.br ^loop
^loop:
  llvm.call @local() : () -> ()
  llvm.cond_br %c, ^loop, ^end
^end:
  llvm.return
}

// -----

llvm.func @copy(%to: !llvm.ptr {llvm.noalias}, %from: !llvm.ptr {llvm.noalias}) {
  %0 = llvm.load %from : !llvm.ptr -> i32
  llvm.store %0, %to : i32, !llvm.ptr
  llvm.return
}
// CHECK-LABEL: llvm.func @scopes
// CHECK: llvm.load {{.*}}alias_scopes = [#[[FROM:.*]]], noalias_scopes = [#[[TO:.*]]]
// CHECK: llvm.store {{.*}}alias_scopes = [#[[TO]]], noalias_scopes = [#[[FROM]]]
llvm.func @scopes(%a: !llvm.ptr, %b: !llvm.ptr) {
  llvm.call @copy(%a, %b) : (!llvm.ptr, !llvm.ptr) -> ()
  llvm.return
}

// -----

// The store may change what was passed, but not the copy.
llvm.func @reads_copy(%p: !llvm.ptr {llvm.byval = i32}, %q: !llvm.ptr) -> i32 attributes {
    memory_effects = #llvm.memory_effects<other = readwrite, argMem = read, inaccessibleMem = none,
                                          errnoMem = none, targetMem0 = none, targetMem1 = none>} {
  %global = llvm.load %q : !llvm.ptr -> !llvm.ptr
  %zero = llvm.mlir.constant(0 : i32) : i32
  llvm.store %zero, %global : i32, !llvm.ptr
  %0 = llvm.load %p : !llvm.ptr -> i32
  llvm.return %0 : i32
}
// CHECK-LABEL: llvm.func @by_value
// CHECK: %[[COPY:.*]] = llvm.alloca
// CHECK: "llvm.intr.memcpy"(%[[COPY]], %arg0
// CHECK: llvm.load %[[COPY]]
llvm.func @by_value(%p: !llvm.ptr, %q: !llvm.ptr) -> i32 {
  %0 = llvm.call @reads_copy(%p, %q) : (!llvm.ptr, !llvm.ptr) -> i32
  llvm.return %0 : i32
}

// -----

llvm.func weak @replaceable() {
  llvm.return
}
llvm.func @kept() attributes {no_inline} {
  llvm.return
}
// CHECK-LABEL: llvm.func @left
// CHECK-NEXT: llvm.call @replaceable
// CHECK-NEXT: llvm.call @kept
llvm.func @left() {
  llvm.call @replaceable() : () -> ()
  llvm.call @kept() : () -> ()
  llvm.return
}

// -----

llvm.func @far(i32) -> i32
llvm.func @jumps(%x: i32) -> i32 {
  %0 = llvm.call musttail @far(%x) : (i32) -> i32
  llvm.return %0 : i32
}
llvm.func @same(%x: i32) -> i32 {
  llvm.return %x : i32
}
// A musttail call must stay ahead of a return, and only a call can carry a bundle.
// CHECK-LABEL: llvm.func @keeps_calls
// CHECK-NEXT: llvm.call @jumps
// CHECK-NEXT: llvm.call @same({{.*}}) ["deopt"(%arg0 : i32)]
// CHECK-NEXT: llvm.add
llvm.func @keeps_calls(%x: i32) -> i32 {
  %0 = llvm.call @jumps(%x) : (i32) -> i32
  %1 = llvm.call @same(%0) ["deopt"(%x : i32)] : (i32) -> i32
  %2 = llvm.add %0, %1 : i32
  llvm.return %2 : i32
}

// -----

llvm.func @follow(!llvm.ptr)
llvm.func @publishes(%p: !llvm.ptr {llvm.noalias}, %box: !llvm.ptr) {
  llvm.store %p, %box : !llvm.ptr, !llvm.ptr
  llvm.call @follow(%box) : (!llvm.ptr) -> ()
  llvm.return
}
// The call can reach %p through the box.
// CHECK-LABEL: llvm.func @escapes
// CHECK: llvm.store %arg0, %arg1 {noalias_scopes
// CHECK-NEXT: llvm.call @follow(%arg1) : (
llvm.func @escapes(%p: !llvm.ptr, %box: !llvm.ptr) {
  llvm.call @publishes(%p, %box) : (!llvm.ptr, !llvm.ptr) -> ()
  llvm.return
}
