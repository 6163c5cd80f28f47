// The `memref` dialect.
#ifndef OPWRIGHT_MEMREF_MEMREF
#define OPWRIGHT_MEMREF_MEMREF

include "arith/ops.td"

def MemRef : Dialect<"memref", "Shaped views of memory."> {
  let rustModule = "opwright::dialect::memref";
  let constantMaterializer = "opwright::dialect::arith::materialize";
}

class MemRef_Op<string mnemonic, string text, list<Trait> traits = []> : Op<MemRef, mnemonic, traits> {
  let summary = text;
}

defvar MemRef_Alignment = OptionalAttr<ConfinedAttr<I64Attr, [IntPowerOf2]>>;
defvar MemRef_AccessHints = (ins DefaultValuedAttr<BoolAttr, "false">:$nontemporal, MemRef_Alignment:$alignment);
class MemRef_Indexed<dag memrefAndIndices> : Verify<"opwright::dialect::memref::verify_indices", memrefAndIndices>;

class MemRef_AllocationOp<string mnemonic, string text>
    : MemRef_Op<mnemonic, text, [Allocates, Verify<"verify_allocation", (args $memref, $dynamicSizes)>]> {
  let arguments = (ins Variadic<Index>:$dynamicSizes, Variadic<Index>:$symbolOperands, MemRef_Alignment:$alignment);
  let results = (outs AnyMemRef:$memref);
  let assemblyFormat = "`(` $dynamicSizes `)` (`` `[` $symbolOperands^ `]`)? attr-dict `:` type($memref)";
}
def MemRef_AllocOp : MemRef_AllocationOp<"alloc", "Allocates. In workgroup memory, the workgroup shares one allocation."> {
  let executor = "execute::alloc";
}
def MemRef_AllocaOp : MemRef_AllocationOp<"alloca",
    "Allocates until the function or the `memref.alloca_scope` ends. The contents are undefined at first."> {
  let executor = "execute::alloca";
}

def MemRef_AllocaScopeReturnOp : MemRef_Op<"alloca_scope.return", "Gives the results of a `memref.alloca_scope`.",
    [Pure, Terminator, HasParent<"memref.alloca_scope">, Verify<"opwright::dialect::scf::verify_results", (args $op)>]> {
  let arguments = (ins Variadic<AnyType>:$results);
  let assemblyFormat = "attr-dict ($results^ `:` type($results))?";
}
def MemRef_AllocaScopeOp : MemRef_Op<"alloca_scope", "Runs its region, and then frees what `memref.alloca` has given in it.",
    [RecursiveMemoryEffects, NoRegionArguments, SingleBlockImplicitTerminator<MemRef_AllocaScopeReturnOp>]> {
  let results = (outs Variadic<AnyType>:$results);
  let regions = (region SizedRegion<1>:$bodyRegion);
  let assemblyFormat = "custom<opwright::dialect::scf::syntax::Arrow>(type($results)) $bodyRegion attr-dict";
  let executor = "execute::scope";
}

def MemRef_DeallocOp : MemRef_Op<"dealloc",
    "Frees what `memref.alloc` gave. To use it or free it again is undefined behaviour."> {
  let arguments = (ins AnyRankedOrUnrankedMemRef:$memref);
  let assemblyFormat = "$memref attr-dict `:` type($memref)";
  let executor = "execute::dealloc";
}

def MemRef_LoadOp : MemRef_Op<"load", "Reads the element at these indices. An index out of bounds is undefined behaviour.",
    [ReadsMemory, ElementTypeOf<"memref", "result">, MemRef_Indexed<(args $memref, $indices)>]> {
  let arguments = !con((ins AnyMemRef:$memref, Variadic<Index>:$indices), MemRef_AccessHints);
  let results = (outs AnyType:$result);
  let assemblyFormat = "$memref `[` $indices `]` attr-dict `:` type($memref)";
  let executor = "execute::load";
}

