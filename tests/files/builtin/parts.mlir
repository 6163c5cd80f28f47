// RUN: opt --split-input-file --allow-unregistered-dialect
// Constants that nothing computes with keep their text.
"t.a"() {a = dense<[(1, 2), (3, 4)]> : tensor<2xcomplex<i8>>, b = 0.1 : f128, c = dense<[1, -1]> : tensor<2xi128>} : () -> ()
// -----
"t.a"() {a = dense<(1.0, 2)> : tensor<2xcomplex<f32>>} : () -> ()
// -----
// Only directly in a function may `func` be left out.
func.func @f(%c: i1) {
  call @f(%c) : (i1) -> ()
  scf.if %c {
    func.call @f(%c) : (i1) -> ()
  }
  return
}
