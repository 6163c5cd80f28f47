// The `vector` dialect.
#ifndef OPWRIGHT_VECTOR_VECTOR
#define OPWRIGHT_VECTOR_VECTOR

include "memref/memref.td"
include "ub/ub.td"

def Vector : Dialect<"vector", "Building vectors, taking them apart, and moving them to and from memory."> {
  let rustModule = "opwright::dialect::vector";
  let constantMaterializer = "opwright::dialect::arith::materialize";
  let foldsConstants = false;
}

def Vector_CombiningKind : EnumAttr<Vector, "kind", Numbered<["add", "mul", "minui", "minsi", "minnumf", "maxui", "maxsi",
  "maxnumf", "and", "or", "xor", "minimumf", "maximumf"]>.cases, "How a reduction combines two elements.">;

class Vector_Op<string mnemonic, string text, dag operands, string format, list<Trait> traits = [],
                TypeConstraint type = AnyVector> : Op<Vector, mnemonic, !listconcat([Pure], traits)> {
  let summary = text;
  let arguments = operands;
  let results = (outs type:$result);
  let assemblyFormat = format;
}
defvar Vector_CastFormat = "$source attr-dict `:` type($source) `to` type($result)";
defvar Vector_Position = (ins Variadic<Index>:$dynamic_position, DenseI64ArrayAttr:$static_position);
defvar Vector_PositionFormat = " custom<opwright::dialect::memref::mixed::List>($dynamic_position, $static_position) ";
class Vector_PartAt<dag partAndWhole>
    : Verify<"verify_position", !con(partAndWhole, (args $dynamic_position, $static_position))>;

def Vector_BitCastOp : Vector_Op<"bitcast", "The same bits as other elements.", (ins AnyVector:$source), Vector_CastFormat,
                                 [Verify<"verify_same_bits", (args $source, $result)>]> {
  let meaning = (v_regroup $source, $result);
}
def Vector_ShapeCastOp : Vector_Op<"shape_cast", "The same elements in another shape.", (ins AnyVector:$source),
  Vector_CastFormat, [SameOperandsAndResultElementType, Verify<"verify_same_bits", (args $source, $result)>]> {
  let meaning = (v_same $source);
}
def Vector_BroadcastOp : Vector_Op<"broadcast", "Repeats a scalar, or a vector along new or unit dimensions.",
  (ins AnyType:$source), Vector_CastFormat, [SameOperandsAndResultElementType, Verify<"verify_broadcast">]> {
  let meaning = (v_broadcast $source, $result);
}

def Vector_ExtractOp : Vector_Op<"extract", "An element, or a vector of lower rank. A position of -1 gives poison.",
  !con((ins AnyVector:$source), Vector_Position),
  !strconcat("$source ``", Vector_PositionFormat, "attr-dict `:` type($result) `from` type($source)"),
  [Vector_PartAt<(args $result, $source)>], AnyType> {
  let meaning = (v_part $source, (v_position $dynamic_position, $static_position));
}
def Vector_InsertOp : Vector_Op<"insert", "A vector with one part replaced. A position of -1 gives poison.",
  !con((ins AnyType:$valueToStore, AnyVector:$dest), Vector_Position),
  !strconcat("$valueToStore `,` $dest", Vector_PositionFormat, "attr-dict `:` type($valueToStore) `into` type($dest)"),
  [AllTypesMatch<["dest", "result"]>, Vector_PartAt<(args $valueToStore, $dest)>]> {
  let meaning = (v_with_part $dest, $valueToStore, (v_position $dynamic_position, $static_position));
}

def Vector_ExtractStridedSliceOp : Vector_Op<"extract_strided_slice",
    "The box of these sizes at these offsets. It lies within the source, and every stride is 1.",
  (ins AnyVector:$source, I64ArrayAttr:$offsets, I64ArrayAttr:$sizes, I64ArrayAttr:$strides), Vector_CastFormat,
  [SameOperandsAndResultElementType, Verify<"verify_slice", (args $result, $source, $offsets, $strides)>,
   Verify<"verify_sizes", (args $result, $sizes)>]> { let meaning = (v_slice $source, $offsets, $result); }
def Vector_InsertStridedSliceOp : Vector_Op<"insert_strided_slice", "A vector with a box of elements replaced.",
  (ins AnyVector:$valueToStore, AnyVector:$dest, I64ArrayAttr:$offsets, I64ArrayAttr:$strides),
  "$valueToStore `,` $dest attr-dict `:` type($valueToStore) `into` type($dest)",
  [AllTypesMatch<["dest", "result"]>, SameOperandsAndResultElementType,
   Verify<"verify_slice", (args $valueToStore, $dest, $offsets, $strides)>]> {
  let meaning = (v_with_slice $dest, $valueToStore, $offsets);
}

