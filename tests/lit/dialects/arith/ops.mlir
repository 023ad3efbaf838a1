// RUN: barrierc opt %s --split-input-file --verify-diagnostics --verify-roundtrip | filecheck %s

// CHECK-LABEL: @every_op
func.func @every_op(%arg0: i32, %arg1: f32, %arg2: vector<2xf16>, %arg3: vector<2xi1>) {
  // CHECK-NEXT: arith.addi %arg0, %arg0 overflow<nsw, nuw> : i32
  %0 = arith.addi %arg0, %arg0 overflow<nsw, nuw> : i32
  // CHECK-NEXT: arith.subi %arg0, %arg0 overflow<nsw, nuw> : i32
  %1 = arith.subi %arg0, %arg0 overflow<nsw, nuw> : i32
  // CHECK-NEXT: arith.muli %arg0, %arg0 overflow<nsw, nuw> : i32
  %2 = arith.muli %arg0, %arg0 overflow<nsw, nuw> : i32
  // CHECK-NEXT: arith.shli %arg0, %arg0 overflow<nsw, nuw> : i32
  %3 = arith.shli %arg0, %arg0 overflow<nsw, nuw> : i32
  // CHECK-NEXT: arith.divui %arg0, %arg0 exact : i32
  %4 = arith.divui %arg0, %arg0 exact : i32
  // CHECK-NEXT: arith.divsi %arg0, %arg0 exact : i32
  %5 = arith.divsi %arg0, %arg0 exact : i32
  // CHECK-NEXT: arith.shrui %arg0, %arg0 exact : i32
  %6 = arith.shrui %arg0, %arg0 exact : i32
  // CHECK-NEXT: arith.shrsi %arg0, %arg0 exact : i32
  %7 = arith.shrsi %arg0, %arg0 exact : i32
  // CHECK-NEXT: arith.ceildivui %arg0, %arg0 : i32
  %8 = arith.ceildivui %arg0, %arg0 : i32
  // CHECK-NEXT: arith.ceildivsi %arg0, %arg0 : i32
  %9 = arith.ceildivsi %arg0, %arg0 : i32
  // CHECK-NEXT: arith.floordivsi %arg0, %arg0 : i32
  %10 = arith.floordivsi %arg0, %arg0 : i32
  // CHECK-NEXT: arith.remui %arg0, %arg0 : i32
  %11 = arith.remui %arg0, %arg0 : i32
  // CHECK-NEXT: arith.remsi %arg0, %arg0 : i32
  %12 = arith.remsi %arg0, %arg0 : i32
  // CHECK-NEXT: arith.andi %arg0, %arg0 : i32
  %13 = arith.andi %arg0, %arg0 : i32
  // CHECK-NEXT: arith.ori %arg0, %arg0 : i32
  %14 = arith.ori %arg0, %arg0 : i32
  // CHECK-NEXT: arith.xori %arg0, %arg0 : i32
  %15 = arith.xori %arg0, %arg0 : i32
  // CHECK-NEXT: arith.maxsi %arg0, %arg0 : i32
  %16 = arith.maxsi %arg0, %arg0 : i32
  // CHECK-NEXT: arith.maxui %arg0, %arg0 : i32
  %17 = arith.maxui %arg0, %arg0 : i32
  // CHECK-NEXT: arith.minsi %arg0, %arg0 : i32
  %18 = arith.minsi %arg0, %arg0 : i32
  // CHECK-NEXT: arith.minui %arg0, %arg0 : i32
  %19 = arith.minui %arg0, %arg0 : i32
  // CHECK-NEXT: arith.addf %arg1, %arg1 upward fastmath<nnan,contract> : f32
  %20 = arith.addf %arg1, %arg1 upward fastmath<nnan,contract> : f32
  // CHECK-NEXT: arith.subf %arg1, %arg1 upward fastmath<nnan,contract> : f32
  %21 = arith.subf %arg1, %arg1 upward fastmath<nnan,contract> : f32
  // CHECK-NEXT: arith.mulf %arg1, %arg1 upward fastmath<nnan,contract> : f32
  %22 = arith.mulf %arg1, %arg1 upward fastmath<nnan,contract> : f32
  // CHECK-NEXT: arith.divf %arg1, %arg1 upward fastmath<nnan,contract> : f32
  %23 = arith.divf %arg1, %arg1 upward fastmath<nnan,contract> : f32
  // CHECK-NEXT: arith.remf %arg1, %arg1 fastmath<fast> : f32
  %24 = arith.remf %arg1, %arg1 fastmath<fast> : f32
  // CHECK-NEXT: arith.maximumf %arg1, %arg1 fastmath<fast> : f32
  %25 = arith.maximumf %arg1, %arg1 fastmath<fast> : f32
  // CHECK-NEXT: arith.maxnumf %arg1, %arg1 fastmath<fast> : f32
  %26 = arith.maxnumf %arg1, %arg1 fastmath<fast> : f32
  // CHECK-NEXT: arith.minimumf %arg1, %arg1 fastmath<fast> : f32
  %27 = arith.minimumf %arg1, %arg1 fastmath<fast> : f32
  // CHECK-NEXT: arith.minnumf %arg1, %arg1 fastmath<fast> : f32
  %28 = arith.minnumf %arg1, %arg1 fastmath<fast> : f32
  // CHECK-NEXT: arith.negf %arg1 : f32
  %29 = arith.negf %arg1 : f32
  // CHECK-NEXT: arith.flush_denormals %arg1 : f32
  %30 = arith.flush_denormals %arg1 : f32
  // CHECK-NEXT: arith.cmpi ule, %arg0, %arg0 : i32
  %31 = arith.cmpi ule, %arg0, %arg0 : i32
  // CHECK-NEXT: arith.cmpf uno, %arg2, %arg2 : vector<2xf16>
  %32 = arith.cmpf uno, %arg2, %arg2 : vector<2xf16>
  // CHECK-NEXT: arith.select %arg3, %arg2, %arg2 : vector<2xi1>, vector<2xf16>
  %33 = arith.select %arg3, %arg2, %arg2 : vector<2xi1>, vector<2xf16>
  // CHECK-NEXT: arith.extui %arg0 nneg : i32 to i64
  %34 = arith.extui %arg0 nneg : i32 to i64
  // CHECK-NEXT: arith.extsi %arg0 : i32 to i64
  %35 = arith.extsi %arg0 : i32 to i64
  // CHECK-NEXT: arith.trunci %arg0 overflow<nuw> : i32 to i8
  %36 = arith.trunci %arg0 overflow<nuw> : i32 to i8
  // CHECK-NEXT: arith.extf %arg1 : f32 to f64
  %37 = arith.extf %arg1 : f32 to f64
  // CHECK-NEXT: arith.truncf %arg1 toward_zero : f32 to bf16
  %38 = arith.truncf %arg1 toward_zero : f32 to bf16
  // CHECK-NEXT: arith.convertf %arg2 : vector<2xf16> to vector<2xbf16>
  %39 = arith.convertf %arg2 : vector<2xf16> to vector<2xbf16>
  // CHECK-NEXT: arith.uitofp %arg0 : i32 to f32
  %40 = arith.uitofp %arg0 : i32 to f32
  // CHECK-NEXT: arith.sitofp %arg0 : i32 to f32
  %41 = arith.sitofp %arg0 : i32 to f32
  // CHECK-NEXT: arith.fptoui %arg1 : f32 to i16
  %42 = arith.fptoui %arg1 : f32 to i16
  // CHECK-NEXT: arith.fptosi %arg1 : f32 to i16
  %43 = arith.fptosi %arg1 : f32 to i16
  // CHECK-NEXT: arith.index_cast %arg0 : i32 to index
  %44 = arith.index_cast %arg0 : i32 to index
  // CHECK-NEXT: arith.index_castui %arg0 : i32 to index
  %45 = arith.index_castui %arg0 : i32 to index
  // CHECK-NEXT: arith.bitcast %arg1 : f32 to i32
  %46 = arith.bitcast %arg1 : f32 to i32
  // CHECK-NEXT: arith.scaling_extf %arg1, %arg1 : f32, f32 to f64
  %47 = arith.scaling_extf %arg1, %arg1 : f32, f32 to f64
  // CHECK-NEXT: arith.scaling_truncf %arg1, %arg1 : f32, f32 to f16
  %48 = arith.scaling_truncf %arg1, %arg1 : f32, f32 to f16
  return
}

