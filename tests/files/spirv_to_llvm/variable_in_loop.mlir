// RUN: opt --convert-spirv-to-llvm
// The memory is taken once, and set in every round.
spirv.func @count(%n: i32) -> i32 "None" {
  %zero = spirv.Constant 0 : i32
  %one = spirv.Constant 1 : i32
  spirv.Branch ^loop(%zero : i32)
^loop(%i: i32):
  %slot = spirv.Variable init(%one) : !spirv.ptr<i32, Function>
  %step = spirv.Load "Function" %slot : i32
  %next = spirv.IAdd %i, %step : i32
  %more = spirv.SLessThan %next, %n : i32
  spirv.BranchConditional %more, ^loop(%next : i32), ^done
^done:
  spirv.ReturnValue %next : i32
}