def Vector_ShuffleOp : Vector_Op<"shuffle", "Picks from two vectors along their first dimension; -1 picks poison.",
  (ins AnyVector:$v1, AnyVector:$v2, DenseI64ArrayAttr:$mask),
  "$v1 `,` $v2 $mask attr-dict `:` type($v1) `,` type($v2) custom<Shuffled>(ref(type($v1)), ref($mask), type($result))",
  [SameOperandsAndResultElementType, Verify<"verify_shuffle">]> { let meaning = (v_pick (v_join $v1, $v2), $mask); }
def Vector_TransposeOp : Vector_Op<"transpose",
    "Reorders the dimensions: dimension `i` of the result is `permutation[i]` of the operand.", (ins AnyVector:$vector, DenseI64ArrayAttr:$permutation),
  "$vector `,` $permutation attr-dict `:` type($vector) `to` type($result)",
  [SameOperandsAndResultElementType, Verify<"verify_transpose">]> { let meaning = (v_transpose $vector, $permutation); }

def Vector_InterleaveOp : Vector_Op<"interleave", "The elements of two vectors by turns.", (ins AnyVector:$lhs, AnyVector:$rhs),
  "$lhs `,` $rhs attr-dict `:` type($lhs) `->` type($result)",
  [SameTypeOperands, TypesMatchWith<"the result's last dimension is twice as long", "lhs", "result", "doubled">]> {
  let meaning = (v_transpose (v_parts (v_flat $lhs), (v_flat $rhs)));
}
// Every other part of `a`, from the one at `b`.
def Vector_EveryOther : MeaningOfTwo<(v_each:$i (u_shr (v_count $a), 1), (v_part $a, (i_add (i_mul $i, 2), $b)))>;
def Vector_DeinterleaveOp : Vector_Op<"deinterleave", "The even elements, and the odd ones.", (ins AnyVector:$source),
    "$source attr-dict `:` type($source) `->` type($res1)",
    [AllTypesMatch<["res1", "res2"]>, TypesMatchWith<"the results are half as long", "res1", "source", "doubled">]> {
  let results = (outs AnyVector:$res1, AnyVector:$res2);
  let meaning = (v_parts (Vector_EveryOther (v_flat:$all $source), 0), (Vector_EveryOther $all, 1));
}

def Vector_FromElementsOp : Vector_Op<"from_elements",
    "A vector of these scalars, with the last dimension varying fastest.", (ins Variadic<AnyType>:$elements),
  "$elements attr-dict `:` type($result)",
  [ElementTypeOf<"result", "elements">, Verify<"verify_count", (args $elements, $result)>]> {
  let meaning = (v_same $elements);
}
def Vector_ToElementsOp : Vector_Op<"to_elements",
    "Every element as a result of its own, with the last dimension varying fastest.", (ins AnyVector:$source),
    "$source attr-dict `:` custom<Elements>(type($source), type($elements))",
    [ElementTypeOf<"source", "elements">, Verify<"verify_count", (args $elements, $source)>]> {
  let results = (outs Variadic<AnyType>:$elements);
  let meaning = (v_flat $source);
}

def Vector_StepOp : Vector_Op<"step", "0, 1, 2 and so on.", (ins), "attr-dict `:` type($result)", [],
                              ConfinedType<VectorOf<[Index]>, [HasRank<[1]>], "a vector of indices of rank 1">> {
  let meaning = (v_each:$i (v_count $result), $i);
}
def Vector_FMAOp : Vector_Op<"fma", "`lhs * rhs + acc` of each element, rounded once or twice as the target chooses.",
  (ins VectorOf<[AnyFloat]>:$lhs, VectorOf<[AnyFloat]>:$rhs, VectorOf<[AnyFloat]>:$acc),
  "$lhs `,` $rhs `,` $acc attr-dict `:` type($lhs)", [SameOperandsAndResultType], VectorOf<[AnyFloat]>> {
  let meaning = (one_of (f_fma $lhs, $rhs, $acc), (f_add (f_mul $lhs, $rhs), $acc));
}

// Floats may be combined in any order.
def Vector_Combine : MeaningFunction<["kind", "a", "b"], (by_case $kind,
  (ite (holds_floats $a), (roughly (f_add $a, $b)), (i_add $a, $b)):$add,
  (ite (holds_floats $a), (roughly (f_mul $a, $b)), (i_mul $a, $b)):$mul,
  (u_min $a, $b):$minui, (s_min $a, $b):$minsi, (f_min_number $a, $b):$minnumf, (f_minimum $a, $b):$minimumf,
  (u_max $a, $b):$maxui, (s_max $a, $b):$maxsi, (f_max_number $a, $b):$maxnumf, (f_maximum $a, $b):$maximumf,
  (i_and $a, $b):$and, (i_or $a, $b):$or, (i_xor $a, $b):$xor)>;