// CHECK-LABEL: @result_names
func.func @result_names(%a: i32) {
  // CHECK-NEXT: %c-1_i32 = arith.constant -1 : i32
  %0 = arith.constant 0xFFFFFFFF : i32
  // CHECK-NEXT: %c4 = arith.constant 4 : index
  %1 = arith.constant 4 : index
  // CHECK-NEXT: %c4_0 = arith.constant 4 : index
  %2 = arith.constant 4 : index
  // CHECK-NEXT: %true = arith.constant true
  %3 = arith.constant true
  // CHECK-NEXT: %cst = arith.constant dense<1> : vector<2xi8>
  %4 = arith.constant dense<[1, 1]> : vector<2xi8>
  // CHECK-NEXT: %sum, %overflow = arith.addui_extended %arg0, %arg0 : i32, i1
  %5:2 = arith.addui_extended %a, %a : i32, i1
  // CHECK-NEXT: %diff, %borrow = arith.subui_extended %sum, %arg0 : i32, i1
  %6:2 = arith.subui_extended %5#0, %a : i32, i1
  // CHECK-NEXT: %low, %high = arith.mulsi_extended %arg0, %arg0 : i32
  %7:2 = arith.mulsi_extended %a, %a : i32
  // CHECK-NEXT: %low_1, %high_2 = arith.mului_extended %high, %arg0 : i32
  %8:2 = arith.mului_extended %7#1, %a : i32
  return
}

// -----
func.func @not_wider(%a: i32) {
  // expected-error @+1 {{operand type 'i32' and result type 'i16' are cast incompatible}}
  %0 = arith.extsi %a : i32 to i16
  return
}

// -----
func.func @no_such_predicate(%a: i32) {
  // expected-error @+1 {{one of the following enum values for attribute 'predicate'}}
  %0 = arith.cmpi lt, %a, %a : i32
  return
}

// -----
// expected-error @+1 {{integer return type must be signless}}
%0 = arith.constant 1 : ui8
