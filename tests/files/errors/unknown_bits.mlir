// RUN: translate --mlir-to-llvmir
// A resource that the file leaves out is not zero.
llvm.func @f() -> vector<2xi32> {
  %0 = llvm.mlir.constant(dense_resource<elided> : vector<2xi32>) : vector<2xi32>
  llvm.return %0 : vector<2xi32>
}
