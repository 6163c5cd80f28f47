// Comparisons, logic and selection.

def : IComparePattern<SPIRV_IEqualOp, "eq">;
def : IComparePattern<SPIRV_INotEqualOp, "ne">;
def : IComparePattern<SPIRV_SLessThanOp, "slt">;
def : IComparePattern<SPIRV_SLessThanEqualOp, "sle">;
def : IComparePattern<SPIRV_SGreaterThanOp, "sgt">;
def : IComparePattern<SPIRV_SGreaterThanEqualOp, "sge">;
def : IComparePattern<SPIRV_ULessThanOp, "ult">;
def : IComparePattern<SPIRV_ULessThanEqualOp, "ule">;
def : IComparePattern<SPIRV_UGreaterThanOp, "ugt">;
def : IComparePattern<SPIRV_UGreaterThanEqualOp, "uge">;
def : IComparePattern<SPIRV_LogicalEqualOp, "eq">;
def : IComparePattern<SPIRV_LogicalNotEqualOp, "ne">;

def : FComparePattern<SPIRV_FOrdEqualOp, "oeq">;
def : FComparePattern<SPIRV_FOrdNotEqualOp, "one">;
def : FComparePattern<SPIRV_FOrdLessThanOp, "olt">;
def : FComparePattern<SPIRV_FOrdLessThanEqualOp, "ole">;
def : FComparePattern<SPIRV_FOrdGreaterThanOp, "ogt">;
def : FComparePattern<SPIRV_FOrdGreaterThanEqualOp, "oge">;
def : FComparePattern<SPIRV_FUnordEqualOp, "ueq">;
def : FComparePattern<SPIRV_FUnordNotEqualOp, "une">;
def : FComparePattern<SPIRV_FUnordLessThanOp, "ult">;
def : FComparePattern<SPIRV_FUnordLessThanEqualOp, "ule">;
def : FComparePattern<SPIRV_FUnordGreaterThanOp, "ugt">;
def : FComparePattern<SPIRV_FUnordGreaterThanEqualOp, "uge">;
def : FComparePattern<SPIRV_OrderedOp, "ord">;
def : FComparePattern<SPIRV_UnorderedOp, "uno">;

def : Pat<(SPIRV_IsNanOp $x), (LLVM_FCmpOp "uno", $x, $x)>;
def : Pat<(SPIRV_IsInfOp $x), (LLVM_FCmpOp "oeq", (LLVM_FAbsOp $x), (LLVM_Real<"inf"> $x))>;
def : Pat<(SPIRV_IsFiniteOp $x), (LLVM_FCmpOp "olt", (LLVM_FAbsOp $x), (LLVM_Real<"inf"> $x))>;

def : DirectConversionPattern<SPIRV_LogicalAndOp, LLVM_AndOp>;
def : DirectConversionPattern<SPIRV_LogicalOrOp, LLVM_OrOp>;
def : NotPattern<SPIRV_LogicalNotOp>;
def : Pat<(SPIRV_AnyOp $x), (LLVM_Reduce<LLVM_OrOp> $x)>;
def : Pat<(SPIRV_AllOp $x), (LLVM_Reduce<LLVM_AndOp> $x)>;
def : DirectConversionPattern<SPIRV_SelectOp, LLVM_SelectOp>;
def : ErasePattern<SPIRV_KHRAssumeTrueOp>;
