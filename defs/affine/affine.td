// The `affine` dialect.
#ifndef OPWRIGHT_AFFINE_AFFINE
#define OPWRIGHT_AFFINE_AFFINE

include "memref/memref.td"

def Affine : Dialect<"affine", "Loops, conditions and accesses whose indices are affine functions."> {
  let rustModule = "opwright::dialect::affine";
  let constantMaterializer = "opwright::dialect::arith::materialize";
}

// `c`, which divides `a` by `b`.
def Affine_Divided : MeaningOfThree<(undefined_if (s_lt $b, 1), $c)>;
def Affine_FloorDiv : MeaningOfTwo<(Affine_Divided $a, $b, (ite (s_rounds_up $a, $b), (i_sub (s_div:$inner $a, $b), 1), $inner))>;
def Affine_CeilDiv : MeaningOfTwo<(Affine_Divided $a, $b, (ite (s_rounds_down $a, $b), (i_add (s_div:$inner $a, $b), 1), $inner))>;
def Affine_Mod : MeaningOfTwo<(Affine_Divided $a, $b, (ite (s_lt (s_rem:$rest $a, $b), 0), (i_add $rest, $b), $rest))>;
def Affine_Results : MeaningFunction<["map", "inputs"], (v_affine $map, $inputs,
  (i_add $a, $b), (poison_if (s_mul_wraps $a, $b), (i_mul $a, $b)), (Affine_Mod $a, $b), (Affine_FloorDiv $a, $b),
  (poison_if (i_eq $a, (s_least $a)), (Affine_CeilDiv $a, $b)))>;
// The last `b` parts of `a`, from the end.
def Affine_Lowest : MeaningOfTwo<(v_each:$j $b, (v_part $a, (i_sub (i_sub (v_count $a), 1), $j)))>;

class Affine_Op<string mnemonic, string text, list<Trait> traits = []> : Op<Affine, mnemonic, traits> {
  let summary = text;
}

class Affine_MapOp<string mnemonic, string text, int most>
    : Affine_Op<mnemonic, text, [Pure, Verify<"verify_value", (args $map, $mapOperands, most)>]> {
  let arguments = (ins AffineMapAttr:$map, Variadic<Index>:$mapOperands);
  let results = (outs Index:$result);
  let assemblyFormat = "$map `` custom<syntax::Inputs>(ref($map), $mapOperands) attr-dict";
}
let meaning = (Affine_Results $map, $mapOperands) in
def Affine_ApplyOp : Affine_MapOp<"apply", "The result of a map. To divide by less than 1 is undefined behaviour.", 1>;
let meaning = (v_reduce (s_min $so_far, $next), (Affine_Results $map, $mapOperands)) in
def Affine_MinOp : Affine_MapOp<"min", "The least result of a map.", 1000>;
let meaning = (v_reduce (s_max $so_far, $next), (Affine_Results $map, $mapOperands)) in
def Affine_MaxOp : Affine_MapOp<"max", "The greatest result of a map.", 1000>;

def Affine_YieldOp : Affine_Op<"yield", "Ends a region, and gives its values to the op around it.",
    [Pure, Terminator, ParentOneOf<["affine.for", "affine.if", "affine.parallel"]>,
     Verify<"opwright::dialect::scf::verify_results", (args $op)>]> {
  let arguments = (ins Variadic<AnyType>:$operands);
  let assemblyFormat = "attr-dict ($operands^ `:` type($operands))?";
}

class Affine_RegionOp<string mnemonic, string text, list<Trait> traits = []>
    : Affine_Op<mnemonic, text, !listconcat([RecursiveMemoryEffects, SingleBlockImplicitTerminator<Affine_YieldOp>], traits)> {
  let results = (outs Variadic<AnyType>:$results);
  let verifier = "verify_" # mnemonic;
  let executor = "execute::run_" # mnemonic;
}

def Affine_ForOp : Affine_RegionOp<"for", "A counted loop, from the greatest result of one map to the least of another."> {
  let arguments = (ins Variadic<Index>:$lowerBoundOperands, Variadic<Index>:$upperBoundOperands, Variadic<AnyType>:$inits,
                       AffineMapAttr:$lowerBoundMap, AffineMapAttr:$upperBoundMap, ConfinedAttr<IndexAttr, [IntMinValue<1>]>:$step);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = [{custom<syntax::Counted>($lowerBoundOperands, $lowerBoundMap, $upperBoundOperands, $upperBoundMap,
                                                 $step, $inits, type($results), $region) attr-dict}];
}

def Affine_IfOp : Affine_RegionOp<"if", "Runs the first region if the operands lie in a set, and else the second.",
    [NoRegionArguments]> {
  let arguments = (ins Variadic<Index>:$setOperands, RawAttr<"an affine set", Test<"is_set">>:$condition);
  let regions = (region SizedRegion<1>:$thenRegion, AnyRegion:$elseRegion);
  let assemblyFormat = [{$condition `` custom<syntax::Inputs>(ref($condition), $setOperands)
    custom<opwright::dialect::scf::syntax::Arrow>(type($results)) $thenRegion (`else` $elseRegion^)? attr-dict}];
}

