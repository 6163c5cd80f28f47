// The lowering of `memref`.
#ifndef OPWRIGHT_CONVERSION_TO_SPIRV_MEMREF
#define OPWRIGHT_CONVERSION_TO_SPIRV_MEMREF

include "conversion/to_spirv/base.td"
include "memref/memref.td"

def MemRefToSpirv : ToSpirvSet<"memref">;

// An update for which SPIR-V has an op. It is only built where one element fills its word.
class AtomicConversion<string kind, Op to>
    : Pat<(MemRef_AtomicRMWOp kind, $value, $view, $at),
          (to (Helper<"memory::pointer"> (source $view), $at), (Helper<"atomic::scope"> (source $view)),
              (Helper<"atomic::semantics"> (source $view)), $value),
          [(Where<"atomic::is_direct"> $view)]>;

let set = MemRefToSpirv in {
  def : NativePattern<MemRef_AllocOp, "memory::allocate">;
  def : NativePattern<MemRef_AllocaOp, "memory::allocate">;
  def : NativePattern<MemRef_GlobalOp, "constant::lower_global">;
  def : Pat<(MemRef_GetGlobalOp $name), (SPIRV_AddressOfOp $name), [(Where<"values::is_whole">)]>;
  def : Pattern<(MemRef_DeallocOp $view), [], [(Where<"memory::is_allocation"> $view)]>;
  def : Pat<(MemRef_LoadOp $view, $at, $nontemporal, $alignment),
            (Helper<"memory::load"> (source $view), $at, $nontemporal, $alignment)>;
  def : Pattern<(MemRef_StoreOp $value, $view, $at, $nontemporal, $alignment),
                [(Helper<"memory::store"> $value, (source $view), $at, $nontemporal, $alignment)]>;
  def : Pat<(MemRef_DimOp $view, 0), (Helper<"memory::length"> (source $view))>;

  def : AtomicConversion<"addi", SPIRV_AtomicIAddOp>;
  def : AtomicConversion<"andi", SPIRV_AtomicAndOp>;
  def : AtomicConversion<"ori", SPIRV_AtomicOrOp>;
  def : AtomicConversion<"xori", SPIRV_AtomicXorOp>;
  def : AtomicConversion<"maxs", SPIRV_AtomicSMaxOp>;
  def : AtomicConversion<"maxu", SPIRV_AtomicUMaxOp>;
  def : AtomicConversion<"mins", SPIRV_AtomicSMinOp>;
  def : AtomicConversion<"minu", SPIRV_AtomicUMinOp>;
  def : AtomicConversion<"assign", SPIRV_AtomicExchangeOp>;
  def : AtomicConversion<"addf", SPIRV_EXTAtomicFAddOp>;
  def : AtomicConversion<"maxnumf", SPIRV_EXTAtomicFMaxOp>;
  def : AtomicConversion<"minnumf", SPIRV_EXTAtomicFMinOp>;
  def : NativePattern<MemRef_AtomicRMWOp, "atomic::lower_in_loop">;

  def : Pat<(MemRef_CastOp:$r $view), (Helper<"memory::same_pointer"> $view, (typeOf $r))>;
  def : Pat<(MemRef_AssumeAlignmentOp $view), (replaceWithValue $view)>;
  def : NativePattern<MemRef_MemorySpaceCastOp, "memory::cast_space">;
  def : NativePattern<MemRef_ReinterpretCastOp, "memory::reinterpret">;
  def : Pat<(MemRef_ExtractAlignedPointerAsIndexOp $view), (SPIRV_ConvertPtrToUOp $view), [(Where<"memory::has_address"> $view)]>;
}

#endif
