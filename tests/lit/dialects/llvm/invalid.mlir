// RUN: barrierc opt %s --split-input-file --verify-diagnostics

llvm.func @f(%n: i32, %p: !llvm.ptr) {
  // expected-error @below {{smaller or equal to the integer width}}
  %0 = llvm.sext %n : i32 to i8
  llvm.return
}

// -----

llvm.func @f(%n: i32, %p: !llvm.ptr) {
  // expected-error @below {{can only cast pointers from and to pointers}}
  %0 = llvm.bitcast %p : !llvm.ptr to i64
  llvm.return
}

// -----

llvm.func @f(%n: i32, %p: !llvm.ptr) {
  // expected-error @below {{must match the pointer bitwidth (64)}}
  %0 = llvm.ptrtoaddr %p : !llvm.ptr to i32
  llvm.return
}

// -----

llvm.func @f(%n: i32, %p: !llvm.ptr) {
  // expected-error @below {{property 'overflowFlags' failed to satisfy}}
  %0 = "llvm.add"(%n, %n) <{overflowFlags = 8 : i32}> : (i32, i32) -> i32
  llvm.return
}

// -----

llvm.func @f(%n: i32, %p: !llvm.ptr) {
  // expected-error @below {{expected index 1 indexing a struct to be constant}}
  %0 = llvm.getelementptr %p[0, %n] : (!llvm.ptr, i32) -> !llvm.ptr, !llvm.struct<(i8)>
  llvm.return
}

// -----

llvm.func @f(%n: i32, %p: !llvm.ptr) {
  // expected-error @below {{unsupported ordering 'release'}}
  %0 = llvm.load %p atomic release {alignment = 4} : !llvm.ptr -> i32
  llvm.return
}

// -----

llvm.func @f(%n: i32, %p: !llvm.ptr) {
  // expected-error @below {{expected LLVM IR floating point type}}
  %0 = llvm.atomicrmw fadd %p, %n monotonic : !llvm.ptr, i32
  llvm.return
}

// -----

llvm.func @f(%n: i32, %p: !llvm.ptr) {
  // expected-error @below {{failure ordering cannot be}}
  %0 = llvm.cmpxchg %p, %n, %n seq_cst release : !llvm.ptr, i32
  llvm.return
}

// -----

llvm.func @f(%n: i32, %p: !llvm.ptr) {
  // expected-error @below {{can be given only acquire}}
  llvm.fence monotonic
  llvm.return
}

// -----

llvm.func @f(%n: i32, %p: !llvm.ptr) {
  // expected-error @below {{different float semantics}}
  %0 = llvm.mlir.constant(1.0 : f32) : f16
  llvm.return
}

// -----

llvm.func @f(%n: i32, %p: !llvm.ptr) {
  // expected-error @below {{different number of elements: 2 vs. 3}}
  %0 = llvm.mlir.constant(dense<1> : tensor<3xi8>) : vector<2xi8>
  llvm.return
}

// -----

llvm.func @f(%n: i32, %p: !llvm.ptr) {
  // expected-error @below {{must reference a global}}
  %0 = llvm.mlir.addressof @nothing : !llvm.ptr
  llvm.return
}

// -----

llvm.func @f(%n: i32, %p: !llvm.ptr) {
  // expected-error @below {{incorrect number of operands (1) for callee (expecting: 2)}}
  llvm.call @f(%n) : (i32) -> ()
  llvm.return
}

// -----

llvm.func @f(%n: i32, %p: !llvm.ptr) {
  // expected-error @below {{expected indirect call to have 2 trailing types}}
  llvm.call %p() : () -> ()
  llvm.return
}

// -----

llvm.func @f(%n: i32, %p: !llvm.ptr) {
  // expected-error @below {{invalid array element type}}
  %0 = llvm.mlir.undef : !llvm.array<2 x void>
  llvm.return
}

// -----

llvm.func @f(%n: i32, %p: !llvm.ptr) {
  // expected-error @below {{is unknown}}
  %0 = llvm.intr.coro.size : i64
  llvm.return
}

// -----

// expected-error @below {{external functions must have 'external' or 'extern_weak' linkage}}
llvm.func internal @declared()

// -----

// expected-error @below {{"llvm.noalias" attribute attached to non-pointer LLVM type}}
llvm.func @f(i32 {llvm.noalias})

// -----

// expected-error @below {{identified type already used with a different body}}
llvm.func @f(!llvm.struct<"s", (i8)>, !llvm.struct<"s", (i16)>)

// -----

// expected-error @below {{attribute 'function_entry_count' failed to satisfy}}
llvm.func @f() attributes {function_entry_count = 4}

// -----

// expected-error @below {{expected zero value for 'common' linkage}}
llvm.mlir.global common @g(1 : i32) : i32

// -----

// expected-error @below {{'CG Profile' key expects an array}}
llvm.module_flags [#llvm.mlir.module_flag<max, "CG Profile", 1>]

// -----

// expected-error @below {{invalid data layout descriptor}}
module attributes {llvm.data_layout = "e-q"} {}

// -----

// expected-error @below {{preferred alignment is expected to be at least as large}}
module attributes {dlti.dl_spec = #dlti.dl_spec<i8 = dense<[16, 8]> : vector<2xi64>>} {}

// -----

// expected-error @+1 {{argument #0 is not of LLVM type}}
"llvm.func"() <{function_type = !llvm.func<void (tensor<2xi32>)>, sym_name = "f"}> ({}) : () -> ()

// -----

llvm.func @shuffled(%v: vector<2xi16>) {
  // expected-error @+1 {{expected result type 'vector<3xi16>', but got 'vector<4xi8>'}}
  %0 = "llvm.shufflevector"(%v, %v) <{mask = array<i32: 1, 3, 1>}> : (vector<2xi16>, vector<2xi16>) -> vector<4xi8>
  llvm.return
}

// -----

// A chain of aliases is followed to its end.
llvm.mlir.global internal @counter(0 : i32) : i32
llvm.mlir.alias external @near : i32 {
  %0 = llvm.mlir.addressof @counter : !llvm.ptr
  llvm.return %0 : !llvm.ptr
}
llvm.mlir.alias external @far : i32 {
  %0 = llvm.mlir.addressof @near : !llvm.ptr
  llvm.return %0 : !llvm.ptr
}
llvm.func @stand_in() {
  // expected-error @+1 {{must reference an alias to a function}}
  %0 = llvm.dso_local_equivalent @far : !llvm.ptr
  llvm.return
}

// -----

// expected-error @+1 {{the bounds of a vscale_range must fit 32 bits}}
module attributes {a.b = #llvm.vscale_range<minRange = 1, maxRange = 4294967296>} {}
