// Products and reductions over several dimensions.
#ifndef OPWRIGHT_VECTOR_CONTRACT
#define OPWRIGHT_VECTOR_CONTRACT

include "vector/vector.td"

def Vector_IteratorType : EnumAttr<Vector, "iterator_type", Numbered<["parallel", "reduction"]>.cases,
                                   "Whether a dimension of a contraction is kept or reduced.">;
defvar Vector_Kind = DefaultValuedAttr<Vector_CombiningKind, "add">;

def Vector_ContractionOp : Vector_Op<"contract",
  "Combines the products of the elements that the maps pick into the accumulator. Narrower integers are sign-extended.",
  (ins AnyVector:$lhs, AnyVector:$rhs, AnyType:$acc, ArrayOfAttr<AffineMapAttr>:$indexing_maps,
       ArrayOfAttr<Vector_IteratorType>:$iterator_types, Vector_Kind:$kind),
  "custom<contract::Header>($lhs, $rhs, $acc, attr-dict) `:` type($lhs) `,` type($rhs) `into` type($result)",
  [AllTypesMatch<["acc", "result"]>, Verify<"contract::verify">], AnyType>;

def Vector_OuterProductOp : Vector_Op<"outerproduct", "Each element of one vector times each of another or a scalar, combined into `acc`.",
  (ins AnyVector:$lhs, AnyType:$rhs, Optional<AnyVector>:$acc, Vector_Kind:$kind),
  "$lhs `,` $rhs (`,` $acc^)? attr-dict `:` custom<contract::Outer>(type($lhs), type($rhs), type($result))",
  [AllTypesMatch<["acc", "result"]>, SameOperandsAndResultElementType, Verify<"contract::verify_outer">]>;

def Vector_MultiDimReductionOp : Vector_Op<"multi_reduction", "Combines the elements along some dimensions into the accumulator.",
  (ins Vector_CombiningKind:$kind, AnyVector:$source, AnyType:$acc, DenseI64ArrayAttr:$reduction_dims),
  "$kind `,` $source `,` $acc attr-dict $reduction_dims `:` type($source) `to` type($result)",
  [AllTypesMatch<["acc", "result"]>, SameOperandsAndResultElementType, Verify<"contract::verify_reduction">], AnyType>;

def Vector_ScanOp : Vector_Op<"scan",
    "The running combination along one dimension, and its last value. Only one that is not inclusive starts at `initial_value`.",
    (ins Vector_CombiningKind:$kind, AnyVector:$source, AnyVector:$initial_value, I64Attr:$reduction_dim, BoolAttr:$inclusive),
    "$kind `,` $source `,` $initial_value attr-dict `:` type($source) `,` type($initial_value)",
    [AllTypesMatch<["source", "dest"]>, AllTypesMatch<["initial_value", "accumulated_value"]>, SameOperandsAndResultElementType,
     Verify<"contract::verify_scan">]> {
  let results = (outs AnyVector:$dest, AnyVector:$accumulated_value);
}

#endif
