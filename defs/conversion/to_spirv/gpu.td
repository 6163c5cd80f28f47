// The lowering of kernels, and of the `gpu` ops inside them.
#ifndef OPWRIGHT_CONVERSION_TO_SPIRV_GPU
#define OPWRIGHT_CONVERSION_TO_SPIRV_GPU

include "conversion/to_spirv/control_flow.td"
include "gpu/gpu.td"

def GpuToSpirv : ToSpirvSet<"gpu">;

// One axis of a builtin with three.
class LaunchConfigConversion<Op from, string builtin>
    : Pat<(from $axis), (Helper<"gpu::launch_value", (args Case<SPIRV_BuiltIn, builtin>)> $axis)>;
class SingleDimLaunchConfigConversion<Op from, string builtin>
    : Pat<(from), (Helper<"gpu::subgroup_value", (args Case<SPIRV_BuiltIn, builtin>)>)>;

def LaneId : Helper<"gpu::lane_id">;

// The width of a shuffle decides only which lanes are valid.
class ShuffleConversion<string mode, Op to, dag isValid, list<dag> where = []>
    : Pattern<(GPU_ShuffleOp $value, $offset, $width, mode), [(to "Subgroup", $value, $offset), isValid], where>;
def FillsSubgroup : Where<"gpu::fills_subgroup">;

