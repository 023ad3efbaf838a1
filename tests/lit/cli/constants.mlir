// RUN: barrierc opt %s --mlir-elide-elementsattrs-if-larger=2 | barrierc opt | filecheck %s --check-prefix=ELIDED
// RUN: barrierc opt %s --mlir-print-elementsattrs-with-hex-if-larger=2 | filecheck %s --check-prefix=HEX
// RUN: barrierc opt %s --mlir-print-elementsattrs-with-hex-if-larger=0 \
// RUN:   | barrierc opt --mlir-print-elementsattrs-with-hex-if-larger=-1 | filecheck %s --check-prefix=SPELLED
// RUN: not barrierc opt %s --mlir-elide-elementsattrs-if-larger=many 2>&1 | filecheck %s --check-prefix=BAD

// BAD: 'many' is not a value of --mlir-elide-elementsattrs-if-larger
// BAD: give a whole number, 0 or more

// ELIDED:  dense_resource<__elided__> : vector<3xi8>
// HEX:     dense<"0x040506"> : vector<3xi8>
// SPELLED: dense<[4, 5, 6]> : vector<3xi8>
%long = arith.constant dense<[4, 5, 6]> : vector<3xi8>

// ELIDED: dense<[4, 5]> : vector<2xi8>
// HEX:    dense<[4, 5]> : vector<2xi8>
%short = arith.constant dense<[4, 5]> : vector<2xi8>

// ELIDED: dense<7> : vector<64xi8>
// HEX:    dense<7> : vector<64xi8>
%splat = arith.constant dense<7> : vector<64xi8>

// ELIDED: dense_resource<__elided__> : vector<8xi8>
// HEX:    sparse<{{.*}}, "0x010203"> : vector<8xi8>
%sparse = arith.constant sparse<[[0], [2], [4]], [1, 2, 3]> : vector<8xi8>
