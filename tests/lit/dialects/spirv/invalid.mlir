// RUN: barrierc opt --split-input-file --verify-diagnostics %s

func.func @two_orderings(%barrier: !spirv.named_barrier) {
  // expected-error @+1 {{expected at most one of these four memory constraints}}
  spirv.MemoryNamedBarrier %barrier, <Workgroup>, <Release|SequentiallyConsistent> : !spirv.named_barrier
  return
}

// -----

func.func @misspelt_scope() {
  // expected-error @+2 {{expected ::mlir::spirv::Scope to be one of: CrossDevice, Device, Workgroup}}
  // expected-error @+1 {{failed to parse SPIRV_ScopeAttr}}
  spirv.MemoryBarrier <WorkGroup>, <None>
  return
}

// -----

// expected-error @+1 {{offset specification must be given for all members}}
func.func private @offsets(!spirv.struct<(i32 [0], i32)>)

// -----

// expected-error @+1 {{struct 'pair' is already defined with another body}}
func.func private @twice(!spirv.struct<pair, (i32, i32)>, !spirv.struct<pair, (f32, f32)>)

// -----

func.func @computed_member(%p: !spirv.ptr<!spirv.struct<(i32)>, Function>, %i: i32) {
  // expected-error @+1 {{index must be an integer spirv.Constant to access element of spirv.struct}}
  %0 = spirv.AccessChain %p[%i] : !spirv.ptr<!spirv.struct<(i32)>, Function>, i32 -> !spirv.ptr<i32, Function>
  return
}

// -----

func.func @narrowing_bitcast(%x: vector<3xi16>) {
  // expected-error @+1 {{mismatch in result type bitwidth 32 and operand type bitwidth 48}}
  %0 = spirv.Bitcast %x : vector<3xi16> to f32
  return
}

// -----

func.func @odd_cluster(%x: f32) {
  %six = spirv.Constant 6 : i32
  // expected-error @+1 {{cluster size operand must be a power of two}}
  %0 = spirv.GroupNonUniformFMin <Subgroup> <ClusteredReduce> %x cluster_size(%six) : f32, i32 -> f32
  return
}

// -----

func.func @no_way_back(%c: i1) {
  // expected-error @+1 {{second to last block must be the loop continue block}}
  spirv.mlir.loop {
    spirv.Branch ^header
  ^header:
    spirv.BranchConditional %c, ^body, ^merge
  ^body:
    spirv.Branch ^merge
  ^merge:
    spirv.mlir.merge
  }
  return
}

// -----

spirv.module Logical GLSL450 {
  spirv.func @wrong_result(%x: f32) -> i32 "None" {
    // expected-error @+1 {{return value's type ('f32') mismatch with function's result type ('i32')}}
    spirv.ReturnValue %x : f32
  }
}

// -----

// expected-error @+1 {{'spirv.interface_var_abi' attribute cannot specify storage class}}
func.func private @bound(vector<2xf32> {spirv.interface_var_abi = #spirv.interface_var_abi<(0, 1), Uniform>})

// -----

func.func @initializer_of_another_type() {
  %0 = spirv.Constant 1.0 : f32
  // expected-error @+1 {{initializer must be a 'i32', but is a 'f32'}}
  %1 = "spirv.Variable"(%0) <{storage_class = #spirv.storage_class<Function>}> : (f32) -> !spirv.ptr<i32, Function>
  return
}

// -----

spirv.module Logical GLSL450 {
  // expected-error @+1 {{SpecId must fit 32 bits}}
  spirv.SpecConstant @gain spec_id(4294967296) = 1 : i32
}

// -----

spirv.func @falls_straight_through() "None" {
  %0 = spirv.Constant 1 : i32
  // expected-error @+1 {{cannot be used in reachable block}}
  spirv.Unreachable
}
