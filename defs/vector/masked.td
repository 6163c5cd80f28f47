// Masks, and the accesses that take one.
#ifndef OPWRIGHT_VECTOR_MASKED
#define OPWRIGHT_VECTOR_MASKED

include "vector/vector.td"

defvar Vector_Mask = VectorOf<[I1]>;
defvar Vector_Memory = AnyTypeOf<[AnyMemRef, AnyTensor]>;

// In the shape of the type `b`, whether each index is below its bound in `a`.
def Vector_Below : MeaningOfTwo<(v_reduce (i_and $so_far, $next), (v_each:$i (v_count $a), (s_lt (v_iota $b, $i), (v_part $a, $i))))>;
let meaning = (Vector_Below $bounds, $result) in
def Vector_CreateMaskOp : Vector_Op<"create_mask", "True where each index is below its bound.", (ins Variadic<Index>:$bounds),
  "$bounds attr-dict `:` type($result)", [Verify<"masked::verify_create">], Vector_Mask>;
let meaning = (Vector_Below $mask_dim_sizes, $result) in
def Vector_ConstantMaskOp : Vector_Op<"constant_mask", "Like `vector.create_mask`, with bounds that are known.",
  (ins DenseI64ArrayAttr:$mask_dim_sizes), "$mask_dim_sizes attr-dict `:` type($result)", [Verify<"masked::verify_constant">], Vector_Mask>;

def Vector_YieldOp : Op<Vector, "yield", [Pure, Terminator]> {
  let summary = "Gives the results of a `vector.mask`.";
  let arguments = (ins Variadic<AnyType>:$operands);
  let assemblyFormat = "attr-dict ($operands^ `:` type($operands))?";
}

def Vector_MaskOp : Op<Vector, "mask", [RecursiveMemoryEffects, NoRegionArguments, SingleBlockImplicitTerminator<Vector_YieldOp>]> {
  let summary = "Does the one op of its region only where the mask is true. Elsewhere the result is `passthru`.";
  let arguments = (ins Vector_Mask:$mask, Optional<AnyType>:$passthru);
  let results = (outs Variadic<AnyType>:$results);
  let regions = (region SizedRegion<1>:$maskRegion);
  let assemblyFormat = "$mask (`,` $passthru^)? custom<masked::Masked>($maskRegion) attr-dict `:` type($mask) (`->` type($results)^)?";
  let verifier = "masked::verify_mask";
  let executor = "execute::mask";
}

defvar Vector_Transfer = (ins AffineMapAttr:$permutation_map, Optional<Vector_Mask>:$mask, ArrayOfAttr<BoolAttr>:$in_bounds);

def Vector_TransferReadOp : Op<Vector, "transfer_read", [ReadsMemory, ElementTypeOf<"base", "padding">]> {
  let summary = "Reads a box whose dimensions the map picks. What is out of bounds or masked off is the padding.";
  let arguments = !con((ins Vector_Memory:$base, Variadic<Index>:$indices, AnyType:$padding), Vector_Transfer);
  let results = (outs AnyVector:$vector);
  let assemblyFormat = "$base `[` $indices `]` `,` $padding (`,` $mask^)? custom<masked::Read>(attr-dict, type($base), type($vector))";
  let verifier = "masked::verify_read";
  let executor = "execute::lanes";
}

def Vector_TransferWriteOp : Op<Vector, "transfer_write"> {
  let summary = "Writes a box whose dimensions the map picks, but not what is out of bounds or masked off.";
  let arguments = !con((ins AnyVector:$valueToStore, Vector_Memory:$base, Variadic<Index>:$indices), Vector_Transfer);
  let results = (outs Optional<AnyTensor>:$result);
  let assemblyFormat = [{$valueToStore `,` $base `[` $indices `]` (`,` $mask^)?
    custom<masked::Write>(attr-dict, type($valueToStore), type($base), type($result))}];
  let verifier = "masked::verify_write";
  let executor = "execute::lanes";
}

// `vector` names what is stored, or what a lane that is masked off gives.
class Vector_LanesOp<string mnemonic, string text, string vector, bit isIndexed, string result, list<Trait> traits>
    : Op<Vector, mnemonic, !listconcat([Verify<"masked::verify_lanes">], traits)> {
  let summary = text;
  let arguments = !con((ins AnyMemRef:$base, Variadic<Index>:$indices),
                       !if(isIndexed, (ins VectorOf<[AnyInteger, Index]>:$offsets), (ins)), (ins Vector_Mask:$mask),
                       !dag(ins, [AnyVector], [vector]), (ins MemRef_Alignment:$alignment));
  let assemblyFormat = "$base `[` $indices `]` " # !if(isIndexed, "`[` $offsets `]` ", "") # "`,` $mask `,` $" # vector
    # " attr-dict `:` type($base) `,` " # !if(isIndexed, "type($offsets) `,` ", "") # "type($mask) `,` type($" # vector # ")" # result;
  let executor = "execute::lanes";
  let hasHandle = false;
}
class Vector_LanesLoad<string mnemonic, string text, bit isIndexed = false>
    : Vector_LanesOp<mnemonic, text, "pass_thru", isIndexed, " `into` type($result)", [ReadsMemory, AllTypesMatch<["pass_thru", "result"]>]> {
  let results = (outs AnyVector:$result);
}
class Vector_LanesStore<string mnemonic, string text, bit isIndexed = false>
    : Vector_LanesOp<mnemonic, text, "valueToStore", isIndexed, "", []>;

def Vector_MaskedLoadOp : Vector_LanesLoad<"maskedload", "Like `vector.load`, where the mask is true.">;
def Vector_MaskedStoreOp : Vector_LanesStore<"maskedstore", "Like `vector.store`, where the mask is true.">;
def Vector_GatherOp : Vector_LanesLoad<"gather", "Reads each lane at its own offset from the indices, where the mask is true.", true>;
def Vector_ScatterOp : Vector_LanesStore<"scatter", "Writes each lane at its own offset from the indices, where the mask is true.", true>;
def Vector_ExpandLoadOp : Vector_LanesLoad<"expandload", "Reads consecutive elements into the lanes where the mask is true.">;
def Vector_CompressStoreOp : Vector_LanesStore<"compressstore", "Writes the lanes where the mask is true to consecutive elements.">;

def Vector_TypeCastOp : Vector_Op<"type_cast", "The same memory, with more or fewer of its last dimensions as those of a vector.",
    (ins AnyMemRef:$source), Vector_CastFormat, [Verify<"masked::verify_type_cast", (args $source, $result)>], AnyMemRef> {
  let executor = "execute::type_cast";
}

#endif
