// RUN: barrierc opt %s --split-input-file --verify-diagnostics

// expected-error @+1 {{inferred shape of elements literal ([3]) does not match type ([2])}}
#a = dense<[1, 2, 3]> : tensor<2xi32>
// -----
// expected-error @+1 {{ranks are not consistent between elements}}
#a = dense<[[1], 2]> : tensor<2x1xi32>
// -----
// expected-error @+1 {{integer constant out of range for type}}
#a = dense<256> : vector<2xi8>
// -----
// expected-error @+1 {{elements literal type must have static shape}}
#a = dense<1> : tensor<?xi8>
// -----
// expected-error @+1 {{elements hex data size is invalid}}
#a = dense<"0x010203"> : tensor<2xi16>
// -----
// Upstream reads a complex number as two elements here.
// expected-error @+1 {{parsed 2 elements, but type ('i32') expected 1 elements}}
#a = dense<(1, 2)> : tensor<2xi32>
// -----
// expected-error @+1 {{sparse index #0 is not contained within the value shape}}
#a = sparse<[[5]], [1]> : tensor<5xi32>
// -----
// expected-error @+1 {{element type bitwidth must be a multiple of 8}}
#a = array<i3: 1>
// -----
// expected-error @+1 {{but got non-power-of-2 value: 3}}
{-# dialect_resources: { builtin: { blob: "0x03000000FF" } } #-}
// -----
// expected-warning @+1 {{ignoring unknown external resources for 'tool'}}
{-# external_resources: { tool: { verbose: true } } #-}