def MemRef_StoreOp : MemRef_Op<"store",
    "Writes the element at these indices. An index out of bounds is undefined behaviour.",
    [ElementTypeOf<"memref", "value">, MemRef_Indexed<(args $memref, $indices)>]> {
  let arguments = !con((ins AnyType:$value, AnyMemRef:$memref, Variadic<Index>:$indices), MemRef_AccessHints);
  let assemblyFormat = "$value `,` $memref `[` $indices `]` attr-dict `:` type($memref)";
  let executor = "execute::store";
}

def MemRef_AtomicRMWOp : MemRef_Op<"atomic_rmw", "Updates an element atomically, and gives its old value.",
    [AllTypesMatch<["value", "result"]>, ElementTypeOf<"memref", "value">, MemRef_Indexed<(args $memref, $indices)>]> {
  let arguments = (ins Arith_AtomicRMWKind:$kind, AnyTypeOf<[AnySignlessInteger, AnyFloat]>:$value, AnyMemRef:$memref,
                       Variadic<Index>:$indices);
  let results = (outs AnyTypeOf<[AnySignlessInteger, AnyFloat]>:$result);
  let assemblyFormat
      = "$kind $value `,` $memref `[` $indices `]` attr-dict `:` `(` type($value) `,` type($memref) `)` `->` type($result)";
  let verifier = "verify_atomic";
  let executor = "execute::atomic_rmw";
}

def MemRef_CopyOp : MemRef_Op<"copy",
    "Copies every element, whatever the two layouts. Shapes that differ are undefined behaviour.", [SameOperandsAndResultElementType]> {
  let arguments = (ins AnyRankedOrUnrankedMemRef:$source, AnyRankedOrUnrankedMemRef:$target);
  let assemblyFormat = "$source `,` $target attr-dict `:` type($source) `to` type($target)";
  let executor = "execute::copy";
}

def MemRef_DimOp : MemRef_Op<"dim",
    "The size of one dimension, counted from 0. One beyond the rank is undefined behaviour.", [Pure]> {
  let arguments = (ins AnyRankedOrUnrankedMemRef:$source, Index:$index);
  let results = (outs Index:$result);
  let assemblyFormat = "attr-dict $source `,` $index `:` type($source)";
  let executor = "execute_view::dim";
}

def MemRef_RankOp : MemRef_Op<"rank", "The number of dimensions, which is 0 for a memref of one scalar.", [Pure]> {
  let arguments = (ins AnyRankedOrUnrankedMemRef:$memref);
  let results = (outs Index:$result);
  let assemblyFormat = "$memref attr-dict `:` type($memref)";
  let executor = "execute_view::rank";
}

def MemRef_ViewOp : MemRef_Op<"view", "Bytes as elements of another type. It is for host code: no kernel may have it.", [Pure]> {
  let arguments = (ins ConfinedType<MemRefOf<[I8]>, [HasRank<[1]>], "a memref of i8 of rank 1">:$source, Index:$byte_shift,
                       Variadic<Index>:$sizes);
  let results = (outs AnyMemRef:$result);
  let assemblyFormat = "$source `` `[` $byte_shift `]` `` `[` $sizes `]` attr-dict `:` type($source) `to` type($result)";
  let verifier = "verify_byte_view";
  let executor = "execute_view::byte_view";
}

class MemRef_CastingOp<string mnemonic, string text> : MemRef_Op<mnemonic, text, [Pure, SameOperandsAndResultElementType]> {
  let arguments = (ins AnyRankedOrUnrankedMemRef:$source);
  let results = (outs AnyRankedOrUnrankedMemRef:$dest);
  let assemblyFormat = "$source attr-dict `:` type($source) `to` type($dest)";
}
def MemRef_CastOp : MemRef_CastingOp<"cast", "The same view, with more or less of it known."> {
  let verifier = "verify_cast";
  let executor = "execute_view::same_view";
}
def MemRef_MemorySpaceCastOp : MemRef_CastingOp<"memory_space_cast", "The same view, through another memory space."> {
  let executor = "execute_view::same_view";
}

