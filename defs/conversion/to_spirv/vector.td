// The lowering of `vector`. A vector of one element becomes a scalar.
#ifndef OPWRIGHT_CONVERSION_TO_SPIRV_VECTOR
#define OPWRIGHT_CONVERSION_TO_SPIRV_VECTOR

include "conversion/to_spirv/base.td"
include "vector/vector.td"

def VectorToSpirv : ToSpirvSet<"vector">;

def Single : ConfinedType<AnyVector, [HasLength<[1]>], "a vector of one element">;
def Several : ConfinedType<AnyVector, [HasRank<[1]>, Neg<Single>], "a vector of rank 1 with several elements">;
def IsVector : Where<"vector::stays_vector">;
def MayReorder : Where<"vector::may_reorder">;
def Gather : Helper<"vector::gather">;
// (Bounded index, vector): in a power-of-two vector, a poison index must not reach outside.
def Bounded : Helper<"vector::bounded">;

let set = VectorToSpirv in {
  def : Pat<(Vector_BitCastOp:$r $a), (Helper<"values::bitcast"> (source $a), (source $r))>;
  def : Pat<(Vector_ShapeCastOp Single:$a), (replaceWithValue $a)>;
  def : Pat<(Vector_BroadcastOp:$r $a), (Helper<"vector::splat"> $a, (typeOf $r)),
            [(AnyTypeOf<[Single, ConfinedType<AnyType, [Neg<AnyVector>], "a scalar">]> $a)]>;
  def : Pat<(Vector_FromElementsOp:$r $parts), (Gather $parts, (typeOf $r))>;
  def : NativePattern<Vector_ToElementsOp, "vector::to_elements">;
  def : Pat<(Vector_StepOp:$r), (Helper<"vector::step"> (typeOf $r))>;

  def : Pat<(Vector_ExtractOp Single:$a, $_), (replaceWithValue $a), [], 3>;
  def : Pat<(Vector_ExtractOp Several:$a, (variadic), $at), (SPIRV_CompositeExtractOp $a, (Helper<"vector::position"> $at))>;
  def : Pat<(Vector_ExtractOp Several:$a, (variadic $at)), (SPIRV_VectorExtractDynamicOp $a, (Bounded $at, $a)), [(IsVector $a)]>;
  def : Pat<(Vector_ExtractOp $a, (variadic), $at), (Helper<"vector::known_element"> (source $a), $at), [], -2>;
  def : Pat<(Vector_InsertOp $part, Single, $_), (replaceWithValue $part), [], 3>;
  def : Pat<(Vector_InsertOp $part, Several:$a, (variadic), $at), (SPIRV_CompositeInsertOp $part, $a, (Helper<"vector::position"> $at))>;
  def : Pat<(Vector_InsertOp $part, Several:$a, (variadic $at)), (SPIRV_VectorInsertDynamicOp $a, $part, (Bounded $at, $a)),
            [(IsVector $a)]>;

  foreach op = [Vector_ShuffleOp, Vector_InterleaveOp, Vector_DeinterleaveOp, Vector_ExtractStridedSliceOp,
                Vector_InsertStridedSliceOp] in
    def : NativePattern<op, "vector::rearrange">;

  def : Pat<(Vector_FMAOp $a, $b, $c), (SPIRV_GLFmaOp $a, $b, $c), [(Where<"vector::is_plain"> $a)], 1>;
  def : Pat<(Vector_FMAOp $a, $b, $c), (SPIRV_CLFmaOp $a, $b, $c), [(Where<"vector::is_plain"> $a)]>;

  defvar FloatVector = ConfinedType<Several, [ElementIs<AnyFloat>], "a vector of several floats">;
  def : Pat<(Vector_ReductionOp "add", (Arith_MulFOp FloatVector:$a, $b), $start, $flags),
            (Helper<"vector::accumulate"> $start, (SPIRV_DotOp $a, $b)), [(IsVector $a), (MayReorder $flags)]>;
  def : Pat<(Vector_ReductionOp "add", FloatVector:$a, $start, $flags),
            (Helper<"vector::accumulate"> $start, (SPIRV_DotOp $a, (Float<"1"> $a))), [(IsVector $a), (MayReorder $flags)]>;
  def : NativePattern<Vector_ReductionOp, "vector::reduce"> {
    let converts = false;
    let matches = (Vector_ReductionOp $kind, $vector, $start);
  }

  def : NativePattern<Vector_LoadOp, "vector::load">;
  def : NativePattern<Vector_StoreOp, "vector::store">;
}

#endif
