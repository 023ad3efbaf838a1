// RUN: barrierc opt %s --allow-unregistered-dialect --verify-roundtrip | filecheck %s

#answer = 42 : i8

// CHECK: #distinct = distinct[0]<1 : i32>
// CHECK: "t.integers"() {a = 42 : i8, b = -1 : i8, c = 255 : ui8, d = 16 : i64, e = true, f = 7 : index}
"t.integers"() {f = 7 : index, a = #answer, b = 255 : i8, c = 255 : ui8, d = 0x10, e = 1 : i1} : () -> ()

// CHECK: "t.floats"() {a = 1.500000e+00 : f64, b = 0.333333343 : f32, c = 0x7C00 : f16}
"t.floats"() {a = 1.5, b = 0.33333333333 : f32, c = 0x7C00 : f16} : () -> ()

// CHECK: "t.strings"() {a = "tab\09 \22quote\22 \C3\A9\FF", "not a word" = "x" : i32}
"t.strings"() {a = "tab\t \"quote\" é\FF", "not a word" = "x" : i32} : () -> ()

// In an array, i64 and f64 go without saying.
// CHECK: "t.nested"() {a = [1, 2 : i32, 3.000000e+00, unit, {k = f32}], flag}
"t.nested"() {a = [1 : i64, 2 : i32, 3.0 : f64, unit, {k = f32}], flag = unit} : () -> ()

// CHECK: "t.symbols"() {a = @outer::@"in ner"}
"t.symbols"() {a = @outer::@"in ner"} : () -> ()

// CHECK: "t.distinct"() {a = #distinct, b = #distinct, c = distinct[1]<>}
"t.distinct"() {a = distinct[7]<1 : i32>, b = distinct[7]<1 : i32>, c = distinct[3]<>} : () -> ()

// CHECK: "t.foreign"() <[1]> {a = #toy.colour<red> : i8}
"t.foreign"() <[1]> {a = #toy.colour<red> : i8} : () -> ()
