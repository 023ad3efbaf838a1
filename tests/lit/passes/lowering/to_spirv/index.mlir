// RUN: barrierc opt %s --convert-index-to-spirv | filecheck %s --check-prefixes=CHECK,NARROW
// RUN: barrierc opt %s --convert-index-to-spirv=use-64bit-index=1 \
// RUN:   | filecheck %s --check-prefixes=CHECK,WIDE

module attributes {spirv.target_env = #spirv.target_env<
  #spirv.vce<v1.0, [Shader, Int64], []>, #spirv.resource_limits<>>} {
  // CHECK-LABEL: @widths
  func.func @widths(%n: i32) -> i1 {
    // NARROW-NEXT: %[[SIZE:.*]] = spirv.Constant 32 : i32
    // WIDE-NEXT: %[[SIZE:.*]] = spirv.Constant 64 : i64
    %size = index.sizeof
    // WIDE-NEXT: %[[N:.*]] = spirv.UConvert %arg0 : i32 to i64
    %0 = index.castu %n : i32 to index
    // NARROW-NEXT: spirv.ULessThan %arg0, %[[SIZE]]
    // WIDE-NEXT: spirv.ULessThan %[[N]], %[[SIZE]]
    %1 = index.cmp ult(%0, %size)
    return %1 : i1
  }
}
