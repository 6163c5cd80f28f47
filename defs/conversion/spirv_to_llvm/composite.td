// Making composites and taking them apart.

def : Pat<(SPIRV_CompositeConstructOp:$root $parts), (Helper<"composite::construct"> (typeOf $root), $parts)>;
def : LLVM_Computed<SPIRV_CompositeExtractOp, "composite::extract">;
def : LLVM_Computed<SPIRV_CompositeInsertOp, "composite::insert">;
def : LLVM_Computed<SPIRV_VectorShuffleOp, "composite::shuffle">;
def : DirectConversionPattern<SPIRV_VectorExtractDynamicOp, LLVM_ExtractElementOp>;
def : DirectConversionPattern<SPIRV_VectorInsertDynamicOp, LLVM_InsertElementOp>;
def : Pat<(SPIRV_CopyObjectOp $x), (replaceWithValue $x)>;
def : Pat<(SPIRV_CopyLogicalOp:$root $x), (Helper<"composite::retype"> $x, (typeOf $root))>;
