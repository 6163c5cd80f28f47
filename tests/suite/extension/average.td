// An op, a fold and a lowering, with no Rust.
include "opwright.td"

def Mine_AverageOp : SPIRV_Op<"Mine.Average", "The unsigned mean, rounded down.",
    [SPIRV_Elementwise, SPIRV_Vendor<64000>, SPIRV_Needs<0, ["DotProduct"]>]> {
  let arguments = (ins SPIRV_Integers:$operand1, SPIRV_Integers:$operand2);
  let results = (outs SPIRV_Integers:$result);
  let assemblyFormat = "operands attr-dict `:` type($result)";
}

def : Fold<(Mine_AverageOp $x, $x), (replaceWithValue $x)>;

let set = SpirvValuesToLlvm in
  def : Pat<(Mine_AverageOp $a, $b), (LLVM_AddOp (LLVM_AndOp $a, $b),
      (LLVM_LShrOp (LLVM_XOrOp $a, $b), (constant (IntOf<1> (typeOf $a)))))>;