def Affine_ParallelOp : Affine_RegionOp<"parallel",
    "A nest of loops whose trips may run in any order. Each result combines what the trips yield."> {
  let arguments = (ins ArrayOfAttr<Arith_AtomicRMWKind>:$reductions, AffineMapAttr:$lowerBoundsMap, ElementsAttr:$lowerBoundsGroups,
                       AffineMapAttr:$upperBoundsMap, ElementsAttr:$upperBoundsGroups, I64ArrayAttr:$steps,
                       Variadic<Index>:$mapOperands);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = "custom<syntax::Nest>($mapOperands, type($results), $region, attr-dict)";
}

class Affine_AccessOp<string mnemonic, string text, dag value, string format, list<Trait> traits, dag hints = (ins)>
    : Affine_Op<mnemonic, text, !listconcat([Verify<"verify_access", (args $op, $memref, $map, $indices)>], traits)> {
  let arguments = !con(value, (ins AnyMemRef:$memref, Variadic<Index>:$indices, AffineMapAttr:$map), hints);
  let assemblyFormat = !if(!empty(value), "", "$value `,` ") # "$memref `` custom<syntax::Subscripts>($indices, $map)" # format;
  let executor = "execute::access";
  let hasHandle = false;
}
defvar Affine_Typed = " attr-dict `:` type($memref)";
def Affine_LoadOp : Affine_AccessOp<"load", "Like `memref.load`, at the results of a map.", (ins), Affine_Typed,
    [ReadsMemory, ElementTypeOf<"memref", "result">]> {
  let results = (outs AnyType:$result);
}
def Affine_StoreOp : Affine_AccessOp<"store", "Like `memref.store`, at the results of a map.", (ins AnyType:$value), Affine_Typed,
  [ElementTypeOf<"memref", "value">]>;
def Affine_VectorLoadOp : Affine_AccessOp<"vector_load", "Like `vector.load`, at the results of a map.", (ins),
    Affine_Typed # " `,` type($result)", [ReadsMemory, Verify<"verify_elements", (args $memref, $result)>]> {
  let results = (outs AnyVector:$result);
}
def Affine_VectorStoreOp : Affine_AccessOp<"vector_store", "Like `vector.store`, at the results of a map.", (ins AnyVector:$value),
  Affine_Typed # " `,` type($value)", [Verify<"verify_elements", (args $memref, $value)>]>;
def Affine_PrefetchOp : Affine_AccessOp<"prefetch", "Like `memref.prefetch`, at the results of a map.", (ins),
  MemRef_PrefetchFormat, [], MemRef_PrefetchHints>;

// The digit of `a` at the place `b` in the basis `c`.
def Affine_Digit : MeaningOfThree<(ite (i_eq $b, 0),
  (v_reduce:$rest (Affine_FloorDiv $so_far, $next), (v_join $a, (Affine_Lowest $c, (i_sub (i_sub (result_count), 1), $b)))),
  (Affine_Mod $rest, (v_part $c, (i_add $b, (i_sub (v_count $c), (result_count))))))>;
def Affine_DelinearizeIndexOp : Affine_Op<"delinearize_index",
    "The digits of an index in a mixed basis. The first has no bound, and the basis may leave its size out.",
    [Pure, Verify<"verify_basis", (args $multi_index, $dynamic_basis, $static_basis)>]> {
  let arguments = (ins Index:$linear_index, Variadic<Index>:$dynamic_basis, DenseI64ArrayAttr:$static_basis);
  let results = (outs Variadic<Index>:$multi_index);
  let assemblyFormat = "$linear_index `into` custom<syntax::Basis>($dynamic_basis, $static_basis) attr-dict `:` type($multi_index)";
  let verifier = "verify_delinearize";
  let meaning = (v_each:$i (result_count), (Affine_Digit $linear_index, $i,
                                                         (v_position $dynamic_basis, $static_basis)));
}

def Affine_LinearizeIndexOp : Affine_Op<"linearize_index", "The index that has these digits in a mixed basis.",
    [Pure, Verify<"verify_basis", (args $multi_index, $dynamic_basis, $static_basis)>]> {
  let arguments = (ins Variadic<Index>:$multi_index, Variadic<Index>:$dynamic_basis, DenseI64ArrayAttr:$static_basis,
                       UnitAttr:$disjoint);
  let results = (outs Index:$linear_index);
  let assemblyFormat = [{(`disjoint` $disjoint^)? ` ` `[` $multi_index `]` `by`
    custom<syntax::Basis>($dynamic_basis, $static_basis) attr-dict `:` type($linear_index)}];
  let meaning = (v_reduce (i_add $so_far, $next), (v_join 0, (v_each:$i (v_count $multi_index),
    (v_reduce (i_mul $so_far, $next), (v_join (v_part $multi_index, $i),
      (Affine_Lowest (v_position $dynamic_basis, $static_basis), (i_sub (i_sub (v_count $multi_index), 1), $i)))))));
}

#endif
