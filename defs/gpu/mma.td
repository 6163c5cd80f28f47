// Matrices that a subgroup holds together.
#ifndef OPWRIGHT_GPU_MMA
#define OPWRIGHT_GPU_MMA

include "gpu/types.td"

defvar GPU_Matrix = GPU_MMAMatrixType;
defvar GPU_Placement = (ins Variadic<Index>:$indices, IndexAttr:$leadDimension, UnitAttr:$transpose);

class GPU_MatrixOp<string mnemonic, string text, dag operands, string format, list<Trait> traits = [Pure],
                   TypeConstraint type = GPU_Matrix> : GPU_Op<"subgroup_mma_" # mnemonic, text, traits> {
  let arguments = operands;
  let results = (outs type:$res);
  let assemblyFormat = format;
}
class GPU_ElementOf<string matrix, string value>
    : TypesMatchWith<"'" # value # "' is an element of '" # matrix # "'", matrix, value, "mma::element">;

def GPU_SubgroupMmaLoadMatrixOp : GPU_MatrixOp<"load_matrix",
    "A subgroup reads a matrix together, from rows that lie `leadDimension` elements apart.", !con((ins AnyMemRef:$srcMemref), GPU_Placement),
  "$srcMemref `[` $indices `]` attr-dict `:` type($srcMemref) `->` type($res)",
  [ReadsMemory, MemRef_Indexed<(args $srcMemref, $indices)>]>;

def GPU_SubgroupMmaStoreMatrixOp : GPU_Op<"subgroup_mma_store_matrix",
    "A subgroup writes a matrix together, to rows that lie `leadDimension` elements apart.",
    [MemRef_Indexed<(args $dstMemref, $indices)>]> {
  let arguments = !con((ins GPU_Matrix:$src, AnyMemRef:$dstMemref), GPU_Placement);
  let assemblyFormat = "$src `,` $dstMemref `[` $indices `]` attr-dict `:` type($src) `,` type($dstMemref)";
}

def GPU_SubgroupMmaComputeOp : GPU_MatrixOp<"compute",
    "`A * B + C`, by a subgroup together. The products are summed in any order.",
  (ins GPU_Matrix:$opA, GPU_Matrix:$opB, GPU_Matrix:$opC, UnitAttr:$a_transpose, UnitAttr:$b_transpose),
  "$opA `,` $opB `,` $opC attr-dict `:` type($opA) `,` type($opB) `->` type($res)",
  [Pure, AllTypesMatch<["opC", "res"]>, Verify<"mma::verify_product">]>;

def GPU_SubgroupMmaConstantMatrixOp : GPU_MatrixOp<"constant_matrix", "A matrix with one value everywhere.",
  (ins AnyType:$value), "$value attr-dict `:` type($res)", [Pure, GPU_ElementOf<"res", "value">]>;

def GPU_SubgroupMmaElementwiseOp : GPU_MatrixOp<"elementwise",
    "Applies one op to the elements that have the same place in each matrix.",
  (ins Variadic<GPU_Matrix>:$args, GPU_MMAElementwiseOp:$opType), "$opType $args attr-dict `:` functional-type($args, $res)">;

def GPU_SubgroupMmaExtractThreadLocalOp : GPU_MatrixOp<"extract_thread_local", "One of the elements that this invocation holds.",
  (ins GPU_Matrix:$matrix, Variadic<Index>:$indices), "$matrix `[` $indices `]` attr-dict `:` type($matrix) `->` type($res)",
  [Pure, GPU_ElementOf<"matrix", "res">], AnyType>;

def GPU_SubgroupMmaInsertThreadLocalOp : GPU_MatrixOp<"insert_thread_local", "Replaces an element that this invocation holds.",
  (ins AnyType:$value, GPU_Matrix:$matrix, Variadic<Index>:$indices),
  "$value `,` $matrix `[` $indices `]` attr-dict `:` type($value) `,` type($matrix) `->` type($res)",
  [Pure, GPU_ElementOf<"matrix", "value">, AllTypesMatch<["matrix", "res"]>]>;

#endif
