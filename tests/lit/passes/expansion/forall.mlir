// RUN: barrierc opt %s --scf-forall-to-for | filecheck %s --check-prefix=FOR
// RUN: barrierc opt %s --scf-forall-to-parallel | filecheck %s --check-prefix=PARALLEL

// FOR: scf.for %[[I:.*]] = %{{.*}} to %arg1
// FOR-NEXT: scf.for %[[J:.*]] = %{{.*}} to %c8
// FOR-NEXT: memref.store %[[I]], %arg0[%[[J]]]
// PARALLEL: scf.parallel (%[[I:.*]], %[[J:.*]]) = ({{.*}}) to (%arg1, %c8)
// PARALLEL-NEXT: memref.store %[[I]], %arg0[%[[J]]]
func.func @grid(%m: memref<8xindex>, %n: index) {
  scf.forall (%i, %j) in (%n, 8) {
    memref.store %i, %m[%j] : memref<8xindex>
  }
  return
}
