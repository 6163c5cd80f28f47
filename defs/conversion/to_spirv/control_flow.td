// The lowering of functions, branches, structured control flow and undefined values.
#ifndef OPWRIGHT_CONVERSION_TO_SPIRV_CONTROL_FLOW
#define OPWRIGHT_CONVERSION_TO_SPIRV_CONTROL_FLOW

include "cf/cf.td"
include "conversion/to_spirv/base.td"
include "func/func.td"
include "scf/scf.td"
include "ub/ub.td"

def FuncToSpirv : ToSpirvSet<"func">;
def CfToSpirv : ToSpirvSet<"cf">;
def ScfToSpirv : ToSpirvSet<"scf">;
def UbToSpirv : ToSpirvSet<"ub">;

multiclass ReturnConversion<Op from> {
  def : Pat<(from (variadic)), (SPIRV_ReturnOp)>;
  def : Pat<(from (variadic $value)), (SPIRV_ReturnValueOp $value)>;
}

let set = FuncToSpirv in {
  def : NativePattern<Func_FuncOp, "function::lower">;
  defm : ReturnConversion<Func_ReturnOp>;
  def : Pat<(Func_CallOp:$call $callee, $arguments), (SPIRV_FunctionCallOp $callee, $arguments),
            [(Where<"function::has_at_most_one_result"> $call)]>;
}

let set = CfToSpirv in {
  def : Pat<(CF_BranchOp $values, $block), (SPIRV_BranchOp $values, $block)>;
  def : Pat<(CF_CondBranchOp $condition, $yes, $no, $ifYes, $ifNo), (SPIRV_BranchConditionalOp $condition, $yes, $no, $ifYes, $ifNo)>;
}

let set = ScfToSpirv in {
  def : NativePattern<SCF_ForOp, "scf::lower_for">;
  def : NativePattern<SCF_IfOp, "scf::lower_if">;
  def : NativePattern<SCF_WhileOp, "scf::lower_while">;
  def : NativePattern<SCF_IndexSwitchOp, "scf::lower_switch">;
}

let set = UbToSpirv in {
  def : Pat<(UB_PoisonOp), (SPIRV_UndefOp)>;
  def : Pat<(UB_UnreachableOp), (SPIRV_UnreachableOp)>;
}

#endif
