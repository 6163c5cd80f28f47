// RUN: opt --split-input-file
// Lines that differ from an earlier one only in their operands, or in what follows them.

func.func @operands(%a: i32, %b: i32) -> i32 {
  %0 = arith.subi %a, %a : i32
  %1 = arith.subi %a, %b : i32
  %2 = arith.subi %b, %a : i32
  %3:2 = arith.mulsi_extended %1, %2 : i32
  %4 = arith.subi %3#0, %0 : i32
  %5 = arith.subi %3#1, %4 : i32
  %6 = arith.subi %3#1, %5 : i32
  return %6 : i32
}

func.func @continued(%a: i32) {
  %0 = spirv.IAdd %a, %a : i32
  %1 = spirv.Variable : !spirv.ptr<i32, Function>
  spirv.Store "Function" %1, %0 : i32
  %2 = spirv.Load "Function" %1 : i32
  %3 = spirv.Load "Function" %1 : i32
    loc("here")
  %4 = spirv.Load "Function" %1 {a.mark} : i32
  %5 = spirv.Load "Function" %1 {a.mark} : i32
  return
}

// -----

func.func @another_type(%a: i32, %b: i32, %c: i64) {
  %0 = arith.subi %a, %b : i32
  %1 = arith.subi %a, %c : i32
  %2 = arith.subi %a, %b : i32
  return
}

// -----

func.func @invalid_after_valid(%a: i32, %b: i64) {
  %0 = "arith.subi"(%a, %a) : (i32, i32) -> i32
  %1 = "arith.subi"(%a, %b) : (i32, i64) -> i32
  return
}
