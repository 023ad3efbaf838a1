// RUN: barrierc opt %s | filecheck %s
// RUN: barrierc opt %s --mlir-print-op-generic | barrierc opt | filecheck %s

// CHECK-LABEL: @binary
func.func @binary(%arg0: index, %arg1: index) {
  // CHECK-NEXT: index.add %arg0, %arg1
  index.add %arg0, %arg1
  // CHECK-NEXT: index.sub %arg0, %arg1
  index.sub %arg0, %arg1
  // CHECK-NEXT: index.mul %arg0, %arg1
  index.mul %arg0, %arg1
  // CHECK-NEXT: index.divs %arg0, %arg1
  index.divs %arg0, %arg1
  // CHECK-NEXT: index.divu %arg0, %arg1
  index.divu %arg0, %arg1
  // CHECK-NEXT: index.ceildivs %arg0, %arg1
  index.ceildivs %arg0, %arg1
  // CHECK-NEXT: index.ceildivu %arg0, %arg1
  index.ceildivu %arg0, %arg1
  // CHECK-NEXT: index.floordivs %arg0, %arg1
  index.floordivs %arg0, %arg1
  // CHECK-NEXT: index.rems %arg0, %arg1
  index.rems %arg0, %arg1
  // CHECK-NEXT: index.remu %arg0, %arg1
  index.remu %arg0, %arg1
  // CHECK-NEXT: index.maxs %arg0, %arg1
  index.maxs %arg0, %arg1
  // CHECK-NEXT: index.maxu %arg0, %arg1
  index.maxu %arg0, %arg1
  // CHECK-NEXT: index.mins %arg0, %arg1
  index.mins %arg0, %arg1
  // CHECK-NEXT: index.minu %arg0, %arg1
  index.minu %arg0, %arg1
  // CHECK-NEXT: index.shl %arg0, %arg1
  index.shl %arg0, %arg1
  // CHECK-NEXT: index.shrs %arg0, %arg1
  index.shrs %arg0, %arg1
  // CHECK-NEXT: index.shru %arg0, %arg1
  index.shru %arg0, %arg1
  // CHECK-NEXT: index.and %arg0, %arg1
  index.and %arg0, %arg1
  // CHECK-NEXT: index.or %arg0, %arg1
  index.or %arg0, %arg1
  // CHECK-NEXT: index.xor %arg0, %arg1
  index.xor %arg0, %arg1
  return
}

// CHECK-LABEL: @others
func.func @others(%arg0: index, %arg1: i16) {
  // CHECK-NEXT: index.cmp ule(%arg0, %arg0)
  index.cmp ule(%arg0, %arg0)
  // CHECK-NEXT: index.casts %arg0 : index to si8
  index.casts %arg0 : index to si8
  // CHECK-NEXT: index.castu %arg1 : i16 to index
  index.castu %arg1 : i16 to index
  // CHECK-NEXT: index.sizeof
  index.sizeof
  // CHECK-NEXT: %idx-7 = index.constant -7
  %idx-7 = index.constant -7
  // CHECK-NEXT: %true = index.bool.constant true
  %true = index.bool.constant true
  return
}