class MemRef_Mixed<string name> {
  string format = " custom<opwright::dialect::memref::mixed::List>($" # name # ", $static_" # name # ") ";
}
class MemRef_ViewOp<string mnemonic, string text, string format>
    : MemRef_Op<mnemonic, text, !listconcat([Pure]<Trait>, !foreach(name, ["offsets", "sizes", "strides"],
        Verify<"mixed::verify", !dag(args, ?, [name, "static_" # name])>))> {
  let arguments = (ins AnyRankedOrUnrankedMemRef:$source, Variadic<Index>:$offsets, Variadic<Index>:$sizes,
                       Variadic<Index>:$strides, DenseI64ArrayAttr:$static_offsets, DenseI64ArrayAttr:$static_sizes,
                       DenseI64ArrayAttr:$static_strides);
  let results = (outs AnyMemRef:$result);
  let assemblyFormat = "$source " # format # "attr-dict `:` type($source) `to` type($result)";
}
def MemRef_SubViewOp : MemRef_ViewOp<"subview", "A strided part of a view, perhaps without dimensions of size one.",
    "``" # MemRef_Mixed<"offsets">.format # MemRef_Mixed<"sizes">.format # MemRef_Mixed<"strides">.format> {
  let verifier = "verify_subview";
  let executor = "execute_view::subview";
}
def MemRef_ReinterpretCastOp : MemRef_ViewOp<"reinterpret_cast", "Another view of the same allocation.",
    "`to` `offset` `` `:`" # MemRef_Mixed<"offsets">.format # "`,` `sizes` `` `:`" # MemRef_Mixed<"sizes">.format
    # "`,` `strides` `` `:`" # MemRef_Mixed<"strides">.format> {
  let verifier = "verify_reinterpret_cast";
  let executor = "execute_view::reinterpret_cast";
}

defvar MemRef_Groups = ArrayOfAttr<ArrayAttr>;
def MemRef_CollapseShapeOp : MemRef_Op<"collapse_shape", "The same elements, with groups of dimensions joined.",
    [Pure, SameOperandsAndResultElementType, Verify<"verify_groups", (args $src, $result, $reassociation)>]> {
  let arguments = (ins AnyMemRef:$src, MemRef_Groups:$reassociation);
  let results = (outs AnyMemRef:$result);
  let assemblyFormat = "$src $reassociation attr-dict `:` type($src) `into` type($result)";
  let executor = "execute_view::collapse_shape";
}
def MemRef_ExpandShapeOp : MemRef_Op<"expand_shape", "The same elements, with dimensions split into groups.",
    [Pure, Verify<"verify_groups", (args $result, $src, $reassociation)>,
     Verify<"mixed::verify", (args $output_shape, $static_output_shape)>]> {
  let arguments = (ins AnyMemRef:$src, MemRef_Groups:$reassociation, Variadic<Index>:$output_shape,
                       DenseI64ArrayAttr:$static_output_shape);
  let results = (outs AnyMemRef:$result);
  let assemblyFormat = "$src $reassociation `output_shape`" # MemRef_Mixed<"output_shape">.format
                       # "attr-dict `:` type($src) `into` type($result)";
  let executor = "execute_view::expand_shape";
}

def MemRef_TransposeOp : MemRef_Op<"transpose", "The same elements, with the dimensions in another order.",
    [Pure, SameOperandsAndResultElementType]> {
  let arguments = (ins AnyMemRef:$source, AffineMapAttr:$permutation);
  let results = (outs AnyMemRef:$result);
  let assemblyFormat = "$source custom<syntax::Map>($permutation) attr-dict `:` type($source) `to` type($result)";
  let verifier = "verify::transpose";
  let executor = "execute_view::transpose";
}

def MemRef_ReshapeOp : MemRef_Op<"reshape", "The same elements, in the shape that another memref holds. It is for host code.",
    [ReadsMemory]> {
  let arguments = (ins AnyRankedOrUnrankedMemRef:$source,
                       ConfinedType<MemRefOf<[AnySignlessIntegerOrIndex]>, [HasRank<[1]>], "a memref of integers of rank 1">:$shape);
  let results = (outs AnyRankedOrUnrankedMemRef:$result);
  let assemblyFormat = "$source `(` $shape `)` attr-dict `:` functional-type(operands, results)";
  let verifier = "verify::reshape";
  let executor = "execute_view::reshape";
}

def MemRef_ExtractStridedMetadataOp : MemRef_Op<"extract_strided_metadata",
    "The start of a view's allocation, its offset, its sizes and then its strides.", [Pure]> {
  let arguments = (ins AnyMemRef:$source);
  let results = (outs AnyMemRef:$base_buffer, Index:$offset, Variadic<Index>:$dimensions);
  let assemblyFormat = "$source `:` type($source) `->` type(results) attr-dict";
  let verifier = "verify::metadata";
  let executor = "execute_view::metadata";
}

defvar MemRef_Row = ConfinedType<AnyMemRef, [HasRank<[1]>], "a memref of rank 1">;
def MemRef_ReallocOp : MemRef_Op<"realloc", "Frees an allocation, and gives one of another size that starts with the same elements."> {
  let arguments = (ins MemRef_Row:$source, Optional<Index>:$dynamicResultSize, MemRef_Alignment:$alignment);
  let results = (outs MemRef_Row:$result);
  let assemblyFormat = "$source (`(` $dynamicResultSize^ `)`)? attr-dict `:` type($source) `to` type($result)";
  let verifier = "verify::realloc";
  let executor = "execute::realloc";
}

defvar MemRef_PrefetchHints = (ins BoolAttr:$isWrite, ConfinedAttr<I32Attr, [IntMinValue<0>, IntMaxValue<3>]>:$localityHint,
                                   BoolAttr:$isDataCache);
defvar MemRef_PrefetchFormat
    = " `,` custom<opwright::dialect::memref::syntax::Hints>($isWrite, $localityHint, $isDataCache) attr-dict `:` type($memref)";
def MemRef_PrefetchOp : MemRef_Op<"prefetch", "Says that an element will be needed. It changes nothing.",
    [MemRef_Indexed<(args $memref, $indices)>]> {
  let arguments = !con((ins AnyMemRef:$memref, Variadic<Index>:$indices), MemRef_PrefetchHints);
  let assemblyFormat = !strconcat("$memref `[` $indices `]`", MemRef_PrefetchFormat);
  let executor = "execute::prefetch";
  let hasHandle = false;
}

def MemRef_DmaStartOp : MemRef_Op<"dma_start", [{Copies a number of consecutive elements. The operands are the source and its
    indices, the target and its indices, the number, a tag and its indices, and perhaps a stride and the elements in each.}]> {
  let arguments = (ins Variadic<AnyType>:$operands);
  let assemblyFormat = "custom<dma::Transfer>($operands) attr-dict";
  let verifier = "dma::verify";
}
def MemRef_DmaWaitOp : MemRef_Op<"dma_wait", "Waits for the copy with this tag, which here has always ended.",
    [MemRef_Indexed<(args $tagMemRef, $tagIndices)>]> {
  let arguments = (ins AnyMemRef:$tagMemRef, Variadic<Index>:$tagIndices, Index:$numElements);
  let assemblyFormat = "$tagMemRef `[` $tagIndices `]` `,` $numElements attr-dict `:` type($tagMemRef)";
  let executor = "execute::prefetch";
  let hasHandle = false;
}

def MemRef_AtomicYieldOp : MemRef_Op<"atomic_yield", "Gives the new value of the element.",
    [Pure, Terminator, HasParent<"memref.generic_atomic_rmw">, Verify<"verify::yielded">]> {
  let arguments = (ins AnyType:$result);
  let assemblyFormat = "$result attr-dict `:` type($result)";
  let hasHandle = false;
}
def MemRef_GenericAtomicRMWOp : MemRef_Op<"generic_atomic_rmw",
    "Updates an element atomically by a region, and gives its old value. No kernel may have it.",
    [ElementTypeOf<"memref", "result">, MemRef_Indexed<(args $memref, $indices)>]> {
  let arguments = (ins MemRefOf<[AnySignlessInteger, AnyFloat]>:$memref, Variadic<Index>:$indices);
  let results = (outs AnyType:$result);
  let regions = (region SizedRegion<1>:$atomic_body);
  let assemblyFormat = "$memref `[` $indices `]` `:` type($memref) $atomic_body attr-dict";
  let verifier = "verify::generic_atomic";
  let executor = "execute::generic_atomic";
}

def MemRef_AssumeAlignmentOp : MemRef_Op<"assume_alignment", "The same view, promised to be aligned.",
    [Pure, SameOperandsAndResultType]> {
  let arguments = (ins AnyMemRef:$memref, ConfinedAttr<I32Attr, [IntPowerOf2]>:$alignment);
  let results = (outs AnyMemRef:$result);
  let assemblyFormat = "$memref `,` $alignment attr-dict `:` type($memref)";
  let executor = "execute_view::same_view";
}

def MemRef_ExtractAlignedPointerAsIndexOp : MemRef_Op<"extract_aligned_pointer_as_index",
    "The address of the allocation's data, without the view's offset.", [Pure]> {
  let arguments = (ins AnyRankedOrUnrankedMemRef:$source);
  let results = (outs Index:$aligned_pointer);
  let assemblyFormat = "$source `:` type($source) `->` type(results) attr-dict";
  let executor = "execute_view::aligned_pointer";
}

def MemRef_GlobalOp : MemRef_Op<"global",
    "Memory with a name, which lasts as long as the program. To write a `constant` one is undefined behaviour.", [Symbol]> {
  let arguments = (ins SymbolNameAttr:$sym_name, OptionalAttr<StrAttr>:$sym_visibility, TypeAttrOf<AnyMemRef>:$type,
                       OptionalAttr<AnyAttr>:$initial_value, UnitAttr:$constant, MemRef_Alignment:$alignment);
  let assemblyFormat = [{($sym_visibility^)? (`constant` $constant^)? $sym_name `:` $type
    custom<Initializer>(ref($type), $initial_value) attr-dict}];
}

def MemRef_GetGlobalOp : MemRef_Op<"get_global",
    "A view of a `memref.global`. Every such view of it is the same memory.", [Pure]> {
  let arguments = (ins FlatSymbolRefAttr:$name);
  let results = (outs AnyMemRef:$result);
  let assemblyFormat = "$name `:` type($result) attr-dict";
  let verifier = "verify_get_global";
  let executor = "execute::get_global";
}

def : Fold<(MemRef_DimOp $view, (constant $axis)), (constant (Helper<"static_size"> $view, $axis))>;
def : Fold<(MemRef_RankOp AnyMemRef:$view), (constant (Helper<"rank_of"> $view))>;
foreach op = [MemRef_CastOp, MemRef_MemorySpaceCastOp] in
  def : Fold<(op:$r $view), (replaceWithValue $view), [(sameType $r, $view)]>;
def : Pat<(MemRef_LoadOp (MemRef_CastOp AnyMemRef:$view), $at, $hint, $alignment), (MemRef_LoadOp $view, $at, $hint, $alignment)>;
def : Pat<(MemRef_StoreOp $value, (MemRef_CastOp AnyMemRef:$view), $at, $hint, $alignment),
          (MemRef_StoreOp $value, $view, $at, $hint, $alignment)>;
foreach op = [MemRef_AllocOp, MemRef_AllocaOp] in
  def : NativePattern<op, "drop_unread_allocation">;

#endif
