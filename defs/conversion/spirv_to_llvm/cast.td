// Conversions between types.

def : DirectConversionPattern<SPIRV_ConvertFToSOp, LLVM_FPToSIOp>;
def : DirectConversionPattern<SPIRV_ConvertFToUOp, LLVM_FPToUIOp>;
def : DirectConversionPattern<SPIRV_ConvertSToFOp, LLVM_SIToFPOp>;
def : DirectConversionPattern<SPIRV_ConvertUToFOp, LLVM_UIToFPOp>;
defm : IndirectCastPattern<SPIRV_SConvertOp, LLVM_SExtOp, LLVM_TruncOp>;
defm : IndirectCastPattern<SPIRV_UConvertOp, LLVM_ZExtOp, LLVM_TruncOp>;
defm : IndirectCastPattern<SPIRV_FConvertOp, LLVM_FPExtOp, LLVM_FPTruncOp>;
def : Pat<(SPIRV_FConvertOp:$root $x), (Helper<"float::narrow_directed"> $root, $x, (typeOf $root)), [], 10>;
// f16 and bf16 have one width, and f32 holds both.
def : Pat<(SPIRV_FConvertOp:$root $x), (LLVM_FPTruncOp (LLVM_FPExtOp $x, (returnType (withElement $x, F32)))),
          [(Like<FloatOfWidths<[16]>> $x), (Like<FloatOfWidths<[16]>> $root)]>;

def : DirectConversionPattern<SPIRV_ConvertPtrToUOp, LLVM_PtrToIntOp>;
def : DirectConversionPattern<SPIRV_ConvertUToPtrOp, LLVM_IntToPtrOp>;
foreach cast = [SPIRV_BitcastOp, SPIRV_PtrCastToGenericOp, SPIRV_GenericCastToPtrOp] in
  def : Pat<(cast:$root $x), (Helper<"number::reinterpret"> $x, (typeOf $root))>;
