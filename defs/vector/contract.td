// Products and reductions over several dimensions.
#ifndef OPWRIGHT_VECTOR_CONTRACT
#define OPWRIGHT_VECTOR_CONTRACT

include "vector/vector.td"

def Vector_IteratorType : EnumAttr<Vector, "iterator_type", Numbered<["parallel", "reduction"]>.cases,
                                   "Whether a dimension of a contraction is kept or reduced.">;
defvar Vector_Kind = DefaultValuedAttr<Vector_CombiningKind, "add">;

def Vector_Product : MeaningOfTwo<(ite (holds_floats $a), (f_mul $a, $b), (i_mul $a, $b))>;
def Vector_Combined : MeaningFunction<["kind", "all"], (v_reduce (Vector_Combine $kind, $so_far, $next), $all)>;
// `a` with the elements of the type `b`.
def Vector_Converted : MeaningOfTwo<(ite (holds_floats $a),
  (ite (holds_floats $b), (f_convert $a, $b), (f_to_signed_or_poison $a, $b)),
  (ite (holds_floats $b), (f_from_signed $a, $b), (s_resize $a, $b)))>;

def Vector_ContractionOp : Vector_Op<"contract",
  "Combines the products of the elements that the maps pick into the accumulator. Narrower integers are sign-extended.",
  (ins AnyVector:$lhs, AnyVector:$rhs, AnyType:$acc, ArrayOfAttr<AffineMapAttr>:$indexing_maps,
       ArrayOfAttr<Vector_IteratorType>:$iterator_types, Vector_Kind:$kind),
  "custom<contract::Header>($lhs, $rhs, $acc, attr-dict) `:` type($lhs) `,` type($rhs) `into` type($result)",
  [AllTypesMatch<["acc", "result"]>, Verify<"contract::verify">], AnyType> {
  let meaning = (Vector_Combined $kind, (v_join (v_parts $acc), (Vector_Product
    (v_part (v_terms:$terms $indexing_maps, (Vector_Converted $lhs, $acc), (Vector_Converted $rhs, $acc)), 0), (v_part $terms, 1))));
}

def Vector_OuterProductOp : Vector_Op<"outerproduct", "Each element of one vector times each of another or a scalar, combined into `acc`.",
  (ins AnyVector:$lhs, AnyType:$rhs, Optional<AnyVector>:$acc, Vector_Kind:$kind),
  "$lhs `,` $rhs (`,` $acc^)? attr-dict `:` custom<contract::Outer>(type($lhs), type($rhs), type($result))",
  [AllTypesMatch<["acc", "result"]>, SameOperandsAndResultElementType, Verify<"contract::verify_outer">]> {
  let meaning = (Vector_Combined $kind, (v_join $acc, (v_parts (v_each:$i (v_count $lhs), (Vector_Product (v_part $lhs, $i), $rhs)))));
}

def Vector_MultiDimReductionOp : Vector_Op<"multi_reduction", "Combines the elements along some dimensions into the accumulator.",
  (ins Vector_CombiningKind:$kind, AnyVector:$source, AnyType:$acc, DenseI64ArrayAttr:$reduction_dims),
  "$kind `,` $source `,` $acc attr-dict $reduction_dims `:` type($source) `to` type($result)",
  [AllTypesMatch<["acc", "result"]>, SameOperandsAndResultElementType, Verify<"contract::verify_reduction">], AnyType> {
  let meaning = (Vector_Combined $kind, (v_join (v_parts $acc), (v_along $source, $reduction_dims)));
}

// The combinations of the first part of `all`, of the first two, and so on up to `count`.
def Vector_Running : MeaningFunction<["kind", "all", "count"],
  (v_each:$i $count, (Vector_Combined $kind, (v_each:$j (i_add $i, 1), (v_part $all, $j))))>;
// `a`, with its first dimension moved to the place `b`.
def Vector_Moved : MeaningOfTwo<(v_transpose $a,
  (v_each:$i (v_rank $a), (ite (i_eq $i, $b), 0, (ite (s_lt $i, $b), (i_add $i, 1), $i))))>;
def Vector_ScanOp : Vector_Op<"scan",
    "The running combination along one dimension, and its last value. Only one that is not inclusive starts at `initial_value`.",
    (ins Vector_CombiningKind:$kind, AnyVector:$source, AnyVector:$initial_value, I64Attr:$reduction_dim, BoolAttr:$inclusive),
    "$kind `,` $source `,` $initial_value attr-dict `:` type($source) `,` type($initial_value)",
    [AllTypesMatch<["source", "dest"]>, AllTypesMatch<["initial_value", "accumulated_value"]>, SameOperandsAndResultElementType,
     Verify<"contract::verify_scan">]> {
  let results = (outs AnyVector:$dest, AnyVector:$accumulated_value);
  let meaning = (v_parts
    (Vector_Moved (Vector_Running:$running $kind,
                    (ite $inclusive, (v_along:$slices $source, $reduction_dim), (v_join (v_parts $initial_value), $slices)),
                    (v_count $slices)), $reduction_dim),
    (v_part $running, (i_sub (v_count $slices), 1)));
}

#endif