// A row for `gpu.subgroup_reduce`, and for `gpu.all_reduce` where the target has workgroup-wide ops.
multiclass GroupReduction<string kind, TypeConstraint type, string name, ResultOperator read = Wrapping, string uniform = name> {
  defvar nonUniform = !cast<Op>("SPIRV_GroupNonUniform" # name # "Op");
  def : Pat<(GPU_SubgroupReduceOp type:$value, kind, $_, $size, 1),
            (nonUniform "Subgroup", (Helper<"gpu::group_operation"> $size), (read (source $value)),
                        (Helper<"gpu::cluster_size"> $size))>;
  def : Pat<(GPU_AllReduceOp type:$value, kind), (nonUniform "Workgroup", "Reduce", (read (source $value)), ?),
            [(TargetLacks<"Shader">)]>;
  if !not(!empty(uniform)) then {
    defvar op = !cast<Op>("SPIRV_Group" # uniform # "Op");
    def : Pat<(GPU_SubgroupReduceOp type:$value, kind, UnitAttr, $size, 1), (op "Subgroup", "Reduce", (read (source $value))),
              [(Where<"gpu::is_unclustered"> $size), (TargetLacks<"Shader">)]>;
    def : Pat<(GPU_AllReduceOp type:$value, kind, UnitAttr), (op "Workgroup", "Reduce", (read (source $value))),
              [(TargetLacks<"Shader">)]>;
  }
}

class MatrixOp<string kind, Op to> : Pat<(GPU_SubgroupMmaElementwiseOp (variadic $a, $b), kind), (to $a, $b)>;
class UnaryMatrixOp<string kind, Op to> : Pat<(GPU_SubgroupMmaElementwiseOp (variadic $a), kind), (to $a)>;
def MatrixLayout : Helper<"gpu::matrix_layout">;
def MatrixStride : Helper<"gpu::matrix_stride">;

let set = GpuToSpirv in {
  def : NativePattern<GPU_FuncOp, "function::lower_gpu">;
  defm : ReturnConversion<GPU_ReturnOp>;

  def : LaunchConfigConversion<GPU_BlockIdOp, "WorkgroupId">;
  def : LaunchConfigConversion<GPU_GridDimOp, "NumWorkgroups">;
  def : LaunchConfigConversion<GPU_BlockDimOp, "WorkgroupSize">;
  def : LaunchConfigConversion<GPU_ThreadIdOp, "LocalInvocationId">;
  def : LaunchConfigConversion<GPU_GlobalIdOp, "GlobalInvocationId">;
  def : SingleDimLaunchConfigConversion<GPU_SubgroupIdOp, "SubgroupId">;
  def : SingleDimLaunchConfigConversion<GPU_NumSubgroupsOp, "NumSubgroups">;
  def : SingleDimLaunchConfigConversion<GPU_SubgroupSizeOp, "SubgroupSize">;
  def : SingleDimLaunchConfigConversion<GPU_LaneIdOp, "SubgroupLocalInvocationId">;
  def : Pat<(GPU_BlockDimOp $axis), (Helper<"gpu::fixed_size"> $axis), [], 1>;

  def : Pat<(GPU_BarrierOp), (SPIRV_ControlBarrierOp "Workgroup", "Workgroup", "AcquireRelease|UniformMemory|WorkgroupMemory"),
            [(TargetHas<"Shader">)]>;
  def : Pat<(GPU_BarrierOp),
            (SPIRV_ControlBarrierOp "Workgroup", "Workgroup", "AcquireRelease|WorkgroupMemory|CrossWorkgroupMemory")>;

  def : ShuffleConversion<"xor", SPIRV_GroupNonUniformShuffleXorOp, (Int<1> I1), [(FillsSubgroup $width)]>;
  def : ShuffleConversion<"idx", SPIRV_GroupNonUniformShuffleOp, (Int<1> I1), [(FillsSubgroup $width)]>;
  def : ShuffleConversion<"down", SPIRV_GroupNonUniformShuffleDownOp,
                          (SPIRV_ULessThanOp (SPIRV_IAddOp (LaneId), $offset), $width)>;
  def : ShuffleConversion<"up", SPIRV_GroupNonUniformShuffleUpOp,
                          (SPIRV_SGreaterThanEqualOp (SPIRV_ISubOp (LaneId), $offset), (Int<0> I32)), [(FillsSubgroup $width)]>;
  foreach row = [["xor", "ShuffleXor"], ["idx", "Shuffle"], ["up", "ShuffleUp"]] in {
    defvar from = !cond(!eq(row[0], "xor"): (SPIRV_BitwiseXorOp $lane, $offset), !eq(row[0], "up"): (SPIRV_ISubOp $lane, $offset),
                        true: (replaceWithValue $offset));
    def : ShuffleConversion<row[0], !cast<Op>("SPIRV_GroupNonUniform" # row[1] # "Op"),
                            (SPIRV_LogicalAndOp (SPIRV_ULessThanOp (LaneId:$lane), $width), (SPIRV_ULessThanOp from, $width))>;
  }
  def : NativePattern<GPU_RotateOp, "gpu::rotate">;
  def : Pat<(GPU_SubgroupBroadcastOp $value, (variadic), "first_active_lane"), (SPIRV_GroupNonUniformBroadcastFirstOp "Subgroup", $value)>;
  def : Pat<(GPU_SubgroupBroadcastOp $value, (variadic (constant:$lane $_)), "specific_lane"),
            (SPIRV_GroupNonUniformBroadcastOp "Subgroup", $value, $lane)>;
  def : Pat<(GPU_SubgroupBroadcastOp $value, (variadic $lane), "specific_lane"), (SPIRV_GroupNonUniformShuffleOp "Subgroup", $value, $lane)>;

  defm : GroupReduction<"add", Ints, "IAdd">;
  defm : GroupReduction<"add", Floats, "FAdd">;
  defm : GroupReduction<"mul", Ints, "IMul", Wrapping, "IMulKHR">;
  defm : GroupReduction<"mul", Floats, "FMul", Wrapping, "FMulKHR">;
  defm : GroupReduction<"minui", Ints, "UMin", Unsigned>;
  defm : GroupReduction<"maxui", Ints, "UMax", Unsigned>;
  defm : GroupReduction<"minsi", Ints, "SMin", Signed>;
  defm : GroupReduction<"maxsi", Ints, "SMax", Signed>;
  defm : GroupReduction<"minnumf", Floats, "FMin">;
  defm : GroupReduction<"maxnumf", Floats, "FMax">;
  foreach gate = ["And", "Or", "Xor"] in
    defm : GroupReduction<!tolower(gate), Ints, "Bitwise" # gate, Wrapping, "">;
  foreach row = [["and", "And"], ["mul", "And"], ["minui", "And"], ["maxsi", "And"], ["or", "Or"], ["maxui", "Or"],
                 ["minsi", "Or"], ["xor", "Xor"], ["add", "Xor"]] in
    defm : GroupReduction<row[0], Bools, "Logical" # row[1], Wrapping, "">;
  let converts = false in {
    def : NativePattern<GPU_SubgroupReduceOp, "reduce::in_subgroup">;
    def : NativePattern<GPU_AllReduceOp, "reduce::in_workgroup">;
  }

  def : NativePattern<GPU_PrintfOp, "gpu::printf">;

  def : Pat<(GPU_SubgroupMmaLoadMatrixOp $view, $at, $stride, $transposed),
            (SPIRV_KHRCooperativeMatrixLoadOp (Helper<"memory::pointer"> (source $view), $at), (MatrixLayout $transposed),
                                              (MatrixStride $stride))>;
  def : Pat<(GPU_SubgroupMmaStoreMatrixOp $matrix, $view, $at, $stride, $transposed),
            (SPIRV_KHRCooperativeMatrixStoreOp (Helper<"memory::pointer"> (source $view), $at), $matrix,
                                               (MatrixLayout $transposed), (MatrixStride $stride))>;
  def : Pat<(GPU_SubgroupMmaComputeOp $a, $b, $c),
            (SPIRV_KHRCooperativeMatrixMulAddOp $a, $b, $c, (Helper<"gpu::matrix_signs"> (source $a), (source $b)))>;
  def : Pat<(GPU_SubgroupMmaConstantMatrixOp $value), (SPIRV_CompositeConstructOp $value)>;
  def : Pat<(GPU_SubgroupMmaExtractThreadLocalOp $matrix, (variadic (constant $at))),
            (SPIRV_CompositeExtractOp $matrix, (Helper<"gpu::matrix_position"> $at))>;
  def : Pat<(GPU_SubgroupMmaInsertThreadLocalOp $value, $matrix, (variadic (constant $at))),
            (SPIRV_CompositeInsertOp $value, $matrix, (Helper<"gpu::matrix_position"> $at))>;
  def : MatrixOp<"addf", SPIRV_FAddOp>;
  def : MatrixOp<"subf", SPIRV_FSubOp>;
  def : MatrixOp<"mulf", SPIRV_FMulOp>;
  def : MatrixOp<"divf", SPIRV_FDivOp>;
  def : MatrixOp<"addi", SPIRV_IAddOp>;
  def : MatrixOp<"subi", SPIRV_ISubOp>;
  def : MatrixOp<"muli", SPIRV_IMulOp>;
  def : MatrixOp<"divs", SPIRV_SDivOp>;
  def : MatrixOp<"divu", SPIRV_UDivOp>;
  def : UnaryMatrixOp<"negatef", SPIRV_FNegateOp>;
  def : UnaryMatrixOp<"negates", SPIRV_SNegateOp>;
  def : UnaryMatrixOp<"extf", SPIRV_FConvertOp>;
  def : Pat<(GPU_SubgroupMmaElementwiseOp (variadic $a, (GPU_SubgroupMmaConstantMatrixOp $scale)), "mulf"),
            (SPIRV_MatrixTimesScalarOp $a, $scale)>;
  def : Pat<(GPU_SubgroupMmaElementwiseOp (variadic (GPU_SubgroupMmaConstantMatrixOp $scale), $a), "mulf"),
            (SPIRV_MatrixTimesScalarOp $a, $scale), [], 1>;
}

#endif
