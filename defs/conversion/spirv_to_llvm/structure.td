// Modules, functions, constants and branches. Selections and loops are flattened before these rules run.

def : NativePattern<SPIRV_ModuleOp, "structure::module">;
def : NativePattern<SPIRV_FuncOp, "structure::function">;
def : NativePattern<SPIRV_GlobalVariableOp, "structure::global">;
def : NativePattern<SPIRV_ExecutionModeOp, "structure::execution_mode">;
def : ErasePattern<SPIRV_EntryPointOp>;
// What is left of these after specialization only permits something, or describes the source.
def : ErasePattern<SPIRV_ExecutionModeIdOp>;
def : NativePattern<SPIRV_GlobalInstructionOp, "structure::debug_information">;
// In a module, each use has become the default value.
def : ErasePattern<SPIRV_SpecConstantOp>;
def : ErasePattern<SPIRV_SpecConstantCompositeOp>;
def : ErasePattern<SPIRV_EXTSpecConstantCompositeReplicateOp>;

def : DirectConversionPattern<SPIRV_AddressOfOp, LLVM_AddressOfOp>;
def : Pat<(SPIRV_UndefOp), (LLVM_UndefOp)>;
foreach from = [SPIRV_ConstantOp, SPIRV_EXTConstantCompositeReplicateOp] in
  def : Pat<(from:$root $value), (Helper<"constant::build"> $value, (typeOf $root))>;

def : Pat<(SPIRV_FunctionCallOp $callee, $arguments), (LLVM_CallOp $callee, $arguments, (variadic), (Helper<"structure::no_bundles">))>;
def : Pat<(SPIRV_ReturnOp), (LLVM_ReturnOp ?)>;
def : DirectConversionPattern<SPIRV_ReturnValueOp, LLVM_ReturnOp>;
def : Pat<(SPIRV_UnreachableOp), (LLVM_UnreachableOp)>;
def : Pat<(SPIRV_BranchOp $passed, $target), (LLVM_BrOp $passed, $target)>;
def : NativePattern<SPIRV_BranchConditionalOp, "structure::conditional">;
def : NativePattern<SPIRV_SwitchOp, "structure::switch">;
