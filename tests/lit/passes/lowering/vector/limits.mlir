// RUN: barrierc opt %s --split-input-file --verify-diagnostics --convert-vector-to-llvm

func.func @lanes(%x: f32) -> vector<1000000000xf32> {
  // expected-error @+1 {{has 1000000000 elements, too many to write out}}
  %0 = vector.broadcast %x : f32 to vector<1000000000xf32>
  return %0 : vector<1000000000xf32>
}

// -----

func.func @rows(%n: index) -> vector<65537x2xi1> {
  // expected-error @+1 {{would be unrolled into 65537 pieces}}
  %0 = vector.create_mask %n, %n : vector<65537x2xi1>
  return %0 : vector<65537x2xi1>
}

// -----

func.func @lane_by_lane(%v: vector<512x512xf32>) -> vector<512x512xf32> {
  // expected-error @+1 {{would be unrolled into 262144 pieces}}
  %0 = vector.transpose %v, [1, 0] : vector<512x512xf32> to vector<512x512xf32>
  return %0 : vector<512x512xf32>
}

// -----

func.func @long_shuffles(%v: vector<512x512xf32>) -> vector<262144xf32> {
  // expected-error @+1 {{would take 512 shuffles of 262144 lanes each}}
  %0 = vector.shape_cast %v : vector<512x512xf32> to vector<262144xf32>
  return %0 : vector<262144xf32>
}

// -----

func.func @printed(%v: vector<100000xf32>) {
  // expected-error @+1 {{would be unrolled into 100000 pieces}}
  vector.print %v : vector<100000xf32>
  return
}