// Likewise, with the promises and the freedoms of fast-math flags.
def Vector_CombineFloats : MeaningFunction<["kind", "flags", "a", "b"], (poison_if
  (i_or (i_or (Arith_RuledOut $flags, $a), (Arith_RuledOut $flags, $b)),
        (Arith_RuledOut $flags, (bits_as:$both (Vector_Combine $kind, $a, $b), $a))),
  (Arith_Relaxed $flags, $both))>;
def Vector_ReductionOp : Vector_Op<"reduction", "Combines the elements, and perhaps an accumulator, into one.",
  !con((ins Vector_CombiningKind:$kind, ConfinedType<AnyVector, [HasRank<[0, 1]>], "a vector of rank 0 or 1">:$vector,
            Optional<AnyType>:$acc), Arith_FastMath),
  !strconcat("$kind `,` $vector (`,` $acc^)?", Arith_FastMathFormat, "attr-dict `:` type($vector) `into` type($result)"),
  [ElementTypeOf<"vector", "result">, AllTypesMatch<["acc", "result"]>, Verify<"verify_reduction">], AnyType> {
  let meaning = (v_reduce (ite (holds_floats $next), (Vector_CombineFloats $kind, $fastmath, $so_far, $next),
                                                     (Vector_Combine $kind, $so_far, $next)), (v_flat $acc, $vector));
}

def Vector_LoadOp : Op<Vector, "load", [ReadsMemory, MemRef_Indexed<(args $base, $indices)>,
                                        Verify<"verify_access", (args $base, $result)>]> {
  let summary = "Reads a vector of consecutive elements from these indices on. What lies out of bounds depends on the target.";
  let arguments = !con((ins AnyMemRef:$base, Variadic<Index>:$indices), MemRef_AccessHints);
  let results = (outs AnyVector:$result);
  let assemblyFormat = "$base `[` $indices `]` attr-dict `:` type($base) `,` type($result)";
  let executor = "execute::load";
}

def Vector_StoreOp : Op<Vector, "store", [MemRef_Indexed<(args $base, $indices)>,
                                          Verify<"verify_access", (args $base, $valueToStore)>]> {
  let summary = "Writes a vector to consecutive elements from these indices on. What happens out of bounds depends on the target.";
  let arguments = !con((ins AnyVector:$valueToStore, AnyMemRef:$base, Variadic<Index>:$indices), MemRef_AccessHints);
  let assemblyFormat = "$valueToStore `,` $base `[` $indices `]` attr-dict `:` type($base) `,` type($valueToStore)";
  let executor = "execute::store";
}

def Vector_Punctuation : EnumAttr<Vector, "punctuation", Numbered<["no_punctuation", "newline", "comma", "open", "close"]>.cases,
                                  "What `vector.print` writes last.">;
def Vector_PrintOp : Op<Vector, "print"> {
  let summary = "Writes a value or a text. It is for host code: a kernel has `gpu.printf`.";
  let arguments = (ins Optional<AnyType>:$source, DefaultValuedAttr<Vector_Punctuation, "newline">:$punctuation,
                       OptionalAttr<StrAttr>:$stringLiteral);
  let assemblyFormat = "($source^ `:` type($source))? oilist(`str` $stringLiteral | `punctuation` $punctuation) attr-dict";
  let executor = "execute::print";
}

foreach op = [Vector_BitCastOp, Vector_ShapeCastOp, Vector_BroadcastOp, Vector_ExtractStridedSliceOp] in
  def : Fold<(op:$r $source), (replaceWithValue $source), [(sameType $r, $source)]>;
def : Fold<(Vector_InsertStridedSliceOp $part, $whole), (replaceWithValue $part), [(sameType $part, $whole)]>;
def : Fold<(Vector_BroadcastOp:$r (constant $a)), (constant (Helper<"fold::splat"> (typeOf $r), $a))>;
def : Fold<(Vector_ExtractOp:$r (Vector_BroadcastOp $scalar), $_), (replaceWithValue $scalar), [(sameType $r, $scalar)]>;
def : Fold<(Vector_ExtractOp:$r (constant $a), (variadic), $at), (constant (Helper<"fold::element"> (typeOf $r), $a, $at))>;
def : Fold<(Vector_ExtractOp (Vector_InsertOp $part, $_, $dynamic, $at), $dynamic, $at), (replaceWithValue $part)>;
def : Fold<(Vector_ExtractOp (Vector_FromElementsOp:$whole $_), (variadic), $at), (Helper<"fold::given_element"> $whole, $at)>;
def : Fold<(Vector_ToElementsOp (Vector_FromElementsOp $elements)), (replaceWithValue $elements)>;
foreach op = [Vector_ExtractOp, Vector_InsertOp] in
  def : NativeFold<op, "fold::position">;

#endif
