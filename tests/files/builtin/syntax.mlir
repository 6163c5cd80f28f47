// RUN: opt --allow-unregistered-dialect
// RUN: opt --allow-unregistered-dialect --mlir-print-op-generic | opt --allow-unregistered-dialect --canonicalize --cse
!pair = tuple<i32, vector<2x[4]xf16>>
#map = affine_map<(i, j)[n] -> (i * 4 + j - n, (i + 1) mod 2)>
module @outer attributes {test.note = "quote \" and \C3\A9"} {
  %a:2 = "test.source"() <{kept = 1 : i8}> : () -> (!pair, memref<4x?xf32, strided<[?, 1], offset: 2>, 3>)
  "test.numbers"() {a = 255 : i8, b = -0.0 : f16, c = 0x7FC00000 : f32, d = 0.1, e = 16777216.0 : f32, f = true} : () -> ()
  "test.lists"() {a = dense<[[1, 2], [3, -4]]> : tensor<2x2xi8>, b = array<i32: 1, 2>, c = [1, @a::@"b c"], d = #map, e} : () -> ()
  %b = unrealized_conversion_cast %a#0 : !pair to !test.thing<"a>">
  %c = unrealized_conversion_cast %b : !test.thing<"a>"> to !pair
  "test.region"(%c) ({
    "test.branch"()[^second] : () -> ()
  ^first:
    "test.use"(%later, %a#1) : (index, memref<4x?xf32, strided<[?, 1], offset: 2>, 3>) -> ()
  ^second:
    %later = "test.define"() : () -> index loc(#late)
    "test.branch"()[^first] : () -> ()
  }) : (!pair) -> ()
}
#late = loc(fused["a.c":1:2, "name"("b.c":3:4)])
