// The `scf` dialect.
#ifndef OPWRIGHT_SCF_SCF
#define OPWRIGHT_SCF_SCF

include "prelude.td"

def SCF : Dialect<"scf", "Loops and conditionals with regions."> {
  let rustModule = "opwright::dialect::scf";
}

def SCF_YieldOp : Op<SCF, "yield", [Pure, Terminator,
    ParentOneOf<["scf.for", "scf.if", "scf.while", "scf.index_switch", "scf.execute_region"]>]> {
  let summary = "Ends a region, and gives its values to the op around it.";
  let arguments = (ins Variadic<AnyType>:$results);
  let assemblyFormat = "attr-dict ($results^ `:` type($results))?";
  let verifier = "verify_yield";
}

def SCF_ConditionOp : Op<SCF, "condition", [Pure, Terminator, HasParent<"scf.while">]> {
  let summary = "Decides whether a `scf.while` goes on. The values go to its second region, or become its results.";
  let arguments = (ins I1:$condition, Variadic<AnyType>:$args);
  let assemblyFormat = "`(` $condition `)` attr-dict ($args^ `:` type($args))?";
}

class SCF_RegionOp<string mnemonic, string text, list<Trait> traits = [SingleBlockImplicitTerminator<SCF_YieldOp>]>
    : Op<SCF, mnemonic, !listconcat([RecursiveMemoryEffects], traits)> {
  let summary = text;
  let results = (outs Variadic<AnyType>:$results);
}

def SCF_ForOp : SCF_RegionOp<"for", "A counted loop, which may carry values from one trip to the next.",
    [SingleBlockImplicitTerminator<SCF_YieldOp>, AllTypesMatch<["lowerBound", "upperBound", "step"]>]> {
  let arguments = (ins AnySignlessIntegerOrIndex:$lowerBound, AnySignlessIntegerOrIndex:$upperBound,
                       AnySignlessIntegerOrIndex:$step, Variadic<AnyType>:$initArgs, UnitAttr:$unsignedCmp);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = [{(`unsigned` $unsignedCmp^)?
    custom<syntax::Counted>($lowerBound, $upperBound, $step, $initArgs, type($results), $region) attr-dict}];
  let verifier = "verify_for";
  let executor = "execute::counted";
}

def SCF_IfOp : SCF_RegionOp<"if",
    "Runs the first region if the condition is true, and else the second, which may be empty if there are no results.",
    [SingleBlockImplicitTerminator<SCF_YieldOp>, NoRegionArguments]> {
  let arguments = (ins I1:$condition);
  let regions = (region SizedRegion<1>:$thenRegion, AnyRegion:$elseRegion);
  let assemblyFormat = "$condition custom<syntax::Arrow>(type($results)) $thenRegion (`else` $elseRegion^)? attr-dict";
  let verifier = "verify_if";
  let executor = "execute::conditional";
}

def SCF_WhileOp : SCF_RegionOp<"while", "A loop whose first region decides whether the second runs.", [SingleBlock]> {
  let arguments = (ins Variadic<AnyType>:$inits);
  let regions = (region SizedRegion<1>:$before, SizedRegion<1>:$after);
  let assemblyFormat = "custom<syntax::Carried>($inits, type($results), $before) `do` $after attr-dict-with-keyword";
  let verifier = "verify_while";
  let executor = "execute::repeated";
}

def SCF_IndexSwitchOp : SCF_RegionOp<"index_switch", "Runs the region for an index's value.",
    [SingleBlockImplicitTerminator<SCF_YieldOp>, NoRegionArguments]> {
  let arguments = (ins Index:$arg, DenseI64ArrayAttr:$cases);
  let regions = (region SizedRegion<1>:$defaultRegion, VariadicRegion<SizedRegion<1>>:$caseRegions);
  let assemblyFormat = [{$arg attr-dict (`->` type($results)^)? `` custom<syntax::Cases>($cases, $caseRegions)
    `\n` `default` $defaultRegion}];
  let verifier = "verify_switch";
  let executor = "execute::switch";
}

