// RUN: translate --mlir-to-llvmir
llvm.mlir.global @weights(dense_resource<elided> : tensor<2xf32>) : !llvm.array<2 x f32>
