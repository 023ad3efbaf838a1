// RUN: echo '{"specialization": {"0": 2}}' > %t.json
// RUN: not barrierc run %s --launch %t.json 2>&1 | filecheck %s

// CHECK: has no defined result
spirv.module Logical GLSL450 {
  spirv.SpecConstant @side spec_id(0) = 3 : i32
  spirv.SpecConstantComposite @sides (@side, @side) : vector<2xi32>
  spirv.SpecConstantOp @first "spirv.CompositeExtract" [@sides] = 3 : i32
}