def SCF_ExecuteRegionOp : SCF_RegionOp<"execute_region", "Runs a region once; it may have several blocks.",
    [NoRegionArguments]> {
  let arguments = (ins UnitAttr:$no_inline);
  let regions = (region AnyRegion:$region);
  let assemblyFormat = "custom<syntax::Arrow>(type($results)) (`no_inline` $no_inline^)? $region attr-dict";
  let executor = "execute::region";
}

def SCF_ReduceOp : Op<SCF, "reduce", [Terminator, RecursiveMemoryEffects, HasParent<"scf.parallel">]> {
  let summary = "Ends a trip of `scf.parallel`. Each operand is combined into a result by its region, in any order.";
  let arguments = (ins Variadic<AnyType>:$operands);
  let regions = (region VariadicRegion<SizedRegion<1>>:$reductions);
  let assemblyFormat = "(`(` $operands^ `:` type($operands) `)`)? $reductions attr-dict";
  let verifier = "parallel::verify_reduce";
}

def SCF_ReduceReturnOp : Op<SCF, "reduce.return", [Pure, Terminator, HasParent<"scf.reduce">]> {
  let summary = "Gives the combination of two values.";
  let arguments = (ins AnyType:$result);
  let assemblyFormat = "$result attr-dict `:` type($result)";
  let verifier = "parallel::verify_reduce_return";
}

def SCF_ParallelOp : SCF_RegionOp<"parallel", "A nest of counted loops whose trips may run in any order, or at once.",
    [SingleBlockImplicitTerminator<SCF_ReduceOp>]> {
  let arguments = (ins Variadic<Index>:$lowerBound, Variadic<Index>:$upperBound, Variadic<Index>:$step,
                       Variadic<AnyType>:$initVals);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = "custom<parallel::Nest>($lowerBound, $upperBound, $step, $initVals, type($results), $region) attr-dict";
  let verifier = "parallel::verify_parallel";
  let executor = "execute::parallel";
}

def SCF_InParallelOp : Op<SCF, "forall.in_parallel", [Pure, Terminator, NoTerminator, NoRegionArguments, HasParent<"scf.forall">]> {
  let summary = "Ends a trip of `scf.forall`. On memrefs its region is empty.";
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = "$region attr-dict";
}

def SCF_ForallOp : SCF_RegionOp<"forall", "Like `scf.parallel`, with no reductions. `mapping` names an axis of a device for each loop.",
    [SingleBlockImplicitTerminator<SCF_InParallelOp>]> {
  let arguments = (ins Variadic<Index>:$dynamicLowerBound, Variadic<Index>:$dynamicUpperBound, Variadic<Index>:$dynamicStep,
                       DenseI64ArrayAttr:$staticLowerBound, DenseI64ArrayAttr:$staticUpperBound, DenseI64ArrayAttr:$staticStep,
                       Variadic<AnyTensor>:$outputs, OptionalAttr<ArrayAttr>:$mapping);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = [{custom<parallel::Space>($dynamicLowerBound, $staticLowerBound, $dynamicUpperBound, $staticUpperBound,
                                                 $dynamicStep, $staticStep, $outputs, type($results), $region) attr-dict}];
  let verifier = "parallel::verify_forall";
  let executor = "execute::forall";
}

def : NativePattern<SCF_IfOp, "simplify::take_known_branch">;
def : NativePattern<SCF_IfOp, "simplify::drop_results">;
def : NativePattern<SCF_ForOp, "simplify::unroll_short_loop">;
def : NativePattern<SCF_ForOp, "simplify::drop_carried_values">;
def : NativePattern<SCF_IndexSwitchOp, "simplify::take_known_case">;
def : NativePattern<SCF_ExecuteRegionOp, "simplify::inline_single_block">;

#endif
