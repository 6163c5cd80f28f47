// Barriers and reductions, as calls of the `__spirv_` functions of the SPIR-V friendly LLVM IR.

class LLVM_BarrierPattern<Op from, string name>
    : Pattern<(from $execution, $memory, $semantics), [(Helper<"group::barrier", (args name)> $execution, $memory, $semantics)]>;
def : LLVM_BarrierPattern<SPIRV_ControlBarrierOp, "ControlBarrier">;
def : LLVM_BarrierPattern<SPIRV_INTELControlBarrierArriveOp, "ControlBarrierArriveINTEL">;
def : LLVM_BarrierPattern<SPIRV_INTELControlBarrierWaitOp, "ControlBarrierWaitINTEL">;

foreach name = !listconcat(!foreach(row, SPIRV_Reductions, "Group" # row.name),
                           !foreach(row, SPIRV_Products, "Group" # row.name # "KHR")) in
  def : Pat<(!cast<Op>("SPIRV_" # name # "Op") $scope, $operation, $x), (LLVM_Reduction<name> $scope, $operation, $x, ?)>;
foreach row = !listconcat(SPIRV_Reductions, SPIRV_Products, SPIRV_BitReductions) in
  def : Pat<(!cast<Op>("SPIRV_GroupNonUniform" # row.name # "Op") $scope, $operation, $x, $cluster),
            (LLVM_Reduction<"GroupNonUniform" # row.name> $scope, $operation, $x, $cluster)>;
