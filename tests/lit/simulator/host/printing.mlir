// RUN: barrierc run %s | filecheck %s --strict-whitespace --match-full-lines

func.func private @printF32(f32)
func.func private @printNewline()
func.func private @printMemrefF32(memref<*xf32>)
func.func private @verifyMemRefF32(memref<*xf32>, memref<*xf32>) -> i64 attributes {llvm.emit_c_interface}
memref.global "private" @first : memref<2x2xf32> = dense<[[1.0, 2.5], [1.0e10, -0.0]]>
memref.global "private" @second : memref<2x2xf32> = dense<[[1.0000001, 2.6], [1.0e10, 0.0]]>

func.func @twice(%x: f32) -> f32 {
  %0 = arith.addf %x, %x : f32
  return %0 : f32
}

func.func @main() {
  //      CHECK:( 1, 0 )
  // CHECK-NEXT:( 0.333333, inf, -nan, 1e-07 )
  // CHECK-NEXT:( -3 )
  %flags = arith.constant dense<[true, false]> : vector<2xi1>
  vector.print %flags : vector<2xi1>
  %floats = arith.constant dense<[0.33333334, 0x7F800000, 0xFFC00000, 1.0e-7]> : vector<4xf32>
  vector.print %floats : vector<4xf32>
  %single = arith.constant dense<-3> : vector<i4>
  vector.print %single : vector<i4>

  // CHECK-NEXT:twice: 1.5, 3
  %x = arith.constant 1.5 : f32
  vector.print str "twice: "
  vector.print %x : f32 punctuation <comma>
  %function = func.constant @twice : (f32) -> f32
  %y = func.call_indirect %function(%x) : (f32) -> f32
  call @printF32(%y) : (f32) -> ()
  call @printNewline() : () -> ()

  // CHECK-NEXT:Unranked Memref base@ = {{0x[0-9a-f]+}} rank = 2 offset = 0 sizes = [2, 2] strides = [2, 1] data ={{ *}}
  // CHECK-NEXT:{{\[}}[1,   2.5],{{ *}}
  // CHECK-NEXT: [1e+10,   -0]]
  // CHECK-NEXT:1
  %0 = memref.get_global @first : memref<2x2xf32>
  %1 = memref.get_global @second : memref<2x2xf32>
  %a = memref.cast %0 : memref<2x2xf32> to memref<*xf32>
  %b = memref.cast %1 : memref<2x2xf32> to memref<*xf32>
  call @printMemrefF32(%a) : (memref<*xf32>) -> ()
  %errors = call @verifyMemRefF32(%a, %b) : (memref<*xf32>, memref<*xf32>) -> i64
  vector.print %errors : i64
  return
}
