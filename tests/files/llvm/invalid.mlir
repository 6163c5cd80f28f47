// RUN: opt --split-input-file
llvm.func @narrowing(%a: i32) {
  %0 = llvm.zext %a : i32 to i8
  llvm.return
}
// -----
llvm.func @sizes(%a: i32) {
  %0 = llvm.bitcast %a : i32 to f64
  llvm.return
}
// -----
llvm.func @result() -> i32 {
  llvm.return
}
// -----
llvm.func @callee() {
  llvm.call @nobody() : () -> ()
  llvm.return
}
// -----
llvm.func @member(%p: !llvm.ptr, %i: i32) {
  %0 = llvm.getelementptr %p[0, %i] : (!llvm.ptr, i32) -> !llvm.ptr, !llvm.struct<(i8, i32)>
  llvm.return
}
// -----
llvm.func @signed(!llvm.array<2 x si32>)
