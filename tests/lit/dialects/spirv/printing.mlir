// RUN: barrierc opt %s | barrierc opt | filecheck %s

// What upstream leaves out of these ops' text, or cannot read back.
func.func @f(%global: !spirv.ptr<i32, CrossWorkgroup>, %n: i32, %pair: vector<2xf32>) {
  // CHECK: spirv.INTEL.SubgroupBlockWrite "CrossWorkgroup" %arg0, %arg1 : i32
  "spirv.INTEL.SubgroupBlockWrite"(%global, %n) : (!spirv.ptr<i32, CrossWorkgroup>, i32) -> ()
  // CHECK: spirv.Constant 1 : i32 {relaxed_precision}
  %0 = "spirv.Constant"() <{value = 1 : i32}> {relaxed_precision} : () -> i32
  // CHECK: spirv.CompositeExtract %arg2[0 : i32] {{.*}}{relaxed_precision}
  %1 = "spirv.CompositeExtract"(%pair) <{indices = [0 : i32]}> {relaxed_precision} : (vector<2xf32>) -> f32
  // CHECK: spirv.Store "CrossWorkgroup" %arg0, %arg1 : i32 {my.mark}
  spirv.Store "CrossWorkgroup" %global, %n {my.mark} : i32
  return
}

spirv.module Logical GLSL450 {
  spirv.func @main() "None" { spirv.Return }
  // CHECK: spirv.EntryPoint "GLCompute" @main {stage = 1 : i64}
  spirv.EntryPoint "GLCompute" @main {stage = 1}
  // CHECK: spirv.ExecutionMode @main "LocalSize", 8, 1, 1 {tuned}
  spirv.ExecutionMode @main "LocalSize", 8, 1, 1 {tuned}
}
