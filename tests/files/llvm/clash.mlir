// RUN: translate --mlir-to-llvmir
module {
  llvm.func @main() {
    llvm.return
  }
}
module {
  llvm.func @main() {
    llvm.return
  }
}
