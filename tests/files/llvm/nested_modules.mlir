// RUN: translate --mlir-to-llvmir
module attributes {
  llvm.target_triple = "aarch64-unknown-linux-gnu",
  dlti.dl_spec = #dlti.dl_spec<i64 = dense<[32, 64]> : vector<2xi64>, !llvm.ptr<1> = dense<[32, 32, 64, 32]> : vector<4xi64>,
                               "dlti.endianness" = "little", #dlti.dl_entry<"dlti.stack_alignment", 128 : i64>>
} {
  module @first {
    llvm.func @shared()
    llvm.func @caller() {
      llvm.call @shared() : () -> ()
      llvm.return
    }
  }
  module @second {
    llvm.func @shared() {
      llvm.return
    }
  }
}
